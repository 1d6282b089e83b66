package statefulset

import (
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/controller"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// revision stands for a ControllerRevision, which snapshots do not hold.
type revision struct {
	name string
	// set is the StatefulSet with this revision's template.
	set *cluster.Workload
}

func (s *setSync) initialSet() *cluster.Workload {
	return s.Engine.Initial().Workload(s.api.Namespace, s.set.AsOwner())
}

// revisionFor returns the revision that a new pod gets.
func (s *setSync) revisionFor(ordinal int) revision {
	if ordinal < s.partition() {
		return s.currentRevision()
	}
	return revision{name: s.updateRevision(), set: s.set}
}

// updateRevision names the set's present template.
func (s *setSync) updateRevision() string {
	if initial := s.initialSet(); initial != nil && controller.SameTemplate(initial, s.set) {
		if name := helper.As[*appsv1.StatefulSet](initial).Status.UpdateRevision; name != "" {
			return name
		}
	}
	return s.api.Name + "-" + s.Engine.TemplateHash(s.set.Template)
}

// completeRollout makes the update revision the current one, if the set is new or all its pods run that revision.
func (s *setSync) completeRollout() {
	if !s.Edits.Edited(s.set.Ref()) {
		return
	}
	_, known := s.rolledOutRevision()
	if isNew := !known && s.initialSet() == nil; isNew || s.isUpToDate() {
		s.rolledOut[cluster.KeyOf(s.set)] = revision{name: s.updateRevision(), set: s.set}
	}
}

func (s *setSync) isUpToDate() bool {
	isOutdated := s.outdated()
	for _, pod := range s.pods {
		if !helper.IsReady(pod) || isOutdated(pod) {
			return false
		}
	}
	return len(s.pods) == int(s.set.Replicas)
}

// rolledOutRevision ignores an earlier set of the same name.
func (s *setSync) rolledOutRevision() (revision, bool) {
	found, known := s.rolledOut[cluster.KeyOf(s.set)]
	return found, known && found.set.GetUID() == s.set.GetUID()
}

// currentRevision is the last one that was rolled out to every pod.
func (s *setSync) currentRevision() revision {
	if found, known := s.rolledOutRevision(); known {
		return found
	}
	initial := s.initialSet()
	if initial == nil {
		return revision{name: s.updateRevision(), set: s.set}
	}
	status := helper.As[*appsv1.StatefulSet](initial).Status
	if status.CurrentRevision != status.UpdateRevision {
		for _, pod := range helper.PodsOf(s.Engine.Initial(), s.set) {
			if pod.Labels.Get(appsv1.ControllerRevisionHashLabelKey) == status.CurrentRevision {
				return revision{name: status.CurrentRevision, set: withTemplateOf(initial, pod)}
			}
		}
	}
	return revision{name: status.CurrentRevision, set: initial}
}

// withTemplateOf returns a copy of a set that makes pods like this one.
func withTemplateOf(set *cluster.Workload, pod *cluster.Pod) *cluster.Workload {
	template := *set.Template
	template.Labels = maps.Clone(pod.Labels.Set)
	for _, key := range []string{corev1.LabelTopologyZone, corev1.LabelTopologyRegion} {
		if _, own := set.Template.Labels[key]; !own { // the pod has it from its node
			delete(template.Labels, key)
		}
	}
	older := *set
	older.Spec, older.Template = pod.Spec, &template
	return &older
}
