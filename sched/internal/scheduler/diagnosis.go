package scheduler

import "slices"

// diagnosis holds every reason why the pod does not fit on one node.
type diagnosis struct {
	node *nodeInfo
	// alike counts the nodes that it stands for, which fail the same rules, none by less.
	alike    int
	statuses []status
	// distance is the sum of the statuses' distances.
	distance float64
}

// diagnose runs every filter on a node, whereas kube-scheduler stops at the first that fails.
func (c *cycle) diagnose(n *nodeInfo) diagnosis {
	d := diagnosis{node: n, alike: 1}
	if nominated := c.nominatedPodsOn(n); len(nominated) > 0 {
		n = c.addPods(n, nominated...)
		defer c.undoAddPods(n, nominated)
	}
	for _, f := range c.filters {
		if f.fits(n) {
			continue
		}
		for _, s := range f.statuses(n) {
			s.plugin = f.plugin
			d.statuses = append(d.statuses, s)
			d.distance += s.distance
		}
	}
	return d
}

// rejectedAlike divides all nodes by the statuses that they get, with and without preemption.
// The parts are sorted by the name of their example, which is the node that comes nearest to fitting.
func (c *cycle) rejectedAlike() []alikeNodes {
	if c.rejected != nil {
		return c.rejected
	}
	p := c.newPartition(c.cache.present)
	p.splitBy(c.candidates)
	splitByGroups(p, c.matchGroups())
	for _, f := range c.filters {
		p.splitByFilter(f.filter)
	}
	withNominatedPods := c.newSet()
	for name := range c.nominated {
		if n := c.cache.byName(name); n != nil {
			withNominatedPods.add(n.index)
		}
	}
	p.separate(withNominatedPods)
	if c.resourceFilter != nil {
		c.resourceFilter.splitByShortage(p)
	}
	if c.cluster.HasPriorityBelow(c.pod.Priority()) && len(p.parts) > 0 {
		c.splitByVictims(p)
	}
	for part := range p.alike {
		switch {
		case part.nodes == nil:
		case c.resourceFilter != nil && !c.resourceFilter.fits(part.example):
			part.example = c.resourceFilter.nearest(part.nodes)
		default:
			part.example = c.cache.nth(part.nodes, 0)
		}
		c.rejected = append(c.rejected, part)
	}
	slices.SortFunc(c.rejected, func(a, b alikeNodes) int { return compareNames(a.example, b.example) })
	return c.rejected
}

// splitByVictims divides nodes by why the pod would not fit even without their pods of lower priority.
func (c *cycle) splitByVictims(p *partition) {
	if c.resourceFilter == nil {
		p.separate(p.all)
		return
	}
	groups := c.resourceFilter.groupsAfterPreemption()
	splitByGroups(p, groups)
	dependsOnPods := func(f namedFilter) bool {
		return !f.static && !slices.Contains([]PluginName{pluginFit, pluginVolumeBinding, pluginVolumeZone}, f.plugin)
	}
	if slices.ContainsFunc(c.filters, dependsOnPods) {
		p.separate(nodesWhere(c, groups, func(after afterPreemption) bool { return after.hasVictims }))
	}
}
