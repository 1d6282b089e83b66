package scheduler

import (
	"cmp"
	"maps"
	"slices"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/release"
)

// nodeInfo is the scheduler's view of one node. It never changes: a change to the node makes a new one.
type nodeInfo struct {
	*cluster.Node
	// index is the node's place in the node cache, and its bit in a nodeSet.
	index       int
	allocatable cluster.Sample
	requested   cluster.Sample
	// nonZeroRequested is for scoring. It counts a default for containers without requests.
	nonZeroRequested cluster.Sample
	belowPodLimit    bool

	// nominated are the pods that wait for their victims to leave this node.
	nominated []*cluster.Pod
	// csiNode may be nil.
	csiNode     *storagev1.CSINode
	attachments []*storagev1.VolumeAttachment
}

func readNode(
	state *cluster.Snapshot, rules release.Rules, node *cluster.Node, index int, nominated []*cluster.Pod,
) *nodeInfo {
	n := nodeInfo{index: index, nominated: nominated, csiNode: state.CSINodes().Get("", node.Name)}
	if rules.CountsAttachments {
		n.attachments = cluster.AttachmentsTo(state, node.Name)
	}
	return n.with(node, rules.Resizes)
}

func (n *nodeInfo) equal(other *nodeInfo) bool {
	return n.Node == other.Node && n.csiNode == other.csiNode &&
		slices.Equal(n.nominated, other.nominated) && slices.Equal(n.attachments, other.attachments)
}

// with returns a copy for another state of the node.
func (n nodeInfo) with(node *cluster.Node, resizes cluster.ResizeCounting) *nodeInfo {
	n.Node = node
	n.allocatable = cluster.Sample{MilliCPU: node.Allocatable.MilliCPU, Memory: node.Allocatable.Memory}
	n.requested, n.nonZeroRequested = cluster.ResizeCorrection(node, resizes)
	n.requested.MilliCPU += node.Requested.MilliCPU
	n.requested.Memory += node.Requested.Memory
	n.nonZeroRequested.MilliCPU += node.Scored.MilliCPU
	n.nonZeroRequested.Memory += node.Scored.Memory
	n.belowPodLimit = node.Requested.Pods < node.Allocatable.Pods
	return &n
}

// allRequested is the node's Requested, with resizes counted as the release counts them.
func (n *nodeInfo) allRequested() cluster.Resources {
	all := n.Requested
	all.MilliCPU = n.requested.MilliCPU
	all.Memory = n.requested.Memory
	return all
}

func compareNames(a, b *nodeInfo) int { return cmp.Compare(a.Name, b.Name) }

func (n *nodeInfo) hasLabelsOf(other *nodeInfo) bool {
	return n.Node.Node == other.Node.Node || maps.Equal(n.Labels, other.Labels)
}
