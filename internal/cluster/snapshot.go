// Package cluster holds the snapshot: a compact, immutable copy of a Kubernetes
// cluster's state, from which an edited copy is cheap to derive.
//
// Everything reached through a Snapshot is shared and must not be changed. To
// change something, copy it, and Put the copy in a Builder.
package cluster

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// Snapshot is a cluster at one moment. It is safe for concurrent use.
type Snapshot struct {
	Origin Origin
	// Usage is nil when there are no metrics; its methods accept that.
	Usage *Usage

	coverage [tableCount]Coverage
	// tables are shared with other snapshots, except where ownsTable is set. Write only to writableTable.
	tables    [tableCount]tree[row]
	ownsTable [tableCount]bool
	// podsWithoutNode holds the pods that no Node lists: pending ones, and those whose node is gone.
	podsWithoutNode tree[*Pod]
	index           tree[indexEntry]
	objectIndex     tree[objectEntry]
	// broadAffinityPods counts the pods for which hasBroadAffinity holds. Most clusters have none,
	// and then PodsWithAffinityTo needs half the lookups.
	broadAffinityPods int
	totals            Totals
	// priorities counts the unfinished, bound pods of each priority.
	priorities tree[priorityCount]
	// overlay is nil except in a fork, where it overrides tables and index.
	overlay *overlay
	// revision is the same pointer in snapshots with no edit between them. An edit sets it to nil.
	revision *revision
	// groupings is likewise nil after an edit to a pod.
	groupings *groupingCache
	// pendingWithClaims counts the unfinished pods without a node that have resource claims.
	pendingWithClaims int
}

type priorityCount struct {
	priority int32
	pods     int
}

func (a priorityCount) less(b priorityCount) bool { return a.priority < b.priority }

// Totals are figures for the whole cluster, updated as objects change.
type Totals struct {
	// Pods counts the unfinished pods. Pending counts those of them that have no node.
	Pods, Pending int
	// Terminating counts the pods on nodes that are being deleted.
	Terminating            int64
	Allocatable, Requested Resources
	// Unready counts the pods on nodes that are neither Ready nor finished.
	Unready int64
}

// Empty returns a snapshot with no objects, in which every kind counts as seen.
func Empty() *Snapshot {
	s := &Snapshot{
		podsWithoutNode: newTree(byNodeThenKey),
		index:           newTree(indexEntry.less),
		objectIndex:     newTree(objectEntry.less),
		priorities:      newTree(priorityCount.less),
	}
	for kind := range s.tables {
		s.tables[kind] = newTree(row.less)
	}
	return s
}

// Totals returns the cluster-wide figures.
func (s *Snapshot) Totals() Totals { return s.totals }

// SameObjects reports, in constant time, that one snapshot was derived from the other with no
// edit to an object or to coverage. Their Origin and Usage may differ. other may be nil.
func (s *Snapshot) SameObjects(other *Snapshot) bool {
	return s == other || (other != nil && s.revision != nil && s.revision == other.revision)
}

// Coverage says how much of a kind the source could see.
func (s *Snapshot) Coverage(kind Kind) Coverage { return s.coverage[kind] }

// Unseen lists the kinds whose objects may be missing from the snapshot.
// It lists an Optional kind only while that is loading.
func (s *Snapshot) Unseen() []Kind {
	var kinds []Kind
	for kind := range Kinds() {
		coverage := s.coverage[kind]
		if coverage == Loading || (!coverage.Complete() && !kind.Optional()) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// Loading reports that the source is still reading some kind.
func (s *Snapshot) Loading() bool { return slices.Contains(s.coverage[:], Loading) }

// Get returns one object of any kind, or nil.
func (s *Snapshot) Get(ref Ref) Object {
	return s.Table(ref.Kind).table.find(ref.rowKey())
}

// Objects yields every object, by kind and then by namespace and name. Custom resources come last.
func (s *Snapshot) Objects() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for kind := range tableCount {
			for object := range s.Table(kind).All() {
				if !yield(object) {
					return
				}
			}
		}
	}
}

