package sched_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/testing/conformance/scenario"
	"github.com/foredrain/foredrain/internal/testing/luck"
	"github.com/foredrain/foredrain/internal/tiebreak"
	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

// randomCase is a generated cluster whose pods have settled, and a generated plan.
type randomCase struct {
	*testing.T
	seed    uint64
	cluster *cluster.Snapshot
	steps   plan.Plan
	options sched.Options
	// setUp is the plan that built the cluster, starting from empty.
	empty *cluster.Snapshot
	setUp plan.Plan
}

// randomCases keeps each seed's case for the next test, as making one takes longer than most checks.
var randomCases = map[uint64]*randomCase{}

// forSeeds runs a check on the case of each seed. The generator makes only valid
// plans, so an error from simulating one fails the test.
func forSeeds(t *testing.T, count uint64, check func(*randomCase)) {
	if testing.Short() {
		count /= 5
	}
	config, err := sched.ParseConfig([]byte(scenario.SchedulerConfig))
	must(t, err)
	for seed := range count {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			if randomCases[seed] == nil {
				randomCases[seed] = newRandomCase(t, seed, sched.Options{Config: config})
			}
			c := *randomCases[seed]
			c.T = t
			check(&c)
		})
	}
}

func newRandomCase(t *testing.T, seed uint64, options sched.Options) *randomCase {
	generated := scenario.Generate(seed, 37)
	var objects []cluster.APIObject
	for _, name := range scenario.Namespaces {
		namespace := cluster.KindNamespace.New()
		namespace.SetName(name)
		objects = append(objects, namespace)
	}
	for _, object := range generated.Objects {
		if node, isNode := object.(*corev1.Node); isNode { // report what its kubelet would
			node.Status.Allocatable = node.Status.Capacity
			node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}
		}
		objects = append(objects, object)
	}
	builder := cluster.Empty().Edit()
	builder.Origin = cluster.Origin{Version: "v1.37.2", At: snapshotTime}
	c := &randomCase{
		T:       t,
		seed:    seed,
		options: options,
		empty:   builder.Freeze(),
		setUp:   plan.Plan{plan.NewStep(plan.Apply{Objects: objects})},
	}
	c.cluster = c.simulate(c.empty, c.setUp).After
	for _, step := range generated.Steps {
		parsed, err := step.Parse()
		must(t, err)
		c.steps = append(c.steps, parsed)
	}
	return c
}

func (c *randomCase) simulate(snapshot *cluster.Snapshot, steps plan.Plan) *sched.Result {
	result, err := sched.Simulate(c.Context(), snapshot, steps, c.options)
	must(c, err)
	return result
}

func (c *randomCase) reportJSON(snapshot *cluster.Snapshot) string {
	r, err := c.simulate(snapshot, c.steps).WithFixes(c.Context())
	must(c, err)
	encoded, err := json.Marshal(r)
	must(c, err)
	return string(encoded)
}

func (c *randomCase) snapshotJSON() string {
	var all []cluster.APIObject
	for object := range c.cluster.Objects() {
		all = append(all, cluster.ToAPI(object))
	}
	encoded, err := json.Marshal(all)
	must(c, err)
	return fmt.Sprint(string(encoded), c.cluster.Totals())
}

func TestSimulateIsRepeatableAndDoesNotModifyTheSnapshot(t *testing.T) {
	forSeeds(t, 30, func(c *randomCase) {
		before := c.snapshotJSON()
		first := c.reportJSON(c.cluster)
		if c.snapshotJSON() != before {
			c.Error("the snapshot changed")
		}
		if c.reportJSON(c.cluster) != first {
			c.Error("the same input gave a different report")
		}
	})
}

func TestTheOrderOfObjectsDoesNotMatter(t *testing.T) {
	forSeeds(t, 30, func(c *randomCase) {
		objects := slices.Collect(c.cluster.Objects())
		random := rand.New(rand.NewPCG(c.seed, 1))
		random.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
		builder := c.empty.Edit()
		for _, object := range objects {
			stored, _ := cluster.Compact(cluster.ToAPI(object))
			builder.Put(stored)
		}
		if got, want := c.reportJSON(builder.Freeze()), c.reportJSON(c.cluster); got != want {
			c.Errorf("shuffled:\n%s\nin order:\n%s", got, want)
		}
	})
}

func TestEveryDisplacedPodIsAccountedFor(t *testing.T) {
	forSeeds(t, 200, func(c *randomCase) { checkInvariants(c, c.cluster, c.simulate(c.cluster, c.steps)) })
}

func TestForbiddingAKindNeverTurnsUnsafeIntoSafe(t *testing.T) {
	forSeeds(t, 100, func(c *randomCase) {
		if c.simulate(c.cluster, c.steps).Report.Verdict != report.Unsafe {
			return
		}
		for kind := range cluster.Kinds() {
			snapshot := withoutKind(c.cluster, kind, cluster.Forbidden)
			result, err := sched.Simulate(c.Context(), snapshot, c.steps, c.options)
			switch {
			case err != nil && !isCausedByForbidding(kind, err):
				c.Errorf("without %s, %q fails: %v", kind, c.steps.Commands(), err)
			case err == nil && result.Report.Verdict.Compare(report.Risky) <= 0:
				c.Errorf("without %s, %q is %s", kind, c.steps.Commands(), result.Report.Verdict)
			}
		}
	})
}

