package disruption

import (
	"iter"
	"maps"

	policyv1 "k8s.io/api/policy/v1"

	"github.com/foredrain/foredrain/internal/cluster"
)

// WithCurrentPDBs returns after with the PDB statuses that the disruption controller would have written by then.
// A simulation writes none, so the next one would take an old status for a sign that the data contradicts itself.
func WithCurrentPDBs(before, after *cluster.Snapshot) *cluster.Snapshot {
	return refreshPDBs(before, after, after.PDBs().All())
}

// ForNextSimulation is quicker than WithCurrentPDBs. It writes only the statuses that a simulation checks,
// which are those that allowed no eviction, and only for the PDBs of the pods that have changed.
func ForNextSimulation(before, after *cluster.Snapshot, changed []*cluster.Pod) *cluster.Snapshot {
	pdbs := map[*cluster.PDB]bool{}
	for _, pod := range changed {
		for _, pdb := range after.PDBsOf(pod) {
			if pdb.Status.DisruptionsAllowed == 0 {
				pdbs[pdb] = true
			}
		}
	}
	return refreshPDBs(before, after, maps.Keys(pdbs))
}

// refreshPDBs leaves alone a status that the steps have not changed, so that a real contradiction still shows.
func refreshPDBs(before, after *cluster.Snapshot, pdbs iter.Seq[*cluster.PDB]) *cluster.Snapshot {
	builder := after.Edit()
	for pdb := range pdbs {
		status := StatusOf(after, before, pdb)
		old := before.PDBs().Get(pdb.Namespace, pdb.Name)
		if old != nil && StatusOf(before, before, old) == status {
			continue
		}
		current := *pdb.PodDisruptionBudget
		current.Status = policyv1.PodDisruptionBudgetStatus{
			ObservedGeneration: max(pdb.Generation, 1),
			DisruptionsAllowed: status.Allowed,
			CurrentHealthy:     status.Healthy,
			DesiredHealthy:     status.Desired,
			ExpectedPods:       status.Expected,
		}
		builder.Put(&cluster.PDB{PodDisruptionBudget: &current, Selector: pdb.Selector})
	}
	return builder.Freeze()
}
