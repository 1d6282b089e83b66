package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/testing/synthetic"
	"github.com/foredrain/foredrain/internal/text"
)

func (b *bench) measureBoard(ctx context.Context) (err error) {
	var board *screen
	var untilNodes, cpu time.Duration
	defer func() {
		if board != nil {
			board.close()
		}
	}()
	b.boardLoadTime, err = median(func() (untilAllPods time.Duration, err error) {
		if board != nil {
			board.close()
		}
		board, err = b.openScreen(ctx, nil, *program, "--context", "bench")
		if err != nil {
			return 0, err
		}
		untilNodes, err = board.waitFor(ctx, text.Count(*nodes, "node"))
		if err != nil {
			return 0, err
		}
		// While loading, the count is followed by "so far".
		untilAllPods, err = board.waitFor(ctx, text.Count(podCount(), "pod")+" [^s]")
		cpu, _ = cpuTime(board.procDir) // if this fails, so does measureIdle
		return untilAllPods, err
	})
	if err != nil {
		return err
	}
	report("foredrain: until the screen counts every pod",
		"%s (nodes after %s; %s of CPU)", seconds(b.boardLoadTime), seconds(untilNodes), seconds(cpu))
	if b.rawListTime > 0 {
		ratio := b.boardLoadTime.Seconds() / b.rawListTime.Seconds()
		report("  against the bare list (target: at most 2)", "%.1f times", ratio)
	}
	fmt.Println("  (target for its peak memory: 145 MB at 1,000 nodes, and 568 MB at 5,000)")
	return errors.Join(measureIdle(ctx, "foredrain", board), b.measureChurn(ctx, board))
}

func measureIdle(ctx context.Context, name string, s *screen) error {
	waited := s.waitUntilIdle(ctx)
	percent, err := s.cpuPercent(ctx, *window)
	peak, peakErr := peakMemory(s.procDir)
	report(name+": peak memory", "%s", megabytes(peak))
	report(name+": CPU while nothing changes", "%.1f%% of a core, from %.0f s after loading", percent, waited.Seconds())
	return errors.Join(err, peakErr)
}

func (b *bench) measureChurn(ctx context.Context, board *screen) error {
	churning, stop := context.WithCancel(ctx)
	defer stop()
	var changes int
	done := make(chan error)
	began := time.Now()
	go func() { done <- b.churn(churning, &changes) }()
	percent, err := board.cpuPercent(ctx, *window)
	stop()
	err = errors.Join(err, <-done)
	peak, peakErr := peakMemory(board.procDir)
	rate := float64(changes) / time.Since(began).Seconds()
	report(fmt.Sprintf("foredrain: CPU with %.0f pod changes a second", rate),
		"%.1f%% of a core (peak memory then %s)", percent, megabytes(peak))
	return errors.Join(err, peakErr)
}

// churn restarts a container of one pod after another, 200 times a second.
func (b *bench) churn(ctx context.Context, changes *int) error {
	const every = time.Second / 200
	for began := time.Now(); ; {
		for object := range synthetic.Objects(*nodes) {
			if pod, ok := object.(*corev1.Pod); ok {
				*changes++
				pod.ManagedFields = b.managedFields
				pod.Status.ContainerStatuses[0].RestartCount = int32(*changes)
				time.Sleep(time.Until(began.Add(time.Duration(*changes) * every)))
				if err := b.plane.Store(context.WithoutCancel(ctx), pod); err != nil || ctx.Err() != nil {
					return err
				}
			}
		}
	}
}
