// Package statefulset is the StatefulSet controller. It replaces a pod only once that is gone.
// Unless the set is Parallel, it does one thing at a time, and waits for every lower ordinal.
package statefulset

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/tiebreak"
	"github.com/foredrain/foredrain/sched/internal/controller"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// Start starts the controller.
func Start(ctx *controller.Context) {
	rolledOut := map[cluster.Key]revision{}
	queue := ctx.NewQueue(cluster.KindStatefulSet, func(set *cluster.Workload) { newSync(ctx, set, rolledOut).run() })
	ctx.WatchOwnedPods(cluster.KindStatefulSet, func(set *cluster.Workload, before, after *cluster.Pod) {
		if ctx.RunsAtLast(after) && isBetweenRevisions(set) {
			ctx.Edits.MarkEdited(set) // so that the rollout goes on
		}
		if before != nil {
			queue.Add(set.Ref())
		}
	})
	// A Pending pod's PVC is created again.
	ctx.Engine.WatchPVCs(func(before, after *corev1.PersistentVolumeClaim) {
		if after != nil {
			return
		}
		for _, pod := range ctx.Engine.State().PodsUsingPVC(cluster.KeyOf(before)) {
			set := ctx.Engine.Controller(pod.Namespace, pod.Owner)
			if set != nil && set.Kind == cluster.KindStatefulSet {
				queue.Add(set.Ref())
			}
		}
	})
}

// setSync is one sync of a StatefulSet.
type setSync struct {
	*controller.Context
	set *cluster.Workload
	api *appsv1.StatefulSet
	// The set's ordinals run from start to just before end.
	start, end int
	ordered    bool
	pods       map[int]*cluster.Pod
	// rolledOut outlives the sync. It holds each set's current revision, where the plan has changed that.
	rolledOut map[cluster.Key]revision
}

