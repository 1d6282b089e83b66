package scene

import (
	"slices"
	"strings"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/report"
)

// PodChange is what a preview does to a pod's place in a column.
type PodChange uint8

// The changes.
const (
	Stays PodChange = iota
	Arrives
	// Terminates: the pod has been told to go, but is still there.
	Terminates
	Leaves
)

// Row is a pod in a column, or several that are folded into one line.
type Row struct {
	// Pod is the first of Pods.
	Pod  *cluster.Pod
	Pods []*cluster.Pod
	// Name is the short name of Pod. Only a row of Replicas has one.
	Name   string
	Fold   Fold
	Change PodChange
	// Fate is the report's entry for Pod, or for the pod that it replaces; nil if there is none.
	Fate *report.Pod
}

// Has reports whether a pod is one of the row's.
func (r Row) Has(key cluster.Key) bool {
	return slices.ContainsFunc(r.Pods, func(pod *cluster.Pod) bool { return pod.Key() == key })
}

// Unhealthy reports that the pod should run and is not Ready, or is on its way out.
func (r Row) Unhealthy() bool { return !r.Pod.Finished() && (!r.Pod.Ready || r.Pod.Terminating()) }

// Touched reports that the plan does something to the pod, or tries to.
func (r Row) Touched() bool { return r.Change != Stays || (r.Fate != nil && !Unaffected(r.Fate)) }

// Unaffected reports that a pod was Pending before the plan, and still is.
func Unaffected(pod *report.Pod) bool {
	return pod.WasPending && pod.Fate == report.Pending && pod.Level.Compare(report.LevelNote) < 0
}

// urgency orders a column's rows, the highest first.
func (r Row) urgency() int {
	switch {
	case r.Fold != Replicas:
		return -2
	case !r.Touched() && r.Pod.Finished():
		return -1
	case !r.Touched() && r.Unhealthy():
		return 1
	case !r.Touched():
		return 0
	case r.Fate != nil && r.Fate.Level == report.LevelUnsafe:
		return 5
	case r.Fate != nil && r.Fate.Level.Compare(report.LevelRisky) >= 0:
		return 4
	case r.Change == Arrives:
		return 3
	default:
		return 2
	}
}

// reportIndex indexes a report.
type reportIndex struct {
	byPod, byReplacement map[cluster.Key]*report.Pod
	// nodes are those that the plan acts on, even if to no effect.
	nodes  map[string]bool
	drains map[string]report.Outcome
}

func indexReport(r *report.Report) reportIndex {
	if r == nil {
		return reportIndex{}
	}
	f := reportIndex{
		byPod:         map[cluster.Key]*report.Pod{},
		byReplacement: map[cluster.Key]*report.Pod{},
		nodes:         map[string]bool{},
		drains:        map[string]report.Outcome{},
	}
	for i := range r.Pods {
		pod := &r.Pods[i]
		f.byPod[cluster.Key{Namespace: pod.Namespace, Name: pod.Name}] = pod
		if pod.Replacement != "" {
			f.byReplacement[cluster.Key{Namespace: pod.Namespace, Name: pod.Replacement}] = pod
		}
		f.nodes[pod.From], f.nodes[pod.To] = true, true
	}
	for _, step := range r.Steps {
		for _, node := range step.Nodes {
			f.nodes[node] = true
			if strings.HasPrefix(step.Command, "drain ") {
				f.drains[node] = step.Outcome
			}
		}
	}
	return f
}

func (f reportIndex) of(pod *cluster.Pod, change PodChange) *report.Pod {
	if replaced := f.byReplacement[pod.Key()]; replaced != nil && change == Arrives {
		return replaced
	}
	return f.byPod[pod.Key()]
}
