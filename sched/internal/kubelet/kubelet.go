// Package kubelet plays the kubelet of every node. It admits, starts and stops pods.
package kubelet

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/tiebreak"
	"github.com/foredrain/foredrain/sched/internal/apiserver"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/release"
	"github.com/foredrain/foredrain/sched/internal/scheduler"
)

type kubelet struct {
	engine *engine.Engine
	api    *apiserver.Server
	rules  release.Rules
	// awaitingAdmission holds the bound pods that their kubelet has yet to look at.
	awaitingAdmission map[cluster.Key]bool
	// cannotStart holds the bound pods that something keeps from starting.
	cannotStart engine.OrderedSet[cluster.Key]
}

// Start starts the kubelets, which go on with the pods that were already stopping or starting.
func Start(e *engine.Engine, api *apiserver.Server, rules release.Rules) {
	k := &kubelet{engine: e, api: api, rules: rules, awaitingAdmission: map[cluster.Key]bool{}}
	e.WatchPods(k.podChanged)
	e.Leases.WatchResumed(func(node string) { e.Soon(func() { k.boot(node) }) })
	e.WatchPVCs(func(_, _ *corev1.PersistentVolumeClaim) { k.retryStarts() })
	for _, pod := range helper.TerminatingPods(e.Initial()) {
		if !helper.WasStuckTerminating(e.Initial(), pod) {
			k.stopLater(pod)
		}
	}
	for _, pod := range cluster.UnreadyPods(e.Initial()) {
		if helper.IsStarting(e.Initial(), pod) {
			e.AfterSpan(remainingStartTime(e.Initial(), pod), k.whileActive(pod, k.finishStarting))
		}
	}
}

// finishStarting is for a pod that was starting before the plan.
func (k *kubelet) finishStarting(pod *cluster.Pod) {
	if _, failed := k.checkStart(pod); !failed && !pod.Ready {
		k.markReady(pod)
	}
}

// resumeWaitingFor goes on with the pods that, since before the plan, have waited for a stopped pod's volume.
func (k *kubelet) resumeWaitingFor(stopped *cluster.Pod) {
	for _, mounted := range stopped.PVCs() {
		for _, pod := range k.engine.State().PodsUsingPVC(helper.PVCKey(stopped, mounted)) {
			creating := pod.Phase == corev1.PodPending && (pod.Trouble == "" || pod.Trouble == "ContainerCreating")
			if creating && pod.NodeName != stopped.NodeName && helper.WasBound(k.engine.Initial(), pod) {
				k.engine.AfterSpan(readyTime(pod, nil), k.whileActive(pod, k.finishStarting))
			}
		}
	}
}

func (k *kubelet) podChanged(before, after *cluster.Pod) {
	if helper.IsBinding(before, after) {
		k.podBound(after, before != nil)
	}
	// A pod without a grace period, or without running containers, is removed by the API server.
	if helper.StartsTerminating(before, after) && after.NodeName != "" && !after.Finished() {
		if after.Deleted.After(k.engine.Now()) {
			k.stopLater(after)
		}
	}
	if helper.HasStopped(before, after) && len(before.PVCs()) > 0 {
		k.retryStarts()
		k.resumeWaitingFor(before)
	}
	if after == nil && before.Static() {
		k.engine.Soon(func() { k.recreateMirrorPod(before) })
	}
}

// whileActive returns an action on the pod as it then is, which does nothing if the pod is gone or on its way out.
func (k *kubelet) whileActive(pod *cluster.Pod, action func(*cluster.Pod)) func() {
	return func() {
		if current := k.engine.Current(pod); current != nil && current.Active() {
			action(current)
		}
	}
}

func (k *kubelet) podBound(pod *cluster.Pod, scheduled bool) {
	if starter, ok := k.engine.TieBreaker().(tiebreak.Starter); ok && scheduled {
		k.engine.Soon(k.whileActive(pod, func(current *cluster.Pod) {
			k.engine.UpdatePod(current, func(p *cluster.Pod) { p.Started = starter.StartTime(current) })
		}))
	}
	// The scheduler has made the same checks as the kubelet, except for spec.os.
	if pod.Static() || (scheduled && pod.Spec.OS == nil) {
		k.engine.After(startMoment, k.whileActive(pod, k.start))
		return
	}
	k.awaitingAdmission[pod.Key()] = true
	k.engine.Soon(func() {
		delete(k.awaitingAdmission, pod.Key())
		k.whileActive(pod, k.admit)()
	})
}

func (k *kubelet) admit(pod *cluster.Pod) {
	status, reason := k.checkAdmission(pod)
	if status == "" {
		k.engine.After(startMoment, k.whileActive(pod, k.start))
		return
	}
	k.engine.Record(event.KubeletRejected{Pod: pod, Reason: reason})
	if k.api.BreakEvictionLoop(pod) {
		return
	}
	k.engine.UpdatePod(pod, func(p *cluster.Pod) {
		p.Phase = corev1.PodFailed
		p.Trouble = status
	})
	k.engine.Record(event.PodTerminating{Pod: pod, Termination: event.Termination{Cause: event.Rejected}})
}

