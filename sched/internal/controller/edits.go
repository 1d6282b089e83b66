package controller

import (
	"maps"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/apiserver/admission"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// Edits remembers which workloads the plan has changed.
type Edits struct {
	engine *engine.Engine
	edited map[cluster.Ref]bool
	// revisions holds the hash of each template that is new or has changed.
	revisions map[cluster.Ref]string
}

func newEdits(e *engine.Engine) *Edits {
	edits := &Edits{engine: e, edited: map[cluster.Ref]bool{}, revisions: map[cluster.Ref]string{}}
	e.WatchAllButPods(func(change event.ObjectChanged) {
		after, isWorkload := change.After.(*cluster.Workload)
		if !isWorkload {
			return
		}
		edits.MarkEdited(after)
		if before, _ := change.Before.(*cluster.Workload); before == nil || !SameTemplate(before, after) {
			edits.MarkNewRevision(after)
		}
	})
	return edits
}

// Edited reports whether a workload was created or changed during the plan.
func (e *Edits) Edited(workload cluster.Ref) bool { return e.edited[workload] }

// MarkEdited has a workload count as changed.
func (e *Edits) MarkEdited(workload *cluster.Workload) { e.edited[workload.Ref()] = true }

// NewRevision returns the hash of a template that was created or changed during the plan, or "".
func (e *Edits) NewRevision(workload *cluster.Workload) string { return e.revisions[workload.Ref()] }

// MarkNewRevision has a workload's template count as changed.
func (e *Edits) MarkNewRevision(workload *cluster.Workload) {
	e.revisions[workload.Ref()] = e.engine.TemplateHash(workload.Template)
}

// ResumeRevision has a template that changed before the plan, and has this hash, count as changed.
func (e *Edits) ResumeRevision(workload *cluster.Workload, hash string) {
	e.revisions[workload.Ref()] = hash
}

// SameTemplate compares pod templates, ignoring the label by which a Deployment tells its ReplicaSets apart.
func SameTemplate(a, b *cluster.Workload) bool {
	if a == b {
		return true
	}
	return admission.SameSpec(a.Spec, b.Spec) &&
		maps.Equal(labelsWithoutHash(a), labelsWithoutHash(b)) &&
		maps.Equal(a.Template.Annotations, b.Template.Annotations)
}

func labelsWithoutHash(workload *cluster.Workload) map[string]string {
	set := maps.Clone(workload.Template.Labels)
	delete(set, appsv1.DefaultDeploymentUniqueLabelKey)
	return set
}

// hasPresentTemplate reports whether one of a workload's pods was made from the template that the workload has.
func hasPresentTemplate(workload *cluster.Workload, pod *cluster.Pod) bool {
	set := helper.As[*appsv1.StatefulSet](workload)
	return set == nil || pod.Labels.Get(appsv1.ControllerRevisionHashLabelKey) == set.Status.UpdateRevision
}
