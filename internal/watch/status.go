package watch

import (
	"fmt"
	"slices"

	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/report"
)

// Stage is how far a pod has come. From Pending on, it is about the pod's replacement.
type Stage string

// The stages.
const (
	// Waiting: the pod has not left its node, or has yet to be created.
	Waiting Stage = "waiting"
	// Evicted: the pod is terminating, for whatever cause.
	Evicted Stage = "evicted"
	// Gone: the pod has been removed, and nothing has replaced it.
	Gone      Stage = "gone"
	Pending   Stage = "pending"
	Scheduled Stage = "scheduled"
	Ready     Stage = "ready"
	Completed Stage = "completed"
)

// Ending is why a watch is over.
type Ending string

// The endings.
const (
	// Settled: every step has ended, and the pods have stopped changing.
	Settled        Ending = "settled"
	TimedOut       Ending = "timeout"
	Interrupted    Ending = "interrupted"
	RecordingEnded Ending = "recording-ended"
)

// Status is a watch at one moment. It never changes.
type Status struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Matched is set once the watch is over without a difference.
	Matched     bool         `json:"matched"`
	Differences []Difference `json:"differences"`
	// Ending is "" until the watch is over.
	Ending           Ending         `json:"ending"`
	Source           report.Source  `json:"source"`
	PredictedVerdict report.Verdict `json:"predictedVerdict"`
	PredictedSeconds int            `json:"predictedSeconds"`
	Seconds          int            `json:"seconds"`
	Steps            []Step         `json:"steps"`
	Pods             []Pod          `json:"pods"`
	// Holds say what holds things up.
	Holds  []string `json:"holds"`
	Events []Event  `json:"events"`

	Begun       bool `json:"-"`
	SecondsLeft int  `json:"-"`
}

// Difference is one thing that is not as predicted.
type Difference struct {
	Object    string `json:"object"`
	Predicted string `json:"predicted"`
	Actual    string `json:"actual"`
}

func (d Difference) String() string {
	return fmt.Sprintf("%s: %s (predicted: %s)", d.Object, d.Actual, d.Predicted)
}

// Step is how far one step has come.
type Step struct {
	Command          string `json:"command"`
	Ended            bool   `json:"ended"`
	PredictedSeconds int    `json:"predictedSeconds"`
	Seconds          int    `json:"seconds"`
}

// Pod is how far one pod has come.
type Pod struct {
	// Name is "namespace/name".
	Name string `json:"name"`
	// ShortName is the name without the namespace and without what is generated.
	ShortName string `json:"-"`
	Stage     Stage  `json:"stage"`
	Node      string `json:"node,omitempty"`
	Predicted string `json:"predicted"`
	Actual    string `json:"actual"`
	// Matched is set if the pod is as it was predicted to end, and Differs if it is not on its way there.
	Matched bool `json:"matched"`
	Differs bool `json:"-"`
}

// EventKind says how much attention an event needs.
type EventKind string

// The kinds of event.
const (
	Progress EventKind = "progress"
	Hold     EventKind = "hold"
	Surprise EventKind = "surprise"
)

// Event is something that was seen to happen.
type Event struct {
	// Seconds count from when the plan began.
	Seconds int       `json:"seconds"`
	Kind    EventKind `json:"kind"`
	Text    string    `json:"text"`
	// BeforePlan is set if the first step had not begun yet. Seconds is then 0.
	BeforePlan bool `json:"beforePlan,omitempty"`
}

// When gives the event's time, for a log.
func (e Event) When() string {
	if e.BeforePlan {
		return "beforehand"
	}
	return text.Seconds(e.Seconds)
}

// Status returns the state of the watch now.
func (w *Watch) Status() *Status {
	status := &Status{
		APIVersion:       report.APIVersion,
		Kind:             "Watch",
		Differences:      []Difference{},
		Ending:           w.ending,
		Source:           w.predicted.Source,
		PredictedVerdict: w.predicted.Verdict,
		PredictedSeconds: w.predicted.Seconds,
		Seconds:          wholeSeconds(w.spent()),
		Steps:            w.stepStatuses(),
		Pods:             []Pod{},
		Holds:            append([]string{}, w.holds...),
		Events:           append([]Event{}, w.events...),
		Begun:            !w.began.IsZero(),
		SecondsLeft:      wholeSeconds(w.timeLeft()),
	}
	if w.Over() && !w.stepsEnded() {
		status.Differences = append(status.Differences, w.unfinishedStep())
	}
	status.Differences = append(status.Differences, w.surprises...)
	for _, p := range w.pods {
		differs := w.differs(p)
		if differs {
			status.Differences = append(status.Differences, p.difference())
		}
		status.Pods = append(status.Pods, Pod{
			Name:      p.name(),
			ShortName: p.shortName(),
			Stage:     p.stage,
			Node:      p.node,
			Predicted: p.describePrediction(),
			Actual:    p.describeStage(),
			Matched:   p.reachedFate() && !differs,
			Differs:   differs,
		})
	}
	status.Matched = w.Over() && len(status.Differences) == 0
	return status
}

func (w *Watch) unfinishedStep() Difference {
	difference := Difference{
		Object:    w.stepName(w.step),
		Predicted: string(w.predicted.Steps[w.step].Outcome),
		Actual:    "not finished",
	}
	if w.stepBegan.IsZero() || w.began.IsZero() {
		difference.Actual = "not begun"
	}
	return difference
}

func (w *Watch) stepStatuses() []Step {
	steps := make([]Step, len(w.predicted.Steps))
	times := append(slices.Clone(w.stepTimes), w.timeInStep())
	for i, predicted := range w.predicted.Steps {
		steps[i] = Step{Command: predicted.Command, Ended: i < w.step, PredictedSeconds: predicted.Seconds}
		if i < len(times) {
			steps[i].Seconds = wholeSeconds(times[i])
		}
	}
	return steps
}
