// Package daemonset is the DaemonSet controller.
package daemonset

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/controller"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

type daemonSetController struct {
	*controller.Context
	queue *controller.Queue
	// staleNodes holds, for each DaemonSet, the nodes that its next sync looks at.
	staleNodes map[cluster.Ref]*engine.OrderedSet[string]
}

// Start starts the controller.
func Start(ctx *controller.Context) {
	c := &daemonSetController{Context: ctx, staleNodes: map[cluster.Ref]*engine.OrderedSet[string]{}}
	c.queue = ctx.NewQueue(cluster.KindDaemonSet, c.sync)
	ctx.Engine.WatchWorkloads(cluster.KindDaemonSet, c.daemonSetChanged)
	ctx.Engine.WatchNodes(c.nodeChanged)
	ctx.WatchOwnedPods(cluster.KindDaemonSet, c.podChanged)
}

func (c *daemonSetController) enqueue(set cluster.Ref, node string) {
	c.staleNodesOf(set).Add(node)
	c.queue.Add(set)
}

func (c *daemonSetController) staleNodesOf(set cluster.Ref) *engine.OrderedSet[string] {
	if c.staleNodes[set] == nil {
		c.staleNodes[set] = &engine.OrderedSet[string]{}
	}
	return c.staleNodes[set]
}

func (c *daemonSetController) daemonSetChanged(_, after *cluster.Workload) {
	if after == nil {
		return
	}
	for node := range c.Engine.State().Nodes().All() {
		c.enqueue(after.Ref(), node.Name)
	}
}

func (c *daemonSetController) podChanged(set *cluster.Workload, before, after *cluster.Pod) {
	if c.RunsAtLast(after) && c.Edits.NewRevision(set) == "" {
		c.resumeRollout(set, after)
	}
	switch {
	case before == nil:
	case after == nil || after.Finished():
		c.enqueue(set.Ref(), helper.TargetNode(before))
	case c.Edits.NewRevision(set) != "":
		c.queue.Add(set.Ref())
	}
}

func (c *daemonSetController) nodeChanged(before, after *cluster.Node) {
	switch {
	case after == nil:
		c.nodeDeleted(before.Name)
	case before == nil || !onlyCordonDiffers(before, after):
		c.Engine.Missing(cluster.KindDaemonSet, event.Useful)
		for set := range c.Engine.State().Workloads(cluster.KindDaemonSet).All() {
			if helper.DaemonSetEligibility(set, before) != helper.DaemonSetEligibility(set, after) {
				c.enqueue(set.Ref(), after.Name)
			}
		}
	}
}

// nodeDeleted withdraws the pods that were waiting for the node. The pod garbage collector removes those on it.
func (c *daemonSetController) nodeDeleted(name string) {
	if c.Engine.State().Workloads(cluster.KindDaemonSet).Len() == 0 {
		return
	}
	for pod := range c.Engine.State().PendingPods() {
		if pod.Owner.Is(cluster.KindDaemonSet) && helper.TargetNode(pod) == name {
			c.enqueue(cluster.NewRef(cluster.KindDaemonSet, pod.Namespace, pod.Owner.Name), name)
		}
	}
}

func (c *daemonSetController) sync(set *cluster.Workload) {
	podsByNode := map[string][]*cluster.Pod{}
	for _, pod := range helper.PodsOf(c.Engine.State(), set) {
		node := helper.TargetNode(pod)
		podsByNode[node] = append(podsByNode[node], pod)
	}
	nodes := c.staleNodesOf(set.Ref())
	for _, failure := range c.Pods.TakeFailures(set) {
		nodes.Add(failure.Replica.Identity)
	}
	for _, node := range nodes.Take() {
		c.syncNode(set, node, podsByNode[node])
	}
	strategy := helper.As[*appsv1.DaemonSet](set).Spec.UpdateStrategy
	if c.Edits.NewRevision(set) != "" && strategy.Type != appsv1.OnDeleteDaemonSetStrategyType {
		c.rollingUpdate(set, ptr.Deref(strategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{}), podsByNode)
	}
}

func (c *daemonSetController) syncNode(set *cluster.Workload, name string, pods []*cluster.Pod) {
	node := c.Engine.Node(name)
	eligible := helper.DaemonSetEligibility(set, node)
	if eligible.ShouldRun && len(pods) == 0 {
		c.createPod(set, name)
	}
	for _, pod := range pods {
		orphaned := node == nil && pod.NodeName != "" // left to the pod garbage collector
		unwanted := !eligible.ShouldContinueRunning && !orphaned
		if !pod.Terminating() && (pod.Finished() || unwanted) {
			c.API.DeletePod(pod, event.Termination{Cause: event.Ineligible})
		}
	}
}

func (c *daemonSetController) createPod(set *cluster.Workload, node string) {
	request := controller.PodRequest{
		Owner: set,
		Node:  node,
		Customize: func(spec *corev1.PodSpec) {
			spec.Affinity = withNodeNameAffinity(spec.Affinity, node)
			spec.Tolerations = helper.WithDaemonTolerations(spec)
		},
	}
	if revision := c.Edits.NewRevision(set); revision != "" {
		request.Labels = map[string]string{appsv1.DefaultDaemonSetUniqueLabelKey: revision}
	}
	c.Pods.Create(request)
}
