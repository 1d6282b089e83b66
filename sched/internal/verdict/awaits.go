package verdict

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/report"
)

// awaitedWorkloads lists what a script has to wait for with kubectl, to do what foredrain's own wait does.
func (o *stepObserver) awaitedWorkloads() []report.Awaited {
	var all []report.Awaited
	listed := map[event.WorkloadRef]bool{}
	for _, ref := range o.rolledOut { // their controller has waited for the new pods, but kubectl has not
		if o.view.Controller(ref.Namespace, ref.Owner) != nil {
			listed[ref] = true
			all = append(all, o.awaited(ref))
		}
	}
	unsettled := slices.Collect(o.histories.Pending())
	for key := range o.readiness.unconfirmed {
		if h := o.histories.Of(key); h != nil && !h.Gone {
			unsettled = append(unsettled, h)
		}
	}
	for _, h := range unsettled {
		if !listed[h.Workload] && !h.Workload.Owner.Is(cluster.KindJob) {
			listed[h.Workload] = true
			all = append(all, o.awaited(h.Workload))
		}
	}
	slices.SortFunc(all, func(a, b report.Awaited) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return all
}

func (o *stepObserver) awaited(ref event.WorkloadRef) report.Awaited {
	awaited := report.Awaited{Namespace: ref.Namespace, Kind: ref.Owner.Kind, Name: ref.Owner.Name}
	workload := o.view.Controller(ref.Namespace, ref.Owner)
	if workload == nil {
		return awaited
	}
	active, ready := o.histories.CountPods(workload)
	awaited.Counted = true
	awaited.Ready = ready
	awaited.Whole = ready == active && ready >= int(workload.Replicas)
	awaited.RollsOut = supportsRolloutStatus(workload)
	return awaited
}

func supportsRolloutStatus(workload *cluster.Workload) bool {
	switch api := workload.APIObject.(type) {
	case *appsv1.Deployment:
		return !api.Spec.Paused
	case *appsv1.StatefulSet:
		return api.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType
	case *appsv1.DaemonSet:
		return api.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType
	default:
		return false
	}
}
