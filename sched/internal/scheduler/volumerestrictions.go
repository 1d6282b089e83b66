package scheduler

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
)

type restrictionFilter struct {
	*cycle
	// readWriteOncePodPVCs names the pod's PVCs that only one pod may use.
	readWriteOncePodPVCs []string
	// users counts the other pods that use those PVCs, and user is one of them.
	users int32
	user  *cluster.Pod
	// hasDisks is set if the pod has an inline disk.
	hasDisks bool
}

func preFilterVolumeRestrictions(c *cycle) filter {
	if len(c.pod.Spec.Volumes) == 0 {
		return nil
	}
	f := &restrictionFilter{cycle: c}
	for i := range c.pod.Spec.Volumes {
		volume := &c.pod.Spec.Volumes[i]
		f.hasDisks = f.hasDisks || isInlineDisk(volume)
		if volume.PersistentVolumeClaim != nil {
			f.checkPVC(volume.PersistentVolumeClaim.ClaimName)
		}
	}
	if !f.hasDisks && f.users == 0 {
		return nil
	}
	return f
}

func isInlineDisk(v *corev1.Volume) bool {
	return v.GCEPersistentDisk != nil || v.AWSElasticBlockStore != nil || v.ISCSI != nil || v.RBD != nil
}

func (f *restrictionFilter) checkPVC(name string) {
	pvc := f.cluster.PVCs().Get(f.pod.Namespace, name)
	if pvc == nil {
		f.rejectMissingPVC(name)
		return
	}
	if !slices.Contains(pvc.Spec.AccessModes, corev1.ReadWriteOncePod) {
		return
	}
	f.readWriteOncePodPVCs = append(f.readWriteOncePodPVCs, name)
	for _, user := range f.cluster.PodsUsingPVC(cluster.KeyOf(pvc)) {
		if f.cache.nodeOf(user) != nil {
			f.users++
			f.user = user
		}
	}
}

func (c *cycle) rejectMissingPVC(name string) {
	c.reject(fmt.Sprintf("persistentvolumeclaim %q not found", name), fmt.Sprintf("its claim %s does not exist", name))
}

func (f *restrictionFilter) updateWithPod(pod *cluster.Pod, _ *nodeInfo, delta int32) {
	for _, pvc := range pod.PVCs() {
		if pod.Namespace == f.pod.Namespace && slices.Contains(f.readWriteOncePodPVCs, pvc.Name) {
			f.users += delta
		}
	}
}

func (f *restrictionFilter) fits(n *nodeInfo) bool { return f.users <= 0 && f.diskHolder(n) == nil }

func (f *restrictionFilter) split(p *partition) {
	if f.hasDisks {
		p.separate(p.all)
	}
}

// diskHolder returns a pod on the node whose inline disk conflicts with one of the pod's, or nil.
func (f *restrictionFilter) diskHolder(n *nodeInfo) *cluster.Pod {
	if !f.hasDisks {
		return nil
	}
	for _, pod := range n.Pods {
		for i := range pod.Spec.Volumes {
			other := &pod.Spec.Volumes[i].VolumeSource
			conflictsWith := func(own corev1.Volume) bool { return disksConflict(&own.VolumeSource, other) }
			if !pod.Finished() && slices.ContainsFunc(f.pod.Spec.Volumes, conflictsWith) {
				return pod
			}
		}
	}
	return nil
}

// disksConflict reports whether two inline volumes are one disk that cannot be shared.
func disksConflict(a, b *corev1.VolumeSource) bool {
	switch {
	case a.AWSElasticBlockStore != nil && b.AWSElasticBlockStore != nil:
		return a.AWSElasticBlockStore.VolumeID == b.AWSElasticBlockStore.VolumeID
	case a.GCEPersistentDisk != nil && b.GCEPersistentDisk != nil:
		bothReadOnly := a.GCEPersistentDisk.ReadOnly && b.GCEPersistentDisk.ReadOnly
		return a.GCEPersistentDisk.PDName == b.GCEPersistentDisk.PDName && !bothReadOnly
	case a.ISCSI != nil && b.ISCSI != nil:
		return a.ISCSI.IQN == b.ISCSI.IQN && (!a.ISCSI.ReadOnly || !b.ISCSI.ReadOnly)
	case a.RBD != nil && b.RBD != nil:
		sameCluster := slices.ContainsFunc(a.RBD.CephMonitors, func(monitor string) bool {
			return slices.Contains(b.RBD.CephMonitors, monitor)
		})
		sameImage := a.RBD.RBDPool == b.RBD.RBDPool && a.RBD.RBDImage == b.RBD.RBDImage
		return sameCluster && sameImage && (!a.RBD.ReadOnly || !b.RBD.ReadOnly)
	default:
		return false
	}
}

func (f *restrictionFilter) statuses(n *nodeInfo) []status {
	var statuses []status
	if holder := f.diskHolder(n); holder != nil {
		statuses = append(statuses, status{
			message:  "node(s) had no available disk",
			distance: distanceOtherPods,
			brief:    "disk in use",
			detail:   func() string { return fmt.Sprintf("runs %s, which holds the same disk", holder.Key()) },
		})
	}
	if f.users > 0 {
		statuses = append(statuses, status{
			message:    f.rules.SingleUserClaimMessage,
			unreported: len(statuses) > 0,
			distance:   distanceOtherPods,
			brief:      "claim in use",
			detail:     f.describeUser,
		})
	}
	return statuses
}

func (f *restrictionFilter) describeUser() string {
	if f.user == nil {
		return "cannot have its ReadWriteOncePod claim, which a nominated pod awaits"
	}
	return fmt.Sprintf("cannot have its ReadWriteOncePod claim while %s holds it on %s", f.user.Name, f.user.NodeName)
}
