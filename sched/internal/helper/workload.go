package helper

import (
	"math"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/cluster"
)

// As returns a workload's API object as its own type, or nil if it is of another kind.
func As[T cluster.APIObject](workload *cluster.Workload) T {
	typed, _ := workload.APIObject.(T)
	return typed
}

// PodsOf returns the pods that a workload controls directly, sorted.
func PodsOf(state *cluster.Snapshot, workload *cluster.Workload) []*cluster.Pod {
	return state.PodsOwnedBy(workload.GetNamespace(), workload.AsOwner())
}

// MissingReplicas returns how many pods a workload lacks; 0 if it does not exist.
func MissingReplicas(state *cluster.Snapshot, ref cluster.Ref) int {
	workload := state.Workloads(ref.Kind).Get(ref.Namespace, ref.Name)
	if workload == nil {
		return 0
	}
	return int(workload.Replicas) - len(ActivePods(PodsOf(state, workload)))
}

// OwnerMayExist is asked about a pod whose built-in owner is not in state. The owner may still
// exist if the plan has not deleted it and the source may have left it out, as any dump can.
func OwnerMayExist(initial, state *cluster.Snapshot, pod *cluster.Pod) bool {
	kind, _ := pod.Owner.WorkloadKind()
	ref := cluster.NewRef(kind, pod.Namespace, pod.Owner.Name)
	if initial.Get(ref) != nil && state.Get(ref) == nil {
		return false
	}
	return !state.Coverage(kind).Complete() || state.Origin.Mode == cluster.Recorded
}

// IsParallel reports whether a workload is a StatefulSet that does not wait for lower ordinals.
func IsParallel(workload *cluster.Workload) bool {
	set := As[*appsv1.StatefulSet](workload)
	return set != nil && set.Spec.PodManagementPolicy == appsv1.ParallelPodManagement
}

// TemplatePVCs names the PVCs that a StatefulSet makes for one of its pods.
func TemplatePVCs(set *appsv1.StatefulSet, podName string) []cluster.Key {
	var keys []cluster.Key
	for _, template := range set.Spec.VolumeClaimTemplates {
		keys = append(keys, cluster.Key{Namespace: set.Namespace, Name: template.Name + "-" + podName})
	}
	return keys
}

// RollingUpdateLimits returns a Deployment's maxSurge, rounded up, and its maxUnavailable, rounded down.
func RollingUpdateLimits(deployment *cluster.Workload) (surge, unavailable int32) {
	strategy := As[*appsv1.Deployment](deployment).Spec.Strategy
	rolling := ptr.Deref(strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
	quarter := intstr.FromString("25%")
	surge = ScaledValue(ptr.Deref(rolling.MaxSurge, quarter), deployment.Replicas, true)
	unavailable = ScaledValue(ptr.Deref(rolling.MaxUnavailable, quarter), deployment.Replicas, false)
	if surge == 0 && unavailable == 0 {
		unavailable = 1
	}
	surge = min(surge, math.MaxInt32-deployment.Replicas) // so that their sum cannot overflow
	return surge, min(unavailable, deployment.Replicas)
}

// ScaledValue resolves a number or percentage that the API server has validated.
func ScaledValue(value intstr.IntOrString, total int32, roundUp bool) int32 {
	scaled, _ := intstr.GetScaledValueFromIntOrPercent(&value, int(total), roundUp)
	return int32(min(scaled, math.MaxInt32))
}

// MinReady returns a workload's minReadySeconds.
func MinReady(workload *cluster.Workload) time.Duration {
	var seconds int32
	switch api := workload.APIObject.(type) {
	case *appsv1.Deployment:
		seconds = api.Spec.MinReadySeconds
	case *appsv1.StatefulSet:
		seconds = api.Spec.MinReadySeconds
	case *appsv1.DaemonSet:
		seconds = api.Spec.MinReadySeconds
	}
	return Seconds(int64(seconds))
}
