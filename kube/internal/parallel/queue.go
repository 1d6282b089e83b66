// Package parallel decodes a stream's objects on all cores, and keeps their order.
package parallel

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/foredrain/foredrain/internal/crash"
)

// bytesPerWorker is enough input to be worth a goroutine.
const bytesPerWorker = 128 << 10

// Queue runs Work on all cores, and passes the results to Use in order, on its caller's goroutine.
// The workers have one batch while the caller uses the previous one and gathers the next.
// Once Use has failed, it is not called again.
type Queue[In, Out any] struct {
	Work func(In) Out
	Use  func(Out) error

	batch     []In
	batchSize int
	workers   errgroup.Group
	// results is being filled by the workers.
	results []Out
	err     error
}

// Add takes an item of so many bytes. It returns the first error of Use, which is about an earlier item.
func (q *Queue[In, Out]) Add(item In, size int) error {
	const overhead = 256
	q.batch = append(q.batch, item)
	q.batchSize += size + overhead
	if q.batchSize >= bytesPerWorker*runtime.GOMAXPROCS(0) {
		q.advance()
	}
	return q.err
}

// Finish uses the items that are left, and returns the first error of Use.
func (q *Queue[In, Out]) Finish() error {
	q.advance() // starts the last batch
	q.advance() // uses it
	return q.err
}

// advance waits for the workers, gives them the next batch, and uses their results.
func (q *Queue[In, Out]) advance() {
	_ = q.workers.Wait() // Work's errors are in its results, so that the earliest is reported
	finished := q.results
	q.startBatch()
	for _, result := range finished {
		if q.err == nil {
			q.err = q.Use(result)
		}
	}
}

func (q *Queue[In, Out]) startBatch() {
	batch := q.batch
	results := make([]Out, len(batch))
	workers := min(len(batch), 1+q.batchSize/bytesPerWorker, runtime.GOMAXPROCS(0))
	for first := range workers {
		q.workers.Go(func() error {
			defer crash.Notice()
			for i := first; i < len(batch); i += workers {
				results[i] = q.Work(batch[i])
			}
			return nil
		})
	}
	q.results = results
	q.batch = nil
	q.batchSize = 0
}
