// Package podgc is the pod garbage collector. It removes the pods of nodes that
// no longer exist, and the terminating pods of nodes that are out of service.
package podgc

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/apiserver"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// The collector runs every 20 s, and waits 40 s to be sure that a node is gone. These are the mean delays.
const (
	orphanDelay       = 50 * time.Second
	outOfServiceDelay = 10 * time.Second
)

type collector struct {
	engine *engine.Engine
	api    *apiserver.Server
}

// Start starts the collector.
func Start(e *engine.Engine, api *apiserver.Server) {
	c := collector{engine: e, api: api}
	e.WatchNodes(c.nodeChanged)
	e.WatchPods(c.podChanged)
}

func (c collector) nodeChanged(before, after *cluster.Node) {
	if after == nil {
		c.collectOrphans(before.Name)
	} else {
		c.collectIfOutOfService(after)
	}
}

func (c collector) podChanged(before, after *cluster.Pod) {
	switch {
	case helper.IsBinding(before, after) && c.engine.Node(after.NodeName) == nil:
		c.collectOrphans(after.NodeName)
	case helper.StartsTerminating(before, after):
		c.collectIfOutOfService(c.engine.Node(after.NodeName))
	}
}

// collectOrphans heeds neither PDBs nor tolerations.
func (c collector) collectOrphans(nodeName string) {
	c.engine.After(orphanDelay, func() {
		for _, pod := range cluster.OrphanedPodsOf(c.engine.State(), nodeName) {
			if !c.api.BreakEvictionLoop(pod) {
				c.api.DeletePodWithin(pod, 0, event.Termination{Cause: event.NodeDeleted})
			}
		}
	})
}

func (c collector) collectIfOutOfService(node *cluster.Node) {
	if node == nil || !helper.HasTaint(node, corev1.TaintNodeOutOfService) || !helper.IsDown(node) {
		return
	}
	c.engine.After(outOfServiceDelay, func() {
		if current := c.engine.Node(node.Name); current != nil {
			for _, pod := range helper.Filter(current.Pods, (*cluster.Pod).Terminating) {
				c.api.RemovePod(pod)
			}
		}
	})
}
