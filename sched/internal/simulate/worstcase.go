package simulate

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/tiebreak"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/verdict"
)

// worstCase is a tie-breaker that works against the pods for which room is tight.
type worstCase struct {
	// compare orders racing pods. Those that it ties, or all if it is nil, are shuffled.
	compare func(a, b *cluster.Pod) int
	// contendedNodes are sorted by name.
	contendedNodes []contendedNode
	random         *rand.Rand
}

// contendedNode is a node with the controllers of the pods at risk that landed there.
type contendedNode struct {
	name   string
	owners []cluster.Owner
}

// maxContendedNodes bounds the work for each tie. Those of the pods with the fewest feasible nodes count.
const maxContendedNodes = 128

// worstCases returns count tie-breakers, the likeliest to strand a pod first.
func (r *Result) worstCases(atRisk []*verdict.PodOutcome, count int) []*worstCase {
	feasibleNodes := map[cluster.Owner]int{}
	for _, outcome := range r.Facts.Pods {
		if outcome.FeasibleNodes > 0 {
			owner := outcome.Current.Owner
			feasibleNodes[owner] = max(feasibleNodes[owner], outcome.FeasibleNodes)
		}
	}
	unconstrainedFirst := func(a, b *cluster.Pod) int {
		return cmp.Or(cmp.Compare(feasibleNodes[b.Owner], feasibleNodes[a.Owner]), smallFirst(a, b))
	}

	slices.SortStableFunc(atRisk, func(a, b *verdict.PodOutcome) int {
		return cmp.Or(cmp.Compare(a.FeasibleNodes, b.FeasibleNodes), smallFirst(b.Current, a.Current))
	})
	ownersByNode := map[string][]cluster.Owner{}
	var tightest []cluster.Owner
	for _, outcome := range atRisk {
		pod := outcome.Current
		if owners, known := ownersByNode[pod.NodeName]; known || len(ownersByNode) < maxContendedNodes {
			ownersByNode[pod.NodeName] = helper.AppendUnique(owners, pod.Owner)
		}
		if len(tightest) < count/4 {
			tightest = helper.AppendUnique(tightest, pod.Owner)
		}
	}
	var contended []contendedNode
	for _, name := range slices.Sorted(maps.Keys(ownersByNode)) {
		contended = append(contended, contendedNode{name: name, owners: ownersByNode[name]})
	}

	cases := []*worstCase{
		{compare: smallFirst, contendedNodes: contended},
		{compare: unconstrainedFirst, contendedNodes: contended},
	}
	for _, owner := range tightest {
		cases = append(cases, worstCaseFor(owner, contended))
	}
	for len(cases) < count {
		cases = append(cases, &worstCase{})
	}
	for i, c := range cases {
		c.random = rand.New(rand.NewPCG(r.Request.Seed, uint64(i)))
	}
	return cases[:count]
}

func smallFirst(a, b *cluster.Pod) int {
	return cmp.Or(
		cmp.Compare(a.Spec.Requests.MilliCPU, b.Spec.Requests.MilliCPU),
		cmp.Compare(a.Spec.Requests.Memory, b.Spec.Requests.Memory),
	)
}

// worstCaseFor puts one controller's pods last, and sends all others to the nodes that those need.
func worstCaseFor(owner cluster.Owner, contended []contendedNode) *worstCase {
	c := &worstCase{
		compare: func(a, b *cluster.Pod) int { return helper.CompareBools(a.Owner == owner, b.Owner == owner) },
	}
	for _, node := range contended {
		if slices.Contains(node.owners, owner) {
			c.contendedNodes = append(c.contendedNodes, contendedNode{name: node.name, owners: []cluster.Owner{owner}})
		}
	}
	return c
}

// Order shuffles racing pods. A scale-down still takes much younger pods first.
func (c *worstCase) Order(state *cluster.Snapshot, race tiebreak.Race, pods []*cluster.Pod) {
	c.random.Shuffle(len(pods), func(i, j int) { pods[i], pods[j] = pods[j], pods[i] })
	if race == tiebreak.ScaleDown {
		slices.SortStableFunc(pods, func(a, b *cluster.Pod) int {
			return cmp.Compare(helper.AgeRank(a, state.Origin.At), helper.AgeRank(b, state.Origin.At))
		})
	} else if c.compare != nil {
		slices.SortStableFunc(pods, c.compare)
	}
}

// Choose breaks a tie toward a node that another workload needs.
func (c *worstCase) Choose(_ *cluster.Snapshot, choice tiebreak.Choice) string {
	isOther := func(owner cluster.Owner) bool { return choice.Pod != nil && owner != choice.Pod.Owner }
	var needed tiebreak.Names
	for _, node := range c.contendedNodes {
		if choice.Best.Has(node.name) && slices.ContainsFunc(node.owners, isOther) {
			needed = append(needed, node.name)
		}
	}
	nodes := choice.Best
	if len(needed) > 0 {
		nodes = needed
	}
	return nodes.At(c.random.IntN(nodes.Len()))
}
