// Package parallel decodes a stream's objects on all cores, and keeps their order.
package parallel

import (
	"runtime"
	"slices"
	"sync"

	"github.com/foredrain/foredrain/internal/crash"
)

const (
	// bytesPerBatch is enough input to be worth a goroutine.
	bytesPerBatch = 128 << 10
	// batchesPerCore keeps every core busy while the caller reads on, and bounds the memory in use.
	batchesPerCore = 2
)

// Queue runs Work on all cores, and passes the results to Use in order, on its caller's goroutine.
// Once Use has failed, it is not called again.
type Queue[In, Out any] struct {
	Work func(In) Out
	Use  func(Out) error

	// items are gathered for the next batch.
	items []In
	bytes int
	// started holds the batches whose results have yet to be used, oldest first.
	started []*batch[Out]
	err     error
}

type batch[Out any] struct {
	worker  sync.WaitGroup
	results []Out
}

// Add takes an item of so many bytes. It returns the first error of Use, which is about an earlier item.
func (q *Queue[In, Out]) Add(item In, size int) error {
	const overhead = 256
	q.items = append(q.items, item)
	q.bytes += size + overhead
	if q.bytes < bytesPerBatch {
		return q.err
	}
	q.startBatch()
	if len(q.started) > batchesPerCore*runtime.GOMAXPROCS(0) {
		q.useOldestBatch()
	}
	return q.err
}

// Finish uses the items that are left, and returns the first error of Use.
func (q *Queue[In, Out]) Finish() error {
	q.startBatch()
	for len(q.started) > 0 {
		q.useOldestBatch()
	}
	return q.err
}

func (q *Queue[In, Out]) startBatch() {
	items := q.items
	q.items = nil
	q.bytes = 0
	b := &batch[Out]{results: make([]Out, len(items))}
	b.worker.Go(func() {
		defer crash.Notice()
		for i, item := range items {
			b.results[i] = q.Work(item)
		}
	})
	q.started = append(q.started, b)
}

func (q *Queue[In, Out]) useOldestBatch() {
	oldest := q.started[0]
	q.started = slices.Delete(q.started, 0, 1)
	oldest.worker.Wait()
	for _, result := range oldest.results {
		if q.err == nil {
			q.err = q.Use(result)
		}
	}
}
