package statefulset

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// partition returns the lowest ordinal that gets the update revision.
func (s *setSync) partition() int {
	if rolling := s.api.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		return s.start + int(ptr.Deref(rolling.Partition, 0))
	}
	return s.start
}

// update replaces the pods of an old revision, by the set's strategy.
func (s *setSync) update() {
	switch {
	case !s.Edits.Edited(s.set.Ref()) || !s.isRolling():
	case s.API.Admission.Rules.StatefulSetMaxUnavailable:
		s.updateUpToMaxUnavailable()
	default:
		s.updateOneAtATime()
	}
}

func (s *setSync) isRolling() bool {
	strategy := s.api.Spec.UpdateStrategy.Type
	return strategy == "" || strategy == appsv1.RollingUpdateStatefulSetStrategyType
}

// outdated returns a test for the pods of an old revision. A pod without the label,
// as in a made-up dump, is outdated only if the plan has changed the template.
func (s *setSync) outdated() func(*cluster.Pod) bool {
	revision := s.updateRevision()
	templateChanged := s.Edits.NewRevision(s.set) != ""
	return func(pod *cluster.Pod) bool {
		podRevision := pod.Labels.Get(appsv1.ControllerRevisionHashLabelKey)
		return podRevision != revision && (podRevision != "" || templateChanged)
	}
}

func (s *setSync) rollOut(pod *cluster.Pod) {
	s.API.DeletePod(pod, event.Termination{Cause: event.RolledOut})
}

// updateOneAtATime replaces outdated pods from the highest down, each once those above it are available.
func (s *setSync) updateOneAtATime() {
	isOutdated := s.outdated()
	for ordinal := s.end - 1; ordinal >= s.partition(); ordinal-- {
		pod := s.pods[ordinal]
		if pod == nil || !pod.Active() {
			return
		}
		if isOutdated(pod) {
			s.rollOut(pod)
			return
		}
		if !s.IsAvailable(s.set, pod) {
			return
		}
		if s.Edits.NewRevision(s.set) != "" {
			s.Engine.Record(event.ReadinessAwaited{Pods: []*cluster.Pod{pod}, Count: 1})
		}
	}
}

// updateUpToMaxUnavailable replaces outdated pods from the highest down, while fewer than
// maxUnavailable of all the pods are unavailable. An outdated pod that is unavailable anyway goes at once.
func (s *setSync) updateUpToMaxUnavailable() {
	isOutdated := s.outdated()
	var available, outdated []*cluster.Pod
	for ordinal := s.end - 1; ordinal >= s.start; ordinal-- {
		pod := s.pods[ordinal]
		if s.IsAvailable(s.set, pod) {
			available = append(available, pod)
		}
		if pod != nil && pod.Active() && ordinal >= s.partition() && isOutdated(pod) {
			outdated = append(outdated, pod)
		}
	}
	mustStay := int(s.set.Replicas) - s.maxUnavailable()
	room := len(available) - mustStay
	if room > 0 && s.Edits.NewRevision(s.set) != "" {
		awaited := mustStay + 1
		if s.ordered {
			awaited = len(available)
		}
		s.Engine.Record(event.ReadinessAwaited{Pods: available, Count: awaited})
	}
	for _, pod := range outdated {
		if !s.IsAvailable(s.set, pod) {
			s.rollOut(pod)
		} else if room > 0 {
			room--
			s.rollOut(pod)
		}
	}
}

func (s *setSync) maxUnavailable() int {
	rolling := s.api.Spec.UpdateStrategy.RollingUpdate
	if rolling == nil || rolling.MaxUnavailable == nil {
		return 1
	}
	return int(max(1, helper.ScaledValue(*rolling.MaxUnavailable, s.set.Replicas, false)))
}

// deleteForRecreate deletes every outdated pod of a set with the Recreate strategy, and reports if there are any.
// A set can have that strategy only where its feature gate is on.
func (s *setSync) deleteForRecreate() bool {
	if !s.Edits.Edited(s.set.Ref()) || s.api.Spec.UpdateStrategy.Type != appsv1.RecreateStatefulSetStrategyType {
		return false
	}
	outdated := helper.Filter(helper.PodsOf(s.Engine.State(), s.set), s.outdated())
	for _, pod := range outdated {
		if !pod.Terminating() {
			s.rollOut(pod)
		}
	}
	return len(outdated) > 0
}

// isBetweenRevisions reports whether a set's rollout had not finished before the plan.
func isBetweenRevisions(set *cluster.Workload) bool {
	status := helper.As[*appsv1.StatefulSet](set).Status
	return status.CurrentRevision != status.UpdateRevision
}
