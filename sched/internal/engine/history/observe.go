package history

import (
	"cmp"
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
)

// Observe brings the histories up to date.
func (t *Tracker) Observe(happened event.Event) {
	switch e := happened.(type) {
	case event.StepStarted:
		t.step = e.Index
	case event.PodChanged:
		t.podChanged(e.Before, e.After)
	case event.PodCreated:
		t.podCreated(e)
	case event.PodTerminating:
		t.podTerminating(e)
	case event.PodStarted:
		t.track(e.Pod)
	case event.PodReady:
		t.track(e.Pod).ReadyAt = t.view.Elapsed()
	case event.Scheduled:
		h := t.track(e.Pod)
		h.FeasibleNodes = e.FeasibleNodes
		h.UnknownReason = ""
	case event.FailedScheduling:
		t.track(e.Pod).UnknownReason = ""
	case event.SchedulingUnknown:
		t.track(e.Pod).UnknownReason = e.Reason
	case event.DrainRefused:
		for _, pod := range e.Pods {
			t.podBlocked(pod)
		}
	case event.RemovalBlocked:
		t.podBlocked(e.Pod)
	}
}

// track returns a pod's history, and begins one if there is none.
func (t *Tracker) track(pod *cluster.Pod) *PodHistory {
	if h := t.byPod[pod.Key()]; h != nil {
		return h
	}
	h := t.begin(pod)
	h.Original = t.view.Initial().Pods().Get(pod.Namespace, pod.Name)
	h.Precedent = h.Original
	return h
}

func (t *Tracker) begin(pod *cluster.Pod) *PodHistory {
	h := &PodHistory{Workload: t.WorkloadOf(pod), Current: pod}
	t.byPod[pod.Key()] = h
	t.all = append(t.all, h)
	return h
}

func (t *Tracker) podChanged(before, after *cluster.Pod) {
	if before == nil {
		return
	}
	h := t.byPod[before.Key()]
	if h == nil && before.NodeName == "" && before.Active() {
		h = t.track(before)
	}
	if h == nil {
		return
	}
	h.Gone = after == nil
	if !h.Gone {
		h.Current = after
	}
	if before.NodeName == "" {
		t.updatePending(h)
	}
	// A new message from the scheduler does not mean that the plan has affected the pod.
	onlyMessage := after != nil && after.NodeName == "" && after.Message != before.Message
	if !onlyMessage {
		h.FirstWrite = cmp.Or(h.FirstWrite, t.view.Writes())
	}
}

func (t *Tracker) updatePending(h *PodHistory) {
	if !h.Gone && h.Current.NodeName == "" {
		t.pending[h] = true
	} else {
		delete(t.pending, h)
	}
}

func (t *Tracker) podCreated(e event.PodCreated) {
	replica := t.ReplicaOf(e.Pod)
	h := NextToReplace(t.missing[replica])
	if h == nil {
		namesake := t.view.Initial().Pods().Get(e.Pod.Namespace, e.Pod.Name)
		h = t.begin(e.Pod)
		h.FirstWrite = t.view.Writes()
		h.AlreadyDue = namesake != nil && namesake.Terminating()
		h.Precedent = e.Precedent
		t.updatePending(h)
		return
	}
	t.stopMissing(replica, h)
	if t.byPod[h.Current.Key()] == h {
		delete(t.byPod, h.Current.Key())
	}
	t.byPod[e.Pod.Key()] = h
	h.Current = e.Pod
	h.Precedent = e.Precedent
	h.Gone = false
	h.ReadyAt = 0
	h.FeasibleNodes = 0
	h.UnknownReason = ""
	t.updatePending(h)
}

func (t *Tracker) stopMissing(replica event.Replica, h *PodHistory) {
	index := slices.Index(t.missing[replica], h)
	t.missing[replica] = slices.Delete(t.missing[replica], index, index+1)
}

func (t *Tracker) podTerminating(e event.PodTerminating) {
	h := t.track(e.Pod)
	h.Current = t.view.State().Pods().Get(e.Pod.Namespace, e.Pod.Name)
	h.FirstWrite = cmp.Or(h.FirstWrite, t.view.Writes())
	previous := h.LastTermination
	if previous != nil && previous.Cause == event.Rejected && e.Pod.Finished() {
		return // it left when the kubelet rejected it, and is only being cleaned up
	}
	h.LastTermination = &Termination{
		Termination: e.Termination,
		At:          t.view.Elapsed(),
		Node:        e.Pod.NodeName,
		Step:        t.step,
		CountInStep: 1,
	}
	h.FirstTermination = cmp.Or(h.FirstTermination, h.LastTermination)
	if previous != nil && previous.Step == t.step {
		h.LastTermination.CountInStep += previous.CountInStep
	}
	if !e.Pod.Finished() || e.Pod.Owner.Is(cluster.KindStatefulSet) {
		replica := t.ReplicaOf(e.Pod)
		t.missing[replica] = append(t.missing[replica], h)
	}
}

func (t *Tracker) podBlocked(pod *cluster.Pod) {
	if !t.wasReplaced(pod) {
		h := t.track(pod)
		h.FirstWrite = cmp.Or(h.FirstWrite, t.view.Writes()+1)
	}
}

// wasReplaced reports whether a pod began to leave during the plan, and its history has gone on with another.
func (t *Tracker) wasReplaced(pod *cluster.Pod) bool {
	initial := t.view.Initial().Pods().Get(pod.Namespace, pod.Name)
	return pod.Terminating() && t.byPod[pod.Key()] == nil && (initial == nil || !initial.Terminating())
}
