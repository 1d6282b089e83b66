// Package parallel runs simulations on all cores, in ways that leave their results as they would be on one.
// A job's panic is raised again in the caller, which may have a terminal to restore.
package parallel

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/foredrain/foredrain/internal/crash"
)

// extraCores counts the cores that are at work besides that of the first caller.
var extraCores atomic.Int32

// Each runs count jobs on all cores, and stops at the first error.
func Each(ctx context.Context, count int, job func(ctx context.Context, index int) error) error {
	workers := min(count, runtime.GOMAXPROCS(0))
	extraCores.Add(int32(workers - 1))
	defer extraCores.Add(int32(1 - workers))
	group, groupCtx := errgroup.WithContext(ctx)
	var started atomic.Int64
	work := func() error {
		for i := int(started.Add(1) - 1); i < count && groupCtx.Err() == nil; i = int(started.Add(1) - 1) {
			if err := job(groupCtx, i); err != nil {
				return err
			}
		}
		return nil
	}
	for range workers {
		group.Go(func() (err error) {
			if panicked := crash.Catch(func() { err = work() }); panicked != nil {
				return panicked
			}
			return err
		})
	}
	err := group.Wait()
	if panicked, ok := errors.AsType[*crash.PanicError](err); ok {
		panic(panicked)
	}
	return cmp.Or(err, ctx.Err())
}

// InOrder yields the results of count jobs in order, for a caller that may stop early.
// As later results may go unused, it starts a job ahead of its turn only on a core that is idle.
func InOrder[T any](ctx context.Context, count int, job func(ctx context.Context, index int) T) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		// ahead holds the jobs after the present one that have been started.
		var ahead []*earlyJob[T]
		for i := range count {
			var present *earlyJob[T]
			if len(ahead) > 0 {
				present, ahead = ahead[0], ahead[1:]
			}
			for next := i + 1 + len(ahead); next < count && takeIdleCore(); next++ {
				early := &earlyJob[T]{done: make(chan struct{})}
				ahead = append(ahead, early)
				running.Go(func() { early.run(func() T { return job(ctx, next) }) })
			}
			var result T
			if present != nil {
				result = present.wait()
			} else {
				result = job(ctx, i)
			}
			if !yield(i, result) {
				return
			}
		}
	}
}

func takeIdleCore() bool {
	if int(extraCores.Add(1)) < runtime.GOMAXPROCS(0) {
		return true
	}
	extraCores.Add(-1)
	return false
}

// earlyJob is a job that runs on a core from takeIdleCore.
type earlyJob[T any] struct {
	done     chan struct{}
	result   T
	panicked *crash.PanicError
}

func (j *earlyJob[T]) run(job func() T) {
	j.panicked = crash.Catch(func() { j.result = job() })
	extraCores.Add(-1)
	close(j.done)
}

func (j *earlyJob[T]) wait() T {
	<-j.done
	if j.panicked != nil {
		panic(j.panicked)
	}
	return j.result
}
