package cluster

import (
	"cmp"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// Workload is a controller that makes pods from a template.
type Workload struct {
	// APIObject is the trimmed object: an *appsv1.Deployment, *batchv1.Job and so on.
	APIObject
	Kind  Kind
	Owner Owner
	// Replicas is the desired count: a Job's parallelism, and 0 for a DaemonSet.
	Replicas int32
	Selector labels.Selector
	Template *corev1.PodTemplateSpec
	// Spec is the shared form of Template.Spec.
	Spec *PodSpec
}

// Ref names the workload.
func (w *Workload) Ref() Ref { return Ref{Kind: w.Kind, Key: KeyOf(w)} }

// AsOwner returns what the workload's pods name as their controller.
func (w *Workload) AsOwner() Owner {
	return Owner{
		APIVersion: kinds[w.Kind].version.String(),
		Kind:       w.Kind.String(),
		Name:       w.GetName(),
		UID:        w.GetUID(),
	}
}

// newWorkload takes over api, whose metadata is already trimmed.
func newWorkload(kind Kind, api APIObject) *Workload {
	w := &Workload{APIObject: api, Kind: kind, Owner: OwnerOf(api)}
	switch o := api.(type) {
	case *appsv1.Deployment:
		o.Status = appsv1.DeploymentStatus{}
		w.Replicas = ptr.Deref(o.Spec.Replicas, 1)
		w.Selector = SelectorOf(o.Spec.Selector)
		w.Template = &o.Spec.Template
	case *appsv1.ReplicaSet:
		o.Status = appsv1.ReplicaSetStatus{}
		w.Replicas = ptr.Deref(o.Spec.Replicas, 1)
		w.Selector = SelectorOf(o.Spec.Selector)
		w.Template = &o.Spec.Template
	case *corev1.ReplicationController:
		o.Status = corev1.ReplicationControllerStatus{}
		o.Spec.Template = new(*cmp.Or(o.Spec.Template, &corev1.PodTemplateSpec{}))
		w.Replicas = ptr.Deref(o.Spec.Replicas, 1)
		w.Selector = labels.SelectorFromValidatedSet(o.Spec.Selector)
		w.Template = o.Spec.Template
	case *appsv1.StatefulSet:
		o.Status = appsv1.StatefulSetStatus{
			CurrentRevision: o.Status.CurrentRevision,
			UpdateRevision:  o.Status.UpdateRevision,
		}
		o.Spec.VolumeClaimTemplates = mapSlice(o.Spec.VolumeClaimTemplates, trimPVCTemplate)
		w.Replicas = ptr.Deref(o.Spec.Replicas, 1)
		w.Selector = SelectorOf(o.Spec.Selector)
		w.Template = &o.Spec.Template
	case *appsv1.DaemonSet:
		o.Status = appsv1.DaemonSetStatus{}
		w.Selector = SelectorOf(o.Spec.Selector)
		w.Template = &o.Spec.Template
	case *batchv1.Job:
		w.Replicas = ptr.Deref(o.Spec.Parallelism, 1)
		w.Selector = SelectorOf(o.Spec.Selector)
		w.Template = &o.Spec.Template
	}
	w.Spec = trimTemplate(w.Template)
	if maps.Equal(w.Template.Labels, api.GetLabels()) { // as in every ReplicaSet of a Deployment, so keep one map
		w.Template.Labels = api.GetLabels()
	}
	return w
}

func trimPVCTemplate(claim corev1.PersistentVolumeClaim) corev1.PersistentVolumeClaim {
	return corev1.PersistentVolumeClaim{ObjectMeta: trimMeta(&claim.ObjectMeta), Spec: claim.Spec}
}

// Workload returns the workload that an owner reference names. It is nil if the
// owner is missing, is an earlier object of that name, or is a custom resource.
func (s *Snapshot) Workload(namespace string, owner Owner) *Workload {
	kind, ok := owner.WorkloadKind()
	if !ok {
		return nil
	}
	w := s.Workloads(kind).Get(namespace, owner.Name)
	if w == nil || differentUIDs(owner.UID, w.GetUID()) {
		return nil
	}
	return w
}

// TopOwner returns the controller that people know a pod by: its Deployment,
// not the ReplicaSet between. It is zero for a bare or static pod.
func (s *Snapshot) TopOwner(pod *Pod) Owner {
	if pod.Static() {
		return Owner{}
	}
	return s.TopOwnerOf(pod.Namespace, pod.Owner)
}

// TopOwnerOf follows a chain of controllers to its end.
func (s *Snapshot) TopOwnerOf(namespace string, owner Owner) Owner {
	const longestChain = 8 // owners can form a cycle
	for range longestChain {
		w := s.Workload(namespace, owner)
		if w == nil || w.Owner.IsZero() {
			break
		}
		owner = w.Owner
	}
	return owner
}

// PDB is a PodDisruptionBudget with its selector parsed.
type PDB struct {
	*policyv1.PodDisruptionBudget
	Selector labels.Selector
}
