package scheduler

import (
	"maps"
	"slices"
	"sync"
)

// domain is the index of one value of a topology key, such as one zone.
type domain int32

// noDomain is the domain of a node that lacks the key.
const noDomain domain = -1

// topology divides the nodes by the value of one label.
type topology struct {
	key string
	// domains is indexed by node, and values by domain. A domain stays when its last node goes.
	domains  []domain
	values   []string
	byValue  map[string]domain
	labelled nodeSet
	// members holds each domain's nodes. It is nil while no two nodes share a domain, as with hostnames.
	members []nodeSet
	// latestNodes holds the index of the node that joined each domain last.
	latestNodes []int
}

// topologyCache holds the topologies of a nodeCache.
type topologyCache struct {
	// mutex is for a cache that has been forked, whose forks fill it.
	mutex sync.Mutex
	byKey map[string]*cachedTopology
	// parent is the cache that this one was forked from, or nil.
	parent *nodeCache
	// relabelled lists the nodes that have been added, deleted or relabelled since.
	relabelled []int
}

type cachedTopology struct {
	*topology
	// applied counts the relabelled nodes that it includes. While that is 0, it may be shared.
	applied int
}

// topology returns the topology of a label. Do not modify it.
func (c *nodeCache) topology(key string) *topology {
	cache := &c.topologies
	cache.mutex.Lock()
	defer cache.mutex.Unlock()
	if cache.byKey == nil {
		cache.byKey = map[string]*cachedTopology{}
	}
	t := cache.byKey[key]
	if t == nil {
		t = &cachedTopology{topology: c.initialTopology(key)}
		cache.byKey[key] = t
	}
	if t.applied == 0 && len(cache.relabelled) > 0 {
		t.topology = t.clone()
	}
	for _, index := range cache.relabelled[t.applied:] {
		t.put(index, c.at(index))
	}
	t.applied = len(cache.relabelled)
	return t.topology
}

func (c *nodeCache) initialTopology(key string) *topology {
	if parent := c.topologies.parent; parent != nil {
		return parent.topology(key)
	}
	t := &topology{key: key, byValue: map[string]domain{}}
	for n := range c.nodes(c.present) {
		t.put(n.index, n)
	}
	return t
}

// detachTopologies makes a cache independent of its parent, so that a line of forks keeps no old ones in memory.
func (c *nodeCache) detachTopologies() {
	for key, t := range c.topologies.byKey {
		c.topology(key)
		t.applied = 0
	}
	c.topologies.parent = nil
	c.topologies.relabelled = nil
}

func (t *topology) clone() *topology {
	clone := &topology{
		key:         t.key,
		domains:     slices.Clone(t.domains),
		values:      slices.Clip(t.values),
		byValue:     maps.Clone(t.byValue),
		labelled:    slices.Clone(t.labelled),
		latestNodes: slices.Clone(t.latestNodes),
	}
	for _, nodes := range t.members {
		clone.members = append(clone.members, slices.Clone(nodes))
	}
	return clone
}

// put moves the node at an index to its present domain. n is nil if it has been deleted.
func (t *topology) put(index int, n *nodeInfo) {
	for len(t.domains) <= index {
		t.domains = append(t.domains, noDomain)
	}
	if old := t.domains[index]; old != noDomain && t.members != nil {
		t.members[old].remove(index)
	}
	t.domains[index] = noDomain
	t.labelled.remove(index)
	if n == nil {
		return
	}
	if value, labelled := n.Labels[t.key]; labelled {
		t.join(index, value)
	}
}

func (t *topology) join(index int, value string) {
	d, known := t.byValue[value]
	if !known {
		d = domain(len(t.values))
		t.byValue[value] = d
		t.values = append(t.values, value)
		t.latestNodes = append(t.latestNodes, index)
	}
	if t.members == nil && t.domains[t.latestNodes[d]] == d {
		t.members = make([]nodeSet, len(t.values))
		for other := range t.labelled.indexes {
			t.members[t.domains[other]].add(other)
		}
	}
	if t.members != nil {
		if !known {
			t.members = append(t.members, nil)
		}
		t.members[d].add(index)
	}
	t.latestNodes[d] = index
	t.domains[index] = d
	t.labelled.add(index)
}

// has reports whether a node has the topology key.
func (t *topology) has(n *nodeInfo) bool { return t.labelled.has(n.index) }

func (t *topology) hasOneNodePerDomain() bool { return t.members == nil }

// countDomains counts the domains that have some of these nodes.
func (t *topology) countDomains(nodes nodeSet) int {
	if t.hasOneNodePerDomain() {
		return nodes.countIn(t.labelled)
	}
	count := 0
	for _, members := range t.members {
		count += oneIf(members.intersects(nodes))
	}
	return count
}

// splitByLabel divides nodes by whether they have a label, and by whether it has one of some values.
func (p *partition) splitByLabel(key string, values []string) {
	t := p.cache.topology(key)
	listed := p.newSet()
	for _, value := range values {
		switch d, known := t.byValue[value]; {
		case !known:
		case !t.hasOneNodePerDomain():
			listed.addAll(t.members[d])
		case t.domains[t.latestNodes[d]] == d:
			listed.add(t.latestNodes[d])
		}
	}
	p.splitBy(t.labelled)
	p.splitBy(listed)
}