// checkAdmission returns the status of a rejected pod, such as "OutOfcpu", or "".
func (k *kubelet) checkAdmission(pod *cluster.Pod) (status, reason string) {
	if !k.engine.KubeletResponds(pod.NodeName) {
		return "", ""
	}
	node := k.engine.Node(pod.NodeName)
	admitted := node.Without(pod)
	for _, other := range node.Pods {
		if k.awaitingAdmission[other.Key()] {
			admitted = admitted.Without(other)
		}
	}
	return scheduler.KubeletRejects(k.engine.State(), k.rules, admitted, pod)
}

func (k *kubelet) start(pod *cluster.Pod) {
	if failure, failed := k.checkStart(pod); failed {
		k.cannotStart.Add(pod.Key())
		k.engine.Record(failure)
		return
	}
	var precedent *cluster.Pod
	if h := k.api.Histories.Of(pod.Key()); h != nil {
		precedent = h.Precedent
	}
	fails := helper.IsUnhealthy(k.engine.Initial(), precedent)
	total := readyTime(pod, precedent)
	remaining := engine.Span{Likely: total.Likely - startMoment, AtMost: total.AtMost - startMoment}
	readyAtOnce := !fails && remaining.Likely == 0
	if readyAtOnce {
		k.engine.NoSoonerThan(k.engine.Latest() + remaining.AtMost)
	}
	running := k.engine.UpdatePod(pod, func(p *cluster.Pod) {
		p.Phase = corev1.PodRunning
		p.Started = cmp.Or(p.Started, k.engine.Now())
		p.Ready = readyAtOnce
		if precedent != nil { // a later simulation that starts from this one learns from it in turn
			p.ReadyAfter, p.ReadyAfterKnown = precedent.ReadyAfter, precedent.ReadyAfterKnown
		}
	})
	k.engine.Record(event.PodStarted{Pod: running})
	switch {
	case fails:
		k.engine.Record(event.NeverReady{Pod: running, Precedent: precedent})
	case readyAtOnce:
		k.engine.Record(event.PodReady{Pod: running})
	default:
		k.engine.AfterSpan(remaining, k.whileActive(running, k.markReady))
	}
}

func (k *kubelet) markReady(pod *cluster.Pod) {
	if k.engine.KubeletResponds(pod.NodeName) {
		ready := k.engine.UpdatePod(pod, func(p *cluster.Pod) {
			p.Phase = corev1.PodRunning
			p.Trouble = ""
			p.Ready = true
		})
		k.engine.Record(event.PodReady{Pod: ready})
	}
}

func (k *kubelet) checkStart(pod *cluster.Pod) (event.FailedStart, bool) {
	if !k.engine.KubeletResponds(pod.NodeName) {
		return event.FailedStart{Pod: pod, Reason: event.NodeUnresponsive}, true
	}
	for _, mounted := range pod.PVCs() {
		if failure, failed := k.checkMount(pod, helper.PVCKey(pod, mounted)); failed {
			return failure, true
		}
	}
	return k.checkDevices(pod)
}

func (k *kubelet) retryStarts() {
	for _, key := range k.cannotStart.Take() {
		k.engine.After(startMoment, func() {
			pod := k.engine.Pod(key)
			if pod != nil && pod.Active() && pod.NodeName != "" && pod.Phase == corev1.PodPending {
				k.start(pod)
			}
		})
	}
}

func (k *kubelet) stopLater(pod *cluster.Pod) {
	k.engine.AfterSpan(stopTime(pod, k.remainingGrace(pod)), func() {
		if current := k.engine.Current(pod); current != nil && k.engine.KubeletResponds(pod.NodeName) {
			k.api.RemovePod(current)
		}
	})
}

// remainingGrace is the whole grace period if the source does not say when it was taken.
func (k *kubelet) remainingGrace(pod *cluster.Pod) time.Duration {
	if pod.Deleted.Before(k.engine.Now()) && k.engine.Initial().Origin.At.IsZero() {
		return helper.GracePeriod(pod)
	}
	return pod.Deleted.Sub(k.engine.Now())
}

// recreateMirrorPod is for a static pod, which runs on whatever becomes of its mirror.
func (k *kubelet) recreateMirrorPod(mirror *cluster.Pod) {
	h := k.api.Histories.Of(mirror.Key())
	if h == nil || !slices.Contains(k.api.Histories.Missing(k.api.Histories.ReplicaOf(mirror)), h) {
		return
	}
	if h.LastTermination.Intended || !k.engine.KubeletResponds(mirror.NodeName) {
		return
	}
	if _, evicting := helper.MinTolerationTime(mirror, k.engine.Node(mirror.NodeName)); evicting != nil {
		return // it would be deleted again and again
	}
	_ = k.api.CreatePod(&cluster.Pod{ // a mirror pod is not refused
		Namespace:   mirror.Namespace,
		Name:        mirror.Name,
		Labels:      mirror.Labels,
		Annotations: mirror.Annotations,
		Owner:       mirror.Owner,
		Spec:        mirror.Spec,
		NodeName:    mirror.NodeName,
	}, h.Precedent)
}
