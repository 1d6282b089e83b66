package sched

import (
	"fmt"
	"maps"
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/controller/disruption"
	"github.com/foredrain/foredrain/sched/report"
)

// Settled returns After as the cluster to ask the next question about. Answers about it name the
// plan's steps, and say if those are not safe themselves. What the plan has changed has no usage.
func (r *Result) Settled() *cluster.Snapshot {
	builder := disruption.WithCurrentPDBs(r.before, r.After).Edit()
	origin := &builder.Origin
	origin.After = slices.Clip(origin.After)
	for _, step := range r.Report.Steps {
		origin.After = append(origin.After, step.Command)
	}
	if r.Report.Verdict != report.Safe {
		const format = "The earlier steps are %s, which does not count in this answer: %s."
		remark := fmt.Sprintf(format, r.Report.Verdict, r.Report.Findings[0].Message)
		origin.Assumptions = append(slices.Clip(origin.Assumptions), remark)
	}
	builder.Usage = usageLeftAlone(r.before, r.After)
	return builder.Freeze()
}

// usageLeftAlone drops the samples of pods that are gone or replaced, and of nodes whose pods have changed.
func usageLeftAlone(before, after *cluster.Snapshot) *cluster.Usage {
	if before.Usage == nil {
		return nil
	}
	usage := &cluster.Usage{
		At:    before.Usage.At,
		Nodes: maps.Clone(before.Usage.Nodes),
		Pods:  maps.Clone(before.Usage.Pods),
	}
	same := func(a, b *cluster.Pod) bool { return b != nil && a.Key() == b.Key() && a.UID == b.UID }
	for node := range before.Nodes().All() {
		if now := after.Node(node.Name); now != nil && slices.EqualFunc(node.Pods, now.Pods, same) {
			continue
		}
		delete(usage.Nodes, node.Name)
		for _, pod := range node.Pods {
			if !same(pod, after.Pods().Get(pod.Namespace, pod.Name)) {
				delete(usage.Pods, pod.Key())
			}
		}
	}
	return usage
}
