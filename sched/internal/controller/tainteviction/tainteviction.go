// Package tainteviction is the taint eviction controller. It deletes the pods that
// do not tolerate their node's NoExecute taints, whatever their PDBs say.
package tainteviction

import (
	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/apiserver"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

type evictionController struct {
	engine *engine.Engine
	api    *apiserver.Server
	// timers holds the pods whose tolerationSeconds are counting down.
	timers map[cluster.Key]*engine.Timer
}

// Start starts the controller.
func Start(e *engine.Engine, api *apiserver.Server) {
	c := &evictionController{engine: e, api: api, timers: map[cluster.Key]*engine.Timer{}}
	e.WatchNodes(c.nodeChanged)
	e.WatchPods(c.podChanged)
}

func (c *evictionController) nodeChanged(before, after *cluster.Node) {
	if after == nil || helper.SameTaints(helper.NoExecuteTaints(before), helper.NoExecuteTaints(after)) {
		return
	}
	c.engine.Soon(func() {
		node := c.engine.Node(after.Name)
		if node == nil {
			return
		}
		for _, pod := range node.Pods {
			if !pod.Terminating() {
				c.checkPod(pod)
			}
		}
	})
}

func (c *evictionController) podChanged(before, after *cluster.Pod) {
	switch {
	case helper.StartsTerminating(before, after):
		c.cancelEviction(before)
	case helper.IsBinding(before, after) && len(helper.NoExecuteTaints(c.engine.Node(after.NodeName))) > 0:
		c.engine.Soon(func() {
			if pod := c.engine.Current(after); pod != nil && pod.Active() {
				c.checkPod(pod)
			}
		})
	}
}

// checkPod starts or cancels a pod's timer. One that is running is neither shortened nor extended.
func (c *evictionController) checkPod(pod *cluster.Pod) {
	seconds, taint := helper.MinTolerationTime(pod, c.engine.Node(pod.NodeName))
	switch {
	case taint == nil:
		c.cancelEviction(pod)
	case seconds <= 0:
		c.evict(pod)
	case c.timers[pod.Key()] == nil:
		c.engine.Record(event.TolerationStarted{Pod: pod, TaintKey: taint.Key, Seconds: seconds})
		c.timers[pod.Key()] = c.engine.AfterInBackground(helper.Seconds(seconds), func() {
			delete(c.timers, pod.Key())
			c.evict(pod)
		})
	}
}

func (c *evictionController) cancelEviction(pod *cluster.Pod) {
	c.timers[pod.Key()].Stop()
	delete(c.timers, pod.Key())
}

func (c *evictionController) evict(pod *cluster.Pod) {
	if !c.engine.Outage().ControllerManager && !c.api.BreakEvictionLoop(pod) {
		c.api.DeletePod(pod, event.Termination{Cause: event.Tainted})
	}
}
