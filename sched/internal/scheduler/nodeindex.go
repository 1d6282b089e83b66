package scheduler

import (
	"slices"
	"sync"

	"github.com/foredrain/foredrain/internal/cluster"
)

// A placement changes one node. So the scheduler keeps the nodes grouped by whatever a plugin
// wants to know of them, and before each use of the groups looks again only at the nodes that have changed.

// indexName says what an index groups nodes by. It must include all that is known of the pod, if anything is.
type indexName struct {
	subject string
	// detail holds whatever has no field below, as text.
	detail  string
	profile *profile
	spec    *cluster.PodSpec
	// requests are those that have to fit, and scoredRequests those that the scores count.
	requests, scoredRequests cluster.Sample
	ephemeralStorage         int64
	priority                 int32
	// pdbVersion is that of the Scheduler, for an index that depends on the PDBs.
	pdbVersion *pdbVersion
}

// nodeIndex is a nodeGroups or a victimCache.
type nodeIndex interface {
	// fork returns an index that can be changed without affecting this one, which must not change any more.
	fork() nodeIndex
}

// maxSharedIndexes bounds the memory for a cluster in which every workload has requests of its own.
const maxSharedIndexes = 1024

// sharedIndexes holds the indexes that some schedulers have used. As an index can catch up with
// any state of the nodes, they serve every simulation of a snapshot, and of those that follow from it.
type sharedIndexes struct {
	mutex  sync.Mutex
	byName map[indexName]nodeIndex
	// nodeRules caches nodeRulesOf, by *cluster.PodSpec.
	nodeRules sync.Map
}

func (s *sharedIndexes) get(name indexName) nodeIndex {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.byName[name]
}

func (s *sharedIndexes) put(name indexName, index nodeIndex) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.byName[name] = index
	for other := range s.byName {
		if len(s.byName) <= maxSharedIndexes {
			break
		}
		delete(s.byName, other) // whichever it is, no result depends on it
	}
}

// useIndex returns the cache's index of this name, after update has brought it up to date.
// On its first use it starts from the shared one or else from create, and is shared in turn.
func useIndex[Index nodeIndex](c *nodeCache, name indexName, create func() Index, update func(Index)) Index {
	if own, known := c.indexes[name].(Index); known {
		update(own)
		return own
	}
	index, isShared := c.shared.get(name).(Index)
	if isShared {
		index = index.fork().(Index)
	} else {
		index = create()
	}
	update(index)
	c.shared.put(name, index)
	own := index.fork().(Index)
	c.indexes[name] = own
	return own
}

// nodeGroups divides the nodes by a key. The key must depend on nothing but a nodeInfo and the index's name.
type nodeGroups[Key comparable] struct {
	// chunks are the nodes as they were when the groups were last updated.
	chunks []*nodeChunk
	groups []nodeGroup[Key]
}

type nodeGroup[Key comparable] struct {
	key   Key
	nodes nodeSet
	size  int
	// owned is set if nodes is not shared with another index.
	owned bool
}

func (g *nodeGroups[Key]) fork() nodeIndex {
	fork := &nodeGroups[Key]{chunks: slices.Clone(g.chunks), groups: slices.Clone(g.groups)}
	for i := range fork.groups {
		fork.groups[i].owned = false
	}
	return fork
}

// groupNodes returns the nodes grouped by a key. The result is valid until a node changes.
func groupNodes[Key comparable](c *nodeCache, name indexName, keyOf func(*nodeInfo) Key) []nodeGroup[Key] {
	return groupNodesAtOnce(c, name, func(nodes []*nodeInfo) []Key { return keysOfEach(nodes, keyOf) })
}

// groupNodesAtOnce is groupNodes for keys that are cheaper to work out for several nodes together.
func groupNodesAtOnce[Key comparable](c *nodeCache, name indexName, keysOf func([]*nodeInfo) []Key) []nodeGroup[Key] {
	create := func() *nodeGroups[Key] { return &nodeGroups[Key]{} }
	return useIndex(c, name, create, func(g *nodeGroups[Key]) { g.update(c, keysOf) }).groups
}

func keysOfEach[Key any](nodes []*nodeInfo, keyOf func(*nodeInfo) Key) []Key {
	keys := make([]Key, len(nodes))
	for i, n := range nodes {
		keys[i] = keyOf(n)
	}
	return keys
}

func (g *nodeGroups[Key]) update(c *nodeCache, keysOf func([]*nodeInfo) []Key) {
	if slices.Equal(g.chunks, c.chunks) {
		return
	}
	var changed []*nodeInfo
	for i := range max(len(g.chunks), len(c.chunks)) {
		old, next := chunkAt(g.chunks, i), chunkAt(c.chunks, i)
		if old == next {
			continue
		}
		for j, n := range next {
			if n == nil && old[j] != nil {
				g.remove(old[j].index)
			} else if n != old[j] {
				changed = append(changed, n)
			}
		}
	}
	for i, key := range keysOf(changed) {
		g.move(changed[i].index, key)
	}
	g.groups = slices.DeleteFunc(g.groups, func(group nodeGroup[Key]) bool { return group.size == 0 })
	g.chunks = append(g.chunks[:0], c.chunks...)
}

var emptyChunk = &nodeChunk{}

func chunkAt(chunks []*nodeChunk, i int) *nodeChunk {
	if i < len(chunks) {
		return chunks[i]
	}
	return emptyChunk
}

func (g *nodeGroups[Key]) move(index int, key Key) {
	at := slices.IndexFunc(g.groups, func(group nodeGroup[Key]) bool { return group.key == key })
	if at < 0 {
		at = len(g.groups)
		g.groups = append(g.groups, nodeGroup[Key]{key: key})
	}
	if g.groups[at].nodes.has(index) {
		return
	}
	if len(g.chunks) > 0 { // otherwise the index is new, and the node is in no group yet
		g.remove(index)
	}
	group := g.groups[at].own()
	group.nodes.add(index)
	group.size++
}

func (g *nodeGroups[Key]) remove(index int) {
	for i := range g.groups {
		if g.groups[i].nodes.has(index) {
			group := g.groups[i].own()
			group.nodes.remove(index)
			group.size--
			return
		}
	}
}

func (g *nodeGroup[Key]) own() *nodeGroup[Key] {
	if !g.owned {
		g.nodes = slices.Clone(g.nodes)
		g.owned = true
	}
	return g
}

// nodesWhere returns the nodes of the groups whose key is wanted.
func nodesWhere[Key comparable](c *cycle, groups []nodeGroup[Key], wanted func(Key) bool) nodeSet {
	set := c.newSet()
	for i := range groups {
		if wanted(groups[i].key) {
			nodes := groups[i].nodes
			set.addAll(nodes[:min(len(nodes), len(set))]) // it may come from a cache with more nodes
		}
	}
	return set
}
