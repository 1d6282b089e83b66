package scheduler

import (
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/tiebreak"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
)

// round is one pass over the pods that are due, each of which is tried once.
type round struct {
	remaining []batch
	// failed holds how each class of pods last failed. Until the next write, all its pods fail so.
	failed map[equivalenceClass]failedAttempt
	// disruptionsAllowed holds what each PDB allowed when the round first preempted. The real
	// scheduler is on to its next pod before the disruption controller has counted a victim.
	disruptionsAllowed map[*cluster.PDB]int32
	// binding is set while the round is paused for other components to finish a pod's reservations.
	binding *binding
}

type failedAttempt struct {
	// writes is the engine's count at the time.
	writes  int
	failure failure
}

// binding is a pod whose node has been chosen.
type binding struct {
	entry         queuedPod
	node          string
	feasibleNodes int
	reservations  []reservation
	// retry is what the queue was going to retry before the reservations were made.
	retry retryScope
}

func (c *Component) runRound() {
	if paused := c.round.binding; paused != nil {
		c.round.binding = nil
		c.finishBinding(paused)
	} else {
		c.round = round{remaining: c.takeDue()}
	}
	for len(c.round.remaining) > 0 && c.round.binding == nil && c.engine.Err() == nil {
		next := &c.round.remaining[0]
		next.pods = next.pods[c.scheduleFirstOf(*next):]
		if len(next.pods) == 0 {
			c.round.remaining = c.round.remaining[1:]
		}
	}
	if c.round.binding != nil || len(c.queue.active) > 0 || c.queue.retry != retryNone {
		c.work.Add(struct{}{})
	}
}

// scheduleFirstOf returns how many of a batch's pods it has dealt with: all, if the first fails as they did before.
func (c *Component) scheduleFirstOf(b batch) int {
	entry := b.pods[0]
	pod := c.engine.Pod(entry.key)
	if !isWaiting(pod) {
		return 1
	}
	f, failed := c.scheduleOne(entry, pod)
	if !failed {
		return 1
	}
	pods := b.pods[:1:1]
	if b.cause != nil && *b.cause == f.cause {
		pods = b.pods
	}
	c.markUnschedulable(f, pods, pod)
	return len(pods)
}

// scheduleOne reports whether the pod is to be marked as unschedulable, and why.
func (c *Component) scheduleOne(entry queuedPod, pod *cluster.Pod) (f failure, failed bool) {
	if reason := c.unknownReason(c.engine.Initial(), pod); reason != "" {
		c.markUnknown(entry, pod, reason)
		return f, false
	}
	if c.AwaitedClaim(pod) != "" {
		return ownFailure(pod, retryAll), true
	}
	if retrier, ok := c.engine.TieBreaker().(tiebreak.Retrier); ok && retrier.BacksOff(c.cluster, pod) {
		return ownFailure(pod, retryInterPod), true // so that any other pod's binding ends the back-off
	}
	class, writes := equivalenceClassOf(pod), c.engine.Writes()
	if last, failed := c.round.failed[class]; failed && last.writes == writes {
		return last.failure, true
	}
	attempt := c.Try(pod)
	delete(c.bindErrors, pod.Key())
	if reason := attempt.Inconclusive(); reason != "" {
		c.markUnknown(entry, pod, reason)
		return f, false
	}
	c.recordMissingDeviceKinds(pod, attempt)
	if !attempt.feasible.isEmpty() {
		if err := c.api.AdmitBinding(pod); err != nil {
			c.bindErrors[pod.Key()] = err
			return ownFailure(pod, retryAll), true
		}
		c.startBinding(entry, pod, attempt)
		return f, false
	}
	if deallocated := attempt.deallocate(c.engine); !deallocated {
		c.preempt(pod, attempt)
	}
	if c.engine.Writes() != writes {
		return ownFailure(pod, attempt.retriedOn()), true
	}
	f = attempt.failure(c.disruptionsAllowed)
	if c.round.failed == nil {
		c.round.failed = map[equivalenceClass]failedAttempt{}
	}
	c.round.failed[class] = failedAttempt{writes: writes, failure: f}
	return f, true
}

func (c *Component) markUnknown(entry queuedPod, pod *cluster.Pod, reason string) {
	c.queue.addUnschedulable(ownFailure(pod, retryAll), []queuedPod{entry})
	c.engine.Record(event.SchedulingUnknown{Pod: pod, Reason: reason})
}

