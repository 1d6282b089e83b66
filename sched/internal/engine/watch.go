package engine

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
)

// Handlers run during the write, after the observers, in the order in which they were registered.
// Their before is nil for a new object, and their after is nil for a removed one.

// WatchPods calls a handler for every change to a pod.
func (s *store) WatchPods(handler func(before, after *cluster.Pod)) {
	s.podWatches = append(s.podWatches, handler)
}

// WatchNodes calls a handler for every change to a node. The nodes that it is handed may not list their pods.
func (e *Engine) WatchNodes(handler func(before, after *cluster.Node)) {
	Watch(e, cluster.KindNode, handler)
}

// WatchPVCs calls a handler for every change to a PersistentVolumeClaim.
func (e *Engine) WatchPVCs(handler func(before, after *corev1.PersistentVolumeClaim)) {
	Watch(e, cluster.KindPVC, handler)
}

// WatchWorkloads calls a handler for every change to a workload of one kind.
func (e *Engine) WatchWorkloads(kind cluster.Kind, handler func(before, after *cluster.Workload)) {
	Watch(e, kind, handler)
}

// Watch calls a handler for every change to an object of one kind, which snapshots store as a T.
func Watch[T cluster.Object](e *Engine, kind cluster.Kind, handler func(before, after T)) {
	e.kindWatches[kind] = append(e.kindWatches[kind], func(before, after cluster.Object) {
		typedBefore, _ := before.(T)
		typedAfter, _ := after.(T)
		handler(typedBefore, typedAfter)
	})
}

// WatchAllButPods calls a handler for every change to an object that is not a pod.
func (s *store) WatchAllButPods(handler func(event.ObjectChanged)) {
	s.otherWatches = append(s.otherWatches, handler)
}

func (s *store) notify(ref cluster.Ref, before, after cluster.Object) {
	s.writes++
	s.lastWritten = ref.Name
	if ref.Kind == cluster.KindPod {
		podBefore, _ := before.(*cluster.Pod)
		podAfter, _ := after.(*cluster.Pod)
		s.record(event.PodChanged{Before: podBefore, After: podAfter})
		for _, handler := range s.podWatches {
			handler(podBefore, podAfter)
		}
		return
	}
	if _, isWorkload := cmp.Or(after, before).(*cluster.Workload); isWorkload {
		clear(s.controllers)
	}
	change := event.ObjectChanged{Ref: ref, Before: before, After: after}
	s.record(change)
	for _, handler := range s.otherWatches {
		handler(change)
	}
	for _, handler := range s.kindWatches[ref.Kind] {
		handler(before, after)
	}
}
