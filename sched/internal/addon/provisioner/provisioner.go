// Package provisioner stands in for every storage class's provisioner. It makes each PV that it is asked for.
package provisioner

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/tiebreak"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

type provisioner struct {
	engine *engine.Engine
	// topologyKeys caches, by class, the node labels to which its PVs are tied.
	topologyKeys map[string][]string
}

// Start starts the provisioner.
func Start(e *engine.Engine) {
	p := &provisioner{engine: e, topologyKeys: map[string][]string{}}
	queue := engine.NewQueue(e, engine.Volumes, p.sync)
	e.WatchPVCs(func(_, pvc *corev1.PersistentVolumeClaim) {
		if needsPV(pvc) {
			queue.Add(cluster.KeyOf(pvc))
		}
	})
}

func needsPV(pvc *corev1.PersistentVolumeClaim) bool {
	return pvc != nil && pvc.DeletionTimestamp == nil && pvc.Spec.VolumeName == "" &&
		pvc.Annotations[volume.AnnStorageProvisioner] != ""
}

func (p *provisioner) sync(key cluster.Key) {
	state := p.engine.State()
	pvc := p.engine.PVC(key)
	if !needsPV(pvc) || state.PVs().Get("", pvName(pvc)) != nil {
		return
	}
	class := helper.StorageClassOf(state, pvc)
	if !helper.CanProvision(class) {
		return
	}
	node, arbitrary := state.Node(pvc.Annotations[volume.AnnSelectedNode]), false
	if node == nil && !helper.WaitsForConsumer(class) {
		node, arbitrary = p.chooseNode(pvc, class)
	}
	if node != nil {
		p.engine.Record(event.VolumeProvisioned{Provisioner: class.Provisioner, Arbitrary: arbitrary})
		p.engine.PutAPI(p.newPV(pvc, class, node))
	}
}

func pvName(pvc *corev1.PersistentVolumeClaim) string {
	return "pvc-" + cmp.Or(string(pvc.UID), pvc.Namespace+"-"+pvc.Name) // a made-up dump may have no UIDs
}

// chooseNode picks a place for an Immediate class, knowing nothing of the pod. It reports whether there were several.
func (p *provisioner) chooseNode(
	pvc *corev1.PersistentVolumeClaim, class *storagev1.StorageClass,
) (node *cluster.Node, arbitrary bool) {
	var best, possible tiebreak.Names
	seen := map[string]bool{}
	for node := range p.engine.State().Nodes().All() {
		if !helper.AllowsTopology(class, node.Labels) {
			continue
		}
		possible = append(possible, node.Name)
		if topology := p.topologyOf(class, node).String(); !seen[topology] {
			seen[topology] = true
			best = append(best, node.Name)
		}
	}
	if len(best) == 0 {
		return nil, false
	}
	choice := tiebreak.Choice{Purpose: tiebreak.Provisioning, Claim: cluster.KeyOf(pvc), Best: best, Possible: possible}
	return p.engine.Node(p.engine.ChooseNode(choice, pvc.Name)), len(best) > 1
}

func (p *provisioner) newPV(
	pvc *corev1.PersistentVolumeClaim, class *storagev1.StorageClass, node *cluster.Node,
) *corev1.PersistentVolume {
	capacity := corev1.ResourceList{corev1.ResourceStorage: *pvc.Spec.Resources.Requests.Storage()}
	pv := &corev1.PersistentVolume{
		ObjectMeta: p.engine.NewObjectMeta(cluster.Key{Name: pvName(pvc)}),
		Spec: corev1.PersistentVolumeSpec{
			Capacity:                      capacity,
			AccessModes:                   pvc.Spec.AccessModes,
			ClaimRef:                      helper.ClaimRef(pvc),
			StorageClassName:              class.Name,
			VolumeMode:                    pvc.Spec.VolumeMode,
			PersistentVolumeReclaimPolicy: ptr.Deref(class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
		},
		Status: corev1.PersistentVolumeStatus{Phase: corev1.VolumeAvailable},
	}
	pv.Annotations = map[string]string{volume.AnnDynamicallyProvisioned: class.Provisioner}
	if _, onHost := hostPathProvisioners[class.Provisioner]; onHost {
		pv.Spec.HostPath = &corev1.HostPathVolumeSource{Path: "/var/lib/volumes/" + pv.Name}
	} else {
		pv.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: class.Provisioner, VolumeHandle: pv.Name}
	}
	if term := p.topologyOf(class, node); len(term.MatchExpressions) > 0 {
		required := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{*term}}
		pv.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: required}
	}
	return pv
}
