package scheduler

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
)

// nodeChunk holds the nodes of one word of a nodeSet. A change copies it, so
// that comparing two lists of chunks quickly finds the nodes that differ.
type nodeChunk [chunkSize]*nodeInfo

// nodeCache holds a scheduler's nodes, and what has been worked out from them.
type nodeCache struct {
	// chunks holds the nodes by index. A deleted node leaves a nil.
	chunks  []*nodeChunk
	present nodeSet
	names   *nodeNames
	// ownsNames is set once names is no longer shared with another cache.
	ownsNames bool

	topologies topologyCache
	indexes    map[indexName]nodeIndex
	shared     *sharedIndexes
	matchers   map[matcherKey]*nodeMatcher
}

// nodeNames gives an index to every node that a cache has ever had.
type nodeNames struct {
	indexes map[string]int
	byIndex []string
	// sorted lists the indexes in order of name. It is nil while that is their own order.
	sorted []int
}

// newNodeCache takes nodes whose indexes follow the order of their names.
func newNodeCache(nodes []*nodeInfo) *nodeCache {
	c := &nodeCache{
		names:  &nodeNames{indexes: make(map[string]int, len(nodes)), byIndex: make([]string, len(nodes))},
		shared: &sharedIndexes{byName: map[indexName]nodeIndex{}},
	}
	for some := range slices.Chunk(nodes, chunkSize) {
		chunk := &nodeChunk{}
		copy(chunk[:], some)
		c.chunks = append(c.chunks, chunk)
	}
	for _, n := range nodes {
		c.present.add(n.index)
		c.names.indexes[n.Name] = n.index
		c.names.byIndex[n.index] = n.Name
	}
	return c
}

// fork returns a cache that can be changed without affecting this one, which must not change any more.
func (c *nodeCache) fork() *nodeCache {
	return &nodeCache{
		chunks:     slices.Clone(c.chunks),
		present:    slices.Clone(c.present),
		names:      c.names,
		topologies: topologyCache{parent: c},
		indexes:    map[indexName]nodeIndex{},
		shared:     c.shared,
		matchers:   map[matcherKey]*nodeMatcher{},
	}
}

// at returns nil for a node that has been deleted.
func (c *nodeCache) at(index int) *nodeInfo { return c.chunks[index/chunkSize][index%chunkSize] }

// byName returns the node with this name, or nil.
func (c *nodeCache) byName(name string) *nodeInfo {
	if index, known := c.names.indexes[name]; known {
		return c.at(index)
	}
	return nil
}

// nodeOf returns a pod's node, or nil if the pod is unbound or has finished.
func (c *nodeCache) nodeOf(pod *cluster.Pod) *nodeInfo {
	if pod.Finished() {
		return nil
	}
	return c.byName(pod.NodeName)
}

// indexOf returns a node's index. A name that is new gets the next one, so that the others keep theirs.
func (c *nodeCache) indexOf(name string) int {
	if index, known := c.names.indexes[name]; known {
		return index
	}
	if !c.ownsNames {
		c.names = c.names.clone()
		c.ownsNames = true
	}
	index := c.names.add(name)
	if index == len(c.chunks)*chunkSize {
		c.chunks = append(c.chunks, &nodeChunk{})
	}
	return index
}

// put replaces the node at an index. n is nil to delete it.
func (c *nodeCache) put(index int, n *nodeInfo) {
	old := c.at(index)
	chunk := *c.chunks[index/chunkSize]
	chunk[index%chunkSize] = n
	c.chunks[index/chunkSize] = &chunk
	if n == nil {
		c.present.remove(index)
	} else {
		c.present.add(index)
	}
	if old == nil || n == nil || !old.hasLabelsOf(n) {
		c.topologies.relabelled = append(c.topologies.relabelled, index)
	}
}

// nodes yields a set's nodes in order of name.
func (c *nodeCache) nodes(set nodeSet) iter.Seq[*nodeInfo] {
	return func(yield func(*nodeInfo) bool) {
		if c.names.sorted == nil {
			set.indexes(func(index int) bool { return yield(c.at(index)) })
			return
		}
		for _, index := range c.names.sorted {
			if set.has(index) && !yield(c.at(index)) {
				return
			}
		}
	}
}

func (c *nodeCache) namesOf(set nodeSet) []string {
	names := make([]string, 0, set.count())
	for n := range c.nodes(set) {
		names = append(names, n.Name)
	}
	return names
}

// nth returns a set's node at a position in order of name, from 0.
func (c *nodeCache) nth(set nodeSet, position int) *nodeInfo {
	if c.names.sorted == nil {
		return c.at(set.nth(position))
	}
	for _, index := range c.names.sorted {
		if !set.has(index) {
			continue
		}
		if position == 0 {
			return c.at(index)
		}
		position--
	}
	return nil
}

// clone also fills in sorted.
func (n *nodeNames) clone() *nodeNames {
	clone := &nodeNames{indexes: maps.Clone(n.indexes), byIndex: slices.Clip(n.byIndex), sorted: slices.Clone(n.sorted)}
	for index := len(clone.sorted); index < len(clone.byIndex); index++ {
		clone.sorted = append(clone.sorted, index)
	}
	return clone
}

func (n *nodeNames) add(name string) (index int) {
	index = len(n.byIndex)
	position, _ := slices.BinarySearchFunc(n.sorted, name, func(other int, name string) int {
		return cmp.Compare(n.byIndex[other], name)
	})
	n.sorted = slices.Insert(n.sorted, position, index)
	n.byIndex = append(n.byIndex, name)
	n.indexes[name] = index
	return index
}

// nodeList presents a set as the nodes of a tiebreak.Choice.
type nodeList struct {
	cache *nodeCache
	set   nodeSet
}

func (l nodeList) Len() int               { return l.set.count() }
func (l nodeList) At(position int) string { return l.cache.nth(l.set, position).Name }

func (l nodeList) Has(name string) bool {
	index, known := l.cache.names.indexes[name]
	return known && l.set.has(index)
}
