package engine

import "time"

// Stage orders work within one instant. Work is done only while no earlier stage has any, so that
// the scheduler sees all the pods, and their volumes, that one change brings about.
type Stage uint8

// The stages, in order.
const (
	Workloads Stage = iota
	Volumes
	Scheduling
	stageCount
)

// Queue is a controller's work queue. A key waits in it at most once.
type Queue[K comparable] struct {
	engine *Engine
	stage  Stage
	sync   func(K)
	// waiting holds the latest moment of each key's causes.
	waiting map[K]time.Duration
}

// NewQueue returns a queue whose keys the engine hands to sync. The queues of a stage are served in order of arrival.
func NewQueue[K comparable](e *Engine, stage Stage, sync func(K)) *Queue[K] {
	return &Queue[K]{engine: e, stage: stage, sync: sync}
}

// Add queues a key, unless it is already waiting or the queue's component is lost.
func (q *Queue[K]) Add(key K) {
	if !q.engine.runs(q.stage) {
		return
	}
	if q.waiting == nil {
		q.waiting = map[K]time.Duration{}
	}
	latest, isWaiting := q.waiting[key]
	q.waiting[key] = max(latest, q.engine.Latest())
	if isWaiting {
		return
	}
	q.engine.work[q.stage] = append(q.engine.work[q.stage], func() {
		latest := q.waiting[key]
		delete(q.waiting, key)
		q.engine.WithLatest(latest, func() { q.sync(key) })
	})
}

// runQueuedWork does what waits in the first stage that has any work, and reports whether there was some.
func (e *Engine) runQueuedWork() bool {
	for stage, batch := range e.work {
		if len(batch) == 0 {
			continue
		}
		e.work[stage] = nil
		for _, work := range batch {
			if e.Err() == nil {
				work()
			}
		}
		return true
	}
	return false
}

// OrderedSet holds each item once, in order of arrival. Its zero value is empty.
type OrderedSet[T comparable] struct {
	items []T
	has   map[T]bool
}

// Add appends an item, unless it is there.
func (s *OrderedSet[T]) Add(item T) {
	if s.has[item] {
		return
	}
	if s.has == nil {
		s.has = map[T]bool{}
	}
	s.has[item] = true
	s.items = append(s.items, item)
}

// Take empties the set, and returns what it held.
func (s *OrderedSet[T]) Take() []T {
	items := s.items
	*s = OrderedSet[T]{}
	return items
}
