// Package job is the Job controller. A Job's pods are taken to run for as long as the plan does.
package job

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/controller"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// A Job waits this long after a failure, and twice as long after each further one.
const (
	initialBackoff = 10 * time.Second
	maxBackoff     = 10 * time.Minute
)

const defaultBackoffLimit = 6

// batchPeriod is how long the controller gathers changes to a Job's pods before it acts on them.
const batchPeriod = time.Second

type jobController struct {
	*controller.Context
	queue  *controller.Queue
	states map[cluster.Ref]*jobState
}

// jobState is what the plan has done to a Job.
type jobState struct {
	// disruptions counts the pods that it has lost, and failures those of them that count toward backoffLimit.
	disruptions, failures int32
	backoffEnds           time.Duration
	// failed is empty until the Job has failed.
	failed event.JobFailure
	// noticedAt is when the controller acts on that failure.
	noticedAt time.Duration
	// stopped holds the pods that it has deleted for that.
	stopped []*cluster.Pod
}

// Start starts the controller.
func Start(ctx *controller.Context) {
	c := &jobController{Context: ctx, states: map[cluster.Ref]*jobState{}}
	c.queue = ctx.NewQueue(cluster.KindJob, c.sync)
	ctx.WatchOwnedPods(cluster.KindJob, c.podChanged)
}

func (c *jobController) podChanged(job *cluster.Workload, before, after *cluster.Pod) {
	if helper.StartsTerminating(before, after) && before.Active() {
		c.Engine.Soon(func() { c.countDisruption(job, before) })
	}
	released := after == nil && hungTerminating(c.Engine.Initial(), before)
	if released || controller.MayLeaveOwner(before, after) || (before != nil && c.states[job.Ref()] != nil) {
		c.queue.Add(job.Ref())
	}
}

// hungTerminating reports whether a pod would never have gone without the plan. Its Job may have been waiting for that.
func hungTerminating(initial *cluster.Snapshot, pod *cluster.Pod) bool {
	node := initial.Node(pod.NodeName)
	return pod.Terminating() && (helper.WasStuckTerminating(initial, pod) || (node != nil && helper.IsDown(node)))
}

// countDisruption charges a Job for a pod that someone else has deleted.
func (c *jobController) countDisruption(owner *cluster.Workload, pod *cluster.Pod) {
	termination := c.API.Histories.Of(pod.Key()).LastTermination
	ref := owner.Ref()
	if termination == nil || termination.Intended {
		return
	}
	if c.states[ref] == nil {
		c.states[ref] = &jobState{}
	}
	state := c.states[ref]
	if state.failed != "" {
		return
	}
	state.count(helper.As[*batchv1.Job](owner), termination.Termination)
	if state.failed != "" {
		state.noticedAt = c.Engine.Elapsed() + batchPeriod
		c.Engine.After(batchPeriod, func() { c.queue.Add(ref) })
		return
	}
	backoff := min(maxBackoff, initialBackoff<<min(state.disruptions, 6))
	state.disruptions++
	state.backoffEnds = c.Engine.Elapsed() + backoff
	c.Engine.After(backoff, func() { c.queue.Add(ref) })
}

func (s *jobState) count(job *batchv1.Job, termination event.Termination) {
	action := actionOnDisruption(job, termination)
	switch {
	case action == batchv1.PodFailurePolicyActionFailJob || action == batchv1.PodFailurePolicyActionFailIndex:
		s.failed = event.PodFailurePolicy
	case action == batchv1.PodFailurePolicyActionIgnore:
	case ptr.Deref(job.Spec.BackoffLimitPerIndex, 1) == 0:
		s.failed = event.FailedIndexes
	default:
		s.failures++
		if job.Status.Failed+s.failures > ptr.Deref(job.Spec.BackoffLimit, defaultBackoffLimit) {
			s.failed = event.BackoffLimitExceeded
		}
	}
}

func (c *jobController) sync(owner *cluster.Workload) {
	c.Pods.TakeFailures(owner)
	job := helper.As[*batchv1.Job](owner)
	state := ptr.Deref(c.states[owner.Ref()], jobState{})
	pods := helper.PodsOf(c.Engine.State(), owner)
	active := helper.ActivePods(pods)
	if state.failed != "" {
		if c.Engine.Elapsed() >= state.noticedAt {
			c.failJob(owner, active)
		}
		return
	}
	wanted := podsWanted(job, len(active))
	if len(active) > wanted {
		for _, pod := range c.PodsToDelete(owner, active, len(active)-wanted) {
			c.Pods.DeleteSurplus(pod, event.ScaledDown)
		}
		return
	}
	present := len(active)
	if job.Spec.PodFailurePolicy != nil || ptr.Deref(job.Spec.PodReplacementPolicy, "") == batchv1.Failed {
		// Such a Job replaces a terminating pod only once it has stopped.
		present = len(helper.Filter(pods, func(pod *cluster.Pod) bool { return !pod.Finished() }))
	}
	if c.Engine.Elapsed() >= state.backoffEnds {
		c.Pods.CreateReplicas(owner, max(0, wanted-present))
	}
}

func (c *jobController) failJob(owner *cluster.Workload, active []*cluster.Pod) {
	state := c.states[owner.Ref()]
	state.stopped = append(state.stopped, active...)
	for _, pod := range active {
		c.API.DeletePod(pod, event.Termination{Cause: event.Deleted})
	}
	c.Engine.Record(event.JobFailed{
		Job:          c.API.Histories.WorkloadOfOwner(owner.GetNamespace(), owner.AsOwner()),
		Reason:       state.failed,
		Stopped:      state.stopped,
		BackoffLimit: ptr.Deref(helper.As[*batchv1.Job](owner).Spec.BackoffLimit, defaultBackoffLimit),
	})
}

func podsWanted(job *batchv1.Job, active int) int {
	finished := slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Status == corev1.ConditionTrue && c.Type != batchv1.JobSuspended
	})
	parallelism := int(ptr.Deref(job.Spec.Parallelism, 1))
	switch {
	case ptr.Deref(job.Spec.Suspend, false):
		return 0
	case finished, job.Spec.Completions == nil && job.Status.Succeeded > 0:
		return active
	case job.Spec.Completions == nil:
		return parallelism
	default:
		return max(0, min(parallelism, int(*job.Spec.Completions-job.Status.Succeeded)))
	}
}
