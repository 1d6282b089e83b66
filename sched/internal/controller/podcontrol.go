package controller

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/internal/apiserver"
	"github.com/foredrain/foredrain/sched/internal/apiserver/admission"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
)

// maxNewPods is the most that one workload may grow by at once.
const maxNewPods = 20_000

// PodControl creates and deletes pods for the workload controllers, and has them retry those that were refused.
type PodControl struct {
	engine *engine.Engine
	api    *apiserver.Server
	cache  *AdmissionCache
	// bestPods holds, for each workload, its healthiest pod from before the plan; nil if it had none.
	bestPods map[event.WorkloadRef]*cluster.Pod
	// failed holds the pods that each workload could not create in its latest sync.
	failed map[cluster.Ref][]event.FailedCreate
	// refused holds those of them that any change may help, and awaitingPVC those that wait for a PVC to go.
	refused     map[cluster.Ref]bool
	awaitingPVC map[cluster.Key]cluster.Ref
	queues      map[cluster.Kind]*Queue
}

func newPodControl(e *engine.Engine, api *apiserver.Server, cache *AdmissionCache) *PodControl {
	p := &PodControl{
		engine:      e,
		api:         api,
		cache:       cmp.Or(cache, &AdmissionCache{}),
		bestPods:    map[event.WorkloadRef]*cluster.Pod{},
		failed:      map[cluster.Ref][]event.FailedCreate{},
		refused:     map[cluster.Ref]bool{},
		awaitingPVC: map[cluster.Key]cluster.Ref{},
		queues:      map[cluster.Kind]*Queue{},
	}
	e.WatchPods(p.podChanged)
	e.WatchAllButPods(p.objectChanged)
	api.WatchWebhookRecovery(func() { p.RetryFailures(metav1.NamespaceAll) })
	e.OnFinish(p.recordFailures)
	return p
}

// PodRequest is one pod that a controller asks for.
type PodRequest struct {
	Owner *cluster.Workload
	// Name is generated if it is empty.
	Name string
	// Node is the one that a DaemonSet's pod is for.
	Node string
	// Labels are added to the template's.
	Labels map[string]string
	// Customize, if set, adds what the controller puts into each pod's spec.
	Customize func(*corev1.PodSpec)
}

// Create makes a pod from its owner's template, and reports whether the API server took it.
func (p *PodControl) Create(request PodRequest) bool {
	namespace, owner := request.Owner.GetNamespace(), request.Owner.AsOwner()
	replica := event.Replica{
		Workload: p.api.Histories.WorkloadOfOwner(namespace, owner),
		Identity: cmp.Or(request.Node, request.Name),
	}
	sibling := p.siblingFor(replica)
	pod, err := p.DryRun(request, sibling)
	if pod.Name == "" {
		pod.Name = p.engine.GenerateName(namespace, owner.Name+"-")
	}
	if err == nil {
		err = p.api.CreatePod(pod, p.precedentFor(request, sibling))
	}
	if err != nil {
		p.AddFailure(request.Owner, event.FailedCreate{
			Name:    cmp.Or(request.Name, owner.Name+"-"),
			Owner:   owner,
			Replica: replica,
			Reason:  event.PodRefused,
			Err:     admission.Forbidden(cluster.RefOf(pod), err),
			Cause:   err,
		})
	}
	return err == nil
}

// CreateReplicas makes interchangeable pods. Once one is refused, the rest count as refused too.
func (p *PodControl) CreateReplicas(owner *cluster.Workload, count int) {
	if p.ExceedsLimit(owner, count) {
		return
	}
	for created := range count {
		if !p.Create(PodRequest{Owner: owner}) {
			failed := p.failed[owner.Ref()]
			p.failed[owner.Ref()] = slices.Repeat(failed[len(failed)-1:], count-created)
			return
		}
	}
}

// ExceedsLimit aborts the simulation, and reports true, if a workload would get too many new pods.
func (p *PodControl) ExceedsLimit(owner *cluster.Workload, count int) bool {
	if count <= maxNewPods {
		return false
	}
	p.engine.Abort(fmt.Errorf(
		"%s would get more than %s new pods, the most that a preview makes for one workload; try fewer replicas",
		p.api.Histories.WorkloadOfOwner(owner.GetNamespace(), owner.AsOwner()), text.Number(maxNewPods)))
	return true
}

// DeleteSurplus deletes a pod that its controller no longer wants.
func (p *PodControl) DeleteSurplus(pod *cluster.Pod, cause event.Cause) {
	p.api.DeletePod(pod, event.Termination{Cause: cause, Intended: true})
}
