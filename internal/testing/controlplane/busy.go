package controlplane

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/testing/controlplane/standin"
)

// busyControllers returns an error that names an object that a controller has yet to act on, or nil.
// A quiet moment is not enough, because a controller may be on a timer or waiting for the CPU.
func (c *Cluster) busyControllers() error {
	if c.options.NoControllers {
		return nil
	}
	core := c.Informers.Core().V1()
	apps := c.Informers.Apps().V1()
	return firstError(
		anyBusy(core.Nodes().Informer(), nodeAwaitsTaints),
		anyBusy(core.Pods().Informer(), c.podAwaitsEviction),
		anyBusy(core.PersistentVolumes().Informer(), c.pvAwaitsBinding),
		anyBusy(core.PersistentVolumeClaims().Informer(), c.pvcAwaitsVolume),
		anyBusy(core.ResourceQuotas().Informer(), func(q *corev1.ResourceQuota) bool {
			return len(q.Status.Used) < len(q.Spec.Hard)
		}),
		anyBusy(core.ReplicationControllers().Informer(), func(r *corev1.ReplicationController) bool {
			scaling := r.Status.Replicas != *r.Spec.Replicas && len(r.Status.Conditions) == 0
			return scaling || r.Status.ObservedGeneration < r.Generation
		}),
		anyBusy(apps.ReplicaSets().Informer(), func(r *appsv1.ReplicaSet) bool {
			scaling := r.Status.Replicas != *r.Spec.Replicas && len(r.Status.Conditions) == 0
			return scaling || r.Status.ObservedGeneration < r.Generation
		}),
		anyBusy(apps.Deployments().Informer(), func(d *appsv1.Deployment) bool {
			return d.Status.ObservedGeneration < d.Generation
		}),
		anyBusy(apps.StatefulSets().Informer(), func(s *appsv1.StatefulSet) bool {
			return s.Status.ObservedGeneration < s.Generation && !c.hasQuota(s.Namespace)
		}),
		anyBusy(apps.DaemonSets().Informer(), func(d *appsv1.DaemonSet) bool {
			return d.Status.ObservedGeneration < d.Generation
		}),
		anyBusy(c.Informers.Autoscaling().V2().HorizontalPodAutoscalers().Informer(), c.hpaAwaitsScale),
		anyBusy(c.Informers.Policy().V1().PodDisruptionBudgets().Informer(), pdbAwaitsStatus),
	)
}

// anyBusy returns a check that fails while busy is true of any of the informer's objects.
func anyBusy[T any, P interface {
	*T
	metav1.Object
}](informer cache.SharedIndexInformer, busy func(P) bool) func() error {
	return func() error {
		for _, object := range cached[T](informer) {
			if busy(object) {
				name := cache.MetaObjectToName(P(object))
				return fmt.Errorf("the controllers have not finished with %T %s", object, name)
			}
		}
		return nil
	}
}

func hasTaint(node *corev1.Node, key string, effect corev1.TaintEffect) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool {
		return t.Key == key && t.Effect == effect
	})
}

// hasTaintKey is hasTaint for any effect.
func hasTaintKey(node *corev1.Node, key string) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == key })
}

// nodeAwaitsTaints reports whether the node's taints have yet to follow its cordon or its Ready condition.
func nodeAwaitsTaints(node *corev1.Node) bool {
	taintedCordoned := hasTaint(node, corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule)
	taintedDown := hasTaintKey(node, corev1.TaintNodeNotReady) || hasTaintKey(node, corev1.TaintNodeUnreachable)
	return taintedCordoned != node.Spec.Unschedulable || (taintedDown && standin.IsReady(node))
}

// nodeOf is nil for a pod that has no node, or whose node is gone.
func (c *Cluster) nodeOf(pod *corev1.Pod) *corev1.Node {
	node, _ := c.Informers.Core().V1().Nodes().Lister().Get(pod.Spec.NodeName)
	return node
}

