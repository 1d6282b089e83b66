package sched_test

import (
	"encoding/json"
	"runtime"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/testing/synthetic"
	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/report"
)

// The simulations of a survey, a roll or a search for fixes share caches, skip
// pods that stay Pending, and run on several cores. None of that may show in an answer.

func shapeNamed(t *testing.T, name string, nodes int) *cluster.Snapshot {
	t.Helper()
	for _, shape := range synthetic.Shapes() {
		if shape.Name == name {
			return shape.Snapshot(nodes)
		}
	}
	t.Fatalf("there is no shape %s", name)
	return nil
}

func simulateSteps(t *testing.T, snapshot *cluster.Snapshot, lines ...string) *sched.Result {
	t.Helper()
	steps, err := sched.ParsePlan("default", lines...)
	must(t, err)
	result, err := sched.Simulate(t.Context(), snapshot, steps, sched.Options{})
	must(t, err)
	return result
}

func TestAnswersAreTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, name := range []string{"full-with-priorities", "one-big-spread", "statefulsets"} {
		answersOn := func(cores int) string {
			runtime.GOMAXPROCS(cores)
			snapshot := shapeNamed(t, name, 3)
			fixed, err := failZone(t, snapshot).WithFixes(t.Context())
			must(t, err)
			ask := sched.RollOptions{MaxUnavailable: 2, Drain: defaultDrain}
			roll, err := sched.Roll(t.Context(), snapshot, ask, sched.Options{})
			must(t, err)
			encoded, err := json.Marshal(struct {
				Fixed *report.Report
				Roll  *report.Roll
			}{fixed, roll})
			must(t, err)
			return string(encoded)
		}
		if one, four := answersOn(1), answersOn(4); one != four {
			t.Errorf("%s, on one core:\n%s\non four:\n%s", name, one, four)
		}
	}
}

func TestASurveySaysWhatEachDrainSaysByItself(t *testing.T) {
	for _, shape := range synthetic.Shapes() {
		snapshot := shape.Snapshot(12)
		survey, err := sched.Survey(t.Context(), snapshot, sched.SurveyOptions{Drain: defaultDrain}, sched.Options{})
		must(t, err)
		for _, result := range survey.Results[8:] {
			alone := simulateSteps(t, snapshot, result.Step).Report
			reason := ""
			if alone.Verdict != report.Safe {
				reason = alone.Findings[0].Message
			}
			if result.Verdict != alone.Verdict || result.Reason != reason || result.Seconds != alone.Seconds {
				t.Errorf("%s: the survey has %+v, and the drain is %s after %d s: %s",
					shape.Name, result, alone.Verdict, alone.Seconds, reason)
			}
		}
	}
}

func TestEachWaveOfARollSaysWhatItsStepsSayByThemselves(t *testing.T) {
	for _, replace := range []bool{false, true} {
		snapshot := shapeNamed(t, "many-pending", 9)
		ask := sched.RollOptions{MaxUnavailable: 1, Replace: replace, Drain: defaultDrain}
		roll, err := sched.Roll(t.Context(), snapshot, ask, sched.Options{})
		must(t, err)
		if len(roll.Waves) < 5 {
			t.Fatalf("only %d waves got through", len(roll.Waves))
		}
		for i, wave := range roll.Waves {
			alone := simulateSteps(t, snapshot, wave.Steps...)
			snapshot = alone.After
			got, want := countFates(wave.Report), countFates(alone.Report)
			// The node that comes back empty has room for one of the pods that were Pending.
			if got[report.Placed] != 1 || want[report.Placed] != 1 || got[report.Moved] != want[report.Moved] {
				t.Errorf("wave %d has %v, and its steps %v", i+1, got, want)
			}
		}
	}
}

func countFates(r *report.Report) map[report.Fate]int {
	counts := map[report.Fate]int{}
	for _, pod := range r.Pods {
		counts[pod.Fate]++
	}
	return counts
}

func TestHundredsOfPodsThatFailedAlikeAllGetTheirTurn(t *testing.T) {
	snapshot := shapeNamed(t, "one-big-spread", 60)
	zone := "-l " + corev1.LabelTopologyZone + "=" + synthetic.Zone
	held := simulateSteps(t, snapshot, "fail "+zone).Report
	if pending := countFates(held)[report.Pending]; pending < 190 {
		t.Fatalf("only %d pods are held back by the failed zone", pending)
	}
	released := simulateSteps(t, snapshot, "fail "+zone, "delete nodes "+zone).Report
	if fates := countFates(released); fates[report.Moved] != 200 || len(fates) != 1 {
		t.Errorf("without the zone's nodes, the pods end as %v", fates)
	}
}

func TestAPodWhoseClaimIsDeletedLeavesThoseThatFailedAlike(t *testing.T) {
	snapshot := shapeNamed(t, "statefulsets", 45)
	zone := "-l " + corev1.LabelTopologyZone + "=" + synthetic.Zone
	drain := "drain --disable-eviction " + zone
	held := simulateSteps(t, snapshot, drain)
	var last *cluster.Pod
	for pod := range held.After.PendingPods() {
		last = pod
	}
	pending := held.After.Totals().Pending
	if pending < 80 {
		t.Fatalf("only %d pods wait for the zone of their volumes", pending)
	}
	freed := simulateSteps(t, snapshot, drain, "delete pvc --wait=false "+last.PVCs()[0].Name).After
	if pod := freed.Pods().Get(last.Namespace, last.Name); pod.NodeName == "" {
		t.Errorf("%s stays Pending with a new claim: %s", pod.Name, pod.Message)
	}
}
