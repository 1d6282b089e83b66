package scheduler

import (
	"math"
	"slices"
)

const maxScore = 100

// best returns the feasible nodes with the top score. The real scheduler picks one of them at random.
func (c *cycle) best(feasible nodeSet) nodeSet {
	if feasible.count() < 2 {
		return feasible
	}
	p := c.preScore(feasible)
	parts := c.scratch.parts[:0]
	examples := c.scratch.examples[:0]
	for part := range p.alike {
		parts = append(parts, part)
		examples = append(examples, part.example)
	}
	c.scratch.parts, c.scratch.examples = parts, examples

	// Nodes differ most in their room. Those scores are not normalized, so they can be added afterwards.
	isUnindexed := func(p plugin) bool { return !p.scoresRoom || c.needsDevices() }
	totals := c.totalScores(examples, isUnindexed, nil)
	rooms := []nodeGroup[room]{{key: room{fits: true}, nodes: feasible}}
	if !c.needsDevices() {
		rooms = c.roomGroups()
	}
	best, top := c.newSet(), int64(math.MinInt64)
	for i, part := range parts {
		for _, group := range rooms {
			total := totals[i] + group.key.score
			if total < top || !part.intersects(group.nodes) {
				continue
			}
			if total > top {
				top = total
				clear(best)
			}
			part.addThoseIn(group.nodes, best)
		}
	}
	return best
}

// preScore runs the PreScore plugins. It returns the nodes divided by all their scores but those for room.
func (c *cycle) preScore(feasible nodeSet) *partition {
	p := c.newPartition(feasible)
	for _, scorer := range c.profile.scorers {
		if scorer.preScore != nil {
			scorer.preScore(c, p)
		} else if !scorer.scoresRoom || c.needsDevices() {
			p.separate(feasible)
		}
	}
	return p
}

// scoreScratch holds the slices that every cycle reuses, to avoid allocating.
type scoreScratch struct {
	parts     []alikeNodes
	examples  []*nodeInfo
	resources []scoredResource
}

// totalScores runs the wanted Score plugins and returns each node's weighted sum.
// If record is not nil, it is called with each plugin's scores.
func (c *cycle) totalScores(
	nodes []*nodeInfo, wanted func(plugin) bool, record func(p plugin, scores []int64),
) []int64 {
	both := make([]int64, 2*len(nodes))
	totals, scores := both[:len(nodes)], both[len(nodes):]
	for _, p := range c.profile.scorers {
		if !wanted(p) || !p.score(c, nodes, scores) {
			continue
		}
		for i, score := range scores {
			totals[i] += score * p.weight
		}
		if record != nil {
			record(p, scores)
		}
	}
	return totals
}

// scaleToMax rescales scores so that the highest is maxScore.
func scaleToMax(scores []int64) {
	if highest := slices.Max(scores); highest > 0 {
		for i := range scores {
			scores[i] = maxScore * scores[i] / highest
		}
	}
}
