package scheduler

import (
	"maps"
	"slices"
	"strings"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

type nodeAffinityFilter struct {
	*cycle
	splitsByMatch
}

func preFilterNodeAffinity(c *cycle) filter {
	podSelectsNodes := len(c.pod.Spec.NodeSelector) > 0 || helper.RequiredNodesOf(c.pod.Spec) != nil
	if !podSelectsNodes && c.profile.addedRequired == nil {
		return nil
	}
	names, named := helper.NamedNodes(c.pod.Spec)
	if named && len(names) == 0 {
		c.reject("pod affinity terms conflict", "its node affinity names nodes in a way that none can match")
	} else if named {
		c.restrictToNodes(names)
	}
	return nodeAffinityFilter{cycle: c}
}

func (f nodeAffinityFilter) fits(n *nodeInfo) bool {
	return f.profileAllows(n) && f.matcher.selects(n)
}

func (f nodeAffinityFilter) profileAllows(n *nodeInfo) bool { return f.matcher.match(n).allowed }

func (f nodeAffinityFilter) statuses(n *nodeInfo) []status {
	var statuses []status
	if !f.profileAllows(n) {
		statuses = append(statuses, status{
			message:      "node(s) didn't match scheduler-enforced node affinity",
			unresolvable: true,
			distance:     distanceLabels,
			brief:        "profile's affinity",
			detail:       func() string { return "is outside the nodes that its scheduler's profile allows" },
		})
	}
	if !f.matcher.selects(n) {
		statuses = append(statuses, status{
			message:      "node(s) didn't match Pod's node affinity/selector",
			unresolvable: true,
			unreported:   len(statuses) > 0,
			distance:     distanceLabels,
			brief:        "node affinity",
			detail:       func() string { return describeNodeMismatch(f.pod.Spec, n.Node.Node) },
			requiredLocation: func() string {
				return "it must run on a node with " + describeRequiredNodes(f.pod.Spec)
			},
		})
	}
	return statuses
}

func describeRequiredNodes(spec *cluster.PodSpec) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		parts = append(parts, key+"="+spec.NodeSelector[key])
	}
	if required := helper.RequiredNodesOf(spec); required != nil {
		parts = append(parts, describeNodeSelector(required))
	}
	return strings.Join(parts, " and ")
}

func scoreNodeAffinity(c *cycle, nodes []*nodeInfo, scores []int64) bool {
	if c.matcher.preferred == nil {
		return false
	}
	for i, n := range nodes {
		scores[i] = c.matcher.match(n).preference
	}
	scaleToMax(scores)
	return true
}
