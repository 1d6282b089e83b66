package advice

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/parallel"
	"github.com/foredrain/foredrain/sched/internal/simulate"
	"github.com/foredrain/foredrain/sched/internal/verdict"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

// defaultPause is the time between two drains of a managed upgrade. It is EKS's own wait. A node
// takes longer than that to start or to be reimaged, so pods have the least time to recover.
const defaultPause = time.Minute

// managedProposers are the fixes that are left where a cloud chooses the steps.
var managedProposers = []proposer{loosenPDBs, addNodes, deleteOverlappingPDBs}

// managedUpgrade is a roll that a cloud carries out. It picks the order, and waits for no replacement.
type managedUpgrade struct {
	provider
	request simulate.Request
	pause   time.Duration
}

// attempt is a managed upgrade in one order.
type attempt struct {
	waves []managedWave
	*simulate.Result
}

// runManaged tries many orders, and reports on the worst.
func (r Roll) runManaged(ctx context.Context, request simulate.Request, pool []string) (*report.Roll, error) {
	p, err := r.provider()
	if err != nil {
		return nil, err
	}
	request.Judging.Upgrade = &p.Upgrade
	u := managedUpgrade{provider: p, request: request, pause: cmp.Or(r.Maintenance, defaultPause)}
	first, err := u.try(ctx, pool, 0)
	if err != nil {
		return nil, err
	}
	const fewestOrders, mostOrders = 8, 32
	orders := ordersOf(pool, first.AffordableTries(fewestOrders, mostOrders), request.Seed)
	attempts := append(make([]attempt, 0, len(orders)), first)[:len(orders)]
	err = parallel.Each(ctx, len(orders)-1, func(ctx context.Context, i int) (err error) {
		attempts[i+1], err = u.try(ctx, orders[i+1], uint64(i+1))
		return err
	})
	if err != nil {
		return nil, err
	}
	return u.conclude(ctx, attempts)
}

// ordersOf returns the pool's own order, its reverse, and then shuffles. A small pool may have fewer than count.
func ordersOf(pool []string, count int, seed uint64) [][]string {
	orders := [][]string{pool}
	random := rand.New(rand.NewPCG(seed, 0))
	next := slices.Clone(pool)
	slices.Reverse(next)
	for tries := 0; len(orders) < count && tries < 10*count; tries++ {
		if !slices.ContainsFunc(orders, func(order []string) bool { return slices.Equal(order, next) }) {
			orders = append(orders, slices.Clone(next))
		}
		random.Shuffle(len(next), func(i, j int) { next[i], next[j] = next[j], next[i] })
	}
	return orders
}

// try simulates one order as a single plan, so that a slow pod is still starting when the next drain begins.
func (u managedUpgrade) try(ctx context.Context, order []string, variant uint64) (attempt, error) {
	u.request.Seed += variant
	result, err := u.simulate(ctx, order, false)
	runsAgain := func(block *verdict.Block) bool { return block.RunAgain }
	if err == nil && slices.ContainsFunc(result.Facts.Blocks, runsAgain) {
		return u.simulate(ctx, order, true)
	}
	return result, err
}

// simulate drains twice if an operator fails the first drain to move its pods itself, as a cloud keeps trying.
func (u managedUpgrade) simulate(ctx context.Context, order []string, drainsTwice bool) (attempt, error) {
	takeOut := func(nodes []string) plan.Plan {
		drain := plan.Drain{
			Nodes:              named(nodes...),
			IgnoreDaemonSets:   true,
			DeleteEmptyDirData: true,
			Force:              true,
			Timeout:            u.Limit,
		}
		pause := plan.Sleep{Duration: helper.RoundUp(u.pause, time.Second)}
		if drainsTwice {
			return stepsOf(drain, plan.Sleep{Duration: operatorDelay}, plan.Wait{}, drain, pause)
		}
		return stepsOf(drain, pause)
	}
	waves, err := u.wavesFor(ctx, order, takeOut)
	if err != nil {
		return attempt{}, err
	}
	result, err := simulate.RunOneOrder(ctx, u.request.WithPlan(planOf(waves)))
	return attempt{waves: waves, Result: result}, err
}

