package simulate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/scheduler"
	"github.com/foredrain/foredrain/sched/plan"
)

// maxNodeTypes bounds the search in a cluster where every node differs.
const maxNodeTypes = 64

// NodeTypes returns one wanted node for each combination of labels, taints
// and size in the cluster, starting with the nodes that the plan acts on.
func (r *Result) NodeTypes(wanted func(*cluster.Node) bool) []plan.AddNode {
	var nodeTypes []plan.AddNode
	seen := map[string]bool{}
	devices := cluster.NewInventory(r.Request.Cluster)
	consider := func(node *cluster.Node) {
		if node == nil || len(nodeTypes) == maxNodeTypes || !wanted(node) {
			return
		}
		if key := nodeTypeKey(node, devices); !seen[key] {
			seen[key] = true
			nodeTypes = append(nodeTypes, plan.AddNode{Like: node.Name})
		}
	}
	for _, step := range r.Facts.Steps {
		for _, name := range step.Nodes {
			consider(r.Request.Cluster.Node(name))
		}
	}
	for node := range r.Request.Cluster.Nodes().All() {
		consider(node)
	}
	return nodeTypes
}

func nodeTypeKey(node *cluster.Node, devices *cluster.Inventory) string {
	nameless := helper.CloneNode(node, "", "")
	allocatable, _ := devices.Totals(node)
	parts := []string{labels.Set(nameless.Labels).String(), fmt.Sprint(allocatable)}
	parts = append(parts, nameless.Status.DeclaredFeatures...)
	for _, taint := range nameless.Spec.Taints {
		parts = append(parts, taint.ToString())
	}
	return strings.Join(parts, " ")
}

// InAllZones returns node types, followed by the same in each other zone that the cluster has.
func (r *Result) InAllZones(nodeTypes []plan.AddNode) []plan.AddNode {
	var zones []string
	for node := range r.Request.Cluster.Nodes().All() {
		zones = helper.AppendUnique(zones, node.Zone())
	}
	slices.Sort(zones)
	all := slices.Clone(nodeTypes)
	for _, nodeType := range nodeTypes {
		for _, zone := range zones {
			if zone != "" && zone != r.Request.Cluster.Node(nodeType.Like).Zone() && len(all) < 2*maxNodeTypes {
				all = append(all, plan.AddNode{Like: nodeType.Like, Zone: zone})
			}
		}
	}
	return all
}

// estimateNodes returns the nodes that might take the Pending pods, each pod on the first type that it fits.
func (r *Result) estimateNodes(nodeTypes []plan.AddNode, round int) []plan.AddNode {
	builder := r.Facts.Final.Edit()
	samples := make([]*cluster.Node, len(nodeTypes))
	for i, nodeType := range nodeTypes {
		name := fmt.Sprintf("\x00sample-%d", i) // no real node can have it
		like := r.Request.Cluster.Node(nodeType.Like)
		samples[i] = helper.CloneNode(like, name, nodeType.Zone)
		builder.Put(samples[i])
		for _, slice := range helper.CloneSlices(r.Request.Cluster, like, samples[i]) {
			builder.Put(slice)
		}
	}
	s := scheduler.New(builder.Freeze(), r.Request.Rules, r.Request.Config)
	requests := make([]cluster.Resources, len(nodeTypes))
	typeOf := map[*cluster.PodSpec]int{}
	for _, outcome := range r.NewlyPending() {
		pod := outcome.Current
		if _, known := typeOf[pod.Spec]; !known {
			feasible := s.Try(pod).Feasible()
			fits := func(sample *cluster.Node) bool { return slices.Contains(feasible, sample.Name) }
			typeOf[pod.Spec] = slices.IndexFunc(samples, fits)
		}
		if index := typeOf[pod.Spec]; index >= 0 { // one that fits none may only be waiting for a pod that does
			requests[index] = requests[index].Plus(pod.Spec.Requests)
		}
	}
	var nodes []plan.AddNode
	for i, nodeType := range nodeTypes {
		// Other rules than resources can call for a node for each pod, so each round doubles the estimate.
		nodeType.Count = min(int(requests[i].Pods), nodesToHold(requests[i], samples[i].Allocatable)<<round)
		if nodeType.Count > 0 {
			nodes = append(nodes, nodeType)
		}
	}
	return nodes
}

func nodesToHold(requests, allocatable cluster.Resources) int {
	var count int64
	for _, amount := range requests.Amounts() {
		perNode := cmp.Or(allocatable.Get(amount.Name), 1)
		count = max(count, (amount.Value+perNode-1)/perNode)
	}
	return int(count)
}
