package main

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/foredrain/foredrain/internal/testing/controlplane"
	"github.com/foredrain/foredrain/internal/testing/synthetic"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/kube"
	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/plan"
)

func (b *bench) measureSimulator(ctx context.Context) error {
	live, err := kube.Connect(ctx, kube.Kubeconfig{Path: b.plane.Kubeconfig}, kube.LiveOptions{})
	if err != nil {
		return err
	}
	snapshot, err := live.Snapshot(ctx)
	if err != nil {
		return err
	}
	drain, err := plan.Parser{}.Lines("drain -l " + corev1.LabelTopologyZone + "=" + synthetic.Zone)
	if err != nil {
		return err
	}
	var result *sched.Result
	took, err := median(func() (time.Duration, error) {
		began := time.Now()
		result, err = sched.Simulate(ctx, snapshot, drain, sched.Options{})
		return time.Since(began), err
	})
	if err != nil {
		return err
	}
	moved := len(result.Report.Pods)
	b.placementsPerSecond = float64(moved) / took.Seconds()
	report("foredrain: drain of a zone, loading aside", "%s for %s, %.0f a second: %s",
		seconds(took), text.Count(moved, "pod"), b.placementsPerSecond, result.Report.Verdict)
	took, err = median(func() (time.Duration, error) {
		began := time.Now()
		_, err := sched.Survey(ctx, snapshot, sched.SurveyOptions{}, sched.Options{})
		return time.Since(began), err
	})
	if err == nil {
		surveyed := text.Count(snapshot.Nodes().Len(), "node")
		report("foredrain: survey of "+surveyed+", loading aside", "%s", seconds(took))
	}
	return err
}

// measureScheduler cordons the zone, and has the scheduler replace the pods of its first nodes.
func (b *bench) measureScheduler(ctx context.Context) error {
	objects, replacements := afterEvictions(min(10, *nodes/3))
	if err := b.store(ctx, objects); err != nil {
		return err
	}
	if err := b.plane.StartScheduler(ctx); err != nil {
		return err
	}
	defer b.plane.StopScheduler()
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	var placed, spent float64
	err := controlplane.Until(ctx, func() error {
		time.Sleep(time.Second) // scraping costs the scheduler time
		metrics, err := b.plane.SchedulerMetrics(ctx)
		if err != nil {
			return err
		}
		placed = algorithmDuration(metrics, "count")
		spent = algorithmDuration(metrics, "sum")
		if placed < float64(replacements) {
			return fmt.Errorf("it has placed %.0f of %d pods", placed, replacements)
		}
		return nil
	})
	if err != nil {
		return err
	}
	report("kube-scheduler: replacements, with a zone cordoned", "%.0f a second, over %.0f pods", placed/spent, placed)
	if b.placementsPerSecond > 0 {
		report("  foredrain against it (target: at least 250)", "%.0f times", b.placementsPerSecond/(placed/spent))
	}
	return nil
}

// afterEvictions returns the zone's nodes, cordoned, and the pods of some of them, unbound.
func afterEvictions(drained int) (objects []runtime.Object, pods int) {
	emptied := map[string]bool{}
	for object := range synthetic.Objects(*nodes) {
		if node, ok := object.(*corev1.Node); ok && node.Labels[corev1.LabelTopologyZone] == synthetic.Zone {
			node.Spec.Unschedulable = true
			emptied[node.Name] = len(emptied) < drained
			objects = append(objects, node)
		} else if pod, ok := object.(*corev1.Pod); ok && emptied[pod.Spec.NodeName] {
			pod.Spec.NodeName = ""
			pod.Status = corev1.PodStatus{Phase: corev1.PodPending}
			objects = append(objects, pod)
			pods++
		}
	}
	return objects, pods
}

// algorithmDuration returns the "count" or "sum" of the scheduler's algorithm duration histogram, or 0 if it is absent.
func algorithmDuration(metrics, series string) (value float64) {
	pattern := regexp.MustCompile(`scheduler_scheduling_algorithm_duration_seconds_` + series + ` (\S+)`)
	if match := pattern.FindStringSubmatch(metrics); match != nil {
		value, _ = strconv.ParseFloat(match[1], 64) // on an error it stays 0, and the caller times out
	}
	return value
}
