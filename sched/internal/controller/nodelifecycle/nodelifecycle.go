// Package nodelifecycle is the node lifecycle controller. It marks silent nodes as
// unreachable, and keeps each node's automatic taints in line with its conditions.
package nodelifecycle

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/release"
)

// monitorPeriod is how often the controller looks at the nodes' health.
const monitorPeriod = 5 * time.Second

type lifecycleController struct {
	engine *engine.Engine
	// zones holds the zones in which a node has become unreachable.
	zones map[zone]*zoneQueue
	// counts is nil until it is needed, and is then kept up to date.
	counts *nodeCounts
}

// Start starts the controller.
func Start(e *engine.Engine, rules release.Rules) {
	c := &lifecycleController{engine: e, zones: map[zone]*zoneQueue{}}
	e.WatchNodes(func(before, after *cluster.Node) {
		if c.counts != nil {
			c.counts.add(before, -1)
			c.counts.add(after, +1)
		}
		if after != nil {
			e.Soon(func() { c.reconcileTaints(after.Name) })
		}
	})
	returns := map[string]int{} // by node, to tell whether it has been silent throughout
	e.Leases.WatchResumed(func(node string) { returns[node]++ })
	e.Leases.WatchStopped(func(node string) {
		before := returns[node]
		e.After(helper.Seconds(rules.NodeGraceSeconds), func() {
			if returns[node] == before && !e.Outage().ControllerManager {
				c.markUnreachable(node)
			}
		})
	})
}

var conditionTaints = []struct {
	key       string
	condition corev1.NodeConditionType
	status    corev1.ConditionStatus
}{
	{corev1.TaintNodeNotReady, corev1.NodeReady, corev1.ConditionFalse},
	{corev1.TaintNodeUnreachable, corev1.NodeReady, corev1.ConditionUnknown},
	{corev1.TaintNodeMemoryPressure, corev1.NodeMemoryPressure, corev1.ConditionTrue},
	{corev1.TaintNodeDiskPressure, corev1.NodeDiskPressure, corev1.ConditionTrue},
	{corev1.TaintNodePIDPressure, corev1.NodePIDPressure, corev1.ConditionTrue},
	{corev1.TaintNodeNetworkUnavailable, corev1.NodeNetworkUnavailable, corev1.ConditionTrue},
}

// reconcileTaints makes the automatic NoSchedule taints agree with a node's state, whoever set them.
func (c *lifecycleController) reconcileTaints(name string) {
	node := c.engine.Node(name)
	if node == nil {
		return
	}
	const effect = corev1.TaintEffectNoSchedule
	taints := helper.WithTaint(node.Spec.Taints, corev1.TaintNodeUnschedulable, effect, node.Spec.Unschedulable)
	for _, rule := range conditionTaints {
		taints = helper.WithTaint(taints, rule.key, effect, node.Condition(rule.condition) == rule.status)
	}
	c.setTaints(node, taints)
	if len(withoutHealthEvictions(taints)) < len(taints) {
		c.engine.After(monitorPeriod, func() { c.untaintIfHealthy(name) })
	}
}

// untaintIfHealthy takes back the not-ready and unreachable NoExecute taints that were put on a healthy node by hand.
func (c *lifecycleController) untaintIfHealthy(name string) {
	if node := c.engine.Node(name); node != nil && !helper.IsDown(node) {
		c.setTaints(node, withoutHealthEvictions(node.Spec.Taints))
	}
}

func withoutHealthEvictions(taints []corev1.Taint) []corev1.Taint {
	taints = helper.WithTaint(taints, corev1.TaintNodeUnreachable, corev1.TaintEffectNoExecute, false)
	return helper.WithTaint(taints, corev1.TaintNodeNotReady, corev1.TaintEffectNoExecute, false)
}

func (c *lifecycleController) setTaints(node *cluster.Node, taints []corev1.Taint) {
	if !helper.SameTaints(taints, node.Spec.Taints) {
		c.engine.UpdateNode(node, func(n *corev1.Node) { n.Spec.Taints = taints })
	}
}

func (c *lifecycleController) markUnreachable(name string) {
	node := c.engine.Node(name)
	if node == nil {
		return
	}
	for _, pod := range node.Pods {
		if pod.Ready {
			c.engine.UpdatePod(pod, func(p *cluster.Pod) { p.Ready = false })
		}
	}
	c.engine.UpdateNode(node, func(n *corev1.Node) {
		n.Status.Conditions = unknownConditions(n.Status.Conditions, c.engine.Now())
	})
	c.engine.Record(event.NodeUpdated{Node: name, Description: "is marked unreachable"})
	c.queueNoExecuteTaint(node)
}

// kubeletConditions are those that only a kubelet reports.
var kubeletConditions = []corev1.NodeConditionType{
	corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure, corev1.NodeReady,
}

func unknownConditions(conditions []corev1.NodeCondition, since time.Time) []corev1.NodeCondition {
	next := helper.Filter(conditions, func(c corev1.NodeCondition) bool {
		return !slices.Contains(kubeletConditions, c.Type)
	})
	for _, condition := range kubeletConditions {
		next = append(next, corev1.NodeCondition{
			Type:               condition,
			Status:             corev1.ConditionUnknown,
			LastTransitionTime: metav1.NewTime(since),
			Reason:             "NodeStatusUnknown",
			Message:            "Kubelet stopped posting node status.",
		})
	}
	return next
}