func (c *Cluster) podAwaitsEviction(pod *corev1.Pod) bool { return c.evictedWithin(pod, 0) }

// evictedWithin reports whether a NoExecute taint will evict the pod within this many seconds.
func (c *Cluster) evictedWithin(pod *corev1.Pod, seconds int64) bool {
	node := c.nodeOf(pod)
	if node == nil || pod.DeletionTimestamp != nil || standin.IsMirror(pod) {
		return false
	}
	return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		if taint.Effect != corev1.TaintEffectNoExecute {
			return false
		}
		toleration := standin.FirstToleration(pod, &taint)
		return toleration == nil || (toleration.TolerationSeconds != nil && *toleration.TolerationSeconds <= seconds)
	})
}

// pvcAwaitsVolume reports whether a PVC is about to be provisioned or bound. A PVC without a
// class that was created just before its PV is bound only on the controller's next pass.
func (c *Cluster) pvcAwaitsVolume(claim *corev1.PersistentVolumeClaim) bool {
	if claim.Status.Phase != corev1.ClaimPending || claim.DeletionTimestamp != nil {
		return false
	}
	if volume.GetPersistentVolumeClaimClass(claim) != "" {
		return claim.Annotations[volume.AnnStorageProvisioner] != ""
	}
	volumes := cached[corev1.PersistentVolume](c.Informers.Core().V1().PersistentVolumes().Informer())
	match, _ := volume.FindMatchingVolume(claim, volumes, nil, nil, false, false) // An invalid selector matches none.
	return match != nil && claim.Spec.VolumeName == "" && volume.CheckAccessModes(claim, match)
}

func (c *Cluster) pvAwaitsBinding(pv *corev1.PersistentVolume) bool {
	ref := pv.Spec.ClaimRef
	if ref == nil || ref.UID == "" {
		return pv.Status.Phase == corev1.VolumePending
	}
	claims := c.Informers.Core().V1().PersistentVolumeClaims().Lister()
	claim, err := claims.PersistentVolumeClaims(ref.Namespace).Get(ref.Name)
	return err == nil && claim.UID == ref.UID && claim.Status.Phase == corev1.ClaimPending
}

// hasQuota reports whether the namespace has a ResourceQuota. A Job or StatefulSet whose pods
// a quota refuses does not show that in its status, so it would look busy for ever.
func (c *Cluster) hasQuota(namespace string) bool {
	index := c.Informers.Core().V1().ResourceQuotas().Informer().GetIndexer()
	quotas, err := index.ByIndex(cache.NamespaceIndex, namespace)
	return err == nil && len(quotas) > 0
}

// hpaAwaitsScale reports whether an HPA has yet to bring its Deployment within its range.
func (c *Cluster) hpaAwaitsScale(hpa *autoscalingv2.HorizontalPodAutoscaler) bool {
	deployments := c.Informers.Apps().V1().Deployments().Lister().Deployments(hpa.Namespace)
	target, err := deployments.Get(hpa.Spec.ScaleTargetRef.Name)
	return err == nil && IsOutOfRange(hpa, *target.Spec.Replicas)
}

// IsOutOfRange reports whether an HPA would change a number of replicas without any metric. At zero it is off.
func IsOutOfRange(hpa *autoscalingv2.HorizontalPodAutoscaler, replicas int32) bool {
	return replicas > 0 && (replicas < ptr.Deref(hpa.Spec.MinReplicas, 1) || replicas > hpa.Spec.MaxReplicas)
}

func pdbAwaitsStatus(pdb *policyv1.PodDisruptionBudget) bool {
	syncFailed := slices.ContainsFunc(pdb.Status.Conditions, func(c metav1.Condition) bool {
		return c.Reason == policyv1.SyncFailedReason
	})
	if syncFailed {
		return false
	}
	return pdb.Status.ObservedGeneration < pdb.Generation || len(pdb.Status.DisruptedPods) > 0
}
