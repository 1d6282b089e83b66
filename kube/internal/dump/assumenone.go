package dump

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text"
)

// AssumeNone marks those of the kinds that could not be seen as having no objects, as the user says.
// A kind that other objects show to have some stays unseen, and the error names the first.
// A kind whose objects are there keeps them, and reports say that the flag had no effect.
func AssumeNone(builder *cluster.Builder, kinds []cluster.Kind) (refusal error) {
	var assumed []string
	for _, kind := range kinds {
		coverage := builder.Coverage(kind)
		resource := kind.Resource().Resource
		if count := builder.Table(kind).Len(); count > 0 && coverage.Complete() {
			remark := fmt.Sprintf("--assume-none %s has no effect, since the data holds %d.", resource, count)
			builder.Origin.Assumptions = append(slices.Clip(builder.Origin.Assumptions), remark)
		}
		if coverage.Complete() || coverage == cluster.Loading {
			continue
		}
		if evidence := evidenceOf(&builder.Snapshot, kind); evidence != "" {
			const format = "--assume-none %s cannot be right: %s; supply the %s, or leave them out of the flag"
			refusal = cmp.Or(refusal, fmt.Errorf(format, resource, evidence, resource))
			continue
		}
		builder.SetCoverage(kind, cluster.AssumedNone)
		assumed = append(assumed, resource)
	}
	if len(assumed) > 0 {
		assumption := "The cluster has no " + text.List(assumed, len(assumed)) + ", as --assume-none says."
		builder.Origin.Assumptions = append(builder.Origin.Assumptions, assumption)
	}
	return refusal
}

// evidenceOf returns what shows that the cluster has an object of a kind that the snapshot lacks, or "".
func evidenceOf(s *cluster.Snapshot, kind cluster.Kind) string {
	if kind == cluster.KindPod {
		if nodes := nodesWithUnexplainedVolumes(s); len(nodes) > 0 {
			return "volumes are in use on " + text.List(nodes, 2)
		}
	}
	for _, userKind := range slices.Concat(cluster.WorkloadKinds(), []cluster.Kind{cluster.KindPVC, cluster.KindPV}) {
		for user := range s.Table(userKind).All() {
			if evidence := firstAbsent(s, kind, user); evidence != "" {
				return evidence
			}
		}
	}
	if cluster.IsDeviceKind(kind) {
		return evidenceOfDevices(s, kind)
	}
	for pod := range s.Pods().All() {
		if evidence := firstAbsent(s, kind, pod); evidence != "" {
			return evidence
		}
		mountsPV := kind == cluster.KindPV && isRunning(pod) && len(pod.PVCs()) > 0
		if mountsPV && s.PVs().Len() == 0 {
			return fmt.Sprintf("%s runs with a claim, which must have a volume", cluster.RefOf(pod))
		}
	}
	return ""
}

func firstAbsent(s *cluster.Snapshot, kind cluster.Kind, user cluster.Object) string {
	for _, used := range usedBy(user, kind) {
		if used.Name != "" && s.Get(used) == nil {
			return fmt.Sprintf("%s refers to %s", cluster.RefOf(user), used)
		}
	}
	return ""
}

func isRunning(pod *cluster.Pod) bool { return pod.Phase == corev1.PodRunning && pod.Active() }

// usedBy returns the objects of a kind without which another could not have got into its present state.
func usedBy(user cluster.Object, kind cluster.Kind) []cluster.Ref {
	namespace := user.GetNamespace()
	var names []string
	switch user := user.(type) {
	case *cluster.Pod:
		if isRunning(user) && !user.Static() {
			names = usedByPod(user, kind)
		}
	case *cluster.Workload:
		if user.Owner.Is(kind) {
			names = append(names, user.Owner.Name)
		}
	case *corev1.PersistentVolumeClaim:
		if kind == cluster.KindPV && user.Status.Phase == corev1.ClaimBound {
			names = append(names, user.Spec.VolumeName)
		}
	case *corev1.PersistentVolume:
		claim := user.Spec.ClaimRef
		if kind == cluster.KindPVC && user.Status.Phase == corev1.VolumeBound && claim != nil {
			namespace = claim.Namespace
			names = append(names, claim.Name)
		}
	}
	refs := make([]cluster.Ref, len(names))
	for i, name := range names {
		refs[i] = cluster.NewRef(kind, namespace, name)
	}
	return refs
}

func usedByPod(pod *cluster.Pod, kind cluster.Kind) (names []string) {
	switch {
	case pod.Owner.Is(kind):
		return []string{pod.Owner.Name}
	case kind == cluster.KindNamespace:
		return []string{pod.Namespace}
	case kind == cluster.KindServiceAccount:
		return []string{pod.Spec.ServiceAccountName}
	case kind == cluster.KindRuntimeClass:
		return []string{ptr.Deref(pod.Spec.RuntimeClassName, "")}
	case kind == cluster.KindPriorityClass && !strings.HasPrefix(pod.Spec.PriorityClassName, "system-"):
		return []string{pod.Spec.PriorityClassName} // the simulator knows the built-in classes
	case kind == cluster.KindPVC:
		for _, pvc := range pod.PVCs() {
			names = append(names, pvc.Name)
		}
	}
	return names
}
