package scheduler

import (
	"math"

	corev1 "k8s.io/api/core/v1"
)

// spreadScorer holds the pod's ScheduleAnyway constraints, prepared for scoring.
type spreadScorer struct {
	constraints []spreadConstraint
	// weights has an entry per constraint.
	weights []float64
	// scorable are the nodes that get a score other than 0.
	scorable nodeSet
}

func preScoreSpread(c *cycle, p *partition) {
	constraints := c.spreadConstraints(corev1.ScheduleAnyway)
	c.spreadScorer = spreadScorer{constraints: constraints, scorable: c.cache.present}
	if len(constraints) == 0 {
		return
	}
	scorer := &c.spreadScorer
	// The system's defaults still spread by hostname where nodes have no zone.
	systemDefaulted := len(c.pod.Spec.TopologySpreadConstraints) == 0 && c.profile.systemDefaulted
	if !systemDefaulted {
		scorer.scorable = c.nodesWithAllTopologyKeys(constraints)
	}
	scored := c.intersection(p.all, scorer.scorable)
	scorer.weights = make([]float64, len(constraints))
	for i := range constraints {
		s := &constraints[i]
		var domains int
		if s.TopologyKey == corev1.LabelHostname {
			s.included = c.cache.present
			domains = scored.count()
		} else {
			s.included = c.includedNodes(s, scorer.scorable)
			// The nodes that lack the key count as one domain.
			domains = s.matches.countDomains(scored) + oneIf(!scored.isWithin(s.matches.labelled))
		}
		scorer.weights[i] = math.Log(float64(domains + 2))
	}
	c.countMatches(constraints)
	for i := range constraints {
		constraints[i].matches.split(p)
	}
}

// scoreSpread favours the nodes whose domains have the fewest matching pods.
func scoreSpread(c *cycle, nodes []*nodeInfo, scores []int64) bool {
	scorer := &c.spreadScorer
	if len(scorer.constraints) == 0 {
		return false
	}
	var lowest, highest int64 = math.MaxInt64, 0
	for i, n := range nodes {
		if scorer.scorable.has(n.index) {
			scores[i] = scorer.rawScore(n)
			lowest = min(lowest, scores[i])
			highest = max(highest, scores[i])
		}
	}
	for i, n := range nodes {
		switch {
		case !scorer.scorable.has(n.index):
			scores[i] = 0
		case highest == 0:
			scores[i] = maxScore
		default:
			scores[i] = maxScore * (highest + lowest - scores[i]) / highest
		}
	}
	return true
}

// rawScore is upstream's scoreForCount. It is higher, and so worse, the more matching pods a node's domains have.
func (s *spreadScorer) rawScore(n *nodeInfo) int64 {
	var sum float64
	for i := range s.constraints {
		if constraint := &s.constraints[i]; constraint.matches.has(n) {
			// The outer conversion prevents a fused multiply-add, which would round differently.
			sum += float64(float64(constraint.matches.countAt(n))*s.weights[i]) + float64(constraint.MaxSkew-1)
		}
	}
	return int64(sum + 0.5)
}
