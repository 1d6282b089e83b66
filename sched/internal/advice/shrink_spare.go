package advice

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/parallel"
	"github.com/foredrain/foredrain/sched/internal/scheduler"
	"github.com/foredrain/foredrain/sched/internal/simulate"
	"github.com/foredrain/foredrain/sched/internal/verdict"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

// spareCheck asks whether a shrunk cluster has room for the pods of any few nodes that it loses.
type spareCheck struct {
	count int
	// request has today's cluster, and pool the nodes that may be removed from it.
	request simulate.Request
	pool    []*cluster.Node
	// today holds what the loss of some nodes strands in today's cluster.
	today map[string]strandedPods
}

type strandedPods map[event.WorkloadRef]stranding

// stranding is a workload's pods that find no node.
type stranding struct {
	pods int
	// suitable names the pool's nodes that would take one if they were empty.
	suitable []string
}

// check returns the first loss that strands a pod, or else what the answer
// rests on. Unless inFull is set, it tries only the loss of the few fullest nodes.
func (c *spareCheck) check(
	ctx context.Context, shrunk *simulate.Result, removed []*cluster.Node, inFull bool,
) (obstacle *report.Finding, assumptions []string, err error) {
	if c.count == 0 {
		return nil, nil, nil
	}
	request := c.request.After(shrunk)
	losses, complete := lossesIn(request.Cluster, c.count)
	if len(losses) == 0 {
		return lackOfNodes("no node would be left after the loss of " + text.Count(c.count, "other")), nil, nil
	}
	excused := map[string]bool{}
	const batchSize = 8 // the same on any machine, so that the same loss is named
	if !inFull {
		losses = losses[:min(len(losses), batchSize)]
	}
	for batch := range slices.Chunk(losses, batchSize) {
		results := make([]*simulate.Result, len(batch))
		err := parallel.Each(ctx, len(batch), func(ctx context.Context, i int) (err error) {
			results[i], err = lose(ctx, request, batch[i])
			return err
		})
		for i := 0; i < len(batch) && err == nil && obstacle == nil; i++ {
			obstacle, err = c.judgeLoss(ctx, batch[i], results[i].NewlyPending(), removed, excused)
		}
		if err != nil || obstacle != nil {
			return obstacle, nil, err
		}
	}
	if len(excused) > 0 {
		assumptions = append(assumptions, "The loss of a node can leave pods of "+
			text.List(slices.Sorted(maps.Keys(excused)), 5)+
			" Pending today too, and the nodes that go could not take them.")
	}
	if !complete {
		assumptions = append(assumptions, "Only the loss of the fullest nodes was tried, in "+
			text.Count(len(losses), "combination")+".")
	}
	return nil, assumptions, nil
}

// lose puts every pod off some nodes, whatever stands in the way. Only room matters here.
func lose(ctx context.Context, request simulate.Request, nodes []string) (*simulate.Result, error) {
	drain := plan.Drain{
		Nodes:              named(nodes...),
		IgnoreDaemonSets:   true,
		DeleteEmptyDirData: true,
		Force:              true,
		DisableEviction:    true,
	}
	return simulate.RunOneOrder(ctx, request.WithPlan(stepsOf(drain)))
}

// lossesIn lists the sets of count nodes, those with the fullest nodes first.
// It lists none if no node would be left, and not all if there are too many.
func lossesIn(s *cluster.Snapshot, count int) (losses [][]string, complete bool) {
	nodes := helper.Filter(slices.Collect(s.Nodes().All()), helper.IsSchedulable)
	if len(nodes) <= count {
		return nil, true
	}
	slices.SortStableFunc(nodes, func(a, b *cluster.Node) int {
		return cmp.Compare(b.Requested.MilliCPU, a.Requested.MilliCPU)
	})
	limit := max(len(nodes), 500)
	complete = true
	// extend picks the rest of a set from the nodes before an index.
	var extend func(picked []string, before int)
	extend = func(picked []string, before int) {
		switch {
		case len(picked) == count && len(losses) == limit:
			complete = false
		case len(picked) == count:
			losses = append(losses, picked)
		default:
			for i := count - len(picked) - 1; i < before && complete; i++ {
				extend(append(slices.Clip(picked), nodes[i].Name), i)
			}
		}
	}
	extend(nil, len(nodes))
	return losses, complete
}

