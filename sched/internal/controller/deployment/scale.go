package deployment

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// A ReplicaSet remembers the size that its Deployment had when it was last scaled, without and with the surge.
const (
	desiredReplicasAnnotation = "deployment.kubernetes.io/desired-replicas"
	maxReplicasAnnotation     = "deployment.kubernetes.io/max-replicas"
)

// isScalingEvent reports whether the Deployment's replicas have changed. That is dealt with before any rollout.
func (r *rollout) isScalingEvent() bool {
	return slices.ContainsFunc(r.activeSets(), r.wasScaledForOtherSize)
}

func (r *rollout) wasScaledForOtherSize(set *cluster.Workload) bool {
	desired, known := numberIn(set, desiredReplicasAnnotation)
	return known && desired != r.deployment.Replicas
}

// scaleOnly follows the Deployment's replicas without rolling anything out. It is all that a paused Deployment does.
func (r *rollout) scaleOnly() {
	all, active := r.allSets(), r.activeSets()
	switch {
	case len(all) == 0:
	case len(active) == 0:
		r.scale(all[len(all)-1], r.deployment.Replicas)
	case len(active) == 1:
		r.scale(active[0], r.deployment.Replicas)
	case r.newSetIsSaturated():
		for _, set := range r.oldSets {
			r.scale(set, 0)
		}
	case r.spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType:
		for _, set := range active {
			r.scale(set, set.Replicas) // which notes the Deployment's size
		}
	default:
		r.scaleProportionally(active)
	}
}

func (r *rollout) newSetIsSaturated() bool {
	desired := r.deployment.Replicas
	return r.newSet != nil && r.newSet.Replicas == desired && !r.wasScaledForOtherSize(r.newSet) &&
		r.availableReplicas(r.newSet) == desired
}

// scaleProportionally shares a change of size among the ReplicaSets of an unfinished rollout. sets is oldest first.
func (r *rollout) scaleProportionally(sets []*cluster.Workload) {
	var total int32
	for _, set := range sets {
		total += set.Replicas
	}
	allowed := r.maxReplicas()
	if r.deployment.Replicas == 0 {
		allowed = 0
	}
	// The largest goes first. Among equals, the newer is the first to grow, and the older the first to shrink.
	if allowed > total {
		slices.Reverse(sets)
	}
	slices.SortStableFunc(sets, func(a, b *cluster.Workload) int { return cmp.Compare(b.Replicas, a.Replicas) })

	left := allowed - total
	sizes := make([]int32, len(sets))
	for i, set := range sets {
		sizes[i] = set.Replicas
		if left == 0 {
			continue
		}
		before, _ := numberIn(set, maxReplicasAnnotation)
		share := float64(set.Replicas) * float64(allowed) / float64(cmp.Or(before, total))
		change := int32(math.Round(share)) - set.Replicas
		if allowed > total {
			change = min(change, left)
		} else {
			change = max(change, left)
		}
		sizes[i] += change
		left -= change
	}
	sizes[0] = max(0, sizes[0]+left)
	for i, set := range sets {
		r.scale(set, sizes[i])
	}
}

func (r *rollout) scale(set *cluster.Workload, replicas int32) {
	if set.Replicas == replicas && (replicas == 0 || !r.wasScaledForOtherSize(set)) {
		return
	}
	engine.Update(r.Engine, set, func(s *appsv1.ReplicaSet) {
		s.Spec.Replicas = &replicas
		s.Annotations = labels.Merge(s.Annotations, r.sizeAnnotations())
	})
}

func (r *rollout) sizeAnnotations() map[string]string {
	return map[string]string{
		desiredReplicasAnnotation: strconv.Itoa(int(r.deployment.Replicas)),
		maxReplicasAnnotation:     strconv.Itoa(int(r.maxReplicas())),
	}
}

func (r *rollout) maxReplicas() int32 {
	if r.spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		return r.deployment.Replicas
	}
	maxSurge, _ := helper.RollingUpdateLimits(r.deployment)
	return r.deployment.Replicas + maxSurge
}

// allSets returns the old ReplicaSets, and then the new one.
func (r *rollout) allSets() []*cluster.Workload {
	if r.newSet == nil {
		return r.oldSets
	}
	return append(slices.Clone(r.oldSets), r.newSet)
}

func (r *rollout) activeSets() []*cluster.Workload { return helper.Filter(r.allSets(), hasReplicas) }

func hasReplicas(set *cluster.Workload) bool { return set.Replicas > 0 }

func numberIn(set *cluster.Workload, annotation string) (number int32, known bool) {
	parsed, err := strconv.ParseInt(set.GetAnnotations()[annotation], 10, 32)
	return int32(parsed), err == nil
}
