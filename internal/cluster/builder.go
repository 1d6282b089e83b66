package cluster

// Builder is a snapshot that is being edited. It has all of a Snapshot's methods, but is not safe
// for concurrent use. Do not edit it while ranging over one of its iterators.
type Builder struct {
	Snapshot
}

// Edit returns a Builder that starts as a copy of s. Its cost does not depend on the size of s.
func (s *Snapshot) Edit() *Builder { return &Builder{s.clone()} }

// Freeze returns the builder's present state as a snapshot. The builder stays usable.
func (b *Builder) Freeze() *Snapshot {
	if b.overlay != nil {
		b.Snapshot = b.clone()
	}
	b.markRevision()
	frozen := b.Snapshot
	b.Snapshot = frozen.clone()
	return &frozen
}

// markRevision makes the present state one that other snapshots can share.
func (b *Builder) markRevision() {
	if b.revision == nil {
		b.revision = &revision{}
	}
	if b.groupings == nil {
		b.groupings = &groupingCache{}
	}
}

// SetCoverage records how much of a kind the source could see.
func (b *Builder) SetCoverage(kind Kind, coverage Coverage) {
	b.revision = nil
	b.coverage[kind] = coverage
}

// Put adds or replaces an object made by Compact, and returns the one that it
// replaced, or nil.
func (b *Builder) Put(object Object) Object {
	b.revision = nil
	if node, ok := object.(*Node); ok {
		return b.putNode(node)
	}
	old := b.write(RefOf(object), object)
	if pod, ok := object.(*Pod); ok {
		previous, _ := old.(*Pod)
		b.podChanged(previous, pod)
	} else {
		b.reindexObject(old, object)
	}
	return old
}

// Delete removes an object and returns it, or nil. A deleted node's pods stay, as OrphanedPods.
func (b *Builder) Delete(ref Ref) Object {
	b.revision = nil
	old := b.write(ref, nil)
	switch object := old.(type) {
	case *Pod:
		b.podChanged(object, nil)
	case *Node:
		b.totals.addNode(object, -1)
		for _, pod := range object.Pods {
			b.podsWithoutNode.Set(pod)
		}
	default:
		b.reindexObject(old, nil)
	}
	return old
}

// write stores an object or, if that is nil, deletes it. It returns the previous one.
func (b *Builder) write(ref Ref, object Object) Object {
	key := ref.rowKey()
	var old row
	switch {
	case b.overlay != nil:
		return b.overlay.write(ref.Kind, key, object)
	case object == nil:
		old, _ = b.writableTable(ref.Kind).Delete(row{key: key})
	default:
		old, _ = b.writableTable(ref.Kind).Set(row{key: key, object: object})
	}
	return old.object
}

func (b *Builder) putNode(node *Node) Object {
	next := NewNode(node.Node)
	old := b.Node(node.Name)
	if old == nil {
		b.adoptOrphans(next)
		b.storeNode(nil, next)
		return nil
	}
	next.Load = old.Load
	b.storeNode(old, next)
	return old
}

// adoptOrphans gives a new node the pods that were already bound to its name.
func (b *Builder) adoptOrphans(node *Node) {
	for _, pod := range OrphanedPodsOf(&b.Snapshot, node.Name) {
		node.Load = node.Load.With(pod)
		b.podsWithoutNode.Delete(pod)
	}
}

func (b *Builder) storeNode(old, next *Node) {
	if old != nil {
		b.totals.addNode(old, -1)
	}
	b.totals.addNode(next, +1)
	b.write(Ref{Kind: KindNode, Key: Key{Name: next.Name}}, next)
}

// podChanged updates everything that is derived from pods. Either pod may be nil.
func (b *Builder) podChanged(old, next *Pod) {
	b.groupings = nil
	b.reindex(old, next)
	if !sameIndexKeys(old, next) {
		b.countBroadAffinity(old, -1)
		b.countBroadAffinity(next, +1)
	}
	if countedAlike(old, next) {
		b.addToNode(next)
		return
	}
	if old != nil {
		b.countPod(old, -1)
		if next == nil || next.NodeName != old.NodeName {
			b.removeFromNode(old)
		}
	}
	if next != nil {
		b.countPod(next, +1)
		b.addToNode(next)
	}
}

// countedAlike reports that countPod would do the same for both pods.
func countedAlike(old, next *Pod) bool {
	if old == nil || next == nil {
		return false
	}
	return old.NodeName == next.NodeName && old.Finished() == next.Finished() && old.Spec == next.Spec
}

func (b *Builder) nodeOf(pod *Pod) *Node {
	if pod.NodeName == "" {
		return nil
	}
	return b.Node(pod.NodeName)
}

func (b *Builder) addToNode(pod *Pod) {
	if node := b.nodeOf(pod); node != nil {
		b.storeNode(node, node.With(pod))
	} else {
		b.podsWithoutNode.Set(pod)
	}
}

func (b *Builder) removeFromNode(pod *Pod) {
	if node := b.nodeOf(pod); node != nil {
		b.storeNode(node, node.Without(pod))
	} else {
		b.podsWithoutNode.Delete(pod)
	}
}

func (b *Builder) countBroadAffinity(pod *Pod, sign int) {
	if pod != nil && hasBroadAffinity(pod) {
		b.broadAffinityPods += sign
	}
}

func (b *Builder) countPod(pod *Pod, sign int) {
	if pod.Finished() {
		return
	}
	b.totals.Pods += sign
	if pod.NodeName == "" {
		b.totals.Pending += sign
		if len(pod.Spec.ResourceClaims) > 0 {
			b.pendingWithClaims += sign
		}
		return
	}
	count := priorityCount{priority: pod.Priority()}
	before, _ := b.priorities.Get(count)
	count.pods = before.pods + sign
	if count.pods == 0 {
		b.priorities.Delete(count)
	} else {
		b.priorities.Set(count)
	}
}

func (t *Totals) addNode(node *Node, sign int64) {
	t.Allocatable = t.Allocatable.plus(node.Allocatable, sign)
	t.Requested = t.Requested.plus(node.Requested, sign)
	t.Terminating += sign * node.Terminating
	t.Unready += sign * int64(node.unready)
}