// judgeLoss adds to excused the workloads for which the removal is not to blame.
func (c *spareCheck) judgeLoss(
	ctx context.Context, lost []string, pending []*verdict.PodOutcome, removed []*cluster.Node, excused map[string]bool,
) (*report.Finding, error) {
	counts := map[event.WorkloadRef]int{}
	for _, pod := range pending {
		counts[pod.Workload]++
	}
	for _, pod := range pending {
		anyway, err := c.isStrandedAnyway(ctx, pod.Workload, counts[pod.Workload], lost, removed)
		if err != nil {
			return nil, err
		}
		if !anyway {
			const format = "the loss of %s would then leave a pod of %s Pending: %s"
			return lackOfNodes(fmt.Sprintf(format, text.List(lost, 3), pod.Workload, pod.Reason)), nil
		}
		excused[pod.Workload.String()] = true
	}
	return nil, nil
}

// isStrandedAnyway reports whether a loss strands as many of a workload's pods today, and none of the removed
// nodes is of a sort that they could use. One database that is tied to its node must not keep every other node.
func (c *spareCheck) isStrandedAnyway(
	ctx context.Context, workload event.WorkloadRef, pods int, lost []string, removed []*cluster.Node,
) (bool, error) {
	for _, loss := range c.lossesToday(workload, lost) {
		stranded, err := c.strandedToday(ctx, loss)
		if err != nil {
			return false, err
		}
		if today := stranded[workload]; today.pods >= pods {
			return !slices.ContainsFunc(removed, func(node *cluster.Node) bool {
				return slices.Contains(today.suitable, node.Name)
			}), nil
		}
	}
	return false, nil
}

// lossesToday returns the same loss, if those nodes exist today, and that of some of the workload's present nodes.
func (c *spareCheck) lossesToday(workload event.WorkloadRef, lost []string) (losses [][]string) {
	const mostNodes = 4
	state := c.request.Cluster
	if !slices.ContainsFunc(lost, func(name string) bool { return state.Node(name) == nil }) {
		losses = [][]string{lost}
	}
	for pod := range state.Pods().In(workload.Namespace) {
		if len(losses) <= mostNodes && state.Node(pod.NodeName) != nil && state.TopOwner(pod) == workload.Owner {
			losses = append(losses, []string{pod.NodeName})
		}
	}
	return losses
}

func (c *spareCheck) strandedToday(ctx context.Context, lost []string) (strandedPods, error) {
	key := strings.Join(lost, " ")
	if known, ok := c.today[key]; ok {
		return known, nil
	}
	result, err := lose(ctx, c.request, lost)
	if err != nil {
		return nil, err
	}
	stranded := strandedPods{}
	c.today[key] = stranded
	pending := result.NewlyPending()
	if len(pending) == 0 {
		return stranded, nil
	}
	const twinPrefix = "\x00" // no real node's name can start so
	builder := result.Facts.Final.Edit()
	for _, node := range c.pool {
		twin := helper.CloneNode(node, twinPrefix+node.Name, "")
		builder.Put(twin)
		for _, slice := range helper.CloneSlices(c.request.Cluster, node, twin) {
			builder.Put(slice)
		}
	}
	withTwins := scheduler.New(builder.Freeze(), c.request.Rules, c.request.Config)
	for _, pod := range pending {
		entry := stranded[pod.Workload]
		entry.pods++
		for _, name := range withTwins.Try(pod.Current).Feasible() {
			entry.suitable = append(entry.suitable, strings.TrimPrefix(name, twinPrefix))
		}
		stranded[pod.Workload] = entry
	}
	return stranded, nil
}
