// Package simulate gives the whole answer for one plan. It wires the engine, the components and the
// observers together and runs the steps. It then asks whether another order of events would end worse.
package simulate

import (
	"context"
	"fmt"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/progress"
	"github.com/foredrain/foredrain/sched/internal/addon/autoscaler/nodegroup"
	"github.com/foredrain/foredrain/sched/internal/apiserver"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/history"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/instancetype"
	"github.com/foredrain/foredrain/sched/internal/kubectl"
	"github.com/foredrain/foredrain/sched/internal/release"
	"github.com/foredrain/foredrain/sched/internal/scheduler"
	"github.com/foredrain/foredrain/sched/internal/verdict"
	"github.com/foredrain/foredrain/sched/internal/verdict/timeline"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

// Request is a plan, the cluster to run it on, and how to judge it.
type Request struct {
	Cluster *cluster.Snapshot
	Plan    plan.Plan
	Rules   release.Rules
	// Config is nil for the scheduler's built-in profiles.
	Config *scheduler.Config
	// InstanceTypes are those of --instance-types. Their ForCluster adds those of Cluster's nodes.
	InstanceTypes instancetype.Catalog
	// NodeGroups are those of --autoscaler.
	NodeGroups []nodegroup.Declaration
	// WithoutScaleUp keeps autoscalers from adding nodes for Pending pods.
	WithoutScaleUp bool
	engine.Options
	// Shared is used only if it was made for Cluster. It may be nil.
	Shared  *SharedCaches
	Judging verdict.Options
	// Peak has every HPA at its maximum, from before the first step.
	Peak bool
	// SettlesEachStep lets every timer run out after each step, as a recorded run on a real cluster does.
	SettlesEachStep bool
	// VerdictOnly leaves out what no verdict needs: the timeline, and pods that stay as Pending as they were.
	VerdictOnly bool
}

// WithPlan returns a request for the verdict on another plan, on the same cluster.
func (r Request) WithPlan(steps plan.Plan) Request {
	r.Plan = steps
	r.VerdictOnly = true
	return r
}

// Result is a simulated and judged plan.
type Result struct {
	Request Request
	Facts   *verdict.Facts
	Report  *report.Report
	// Timeline is nil if the request was for the verdict only.
	Timeline *timeline.Timeline

	// scheduler answers questions about the final state.
	scheduler *scheduler.Component
	histories *history.Tracker
	// fitsInAnyOrder is set if there is provably room for every pod.
	fitsInAnyOrder bool
}

// Run simulates and judges a plan. With a tie-breaker, it follows only the order that this decides.
func Run(ctx context.Context, request Request) (*Result, error) {
	result, err := RunOneOrder(ctx, request)
	if err != nil {
		return nil, err
	}
	if err := result.Conclude(ctx, nil); err != nil {
		return nil, err
	}
	return result, nil
}

// Conclude makes a result of RunOneOrder that of Run. beginning may be nil, or the result of Run for the
// plan's first steps: if that leaves nothing to chance, and the further steps add nothing, no other order is tried.
func (r *Result) Conclude(ctx context.Context, beginning *Result) error {
	if r.Request.TieBreaker == nil && !r.isDecidedBy(beginning) {
		r.tryOtherOrders(ctx)
	}
	if err := ctx.Err(); err != nil { // half of the tries are no answer
		return err
	}
	r.ConcludeInOneOrder()
	return nil
}

// ConcludeInOneOrder is Conclude for a caller to whom other orders can make no difference.
func (r *Result) ConcludeInOneOrder() {
	verdict.ApplyIgnore(r.Report, r.Request.Judging.Ignore) // other orders add findings
	if r.Request.Judging.Strict {
		verdict.ApplyStrict(r.Report)
	}
}

// RunOneOrder simulates a plan in a single order.
func RunOneOrder(ctx context.Context, request Request) (*Result, error) {
	defer progress.CountSimulation(ctx)
	result := &Result{Request: request}
	e := engine.New(ctx, request.Cluster, request.Options)
	api := apiserver.Start(e, request.Rules)
	observer := verdict.NewObserver(e, api.Histories, request.Shared.verdictCache(request.Cluster))
	e.AddObserver(observer)
	result.histories = api.Histories
	if !request.VerdictOnly {
		api.Histories.TrackPendingPods()
		result.Timeline = timeline.New(e)
		e.AddObserver(result.Timeline)
	}
	result.scheduler = startComponents(e, api, request)
	karpenter := startAutoscalers(e, api, request)

	client := kubectl.New(e, api)
	client.InstanceTypes = request.InstanceTypes
	if request.Peak {
		waitForPeak(e, api)
	}
	for i, step := range request.Plan {
		if err := client.Run(step); err != nil {
			if len(request.Plan) > 1 && ctx.Err() == nil {
				err = fmt.Errorf("step %d (%s): %w", i+1, step.Command, err)
			}
			return nil, err
		}
		if _, pauses := step.Action.(plan.Sleep); pauses && request.Judging.Upgrade != nil {
			confirmReadyPods(e, api) // a cloud waits for none, so only the clock can tell
		}
		if request.SettlesEachStep {
			e.Settle()
		}
	}
	e.Settle()
	karpenter.FreeLimits()
	e.Settle()
	e.Finish()
	if err := e.Err(); err != nil {
		return nil, err
	}

	final := e.State()
	if !request.VerdictOnly {
		final = e.Freeze()
	}
	result.Facts = observer.Facts(final)
	result.Report = verdict.Report(result.Facts, request.Rules, request.Judging)
	return result, nil
}

// NewlyPending returns the pods that the plan leaves without a node.
func (r *Result) NewlyPending() []*verdict.PodOutcome {
	return helper.Filter(r.Facts.Pods, (*verdict.PodOutcome).IsNewlyPending)
}

// AffordableTries returns how many further simulations a plan of this size
// is worth. It is a count and not a time, so that results can be repeated.
func (r *Result) AffordableTries(fewest, most int) int {
	const podNodePairs = 400_000
	size := len(r.Facts.Pods) * len(r.Request.Plan) * r.Facts.Final.Nodes().Len()
	return min(most, max(fewest, podNodePairs/max(1, size)))
}
