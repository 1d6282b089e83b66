package provisioner

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/volume"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// hostPathProvisioners make directories on a node. Their PVs are tied to it by these labels, or not at all.
var hostPathProvisioners = map[string][]string{
	"k8s.io/minikube-hostpath": nil,
	"rancher.io/local-path":    {corev1.LabelHostname},
	"microk8s.io/hostpath":     {corev1.LabelHostname},
	"openebs.io/local":         {corev1.LabelHostname},
}

// topologyOf returns the node affinity of a PV that is made for a node.
func (p *provisioner) topologyOf(class *storagev1.StorageClass, node *cluster.Node) *corev1.NodeSelectorTerm {
	keys, known := p.topologyKeys[class.Name]
	if !known {
		keys = p.guessTopologyKeys(class)
		p.topologyKeys[class.Name] = keys
	}
	term := &corev1.NodeSelectorTerm{}
	for _, key := range keys {
		if value, labelled := node.Labels[key]; labelled {
			term.MatchExpressions = append(term.MatchExpressions, corev1.NodeSelectorRequirement{
				Key:      key,
				Operator: corev1.NodeSelectorOpIn,
				Values:   []string{value},
			})
		}
	}
	return term
}

// guessTopologyKeys goes by the best evidence: the class's own PVs, then its driver, then its allowedTopologies.
func (p *provisioner) guessTopologyKeys(class *storagev1.StorageClass) []string {
	if keys, known := keysOfExistingPVs(p.engine.Initial(), class); known {
		return keys
	}
	if keys, onHost := hostPathProvisioners[class.Provisioner]; onHost {
		return keys
	}
	for node := range p.engine.State().CSINodes().All() {
		for _, driver := range node.Spec.Drivers {
			if driver.Name == class.Provisioner && len(driver.TopologyKeys) > 0 {
				return driver.TopologyKeys
			}
		}
	}
	var keys []string
	for _, term := range class.AllowedTopologies {
		for _, requirement := range term.MatchLabelExpressions {
			keys = helper.AppendUnique(keys, requirement.Key)
		}
	}
	if len(keys) == 0 && !isFileShare(class.Provisioner) {
		return []string{corev1.LabelTopologyZone}
	}
	return keys
}

// keysOfExistingPVs reports false if no PV shows what the class's volumes are tied to, if to anything.
func keysOfExistingPVs(state *cluster.Snapshot, class *storagev1.StorageClass) (keys []string, known bool) {
	for pv := range state.PVs().All() {
		madeBy := pv.Annotations[volume.AnnDynamicallyProvisioned]
		if pv.Spec.StorageClassName != class.Name || madeBy != class.Provisioner {
			continue
		}
		if keys := nodeAffinityKeys(pv); len(keys) > 0 {
			return keys, true
		}
		known = known || !mayLackZoneByChance(state, pv)
	}
	return nil, known
}

// mayLackZoneByChance reports whether a PV was made for a node that has no zone.
func mayLackZoneByChance(state *cluster.Snapshot, pv *corev1.PersistentVolume) bool {
	if pv.Spec.ClaimRef == nil {
		return false
	}
	pvc := state.PVCs().Get(pv.Spec.ClaimRef.Namespace, pv.Spec.ClaimRef.Name)
	if pvc == nil {
		return false
	}
	node := state.Node(pvc.Annotations[volume.AnnSelectedNode])
	return node != nil && node.Zone() == ""
}

// isFileShare goes by the provisioner's name. A file share is reached from every zone.
func isFileShare(name string) bool {
	hints := []string{"nfs", "efs.", "file", "cephfs", "smb"}
	return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(name, hint) })
}

func nodeAffinityKeys(pv *corev1.PersistentVolume) []string {
	affinity := pv.Spec.NodeAffinity
	if affinity == nil || affinity.Required == nil {
		return nil
	}
	var keys []string
	for _, term := range affinity.Required.NodeSelectorTerms {
		for _, requirement := range term.MatchExpressions {
			keys = helper.AppendUnique(keys, requirement.Key)
		}
	}
	return keys
}