func (u managedUpgrade) wavesFor(
	ctx context.Context, order []string, takeOut func([]string) plan.Plan,
) ([]managedWave, error) {
	if !u.reimages {
		return u.replacingWaves(u.request.Cluster, order, takeOut), nil
	}
	addSurge := addNodesLike(order[:min(u.surge, len(order))])
	added, err := simulate.RunOneOrder(ctx, u.request.WithPlan(addSurge)) // to learn their names
	if err != nil {
		return nil, err
	}
	var surgeNodes []string
	for _, step := range added.Facts.Steps {
		surgeNodes = append(surgeNodes, step.Nodes...)
	}
	return u.reimagingWaves(order, takeOut, addSurge, surgeNodes), nil
}

func planOf(waves []managedWave) (steps plan.Plan) {
	for _, w := range waves {
		steps = append(steps, w.steps...)
	}
	return steps
}

func (a attempt) fails() bool  { return hasFinding(a.Result, report.CodeUpgradeFails) }
func (a attempt) forces() bool { return hasFinding(a.Result, report.CodeUpgradeForces) }

func compareAttempts(a, b attempt) int {
	return cmp.Or(
		a.Report.Verdict.Compare(b.Report.Verdict),
		helper.CompareBools(a.fails() || a.forces(), b.fails() || b.forces()),
		cmp.Compare(len(withoutNotes(a.Report.Findings)), len(withoutNotes(b.Report.Findings))),
	)
}

func (u managedUpgrade) conclude(ctx context.Context, attempts []attempt) (*report.Roll, error) {
	worst := slices.MaxFunc(attempts, compareAttempts)
	roll := newRollReport(u.request)
	roll.Upgrade = &report.Upgrade{
		Provider:       u.Provider,
		TimeoutSeconds: int(u.Limit.Seconds()),
		Orders:         len(attempts),
		Failing:        len(helper.Filter(attempts, attempt.fails)),
		Forcing:        len(helper.Filter(attempts, attempt.forces)),
		Steps:          worst.Request.Plan.Commands(),
	}
	var err error
	roll.Upgrade.Fixes, _, err = searchFixes(ctx, worst.Result, managedProposers)
	if err != nil {
		return nil, err
	}
	request := worst.Request
	if worst.fails() { // the cloud stops there
		request.Plan = request.Plan[:worst.Facts.UpgradeStopsAt+1]
	}
	shown, err := simulate.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	addWaves(roll, worst, shown)
	roll.Steps = append([]string{}, roll.Plan.Commands()...)
	runbook := *shown.Report
	runbook.Findings = slices.Clone(runbook.Findings)
	for _, other := range attempts {
		verdict.MergeUpgradeFindings(&runbook, other.Report)
	}
	const format = "%s gets every node that it asks for, and starts each drain %s after the last. " +
		"The orders are a sample, so a rare one can be missed."
	runbook.Assumptions = append(runbook.Assumptions, fmt.Sprintf(format, u.Provider, text.Duration(u.pause)))
	verdict.ConcludeRoll(roll, &runbook)
	return roll, nil
}

// addWaves fills in an attempt's waves from the result on its steps, which end early if the upgrade fails.
func addWaves(roll *report.Roll, a attempt, shown *simulate.Result) {
	first := 0
	for i, w := range a.waves {
		end := first + len(w.steps)
		if end > len(shown.Report.Steps) {
			roll.Stuck = &report.StuckWave{Wave: i + 1, Nodes: w.nodes, Report: shown.Report}
			for _, later := range a.waves[i:] {
				roll.Stuck.Remaining = append(roll.Stuck.Remaining, later.nodes...)
			}
			return
		}
		wave := report.Wave{Nodes: w.nodes, Plan: w.steps, Steps: w.steps.Commands()}
		verdict.DescribeManagedWave(&wave, shown.Facts, shown.Report, first, end)
		roll.Waves = append(roll.Waves, wave)
		roll.Plan = append(roll.Plan, w.steps...)
		first = end
	}
}
