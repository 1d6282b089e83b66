package advice

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/internal/controlplane"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/instancetype"
	"github.com/foredrain/foredrain/sched/internal/kubectl"
	"github.com/foredrain/foredrain/sched/internal/parallel"
	"github.com/foredrain/foredrain/sched/internal/simulate"
	"github.com/foredrain/foredrain/sched/internal/verdict"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

// Shrink is the question of which nodes can go together. sched.ShrinkOptions describes its fields.
type Shrink struct {
	Selector labels.Selector
	Spare    int
	To       string
	Drain    plan.Drain
	Progress func(tried, most int)
}

// Run searches for the nodes, and simulates their runbook.
func (s Shrink) Run(ctx context.Context, request simulate.Request) (*report.Shrink, error) {
	if s.Spare < 0 {
		return nil, errors.New("the number of spare nodes cannot be negative")
	}
	pool, err := s.pool(request.Cluster)
	if err != nil {
		return nil, err
	}
	answer := &report.Shrink{
		APIVersion:  report.APIVersion,
		Kind:        "Shrink",
		Verdict:     report.Safe,
		Source:      verdict.SourceOf(request.Cluster, request.Rules),
		Judge:       request.Judging.Judge,
		Spare:       s.Spare,
		To:          s.To,
		Remove:      []string{},
		Steps:       []string{},
		Impact:      []report.Impact{},
		Kept:        []report.KeptNode{},
		Findings:    []report.Finding{},
		Assumptions: append([]string{}, request.Cluster.Origin.Assumptions...),
	}
	search := newShrinker(s, request, pool)
	best, err := search.withoutSteps(ctx)
	switch {
	case err != nil || best != nil:
	case s.To == "":
		best, answer.Kept, err = search.mostNodes(ctx)
	default:
		best, err = search.fewestOfType(ctx)
	}
	switch {
	case err != nil:
		return nil, err
	case best == nil:
	case best.obstacle != nil:
		answer.Verdict = best.obstacle.Level.Verdict()
		answer.Findings = []report.Finding{*best.obstacle}
	default:
		search.describe(answer, best)
	}
	if search.cutShort {
		answer.Assumptions = append(answer.Assumptions, "The search was cut short after "+
			text.Count(len(search.trials), "set")+" of nodes, so a better one may exist.")
	}
	return answer, nil
}

// pool returns the nodes that may go.
func (s Shrink) pool(state *cluster.Snapshot) (pool []*cluster.Node, err error) {
	names, err := kubectl.NodeNames(state, plan.Nodes{Selector: s.Selector})
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		node := state.Node(name)
		if !controlplane.RunsOn(node) && (s.To == "" || instancetype.NameOf(node) != s.To) {
			pool = append(pool, node)
		}
	}
	switch {
	case len(pool) > 0:
		return pool, nil
	case s.To != "":
		return nil, errors.New("each of these nodes is a " + s.To + " already, or runs the control plane")
	default:
		return nil, errors.New("each of these nodes runs the control plane; pick a pool of workers")
	}
}

// mostNodes returns the best trial, which is nil if no node can go, and why each other node stays.
// If no node can go and that of some is unknown, the trial has that obstacle.
func (s *shrinker) mostNodes(ctx context.Context) (best *trial, kept []report.KeptNode, err error) {
	obstacles, err := s.obstaclesAlone(ctx)
	if err != nil {
		return nil, nil, err
	}
	candidates := helper.Filter(s.pool, func(node *cluster.Node) bool { return obstacles[node.Name] == nil })
	search := subsetSearch[*cluster.Node]{
		works: func(nodes []*cluster.Node) (works, goOn bool) { return s.works(ctx, nodes, nil) },
		swaps: !s.large,
	}
	chosen := search.largest(inRemovalOrder(candidates, smallestFirst), inRemovalOrder(candidates, largestFirst))
	for _, node := range candidates { // this tells why each other node stays
		if slices.Contains(chosen, node) {
			continue
		}
		larger := append(slices.Clip(chosen), node)
		obstacles[node.Name] = cmp.Or(s.try(ctx, larger, nil), notTried).obstacle
		if obstacles[node.Name] == nil {
			chosen = larger
		}
	}
	for giveUp := 1; len(chosen) > 0; giveUp *= 2 {
		t := s.tryInFull(ctx, chosen, nil)
		if t == nil || t.obstacle == nil {
			best = t
			break
		}
		rest := max(len(chosen)-giveUp, 0)
		for _, node := range chosen[rest:] {
			obstacles[node.Name] = t.obstacle
		}
		chosen = chosen[:rest]
	}
	kept = []report.KeptNode{}
	for _, node := range s.pool {
		obstacle := obstacles[node.Name]
		if obstacle == nil {
			continue
		}
		kept = append(kept, report.KeptNode{Node: node.Name, Reason: obstacle.Message})
		if best == nil && obstacle.Level == report.LevelUnknown {
			best = &trial{obstacle: obstacle}
		}
	}
	return best, kept, s.err
}

