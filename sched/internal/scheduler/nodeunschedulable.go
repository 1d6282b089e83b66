package scheduler

import "github.com/foredrain/foredrain/sched/internal/helper"

type unschedulableFilter struct{ splitsByMatch }

func preFilterNodeUnschedulable(c *cycle) filter {
	if helper.Toleration(c.pod.Spec.Tolerations, helper.CordonTaint()) != nil {
		return nil
	}
	return unschedulableFilter{}
}

func (unschedulableFilter) fits(n *nodeInfo) bool { return !n.Spec.Unschedulable }

func (unschedulableFilter) statuses(*nodeInfo) []status {
	return []status{{
		message:      "node(s) were unschedulable",
		unresolvable: true,
		distance:     distanceCordon,
		brief:        "cordoned",
		detail:       func() string { return "is cordoned" },
	}}
}
