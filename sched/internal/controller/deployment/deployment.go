// Package deployment is the Deployment controller. It creates and scales ReplicaSets.
package deployment

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/controller"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

type deploymentController struct {
	*controller.Context
	queue *controller.Queue
	// replicaSets holds the names of each Deployment's ReplicaSets, once it has been synced.
	replicaSets map[cluster.Ref][]string
	// syncing is set while changes to ReplicaSets are the controller's own.
	syncing bool
}

// Start starts the controller.
func Start(ctx *controller.Context) {
	c := &deploymentController{Context: ctx, replicaSets: map[cluster.Ref][]string{}}
	c.queue = ctx.NewQueue(cluster.KindDeployment, c.sync)
	ctx.Engine.WatchWorkloads(cluster.KindDeployment, c.deploymentChanged)
	ctx.Engine.WatchWorkloads(cluster.KindReplicaSet, c.replicaSetChanged)
	ctx.WatchOwnedPods(cluster.KindReplicaSet, c.podChanged)
}

func (c *deploymentController) deploymentChanged(before, after *cluster.Workload) {
	if after == nil {
		delete(c.replicaSets, before.Ref())
	}
}

// replicaSetChanged has a Deployment undo what others do to one of its ReplicaSets.
func (c *deploymentController) replicaSetChanged(before, after *cluster.Workload) {
	if before == nil || c.syncing {
		return
	}
	deployment := c.deploymentOf(before)
	if deployment == nil {
		return
	}
	c.Edits.MarkEdited(deployment)
	if after == nil {
		c.Edits.MarkNewRevision(deployment)
	}
	c.queue.Add(deployment.Ref())
}

func (c *deploymentController) podChanged(set *cluster.Workload, _, after *cluster.Pod) {
	if c.RunsAtLast(after) {
		c.resumeRollout(set)
	}
	ref := cluster.NewRef(cluster.KindDeployment, set.GetNamespace(), set.Owner.Name)
	if set.Owner.Is(cluster.KindDeployment) && c.Edits.Edited(ref) {
		c.queue.Add(ref)
	}
}

// resumeRollout goes on with a rollout that was stuck for want of room or of a volume, which the plan has freed.
func (c *deploymentController) resumeRollout(set *cluster.Workload) {
	deployment := c.deploymentOf(set)
	if deployment == nil {
		return
	}
	if len(helper.Filter(c.replicaSetsOf(deployment), hasReplicas)) > 1 {
		c.Edits.MarkEdited(deployment)
	}
}

func (c *deploymentController) deploymentOf(set *cluster.Workload) *cluster.Workload {
	if !set.Owner.Is(cluster.KindDeployment) {
		return nil
	}
	return c.Engine.Controller(set.GetNamespace(), set.Owner)
}

func (c *deploymentController) sync(deployment *cluster.Workload) {
	if c.Engine.Missing(cluster.KindReplicaSet, event.Essential) {
		return
	}
	if c.Pods.ExceedsLimit(deployment, int(deployment.Replicas)-c.Engine.State().Totals().Pods) {
		return
	}
	c.syncing = true
	defer func() { c.syncing = false }()
	r := c.newRollout(deployment)
	switch {
	case r.spec.Paused:
		r.scaleOnly()
	case r.isScalingEvent():
		r.scaleOnly()
		c.queue.Add(deployment.Ref())
	case r.spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		r.recreate()
	default:
		r.rollingUpdate()
	}
}

// replicaSetsOf returns a Deployment's ReplicaSets, the oldest revision first.
func (c *deploymentController) replicaSetsOf(deployment *cluster.Workload) []*cluster.Workload {
	ref := deployment.Ref()
	table := c.Engine.State().Workloads(cluster.KindReplicaSet)
	if _, known := c.replicaSets[ref]; !known {
		for set := range table.In(ref.Namespace) {
			if c.deploymentOf(set) == deployment {
				c.replicaSets[ref] = append(c.replicaSets[ref], set.GetName())
			}
		}
	}
	var sets []*cluster.Workload
	for _, name := range c.replicaSets[ref] {
		if set := table.Get(ref.Namespace, name); set != nil {
			sets = append(sets, set)
		}
	}
	slices.SortStableFunc(sets, func(a, b *cluster.Workload) int { return cmp.Compare(revisionOf(a), revisionOf(b)) })
	return sets
}

func revisionOf(set *cluster.Workload) int {
	number, _ := numberIn(set, revisionAnnotation) // 0 if absent
	return int(number)
}
