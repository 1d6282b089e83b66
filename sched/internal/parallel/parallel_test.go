package parallel

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/foredrain/foredrain/internal/crash"
)

func useCores(t *testing.T, cores int) {
	t.Helper()
	before := runtime.GOMAXPROCS(cores)
	t.Cleanup(func() {
		runtime.GOMAXPROCS(before)
		if busy := extraCores.Load(); busy != 0 {
			t.Errorf("%d cores still count as busy", busy)
		}
	})
}

func TestInOrderYieldsInOrderThoughALaterJobEndsFirst(t *testing.T) {
	useCores(t, 2)
	secondEnded := make(chan struct{})
	var got []int
	for _, square := range InOrder(t.Context(), 5, func(_ context.Context, i int) int {
		switch i {
		case 0:
			<-secondEnded
		case 1:
			close(secondEnded)
		}
		return i * i
	}) {
		got = append(got, square)
	}
	if want := []int{0, 1, 4, 9, 16}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestInOrderCancelsAndAwaitsTheJobsThatItNoLongerNeeds(t *testing.T) {
	useCores(t, 3)
	var cancelled atomic.Int32
	for range InOrder(t.Context(), 100, func(ctx context.Context, i int) int {
		if i > 0 {
			<-ctx.Done()
			cancelled.Add(1)
		}
		return i
	}) {
		break
	}
	if cancelled.Load() != 2 {
		t.Errorf("%d jobs were cancelled, want one for each idle core", cancelled.Load())
	}
}

func TestInOrderRunsNothingAheadWhileEveryCoreIsBusy(t *testing.T) {
	useCores(t, 2)
	var jobs atomic.Int32
	err := Each(t.Context(), 4, func(ctx context.Context, _ int) error {
		for range InOrder(ctx, 10, func(context.Context, int) int32 { return jobs.Add(1) }) {
			break
		}
		return nil
	})
	if err != nil || jobs.Load() != 4 {
		t.Errorf("got %d jobs and %v, want 4 and no error", jobs.Load(), err)
	}
}

func TestEachStopsAtAnError(t *testing.T) {
	useCores(t, 1)
	failure, jobs := errors.New("no"), 0
	err := Each(t.Context(), 10, func(context.Context, int) error {
		jobs++
		return failure
	})
	if !errors.Is(err, failure) || jobs != 1 {
		t.Errorf("got %v after %d jobs", err, jobs)
	}
}

func TestAJobsPanicReachesTheCaller(t *testing.T) {
	useCores(t, 2)
	failSecond := func(_ context.Context, i int) error {
		if i == 1 {
			panic("second")
		}
		return nil
	}
	if crash.Catch(func() { _ = Each(t.Context(), 2, failSecond) }) == nil {
		t.Error("Each did not panic")
	}
	if crash.Catch(func() { InOrder(t.Context(), 2, failSecond)(func(int, error) bool { return true }) }) == nil {
		t.Error("InOrder did not panic")
	}
}
