package sched

import (
	"cmp"
	"context"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/tiebreak"
	"github.com/foredrain/foredrain/sched/internal/advice"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/simulate"
	"github.com/foredrain/foredrain/sched/internal/verdict"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

// Result is a simulated plan.
type Result struct {
	Report *report.Report
	// After is the cluster once all has settled. A further plan can start from it.
	After *cluster.Snapshot

	before    *cluster.Snapshot
	simulated *simulate.Result
}

// ParsePlan reads steps as foredrain plan takes them. Those without -n get the
// namespace. Since it reads no file, a step cannot have -f.
func ParsePlan(namespace string, steps ...string) (plan.Plan, error) {
	return plan.Parser{Namespace: namespace}.Lines(steps...)
}

// Simulate runs a plan on a copy of the snapshot. A name that is not there is an error.
func Simulate(ctx context.Context, snapshot *cluster.Snapshot, steps plan.Plan, options Options) (*Result, error) {
	steps, err := steps.Normalize()
	if err != nil {
		return nil, err
	}
	request, err := options.request(snapshot, steps)
	if err != nil {
		return nil, err
	}
	request, err = request.StartingAtPeak(ctx)
	if err != nil {
		return nil, err
	}
	request.TieBreaker = tiebreak.From(ctx)
	request.SettlesEachStep = request.TieBreaker != nil
	result, err := simulate.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	if request.TieBreaker == nil {
		flagged, err := result.WithMissingFlags(ctx)
		if err != nil {
			return nil, err
		}
		if flagged != nil {
			result.Report.WithFlags = flagged.Report
		}
	}
	notes := steps.Notes()
	result.Report.Skipped = notes.Skipped
	result.Report.Assumptions = append(result.Report.Assumptions, notes.Assumptions...)
	result.Report.Utilisation = verdict.UtilisationOf(result.Facts)
	answer := &Result{Report: result.Report, After: result.Facts.Final, before: snapshot, simulated: result}
	if options.KeepDrainable {
		answer.Report, err = answer.keepDrainable(ctx, options)
		if err != nil {
			return nil, err
		}
	}
	return answer, nil
}

func (o Options) request(snapshot *cluster.Snapshot, steps plan.Plan) (simulate.Request, error) {
	if err := CheckJudge(o.Judge); err != nil {
		return simulate.Request{}, err
	}
	groups, err := o.nodeGroups(snapshot)
	if err != nil {
		return simulate.Request{}, err
	}
	rules, err := o.rules(snapshot)
	return simulate.Request{
		Cluster: snapshot,
		Plan:    steps,
		Rules:   rules,
		Config:  o.profiles(),
		Options: engine.Options{Seed: o.Seed},
		Peak:    o.Peak,
		Judging: verdict.Options{
			Strict:     o.Strict,
			Judge:      cmp.Or(o.Judge, report.JudgePods),
			OwnerLabel: cmp.Or(o.OwnerLabel, "team"),
			Ignore:     o.ignored(),
		},
		InstanceTypes: o.instanceTypes(),
		NodeGroups:    groups,
	}.WithSharedCaches(), err
}

// Timeline returns what happens, in order.
func (r *Result) Timeline() []report.Event { return r.simulated.Timeline.Events() }

// At returns the cluster just after one event of the timeline.
func (r *Result) At(event int) *cluster.Snapshot { return r.simulated.Timeline.At(event) }

// WithFixes returns a copy of the report with Fixes, or NoFix, filled in. It
// simulates each candidate, so it takes longer than Simulate did.
func (r *Result) WithFixes(ctx context.Context) (*report.Report, error) {
	fixed := *r.Report
	var err error
	fixed.Fixes, fixed.NoFix, err = advice.Fixes(ctx, r.simulated)
	if err != nil {
		return nil, err
	}
	return &fixed, nil
}
