package nodelifecycle

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// The controller's defaults for how fast it taints a zone's unreachable nodes.
const (
	normalInterval       = 10 * time.Second
	secondaryInterval    = 100 * time.Second
	largeZoneSize        = 50
	unhealthyZonePercent = 55
	excludeDisruptionKey = "node.kubernetes.io/exclude-disruption"
)

type zone struct{ region, name string }

func zoneOf(node *cluster.Node) zone { return zone{node.Region(), node.Zone()} }

// zoneQueue holds a zone's unreachable nodes that await their NoExecute taint. A timer runs while it has any.
type zoneQueue struct {
	zone  zone
	nodes []string
}

func (c *lifecycleController) queueNoExecuteTaint(node *cluster.Node) {
	z := zoneOf(node)
	if c.zones[z] == nil {
		c.zones[z] = &zoneQueue{zone: z}
	}
	queue := c.zones[z]
	queue.nodes = append(queue.nodes, node.Name)
	if len(queue.nodes) == 1 {
		c.engine.After(monitorPeriod, func() { c.taintNext(queue) })
	}
}

// taintNext taints one node of a zone, at the rate that the zone's health allows.
func (c *lifecycleController) taintNext(queue *zoneQueue) {
	health := c.healthOf(queue.zone)
	interval, evicts := health.taintInterval()
	if !evicts {
		for _, name := range queue.nodes {
			c.engine.Record(event.EvictionsSuspended{Node: name, WholeCluster: !health.anyNodeUp})
		}
		queue.nodes = nil
		return
	}
	if node := c.engine.Node(queue.nodes[0]); node != nil && helper.IsDown(node) {
		taints := helper.WithTaint(node.Spec.Taints, corev1.TaintNodeUnreachable, corev1.TaintEffectNoExecute, true)
		c.setTaints(node, taints)
		description := "gets the taint " + corev1.TaintNodeUnreachable + ":NoExecute"
		c.engine.Record(event.NodeUpdated{Node: node.Name, Description: description})
	}
	queue.nodes = queue.nodes[1:]
	if len(queue.nodes) > 0 {
		c.engine.After(interval, func() { c.taintNext(queue) })
	}
}

type zoneHealth struct {
	size, down int
	// anyNodeUp is about the whole cluster.
	anyNodeUp bool
}

// nodeCounts counts the nodes that bear on the rate of evictions.
type nodeCounts struct {
	size, down map[zone]int
	up         int
}

// add accepts a nil node.
func (n *nodeCounts) add(node *cluster.Node, sign int) {
	if node == nil {
		return
	}
	if _, excluded := node.Labels[excludeDisruptionKey]; excluded {
		return
	}
	n.size[zoneOf(node)] += sign
	if helper.IsDown(node) {
		n.down[zoneOf(node)] += sign
	} else {
		n.up += sign
	}
}

func (c *lifecycleController) healthOf(z zone) zoneHealth {
	if c.counts == nil {
		c.counts = &nodeCounts{size: map[zone]int{}, down: map[zone]int{}}
		for node := range c.engine.State().Nodes().All() {
			c.counts.add(node, +1)
		}
	}
	return zoneHealth{size: c.counts.size[z], down: c.counts.down[z], anyNodeUp: c.counts.up > 0}
}

// taintInterval returns the time between two taints, and false if the controller stops evicting.
func (h zoneHealth) taintInterval() (time.Duration, bool) {
	partialDisruption := h.down >= 3 && h.down < h.size && h.down*100 >= h.size*unhealthyZonePercent
	switch {
	case !h.anyNodeUp:
		return 0, false
	case !partialDisruption:
		return normalInterval, true
	default:
		return secondaryInterval, h.size > largeZoneSize
	}
}
