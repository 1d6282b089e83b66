package verdict

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/engine/history"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// outcomes returns the net effect on each pod, in order of events. It is called once, at the end.
func (o *podObserver) outcomes() []*PodOutcome {
	n := &netEffect{podObserver: o, missing: map[event.Replica][]*history.PodHistory{}}
	for _, h := range o.histories.All() {
		outcome := o.ofHistory(h)
		outcome.PodHistory = *h
		n.all = append(n.all, outcome)
	}
	n.pairSurgePods()
	n.assignFailedCreates()
	n.findPodsOnFailedNodes()
	outcomes := helper.Filter(n.all, (*PodOutcome).hasNetEffect)
	for _, outcome := range outcomes {
		if outcome.Current != nil && !outcome.Gone && outcome.Current.Terminating() {
			block := o.terminatingBlock(outcome.Current)
			outcome.Reason = block.reason
			if block.uncertain {
				outcome.UnknownReason = block.reason
			}
		}
	}
	slices.SortStableFunc(outcomes, func(a, b *PodOutcome) int {
		return cmp.Compare(cmp.Or(a.FirstWrite, math.MaxInt), cmp.Or(b.FirstWrite, math.MaxInt))
	})
	return outcomes
}

// netEffect matches the replicas that are still missing at the end with what explains them.
type netEffect struct {
	*podObserver
	all []*PodOutcome
	// missing holds, for each replica that has been looked at, the histories that are not matched yet.
	missing map[event.Replica][]*history.PodHistory
}

// takeMissing returns the outcome of the missing replica that pick chooses, or nil.
func (n *netEffect) takeMissing(
	replica event.Replica, pick func([]*history.PodHistory) *history.PodHistory,
) *PodOutcome {
	if _, known := n.missing[replica]; !known {
		n.missing[replica] = slices.Clone(n.histories.Missing(replica))
	}
	picked := pick(n.missing[replica])
	if picked == nil {
		return nil
	}
	index := slices.Index(n.missing[replica], picked)
	n.missing[replica] = slices.Delete(n.missing[replica], index, index+1)
	return n.ofHistory(picked)
}

// pairSurgePods makes a pod that a rollout created ahead of time the replacement of an old one.
func (n *netEffect) pairSurgePods() {
	firstRolledOut := func(missing []*history.PodHistory) *history.PodHistory {
		for _, h := range missing {
			if h.LastTermination.Cause == event.RolledOut {
				return h
			}
		}
		return nil
	}
	for _, surge := range n.all {
		if surge.Original != nil || surge.Gone || surge.FirstTermination != nil {
			continue
		}
		old := n.takeMissing(n.histories.ReplicaOf(surge.Current), firstRolledOut)
		if old == nil {
			continue
		}
		old.Current = surge.Current
		old.Gone = false
		old.FeasibleNodes = surge.FeasibleNodes
		old.UnknownReason = surge.UnknownReason
		old.HeldBySpread = surge.HeldBySpread
		old.ScaleUpRefusal = surge.ScaleUpRefusal
		old.explain(surge.Message, surge.Reason)
		surge.Current = nil
	}
}

// assignFailedCreates gives each pod that was not created to the replica that it would replace, or to a new outcome.
func (n *netEffect) assignFailedCreates() {
	// alreadyMissing counts down the pods that each workload lacked before the plan, too.
	alreadyMissing := map[cluster.Ref]int{}
	for _, failure := range n.failedCreates {
		namespace := failure.Replica.Workload.Namespace
		outcome := n.takeMissing(failure.Replica, history.NextToReplace)
		if outcome == nil {
			kind, _ := failure.Owner.WorkloadKind()
			ref := cluster.NewRef(kind, namespace, failure.Owner.Name)
			if _, known := alreadyMissing[ref]; !known {
				alreadyMissing[ref] = helper.MissingReplicas(n.view.Initial(), ref)
			}
			outcome = &PodOutcome{PodHistory: history.PodHistory{
				Workload:   failure.Replica.Workload,
				AlreadyDue: alreadyMissing[ref] > 0,
				FirstWrite: n.view.Writes() + 1,
			}}
			alreadyMissing[ref]--
			n.all = append(n.all, outcome)
		}
		outcome.failedCreate = &failure
		if awaited := n.histories.Of(cluster.Key{Namespace: namespace, Name: failure.WaitsFor}); awaited != nil {
			outcome.UnknownReason = awaited.UnknownReason
		}
	}
}

// findPodsOnFailedNodes finds the pods that a failed node keeps. Those that belong to the node are not missed.
func (n *netEffect) findPodsOnFailedNodes() {
	for _, name := range slices.Sorted(maps.Keys(n.failedNodes)) {
		node := n.view.State().Node(name)
		if node == nil {
			continue
		}
		why := cmp.Or(n.failedNodes[name], "it tolerates an unreachable node forever")
		if n.view.State().Origin.Outage.ControllerManager {
			why = "without the controller manager, nothing evicts it"
		}
		for _, pod := range helper.ActivePods(node.Pods) {
			if pod.Static() || pod.Owner.Is(cluster.KindDaemonSet) {
				continue
			}
			outcome := n.of(pod)
			if outcome.Current == nil {
				outcome.Workload = n.histories.WorkloadOf(pod)
				outcome.Original = n.view.Initial().Pods().Get(pod.Namespace, pod.Name)
				outcome.Current = pod
				n.all = append(n.all, outcome)
			}
			outcome.onFailedNode = true
			outcome.Reason = "it stays on " + name + ", which does not answer: " + why
		}
	}
}

func (p *PodOutcome) hasNetEffect() bool {
	switch {
	case p.failedCreate != nil || p.inEvictionLoop:
		return true
	case p.Current == nil:
		return false
	case p.Original != nil:
		return p.FirstTermination != nil || p.Original.NodeName == "" || p.block != nil || p.onFailedNode
	case p.Gone: // the plan made it and took it away again
		lost := p.LastTermination != nil && !p.LastTermination.Intended
		return lost && !p.Current.Owner.Is(cluster.KindDaemonSet)
	default:
		return !p.Current.Static()
	}
}
