// Package history follows each pod through its replacements. Kubernetes has no such notion, but
// a report tells of "the pod that moved", and a replacement is expected to behave like its predecessor.
package history

import (
	"iter"
	"maps"
	"time"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// PodHistory is a pod and its replacements, one after another. Only a Tracker writes to it.
type PodHistory struct {
	Workload event.WorkloadRef
	// Original is the pod as it was before the plan, or nil if the plan made the first one.
	Original *cluster.Pod
	// Current is the latest pod as it is now or, if it is Gone, as it was last.
	Current *cluster.Pod
	Gone    bool
	// Precedent is a pod from before the plan that Current is expected to behave like, or nil.
	Precedent *cluster.Pod

	// FirstTermination and LastTermination are nil until one of the pods leaves.
	FirstTermination, LastTermination *Termination
	// ReadyAt is when Current became Ready; 0 if it did not during the plan.
	ReadyAt time.Duration
	// FeasibleNodes is how many nodes could take Current; 0 if it was not scheduled during the plan.
	FeasibleNodes int
	// UnknownReason says why the scheduling of Current cannot be predicted.
	UnknownReason string
	// AlreadyDue is set if the first pod replaces one that was terminating before the plan.
	AlreadyDue bool
	// FirstWrite orders histories by when the plan first affected them. It is 0 if it has not.
	FirstWrite int
}

// Termination is one of a history's pods leaving.
type Termination struct {
	event.Termination
	At   time.Duration
	Node string
	// Step is the index of the step, and CountInStep how many of the history's pods have left during it.
	Step, CountInStep int
}

// Tracker is the observer that keeps the histories.
type Tracker struct {
	view event.View
	step int
	all  []*PodHistory
	// byPod holds each history under the name of its Current pod.
	byPod map[cluster.Key]*PodHistory
	// missing holds the histories whose pod has left and has not been replaced, the earliest first.
	missing map[event.Replica][]*PodHistory
	// pending holds the histories whose pod is there, has no node, and is not as it was before the plan.
	pending map[*PodHistory]bool
}

// NewTracker starts with no histories. Each begins when something happens to its pod.
func NewTracker(view event.View) *Tracker {
	return &Tracker{
		view:    view,
		byPod:   make(map[cluster.Key]*PodHistory, cluster.TypicalPodsPerNode),
		missing: make(map[event.Replica][]*PodHistory, cluster.TypicalPodsPerNode),
		pending: map[*PodHistory]bool{},
	}
}

// TrackPendingPods begins the histories of the pods that have waited for a node since before the plan.
func (t *Tracker) TrackPendingPods() {
	for pod := range t.view.State().PendingPods() {
		if !pod.Terminating() {
			t.track(pod)
		}
	}
}

// Pending yields, in no particular order, the histories whose pod has no node and was made or changed by the plan.
func (t *Tracker) Pending() iter.Seq[*PodHistory] { return maps.Keys(t.pending) }

// All returns the histories in the order in which they began.
func (t *Tracker) All() []*PodHistory { return t.all }

// Of returns the history whose Current pod has this name, or nil.
func (t *Tracker) Of(pod cluster.Key) *PodHistory { return t.byPod[pod] }

// Missing returns the histories of a replica that wait for a replacement, the earliest first.
func (t *Tracker) Missing(replica event.Replica) []*PodHistory { return t.missing[replica] }

// NextToReplace returns which of some missing replicas a new pod continues, or nil.
// One that needs a replacement comes before one that was scaled down.
func NextToReplace(missing []*PodHistory) *PodHistory {
	for _, h := range missing {
		if !h.LastTermination.Intended {
			return h
		}
	}
	if len(missing) > 0 {
		return missing[0]
	}
	return nil
}

// InEvictionLoop reports whether a pod's predecessors have left so often in this step that it would never end.
func (t *Tracker) InEvictionLoop(pod *cluster.Pod) bool {
	const limit = 8 // more than a Job's default backoffLimit
	h := t.byPod[pod.Key()]
	if h == nil || h.LastTermination == nil {
		return false
	}
	return h.LastTermination.Step == t.step && h.LastTermination.CountInStep >= limit
}

// IsAvailable reports whether a pod, which may be nil, has been Ready for at least minReady.
func (t *Tracker) IsAvailable(pod *cluster.Pod, minReady time.Duration) bool {
	if !helper.IsReady(pod) || minReady == 0 {
		return helper.IsReady(pod)
	}
	h := t.byPod[pod.Key()]
	return h == nil || h.ReadyAt == 0 || t.view.Elapsed() >= h.ReadyAt+minReady
}
