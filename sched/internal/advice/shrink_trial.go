package advice

import (
	"context"
	"fmt"
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/instancetype"
	"github.com/foredrain/foredrain/sched/internal/simulate"
	"github.com/foredrain/foredrain/sched/internal/verdict"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

// shrinker tries out sets of nodes, each only once.
type shrinker struct {
	Shrink
	request simulate.Request
	pool    []*cluster.Node
	catalog instancetype.Catalog
	spare   *spareCheck

	// large is set for a cluster in which a trial has only the quick checks, until it is tried in full.
	large bool
	room  roomBound
	// accepted holds the IDs of risks that no choice of nodes avoids.
	accepted map[string]bool

	trials    map[string]*trial
	triesLeft int
	// cutShort is set once a set was left out for lack of tries.
	cutShort bool
	// err ends the search.
	err error
}

// trial is what came of removing some nodes, and adding others first.
type trial struct {
	removed []*cluster.Node
	added   []plan.AddNode
	// obstacle is nil if that is safe. The fields below are set only then, and only after all the checks.
	obstacle         *report.Finding
	result           *simulate.Result
	spareAssumptions []string
}

func newShrinker(s Shrink, request simulate.Request, pool []*cluster.Node) *shrinker {
	// The limit is a count and not a time, so that results can be repeated.
	const fewestTries, triesTimesObjects, manyObjects = 30, 150_000, 1500
	objects := request.Cluster.Nodes().Len() + request.Cluster.Totals().Pods
	return &shrinker{
		Shrink:    s,
		request:   request,
		pool:      pool,
		catalog:   request.InstanceTypes.ForCluster(request.Cluster),
		spare:     &spareCheck{count: s.Spare, request: request, pool: pool, today: map[string]strandedPods{}},
		large:     objects > manyObjects,
		room:      newRoomBound(request.Cluster, s.Spare),
		accepted:  map[string]bool{},
		trials:    map[string]*trial{},
		triesLeft: max(fewestTries, triesTimesObjects/objects),
	}
}

// runbook cordons all the nodes first, so that no pod moves twice,
// and lets each drain's pods get Ready before the next.
func (s *shrinker) runbook(removed []*cluster.Node, added []plan.AddNode) (steps plan.Plan) {
	names := namesOf(removed)
	for _, add := range added {
		steps = append(steps, plan.NewStep(add))
	}
	if len(names) > 1 {
		steps = append(steps, plan.NewStep(plan.Cordon{Nodes: named(names...)}))
	}
	for _, name := range names {
		drain := s.Drain
		drain.Nodes = named(name)
		steps = append(steps, stepsOf(drain, plan.Wait{})...)
	}
	return append(steps, plan.NewStep(plan.Delete{Targets: nodeRefs(names)}))
}

// works is try, in the form that a subsetSearch takes.
func (s *shrinker) works(ctx context.Context, removed []*cluster.Node, added []plan.AddNode) (works, goOn bool) {
	t := s.try(ctx, removed, added)
	return t != nil && t.obstacle == nil, t != nil
}

// try returns nil after an error, or if the tries have run out.
func (s *shrinker) try(ctx context.Context, removed []*cluster.Node, added []plan.AddNode) *trial {
	if s.large && added == nil && !s.room.allows(removed) {
		return &trial{obstacle: lackOfNodes("the other nodes would have less room than the pods request")}
	}
	if known := s.trials[trialKey(removed, added)]; known != nil || s.err != nil {
		return known
	}
	if s.triesLeft == 0 {
		s.cutShort = true
		return nil
	}
	s.triesLeft--
	return s.runTrial(ctx, removed, added, !s.large)
}

// tryInFull is try with all the checks, and without a limit.
func (s *shrinker) tryInFull(ctx context.Context, removed []*cluster.Node, added []plan.AddNode) *trial {
	if known := s.trials[trialKey(removed, added)]; known != nil && known.result != nil {
		return known
	}
	return s.runTrial(ctx, removed, added, true)
}

func trialKey(removed []*cluster.Node, added []plan.AddNode) string {
	return fmt.Sprint(namesOf(removed), added)
}

func (s *shrinker) runTrial(ctx context.Context, removed []*cluster.Node, added []plan.AddNode, inFull bool) *trial {
	t := &trial{removed: slices.Clone(removed), added: added}
	if s.err == nil {
		s.err = s.judge(ctx, t, inFull)
	}
	if s.err != nil {
		return nil
	}
	s.trials[trialKey(removed, added)] = t
	if s.Progress != nil {
		s.Progress(len(s.trials), len(s.trials)+s.triesLeft)
	}
	return t
}

// judge does the cheapest check first: the runbook in one order, then the loss of nodes, then other orders.
func (s *shrinker) judge(ctx context.Context, t *trial, inFull bool) error {
	request := s.request.WithPlan(s.runbook(t.removed, t.added))
	result, err := simulate.RunOneOrder(ctx, request)
	if err != nil {
		return err
	}
	t.obstacle = s.obstacleIn(result)
	if t.obstacle != nil {
		return nil
	}
	t.obstacle, t.spareAssumptions, err = s.spare.check(ctx, result, t.removed, inFull)
	if t.obstacle != nil || err != nil || !inFull {
		return err
	}
	if err := result.Conclude(ctx, nil); err != nil {
		return err
	}
	t.obstacle = s.obstacleIn(result)
	if t.obstacle == nil {
		t.result = result
	}
	return nil
}

// obstacleIn returns why a simulated runbook will not do, or nil.
func (s *shrinker) obstacleIn(result *simulate.Result) *report.Finding {
	for _, finding := range withoutNotes(result.Report.Findings) {
		if finding.Level != report.LevelRisky || !s.accepted[finding.ID] {
			return &finding
		}
	}
	// These nodes never return, so a workload cannot do without a pod as it can during a reboot.
	if i := slices.IndexFunc(result.Report.Findings, verdict.LeavesPodDown); i >= 0 {
		finding := result.Report.Findings[i]
		if finding.Level == report.LevelNote {
			finding.Level = report.LevelUnsafe
			return &finding
		}
	}
	expected := result.Request.Cluster.Nodes().Len()
	for _, step := range result.Request.Plan {
		switch action := step.Action.(type) {
		case plan.AddNode:
			expected += action.Count
		case plan.Delete:
			expected -= len(action.Targets)
		}
	}
	switch left := result.Facts.Final.Nodes().Len(); {
	case left > expected:
		return lackOfNodes("an autoscaler would add a node in its place")
	case left == 0:
		return lackOfNodes("no node would be left")
	default:
		return nil
	}
}

func lackOfNodes(message string) *report.Finding {
	const code = report.CodeNeedsNodes
	return &report.Finding{ID: string(code), Code: code, Level: report.LevelUnsafe, Message: message}
}
