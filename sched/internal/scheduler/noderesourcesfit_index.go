package scheduler

import (
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
)

// room is what a node's free resources mean for pods with some requests.
type room struct {
	fits bool
	// score is the weighted sum of the scores for room.
	score int64
}

// requestsIndex names an index that depends on the pod's requests. It is not for a pod that needs devices.
func (c *cycle) requestsIndex(subject string) indexName {
	requests := &c.pod.Spec.Requests
	name := indexName{
		subject:          subject,
		profile:          c.profile,
		requests:         cluster.Sample{MilliCPU: requests.MilliCPU, Memory: requests.Memory},
		ephemeralStorage: requests.EphemeralStorage,
	}
	if len(requests.Extended) > 0 {
		name.detail = fmt.Sprint(requests.Extended)
	}
	return name
}

// needsDevices reports whether the pod's room on a node depends on more than its nodeInfo.
func (c *cycle) needsDevices() bool {
	return c.deviceFilter != nil || (c.resourceFilter != nil && len(c.resourceFilter.served) > 0)
}

// roomGroups returns the nodes grouped by their room for the cycle's pod.
func (c *cycle) roomGroups() []nodeGroup[room] {
	if c.rooms == nil {
		name, scored := c.requestsIndex("room"), requestsForScoring(c.pod.Spec)
		name.scoredRequests = cluster.Sample{MilliCPU: scored.MilliCPU, Memory: scored.Memory}
		c.rooms = groupNodesAtOnce(c.cache, name, c.roomOn)
	}
	return c.rooms
}

func (c *cycle) roomOn(nodes []*nodeInfo) []room {
	rooms := make([]room, len(nodes))
	totals := c.totalScores(nodes, func(p plugin) bool { return p.scoresRoom }, nil)
	for i, n := range nodes {
		if c.resourceFilter == nil || c.resourceFilter.fits(n) {
			rooms[i] = room{fits: true, score: totals[i]}
		}
	}
	return rooms
}

func (f *resourceFilter) split(p *partition) {
	if f.needsDevices() {
		p.separate(p.all)
		return
	}
	for _, group := range f.roomGroups() {
		if !group.key.fits {
			p.splitBy(group.nodes)
		}
	}
}

// splitByShortage divides nodes by which resources they lack. It has to follow split.
func (f *resourceFilter) splitByShortage(p *partition) {
	if len(p.parts) > 0 {
		splitByGroups(p, groupNodes(f.cache, f.requestsIndex("shortage"), f.shortage))
	}
}

// shortage sums up a node's statuses, without their amounts.
func (f *resourceFilter) shortage(n *nodeInfo) (summary string) {
	if f.fits(n) {
		return ""
	}
	for _, s := range f.statuses(n) {
		summary += fmt.Sprintln(s.message, s.unresolvable, s.requiredLocation != nil)
	}
	return summary
}

// afterPreemption is what a node would lack without the pods that the pod could preempt.
type afterPreemption struct {
	hasVictims bool
	shortage   string
}

// groupsAfterPreemption has to follow split, and is not needed if that has left no parts.
func (f *resourceFilter) groupsAfterPreemption() []nodeGroup[afterPreemption] {
	name := f.requestsIndex("shortage after preemption")
	name.priority = f.pod.Priority()
	return groupNodes(f.cache, name, func(n *nodeInfo) afterPreemption {
		victims := f.potentialVictims(n)
		if len(victims) == 0 {
			return afterPreemption{}
		}
		emptied := n.with(cluster.WithoutPods(n.Node, victims), f.rules.Resizes)
		return afterPreemption{hasVictims: true, shortage: f.shortage(emptied)}
	})
}

// nearest returns the first of some nodes that lacks the smallest share of the requests.
func (f *resourceFilter) nearest(nodes nodeSet) (nearest *nodeInfo) {
	requests, least := &f.requests, math.Inf(1)
	others := slices.Clip(requests.Extended)
	if requests.EphemeralStorage > 0 {
		others = append(others, cluster.Amount{Name: corev1.ResourceEphemeralStorage, Value: requests.EphemeralStorage})
	}
	for n := range f.cache.nodes(nodes) {
		share := missingShare(requests.MilliCPU, n.allocatable.MilliCPU-n.requested.MilliCPU) +
			missingShare(requests.Memory, n.allocatable.Memory-n.requested.Memory)
		for _, want := range others {
			share += missingShare(want.Value, n.Allocatable.Get(want.Name)-n.Requested.Get(want.Name))
		}
		if share < least {
			nearest, least = n, share
		}
	}
	return nearest
}

func missingShare(wanted, free int64) float64 {
	if wanted == 0 || wanted <= free {
		return 0
	}
	return float64(wanted-max(0, free)) / float64(wanted)
}
