package scheduler

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/sched/internal/helper"
)

// blockingTaints returns the taints that keep a pod with these tolerations off a node.
func blockingTaints(n *nodeInfo, tolerations []corev1.Toleration) []corev1.Taint {
	return helper.Untolerated(n.Spec.Taints, tolerations, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute)
}

type taintFilter struct {
	*cycle
	splitsByMatch
}

func preFilterTaints(c *cycle) filter { return taintFilter{cycle: c} }

func (f taintFilter) fits(n *nodeInfo) bool { return f.matcher.tolerates(n) }

func (f taintFilter) statuses(n *nodeInfo) []status {
	var statuses []status
	for i, taint := range blockingTaints(n, f.pod.Spec.Tolerations) {
		statuses = append(statuses, status{
			message:      f.message(taint),
			unresolvable: true,
			unreported:   i > 0,
			distance:     taintDistance(n, taint),
			brief:        "taint " + taint.Key,
			detail: func() string {
				return fmt.Sprintf("has the taint %s, which it does not tolerate", taint.ToString())
			},
		})
	}
	return statuses
}

func (f taintFilter) message(taint corev1.Taint) string {
	if f.rules.HidesTaints {
		return "node(s) had untolerated taint(s)"
	}
	return "node(s) had untolerated taint {" + taint.Key + ": " + taint.Value + "}"
}

func taintDistance(n *nodeInfo, taint corev1.Taint) float64 {
	if n.Spec.Unschedulable && taint.Key == corev1.TaintNodeUnschedulable {
		return 0 // NodeUnschedulable already counts the cordon
	}
	return distanceTaint
}

func scoreTaints(c *cycle, nodes []*nodeInfo, scores []int64) bool {
	for i, n := range nodes {
		scores[i] = c.matcher.match(n).preferNoScheduleTaints
	}
	scaleToMax(scores)
	for i := range scores {
		scores[i] = maxScore - scores[i]
	}
	return true
}
