package sched_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/testing/synthetic"
	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/report"
)

func failZone(tb testing.TB, snapshot *cluster.Snapshot) *sched.Result {
	steps, err := sched.ParsePlan("default", "fail -l "+corev1.LabelTopologyZone+"="+synthetic.Zone)
	must(tb, err)
	result, err := sched.Simulate(tb.Context(), snapshot, steps, sched.Options{})
	must(tb, err)
	return result
}

// A shape that lost its awkwardness would make its benchmarks quick for the wrong reason.
func TestEachShapeHasItsOwnTrouble(t *testing.T) {
	const nodes = 30
	wanted := map[string]struct {
		pods            int
		drain, failZone report.Verdict
	}{
		"plain":                 {pods: 300, drain: report.Safe, failZone: report.Safe},
		"full-with-priorities":  {pods: 300, drain: report.Unsafe, failZone: report.Unsafe},
		"many-budgets":          {pods: 300, drain: report.Safe, failZone: report.Safe},
		"many-pending":          {pods: 600, drain: report.Safe, failZone: report.Safe},
		"one-big-anti-affinity": {pods: 318, drain: report.Safe, failZone: report.Safe},
		"one-big-budget":        {pods: 300, drain: report.Safe, failZone: report.Safe},
		"one-big-spread":        {pods: 300, drain: report.Safe, failZone: report.Unsafe},
		"statefulsets":          {pods: 480, drain: report.Safe, failZone: report.Unsafe},
	}
	drain, err := sched.ParsePlan("default", "drain "+synthetic.NodeName(0))
	must(t, err)
	for _, shape := range synthetic.Shapes() {
		snapshot := shape.Snapshot(nodes)
		drained, err := sched.Simulate(t.Context(), snapshot, drain, sched.Options{})
		must(t, err)
		got := wanted[shape.Name]
		got.pods = snapshot.Table(cluster.KindPod).Len()
		got.drain = drained.Report.Verdict
		got.failZone = failZone(t, snapshot).Report.Verdict
		if got != wanted[shape.Name] {
			t.Errorf("%s: got %+v, want %+v", shape.Name, got, wanted[shape.Name])
		}
	}
}

// runOnShapes names its runs so that -bench 'ShapeRoll/plain/nodes=500$' picks one.
func runOnShapes(b *testing.B, run func(*testing.B, *cluster.Snapshot) error) {
	for _, shape := range synthetic.Shapes() {
		for _, nodes := range []int{50, 500, 5000} {
			b.Run(fmt.Sprint(shape.Name, "/nodes=", nodes), func(b *testing.B) {
				for b.Loop() {
					b.StopTimer()
					snapshot := shape.Snapshot(nodes) // a used one would keep what the last run worked out
					b.StartTimer()
					must(b, run(b, snapshot))
				}
			})
		}
	}
}

func BenchmarkShapeSurvey(b *testing.B) {
	runOnShapes(b, func(b *testing.B, snapshot *cluster.Snapshot) error {
		_, err := sched.Survey(b.Context(), snapshot, sched.SurveyOptions{Drain: defaultDrain}, sched.Options{})
		return err
	})
}

func BenchmarkShapeFailZone(b *testing.B) {
	runOnShapes(b, func(b *testing.B, snapshot *cluster.Snapshot) error {
		_, err := failZone(b, snapshot).WithFixes(b.Context())
		return err
	})
}

func BenchmarkShapeRoll(b *testing.B) {
	runOnShapes(b, func(b *testing.B, snapshot *cluster.Snapshot) error {
		ask := sched.RollOptions{MaxUnavailable: 1, Drain: defaultDrain}
		_, err := sched.Roll(b.Context(), snapshot, ask, sched.Options{})
		return err
	})
}

func BenchmarkShapeShrink(b *testing.B) {
	runOnShapes(b, func(b *testing.B, snapshot *cluster.Snapshot) error {
		ask := sched.ShrinkOptions{Spare: 1, Drain: defaultDrain}
		_, err := sched.Shrink(b.Context(), snapshot, ask, sched.Options{})
		return err
	})
}
