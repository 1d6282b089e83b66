package scheduler

import (
	"cmp"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// volumeBinding pairs a WaitForFirstConsumer PVC with the PV that it gets.
type volumeBinding struct {
	pvc *corev1.PersistentVolumeClaim
	// pv is nil if one is to be provisioned.
	pv *corev1.PersistentVolume
}

// delayedPVC is an unbound PVC of a WaitForFirstConsumer class.
type delayedPVC struct {
	pvc   *corev1.PersistentVolumeClaim
	class *storagev1.StorageClass
	// volumes are the PVs of the class that are not bound to another PVC.
	volumes []*corev1.PersistentVolume
	// needsCapacity is set if the driver publishes CSIStorageCapacity objects. If
	// so, capacities are those with enough space for the PVC.
	needsCapacity bool
	capacities    []storageCapacity
}

// storageCapacity is a CSIStorageCapacity: the free space that some nodes can reach.
type storageCapacity struct {
	nodes labels.Selector
	bytes int64
}

// capacityOn returns the first capacity that has enough space and that a node can reach, or nil.
func (d *delayedPVC) capacityOn(n *nodeInfo) *storageCapacity {
	for i := range d.capacities {
		if d.capacities[i].nodes.Matches(labels.Set(n.Labels)) {
			return &d.capacities[i]
		}
	}
	return nil
}

func (c *cycle) newDelayedPVC(pvc *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) delayedPVC {
	d := delayedPVC{pvc: pvc, class: class, needsCapacity: publishesCapacity(c.cluster, class)}
	for _, pv := range cluster.PVsAvailableTo(c.cluster, cluster.KeyOf(pvc)) {
		available := pv.Spec.ClaimRef == nil || volume.IsVolumeBoundToClaim(pv, pvc)
		if available && volume.GetPersistentVolumeClass(pv) == class.Name {
			d.volumes = append(d.volumes, pv)
		}
	}
	if !d.needsCapacity {
		return d
	}
	size := *pvc.Spec.Resources.Requests.Storage()
	for capacity := range c.cluster.StorageCapacities().All() {
		limit := cmp.Or(capacity.MaximumVolumeSize, capacity.Capacity)
		if capacity.StorageClassName == class.Name && limit != nil && limit.Cmp(size) >= 0 {
			d.capacities = append(d.capacities, storageCapacity{
				nodes: cluster.SelectorOf(capacity.NodeTopology),
				bytes: cmp.Or(capacity.Capacity, limit).Value(),
			})
		}
	}
	return d
}

// publishesCapacity reports whether a class's driver has the scheduler check for free space.
func publishesCapacity(state *cluster.Snapshot, class *storagev1.StorageClass) bool {
	driver := state.CSIDrivers().Get("", class.Provisioner)
	return driver != nil && ptr.Deref(driver.Spec.StorageCapacity, false)
}

// bindDelayed finds or provisions a PV on a node for each delayed PVC, or says why it cannot.
func (f *volumeBindingFilter) bindDelayed(n *nodeInfo) ([]volumeBinding, *status) {
	if len(f.delayed) == 0 {
		return nil, nil
	}
	var bindings []volumeBinding
	taken := map[string]*corev1.PersistentVolume{}
	for i := range f.delayed {
		d := &f.delayed[i]
		pv := d.freeVolume(n, taken)
		if pv != nil {
			taken[pv.Name] = pv
		} else if problem := d.cannotProvision(n); problem != nil {
			return nil, problem
		}
		bindings = append(bindings, volumeBinding{pvc: d.pvc, pv: pv})
	}
	return bindings, nil
}

func (d *delayedPVC) freeVolume(n *nodeInfo, taken map[string]*corev1.PersistentVolume) *corev1.PersistentVolume {
	if volume.IsDelayBindingProvisioning(d.pvc) {
		return nil
	}
	// An error means an invalid selector, which matches no PV.
	pv, _ := volume.FindMatchingVolume(d.pvc, d.volumes, n.Node.Node, taken, true, true)
	return pv
}

// cannotProvision returns why no PV can be provisioned for the PVC on a node, or nil.
func (d *delayedPVC) cannotProvision(n *nodeInfo) *status {
	const noVolume = "node(s) didn't find available persistent volumes to bind"
	problem := func(message, format, subject string) *status {
		return &status{
			message:      message,
			unresolvable: true,
			distance:     distanceVolume,
			brief:        "no volume",
			detail:       func() string { return fmt.Sprintf(format, d.pvc.Name, subject) },
		}
	}
	selectedNode, hasSelectedNode := d.pvc.Annotations[volume.AnnSelectedNode]
	switch {
	case hasSelectedNode && selectedNode != n.Name:
		return problem(noVolume, "cannot have its claim %s, which is being provisioned for %s", selectedNode)
	case !helper.CanProvision(d.class):
		return problem(noVolume, "has no free volume for its claim %s, and the class %s provisions none", d.class.Name)
	case !helper.AllowsTopology(d.class, n.Labels):
		const format = "cannot have its claim %s, being outside the allowedTopologies of the class %s"
		return problem(noVolume, format, d.class.Name)
	case d.needsCapacity && d.capacityOn(n) == nil:
		size := d.pvc.Spec.Resources.Requests.Storage().String()
		return problem("node(s) did not have enough free storage", "has no space for its claim %s of %s", size)
	default:
		return nil
	}
}
