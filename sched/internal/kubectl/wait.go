package kubectl

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/engine/history"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/plan"
)

// wait is foredrain's own wait for all replacements, kubectl wait, and kubectl rollout status.
func (k *Kubectl) wait(wait plan.Wait) error {
	if wait.Only == nil {
		k.waitForAll()
	} else if err := k.waitForTargets(wait); err != nil {
		return err
	}
	k.engine.Record(event.WaitEnded{ForAll: wait.Only == nil})
	return nil
}

func (k *Kubectl) waitForTargets(wait plan.Wait) error {
	k.api.Histories.TrackPendingPods() // kubectl waits for those too
	deadline, latestStart := engine.Never, k.engine.Latest()
	if wait.Timeout > 0 {
		deadline = k.engine.DeadlineIn(wait.Timeout)
	}
	var atMost time.Duration
	for _, target := range wait.Only {
		if err := k.checkExists(target); err != nil {
			return err
		}
		k.engine.RunUntil(deadline, func() bool { return k.isReady(target) })
		if !k.isReady(target) && k.engine.Busy() {
			k.block("timed out waiting for the condition: its pods take longer than %s to get Ready",
				text.Duration(wait.Timeout))
			break
		}
		atMost = max(atMost, k.endWaitFor(target)-latestStart)
	}
	if k.result.Blocked && wait.Timeout > 0 {
		k.engine.RunTo(deadline)
	}
	k.engine.NoSoonerThan(latestStart + k.limitToTimeout(atMost, wait.Timeout, k.result.Blocked, ""))
	return nil
}

func (k *Kubectl) waitForAll() {
	k.engine.RunUntil(engine.Never, k.isSettled)
	k.engine.NoSoonerThan(k.latest.allReady)
}

// isSettled reports whether no replacement is on its way. One that has no node may be waiting for anything.
func (k *Kubectl) isSettled() bool {
	if k.engine.Busy() {
		return false
	}
	for h := range k.api.Histories.Pending() {
		if isNew := h.Original == nil || h.Original.UID != h.Current.UID; isNew {
			return false
		}
	}
	return true
}

// awaited returns the histories of a target's pods. Those that the plan has not touched are not waited for.
func (k *Kubectl) awaited(target plan.Awaited) []*history.PodHistory {
	return helper.Filter(k.api.Histories.All(), func(h *history.PodHistory) bool {
		return k.isAwaited(target, h.Current)
	})
}

// isReady reports whether kubectl would return from waiting for a target.
func (k *Kubectl) isReady(target plan.Awaited) bool {
	checked := map[event.WorkloadRef]bool{}
	for _, h := range k.awaited(target) {
		owner := k.engine.Controller(h.Workload.Namespace, h.Workload.Owner)
		if owner == nil || owner.Kind == cluster.KindDaemonSet || owner.Kind == cluster.KindJob {
			intended := h.LastTermination != nil && h.LastTermination.Intended
			if (h.Gone || !helper.IsReady(h.Current)) && !intended && k.engine.Busy() {
				return false
			}
		} else if !checked[h.Workload] && !k.hasAvailableReplicas(h.Workload, owner, target.Minimum) {
			return false
		}
		checked[h.Workload] = true
	}
	return true
}

func (k *Kubectl) hasAvailableReplicas(ref event.WorkloadRef, owner *cluster.Workload, minimum bool) bool {
	var active, available int32
	for pod := range k.api.Histories.PodsOf(ref) {
		if pod.Active() {
			active++
		}
		if k.api.Histories.IsAvailable(pod, helper.MinReady(owner)) {
			available++
		}
	}
	if minimum && owner.Kind == cluster.KindDeployment {
		_, maxUnavailable := helper.RollingUpdateLimits(owner)
		return available >= owner.Replicas-maxUnavailable
	}
	return (available == owner.Replicas && active == available) || !k.engine.Busy()
}

// endWaitFor records what has been waited for, and blocks the step on a pod that never gets Ready.
// It returns the latest moment at which the pods could be Ready.
func (k *Kubectl) endWaitFor(target plan.Awaited) (latest time.Duration) {
	for _, h := range k.awaited(target) {
		pod := h.Current
		if h.Gone || !pod.Active() {
			continue
		}
		latest = max(latest, k.latest.ready[h.Workload])
		owner := k.engine.Controller(pod.Namespace, h.Workload.Owner)
		if target.Minimum && owner != nil && owner.Kind == cluster.KindDeployment {
			_, maxUnavailable := helper.RollingUpdateLimits(owner)
			pods := slices.SortedFunc(k.api.Histories.PodsOf(h.Workload), cluster.ComparePods)
			k.engine.Record(event.ReadinessAwaited{Pods: pods, Count: int(owner.Replicas - maxUnavailable)})
			continue
		}
		k.engine.Record(event.ReadinessAwaited{Pods: []*cluster.Pod{pod}, Count: 1})
		if !pod.Ready && h.UnknownReason == "" && !k.result.Blocked {
			k.block("timed out waiting for %s, which does not get Ready", pod.Key())
		}
	}
	return latest
}

// checkExists fails for a named workload that is known not to exist. A pod's name may be that of one still to come.
func (k *Kubectl) checkExists(target plan.Awaited) error {
	kind, builtIn := cluster.ParseKind(target.Kind)
	if !builtIn || kind == cluster.KindPod || target.Name == "" || !k.engine.State().Coverage(kind).Complete() {
		return nil
	}
	_, err := k.get(cluster.NewRef(kind, target.Namespace, target.Name))
	return err
}

// isAwaited reports whether a target is the pod, or one of the controllers above it.
func (k *Kubectl) isAwaited(target plan.Awaited, pod *cluster.Pod) bool {
	if target.Namespace != "" && target.Namespace != pod.Namespace {
		return false
	}
	return target.Picks(cluster.KindPod.String(), pod.Name, pod.Labels.Set) ||
		k.picksOwner(target, pod, pod.Owner) ||
		k.picksOwner(target, pod, k.api.Histories.WorkloadOf(pod).Owner)
}

func (k *Kubectl) picksOwner(target plan.Awaited, pod *cluster.Pod, owner cluster.Owner) bool {
	if _, builtIn := owner.WorkloadKind(); !builtIn {
		// A custom resource's labels cannot be seen, but tend to be on its pods too.
		return !owner.IsZero() && target.Picks(plan.CustomKind, owner.Name, pod.Labels.Set)
	}
	var ownerLabels labels.Set
	if workload := k.engine.Controller(pod.Namespace, owner); workload != nil {
		ownerLabels = workload.GetLabels()
	}
	return target.Picks(owner.Kind, owner.Name, ownerLabels)
}
