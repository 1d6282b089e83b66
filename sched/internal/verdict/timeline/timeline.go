// Package timeline is the observer that keeps what happened, in order, and can replay the cluster to any point.
package timeline

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/report"
)

// Timeline holds a simulation's events, with the writes that led to each.
type Timeline struct {
	view    event.View
	step    int
	writes  []write
	entries []entry
	// shownPending holds the pods whose failure to be scheduled is listed, which keeps retries out.
	shownPending map[types.UID]bool
}

type write struct {
	object  cluster.Object
	deletes bool
}

// entry is worded only when it is asked for, as most timelines never are.
type entry struct {
	happened event.Event
	at       time.Duration
	step     int
	// writes is how many came before it.
	writes int
}

// New returns an empty timeline.
func New(view event.View) *Timeline { return &Timeline{view: view, shownPending: map[types.UID]bool{}} }

// Observe takes in one event.
func (t *Timeline) Observe(happened event.Event) {
	switch e := happened.(type) {
	case event.ObjectChanged:
		t.writes = appendDoubling(t.writes, write{object: cmp.Or(e.After, e.Before), deletes: e.After == nil})
	case event.PodChanged:
		t.writes = appendDoubling(t.writes, write{object: cmp.Or(e.After, e.Before), deletes: e.After == nil})
	case event.StepStarted:
		t.step = e.Index
		t.add(happened)
	case event.FailedScheduling:
		wasPending := t.view.Initial().Pods().Get(e.Pod.Namespace, e.Pod.Name) == e.Pod
		if !wasPending && !t.shownPending[e.Pod.UID] {
			t.shownPending[e.Pod.UID] = true
			t.add(happened)
		}
	case event.NodeUpdated, event.NodeFailed, event.EvictionRefused, event.TolerationStarted, event.PodTerminating,
		event.PodRemoved, event.PodCreated, event.StaticPodStarted, event.Nominated, event.Scheduled, event.PodReady,
		event.NodeReturned:
		t.add(happened)
	}
}

func (t *Timeline) add(happened event.Event) {
	next := entry{happened: happened, at: t.view.Elapsed(), step: t.step, writes: len(t.writes)}
	t.entries = appendDoubling(t.entries, next)
}

// appendDoubling is append, which grows a long list by only a quarter, and so would copy a large plan's many times.
func appendDoubling[T any](list []T, item T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, max(len(list), cluster.TypicalPodsPerNode))
	}
	return append(list, item)
}

// Events words the timeline.
func (t *Timeline) Events() []report.Event {
	events := make([]report.Event, len(t.entries))
	for i, e := range t.entries {
		events[i] = reportEvent(e.happened)
		events[i].Seconds = int(e.at / time.Second)
		events[i].Step = e.step
	}
	return events
}

// At returns the cluster just after the event with this index.
func (t *Timeline) At(index int) *cluster.Snapshot {
	if index < 0 || len(t.entries) == 0 {
		return t.view.Initial()
	}
	builder := t.view.Initial().Edit()
	count := t.entries[min(index, len(t.entries)-1)].writes
	for _, w := range t.writes[:count] {
		if w.deletes {
			builder.Delete(cluster.RefOf(w.object))
		} else {
			builder.Put(w.object)
		}
	}
	return builder.Freeze()
}
