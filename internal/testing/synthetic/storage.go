package synthetic

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foredrain/foredrain/internal/cluster"
)

const (
	storageClass = "disk"
	csiDriver    = "disk.csi.example.com"
	volumeName   = "data"
)

// addStorageDriver adds the default StorageClass, whose driver attaches 25 volumes to a node.
func (g *generator) addStorageDriver() {
	class := &storagev1.StorageClass{
		ObjectMeta:        objectMeta("", storageClass, nil),
		Provisioner:       csiDriver,
		VolumeBindingMode: new(storagev1.VolumeBindingWaitForFirstConsumer),
	}
	class.Annotations = map[string]string{"storageclass.kubernetes.io/is-default-class": "true"}
	g.emit(cluster.KindStorageClass, class)
	for i := range g.nodes {
		g.emit(cluster.KindCSINode, &storagev1.CSINode{
			ObjectMeta: metav1.ObjectMeta{Name: NodeName(i)},
			Spec: storagev1.CSINodeSpec{Drivers: []storagev1.CSINodeDriver{{
				Name:        csiDriver,
				NodeID:      NodeName(i),
				Allocatable: &storagev1.VolumeNodeResources{Count: new(int32(25))},
			}}},
		})
	}
}

// addStatefulSet adds a StatefulSet, its pods, and for each a volume in its node's zone.
func (g *generator) addStatefulSet(w *workload, nodeOf placement) {
	set := &appsv1.StatefulSet{
		ObjectMeta: namespacedMeta(cluster.KindStatefulSet, w.name),
		Spec: appsv1.StatefulSetSpec{
			Replicas:            &w.replicas,
			Selector:            w.selector(),
			Template:            w.template(w.labels()),
			ServiceName:         w.name,
			PodManagementPolicy: appsv1.OrderedReadyPodManagement,
			VolumeClaimTemplates: []corev1.PersistentVolumeClaim{
				{ObjectMeta: metav1.ObjectMeta{Name: volumeName}, Spec: claimSpec()},
			},
		},
		Status: appsv1.StatefulSetStatus{
			Replicas: w.replicas, ReadyReplicas: w.replicas, AvailableReplicas: w.replicas,
		},
	}
	g.emit(cluster.KindStatefulSet, set)
	for replica := range int(w.replicas) {
		p := pendingPod(cluster.KindStatefulSet, set, &set.Spec.Template, replica)
		run(p, nodeOf(replica))
		claim := volumeName + "-" + p.Name
		p.Spec.Volumes = []corev1.Volume{{Name: volumeName, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim},
		}}}
		g.emit(cluster.KindPod, p)
		g.addBoundClaim(claim, zoneOf(nodeOf(replica)))
	}
}

func (g *generator) addBoundClaim(name, zone string) {
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: namespacedMeta(cluster.KindPVC, name),
		Spec:       claimSpec(),
		Status:     corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound},
	}
	claim.Annotations = map[string]string{"pv.kubernetes.io/bind-completed": "yes"}
	claim.Spec.VolumeName = "pv-" + name
	g.emit(cluster.KindPVC, claim)

	inZone := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{
		{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{zone}},
	}}
	g.emit(cluster.KindPV, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: claim.Spec.VolumeName},
		Spec: corev1.PersistentVolumeSpec{
			Capacity:         claim.Spec.Resources.Requests,
			AccessModes:      claim.Spec.AccessModes,
			StorageClassName: storageClass,
			ClaimRef:         &corev1.ObjectReference{Namespace: claim.Namespace, Name: name, UID: claim.UID},
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: csiDriver, VolumeHandle: name},
			},
			NodeAffinity: &corev1.VolumeNodeAffinity{
				Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{inZone}},
			},
		},
		Status: corev1.PersistentVolumeStatus{Phase: corev1.VolumeBound},
	})
}

func claimSpec() corev1.PersistentVolumeClaimSpec {
	return corev1.PersistentVolumeClaimSpec{
		AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		StorageClassName: new(storageClass),
		Resources: corev1.VolumeResourceRequirements{
			Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("10Gi")},
		},
	}
}
