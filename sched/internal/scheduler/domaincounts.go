package scheduler

import "slices"

// domainCounts holds a count for each domain of a topology. It is valid until the next cycle begins.
type domainCounts struct {
	*topology
	// byDomain is nil until it is needed.
	byDomain []int32
	// byNode stands in for thousands of entries in byDomain, where each node is a domain.
	byNode []podCount
}

func (c *cycle) newDomainCounts(key string) *domainCounts {
	return &domainCounts{topology: c.cache.topology(key)}
}

// add adds an amount to one node's domain.
func (t *domainCounts) add(n *nodeInfo, amount int32) {
	if t.has(n) {
		t.counts()[t.domains[n.index]] += amount
	}
}

// addPods adds a weight for each pod.
func (t *domainCounts) addPods(counts []podCount, weight int32) {
	for _, count := range counts {
		t.addEach(count.nodes, count.pods*weight)
	}
}

// addEach adds an amount for each of some nodes.
func (t *domainCounts) addEach(nodes nodeSet, amount int32) {
	if t.hasOneNodePerDomain() {
		t.byNode = append(t.byNode, podCount{nodes: nodes, pods: amount})
		return
	}
	counts := t.counts()
	for d, members := range t.members {
		counts[d] += amount * int32(members.countIn(nodes))
	}
}

func (t *domainCounts) counts() []int32 {
	if t.byDomain == nil {
		t.byDomain = make([]int32, len(t.values))
	}
	return t.byDomain
}

// countAt returns the count of a node's domain, or 0 if the node lacks the key.
func (t *domainCounts) countAt(n *nodeInfo) int32 {
	if !t.has(n) {
		return 0
	}
	var count int32
	if t.byDomain != nil {
		count = t.byDomain[t.domains[n.index]]
	}
	for _, each := range t.byNode {
		if each.nodes.has(n.index) {
			count += each.pods
		}
	}
	return count
}

// split divides nodes by whether they have the key, and by what addEach has made their count.
func (t *domainCounts) split(p *partition) {
	p.splitBy(t.labelled)
	if t.hasOneNodePerDomain() {
		for _, each := range t.byNode {
			p.splitBy(each.nodes)
		}
		return
	}
	for d, count := range t.byDomain {
		if count == 0 || slices.Contains(t.byDomain[:d], count) {
			continue
		}
		withCount := p.newSet()
		for other := d; other < len(t.byDomain); other++ {
			if t.byDomain[other] == count {
				withCount.addAll(t.members[other])
			}
		}
		p.splitBy(withCount)
	}
}

// topologyCounts holds the domain counts of each topology key in use.
type topologyCounts []*domainCounts

func (ts *topologyCounts) of(c *cycle, key string) *domainCounts {
	for _, existing := range *ts {
		if existing.key == key {
			return existing
		}
	}
	*ts = append(*ts, c.newDomainCounts(key))
	return (*ts)[len(*ts)-1]
}

func (ts *topologyCounts) countAt(n *nodeInfo) int32 {
	var sum int32
	for _, t := range *ts {
		sum += t.countAt(n)
	}
	return sum
}

func (ts *topologyCounts) split(p *partition) {
	for _, t := range *ts {
		t.split(p)
	}
}
