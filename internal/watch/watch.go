// Package watch compares what really happens in a cluster with what was predicted.
//
// A Watch follows a plan while someone carries it out. It reads no clock and opens no connection:
// the caller hands it snapshots, each with its time. It looks at states and not at changes, so
// snapshots may be missed. Labs and conformance tests, which compare only end states, use match.go.
package watch

import (
	"slices"
	"time"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

// After the last step, a watch is over once nothing has changed for one of these times.
const (
	// quietWhenDone applies if every pod has arrived where it can stay.
	quietWhenDone = 2 * time.Second
	// quietWhenHeld applies if something is held up as predicted. kubectl retries an eviction twice in that time.
	quietWhenHeld = 11 * time.Second
	// quietWhenLate is the least that is waited for a pod that may yet do as predicted.
	quietWhenLate = 30 * time.Second
)

// Prediction is a simulated plan.
type Prediction struct {
	Before  *cluster.Snapshot
	Plan    plan.Plan
	Options sched.Options
	Result  *sched.Result
}

// Watch follows one prediction. It is not safe for concurrent use.
type Watch struct {
	Prediction
	predicted *report.Report
	pods      []*trackedPod
	workloads map[Workload][]*trackedPod
	// planNodes holds the nodes that some step acts on.
	planNodes map[string]bool

	// latest is the last snapshot that was current.
	latest       *cluster.Snapshot
	disconnected bool
	now          time.Time
	// began is when the plan was first seen to be under way; zero until then.
	began      time.Time
	lastChange time.Time
	// quietSince is lastChange, or the last moment without a connection if that is later.
	quietSince time.Time

	// step indexes the first step that has not ended. stepBegan is zero until that is seen to be under way.
	step      int
	stepBegan time.Time
	// stepTimes holds how long each step took that has ended.
	stepTimes     []time.Duration
	lastStepEnded time.Time
	// edits holds an object as each ended step that edited it has left it.
	edits map[cluster.Ref][]cluster.Object

	// surprises are the differences that nothing can take back.
	surprises  []Difference
	holds      []string
	namedHolds map[string]bool
	events     []Event
	ending     Ending
}

// New pins a prediction that was made at some time.
func New(prediction Prediction, now time.Time) *Watch {
	w := &Watch{
		Prediction: prediction,
		predicted:  prediction.Result.Report,
		workloads:  map[Workload][]*trackedPod{},
		planNodes:  map[string]bool{},
		namedHolds: map[string]bool{},
		edits:      map[cluster.Ref][]cluster.Object{},
		latest:     prediction.Before,
		now:        now,
		lastChange: now,
		quietSince: now,
	}
	for _, step := range w.predicted.Steps {
		for _, node := range step.Nodes {
			w.planNodes[node] = true
		}
	}
	w.trackPods()
	return w
}

// See takes the cluster's state at some time, and returns what is new. Call it also while nothing changes,
// so that time passes. It ignores a time before the last, and everything once the watch is over.
func (w *Watch) See(now time.Time, s *cluster.Snapshot) []Event {
	if w.Over() || now.Before(w.now) {
		return nil
	}
	known := len(w.events)
	w.now = now
	wasDisconnected := w.disconnected
	w.disconnected = s.Origin.Stale || s.Loading()
	if w.disconnected || wasDisconnected {
		w.quietSince = now
	}
	if !w.disconnected {
		w.latest = s
		w.noticeStepBeginning()
		w.updatePods()
		w.noticeNodes()
		w.advanceSteps()
	}
	w.updateHolds()
	if !w.disconnected && w.stepsEnded() && now.Sub(w.quietSince) >= w.quietNeeded() {
		w.ending = Settled
	}
	news := slices.Clip(w.events[known:])
	for i := range news {
		news[i].BeforePlan = w.began.IsZero()
	}
	return news
}

// Over reports whether the watch has ended.
func (w *Watch) Over() bool { return w.ending != "" }

// Stop ends the watch early. What has not happened by then counts as a difference.
func (w *Watch) Stop(why Ending) {
	if !w.Over() {
		w.ending = why
	}
}

func (w *Watch) quietNeeded() time.Duration {
	needed := quietWhenDone
	if slices.ContainsFunc(w.predicted.Steps, func(s report.Step) bool { return s.Outcome != report.Completed }) {
		needed = quietWhenHeld
	}
	for _, pod := range w.pods {
		switch {
		case pod.stage == Ready, pod.stage == Completed:
		case pod.stage == Gone && pod.predicted.Fate == report.Gone:
		case pod.reachedFate():
			needed = max(needed, quietWhenHeld)
		case pod.stage == Pending:
			needed = max(needed, quietWhenLate)
		default:
			needed = max(needed, quietWhenLate, seconds(w.predicted.AtMostSeconds))
		}
	}
	return needed
}

// progressed notes that the plan has moved on.
func (w *Watch) progressed() {
	if w.began.IsZero() {
		w.began = w.now
	}
	w.lastChange = w.now
	w.quietSince = w.now
}

// spent is the time since the plan began. It leaves out the quiet time that ends a watch.
func (w *Watch) spent() time.Duration {
	switch {
	case w.began.IsZero():
		return 0
	case w.ending == Settled:
		return w.lastChange.Sub(w.began)
	default:
		return w.now.Sub(w.began)
	}
}

func (w *Watch) log(kind EventKind, text string) {
	w.events = append(w.events, Event{Seconds: wholeSeconds(w.spent()), Kind: kind, Text: text})
}

// surprise records a difference, once.
func (w *Watch) surprise(difference Difference) {
	if !slices.Contains(w.surprises, difference) {
		w.surprises = append(w.surprises, difference)
		w.log(Surprise, difference.String())
	}
}

// noticeNodes looks for nodes outside the plan that stop taking pods.
func (w *Watch) noticeNodes() {
	for before := range w.Before.Nodes().All() {
		node := w.latest.Node(before.Name)
		switch {
		case node == nil || w.planNodes[node.Name]:
		case before.Ready() && !node.Ready():
			w.surprise(Difference{Object: "node " + node.Name, Predicted: "Ready", Actual: "not Ready"})
		case node.Spec.Unschedulable && !before.Spec.Unschedulable:
			w.surprise(Difference{Object: "node " + node.Name, Predicted: "schedulable", Actual: "cordoned"})
		}
	}
}

func seconds(count int) time.Duration { return time.Duration(count) * time.Second }

func wholeSeconds(span time.Duration) int { return int(span.Round(time.Second) / time.Second) }
