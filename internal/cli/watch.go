package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/internal/watch"
	"github.com/foredrain/foredrain/sched/plan"
)

// exitDiffers is the exit code of a watch in which something was not as predicted.
const exitDiffers exitStatus = 3 //nolint:errname // it is an outcome rather than a failure

type watchFlags struct {
	output  outputFlag
	sim     simulationFlags
	timeout time.Duration
}

func (a *app) watchCommand() *cobra.Command {
	var flags watchFlags
	var runbooks []string
	command := &cobra.Command{
		Use:   "watch STEP... | -f FILE",
		Short: "Follow a real drain or runbook, and compare it with its preview",
		Long: `Preview some steps, and then follow the cluster while you run them with kubectl
in another terminal. Start them once it says "watching". Progress goes to
standard error. At the end, standard output gets a summary that compares the
preview with what happened. A recording is followed from its start, or from --at.

It exits 0 if all went as predicted, and 3 if not.`,
		Example: `  foredrain watch 'drain worker-a1 --ignore-daemonsets' --timeout 10m
  foredrain watch -f runbook.sh -o markdown > outcome.md
  foredrain watch 'drain worker-a2 --ignore-daemonsets' --from demo:rolling-drain`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			if flags.timeout < 0 {
				return usagef("--timeout may not be negative")
			}
			steps, err := a.readPlan(args, runbooks)
			if err != nil {
				return asUsage(err)
			}
			earlier, err := a.earlierSteps() // they have to happen in the real cluster too
			if err != nil {
				return err
			}
			return a.watch(command.Context(), append(earlier, steps...), &flags)
		},
	}
	command.Flags().StringArrayVarP(&runbooks, "filename", "f", nil,
		"read the steps from a runbook `file`; - is standard input")
	command.Flags().DurationVar(&flags.timeout, "timeout", 0,
		"stop after this `duration`, and count what has not happened as a difference (default: no limit)")
	flags.output.addTo(command)
	flags.sim.addRulesTo(command)
	return command
}

func (a *app) watch(ctx context.Context, steps plan.Plan, flags *watchFlags) error {
	options, err := a.simOptions(flags.sim)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	source, err := a.momentsToWatch(ctx)
	if err != nil {
		return err
	}
	if err := steps.CheckContext(source.first.Origin); err != nil {
		return err
	}
	steps = steps.WithFullNodeNames(source.first)
	a.progress.begin("Simulating")
	prediction, err := watch.Predict(ctx, source.first, steps, options)
	a.progress.end()
	if err != nil {
		return err
	}
	predicted := prediction.Result.Report
	fmt.Fprintf(a.errOut, "watching %s; the prediction is %s: %s\n",
		text.Clean(source.first.Origin.Name), predicted.Verdict, predicted.Summary())
	status := a.follow(ctx, prediction, source, flags.timeout)
	if err := a.print(render(a.printer(flags.output, source.first), status, status.Write)); err != nil {
		return err
	}
	switch {
	case status.Ending == watch.Interrupted:
		return exitInterrupted
	case !status.Matched:
		return exitDiffers
	default:
		return nil
	}
}

// follow prints what happens, until the watch is over.
func (a *app) follow(ctx context.Context, p watch.Prediction, source watched, timeout time.Duration) *watch.Status {
	w := watch.New(p, source.start)
	headline := ""
	for now, snapshot := range source.moments {
		if timeout > 0 && now.Sub(source.start) > timeout {
			w.Stop(watch.TimedOut)
		}
		for _, event := range w.See(now, snapshot) {
			a.printEvent(event)
		}
		if w.Over() {
			break
		}
		if status := w.Status(); status.Headline() != headline {
			headline = status.Headline()
			line := headline + " (" + status.Timing() + ")"
			a.printEvent(watch.Event{Seconds: status.Seconds, Text: line, BeforePlan: !status.Begun})
		}
	}
	if ctx.Err() != nil {
		w.Stop(watch.Interrupted)
	}
	w.Stop(watch.RecordingEnded)
	return w.Status()
}

var eventLabels = map[watch.EventKind]string{watch.Hold: "held up: ", watch.Surprise: "NOT PREDICTED: "}

func (a *app) printEvent(event watch.Event) {
	fmt.Fprintf(a.errOut, "%11s  %s%s\n", event.When(), eventLabels[event.Kind], text.Clean(event.Text))
}

// watched is a cluster to predict from, and its moments from then on.
type watched struct {
	start   time.Time
	first   *cluster.Snapshot
	moments moments
}

func (a *app) momentsToWatch(ctx context.Context) (watched, error) {
	if len(a.source.from) == 0 {
		return a.watchLive(ctx)
	}
	recording, start, err := a.load(ctx)
	if err != nil {
		return watched{}, err
	}
	if recording.Start().Equal(recording.End()) {
		return watched{}, errors.New("this source has only one moment; " +
			"watch a live cluster, or a recording made with record --for")
	}
	if !a.source.at.given() {
		start = recording.Start()
	}
	later := func(yield func(time.Time, *cluster.Snapshot) bool) {
		now := start
		for _, next := range recording.Moments() {
			// Time passes between two moments too, as it does on a live cluster.
			for ; now.Before(next); now = now.Add(time.Second) {
				if ctx.Err() != nil || !yield(now, recording.At(now)) {
					return
				}
			}
			if next.After(start) {
				now = next
			}
		}
		yield(now, recording.At(now))
	}
	return watched{start: start, first: recording.At(start), moments: later}, nil
}

// watchLive yields each change, and the latest snapshot again every second. The informers reconnect by themselves.
func (a *app) watchLive(ctx context.Context) (watched, error) {
	live, err := a.connect(ctx)
	if err != nil {
		return watched{}, err
	}
	snapshots := live.Watch(ctx)
	first, err := firstLoaded(ctx, snapshots, "watch")
	later := func(yield func(time.Time, *cluster.Snapshot) bool) {
		ticks := time.Tick(time.Second)
		for latest := first; latest != nil && yield(time.Now(), latest); {
			select {
			case <-ticks:
			case latest = <-snapshots: // nil once ctx has ended
			}
		}
	}
	return watched{start: time.Now(), first: first, moments: later}, err
}
