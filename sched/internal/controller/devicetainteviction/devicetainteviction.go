// Package devicetainteviction is the device taint eviction controller. It deletes the pods whose
// claims do not tolerate the NoExecute taints of their devices, whatever their PDBs say.
package devicetainteviction

import (
	"slices"
	"time"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/dynamic-resource-allocation/resourceclaim"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/apiserver"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

type evictionController struct {
	engine *engine.Engine
	api    *apiserver.Server
	pods   *engine.Queue[cluster.Key]
	// taints holds each device's NoExecute taints. It is nil until it is needed, and again once they may have changed.
	taints map[cluster.DeviceID][]resourcev1.DeviceTaint
	// countdowns holds the pods whose tolerationSeconds are running.
	countdowns map[cluster.Key]countdown
}

type countdown struct {
	timer *engine.Timer
	ends  time.Time
}

// Start starts the controller.
func Start(e *engine.Engine, api *apiserver.Server) {
	c := &evictionController{engine: e, api: api, countdowns: map[cluster.Key]countdown{}}
	c.pods = engine.NewQueue(e, engine.Workloads, c.syncPod)
	engine.Watch(e, cluster.KindResourceSlice, c.sliceChanged)
	engine.Watch(e, cluster.KindDeviceTaintRule, c.ruleChanged)
	e.WatchPods(c.podChanged)
}

func (c *evictionController) sliceChanged(before, after *resourcev1.ResourceSlice) {
	c.recheck(func(id cluster.DeviceID) bool {
		return (before != nil && cluster.PoolOf(before) == id.PoolID) ||
			(after != nil && cluster.PoolOf(after) == id.PoolID)
	})
}

func (c *evictionController) ruleChanged(before, after *resourcev1.DeviceTaintRule) {
	c.recheck(func(id cluster.DeviceID) bool {
		return (before != nil && cluster.RuleSelects(before, id)) || (after != nil && cluster.RuleSelects(after, id))
	})
	if after != nil && after.Spec.Taint.Effect == resourcev1.DeviceTaintEffectNoExecute {
		// Slices say which devices the rule taints, and claims which pods use them.
		c.engine.Soon(func() {
			c.engine.Missing(cluster.KindResourceSlice, event.Essential)
			c.engine.Missing(cluster.KindResourceClaim, event.Essential)
		})
	}
}

// recheck queues the users of the devices whose taints may have changed.
func (c *evictionController) recheck(changed func(cluster.DeviceID) bool) {
	c.taints = nil
	isChanged := func(result resourcev1.DeviceRequestAllocationResult) bool {
		return changed(cluster.AllocatedDevice(result))
	}
	for claim := range c.engine.State().ResourceClaims().All() {
		if claim.Status.Allocation != nil && slices.ContainsFunc(claim.Status.Allocation.Devices.Results, isChanged) {
			for _, user := range claim.Status.ReservedFor {
				c.pods.Add(cluster.Key{Namespace: claim.Namespace, Name: user.Name})
			}
		}
	}
}

func (c *evictionController) podChanged(before, after *cluster.Pod) {
	switch {
	case helper.StartsTerminating(before, after):
		c.cancelEviction(before.Key())
	case helper.IsBinding(before, after) && (len(after.Spec.ResourceClaims) > 0 || after.GeneratedClaims != nil):
		c.pods.Add(after.Key())
	}
}

// syncPod evicts a pod, or starts or cancels its countdown. One that is running can only be shortened.
func (c *evictionController) syncPod(key cluster.Key) {
	pod := c.engine.Pod(key)
	if pod == nil || !pod.Active() || pod.NodeName == "" {
		return
	}
	due, taint := c.evictionTime(pod)
	running, isRunning := c.countdowns[key]
	left := due.Sub(c.engine.Now())
	switch {
	case taint == "":
		c.cancelEviction(key)
	case left <= 0:
		c.evict(pod)
	case !isRunning || due.Before(running.ends):
		c.cancelEviction(key)
		c.engine.Record(event.TolerationStarted{Pod: pod, TaintKey: taint, Seconds: int64(left / time.Second)})
		c.countdowns[key] = countdown{ends: due, timer: c.engine.AfterInBackground(left, func() { c.evict(pod) })}
	}
}

// evictionTime returns when a pod has to go, and the key of the taint that decides this. That is "" if it may stay.
func (c *evictionController) evictionTime(pod *cluster.Pod) (earliest time.Time, key string) {
	for _, claim := range cluster.ResourceClaimsOf(c.engine.State(), pod) {
		forExtendedResource := pod.GeneratedClaims != nil && pod.GeneratedClaims.Extended == claim.Name
		if claim.Status.Allocation == nil || (forExtendedResource && !c.api.Admission.Rules.DeviceTaintsEvictAll) {
			continue
		}
		for _, result := range claim.Status.Allocation.Devices.Results {
			for _, taint := range c.taintsOf(cluster.AllocatedDevice(result)) {
				due, evicts := c.endOfToleration(result.Tolerations, taint)
				if evicts && (key == "" || due.Before(earliest)) {
					earliest, key = due, taint.Key
				}
			}
		}
	}
	return earliest, key
}

// endOfToleration counts from when the taint was added, unlike a node's taint. A toleration has to name the effect.
func (c *evictionController) endOfToleration(
	tolerations []resourcev1.DeviceToleration, taint resourcev1.DeviceTaint,
) (end time.Time, evicts bool) {
	var limits []int64
	for _, toleration := range tolerations {
		if toleration.Effect != taint.Effect || !resourceclaim.ToleratesTaint(toleration, taint) {
			continue
		}
		if toleration.TolerationSeconds == nil {
			return time.Time{}, false
		}
		limits = append(limits, *toleration.TolerationSeconds)
	}
	added := c.engine.Now()
	if len(limits) == 0 {
		return added, true
	}
	if taint.TimeAdded != nil {
		added = taint.TimeAdded.Time
	}
	return added.Add(helper.Seconds(slices.Min(limits))), true
}

func (c *evictionController) taintsOf(id cluster.DeviceID) []resourcev1.DeviceTaint {
	if c.taints != nil {
		return c.taints[id]
	}
	c.taints = map[cluster.DeviceID][]resourcev1.DeviceTaint{}
	evicts := func(taint resourcev1.DeviceTaint) bool { return taint.Effect == resourcev1.DeviceTaintEffectNoExecute }
	for _, slice := range cluster.CurrentSlices(c.engine.State()) {
		for i := range slice.Spec.Devices {
			device := &slice.Spec.Devices[i]
			if taints := helper.Filter(device.Taints, evicts); taints != nil {
				c.taints[cluster.DeviceID{PoolID: cluster.PoolOf(slice), Device: device.Name}] = taints
			}
		}
	}
	return c.taints[id]
}

func (c *evictionController) cancelEviction(key cluster.Key) {
	c.countdowns[key].timer.Stop()
	delete(c.countdowns, key)
}

func (c *evictionController) evict(pod *cluster.Pod) {
	if !c.api.BreakEvictionLoop(pod) {
		c.api.DeletePod(pod, event.Termination{Cause: event.Tainted})
	}
}
