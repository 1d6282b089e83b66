package controller

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/tiebreak"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// PodsToDelete picks the pods that a ReplicaSet or Job deletes when it scales down by count. It reorders pods.
func (c *Context) PodsToDelete(owner *cluster.Workload, pods []*cluster.Pod, count int) []*cluster.Pod {
	now := c.Engine.Now()
	slices.SortStableFunc(pods, func(a, b *cluster.Pod) int {
		return cmp.Or(
			cmp.Compare(helper.AgeRank(a, now), helper.AgeRank(b, now)),
			cmp.Compare(b.Restarts, a.Restarts),
			cmp.Compare(a.UID, b.UID),
		)
	})
	// Ages depend on when the plan is carried out, so only the rules below are certain.
	c.Engine.OrderRace(tiebreak.ScaleDown, pods)
	podsOnNode := c.countByNode(owner)
	slices.SortStableFunc(pods, func(a, b *cluster.Pod) int {
		return cmp.Or(
			helper.CompareBools(a.NodeName != "", b.NodeName != ""),
			helper.CompareBools(a.Phase == corev1.PodRunning, b.Phase == corev1.PodRunning),
			helper.CompareBools(a.Ready, b.Ready),
			cmp.Compare(deletionCost(a), deletionCost(b)),
			cmp.Compare(podsOnNode[b.NodeName], podsOnNode[a.NodeName]),
		)
	})
	return pods[:count]
}

// countByNode counts the pods of all of a Deployment's ReplicaSets. A Job does not look at that.
func (c *Context) countByNode(owner *cluster.Workload) map[string]int {
	counts := map[string]int{}
	if owner.Kind == cluster.KindJob {
		return counts
	}
	histories := c.API.Histories
	for pod := range histories.PodsOf(histories.WorkloadOfOwner(owner.GetNamespace(), owner.AsOwner())) {
		if pod.Active() {
			counts[pod.NodeName]++
		}
	}
	return counts
}

func deletionCost(pod *cluster.Pod) int {
	cost, _ := strconv.Atoi(pod.Annotations[corev1.PodDeletionCost]) // 0 if absent
	return cost
}
