package controller

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// AddFailure notes a pod that a workload could not create.
func (p *PodControl) AddFailure(owner *cluster.Workload, failure event.FailedCreate) {
	p.failed[owner.Ref()] = append(p.failed[owner.Ref()], failure)
	switch {
	case failure.Reason == event.PredecessorNotReady: // a change to that pod syncs the workload anyway
	case failure.DeletedPVC != "":
		p.awaitingPVC[cluster.Key{Namespace: owner.GetNamespace(), Name: failure.DeletedPVC}] = owner.Ref()
	default:
		p.refused[owner.Ref()] = true
	}
}

// HasFailures reports whether a workload could not create some pod in its latest sync.
func (p *PodControl) HasFailures(owner *cluster.Workload) bool { return len(p.failed[owner.Ref()]) > 0 }

// LastFailure returns the latest of a workload's failures. There must be one.
func (p *PodControl) LastFailure(owner *cluster.Workload) event.FailedCreate {
	failures := p.failed[owner.Ref()]
	return failures[len(failures)-1]
}

// TakeFailures returns and forgets the pods that a workload could not create. Every sync begins with it.
func (p *PodControl) TakeFailures(owner *cluster.Workload) []event.FailedCreate {
	failures := p.failed[owner.Ref()]
	delete(p.failed, owner.Ref())
	delete(p.refused, owner.Ref())
	return failures
}

// RetryFailures queues the workloads of a namespace, or of all, that lack pods. Real controllers
// retry with a back-off for ever; here they do when something that could help has changed.
func (p *PodControl) RetryFailures(namespace string) {
	if len(p.refused) == 0 {
		return
	}
	for _, ref := range slices.SortedFunc(maps.Keys(p.refused), helper.CompareRefs) {
		if namespace == metav1.NamespaceAll || ref.Namespace == namespace {
			p.queues[ref.Kind].Add(ref)
		}
	}
}

func (p *PodControl) podChanged(before, after *cluster.Pod) {
	if helper.HasStopped(before, after) {
		p.RetryFailures(before.Namespace)
	}
}

// admissionKinds are those that admission reads.
var admissionKinds = []cluster.Kind{
	cluster.KindNamespace,
	cluster.KindLimitRange,
	cluster.KindQuota,
	cluster.KindPriorityClass,
	cluster.KindRuntimeClass,
	cluster.KindMutatingWebhook,
	cluster.KindServiceAccount,
	cluster.KindAdmissionPolicy,
	cluster.KindAdmissionPolicyBinding,
}

func (p *PodControl) objectChanged(change event.ObjectChanged) {
	switch {
	case slices.Contains(admissionKinds, change.Ref.Kind):
		p.cache = &AdmissionCache{}
		p.RetryFailures(change.Ref.Namespace)
	case change.After == nil && change.Ref.Kind == cluster.KindPVC:
		if owner, awaited := p.awaitingPVC[change.Ref.Key]; awaited {
			delete(p.awaitingPVC, change.Ref.Key)
			p.queues[owner.Kind].Add(owner)
		}
		p.RetryFailures(change.Ref.Namespace)
	case change.After == nil:
		delete(p.failed, change.Ref)
		delete(p.refused, change.Ref)
	}
}

func (p *PodControl) recordFailures() {
	for _, ref := range slices.SortedFunc(maps.Keys(p.failed), helper.CompareRefs) {
		for _, failure := range p.failed[ref] {
			p.engine.Record(failure)
		}
	}
}