// withoutSteps returns a trial only if the cluster is not safe as it is, as at a peak that it has no room for.
func (s *shrinker) withoutSteps(ctx context.Context) (*trial, error) {
	result, err := simulate.RunOneOrder(ctx, s.request.WithPlan(nil))
	if err != nil || result.Report.Verdict.Compare(report.Risky) <= 0 {
		return nil, err
	}
	return &trial{obstacle: &result.Report.Findings[0]}, nil
}

var notTried = &trial{obstacle: &report.Finding{Message: "the search ended before this was tried"}}

// obstaclesAlone finds the nodes that cannot go even by themselves.
func (s *shrinker) obstaclesAlone(ctx context.Context) (map[string]*report.Finding, error) {
	found := make([]*report.Finding, len(s.pool))
	err := parallel.Each(ctx, len(s.pool), func(ctx context.Context, i int) error {
		result, err := simulate.RunOneOrder(ctx, s.request.WithPlan(s.runbook(s.pool[i:i+1], nil)))
		if err == nil {
			found[i] = s.obstacleIn(result)
		}
		return err
	})
	obstacles := map[string]*report.Finding{}
	for i, node := range s.pool {
		obstacles[node.Name] = found[i]
	}
	return obstacles, err
}

// The most nodes can go if the small ones do. Of as many, the large ones save more.
const (
	smallestFirst = 1
	largestFirst  = -1
)

// inRemovalOrder sorts by size. Among nodes of one size, zones take turns, each with its emptiest node.
func inRemovalOrder(nodes []*cluster.Node, direction int) []*cluster.Node {
	type class struct {
		zone string
		cpu  int64
	}
	nodes = slices.Clone(nodes)
	slices.SortStableFunc(nodes, func(a, b *cluster.Node) int {
		return cmp.Compare(a.Requested.MilliCPU, b.Requested.MilliCPU)
	})
	seen := map[class]int{}
	turn := map[*cluster.Node]int{}
	for _, node := range nodes {
		key := class{zone: node.Zone(), cpu: node.Allocatable.MilliCPU}
		turn[node] = seen[key]
		seen[key]++
	}
	slices.SortStableFunc(nodes, func(a, b *cluster.Node) int {
		return cmp.Or(direction*cmp.Compare(a.Allocatable.MilliCPU, b.Allocatable.MilliCPU), turn[a]-turn[b])
	})
	return nodes
}

// describe fills in the answer from the trial that won.
func (s *shrinker) describe(answer *report.Shrink, best *trial) {
	runbook := best.result.Report
	answer.Verdict = runbook.Verdict
	answer.Remove = namesOf(best.removed)
	answer.Plan = best.result.Request.Plan
	answer.Steps = answer.Plan.Commands()
	answer.Report = runbook
	answer.Utilisation = verdict.UtilisationOf(best.result.Facts)
	answer.Seconds = runbook.Seconds
	answer.AtMostSeconds = runbook.AtMostSeconds
	answer.Impact = runbook.Impact
	answer.Findings = runbook.Findings
	answer.Ignored = runbook.Ignored
	answer.Assumptions = append(slices.Clip(runbook.Assumptions), best.spareAssumptions...)
	for _, add := range best.added {
		answer.Add += add.Count
	}
	answer.Saved = s.savings(best.removed, answer.Add)
}

func (s *shrinker) savings(removed []*cluster.Node, added int) (saved report.Savings) {
	price, allPriced := 0.0, true
	count := func(size instancetype.Type, nodes int) {
		saved.CPU += int64(nodes) * size.Capacity.Cpu().MilliValue()
		saved.Memory += int64(nodes) * size.Capacity.Memory().Value()
		listed, _ := s.catalog.Find(size.Name) // one that is not listed has no price
		price += float64(nodes) * listed.Price
		allPriced = allPriced && listed.Price > 0
	}
	for _, node := range removed {
		count(instancetype.OfNode(node), 1)
	}
	if size, err := s.catalog.Find(s.To); added > 0 && err == nil {
		count(size, -added)
	}
	if allPriced {
		const precision = 1e6 // drops the noise of adding fractions
		saved.PricePerHour = new(math.Round(price*precision) / precision)
	}
	return saved
}

// namesOf returns the nodes' names, sorted.
func namesOf(nodes []*cluster.Node) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	slices.Sort(names)
	return names
}
