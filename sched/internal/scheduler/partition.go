package scheduler

import "slices"

// partition divides some nodes into those that a plugin cannot tell apart for one pod.
// The plugin then has to look at only one node of each part, however large the cluster is.
type partition struct {
	*cycle
	// all are the nodes that are being divided. Do not modify them.
	all   nodeSet
	parts []nodeSet
	// singles are the nodes that have to be looked at one by one. It is nil if there are none.
	singles nodeSet
}

// splitter is implemented by a filter that can say which nodes are alike to it. Any other looks at each node.
type splitter interface {
	// split divides nodes so that fits gives one answer for each part.
	split(p *partition)
}

// newPartition returns a partition with one part. It is valid until the next one is made.
func (c *cycle) newPartition(nodes nodeSet) *partition {
	p := &c.latestPartition
	*p = partition{cycle: c, all: nodes, parts: p.parts[:0]}
	if !nodes.isEmpty() {
		p.parts = append(p.parts, c.copyOf(nodes))
	}
	return p
}

// splitBy divides each part into the nodes that are in a set, and the others.
func (p *partition) splitBy(set nodeSet) {
	for _, part := range p.parts {
		if part.intersects(set) && !part.isWithin(set) {
			p.parts = append(p.parts, p.intersection(part, set))
			part.removeAll(set)
		}
	}
}

func splitByGroups[Key comparable](p *partition, groups []nodeGroup[Key]) {
	for i := 1; i < len(groups); i++ { // the first is what the others leave
		p.splitBy(groups[i].nodes)
	}
}

// splitByFilter lets a filter divide the nodes.
func (p *partition) splitByFilter(f filter) {
	if s, splits := f.(splitter); splits {
		s.split(p)
	} else {
		p.separate(p.all)
	}
}

// separate has the nodes of a set looked at one by one.
func (p *partition) separate(set nodeSet) {
	if !p.all.intersects(set) {
		return
	}
	if p.singles == nil {
		p.singles = p.newSet()
	}
	p.singles.addAll(p.intersection(p.all, set))
	for _, part := range p.parts {
		part.removeAll(set)
	}
	p.parts = slices.DeleteFunc(p.parts, nodeSet.isEmpty)
}

// alikeNodes is one part of a partition.
type alikeNodes struct {
	example *nodeInfo
	// nodes is nil if the example is the only one.
	nodes nodeSet
}

func (a alikeNodes) count() int {
	if a.nodes == nil {
		return 1
	}
	return a.nodes.count()
}

// alike yields the parts, and then the single nodes in order of name.
func (p *partition) alike(yield func(alikeNodes) bool) {
	for _, part := range p.parts {
		if !yield(alikeNodes{example: p.cache.at(part.nth(0)), nodes: part}) {
			return
		}
	}
	if p.singles == nil {
		return
	}
	for n := range p.cache.nodes(p.singles) {
		if !yield(alikeNodes{example: n}) {
			return
		}
	}
}

func (a alikeNodes) intersects(set nodeSet) bool {
	if a.nodes == nil {
		return set.has(a.example.index)
	}
	return a.nodes.intersects(set)
}

// addThoseIn adds to result the nodes that are in a set. There must be some.
func (a alikeNodes) addThoseIn(set, result nodeSet) {
	if a.nodes == nil {
		result.add(a.example.index)
		return
	}
	for i := range min(len(a.nodes), len(set)) {
		result[i] |= a.nodes[i] & set[i]
	}
}

func (a alikeNodes) removeFrom(set nodeSet) {
	set.remove(a.example.index)
	set.removeAll(a.nodes)
}
