package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/testing/conformance/scenario"
	"github.com/foredrain/foredrain/internal/testing/controlplane"
	"github.com/foredrain/foredrain/sched/report"
)

// The real cluster's clocks are shortened where a flag can do it.
const (
	nodeGrace              = 3 * time.Second
	shortTolerationSeconds = 1
	usualTolerationSeconds = 300
	scenarioTimeout        = 3 * time.Minute
)

// policyRefresh is over the second that the API server takes to notice a change to its admission policies.
const policyRefresh = 1500 * time.Millisecond

// Recorder carries out one scenario after another on one control plane.
type Recorder struct {
	// WaitForPodGC waits for the real pod garbage collector, which takes up to a
	// minute. Otherwise the recorder removes the same pods itself.
	WaitForPodGC bool

	plane   *controlplane.Cluster
	objects store
	trace   *trace
	// hadPolicies is set if the last scenario had an admission policy.
	hadPolicies bool
}

// NewRecorder starts a control plane of this release of Kubernetes.
func NewRecorder(ctx context.Context, release string) (*Recorder, error) {
	parsed, err := version.ParseSemantic(release)
	if err != nil {
		return nil, err
	}
	plane, err := controlplane.Start(ctx, controlplane.Options{
		Version:         release,
		NoMetrics:       true,
		NodeGrace:       nodeGrace,
		StartTime:       distinctTimes(),
		SchedulerConfig: scenario.SchedulerConfig,
		SchedulerFlags:  schedulerFlags(parsed),
		ControllerFlags: []string{"--horizontal-pod-autoscaler-sync-period=1s"},
		APIServerFlags: []string{
			fmt.Sprint("--default-unreachable-toleration-seconds=", shortTolerationSeconds),
			// Nothing reads Events, and they are a fifth of all writes.
			"--runtime-config=events.k8s.io/v1=false,/v1/events=false",
		},
	})
	if err != nil {
		return nil, err
	}
	r := &Recorder{plane: plane, objects: store{plane: plane}}
	if err := r.prepare(ctx); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func schedulerFlags(release *version.Version) []string {
	// The scheduler starts anew for every round, and does so sooner with plain lists.
	gates := "WatchListClient=false"
	// From 1.33 an idle scheduler cuts back-offs short. A pod that it retried so could
	// preempt another that is still being bound, which leaves no trace in the API.
	if release.AtLeast(version.MajorMinor(1, 33)) {
		gates += ",SchedulerPopFromBackoffQ=false"
	}
	return []string{"--vmodule=schedule_one=10", "--feature-gates=" + gates}
}

// distinctTimes returns a clock that gives each pod another start time. Preemption
// breaks ties by start time, which the API keeps only in whole seconds.
func distinctTimes() func() time.Time {
	var ticks atomic.Int64
	first := time.Now().Add(-7 * 24 * time.Hour)
	return func() time.Time { return first.Add(time.Duration(ticks.Add(1)) * time.Second) }
}

func (r *Recorder) prepare(ctx context.Context) (err error) {
	for _, name := range scenario.Namespaces {
		if name == metav1.NamespaceDefault {
			continue
		}
		if err := r.plane.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}); err != nil {
			return err
		}
	}
	r.trace, err = newTrace(r.plane)
	if err != nil {
		return err
	}
	return r.plane.Checkpoint(ctx)
}

// Close stops the control plane.
func (r *Recorder) Close() error { return r.plane.Stop() }

// Record builds the scenario's cluster, and carries out its plan.
func (r *Recorder) Record(ctx context.Context, s scenario.Scenario) (*Recording, error) {
	const attempts = 3
	var disturbances []string
	for attempt := 1; ; attempt++ {
		recording, err := r.record(ctx, s)
		if err == nil {
			recording.Disturbances = disturbances
		}
		if !errors.Is(err, errDisturbed) || attempt == attempts {
			return recording, err
		}
		disturbances = append(disturbances, err.Error())
	}
}

func (r *Recorder) record(ctx context.Context, s scenario.Scenario) (*Recording, error) {
	ctx, cancel := context.WithTimeout(ctx, scenarioTimeout)
	defer cancel()
	recording := &Recording{Version: r.plane.Version, Scenario: s}
	var err error
	recording.Unplaced, err = r.build(ctx, s.Objects)
	if err == nil {
		recording.Opening, err = r.finish(ctx, nil)
	}
	if err != nil {
		return nil, fmt.Errorf("building the cluster: %w", err)
	}
	for _, step := range s.Steps {
		done, err := r.carryOut(ctx, step)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", step.Command(), err)
		}
		recording.Steps = append(recording.Steps, done)
	}
	return recording, r.trace.disturbance()
}

func (r *Recorder) build(ctx context.Context, objects scenario.Objects) (scenario.Objects, error) {
	r.plane.StopScheduler()
	r.plane.Kubelets.Hold(false)
	if err := r.plane.Reset(ctx); err != nil {
		return nil, err
	}
	if err := r.awaitPolicies(ctx); err != nil {
		return nil, err
	}
	r.hadPolicies = slices.ContainsFunc(objects, func(object cluster.APIObject) bool {
		return cluster.RefOf(object).Kind == cluster.KindAdmissionPolicy
	})
	for _, object := range objects {
		if err := r.plane.Create(ctx, object); err != nil {
			return nil, err
		}
	}
	if err := r.awaitPolicies(ctx); err != nil {
		return nil, err
	}
	if err := errors.Join(r.plane.AwaitIdle(ctx, quiet), r.plane.PlaceWhereAnnotated(ctx)); err != nil {
		return nil, err
	}
	r.plane.Kubelets.Hold(true)
	r.trace.reset()
	return r.objects.list(ctx)
}

// awaitPolicies waits for policies to take effect, or to lose it. No object shows when they do.
func (r *Recorder) awaitPolicies(ctx context.Context) error {
	if !r.hadPolicies {
		return nil
	}
	return r.plane.AwaitIdle(ctx, policyRefresh)
}

func (r *Recorder) carryOut(ctx context.Context, step scenario.Step) (RealStep, error) {
	command, err := r.begin(ctx, step)
	if command != nil {
		defer command.interrupt()
	}
	if err != nil {
		return RealStep{}, err
	}
	done, err := r.finish(ctx, command)
	unreached := command.unreachedNodes()
	if err != nil || len(unreached) == 0 {
		return done, err
	}
	// A preview goes on to the next node, as a drain with a timeout would.
	flags := slices.DeleteFunc(slices.Clone(step.Args), func(arg string) bool { return !strings.HasPrefix(arg, "--") })
	rest, err := r.carryOut(ctx, scenario.Step{Args: slices.Concat([]string{"drain"}, unreached, flags)})
	if rest.Outcome != report.Refused {
		rest.Outcome = done.Outcome
	}
	rest.Output = done.Output + rest.Output
	rest.Events = append(done.Events, rest.Events...)
	return rest, err
}

func (r *Recorder) finish(ctx context.Context, command *command) (done RealStep, err error) {
	round := &round{Recorder: r, command: command}
	if err := round.settle(ctx); err != nil {
		return done, err
	}
	done.Outcome = report.Completed
	done.Events = r.trace.take()
	if command != nil {
		done.Outcome, done.Output = command.outcome()
	}
	done.After, err = r.objects.list(ctx)
	return done, err
}
