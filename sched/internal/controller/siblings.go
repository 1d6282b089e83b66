package controller

import (
	"cmp"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// revision is the pods that one controller made from one template.
type revision struct {
	owner cluster.Ref
	// hash is a StatefulSet's controller-revision-hash. A ReplicaSet has only one template.
	hash string
}

// precedents are what the pods of a revision, from before the plan, say about its next pod.
type precedents struct {
	// failing shows that no new pod can start. It is nil if none does.
	failing *cluster.Pod
	// typical took the median time to get Ready. It is nil if no time is known.
	typical *cluster.Pod
}

// precedentFor returns the pod from before the plan that a new one is expected to behave like, or nil.
func (p *PodControl) precedentFor(request PodRequest, sibling *cluster.Pod) *cluster.Pod {
	owner := request.Owner
	initial := p.engine.Initial().Workload(owner.GetNamespace(), owner.AsOwner())
	if initial == nil || !SameTemplate(initial, owner) {
		return p.timingPrecedent(owner, sibling)
	}
	key := revision{owner: owner.Ref()}
	if owner.Kind == cluster.KindStatefulSet {
		key.hash = request.Labels[appsv1.ControllerRevisionHashLabelKey]
	}
	known := p.cache.precedentsOf(key, func() precedents {
		return findPrecedents(cmp.Or(p.cache.Precedents, p.engine.Initial()), initial, key)
	})
	sibling = p.ifSameTemplate(owner, sibling)
	if helper.IsUnhealthy(p.engine.Initial(), sibling) {
		return sibling
	}
	return cmp.Or(known.failing, known.typical, sibling)
}

// timingPrecedent is for a new template. Its pods take as long as the old ones did, unless their probes differ.
func (p *PodControl) timingPrecedent(owner *cluster.Workload, sibling *cluster.Pod) *cluster.Pod {
	if !helper.IsReady(sibling) {
		return nil
	}
	old := p.engine.Initial().Workload(sibling.Namespace, sibling.Owner)
	sameProbes := func(a, b corev1.Container) bool {
		return a.ReadinessProbe.String() == b.ReadinessProbe.String() &&
			a.StartupProbe.String() == b.StartupProbe.String()
	}
	if old == nil || !slices.EqualFunc(old.Spec.Containers, owner.Spec.Containers, sameProbes) {
		return nil
	}
	return sibling
}

func findPrecedents(initial *cluster.Snapshot, owner *cluster.Workload, key revision) precedents {
	var ready, unhealthy []*cluster.Pod
	for _, pod := range helper.PodsOf(initial, owner) {
		switch {
		case key.hash != "" && pod.Labels.Get(appsv1.ControllerRevisionHashLabelKey) != key.hash:
		case helper.IsReady(pod):
			ready = append(ready, pod)
		case helper.IsUnhealthy(initial, pod):
			unhealthy = append(unhealthy, pod)
		}
	}
	var found precedents
	if timed := helper.Filter(ready, func(pod *cluster.Pod) bool { return pod.ReadyAfterKnown }); len(timed) > 0 {
		slices.SortStableFunc(timed, func(a, b *cluster.Pod) int { return cmp.Compare(a.ReadyAfter, b.ReadyAfter) })
		found.typical = timed[len(timed)/2]
	}
	for _, pod := range unhealthy {
		if showsTemplateFails(initial, pod, ready) {
			found.failing = pod
		}
	}
	return found
}

// templateErrors keep a container from starting at all, wherever it runs and whatever its data.
var templateErrors = []string{
	"CreateContainerConfigError", "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull",
}

// crashes may come from the template, or from one pod's own data or load.
var crashes = []string{"CrashLoopBackOff", "CreateContainerError", "RunContainerError", "Error"}

// showsTemplateFails reports whether an unhealthy pod's trouble would be any new pod's.
// It is not if a pod of the same template has got Ready since.
func showsTemplateFails(initial *cluster.Snapshot, pod *cluster.Pod, ready []*cluster.Pod) bool {
	notOlder := func(other *cluster.Pod) bool { return !other.Created.Before(pod.Created) }
	switch {
	case pod.Owner.Is(cluster.KindDaemonSet) || slices.ContainsFunc(ready, notOlder):
		return false // a DaemonSet's pod may fail because of its node
	case slices.Contains(templateErrors, pod.Trouble):
		return true
	case slices.Contains(crashes, pod.Trouble):
		return len(ready) == 0 || !pod.Owner.Is(cluster.KindStatefulSet) // a StatefulSet's pod has its own data
	default:
		const progressDeadline = 10 * time.Minute
		stalled := !pod.Created.IsZero() && initial.Origin.At.Sub(pod.Created) > progressDeadline
		return len(ready) == 0 && stalled && pod.Phase == corev1.PodRunning
	}
}
