package scheduler

import (
	"cmp"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
)

// Candidate is a node on which the pod would fit without the victims. Do not modify it.
type Candidate struct {
	Node    string
	Victims []*cluster.Pod
	rank    rank
}

// rank holds what upstream's pickOneNodeForPreemption compares, in its order. Less is better.
type rank [5]int64

func (r rank) beats(other rank) bool { return slices.Compare(r[:], other[:]) < 0 }

// Allowance says how many disruptions a PDB allows now.
type Allowance func(*cluster.PDB) int32

// ReportedAllowance goes by a PDB's status.
func ReportedAllowance(pdb *cluster.PDB) int32 { return pdb.Status.DisruptionsAllowed }

// Preempt returns one of the best nodes on which preemption would let the pod fit, or nil.
func (a Attempt) Preempt(allowance Allowance) *Candidate {
	p := a.cycle.preempt(allowance)
	if p.best.isEmpty() {
		return nil
	}
	return p.on(a.cycle.cache.nth(p.best, 0))
}

func (c *cycle) mayPreempt() bool {
	return c.preFilterStatus == nil && c.profile.hasPreemption &&
		c.cluster.HasPriorityBelow(c.pod.Priority()) && c.whyNotEligibleToPreempt() == ""
}

// candidateOn returns nil if preemption does not help on the node.
func (c *cycle) candidateOn(n *nodeInfo, allowance Allowance) *Candidate {
	potentialVictims := c.potentialVictims(n)
	if len(potentialVictims) == 0 {
		return nil
	}
	candidate := c.selectVictimsOnNode(n, potentialVictims, allowance)
	if candidate == nil || !c.preemptionMightHelp(n) {
		return nil
	}
	return candidate
}

// AwaitsVictims reports whether the pod is waiting for lower-priority pods to
// terminate on its nominated node. If so, it keeps its nomination.
func (a Attempt) AwaitsVictims() bool {
	c := a.cycle
	n := c.cache.byName(c.pod.NominatedNode)
	if n == nil || !c.preemptionMightHelp(n) {
		return false
	}
	return slices.ContainsFunc(c.potentialVictims(n), (*cluster.Pod).Terminating)
}

// whyNotEligibleToPreempt returns kube-scheduler's reason why the pod may not preempt, or "".
func (c *cycle) whyNotEligibleToPreempt() string {
	if policy := c.pod.Spec.PreemptionPolicy; policy != nil && *policy == corev1.PreemptNever {
		return "not eligible due to preemptionPolicy=Never."
	}
	if (Attempt{cycle: c}).AwaitsVictims() {
		return "not eligible due to a terminating pod on the nominated node."
	}
	return ""
}

func (c *cycle) preemptionMightHelp(n *nodeInfo) bool {
	_, statuses := c.runFiltersWithNominatedPods(n, true)
	return !isUnresolvable(statuses)
}

func isUnresolvable(statuses []status) bool {
	return slices.ContainsFunc(statuses, func(s status) bool { return s.unresolvable })
}

// potentialVictims returns the node's pods that have a lower priority than the pod.
func (c *cycle) potentialVictims(n *nodeInfo) []*cluster.Pod {
	var potentialVictims []*cluster.Pod
	priority := c.pod.Priority()
	for _, pod := range n.Pods {
		if pod.Priority() < priority && !pod.Finished() {
			potentialVictims = append(potentialVictims, pod)
		}
	}
	return potentialVictims
}

// statusesWithout returns why the pod would not fit a node even without these pods.
func (c *cycle) statusesWithout(n *nodeInfo, pods []*cluster.Pod) []status {
	trial := c.removePods(n, pods...)
	_, statuses := c.runFiltersWithNominatedPods(trial, true)
	c.restoreFilters(n, pods)
	return statuses
}

// fitsWithout reports whether the pod would fit a node without these pods.
func (c *cycle) fitsWithout(n *nodeInfo, pods []*cluster.Pod) bool {
	trial := c.removePods(n, pods...)
	defer c.restoreFilters(n, pods)
	return c.fits(trial)
}

// selectVictimsOnNode removes every potential victim, and then adds back as many as it can: first those
// that would violate a PDB, and the more important first. It returns nil if that needs no victim, or does not help.
func (c *cycle) selectVictimsOnNode(n *nodeInfo, potentialVictims []*cluster.Pod, allowance Allowance) *Candidate {
	trial := c.removePods(n, potentialVictims...)
	if !c.fits(trial) {
		c.restoreFilters(n, potentialVictims)
		return nil
	}
	slices.SortStableFunc(potentialVictims, moreImportantFirst)
	violating, nonViolating := c.splitByPDBViolation(potentialVictims, allowance)
	var victims []*cluster.Pod
	pdbViolations := 0
	for i, pod := range slices.Concat(violating, nonViolating) {
		if reprieved := c.addPods(trial, pod); c.fits(reprieved) {
			trial = reprieved
			continue
		}
		c.runPreFilterExtensions(pod, n, -1)
		victims = append(victims, pod)
		if i < len(violating) {
			pdbViolations++
		}
	}
	c.restoreFilters(n, victims)
	if len(victims) == 0 {
		return nil
	}
	if c.rules.SortsVictims {
		slices.SortStableFunc(victims, moreImportantFirst)
	}
	return &Candidate{Node: n.Name, Victims: victims, rank: rankOf(victims, pdbViolations)}
}

// splitByPDBViolation counts each pod in turn against its PDBs. Unlike an eviction,
// it ignores readiness, pods without labels and PDBs with an empty selector.
func (c *cycle) splitByPDBViolation(pods []*cluster.Pod, allowance Allowance) (violating, nonViolating []*cluster.Pod) {
	if c.cluster.PDBs().Len() == 0 {
		return nil, pods
	}
	disruptions := map[*cluster.PDB]int32{}
	for _, pod := range pods {
		violates := false
		for _, pdb := range c.cluster.PDBsOf(pod) {
			if len(pod.Labels.Set) > 0 && !pdb.Selector.Empty() {
				disruptions[pdb]++
				violates = violates || disruptions[pdb] > allowance(pdb)
			}
		}
		if violates {
			violating = append(violating, pod)
		} else {
			nonViolating = append(nonViolating, pod)
		}
	}
	return violating, nonViolating
}

func moreImportantFirst(a, b *cluster.Pod) int {
	return cmp.Or(cmp.Compare(b.Priority(), a.Priority()), cmp.Compare(startTime(a), startTime(b)))
}

// startTime returns when a pod started, in seconds. One that has not started counts as the youngest.
func startTime(pod *cluster.Pod) int64 {
	if pod.Started.IsZero() {
		return math.MaxInt64
	}
	return pod.Started.Truncate(time.Second).Unix()
}

func rankOf(victims []*cluster.Pod, pdbViolations int) rank {
	return rank{
		int64(pdbViolations),
		int64(victims[0].Priority()),
		prioritySum(victims),
		int64(len(victims)),
		-startTime(slices.MinFunc(victims, moreImportantFirst)), // the later is better
	}
}

// prioritySum shifts priorities above zero, so that more victims never sum to less.
func prioritySum(pods []*cluster.Pod) int64 {
	var sum int64
	for _, pod := range pods {
		sum += int64(pod.Priority()) - math.MinInt32
	}
	return sum
}
