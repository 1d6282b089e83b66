package conformance

import (
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/testing/controlplane"
)

// A real run's components took turns, and the simulator's follow its clock. So the
// replay holds the scheduler back until the cluster has come as far as it really had.

// BacksOff makes the replayer a tiebreak.Retrier.
func (r *replayer) BacksOff(state *cluster.Snapshot, pod *cluster.Pod) bool {
	r.dropMetConditions(state)
	if r.mismatch != "" {
		return false
	}
	if hpaAwaitsScale(state) {
		r.sawAlternative = true
		return true
	}
	own := slices.IndexFunc(r.decisions, func(e Event) bool { return e.couldBeOf(pod) })
	if own < 0 { // it must not take the room of the pods that are held back
		return len(r.decisions) > 0 && r.decisions[0].Type == Gone
	}
	failedAtFirst := r.decisions[own].Retried || r.decisions[own].Type == Deferred
	return slices.ContainsFunc(r.decisions[:own], func(earlier Event) bool {
		return failedAtFirst || earlier.Type == Gone || (earlier.isDecision() && !podWaitsFor(state, earlier))
	})
}

// dropMetConditions moves on past what the next decision had to wait for, as far as that has happened.
func (r *replayer) dropMetConditions(state *cluster.Snapshot) {
	for len(r.decisions) > 0 {
		next := r.decisions[0]
		if next.isDecision() || (next.Type == Gone && countPodsOf(state, next) > next.Remaining) {
			return
		}
		r.decisions = r.decisions[1:]
	}
}

func (e Event) isDecision() bool { return e.Type == Bound || e.Type == Preempted }

// countPodsOf counts the pods of an event's class on its node.
func countPodsOf(state *cluster.Snapshot, event Event) (count int) {
	for pod := range state.Pods().All() {
		if event.couldBeOf(pod) {
			count++
		}
	}
	return count
}

// podWaitsFor reports whether the pod that a decision is about has been created.
func podWaitsFor(state *cluster.Snapshot, decision Event) bool {
	return slices.ContainsFunc(slices.Collect(state.PendingPods()), decision.couldBeOf)
}

// hpaAwaitsScale reports whether an HPA has yet to act. The recorder waits for that before the scheduler's turn.
func hpaAwaitsScale(state *cluster.Snapshot) bool {
	for hpa := range state.HPAs().All() {
		target := state.Workloads(cluster.KindDeployment).Get(hpa.Namespace, hpa.Spec.ScaleTargetRef.Name)
		if target != nil && controlplane.IsOutOfRange(hpa, target.Replicas) {
			return true
		}
	}
	return false
}
