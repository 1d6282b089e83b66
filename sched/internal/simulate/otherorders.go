package simulate

import (
	"context"
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/parallel"
	"github.com/foredrain/foredrain/sched/internal/verdict"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

// tryOtherOrders looks for a race or a tie that ends worse, unless there is provably room for every pod.
func (r *Result) tryOtherOrders(ctx context.Context) {
	if r.Report.Verdict.Compare(report.Risky) > 0 {
		return
	}
	scalesDown := r.scalesDown()
	atRisk := r.podsAtRisk(scalesDown)
	// Had a scale-down freed room on another node, a Pending pod might have preempted the rest of what it needs.
	mayPreempt := scalesDown && r.Facts.Final.Totals().Pending > 0
	r.fitsInAnyOrder = len(atRisk) == 0 && !mayPreempt
	if r.fitsInAnyOrder {
		return
	}
	if len(atRisk) > 0 {
		verdict.NoteTightRoom(r.Report, r.Request.Cluster)
	}
	const fewest, most = 2, 32
	breakers := r.worstCases(atRisk, r.AffordableTries(fewest, most))
	tryOrder := func(ctx context.Context, i int) *Result {
		request := r.Request.WithPlan(r.Request.Plan)
		request.TieBreaker = breakers[i]
		request.Seed += uint64(i) + 1
		other, _ := RunOneOrder(ctx, request)
		return other
	}
	for _, other := range parallel.InOrder(ctx, len(breakers), tryOrder) {
		if other == nil { // a later step names a generated pod, which has another name under another seed
			continue
		}
		verdict.MergeOtherOrder(r.Report, other.Report)
		if other.Report.Verdict == report.Unsafe {
			return
		}
	}
}

// isDecidedBy reports whether the pods that a plan's first steps move fit in any order, and the further
// steps bring no pod that could lose a race. A new node's DaemonSet pods have only Pending pods to lose one to.
func (r *Result) isDecidedBy(beginning *Result) bool {
	if beginning == nil || !beginning.fitsInAnyOrder || len(beginning.NewlyPending()) > 0 {
		return false
	}
	hasRivals := beginning.Facts.Final.Totals().Pending > 0
	countContenders := func(result *Result) (count int) {
		for _, h := range result.histories.All() {
			wasPending := h.Original != nil && h.Original.NodeName == "" && h.LastTermination == nil
			if !wasPending && (hasRivals || !h.Workload.Owner.Is(cluster.KindDaemonSet)) && h.FeasibleNodes > 0 {
				count++
			}
		}
		return count
	}
	return countContenders(r) == countContenders(beginning)
}

// podsAtRisk returns the scheduled pods that another order might leave without room.
func (r *Result) podsAtRisk(scalesDown bool) []*verdict.PodOutcome {
	var scheduled []*verdict.PodOutcome
	var pods []*cluster.Pod
	provable := !r.Facts.ArbitraryVolume && endsAtItsTightest(r.Request.Plan) && !scalesDown
	for _, outcome := range r.Facts.Pods {
		if outcome.FeasibleNodes > 0 && !outcome.Gone && outcome.Current.NodeName != "" {
			scheduled = append(scheduled, outcome)
			pods = append(pods, outcome.Current)
		}
		if last := outcome.LastTermination; last != nil && (last.Cause == event.Preempted || mayReturn(outcome)) {
			provable = false
		}
	}
	if !provable {
		return scheduled
	}
	type equalPods struct {
		workload event.WorkloadRef
		spec     *cluster.PodSpec
	}
	contest := r.scheduler.NewContest(pods)
	alwaysFits := map[equalPods]bool{}
	cordonsFirst := isOneDrain(r.Request.Plan)
	return slices.DeleteFunc(scheduled, func(outcome *verdict.PodOutcome) bool {
		if cordonsFirst && contest.HasNodeForEach(outcome.Current, outcome.FeasibleNodes) {
			return true
		}
		key := equalPods{outcome.Workload, outcome.Current.Spec}
		if _, known := alwaysFits[key]; !known {
			alwaysFits[key] = contest.AlwaysFits(outcome.Current)
		}
		return alwaysFits[key]
	})
}

// isOneDrain picks the plans that cordon all their nodes before any pod moves.
func isOneDrain(steps plan.Plan) bool {
	if len(steps) != 1 {
		return false
	}
	_, drains := steps[0].Action.(plan.Drain)
	return drains
}

// scalesDown reports whether a ReplicaSet or Job chose a pod to delete. A tie may decide which node gains room.
func (r *Result) scalesDown() bool {
	return slices.ContainsFunc(r.Facts.Pods, func(outcome *verdict.PodOutcome) bool {
		last := outcome.LastTermination
		return last != nil && last.Cause == event.ScaledDown && !helper.HasStableName(outcome.Current)
	})
}

// mayReturn picks the evicted pods that a tie could send back to their cordoned node.
func mayReturn(outcome *verdict.PodOutcome) bool {
	return outcome.LastTermination.Cause == event.Evicted && outcome.FeasibleNodes > 1 &&
		helper.Toleration(outcome.Current.Spec.Tolerations, helper.CordonTaint()) != nil
}

// endsAtItsTightest reports whether a plan never frees room after taking some. Room at its end is then room throughout.
func endsAtItsTightest(steps plan.Plan) bool {
	tookRoom := false
	for _, step := range steps {
		switch step.Action.(type) {
		case plan.Wait, plan.Sleep, plan.Cordon:
		case plan.Drain, plan.Fail:
			tookRoom = true
		case plan.Uncordon, plan.AddNode:
			if tookRoom {
				return false
			}
		default:
			return len(steps) == 1
		}
	}
	return true
}
