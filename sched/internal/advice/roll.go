package advice

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/controlplane"
	"github.com/foredrain/foredrain/sched/internal/kubectl"
	"github.com/foredrain/foredrain/sched/internal/parallel"
	"github.com/foredrain/foredrain/sched/internal/simulate"
	"github.com/foredrain/foredrain/sched/internal/verdict"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

// lookAhead is how many further nodes are tried for a gentler wave, once one gets through.
const lookAhead = 6

// Roll is an upgrade of a pool of nodes. sched.RollOptions describes its fields.
type Roll struct {
	Selector              labels.Selector
	MaxUnavailable, Surge int
	Replace               bool
	Maintenance           time.Duration
	Drain                 plan.Drain
	Progress              func(done, total int)
	Like                  string
}

// roller is a roll under way.
type roller struct {
	Roll
	// start has the cluster as it was, and request as the waves so far leave it.
	start, request simulate.Request
	report         *report.Roll
	remaining      []string
	// controlPlane is that of the request's cluster.
	controlPlane      controlplane.ControlPlane
	controlPlaneNodes []string
	// surgeNodes are those of a roll in place. The first wave adds them, and a last one takes them away.
	surgeNodes []string
}

// Run finds waves one at a time, each from the state that the last one leaves.
func (r Roll) Run(ctx context.Context, request simulate.Request) (*report.Roll, error) {
	if r.MaxUnavailable < 0 || r.Surge < 0 || (r.MaxUnavailable+r.Surge < 1 && r.Like == "") {
		return nil, errors.New("no node could be taken out; allow at least one to be unavailable, or a surge of one")
	}
	if r.Maintenance < 0 {
		return nil, errors.New("the maintenance cannot take a negative time")
	}
	pool, err := kubectl.NodeNames(request.Cluster, plan.Nodes{Selector: r.Selector})
	if err != nil {
		return nil, err
	}
	if r.Like != "" {
		return r.runManaged(ctx, request, pool)
	}
	// Zone by zone, since workloads are spread to survive the loss of one.
	slices.SortStableFunc(pool, func(a, b string) int {
		return cmp.Compare(request.Cluster.Node(a).Zone(), request.Cluster.Node(b).Zone())
	})
	answer := newRollReport(request)
	roll := &roller{Roll: r, start: request, request: request, report: answer, remaining: slices.Clone(pool)}
	roll.noteControlPlaneNodes(namesOf(slices.Collect(request.Cluster.Nodes().All())))
	for answer.Stuck == nil && len(roll.remaining)+len(roll.surgeNodes) > 0 {
		if err := roll.nextWave(ctx); err != nil {
			return nil, err
		}
		if r.Progress != nil {
			r.Progress(len(pool)-len(roll.remaining), len(pool))
		}
	}
	runbook, err := roll.simulateRunbook(ctx, answer.Plan, answer.Stuck != nil)
	if err != nil {
		return nil, err
	}
	answer.Steps = append([]string{}, answer.Plan.Commands()...)
	verdict.ConcludeRoll(answer, runbook.Report)
	return answer, nil
}

// simulateRunbook runs steps from the start. Each wave has been tried in other orders by
// itself, so a long roll that is unsafe anyway is spared trying them all again together.
func (r *roller) simulateRunbook(ctx context.Context, steps plan.Plan, stuck bool) (*simulate.Result, error) {
	runbook, err := simulate.RunOneOrder(ctx, r.start.WithPlan(steps))
	if err != nil {
		return nil, err
	}
	if stuck && runbook.AffordableTries(0, 1) == 0 {
		runbook.ConcludeInOneOrder()
		return runbook, nil
	}
	return runbook, runbook.Conclude(ctx, nil)
}

func newRollReport(request simulate.Request) *report.Roll {
	return &report.Roll{
		APIVersion: report.APIVersion,
		Kind:       "Roll",
		Source:     verdict.SourceOf(request.Cluster, request.Rules),
		Waves:      []report.Wave{},
	}
}

func (r *roller) nextWave(ctx context.Context) error {
	r.controlPlane = r.findControlPlane()
	next, err := r.chooseWave(ctx)
	if err != nil {
		return err
	}
	if next.Verdict() == report.Unsafe {
		return r.stopAt(ctx, next)
	}
	steps := next.whole.Request.Plan
	r.report.Waves = append(r.report.Waves, report.Wave{
		Nodes:         next.nodes,
		Plan:          steps,
		Steps:         steps.Commands(),
		Report:        next.Whole,
		Verdict:       next.Verdict(),
		Seconds:       next.Whole.Seconds,
		AtMostSeconds: next.Whole.AtMostSeconds,
		Leaving:       countLeaving(next.Whole),
		Reason:        next.reason(),
		RemovesSurge:  len(r.remaining) == 0,
	})
	r.report.Plan = append(r.report.Plan, steps...)
	r.report.Findings = append(r.report.Findings, next.WhileOut...)
	if len(r.report.Waves) == 1 && !r.Replace {
		r.surgeNodes = next.addedNodes()
	}
	r.request = r.request.After(next.whole)
	r.noteControlPlaneNodes(next.addedNodes())
	r.remaining = slices.DeleteFunc(r.remaining, next.has)
	r.surgeNodes = slices.DeleteFunc(r.surgeNodes, next.has)
	return nil
}

