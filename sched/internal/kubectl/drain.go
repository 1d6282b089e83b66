package kubectl

import (
	"slices"
	"time"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/tiebreak"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/plan"
)

// retryInterval is how long kubectl waits after an eviction is refused.
const retryInterval = 5 * time.Second

// drain cordons all its nodes first, and then empties them one by one, whatever became of the last.
// Like kubectl, it also empties a node whose cordon was refused.
func (k *Kubectl) drain(drain plan.Drain) error {
	if err := k.forEachNode(drain.Nodes, k.cordon); err != nil {
		return err
	}
	k.engine.RunNow()
	k.engine.Record(event.DrainStarted{UsesEviction: !drain.DisableEviction})
	for _, name := range k.result.Nodes {
		node := k.engine.Node(name)
		if node == nil { // it has gone meanwhile
			continue
		}
		pods, accepted := k.podsToDrain(node, drain)
		if accepted && k.engine.Err() == nil {
			k.newNodeDrain(name, drain, pods).run()
		}
	}
	return nil
}

// nodeDrain is kubectl at work on one node. It evicts all pods at once, retries those
// that are refused, and waits until they are gone. It does not wait for their replacements.
type nodeDrain struct {
	*Kubectl
	node     string
	options  plan.Drain
	pods     []*cluster.Pod
	started  time.Time
	deadline time.Duration
	// latestStart is how late the drain of this node could have begun.
	latestStart time.Duration
	// refusals holds the latest refusal of each pod that has not been evicted.
	refusals map[cluster.Key]*event.EvictionRefusal
}

func (k *Kubectl) newNodeDrain(node string, options plan.Drain, pods []*cluster.Pod) *nodeDrain {
	d := &nodeDrain{
		Kubectl:     k,
		node:        node,
		latestStart: k.engine.Latest(),
		options:     options,
		pods:        pods,
		started:     k.engine.Now(),
		deadline:    engine.Never,
		refusals:    map[cluster.Key]*event.EvictionRefusal{},
	}
	if options.Timeout > 0 {
		d.deadline = k.engine.DeadlineIn(options.Timeout)
	}
	return d
}

func (d *nodeDrain) run() {
	d.engine.OrderRace(tiebreak.Evictions, d.pods)
	d.evictWithRetries()
	d.engine.RunUntil(d.deadline, d.nothingToWaitFor)
	timedOut := d.options.Timeout > 0 && !d.nothingToWaitFor() && (d.engine.Busy() || d.retryWouldHelp())
	stillWaiting := false
	for _, pod := range d.remaining() {
		if !d.skipsWaitingFor(pod, timedOut) {
			stillWaiting = stillWaiting || !d.hasFailed(pod)
			d.giveUpOn(pod, timedOut)
		}
	}
	if stillWaiting && d.options.Timeout > 0 {
		d.engine.RunTo(d.deadline)
	}
	d.noteLatestEnd(stillWaiting)
}

// noteLatestEnd works out how long the node could take at worst.
func (d *nodeDrain) noteLatestEnd(blocked bool) {
	var atMost time.Duration
	for _, pod := range d.pods {
		atMost = max(atMost, d.latest.gone[pod.Key()]-d.latestStart)
	}
	d.engine.NoSoonerThan(d.latestStart + d.limitToTimeout(atMost, d.options.Timeout, blocked, d.node))
}

// hasFailed reports whether a pod's eviction has ended with an error that kubectl does not retry.
func (d *nodeDrain) hasFailed(pod *cluster.Pod) bool {
	refusal := d.refusals[pod.Key()]
	return refusal != nil && !refusal.Retryable()
}

// remaining returns the present state of the pods that are still there.
func (d *nodeDrain) remaining() []*cluster.Pod {
	var pods []*cluster.Pod
	for _, listed := range d.pods {
		if pod := d.engine.Current(listed); pod != nil {
			pods = append(pods, pod)
		}
	}
	return pods
}

func (d *nodeDrain) nothingToWaitFor() bool {
	return !slices.ContainsFunc(d.pods, func(pod *cluster.Pod) bool {
		return d.engine.Current(pod) != nil && !d.hasFailed(pod)
	})
}

