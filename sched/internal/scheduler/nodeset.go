package scheduler

import (
	"math/bits"
	"slices"
)

// chunkSize is the number of nodes in a word of a nodeSet, and in a nodeChunk.
const chunkSize = 64

// nodeSet has a bit for each node's index. It may be shorter than another; the missing bits are 0.
type nodeSet []uint64

func (s nodeSet) has(index int) bool {
	word := index / chunkSize
	return word < len(s) && s[word]&(1<<(index%chunkSize)) != 0
}

func (s *nodeSet) add(index int) {
	for len(*s) <= index/chunkSize {
		*s = append(*s, 0)
	}
	(*s)[index/chunkSize] |= 1 << (index % chunkSize)
}

func (s nodeSet) remove(index int) {
	if s.has(index) {
		s[index/chunkSize] &^= 1 << (index % chunkSize)
	}
}

// addAll needs s to be at least as long as other.
func (s nodeSet) addAll(other nodeSet) {
	for i, word := range other {
		s[i] |= word
	}
}

func (s nodeSet) removeAll(other nodeSet) {
	for i := range min(len(s), len(other)) {
		s[i] &^= other[i]
	}
}

func (s nodeSet) keepOnly(other nodeSet) {
	common := min(len(s), len(other))
	for i := range common {
		s[i] &= other[i]
	}
	clear(s[common:])
}

func (s nodeSet) isEmpty() bool {
	return !slices.ContainsFunc(s, func(word uint64) bool { return word != 0 })
}

func (s nodeSet) count() int { return s.countIn(s) }

// countIn counts the nodes that are also in other.
func (s nodeSet) countIn(other nodeSet) int {
	count := 0
	for i := range min(len(s), len(other)) {
		count += bits.OnesCount64(s[i] & other[i])
	}
	return count
}

func (s nodeSet) intersects(other nodeSet) bool {
	for i := range min(len(s), len(other)) {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

func (s nodeSet) isWithin(other nodeSet) bool {
	common := min(len(s), len(other))
	for i := range common {
		if s[i]&^other[i] != 0 {
			return false
		}
	}
	return s[common:].isEmpty()
}

// indexes yields the nodes' indexes in ascending order.
func (s nodeSet) indexes(yield func(int) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(i*chunkSize + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

// nth returns the index that has this many lower ones in the set, or -1.
func (s nodeSet) nth(lower int) int {
	for i, word := range s {
		if count := bits.OnesCount64(word); lower >= count {
			lower -= count
			continue
		}
		for range lower {
			word &= word - 1
		}
		return i*chunkSize + bits.TrailingZeros64(word)
	}
	return -1
}

// setArena hands out the sets of one scheduling cycle, and reuses their memory in the next.
type setArena struct {
	words []uint64
	used  int
}

// newSet returns an empty set with room for every node. It is valid until the next cycle begins.
func (c *cycle) newSet() nodeSet {
	const fewestSets = 16
	arena, length := &c.arena, len(c.cache.chunks)
	if arena.used+length > len(arena.words) {
		// The sets that are in use keep the old memory.
		*arena = setArena{words: make([]uint64, max(2*len(arena.words), fewestSets*length))}
	}
	arena.used += length
	set := arena.words[arena.used-length : arena.used : arena.used]
	clear(set)
	return set
}

func (c *cycle) copyOf(nodes nodeSet) nodeSet {
	set := c.newSet()
	copy(set, nodes)
	return set
}

func (c *cycle) intersection(a, b nodeSet) nodeSet {
	set := c.copyOf(a)
	set.keepOnly(b)
	return set
}
