package volume

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/types"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/apiserver/admission"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

type pvController struct {
	engine *engine.Engine
	queue  *engine.Queue[cluster.Key]
	// reserved holds the PV that was last reserved for each PVC, which spares a search.
	reserved map[cluster.Key]string
	// requested holds the provisioning that has been asked for, so that it is asked for only once.
	requested map[provisioningRequest]bool
}

type provisioningRequest struct {
	pvc          types.UID
	key          cluster.Key
	selectedNode string
}

// StartPersistentVolume starts the persistent volume controller. It binds PVCs to
// PVs, asks provisioners for new PVs, and reclaims the PVs of removed PVCs.
func StartPersistentVolume(e *engine.Engine) {
	c := &pvController{engine: e, reserved: map[cluster.Key]string{}, requested: map[provisioningRequest]bool{}}
	c.queue = engine.NewQueue(e, engine.Volumes, c.syncPVC)
	e.WatchPVCs(c.pvcChanged)
	engine.Watch(e, cluster.KindPV, c.pvChanged)
	engine.Watch(e, cluster.KindStorageClass, func(_, after *storagev1.StorageClass) {
		if after != nil {
			c.enqueueUnbound()
		}
	})
}

func (c *pvController) pvcChanged(before, after *corev1.PersistentVolumeClaim) {
	if after == nil {
		c.engine.Soon(func() { c.reclaim(before) })
	} else {
		c.queue.Add(cluster.KeyOf(after))
	}
}

func (c *pvController) pvChanged(_, pv *corev1.PersistentVolume) {
	switch {
	case pv == nil || pv.Status.Phase != corev1.VolumeAvailable:
	case pv.Spec.ClaimRef == nil:
		c.enqueueUnbound()
	default:
		key := cluster.Key{Namespace: pv.Spec.ClaimRef.Namespace, Name: pv.Spec.ClaimRef.Name}
		c.reserved[key] = pv.Name
		c.queue.Add(key)
	}
}

func (c *pvController) enqueueUnbound() {
	for pvc := range c.engine.State().PVCs().All() {
		if !helper.IsBound(pvc) {
			c.queue.Add(cluster.KeyOf(pvc))
		}
	}
}

func (c *pvController) syncPVC(key cluster.Key) {
	state := c.engine.State()
	pvc := c.engine.PVC(key)
	if pvc == nil || pvc.DeletionTimestamp != nil || helper.IsBound(pvc) {
		return
	}
	if admission.NamesNoClass(pvc) && pvc.Spec.VolumeName == "" {
		if class := admission.DefaultStorageClass(state); class != nil {
			engine.Update(c.engine, pvc, func(p *corev1.PersistentVolumeClaim) {
				p.Spec.StorageClassName = &class.Name
			})
			return
		}
	}
	class := helper.StorageClassOf(state, pvc)
	if pv := c.findPV(pvc, class); pv != nil {
		c.bind(pvc, pv)
		return
	}
	awaitsScheduler := helper.WaitsForConsumer(class) && !storagehelpers.IsDelayBindingProvisioning(pvc)
	if pvc.Spec.VolumeName == "" && !awaitsScheduler && helper.CanProvision(class) {
		c.requestProvisioning(pvc, class)
	}
}

// findPV gives a PVC that waits for its first consumer only a PV that is reserved for it.
func (c *pvController) findPV(
	pvc *corev1.PersistentVolumeClaim, class *storagev1.StorageClass,
) *corev1.PersistentVolume {
	pvs := c.engine.State().PVs()
	reserved := pvs.Get("", c.reserved[cluster.KeyOf(pvc)])
	if reserved != nil && reserved.Spec.ClaimRef != nil && *reserved.Spec.ClaimRef == *helper.ClaimRef(pvc) {
		return reserved
	}
	named := pvc.Spec.VolumeName != ""
	byModeCount := map[int][]*corev1.PersistentVolume{}
	for _, pv := range cluster.PVsAvailableTo(c.engine.State(), cluster.KeyOf(pvc)) {
		if (!named || pv.Name == pvc.Spec.VolumeName) && storagehelpers.CheckAccessModes(pvc, pv) {
			count := len(pv.Spec.AccessModes)
			byModeCount[count] = append(byModeCount[count], pv)
		}
	}
	delayBinding := helper.WaitsForConsumer(class) && !named
	// PVs with the fewest access modes are tried first.
	for _, count := range slices.Sorted(maps.Keys(byModeCount)) {
		// An invalid selector matches none.
		pv, _ := storagehelpers.FindMatchingVolume(pvc, byModeCount[count], nil, nil, delayBinding, true)
		if pv != nil {
			return pv
		}
	}
	return nil
}

func (c *pvController) bind(pvc *corev1.PersistentVolumeClaim, pv *corev1.PersistentVolume) {
	engine.Update(c.engine, pv, func(v *corev1.PersistentVolume) {
		v.Spec.ClaimRef = helper.ClaimRef(pvc)
		v.Status.Phase = corev1.VolumeBound
	})
	engine.Update(c.engine, pvc, func(p *corev1.PersistentVolumeClaim) {
		p.Annotations = helper.WithEntry(p.Annotations, storagehelpers.AnnBindCompleted, "yes")
		p.Spec.VolumeName = pv.Name
		p.Status = corev1.PersistentVolumeClaimStatus{
			Phase:       corev1.ClaimBound,
			AccessModes: pv.Spec.AccessModes,
			Capacity:    pv.Spec.Capacity,
		}
	})
}

// requestProvisioning sets the annotation that the class's provisioner watches for.
func (c *pvController) requestProvisioning(pvc *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) {
	request := provisioningRequest{pvc.UID, cluster.KeyOf(pvc), pvc.Annotations[storagehelpers.AnnSelectedNode]}
	if c.requested[request] {
		return
	}
	c.requested[request] = true
	engine.Update(c.engine, pvc, func(p *corev1.PersistentVolumeClaim) {
		p.Annotations = helper.WithEntry(p.Annotations, storagehelpers.AnnStorageProvisioner, class.Provisioner)
	})
}

// reclaim applies the reclaim policy to the PV of a PVC that is gone.
func (c *pvController) reclaim(pvc *corev1.PersistentVolumeClaim) {
	pv := c.engine.State().PVs().Get("", pvc.Spec.VolumeName)
	switch {
	case pv == nil || pvc.Status.Phase == corev1.ClaimPending:
	case pv.DeletionTimestamp != nil || pv.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete:
		c.engine.Remove(cluster.RefOf(pv))
	case helper.RetainsData(pv):
		engine.Update(c.engine, pv, func(v *corev1.PersistentVolume) { v.Status.Phase = corev1.VolumeReleased })
	default:
		engine.Update(c.engine, pv, func(v *corev1.PersistentVolume) {
			v.Spec.ClaimRef = nil
			v.Status.Phase = corev1.VolumeAvailable
		})
	}
}