// noteControlPlaneNodes keeps those of some nodes that run the control plane, so that no wave has to look at all.
func (r *roller) noteControlPlaneNodes(names []string) {
	for _, name := range names {
		if node := r.request.Cluster.Node(name); node != nil && controlplane.RunsOn(node) {
			r.controlPlaneNodes = append(r.controlPlaneNodes, name)
		}
	}
	slices.Sort(r.controlPlaneNodes)
}

func (r *roller) findControlPlane() controlplane.ControlPlane {
	var nodes []*cluster.Node
	for _, name := range r.controlPlaneNodes {
		if node := r.request.Cluster.Node(name); node != nil {
			nodes = append(nodes, node)
		}
	}
	return controlplane.Find(slices.Values(nodes))
}

// chooseWave takes the next nodes together if that is safe. Otherwise it starts
// from the gentlest single node, and adds those that make the wave no worse.
func (r *roller) chooseWave(ctx context.Context) (*wave, error) {
	if len(r.remaining) == 0 {
		return r.tryWave(ctx, slices.Clone(r.surgeNodes))
	}
	size := min(r.MaxUnavailable+r.Surge, len(r.remaining))
	full, err := r.tryWave(ctx, slices.Clone(r.remaining[:size]))
	if err != nil || full.Verdict() == report.Safe {
		return full, err
	}
	best, err := r.gentlestNode(ctx)
	if err != nil || best.Verdict() == report.Unsafe {
		return best, err
	}
	misses := 0
	for _, name := range r.remaining {
		if len(best.nodes) == size || misses == lookAhead {
			break
		}
		if best.has(name) {
			continue
		}
		larger, err := r.tryWave(ctx, append(slices.Clone(best.nodes), name))
		if err != nil {
			return nil, err
		}
		if larger.noWorseThan(best) {
			best = larger
		} else {
			misses++
		}
	}
	return best, nil
}

func (r *roller) gentlestNode(ctx context.Context) (*wave, error) {
	var best *wave
	type attempt struct {
		wave *wave
		err  error
	}
	tryAlone := func(ctx context.Context, i int) (single attempt) {
		single.wave, single.err = r.tryWave(ctx, []string{r.remaining[i]})
		return single
	}
	for i, single := range parallel.InOrder(ctx, len(r.remaining), tryAlone) {
		if single.err != nil {
			return nil, single.err
		}
		if best == nil || single.wave.Verdict().Compare(best.Verdict()) < 0 {
			best = single.wave
		}
		if best.Verdict() == report.Safe || (best.Verdict() != report.Unsafe && i >= lookAhead) {
			break
		}
	}
	return best, nil
}

// stopAt ends the roll at a wave, with the fixes that get the whole of that wave through.
func (r *roller) stopAt(ctx context.Context, w *wave) error {
	failing := w.whole
	var rest plan.Plan
	incomplete := func(step report.Step) bool { return step.Outcome != report.Completed }
	if w.Strands || slices.ContainsFunc(w.out.Report.Steps, incomplete) {
		failing = w.out
		rest = w.whole.Request.Plan[len(w.out.Request.Plan):]
	}
	fixes, whyNone, err := Fixes(ctx, failing)
	if err != nil {
		return err
	}
	stuck := w.WithStoppers(failing.Report)
	stuck.Fixes = []report.Fix{}
	if w.EndsControlPlane() {
		fixes = nil
		whyNone = "The control plane's unhealthy members have to work again first."
	}
	for _, fix := range fixes {
		// Its steps are the whole runbook so far, so that is what its verdict is on.
		whole, err := r.simulateRunbook(ctx, slices.Concat(r.report.Plan, fix.Plan, rest), true)
		if err != nil || whole.Report.Verdict.Compare(report.Risky) > 0 {
			continue
		}
		if fix.Verdict == report.Safe && whole.Report.Verdict == report.Risky {
			fix.Verdict = report.Risky
			fix.Cost += "; still risky: " + whole.Report.Findings[0].Message
		}
		fix.Plan = whole.Request.Plan
		fix.Steps = fix.Plan.Commands()
		stuck.Fixes = append(stuck.Fixes, fix)
	}
	if len(stuck.Fixes) == 0 {
		stuck.NoFix = cmp.Or(whyNone, "A fix for the drain was found, but the rest of the wave still fails with it.")
	}
	r.report.Stuck = &report.StuckWave{
		Wave:      len(r.report.Waves) + 1,
		Nodes:     w.nodes,
		Remaining: append([]string{}, r.remaining...),
		Report:    &stuck,
	}
	return nil
}
