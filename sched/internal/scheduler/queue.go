package scheduler

import (
	"cmp"
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/tiebreak"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// queue is the scheduling queue. Active pods are tried in the next round. Unschedulable
// ones wait, with those that failed alike, until something changes that could help them.
type queue struct {
	active   []queuedPod
	failures []*failure
	byCause  map[failureCause]*failure
	retry    retryScope
	// added counts the pods that have been queued.
	added int
}

type queuedPod struct {
	key cluster.Key
	// sequence stands for the time at which the pod was first queued.
	sequence int
}

// batch is a turn in a round. It is one pod, or many that last failed alike and go in a row.
type batch struct {
	pods []queuedPod
	// cause is that of their last failure, if there are many.
	cause *failureCause
}

// maxUnbatchedPods is the most pods that failed alike, and still each get a turn of their own.
const maxUnbatchedPods = 64

// retryScope says which unschedulable pods the next round tries again.
type retryScope uint8

const (
	retryNone retryScope = iota
	retryInterPod
	retryAll
)

func (q *queue) newEntry(pod *cluster.Pod) queuedPod {
	q.added++
	return queuedPod{key: pod.Key(), sequence: q.added}
}

// addUnschedulable puts pods with the others that failed for the same cause.
func (q *queue) addUnschedulable(f failure, pods []queuedPod) {
	if known := q.byCause[f.cause]; known != nil {
		if len(pods) > maxUnbatchedPods && len(pods) > len(known.pods) { // so as not to copy many for the sake of few
			known.pods, pods = pods, known.pods
		}
		known.pods = append(known.pods, pods...)
		known.retriedOn = min(known.retriedOn, f.retriedOn)
		known.local = known.local && f.local
		return
	}
	if q.byCause == nil {
		q.byCause = map[failureCause]*failure{}
	}
	f.pods = pods
	q.byCause[f.cause] = &f
	q.failures = append(q.failures, &f)
}

// retryScopeOf is the queueing hint for a change to a pod. Either side may be nil.
func retryScopeOf(before, after *cluster.Pod) retryScope {
	switch {
	case before == nil:
		return retryInterPod
	case after == nil:
		return retryAll
	case helper.IsBinding(before, after) && before.NominatedNode == "":
		return retryInterPod
	case before.Finished() != after.Finished(), before.Spec != after.Spec, before.Labels != after.Labels:
		return retryAll
	case before.NominatedNode != "" && before.NominatedNode != after.NominatedNode:
		return retryAll
	case before.Terminating() != after.Terminating():
		return retryInterPod
	default:
		return retryNone
	}
}

// takeDue returns the turns of the next round, in order of priority and then of age.
func (c *Component) takeDue() []batch {
	q := &c.queue
	due, scope := appendSingly(nil, q.active), q.retry
	q.active, q.retry = nil, retryNone
	_, retriesAll := c.engine.TieBreaker().(tiebreak.Retrier)
	if retriesAll && len(due) > 0 {
		scope = retryAll
	}
	if scope == retryNone {
		return prioritySort(c.engine, due)
	}
	q.failures = slices.DeleteFunc(q.failures, func(f *failure) bool {
		if scope < f.retriedOn || c.stillFails(f) {
			return false
		}
		delete(q.byCause, f.cause)
		if len(f.pods) > maxUnbatchedPods && !retriesAll {
			due = append(due, batch{pods: f.pods, cause: &f.cause})
		} else {
			due = appendSingly(due, f.pods)
		}
		return true
	})
	return prioritySort(c.engine, due)
}

func appendSingly(batches []batch, pods []queuedPod) []batch {
	for single := range slices.Chunk(pods, 1) {
		batches = append(batches, batch{pods: single})
	}
	return batches
}

// prioritySort also drops the pods that no longer wait for a node, and those that are listed twice.
func prioritySort(e *engine.Engine, due []batch) []batch {
	if len(due) == 0 {
		return nil
	}
	slices.SortFunc(due, func(a, b batch) int { return cmp.Compare(a.pods[0].sequence, b.pods[0].sequence) })
	byFirstPod := make(map[*cluster.Pod]batch, len(due))
	pods := make([]*cluster.Pod, 0, len(due))
	for _, b := range due {
		for ; len(b.pods) > 0; b.pods = b.pods[1:] {
			pod := e.Pod(b.pods[0].key)
			if _, listed := byFirstPod[pod]; isWaiting(pod) && !listed {
				pods = append(pods, pod)
				byFirstPod[pod] = b
				break
			}
		}
	}
	slices.SortStableFunc(pods, func(a, b *cluster.Pod) int { return cmp.Compare(b.Priority(), a.Priority()) })
	for start, end := 0, 0; start < len(pods); start = end {
		for end < len(pods) && pods[end].Priority() == pods[start].Priority() {
			end++
		}
		e.OrderRace(tiebreak.Queue, pods[start:end])
	}
	sorted := due[:0]
	for _, pod := range pods {
		sorted = append(sorted, byFirstPod[pod])
	}
	return sorted
}

func isWaiting(pod *cluster.Pod) bool { return pod != nil && pod.NodeName == "" && pod.Active() }
