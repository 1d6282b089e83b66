package scheduler

import (
	"cmp"
	"slices"
)

// Explanation says how a pod fares on every node.
type Explanation struct {
	// Failures are those that hold on every node, such as a PVC that does not exist.
	Failures []Failure
	// Nodes lists the nodes that fit, the best first, and then the others, the nearest miss first.
	Nodes []NodeResult
	// NearestMiss names the node that comes closest among those that do not fit.
	// It is "" if there is none, or if there are Failures.
	NearestMiss string
}

// NodeResult is how a pod fares on one node.
type NodeResult struct {
	Name string
	Fits bool
	// Failures lists every reason why the pod does not fit, in the plugins' order.
	Failures []Failure
	// Score is the weighted sum of Scores. Both are set only if the pod fits.
	Score  int64
	Scores []PluginScore
	// Devices counts those that suit each of the pod's requests, if it has yet to be given any.
	Devices []DeviceCount
}

// Failure is one reason why a plugin keeps a pod off a node.
type Failure struct {
	Plugin PluginName
	// Message is kube-scheduler's wording.
	Message string
	// Brief is a few words for a narrow column, such as "cpu".
	Brief string
	// Detail continues a sentence about the node, as in "is cordoned".
	Detail string
}

// PluginScore is the score that one plugin gives a node.
type PluginScore struct {
	Plugin PluginName
	// Value runs from 0 to 100.
	Value  int64
	Weight int64
}

// Explain runs every filter on every node, and scores the nodes that fit.
func (a Attempt) Explain() Explanation {
	c := a.cycle
	var e Explanation
	if c.preFilterStatus != nil {
		e.Failures = []Failure{c.preFilterStatus.failure()}
	}
	var rejected []diagnosis
	feasible := c.newSet()
	for n := range c.cache.nodes(c.cache.present) {
		d := c.diagnose(n)
		if len(d.statuses) > 0 || c.preFilterStatus != nil {
			rejected = append(rejected, d)
		} else {
			feasible.add(n.index)
		}
	}
	slices.SortStableFunc(rejected, func(a, b diagnosis) int { return cmp.Compare(a.distance, b.distance) })
	e.Nodes = c.scoreResults(feasible)
	for _, d := range rejected {
		result := NodeResult{Name: d.node.Name, Failures: slices.Clone(e.Failures)}
		result.Devices = c.deviceFilter.deviceCounts(d.node)
		for _, s := range d.statuses {
			result.Failures = append(result.Failures, s.failure())
		}
		e.Nodes = append(e.Nodes, result)
	}
	if len(rejected) > 0 && c.preFilterStatus == nil {
		e.NearestMiss = rejected[0].node.Name
	}
	return e
}

// scoreResults returns the results for nodes that fit, the best first.
func (c *cycle) scoreResults(feasible nodeSet) []NodeResult {
	nodes := slices.Collect(c.cache.nodes(feasible))
	if len(nodes) == 0 {
		return nil
	}
	c.preScore(feasible)
	results := make([]NodeResult, len(nodes))
	every := func(plugin) bool { return true }
	totals := c.totalScores(nodes, every, func(p plugin, scores []int64) {
		for i, score := range scores {
			results[i].Scores = append(results[i].Scores, PluginScore{Plugin: p.name, Value: score, Weight: p.weight})
		}
	})
	for i, n := range nodes {
		results[i].Name = n.Name
		results[i].Fits = true
		results[i].Score = totals[i]
		results[i].Devices = c.deviceFilter.deviceCounts(n)
	}
	slices.SortStableFunc(results, func(a, b NodeResult) int { return cmp.Compare(b.Score, a.Score) })
	return results
}

func (s *status) failure() Failure {
	return Failure{Plugin: s.plugin, Message: s.message, Brief: s.brief, Detail: s.detail()}
}