// evictWithRetries returns once no eviction is left to retry, or no retry could succeed in time.
func (d *nodeDrain) evictWithRetries() {
	pods := d.pods
	for attempt := 1; d.engine.Err() == nil; attempt++ {
		started, writes := d.engine.Elapsed(), d.engine.Writes()
		pods = d.evictAll(pods)
		if len(pods) == 0 {
			return
		}
		d.engine.RunNow()
		next := started + retryInterval
		if attempt > 1 && d.engine.Writes() == writes {
			// Nothing has changed, so skip the retries before the next thing that will happen.
			due, pending := d.engine.NextTimer()
			if !pending {
				return
			}
			next = started + helper.RoundUp(due-started, retryInterval)
		}
		if next > d.deadline {
			return
		}
		d.engine.RunUntil(next, d.nothingToWaitFor)
		if d.nothingToWaitFor() {
			return
		}
		d.engine.RunTo(next)
	}
}

// evictAll returns the pods whose eviction is to be retried.
func (d *nodeDrain) evictAll(pods []*cluster.Pod) (retry []*cluster.Pod) {
	for _, listed := range pods {
		pod := d.engine.Current(listed)
		if pod == nil {
			continue
		}
		var refusal *event.EvictionRefusal
		d.engine.WithLatest(max(d.latestStart, d.latestEviction(pod)), func() { refusal = d.evict(pod) })
		if refusal == nil {
			delete(d.refusals, pod.Key())
			continue
		}
		if d.refusals[pod.Key()] == nil {
			d.engine.Record(event.EvictionRefused{Pod: pod, Refusal: refusal})
		}
		d.refusals[pod.Key()] = refusal
		if refusal.Retryable() {
			retry = append(retry, pod)
		}
	}
	return retry
}

func (d *nodeDrain) evict(pod *cluster.Pod) *event.EvictionRefusal {
	grace := helper.GracePeriod(pod)
	if d.options.GracePeriod != nil {
		grace = helper.RoundUp(*d.options.GracePeriod, time.Second)
	}
	why := event.Termination{Cause: event.Evicted, Forced: d.options.Force, EvictionDisabled: d.options.DisableEviction}
	if d.options.DisableEviction {
		d.api.DeletePodWithin(pod, grace, why)
		return nil
	}
	return d.api.Evict(pod, grace, why)
}

func (d *nodeDrain) retryWouldHelp() bool {
	return slices.ContainsFunc(d.remaining(), func(pod *cluster.Pod) bool {
		refusal := d.refusals[pod.Key()]
		return refusal != nil && len(refusal.PDBs) == 1 && d.api.PDBStatus(refusal.PDBs[0]).Allowed > 0
	})
}

// skipsWaitingFor is --skip-wait-for-delete-timeout, which kubectl also applies while it waits.
func (d *nodeDrain) skipsWaitingFor(pod *cluster.Pod, timedOut bool) bool {
	if d.options.SkipWaitForDelete <= 0 || !pod.Terminating() || timedOut {
		return false
	}
	skippedAt := pod.Deleted.Add(d.options.SkipWaitForDelete)
	return d.options.Timeout == 0 || skippedAt.Before(d.started.Add(d.options.Timeout))
}

func (d *nodeDrain) giveUpOn(pod *cluster.Pod, timedOut bool) {
	blocked := event.RemovalBlocked{Pod: pod}
	if timedOut {
		blocked.ExpiredTimeout = d.options.Timeout
	}
	refusal := d.refusals[pod.Key()]
	if refusal == nil || pod.Terminating() {
		d.block("error when waiting for pod %q in namespace %q to terminate", pod.Name, pod.Namespace)
	} else {
		d.block("error when evicting pods/%q -n %q: %s", pod.Name, pod.Namespace, refusal.Message)
		blocked.Refusal = refusal
		if len(refusal.PDBs) == 1 {
			blocked.PDBStatus = d.api.PDBStatus(refusal.PDBs[0])
		}
	}
	d.engine.Record(blocked)
}
