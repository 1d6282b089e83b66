package helper

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/cluster"
)

// IsReady reports whether a pod, which may be nil, is Ready and not on its way out.
func IsReady(pod *cluster.Pod) bool { return pod != nil && pod.Ready && pod.Active() }

// ActivePods returns the pods that are neither finished nor terminating.
func ActivePods(pods []*cluster.Pod) []*cluster.Pod { return Filter(pods, (*cluster.Pod).Active) }

// IsBinding reports whether a change gives a pod its node. Either side may be nil.
func IsBinding(before, after *cluster.Pod) bool {
	return after != nil && after.NodeName != "" && (before == nil || before.NodeName == "")
}

// StartsTerminating reports whether a change gives a pod its deletion timestamp.
func StartsTerminating(before, after *cluster.Pod) bool {
	return before != nil && after != nil && !before.Terminating() && after.Terminating()
}

// HasStopped reports whether a change removes or finishes a pod, which frees all that it held.
func HasStopped(before, after *cluster.Pod) bool {
	return before != nil && (after == nil || (after.Finished() && !before.Finished()))
}

// GracePeriod returns a pod's terminationGracePeriodSeconds.
func GracePeriod(pod *cluster.Pod) time.Duration {
	return Seconds(ptr.Deref(pod.Spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds))
}

// HasEmptyDir reports whether a pod has a volume that is deleted with it.
func HasEmptyDir(pod *cluster.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.EmptyDir != nil })
}

// promptFinalizers are removed by their controllers as soon as a pod has stopped.
var promptFinalizers = []string{
	batchv1.JobTrackingFinalizer,
	metav1.FinalizerDeleteDependents,
	"kueue.x-k8s.io/managed",
	"workflows.argoproj.io/status",
}

// IsPromptFinalizer picks the finalizers that keep no pod for long.
func IsPromptFinalizer(finalizer string) bool { return slices.Contains(promptFinalizers, finalizer) }

// BlockingFinalizer returns a finalizer that keeps a stopped pod from being removed, or "".
func BlockingFinalizer(pod *cluster.Pod) string {
	for _, finalizer := range pod.Finalizers {
		if !IsPromptFinalizer(finalizer) {
			return finalizer
		}
	}
	return ""
}

// WasStuckTerminating reports whether a terminating pod was long past its grace period when a snapshot was taken.
func WasStuckTerminating(snapshot *cluster.Snapshot, pod *cluster.Pod) bool {
	const margin = 5 * time.Minute
	taken := snapshot.Origin.At
	return !taken.IsZero() && pod.Deleted.Add(margin).Before(taken)
}

// TerminatingPods returns the pods that are terminating on a node.
func TerminatingPods(snapshot *cluster.Snapshot) []*cluster.Pod {
	if snapshot.Totals().Terminating == 0 {
		return nil
	}
	var pods []*cluster.Pod
	for node := range snapshot.Nodes().All() {
		if node.Terminating > 0 {
			pods = append(pods, Filter(node.Pods, (*cluster.Pod).Terminating)...)
		}
	}
	return pods
}

// IsUnhealthy reports whether a pod of a snapshot, which may be nil, is not Ready although its
// node works and it has had time to start.
func IsUnhealthy(snapshot *cluster.Snapshot, pod *cluster.Pod) bool {
	if pod == nil || pod.Ready || !pod.Active() {
		return false
	}
	node := snapshot.Node(pod.NodeName)
	return node != nil && !IsDown(node) && !IsStarting(snapshot, pod)
}

// HasStableName reports whether a pod's replacement takes over its name and PVCs, and so has to wait until it is gone.
func HasStableName(pod *cluster.Pod) bool {
	if kind, builtIn := pod.Owner.WorkloadKind(); builtIn {
		return kind == cluster.KindStatefulSet
	}
	isPersistent := func(pvc cluster.PodPVC) bool { return pvc.Template == nil }
	return pod.Static() || slices.ContainsFunc(pod.PVCs(), isPersistent)
}

// TargetNode returns the node that a DaemonSet's pod is for, whether or not it is bound yet.
func TargetNode(pod *cluster.Pod) string {
	if pod.NodeName != "" {
		return pod.NodeName
	}
	if names, _ := NamedNodes(pod.Spec); len(names) == 1 {
		return names[0]
	}
	return ""
}

// IsLonghornInstanceManager picks the pods that, like a DaemonSet's, serve only their own node.
func IsLonghornInstanceManager(pod *cluster.Pod) bool {
	return pod.Labels.Get("longhorn.io/component") == "instance-manager"
}

// NamespaceLabels returns a namespace's labels. If the snapshot lacks the
// namespace, it returns the name label that every namespace has.
func NamespaceLabels(state *cluster.Snapshot, name string) labels.Set {
	if namespace := state.Namespaces().Get("", name); namespace != nil {
		return namespace.Labels
	}
	return labels.Set{corev1.LabelMetadataName: name}
}

// PreStopSleep returns the longest sleep among a pod's preStop hooks, which all run at once.
func PreStopSleep(spec *cluster.PodSpec) time.Duration {
	var longest int64
	for _, containers := range [][]corev1.Container{spec.Containers, spec.InitContainers} {
		for i := range containers {
			if hooks := containers[i].Lifecycle; hooks != nil && hooks.PreStop != nil && hooks.PreStop.Sleep != nil {
				longest = max(longest, hooks.PreStop.Sleep.Seconds)
			}
		}
	}
	return Seconds(longest)
}

// AgeRank is how a scale-down sees a pod's age. It is logarithmic, so that pods of about the same age tie.
func AgeRank(pod *cluster.Pod, now time.Time) int {
	age := now.Sub(cmp.Or(pod.Started, pod.Created))
	return bits.Len64(uint64(max(time.Nanosecond, age)))
}
