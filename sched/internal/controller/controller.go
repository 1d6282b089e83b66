// Package controller holds what the workload controllers share. Each controller of
// kube-controller-manager is a package below this one, under its upstream name.
//
// A controller acts only on what the plan touches, so that a cluster's unrelated troubles stay out of the answer.
package controller

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/apiserver"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// Context is what a workload controller is started with.
type Context struct {
	Engine *engine.Engine
	API    *apiserver.Server
	Pods   *PodControl
	Edits  *Edits

	podHandlers map[cluster.Kind][]PodHandler
	// synced holds the workloads that the plan has given their controller a reason to look at.
	synced map[cluster.Ref]bool
}

// PodHandler is told of a change to one of a workload's pods. Either pod may be nil.
type PodHandler func(owner *cluster.Workload, before, after *cluster.Pod)

// NewContext starts the watches that the workload controllers share. cache may be nil.
func NewContext(e *engine.Engine, api *apiserver.Server, cache *AdmissionCache) *Context {
	c := &Context{
		Engine:      e,
		API:         api,
		Edits:       newEdits(e),
		podHandlers: map[cluster.Kind][]PodHandler{},
		synced:      make(map[cluster.Ref]bool, cluster.TypicalPodsPerNode),
	}
	e.WatchPods(c.podChanged)
	c.Pods = newPodControl(e, api, cache)
	return c
}

// WatchOwnedPods calls a handler for the changes that a controller reacts to, in the pods of one kind of workload.
func (c *Context) WatchOwnedPods(kind cluster.Kind, handler PodHandler) {
	c.podHandlers[kind] = append(c.podHandlers[kind], handler)
}

func (c *Context) podChanged(before, after *cluster.Pod) {
	pod := cmp.Or(after, before)
	if pod.Owner.IsZero() || !IsRelevantChange(before, after) {
		return
	}
	owner := c.Engine.Controller(pod.Namespace, pod.Owner)
	if owner == nil {
		return
	}
	gotReady := helper.IsReady(after) && !helper.IsReady(before)
	if gotReady && !c.isTouched(owner) && helper.WasBound(c.Engine.Initial(), after) && !c.RunsAtLast(after) {
		return // it was already starting, which is not the plan's doing
	}
	c.notify(owner, before, after)
	if gotReady {
		c.notifyWhenAvailable(owner, after)
	}
}

// RunsAtLast reports whether a pod is Ready that, before the plan, waited for a node or for another
// pod's volume. A rollout that was stuck on it goes on. pod may be nil.
func (c *Context) RunsAtLast(pod *cluster.Pod) bool {
	initial := c.Engine.Initial()
	if !helper.IsReady(pod) || (initial.Totals().Pending == 0 && len(pod.PVCs()) == 0) {
		return false
	}
	before := initial.Pods().Get(pod.Namespace, pod.Name)
	if before == nil || before.UID != pod.UID || before.Phase != corev1.PodPending {
		return false
	}
	if before.NodeName == "" {
		return before.Message != ""
	}
	return sharesVolumeAcrossNodes(initial, before)
}

// sharesVolumeAcrossNodes reports whether a pod on another node has one of this pod's ReadWriteOnce volumes.
func sharesVolumeAcrossNodes(state *cluster.Snapshot, pod *cluster.Pod) bool {
	isElsewhere := func(other *cluster.Pod) bool { return other.NodeName != pod.NodeName }
	return slices.ContainsFunc(pod.PVCs(), func(mounted cluster.PodPVC) bool {
		key := helper.PVCKey(pod, mounted)
		pvc := state.PVCs().Get(key.Namespace, key.Name)
		return pvc != nil && slices.Contains(pvc.Spec.AccessModes, corev1.ReadWriteOnce) &&
			slices.ContainsFunc(helper.BoundPodsUsing(state, key), isElsewhere)
	})
}

func (c *Context) isTouched(workload *cluster.Workload) bool {
	deployment := cluster.NewRef(cluster.KindDeployment, workload.GetNamespace(), workload.Owner.Name)
	return c.synced[workload.Ref()] || c.synced[deployment]
}

func (c *Context) notify(owner *cluster.Workload, before, after *cluster.Pod) {
	for _, handler := range c.podHandlers[owner.Kind] {
		handler(owner, before, after)
	}
}

// IsRelevantChange picks the changes to a pod that a controller reacts to.
func IsRelevantChange(before, after *cluster.Pod) bool {
	return before == nil || after == nil ||
		before.Ready != after.Ready ||
		before.Active() != after.Active() ||
		before.Finished() != after.Finished() ||
		isRelabelled(before, after)
}

// isRelabelled leaves out the zone and region that a pod gets when it is bound.
func isRelabelled(before, after *cluster.Pod) bool {
	return before.Labels != after.Labels && before.NodeName == after.NodeName
}

// MayLeaveOwner reports whether a change may make a pod stop counting as one of its owner's replicas.
func MayLeaveOwner(before, after *cluster.Pod) bool {
	if before == nil || !before.Active() {
		return false
	}
	return after == nil || !after.Active() || isRelabelled(before, after)
}

// Queue is the work queue of a workload controller.
type Queue = engine.Queue[cluster.Ref]

// NewQueue returns a queue for one kind of workload. A workload is added to it whenever
// it changes, and whenever pods that it could not create are worth another try.
func (c *Context) NewQueue(kind cluster.Kind, sync func(*cluster.Workload)) *Queue {
	queue := engine.NewQueue(c.Engine, engine.Workloads, func(ref cluster.Ref) {
		if workload := c.Engine.Workload(ref); workload != nil && workload.GetDeletionTimestamp() == nil {
			c.synced[ref] = true
			sync(workload)
		}
	})
	c.Engine.WatchWorkloads(kind, func(_, after *cluster.Workload) {
		if after != nil {
			queue.Add(after.Ref())
		}
	})
	c.Pods.queues[kind] = queue
	return queue
}
