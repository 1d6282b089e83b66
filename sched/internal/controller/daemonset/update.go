package daemonset

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/tiebreak"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// rollingUpdate replaces outdated pods: unready ones at once, and the others as maxUnavailable or maxSurge allows.
func (c *daemonSetController) rollingUpdate(
	set *cluster.Workload, rolling appsv1.RollingUpdateDaemonSet, podsByNode map[string][]*cluster.Pod,
) {
	maxSurge := ptr.Deref(rolling.MaxSurge, intstr.FromInt32(0))
	surges := helper.ScaledValue(maxSurge, 100, true) > 0
	var candidates []*cluster.Pod
	var desired, inProgress int32
	for node := range c.Engine.State().Nodes().All() {
		if len(podsByNode[node.Name]) == 0 && !helper.DaemonSetEligibility(set, node).ShouldRun {
			continue
		}
		desired++
		oldPod, newPod := splitByRevision(podsByNode[node.Name], c.Edits.NewRevision(set))
		switch {
		case oldPod != nil && (!oldPod.Ready || c.IsAvailable(set, newPod)):
			c.Engine.Soon(func() { c.deleteOutdated(oldPod) })
			if surges || c.API.Admission.Rules.UnreadyDaemonsCount {
				inProgress++
			}
		case oldPod != nil && newPod == nil:
			candidates = append(candidates, oldPod)
		case !c.IsAvailable(set, newPod) && (oldPod != nil || !surges):
			inProgress++
		}
	}

	limit := max(1, helper.ScaledValue(ptr.Deref(rolling.MaxUnavailable, intstr.FromInt32(1)), desired, true))
	if surges {
		limit = helper.ScaledValue(maxSurge, desired, true)
	}
	c.Engine.OrderRace(tiebreak.ScaleDown, candidates)
	count := max(0, min(int(limit-inProgress), len(candidates)))
	for _, oldPod := range candidates[:count] {
		if surges {
			c.createPod(set, oldPod.NodeName)
		} else {
			c.deleteOutdated(oldPod)
		}
	}
}

// resumeRollout goes on with a rolling update that was stuck on a Pending pod. That pod
// is of the latest revision, since an outdated one would have been deleted at once.
func (c *daemonSetController) resumeRollout(set *cluster.Workload, stuck *cluster.Pod) {
	if helper.As[*appsv1.DaemonSet](set).Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
		return
	}
	revision := stuck.Labels.Get(appsv1.DefaultDaemonSetUniqueLabelKey)
	outdated, _ := splitByRevision(helper.PodsOf(c.Engine.Initial(), set), revision)
	if revision != "" && outdated != nil {
		c.Edits.ResumeRevision(set, revision)
	}
}

func (c *daemonSetController) deleteOutdated(pod *cluster.Pod) {
	c.API.DeletePod(pod, event.Termination{Cause: event.RolledOut})
}

// splitByRevision returns a node's outdated and up-to-date active pods. Either may be nil.
func splitByRevision(pods []*cluster.Pod, revision string) (oldPod, newPod *cluster.Pod) {
	for _, pod := range helper.ActivePods(pods) {
		if pod.Labels.Get(appsv1.DefaultDaemonSetUniqueLabelKey) == revision {
			newPod = pod
		} else {
			oldPod = pod
		}
	}
	return oldPod, newPod
}
