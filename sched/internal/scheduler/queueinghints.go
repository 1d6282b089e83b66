package scheduler

import (
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
)

// A pod without inter-pod constraints that fits nowhere can be helped only by a node that changes. So like
// upstream's queueing hints, the scheduler looks at just those nodes, once for all the pods that failed alike.

// changeLog lists what has changed in ways that could let a pod in.
type changeLog struct {
	// nodes names the nodes that have changed or gained room, in order.
	nodes []string
	// others counts the changes that may concern any node.
	others int
}

// logPodChange is for a change that is a reason to retry all pods. before is not nil.
func (l *changeLog) logPodChange(before, after *cluster.Pod) {
	switch {
	case before.NodeName != "":
		l.nodes = append(l.nodes, before.NodeName)
	case after != nil && before.NominatedNode != "" && before.Spec == after.Spec:
		l.nodes = append(l.nodes, before.NominatedNode)
	default: // a waiting pod is gone or has changed, so it may no longer belong to its failure
		l.others++
	}
}

// failure is some pods that fitted no node, and could not preempt.
type failure struct {
	cause   failureCause
	pods    []queuedPod
	example *cluster.Pod
	// retriedOn is the least scope that makes them due.
	retriedOn retryScope
	// local is set if only a change to a node can let them onto it.
	local bool
	// seenNodes and seenOthers say how much of the changeLog is known not to help.
	seenNodes, seenOthers int
}

// failureCause is what the pods of a failure share: needs that no node meets, or else their class.
type failureCause struct {
	needs indexName
	class equivalenceClass
}

func (c failureCause) isUnmetNeeds() bool { return c.needs.subject != "" }

// ownFailure returns a failure that no other pod shares.
func ownFailure(pod *cluster.Pod, retriedOn retryScope) failure {
	class := equivalenceClass{namespace: pod.Namespace, name: pod.Name}
	return failure{cause: failureCause{class: class}, example: pod, retriedOn: retriedOn}
}

// failure is for a pod that has found no node and no victims. It ends the attempt.
func (a Attempt) failure(allowance Allowance) failure {
	c := a.cycle
	f := failure{cause: failureCause{class: equivalenceClassOf(c.pod)}, example: c.pod, retriedOn: a.retriedOn()}
	if c.preFilterStatus != nil || c.deviceFilter != nil || c.pod.NominatedNode != "" {
		return f
	}
	f.local = f.retriedOn == retryAll
	if dropped := c.keepDescribedFilters(); dropped {
		if !c.feasible().isEmpty() || !c.preempt(allowance).possible.isEmpty() {
			return f
		}
	}
	needs, _ := c.needs()
	return failure{cause: failureCause{needs: needs}, example: c.pod, retriedOn: retryAll, local: true}
}

// retriedOn is retryInterPod if a pod that comes or goes on one node can make room for this pod on another.
func (a Attempt) retriedOn() retryScope {
	for _, f := range a.cycle.filters {
		if _, looksAtOtherNodes := f.filter.(preFilterExtensions); looksAtOtherNodes {
			return retryInterPod
		}
	}
	return retryAll
}

// keepDescribedFilters drops the filters that are not part of a pod's needs, and reports whether there were any.
func (c *cycle) keepDescribedFilters() (dropped bool) {
	before := len(c.filters)
	c.filters = slices.DeleteFunc(c.filters, func(f namedFilter) bool {
		_, described := f.needs()
		return !described
	})
	return len(c.filters) < before
}

// stillFails reports whether it is no use to try the pods of a failure.
func (c *Component) stillFails(f *failure) bool {
	if !f.local || f.seenOthers != c.changes.others {
		return false
	}
	if f.seenNodes == len(c.changes.nodes) {
		return true
	}
	cycle := c.newCycle(f.example)
	if f.cause.isUnmetNeeds() { // what else holds the example back need not hold the others
		cycle.keepDescribedFilters()
	}
	mayPreempt := cycle.mayPreempt()
	for _, name := range slices.Compact(slices.Sorted(slices.Values(c.changes.nodes[f.seenNodes:]))) {
		n := c.cache.byName(name)
		if n != nil && (cycle.fits(n) || (mayPreempt && cycle.fitsWithout(n, cycle.potentialVictims(n)))) {
			return false
		}
	}
	f.seenNodes = len(c.changes.nodes)
	return true
}
