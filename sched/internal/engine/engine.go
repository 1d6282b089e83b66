// Package engine runs a simulation. It has an object store with watches, a virtual clock,
// work queues and a tie-breaker, and it knows nothing of what any component does.
//
// A component registers watches when it starts. A watch handler must not write: it queues
// work or sets a timer, as an informer's handler does. An Engine belongs to one goroutine.
package engine

import (
	"context"
	"time"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/tiebreak"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
)

// Options decide what Kubernetes leaves to chance.
type Options struct {
	// Seed decides generated names, and ties unless TieBreaker does.
	Seed uint64
	// TieBreaker may be nil.
	TieBreaker tiebreak.TieBreaker
}

// Engine is one simulation.
type Engine struct {
	store
	clock
	// Leases stands in for the nodes' Lease objects.
	Leases Leases

	ctx       context.Context
	options   Options
	work      [stageCount][]func()
	observers []event.Observer
	finishers []func()
	// generatedNames counts the names that GenerateName has tried.
	generatedNames int
	// err ends the simulation early.
	err error
}

// New returns an engine whose store starts as a copy of a snapshot.
func New(ctx context.Context, initial *cluster.Snapshot, options Options) *Engine {
	e := &Engine{ctx: ctx, options: options, clock: newClock(initial.Origin.At)}
	e.store = newStore(initial, e.Record)
	return e
}

// AddObserver has an observer told of every event, after the observers that were added earlier.
func (e *Engine) AddObserver(observer event.Observer) { e.observers = append(e.observers, observer) }

// Record tells the observers of an event.
func (e *Engine) Record(happened event.Event) {
	for _, observer := range e.observers {
		observer.Observe(happened)
	}
}

// Missing reports whether the source could not see all objects of a kind. If so, it records that this matters.
func (e *Engine) Missing(kind cluster.Kind, importance event.Importance) bool {
	if e.State().Coverage(kind).Complete() {
		return false
	}
	e.Record(event.KindMissing{Kind: kind, Importance: importance})
	return true
}

// OnFinish registers what a component does when the simulation ends, such as to record what it left undone.
func (e *Engine) OnFinish(finish func()) { e.finishers = append(e.finishers, finish) }

// Finish ends the simulation. Work that is queued from now on is not done.
func (e *Engine) Finish() {
	for _, finish := range e.finishers {
		finish()
	}
	if e.builder.Origin.Mode == cluster.Simulated { // such a cluster has no other clock
		e.builder.Origin.At = e.Now().Add(time.Second)
	}
}
