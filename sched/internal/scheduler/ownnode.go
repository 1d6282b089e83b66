package scheduler

import "slices"

// waitsFor returns the nodes that lack only an uncordon to take the pod. It returns none if
// some other node suits the pod but for its room, as the pod then waits for room anywhere.
func (a Attempt) waitsFor() []string {
	c := a.cycle
	if c.preFilterStatus != nil {
		return nil
	}
	var cordoned []alikeNodes
	for _, part := range c.rejectedAlike() {
		d := c.diagnose(part.example)
		switch {
		case slices.ContainsFunc(d.statuses, isPlacementRule):
		case !part.example.Spec.Unschedulable:
			return nil
		case d.distance == distanceCordon:
			cordoned = append(cordoned, part)
		}
	}
	nodes := c.newSet()
	for _, part := range cordoned {
		part.addThoseIn(c.cache.present, nodes)
	}
	return c.cache.namesOf(nodes)
}

// isPlacementRule reports whether a status keeps the pod off a node however much room is made there.
func isPlacementRule(s status) bool {
	switch s.plugin {
	case pluginUnschedulable, pluginVolumeLimits:
		return false
	case pluginFit, pluginDynamic:
		return s.requiredLocation != nil
	default:
		return s.distance > 0
	}
}
