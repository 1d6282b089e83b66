package cli

import (
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

// afterFlags are --after and --after-file.
type afterFlags struct{ steps, files []string }

func (f *afterFlags) addTo(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.steps, "after", nil, "answer for the cluster as this `step` would leave it; repeatable")
	flags.StringArrayVar(&f.files, "after-file", nil,
		"as --after, for the steps in this runbook `file`, which come first")
}

func (f *afterFlags) given() bool { return len(f.steps)+len(f.files) > 0 }

func (a *app) earlierSteps() (plan.Plan, error) {
	steps, err := a.readRunbooks(a.source.after.files)
	if err != nil {
		return nil, asUsage(fmt.Errorf("--after-file: %w", err))
	}
	if len(a.source.after.steps) == 0 {
		return steps, nil
	}
	more, err := a.parser().Lines(a.source.after.steps...)
	if err != nil {
		return nil, asUsage(fmt.Errorf("--after: %w", err))
	}
	return append(steps, more...), nil
}

// snapshot returns the cluster that a command answers for.
func (a *app) snapshot(ctx context.Context) (*cluster.Snapshot, error) {
	return a.snapshotWith(ctx, sched.Options{})
}

// snapshotWith is snapshot for a command that has options for simulating the steps of --after.
func (a *app) snapshotWith(ctx context.Context, options sched.Options) (*cluster.Snapshot, error) {
	steps, err := a.earlierSteps()
	if err != nil {
		return nil, err
	}
	a.actual, err = a.readCluster(ctx)
	defer a.progress.begin(working)
	if err != nil || len(steps) == 0 {
		return a.actual, err
	}
	if err := steps.CheckContext(a.actual.Origin); err != nil {
		return nil, err
	}
	a.progress.begin("Simulating the steps of --after")
	result, err := sched.Simulate(ctx, a.actual, steps.WithFullNodeNames(a.actual), options)
	if err != nil {
		return nil, fmt.Errorf("--after: %w", err)
	}
	if own := result.Report; own.Verdict != report.Safe {
		const format = "the steps of --after are %s, which does not count in the answer: %s"
		a.logf(format, own.Verdict, own.Findings[0].Message)
	}
	return result.Settled(), nil
}
