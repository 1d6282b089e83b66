package cli

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/document"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/kube"
)

// moments yields the snapshots to record, each with its time. There is at least one.
type moments = iter.Seq2[time.Time, *cluster.Snapshot]

func (a *app) recordCommand() *cobra.Command {
	var duration time.Duration
	var force bool
	command := &cobra.Command{
		Use:   "record FILE",
		Short: "Save a snapshot of the cluster, or its changes over time",
		Long: `Save a snapshot or, with --for, changes and usage over time, to open later
with --from. It keeps what affects scheduling: never environment values,
commands, arguments or last-applied annotations. Ctrl-c, or closing the terminal,
ends it early, with a whole file. With --from it converts a dump, or cuts a
part from a recording. FILE - is standard output.`,
		Example: `  foredrain record before-upgrade.gz
  foredrain record rollout.gz --for 10m
  foredrain record small.gz --from must-gather.tar.gz
  foredrain record part.gz --from demo:rolling-drain --at 10s --for 20s`,
		Args: oneFile,
		RunE: func(command *cobra.Command, args []string) error {
			if command.Flags().Changed("for") && duration <= 0 {
				return usagef("--for must be a positive duration, such as 10m")
			}
			to := destination{path: args[0], replace: force, stdout: a.out}
			return a.record(command.Context(), to, duration)
		},
	}
	command.Flags().DurationVar(&duration, "for", 0, "keep recording changes for this `duration`, such as 10m")
	command.Flags().BoolVar(&force, "force", false, "replace FILE if it exists")
	return command
}

func oneFile(_ *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return errors.New("name one file to record to, such as cluster.gz")
	}
	return nil
}

func (a *app) record(ctx context.Context, to destination, duration time.Duration) error {
	if err := to.check(); err != nil {
		return err
	}
	ctx, stop := untilHangup(ctx)
	defer stop()
	source, err := a.momentsToRecord(ctx, duration)
	if err != nil {
		return err
	}
	a.progress.begin("Saving")
	file, err := to.create()
	if err != nil {
		return err
	}
	summary, saved, err := writeMoments(kube.NewRecorder(file), source)
	err = file.finish(err, saved > 0 && duration > 0)
	if err == nil {
		a.logf("saved %s to %s", summary, to)
	}
	return err
}

// untilHangup ends a context when the terminal closes, unless nohup has asked to run on.
func untilHangup(ctx context.Context) (context.Context, context.CancelFunc) {
	if signal.Ignored(syscall.SIGHUP) {
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}

// writeMoments returns how many moments it has saved, also with an error.
func writeMoments(recorder *kube.Recorder, source moments) (summary string, saved int, err error) {
	var start, end time.Time
	var last *cluster.Snapshot
	for end, last = range source {
		if recorder.Len() == 0 {
			start = end
		}
		if err := recorder.Write(end, last); err != nil {
			return "", saved, err
		}
		saved++
	}
	summary = text.Count(last.Nodes().Len(), "node") + " and " + text.Count(last.Totals().Pods, "pod")
	if recorder.Len() > 1 {
		length := end.Sub(start).Round(time.Second)
		summary += fmt.Sprintf(", at %s over %v,", text.Count(recorder.Len(), "moment"), length)
	}
	return summary, saved, recorder.Close()
}

func (a *app) momentsToRecord(ctx context.Context, duration time.Duration) (moments, error) {
	converts := len(a.source.from) > 0
	switch {
	case a.source.after.given() && duration > 0:
		return nil, usagef("--after gives one moment, so it cannot go with --for")
	case a.source.after.given():
		return a.simulatedMoment(ctx)
	case converts && (duration > 0 || !a.source.at.given()):
		return a.recordedMoments(ctx, duration)
	case duration > 0:
		return a.liveMoments(ctx, duration)
	}
	snapshot, err := a.snapshot(ctx)
	return func(yield func(time.Time, *cluster.Snapshot) bool) { yield(snapshot.Origin.At, snapshot) }, err
}

// simulatedMoment is the cluster after the steps of --after, marked so that nobody takes it for a real one.
func (a *app) simulatedMoment(ctx context.Context) (moments, error) {
	snapshot, err := a.snapshot(ctx)
	if err != nil {
		return nil, err
	}
	builder := snapshot.Edit()
	remark := "this cluster was simulated, with the steps " + strings.Join(snapshot.Origin.After, "; ")
	builder.Origin.Notes = append(slices.Clip(builder.Origin.Notes), remark)
	builder.Origin.Assumptions = append(slices.Clip(builder.Origin.Assumptions), document.Sentence(remark))
	return func(yield func(time.Time, *cluster.Snapshot) bool) { yield(snapshot.Origin.At, builder.Freeze()) }, nil
}

// recordedMoments starts at --at, or else at the start. A duration of 0 has no end.
func (a *app) recordedMoments(ctx context.Context, duration time.Duration) (moments, error) {
	recording, start, err := a.load(ctx)
	if err != nil {
		return nil, err
	}
	if !a.source.at.given() {
		start = recording.Start()
	}
	later := slices.DeleteFunc(recording.Moments(), func(at time.Time) bool {
		return !at.After(start) || (duration > 0 && at.Sub(start) > duration)
	})
	return func(yield func(time.Time, *cluster.Snapshot) bool) {
		for _, at := range append([]time.Time{start}, later...) {
			if !yield(at, recording.At(at)) {
				return
			}
		}
	}, nil
}

// liveMoments starts once every kind has loaded, and ends early with ctx.
func (a *app) liveMoments(ctx context.Context, duration time.Duration) (moments, error) {
	live, err := a.connect(ctx)
	if err != nil {
		return nil, err
	}
	snapshots := live.Watch(ctx)
	latest, err := firstLoaded(ctx, snapshots, "record")
	return func(yield func(time.Time, *cluster.Snapshot) bool) {
		a.logf("recording %s for %v; ctrl-c ends it early", latest.Origin.Name, duration)
		end := time.After(duration)
		for yield(time.Now(), latest) {
			var next *cluster.Snapshot
			select {
			case <-end:
			case next = <-snapshots: // nil once ctx has ended
			}
			if next == nil {
				yield(time.Now(), latest) // the last moment marks when the recording ended
				return
			}
			latest = next
		}
	}, err
}

// firstLoaded waits for every kind to load. verb names the command in an error.
func firstLoaded(ctx context.Context, snapshots <-chan *cluster.Snapshot, verb string) (*cluster.Snapshot, error) {
	for snapshot := range snapshots {
		nodes := snapshot.Coverage(cluster.KindNode)
		switch {
		case snapshot.Loading() && snapshot.Origin.Problem != "":
			return nil, errors.New(snapshot.Origin.Problem)
		case snapshot.Loading():
		case !nodes.Complete():
			return nil, fmt.Errorf("there is nothing to %s, as the nodes are %v; "+
				"check that kubectl get nodes works", verb, nodes)
		default:
			return snapshot, nil
		}
	}
	return nil, ctx.Err()
}
