package scheduler

import (
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
)

// victimCache holds every node's victims for the pods with some needs.
// One preemption changes one node, so the next has to look again only at that.
type victimCache struct{ chunks []*chunkVictims }

func (v *victimCache) fork() nodeIndex { return &victimCache{chunks: slices.Clone(v.chunks)} }

// chunkVictims holds the victims on the nodes of one chunk. It does not change.
type chunkVictims struct {
	nodes *nodeChunk
	// nominee is the pod that this is for, if that is nominated to one of the nodes. It does not make way for itself.
	nominee cluster.Key
	entries [chunkSize]*nodeVictims
	// allowed holds those of all entries.
	allowed []allowedDisruptions
	// top is a candidate that no other beats, or nil.
	top *Candidate
	// These are words of a nodeSet: the nodes that have a candidate, and those of them that tie with top.
	possible, best uint64
}

// nodeVictims is a node's candidate, which may be nil, with all that it was worked out from.
type nodeVictims struct {
	candidate *Candidate
	node      *nodeInfo
	nominated []*cluster.Pod
	allowed   []allowedDisruptions
}

type allowedDisruptions struct {
	pdb   *cluster.PDB
	count int32
}

func stillAllowed(allowed []allowedDisruptions, allowance Allowance) bool {
	return !slices.ContainsFunc(allowed, func(a allowedDisruptions) bool { return allowance(a.pdb) != a.count })
}

// victims returns the victims on every node, from the cache if the pod's needs can be described.
func (c *cycle) victims(allowance Allowance) *victimCache {
	create := func() *victimCache { return &victimCache{} }
	update := func(v *victimCache) { c.updateVictims(v, allowance) }
	needs, described := c.needs()
	if described {
		needs.subject = "victims"
		needs.changedPDB = c.changedPDB
		return useIndex(c.cache, needs, create, update)
	}
	uncached := create()
	update(uncached)
	return uncached
}

func (c *cycle) updateVictims(v *victimCache, allowance Allowance) {
	v.chunks = v.chunks[:min(len(v.chunks), len(c.cache.chunks))]
	for len(v.chunks) < len(c.cache.chunks) {
		v.chunks = append(v.chunks, &chunkVictims{})
	}
	nominatedTo := c.cache.byName(c.pod.NominatedNode)
	for i, nodes := range c.cache.chunks {
		var nominee cluster.Key
		if nominatedTo != nil && nominatedTo.index/chunkSize == i {
			nominee = c.pod.Key()
		}
		if old := v.chunks[i]; old.nodes != nodes || old.nominee != nominee || !stillAllowed(old.allowed, allowance) {
			v.chunks[i] = c.victimsIn(nodes, old, allowance)
			v.chunks[i].nominee = nominee
		}
	}
}

func (c *cycle) victimsIn(nodes *nodeChunk, old *chunkVictims, allowance Allowance) *chunkVictims {
	chunk := &chunkVictims{nodes: nodes}
	for i, n := range nodes {
		if n == nil {
			continue
		}
		entry, nominated := old.entries[i], c.nominatedPodsOn(n)
		if entry == nil || entry.node != n || !slices.Equal(entry.nominated, nominated) ||
			!stillAllowed(entry.allowed, allowance) {
			entry = c.findVictims(n, nominated, allowance)
		}
		chunk.entries[i] = entry
		chunk.allowed = append(chunk.allowed, entry.allowed...)
		if entry.candidate == nil {
			continue
		}
		chunk.possible |= 1 << i
		if entry.candidate.beats(chunk.top) {
			chunk.top, chunk.best = entry.candidate, 0
		}
		if entry.candidate.rank == chunk.top.rank {
			chunk.best |= 1 << i
		}
	}
	return chunk
}

func (c *cycle) findVictims(n *nodeInfo, nominated []*cluster.Pod, allowance Allowance) *nodeVictims {
	entry := &nodeVictims{node: n, nominated: nominated}
	failsWhateverRuns := func(f namedFilter) bool { return f.static && !f.fits(n) }
	if !c.candidates.has(n.index) || slices.ContainsFunc(c.filters, failsWhateverRuns) {
		return entry
	}
	entry.candidate = c.candidateOn(n, func(pdb *cluster.PDB) int32 {
		count := allowance(pdb)
		entry.allowed = append(entry.allowed, allowedDisruptions{pdb: pdb, count: count})
		return count
	})
	return entry
}

// preemption is where preemption would let a pod fit. It is valid as long as the attempt is.
type preemption struct {
	possible, best nodeSet
	victims        *victimCache
}

func (c *cycle) preempt(allowance Allowance) preemption {
	if !c.mayPreempt() {
		return preemption{}
	}
	p := preemption{possible: c.newSet(), best: c.newSet(), victims: c.victims(allowance)}
	var top *Candidate
	for i, chunk := range p.victims.chunks {
		if chunk.top == nil {
			continue
		}
		p.possible[i] = chunk.possible
		if chunk.top.beats(top) {
			top = chunk.top
			clear(p.best)
		}
		if chunk.top.rank == top.rank {
			p.best[i] = chunk.best
		}
	}
	return p
}

func (p preemption) on(n *nodeInfo) *Candidate {
	return p.victims.chunks[n.index/chunkSize].entries[n.index%chunkSize].candidate
}
