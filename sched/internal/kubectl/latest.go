package kubectl

import (
	"time"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
)

// latestMoments follows how late the things that kubectl waits for could happen, were every pod as slow as it may be.
type latestMoments struct {
	// gone is by pod, node or NodeClaim, and ready by workload.
	gone  map[cluster.Key]time.Duration
	ready map[event.WorkloadRef]time.Duration
	// allReady is the latest of ready.
	allReady time.Duration
	// pdbs holds when the new pods that each PDB covers are all Ready.
	pdbs map[cluster.Key]time.Duration
}

func (k *Kubectl) watchLatestMoments() {
	k.latest = latestMoments{
		gone:  make(map[cluster.Key]time.Duration, cluster.TypicalPodsPerNode),
		ready: make(map[event.WorkloadRef]time.Duration, cluster.TypicalPodsPerNode),
		pdbs:  map[cluster.Key]time.Duration{},
	}
	k.engine.WatchAllButPods(func(change event.ObjectChanged) {
		if change.After == nil && isMachine(change.Ref.Kind) {
			k.latest.gone[change.Ref.Key] = k.engine.Latest()
		}
	})
	k.engine.WatchPods(func(before, after *cluster.Pod) {
		latest := k.engine.Latest()
		if after == nil {
			k.latest.gone[before.Key()] = latest
			return
		}
		h := k.api.Histories.Of(after.Key())
		if h == nil || !after.Ready || before == nil || before.Ready {
			return
		}
		k.latest.ready[h.Workload] = max(k.latest.ready[h.Workload], latest)
		k.latest.allReady = max(k.latest.allReady, latest)
		for _, pdb := range k.api.PDBsOf(after) {
			k.latest.pdbs[cluster.KeyOf(pdb)] = max(k.latest.pdbs[cluster.KeyOf(pdb)], latest)
		}
	})
}

// latestEviction returns how late a pod's PDB could let it go: at the first retry after the replacements are Ready.
func (k *Kubectl) latestEviction(pod *cluster.Pod) time.Duration {
	latest := time.Duration(0)
	if len(k.latest.pdbs) == 0 {
		return latest
	}
	for _, pdb := range k.api.PDBsOf(pod) {
		if ready, waits := k.latest.pdbs[cluster.KeyOf(pdb)]; waits {
			latest = max(latest, ready+retryInterval)
		}
	}
	return latest
}

// limitToTimeout returns how long a step that may have a timeout takes at worst.
// It records a timeout that runs out only then. node is the one being drained, if any.
func (k *Kubectl) limitToTimeout(atMost, timeout time.Duration, blocked bool, node string) time.Duration {
	if timeout == 0 || (!blocked && atMost <= timeout) {
		return atMost
	}
	if !blocked {
		k.engine.Record(event.TimeoutAtRisk{Node: node, Timeout: timeout, AtMost: atMost})
	}
	return timeout
}
