package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/foredrain/foredrain/sched/internal/helper"
)

// Reason says in one plain sentence, with the numbers, why a pod fits nowhere.
func (a Attempt) Reason() string {
	c := a.cycle
	switch {
	case c.preFilterStatus != nil:
		return c.preFilterStatus.detail()
	case c.cache.present.isEmpty():
		return "the cluster has no nodes"
	}
	var misses []diagnosis
	for _, part := range c.rejectedAlike() {
		if d := c.diagnose(part.example); len(d.statuses) > 0 {
			d.alike = part.count()
			misses = append(misses, d)
		}
	}
	if len(misses) == 0 {
		return "no node is named as its volume or affinity requires"
	}
	if rule := hardestLocationRule(misses); rule != nil {
		there := helper.Filter(misses, func(d diagnosis) bool { return !d.breaksLocationRule(rule.plugin) })
		return describeMissesAt(rule.requiredLocation(), there)
	}
	nearest, inService := nearestOf(misses), helper.Filter(misses, diagnosis.inService)
	if nearest.inService() || len(inService) == 0 {
		return fmt.Sprintf("no node takes it: the nearest, %s, %s", nearest.node.Name, nearest.details())
	}
	other := nearestOf(inService)
	return fmt.Sprintf("no node takes it: the nearest in service, %s, %s", other.node.Name, other.details())
}

func nearestOf(misses []diagnosis) diagnosis {
	return slices.MinFunc(misses, func(a, b diagnosis) int { return cmp.Compare(a.distance, b.distance) })
}

// inService is false for a node that is cordoned or down. Whoever drains a node
// knows why that one does not take the pod, and wants to know why the others do not.
func (d diagnosis) inService() bool { return !d.node.Spec.Unschedulable && !helper.IsDown(d.node.Node) }

// hardestLocationRule returns, of the rules that tie the pod to some nodes, the one that is hardest to change, or nil.
func hardestLocationRule(misses []diagnosis) *status {
	var hardest *status
	for _, d := range misses {
		for i, s := range d.statuses {
			if s.requiredLocation != nil && (hardest == nil || s.distance > hardest.distance) {
				hardest = &d.statuses[i]
			}
		}
	}
	return hardest
}

func (d diagnosis) breaksLocationRule(plugin PluginName) bool {
	isRule := func(s status) bool { return s.plugin == plugin && s.requiredLocation != nil }
	return slices.ContainsFunc(d.statuses, isRule)
}

// describeMissesAt says where the pod has to run, and why the nodes there do not take it.
func describeMissesAt(location string, there []diagnosis) string {
	if len(there) == 0 {
		return location + ", and no such node is available"
	}
	nearest, inService := nearestOf(there), helper.Filter(there, diagnosis.inService)
	switch {
	case !nearest.inService() && len(inService) > 0:
		which := "the nearest other node there"
		if len(there) == 2 && there[0].alike+there[1].alike == 2 {
			which = "the other node there"
		}
		other := nearestOf(inService)
		return fmt.Sprintf("%s, and %s, %s, %s", location, other.node.Name, which, other.details())
	case strings.HasSuffix(location, " on "+nearest.node.Name): // do not name the node twice
		return location + ", which " + nearest.details()
	default:
		return fmt.Sprintf("%s, where %s %s", location, nearest.node.Name, nearest.details())
	}
}

// details lists the node's first few problems, and counts the rest.
func (d diagnosis) details() string {
	var details []string
	for _, s := range d.statuses {
		// Two pods with anti-affinity to each other give two statuses that say the same.
		repeated := s.unreported && s.plugin == pluginPodAffinity
		if s.distance > 0 && !repeated {
			details = append(details, s.detail())
		}
	}
	const maxDetails = 2
	if len(details) > maxDetails {
		rest := pluralize(int32(len(details)-maxDetails), "more rule")
		details = append(details[:maxDetails], "fails "+rest)
	}
	return strings.Join(details, ", and ")
}