// markUnschedulable is for some pods, of which the first has just been tried.
func (c *Component) markUnschedulable(f failure, pods []queuedPod, first *cluster.Pod) {
	f.seenNodes, f.seenOthers = len(c.changes.nodes), c.changes.others
	c.queue.addUnschedulable(f, pods)
	c.engine.Record(event.FailedScheduling{Pod: first})
}

// startBinding chooses a node and runs the Reserve plugins. If they reserve anything, the round pauses.
func (c *Component) startBinding(entry queuedPod, pod *cluster.Pod, attempt Attempt) {
	choice := tiebreak.Choice{
		Purpose:  tiebreak.Binding,
		Pod:      pod,
		Best:     nodeList{c.cache, attempt.cycle.best(attempt.feasible)},
		Possible: nodeList{c.cache, attempt.feasible},
	}
	b := binding{entry: entry, node: c.engine.ChooseNode(choice, pod.Name), feasibleNodes: attempt.FeasibleCount()}
	b.retry = c.queue.retry
	b.reservations = attempt.reserve(c.engine, b.node)
	if len(b.reservations) == 0 {
		c.bind(pod, &b)
	} else {
		c.round.binding = new(b)
	}
}

// finishBinding binds the pod if it still waits and all that it reserved is ready. Otherwise it runs Unreserve.
func (c *Component) finishBinding(b *binding) {
	pod := c.engine.Pod(b.entry.key)
	notReady := func(r reservation) bool { return !r.ready(c.cluster) }
	if isWaiting(pod) && !slices.ContainsFunc(b.reservations, notReady) {
		c.bind(pod, b)
		return
	}
	for _, r := range slices.Backward(b.reservations) {
		r.unreserve(c.engine)
	}
	c.queue.retry = b.retry // the scheduler's own writes are no reason to try the same again
	if isWaiting(pod) {
		c.markUnschedulable(ownFailure(pod, retryAll), []queuedPod{b.entry}, pod)
	}
}

func (c *Component) bind(pod *cluster.Pod, b *binding) {
	bound := c.engine.UpdatePod(pod, func(p *cluster.Pod) {
		p.NodeName = b.node
		p.Labels = c.api.LabelsOnceBound(pod, b.node)
		p.NominatedNode = ""
		p.Message = ""
	})
	c.engine.Record(event.Scheduled{Pod: bound, FeasibleNodes: b.feasibleNodes})
}

// preempt only nominates the pod. It is scheduled like any other once its victims are gone.
func (c *Component) preempt(pod *cluster.Pod, attempt Attempt) {
	candidates := attempt.cycle.preempt(c.disruptionsAllowed)
	if candidates.possible.isEmpty() {
		if pod.NominatedNode != "" && !attempt.AwaitsVictims() {
			c.nominate(pod, "")
		}
		return
	}
	choice := tiebreak.Choice{
		Purpose:  tiebreak.Preemption,
		Pod:      pod,
		Best:     nodeList{c.cache, candidates.best},
		Possible: nodeList{c.cache, candidates.possible},
	}
	chosen := candidates.on(c.cache.byName(c.engine.ChooseNode(choice, pod.Name)))
	c.engine.Missing(cluster.KindPDB, event.Useful)
	c.nominate(pod, chosen.Node)
	c.engine.Record(event.Nominated{Pod: pod, Node: chosen.Node})
	for _, victim := range chosen.Victims {
		c.api.DeletePod(victim, event.Termination{Cause: event.Preempted, Preemptor: pod})
	}
	for _, other := range c.nominated[chosen.Node] {
		if other.Priority() < pod.Priority() {
			c.nominate(other, "")
		}
	}
}

func (c *Component) disruptionsAllowed(pdb *cluster.PDB) int32 {
	if c.round.disruptionsAllowed == nil {
		c.round.disruptionsAllowed = map[*cluster.PDB]int32{}
	}
	if _, known := c.round.disruptionsAllowed[pdb]; !known {
		c.round.disruptionsAllowed[pdb] = c.api.PDBStatus(pdb).Allowed
	}
	return c.round.disruptionsAllowed[pdb]
}

func (c *Component) nominate(pod *cluster.Pod, node string) {
	c.engine.UpdatePod(pod, func(p *cluster.Pod) { p.NominatedNode = node })
}