func newSync(ctx *controller.Context, set *cluster.Workload, rolledOut map[cluster.Key]revision) *setSync {
	s := &setSync{
		Context:   ctx,
		set:       set,
		api:       helper.As[*appsv1.StatefulSet](set),
		ordered:   !helper.IsParallel(set),
		pods:      map[int]*cluster.Pod{},
		rolledOut: rolledOut,
	}
	s.start = int(ptr.Deref(s.api.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start)
	s.end = s.start + int(set.Replicas)
	for _, pod := range helper.PodsOf(ctx.Engine.State(), set) {
		if ordinal, numbered := s.ordinalOf(pod); numbered {
			s.pods[ordinal] = pod
		}
	}
	return s
}

func (s *setSync) run() {
	s.Pods.TakeFailures(s.set)
	s.completeRollout()
	if s.Pods.ExceedsLimit(s.set, int(s.set.Replicas)-len(s.pods)) {
		return
	}
	if waiting := s.deleteForRecreate(); waiting {
		return
	}
	allAvailable := s.createMissingPods()
	// A pod that is refused ends the sync even for a Parallel set.
	if !allAvailable && (s.ordered || s.Pods.HasFailures(s.set)) {
		return
	}
	if scalingDown := s.deleteCondemnedPods(); scalingDown && s.ordered {
		return
	}
	s.update()
}

func (s *setSync) podName(ordinal int) string { return s.api.Name + "-" + strconv.Itoa(ordinal) }

func (s *setSync) ordinalOf(pod *cluster.Pod) (int, bool) {
	ordinal, err := strconv.Atoi(strings.TrimPrefix(pod.Name, s.api.Name+"-"))
	return ordinal, err == nil
}

// createMissingPods reports whether every pod was already available.
func (s *setSync) createMissingPods() bool {
	firstUnavailable := ""
	lastBatch := math.MaxInt
	for _, ordinal := range s.ordinals() {
		pod := s.pods[ordinal]
		switch {
		case firstUnavailable != "" && s.ordered:
			if pod == nil {
				s.addFailure(ordinal, event.FailedCreate{Reason: event.PredecessorNotReady, WaitsFor: firstUnavailable})
			}
		case pod == nil && s.batchOf(ordinal) > lastBatch:
			s.addFailure(ordinal, s.Pods.LastFailure(s.set))
		case pod == nil:
			if created := s.createPod(ordinal); !created {
				lastBatch = s.batchOf(ordinal)
			}
		case pod.Finished() && !pod.Terminating():
			s.API.DeletePod(pod, event.Termination{Cause: event.Deleted})
		case pod.Active() && pod.Phase == corev1.PodPending:
			_ = s.createPVCs(ordinal) // if that fails the pod stays Pending, and says why
		}
		if firstUnavailable == "" && !s.IsAvailable(s.set, pod) {
			firstUnavailable = s.podName(ordinal)
		}
	}
	return firstUnavailable == ""
}

// batchOf numbers the batches of 1, 2, 4 and so on, in which a Parallel set goes through
// its ordinals. A batch in which a pod is refused is the last of its sync.
func (s *setSync) batchOf(ordinal int) int { return bits.Len(uint(ordinal - s.start + 1)) }

// ordinals ascend, except that the missing pods of a Parallel set race for a quota.
func (s *setSync) ordinals() []int {
	races := !s.ordered && s.Engine.TieBreaker() != nil && s.Engine.State().Quotas().Len() > 0
	var ordinals []int
	var racing []*cluster.Pod
	for ordinal := s.start; ordinal < s.end; ordinal++ {
		if !races || s.pods[ordinal] != nil {
			ordinals = append(ordinals, ordinal)
			continue
		}
		racing = append(racing, &cluster.Pod{
			Namespace: s.api.Namespace,
			Name:      s.podName(ordinal),
			Owner:     s.set.AsOwner(),
			Labels:    cluster.NewLabels(s.set.Template.Labels),
			Spec:      s.set.Spec,
		})
	}
	s.Engine.OrderRace(tiebreak.Creations, racing)
	for _, pod := range racing {
		ordinal, _ := s.ordinalOf(pod)
		ordinals = append(ordinals, ordinal)
	}
	return ordinals
}

// createPod reports whether the API server took the pod.
func (s *setSync) createPod(ordinal int) bool {
	name := s.podName(ordinal)
	if s.Engine.State().Pods().Get(s.api.Namespace, name) != nil {
		err := fmt.Errorf("pods %q already exists", name)
		s.addFailure(ordinal, event.FailedCreate{Reason: event.NameTaken, Err: err})
		return false
	}
	if failure := s.createPVCs(ordinal); failure != nil {
		s.addFailure(ordinal, *failure)
		return false
	}
	source := s.revisionFor(ordinal)
	return s.Pods.Create(controller.PodRequest{
		Owner: source.set,
		Name:  name,
		Labels: map[string]string{
			appsv1.StatefulSetPodNameLabel:        name,
			appsv1.PodIndexLabel:                  strconv.Itoa(ordinal),
			appsv1.ControllerRevisionHashLabelKey: source.name,
		},
		Customize: func(spec *corev1.PodSpec) { spec.Volumes = s.withPVCs(spec.Volumes, ordinal) },
	})
}

func (s *setSync) addFailure(ordinal int, failure event.FailedCreate) {
	failure.Name = s.podName(ordinal)
	failure.Owner = s.set.AsOwner()
	failure.Replica = event.Replica{
		Workload: s.API.Histories.WorkloadOfOwner(s.api.Namespace, failure.Owner),
		Identity: failure.Name,
	}
	s.Pods.AddFailure(s.set, failure)
}

// deleteCondemnedPods deletes the pods outside the set's ordinals, the highest first, and reports if there are any.
func (s *setSync) deleteCondemnedPods() bool {
	isCondemned := func(ordinal int) bool { return ordinal < s.start || ordinal >= s.end }
	condemned := helper.Filter(slices.Sorted(maps.Keys(s.pods)), isCondemned)
	unavailable := helper.Filter(condemned, func(ordinal int) bool { return !s.IsAvailable(s.set, s.pods[ordinal]) })
	for _, ordinal := range slices.Backward(condemned) {
		// An ordered set deletes an unavailable pod only if no lower one is unavailable too.
		waits := s.ordered && slices.Index(unavailable, ordinal) > 0
		if pod := s.pods[ordinal]; !pod.Terminating() && !waits {
			s.Pods.DeleteSurplus(pod, event.ScaledDown)
			s.applyRetentionPolicy(pod)
		}
		if s.ordered {
			break
		}
	}
	return len(condemned) > 0
}
