package scheduler

import (
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
)

// victimCache holds every node's victims for the pods with some needs.
// One preemption changes one node, so the next has to look again only at that.
type victimCache struct{ chunks []chunkVictims }

func (v *victimCache) fork() nodeIndex { return &victimCache{chunks: slices.Clone(v.chunks)} }

// chunkVictims holds the victims on the nodes of one chunk. What it points to does not change.
type chunkVictims struct {
	nodes   *nodeChunk
	entries *[chunkSize]*nodeVictims
	// These are words of a nodeSet. possible has the nodes with a candidate, and best those whose rank is topRank.
	// conditional has those whose entry rests on PDBs or nominated pods as well as on the node.
	possible, best, conditional uint64
	topRank                     rank
}

// nodeVictims is a node's candidate, which may be nil, with all that it was worked out from.
type nodeVictims struct {
	candidate *Candidate
	nominated []*cluster.Pod
	allowed   []allowedDisruptions
}

type allowedDisruptions struct {
	pdb   *cluster.PDB
	count int32
}

// holds is for the node that the entry was made for.
func (v *nodeVictims) holds(nominated []*cluster.Pod, allowance Allowance) bool {
	hasChanged := func(a allowedDisruptions) bool { return allowance(a.pdb) != a.count }
	return slices.Equal(v.nominated, nominated) && !slices.ContainsFunc(v.allowed, hasChanged)
}

// victims returns the victims on every node, from the cache if the pod's needs can be described.
func (c *cycle) victims(allowance Allowance) *victimCache {
	create := func() *victimCache { return &victimCache{} }
	update := func(v *victimCache) { c.updateVictims(v, allowance) }
	needs, described := c.needs()
	if described {
		needs.subject = "victims"
		needs.pdbVersion = c.pdbVersion
		return useIndex(c.cache, needs, create, update)
	}
	uncached := create()
	update(uncached)
	return uncached
}

func (c *cycle) updateVictims(v *victimCache, allowance Allowance) {
	v.chunks = v.chunks[:min(len(v.chunks), len(c.cache.chunks))]
	for len(v.chunks) < len(c.cache.chunks) {
		v.chunks = append(v.chunks, chunkVictims{nodes: emptyChunk, entries: &[chunkSize]*nodeVictims{}})
	}
	for i, nodes := range c.cache.chunks {
		if stale := c.staleEntries(&v.chunks[i], nodes, allowance); stale != 0 {
			c.renewEntries(&v.chunks[i], nodes, stale, allowance)
		}
	}
}

// staleEntries returns a word of a nodeSet.
func (c *cycle) staleEntries(chunk *chunkVictims, nodes *nodeChunk, allowance Allowance) (stale uint64) {
	if chunk.nodes != nodes {
		for i, n := range nodes {
			if n != chunk.nodes[i] {
				stale |= 1 << i
			}
		}
	}
	for i := range (nodeSet{chunk.conditional &^ stale}).indexes {
		if !chunk.entries[i].holds(c.nominatedPodsOn(nodes[i]), allowance) {
			stale |= 1 << i
		}
	}
	return stale
}

func (c *cycle) renewEntries(chunk *chunkVictims, nodes *nodeChunk, stale uint64, allowance Allowance) {
	chunk.nodes = nodes
	chunk.entries = new(*chunk.entries)
	chunk.possible &^= stale
	chunk.best &^= stale
	chunk.conditional &^= stale
	unranked := stale
	if chunk.best == 0 { // any of the others may be the best now
		unranked |= chunk.possible
	}
	for i := range (nodeSet{stale}).indexes {
		chunk.entries[i] = nil
		if nodes[i] == nil {
			continue
		}
		entry := c.findVictims(nodes[i], c.nominatedPodsOn(nodes[i]), allowance)
		chunk.entries[i] = entry
		if entry.candidate != nil {
			chunk.possible |= 1 << i
		}
		if len(entry.allowed)+len(nodes[i].nominated) > 0 {
			chunk.conditional |= 1 << i
		}
	}
	for i := range (nodeSet{unranked & chunk.possible}).indexes {
		rank := chunk.entries[i].candidate.rank
		if chunk.best == 0 || rank.beats(chunk.topRank) {
			chunk.topRank, chunk.best = rank, 0
		}
		if rank == chunk.topRank {
			chunk.best |= 1 << i
		}
	}
}

func (c *cycle) findVictims(n *nodeInfo, nominated []*cluster.Pod, allowance Allowance) *nodeVictims {
	entry := &nodeVictims{nominated: nominated}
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
	var top *rank
	for i := range p.victims.chunks {
		chunk := &p.victims.chunks[i]
		if chunk.possible == 0 {
			continue
		}
		p.possible[i] = chunk.possible
		if top == nil || chunk.topRank.beats(*top) {
			top = &chunk.topRank
			clear(p.best)
		}
		if chunk.topRank == *top {
			p.best[i] = chunk.best
		}
	}
	return p
}

func (p preemption) on(n *nodeInfo) *Candidate {
	return p.victims.chunks[n.index/chunkSize].entries[n.index%chunkSize].candidate
}

// pdbVersion stands for one state of all the PDBs. Versions are compared by address, as simulations share
// indexes and could not agree on a count. The field is there because empty structs may share an address.
type pdbVersion struct{ _ byte }