// isCausedByForbidding reports whether an error says that a step acts on an object of the forbidden kind.
func isCausedByForbidding(kind cluster.Kind, err error) bool {
	if kind == cluster.KindNode && strings.Contains(err.Error(), "the cluster has no nodes") {
		return true
	}
	return strings.HasSuffix(err.Error(), ": "+kind.Resource().Resource+" are forbidden")
}

// referenceChecker is a tie-breaker that decides nothing. It compares each placement with the reference scheduler's.
type referenceChecker struct {
	*randomCase
	filtered, scored *int
}

func (referenceChecker) Order(*cluster.Snapshot, tiebreak.Race, []*cluster.Pod) {}

func (r referenceChecker) Choose(state *cluster.Snapshot, choice tiebreak.Choice) string {
	if choice.Purpose != tiebreak.Binding || choice.Pod.Spec.SchedulerName != corev1.DefaultSchedulerName {
		return ""
	}
	*r.filtered++
	possible, tied := tiebreak.NamesOf(choice.Possible), tiebreak.NamesOf(choice.Best)
	reference := newReference(state, choice.Pod)
	feasible := reference.feasible()
	agrees := slices.Equal(possible, feasible)
	if len(choice.Pod.Spec.Volumes) > 0 || hasNominatedPods(state) {
		// The reference ignores volumes and nominated pods, which can only rule out more nodes.
		isInfeasible := func(name string) bool { return !slices.Contains(feasible, name) }
		agrees = !slices.ContainsFunc(possible, isInfeasible)
	}
	if !agrees {
		r.Errorf("%s fits on %v, and by the reference on %v", choice.Pod.Name, possible, feasible)
	}
	if len(possible) > 1 {
		*r.scored++
		best := reference.best(possible, r.borrowedScores(state, choice.Pod))
		if !slices.Equal(tied, best) {
			r.Errorf("%s scores best on %v, and by the reference on %v", choice.Pod.Name, tied, best)
		}
	}
	return ""
}

// borrowedScores returns the sum of the scores that the reference does not work out itself.
func (r referenceChecker) borrowedScores(state *cluster.Snapshot, pod *cluster.Pod) map[string]int64 {
	if len(pod.Spec.Volumes)+len(pod.Spec.ResourceClaims) == 0 {
		return nil
	}
	explanation, err := sched.Explain(state, pod.Namespace, pod.Name, r.options)
	must(r, err)
	scores := map[string]int64{}
	for _, node := range explanation.Nodes {
		for _, score := range node.Scores {
			if score.Plugin == "VolumeBinding" || score.Plugin == "DynamicResources" {
				scores[node.Name] += score.Value * score.Weight
			}
		}
	}
	return scores
}

func hasNominatedPods(state *cluster.Snapshot) bool {
	for pod := range state.PendingPods() {
		if pod.NominatedNode != "" {
			return true
		}
	}
	return false
}

func TestEveryPlacementAgreesWithTheReferenceScheduler(t *testing.T) {
	var filtered, scored int
	forSeeds(t, 200, func(c *randomCase) {
		ctx := tiebreak.With(c.Context(), referenceChecker{randomCase: c, filtered: &filtered, scored: &scored})
		check := func(snapshot *cluster.Snapshot, steps plan.Plan) {
			result, err := sched.Simulate(ctx, snapshot, steps, c.options)
			must(c, err)
			c.checkNoPendingPodFits(result.After)
		}
		check(c.empty, c.setUp)
		check(c.cluster, c.steps)
	})
	if scored < 200 {
		t.Errorf("only %d placements were filtered, and %d scored", filtered, scored)
	}
}

// checkNoPendingPodFits catches an unschedulable pod that was not retried when room appeared.
func (c *randomCase) checkNoPendingPodFits(state *cluster.Snapshot) {
	if hasNominatedPods(state) {
		return
	}
	for pod := range state.PendingPods() {
		spec := pod.Spec
		if len(spec.Volumes) > 0 || len(spec.SchedulingGates) > 0 || spec.SchedulerName != corev1.DefaultSchedulerName {
			continue // the reference does not model these
		}
		if nodes := newReference(state, pod).feasible(); len(nodes) > 0 {
			c.Errorf("%s is Pending, and by the reference fits on %v", pod.Name, nodes)
		}
	}
}

func TestASafeDrainIsNotUnsafeInAnyRandomOrder(t *testing.T) {
	safe := 0
	forSeeds(t, 100, func(c *randomCase) {
		const mostNodes = 6 // as many as any but the large clusters have
		nodes := slices.Collect(c.cluster.Nodes().All())
		for _, node := range nodes[:min(len(nodes), mostNodes)] {
			drain := defaultDrain
			drain.Nodes.Names = []string{node.Name}
			steps := plan.Plan{plan.NewStep(drain)}
			if c.simulate(c.cluster, steps).Report.Verdict != report.Safe {
				continue
			}
			safe++
			for orderSeed := range uint64(10) {
				ctx := tiebreak.With(c.Context(), luck.New(orderSeed))
				result, err := sched.Simulate(ctx, c.cluster, steps, c.options)
				must(c, err)
				if result.Report.Verdict == report.Unsafe {
					c.Fatalf("%s was called safe, but %s", steps[0].Command, result.Report.Findings[0].Message)
				}
			}
		}
	})
	if safe < 5 {
		t.Errorf("only %d drains were safe", safe)
	}
}
