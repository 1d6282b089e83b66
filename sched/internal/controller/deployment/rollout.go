package deployment

import (
	"cmp"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/controller"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// rollout is one sync of a Deployment.
type rollout struct {
	*deploymentController
	deployment *cluster.Workload
	spec       appsv1.DeploymentSpec
	// newSet has the Deployment's template, and is nil until it exists. oldSets is oldest first.
	newSet  *cluster.Workload
	oldSets []*cluster.Workload
}

func (c *deploymentController) newRollout(deployment *cluster.Workload) *rollout {
	r := &rollout{
		deploymentController: c,
		deployment:           deployment,
		spec:                 helper.As[*appsv1.Deployment](deployment).Spec,
		oldSets:              c.replicaSetsOf(deployment),
	}
	if index := r.findNewSet(); index >= 0 {
		r.newSet = r.oldSets[index]
		r.oldSets = slices.Delete(r.oldSets, index, index+1)
	}
	return r
}

// findNewSet returns the index of the ReplicaSet that has the Deployment's template, or -1.
func (r *rollout) findNewSet() int {
	matches := func(set *cluster.Workload) bool { return controller.SameTemplate(set, r.deployment) }
	index, latest := slices.IndexFunc(r.oldSets, matches), len(r.oldSets)-1
	// A template that the plan has not changed is the latest revision's, even if a dump has lost some of it.
	unchanged := r.Edits.NewRevision(r.deployment) == "" && !r.spec.Paused
	if unchanged && latest >= 0 && (index < 0 || matches(r.oldSets[latest])) {
		return latest
	}
	return index
}

func (r *rollout) recreate() {
	oldPodsRun := false
	for _, set := range r.oldSets {
		r.scale(set, 0)
		for _, pod := range helper.PodsOf(r.Engine.State(), set) {
			oldPodsRun = oldPodsRun || !pod.Finished()
		}
	}
	if !oldPodsRun {
		r.scaleNewSet(r.deployment.Replicas)
	}
}

func (r *rollout) rollingUpdate() {
	maxSurge, maxUnavailable := helper.RollingUpdateLimits(r.deployment)
	desired := r.deployment.Replicas
	var oldReplicas, newReplicas int32
	for _, set := range r.oldSets {
		oldReplicas += set.Replicas
	}
	if r.newSet != nil {
		newReplicas = r.newSet.Replicas
	}
	target := min(desired, max(newReplicas, desired+maxSurge-oldReplicas))
	switch {
	case r.newSet == nil || target != newReplicas:
		r.scaleNewSet(target)
		r.queue.Add(r.deployment.Ref())
	case oldReplicas > 0:
		r.scaleDownOldSets(oldReplicas, desired-maxUnavailable)
	}
}

// scaleDownOldSets first removes unhealthy replicas, and then as many others as leaves minAvailable.
func (r *rollout) scaleDownOldSets(oldReplicas, minAvailable int32) {
	newAvailable := r.availableReplicas(r.newSet)
	maxScaledDown := oldReplicas + newAvailable - minAvailable
	spareAvailable := newAvailable - minAvailable
	sizes := make([]int32, len(r.oldSets))
	for i, set := range r.oldSets {
		healthy := min(set.Replicas, r.availableReplicas(set))
		cleanedUp := max(0, min(maxScaledDown, set.Replicas-healthy))
		sizes[i] = set.Replicas - cleanedUp
		maxScaledDown -= cleanedUp
		spareAvailable += healthy
	}
	if spareAvailable > 0 && minAvailable > 0 {
		newPods := helper.PodsOf(r.Engine.State(), r.newSet)
		r.Engine.Record(event.ReadinessAwaited{Pods: newPods, Count: len(newPods)})
	}
	for i, set := range r.oldSets {
		removed := max(0, min(spareAvailable, maxScaledDown, sizes[i]))
		spareAvailable -= removed
		maxScaledDown -= removed
		if size := sizes[i] - removed; size != set.Replicas {
			r.scale(set, size)
			r.queue.Add(r.deployment.Ref())
		}
	}
}

func (r *rollout) availableReplicas(set *cluster.Workload) int32 {
	isAvailable := func(pod *cluster.Pod) bool { return r.IsAvailable(set, pod) }
	return int32(len(helper.Filter(helper.PodsOf(r.Engine.State(), set), isAvailable)))
}

func (r *rollout) scaleNewSet(replicas int32) {
	if r.newSet == nil {
		r.createNewSet(replicas)
	} else {
		r.scale(r.newSet, replicas)
	}
}

func (r *rollout) createNewSet(replicas int32) {
	hash := r.Engine.TemplateHash(r.deployment.Template)
	template := r.spec.Template.DeepCopy()
	template.Labels = helper.WithEntry(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey, hash)
	selector := cmp.Or(r.spec.Selector, &metav1.LabelSelector{}).DeepCopy()
	selector.MatchLabels = helper.WithEntry(selector.MatchLabels, appsv1.DefaultDeploymentUniqueLabelKey, hash)
	revision := 1
	if len(r.oldSets) > 0 {
		revision += revisionOf(r.oldSets[len(r.oldSets)-1])
	}

	ref := r.deployment.Ref()
	set := &appsv1.ReplicaSet{
		ObjectMeta: r.Engine.NewObjectMeta(cluster.Key{Namespace: ref.Namespace, Name: ref.Name + "-" + hash}),
		Spec:       appsv1.ReplicaSetSpec{Replicas: &replicas, Selector: selector, Template: *template},
	}
	set.Labels = template.Labels
	set.Annotations = helper.WithEntry(r.sizeAnnotations(), revisionAnnotation, strconv.Itoa(revision))
	set.OwnerReferences = r.deployment.AsOwner().References()
	r.replicaSets[ref] = helper.AppendUnique(r.replicaSets[ref], set.Name)
	r.Engine.PutAPI(set)
}
