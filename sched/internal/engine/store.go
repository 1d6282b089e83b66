package engine

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
)

// store holds the objects, as etcd does. It checks nothing: admission is the API server's job.
type store struct {
	initial *cluster.Snapshot
	builder *cluster.Builder
	writes  int
	// lastWritten is the name of the object that changed last.
	lastWritten string
	record      func(event.Event)

	podWatches  []func(before, after *cluster.Pod)
	kindWatches map[cluster.Kind][]func(before, after cluster.Object)
	// otherWatches see every kind but pods.
	otherWatches []func(event.ObjectChanged)
	// controllers caches Controller until a workload changes.
	controllers map[event.WorkloadRef]*cluster.Workload
}

func newStore(initial *cluster.Snapshot, record func(event.Event)) store {
	return store{
		initial:     initial,
		builder:     initial.Fork(),
		record:      record,
		kindWatches: map[cluster.Kind][]func(before, after cluster.Object){},
		controllers: make(map[event.WorkloadRef]*cluster.Workload, 2*cluster.TypicalPodsPerNode),
	}
}

// Initial returns the cluster before the plan.
func (s *store) Initial() *cluster.Snapshot { return s.initial }

// State returns the cluster now. Do not write while ranging over one of its iterators.
func (s *store) State() *cluster.Snapshot { return &s.builder.Snapshot }

// Freeze returns a copy of State that is cheap to start further simulations from.
func (s *store) Freeze() *cluster.Snapshot { return s.builder.Freeze() }

// Writes counts the changes so far. If it is the same as before, nothing has changed.
func (s *store) Writes() int { return s.writes }

// Pod returns a pod, or nil.
func (s *store) Pod(key cluster.Key) *cluster.Pod {
	return s.State().Pods().Get(key.Namespace, key.Name)
}

// Current returns the present state of a pod; nil if it is gone, even if another pod has its name.
func (s *store) Current(pod *cluster.Pod) *cluster.Pod {
	if current := s.Pod(pod.Key()); current != nil && current.UID == pod.UID {
		return current
	}
	return nil
}

// Node returns a node, or nil.
func (s *store) Node(name string) *cluster.Node { return s.State().Node(name) }

// PVC returns a PersistentVolumeClaim, or nil.
func (s *store) PVC(key cluster.Key) *corev1.PersistentVolumeClaim {
	return s.State().PVCs().Get(key.Namespace, key.Name)
}

// Workload returns a workload, or nil.
func (s *store) Workload(ref cluster.Ref) *cluster.Workload {
	return s.State().Workloads(ref.Kind).Get(ref.Namespace, ref.Name)
}

// Controller returns the workload that an owner reference names, or nil.
func (s *store) Controller(namespace string, owner cluster.Owner) *cluster.Workload {
	key := event.WorkloadRef{Namespace: namespace, Owner: owner}
	workload, known := s.controllers[key]
	if !known {
		workload = s.State().Workload(namespace, owner)
		s.controllers[key] = workload
	}
	return workload
}

// Put adds or replaces an object that is in the snapshot's form.
func (s *store) Put(object cluster.Object) {
	before := s.builder.Put(object)
	s.notify(cluster.RefOf(object), before, object)
}

// PutAPI adds or replaces an object that is in the API's form.
func (s *store) PutAPI(object cluster.APIObject) {
	compact, _ := cluster.Compact(object)
	s.Put(compact)
}

// Remove takes an object away, if it is there.
func (s *store) Remove(ref cluster.Ref) {
	if before := s.builder.Delete(ref); before != nil {
		s.notify(ref, before, nil)
	}
}

// UpdatePod stores a changed copy of a pod, and returns it.
func (s *store) UpdatePod(pod *cluster.Pod, change func(*cluster.Pod)) *cluster.Pod {
	next := *pod
	change(&next)
	s.Put(&next)
	return &next
}

// UpdateNode stores a changed shallow copy of a node, so change must replace the maps and slices that it alters.
func (s *store) UpdateNode(node *cluster.Node, change func(*corev1.Node)) {
	next := *node.Node
	change(&next)
	s.Put(cluster.NewNode(&next))
}

// Update stores a changed deep copy of an object whose API type is T.
func Update[T cluster.APIObject](e *Engine, object cluster.Object, change func(T)) {
	next := cluster.ToAPI(object).(T)
	change(next)
	e.PutAPI(next)
}
