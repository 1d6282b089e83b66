package synthetic

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/foredrain/foredrain/internal/cluster"
)

func poolNode(i, cores int) *corev1.Node {
	n := node(i)
	n.Labels["pool"] = "general"
	n.Status.Capacity[corev1.ResourceCPU] = *resource.NewQuantity(int64(cores), resource.DecimalSI)
	n.Status.Capacity[corev1.ResourceEphemeralStorage] = resource.MustParse("100Gi")
	n.Status.Allocatable = n.Status.Capacity
	return n
}

// workload is what a shape says about a Deployment or a StatefulSet.
type workload struct {
	name     string
	replicas int32
	spec     corev1.PodSpec
}

func newWorkload(name string, size int) *workload {
	return &workload{name: name, replicas: int32(size), spec: corev1.PodSpec{Containers: []corev1.Container{{
		Name:  "app",
		Image: "registry.example/app:1.0",
		Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
			corev1.ResourceCPU:    resource.MustParse("100m"),
			corev1.ResourceMemory: resource.MustParse("128Mi"),
		}},
	}}}}
}

func (w *workload) requestCPU(amount string) {
	w.spec.Containers[0].Resources.Requests[corev1.ResourceCPU] = resource.MustParse(amount)
}

func (w *workload) labels() map[string]string { return map[string]string{"app": w.name} }

func (w *workload) selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: w.labels()}
}

func (w *workload) template(labels map[string]string) corev1.PodTemplateSpec {
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: *w.spec.DeepCopy()}
}

// placement returns the index of a replica's node.
type placement func(replica int) int

// nodesFrom puts the first replica on one node, and each next one some nodes further, wrapping around.
func (g *generator) nodesFrom(first, step int) placement {
	return func(replica int) int { return (first + replica*step) % g.nodes }
}

// addDeployment adds a Deployment, its ReplicaSet and its pods. They are Pending if nodeOf is nil.
func (g *generator) addDeployment(w *workload, nodeOf placement) {
	const hash = "abc"
	ready := w.replicas
	if nodeOf == nil {
		ready = 0
	}
	deployment := &appsv1.Deployment{
		ObjectMeta: namespacedMeta(cluster.KindDeployment, w.name),
		Spec: appsv1.DeploymentSpec{
			Replicas: &w.replicas, Selector: w.selector(), Template: w.template(w.labels()),
		},
		Status: appsv1.DeploymentStatus{
			Replicas: w.replicas, UpdatedReplicas: w.replicas, ReadyReplicas: ready, AvailableReplicas: ready,
		},
	}
	g.emit(cluster.KindDeployment, deployment)

	labels := w.labels()
	labels[appsv1.DefaultDeploymentUniqueLabelKey] = hash
	set := &appsv1.ReplicaSet{
		ObjectMeta: namespacedMeta(cluster.KindReplicaSet, w.name+"-"+hash),
		Spec: appsv1.ReplicaSetSpec{
			Replicas: &w.replicas, Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: w.template(labels),
		},
		Status: appsv1.ReplicaSetStatus{Replicas: w.replicas, ReadyReplicas: ready, AvailableReplicas: ready},
	}
	set.Labels = labels
	set.OwnerReferences = ownedBy(cluster.KindDeployment, deployment)
	g.emit(cluster.KindReplicaSet, set)

	for replica := range int(w.replicas) {
		p := pendingPod(cluster.KindReplicaSet, set, &set.Spec.Template, replica)
		if nodeOf != nil {
			run(p, nodeOf(replica))
		}
		g.emit(cluster.KindPod, p)
	}
}

func pendingPod(kind cluster.Kind, owner metav1.Object, template *corev1.PodTemplateSpec, replica int) *corev1.Pod {
	p := &corev1.Pod{
		ObjectMeta: namespacedMeta(cluster.KindPod, fmt.Sprint(owner.GetName(), "-", replica)),
		Spec:       *template.Spec.DeepCopy(),
		Status: corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{{
			Type:               corev1.PodScheduled,
			Status:             corev1.ConditionFalse,
			Reason:             corev1.PodReasonUnschedulable,
			LastTransitionTime: created,
		}}},
	}
	p.Labels = template.Labels
	p.OwnerReferences = ownedBy(kind, owner)
	return p
}

// run makes a pod Ready on a node.
func run(p *corev1.Pod, node int) {
	p.Spec.NodeName = NodeName(node)
	p.Status = corev1.PodStatus{Phase: corev1.PodRunning, StartTime: &created, Conditions: []corev1.PodCondition{
		{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: created},
	}}
}

// addPDB lets one of a workload's pods be unavailable.
func (g *generator) addPDB(w *workload) {
	g.emit(cluster.KindPDB, &policyv1.PodDisruptionBudget{
		ObjectMeta: namespacedMeta(cluster.KindPDB, w.name),
		Spec:       policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.FromInt32(1)), Selector: w.selector()},
		Status: policyv1.PodDisruptionBudgetStatus{
			DisruptionsAllowed: 1, CurrentHealthy: w.replicas, DesiredHealthy: w.replicas - 1, ExpectedPods: w.replicas,
		},
	})
}

func (g *generator) addPriorityClass(name string, value int32) *schedulingv1.PriorityClass {
	class := &schedulingv1.PriorityClass{ObjectMeta: objectMeta("", name, nil), Value: value}
	g.emit(cluster.KindPriorityClass, class)
	return class
}

// namespacedMeta gives objects of different kinds different UIDs, even if they have one name.
func namespacedMeta(kind cluster.Kind, name string) metav1.ObjectMeta {
	meta := objectMeta(kind.String(), name, nil)
	meta.Namespace = metav1.NamespaceDefault
	return meta
}

func ownedBy(kind cluster.Kind, owner metav1.Object) []metav1.OwnerReference {
	reference := metav1.NewControllerRef(owner, kind.GroupVersionKind())
	reference.BlockOwnerDeletion = nil
	return []metav1.OwnerReference{*reference}
}