// Node returns the node with this name, or nil.
func (s *Snapshot) Node(name string) *Node { return s.Nodes().Get("", name) }

// PendingPods yields the unfinished pods that have no node yet.
func (s *Snapshot) PendingPods() iter.Seq[*Pod] {
	return func(yield func(*Pod) bool) {
		s.podsWithoutNode.Scan(func(pod *Pod) bool {
			return pod.NodeName == "" && (pod.Finished() || yield(pod))
		})
	}
}

// HasPendingPodsWithClaims reports, in constant time, whether any of PendingPods has resource claims.
func HasPendingPodsWithClaims(s *Snapshot) bool { return s.pendingWithClaims > 0 }

// OrphanedPodsOf returns the pods that are bound to a node of this name, if it does not exist.
func OrphanedPodsOf(s *Snapshot, nodeName string) (pods []*Pod) {
	s.podsWithoutNode.Ascend(&Pod{NodeName: nodeName}, func(pod *Pod) bool {
		if pod.NodeName == nodeName {
			pods = append(pods, pod)
		}
		return pod.NodeName == nodeName
	})
	return pods
}

// lowestChar sorts after the empty string, and before any name.
const lowestChar = "\x00"

// OrphanedPods yields the pods that are bound to a node that does not exist.
func (s *Snapshot) OrphanedPods() iter.Seq[*Pod] {
	return func(yield func(*Pod) bool) {
		s.podsWithoutNode.Ascend(&Pod{NodeName: lowestChar}, yield)
	}
}

// PodNamespaces yields the namespaces that have pods, whether or not the
// source could see the Namespace objects. A fork also yields those whose pods it has deleted.
func (s *Snapshot) PodNamespaces() iter.Seq[string] {
	var namespaces []string
	namespace, found := s.firstPodNamespace("")
	for found {
		namespaces = append(namespaces, namespace)
		namespace, found = s.firstPodNamespace(namespace + lowestChar)
	}
	if edits := s.overlay.editsOf(KindPod); edits != nil {
		namespaces = slices.AppendSeq(namespaces, maps.Keys(edits.added))
		slices.Sort(namespaces)
	}
	return slices.Values(slices.Compact(namespaces))
}

// firstPodNamespace returns the first namespace with pods that does not sort before from.
func (s *Snapshot) firstPodNamespace(from string) (namespace string, found bool) {
	s.tables[KindPod].Ascend(row{key: Key{Namespace: from}}, func(first row) bool {
		namespace = first.key.Namespace
		found = true
		return false
	})
	return namespace, found
}

// HasPriorityBelow reports whether any unfinished pod on a node has a lower priority.
func (s *Snapshot) HasPriorityBelow(priority int32) bool {
	lowest, found := s.priorities.Min()
	return found && lowest.priority < priority
}

// clone shares all data with s; later writes copy only the paths they touch.
func (s *Snapshot) clone() Snapshot {
	next := *s
	next.ownsTable = [tableCount]bool{}
	next.podsWithoutNode = s.podsWithoutNode.clone()
	next.index = s.index.clone()
	next.objectIndex = s.objectIndex.clone()
	next.priorities = s.priorities.clone()
	next.overlay = nil
	if s.overlay != nil {
		s.overlay.applyTo(&next)
		next.revision = cmp.Or(next.revision, &revision{})
		if next.groupings == nil {
			next.groupings = s.overlay.nextGroupings()
		}
	}
	return next
}

// writableTable clones a table when it is first written. Most edits touch only a few kinds.
func (s *Snapshot) writableTable(kind Kind) tree[row] {
	if !s.ownsTable[kind] {
		s.tables[kind] = s.tables[kind].clone()
		s.ownsTable[kind] = true
	}
	return s.tables[kind]
}

func byNodeThenKey(a, b *Pod) bool {
	if a.NodeName != b.NodeName {
		return a.NodeName < b.NodeName
	}
	return a.Key().Compare(b.Key()) < 0
}
