package scheduler

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// zoneLabels lists the labels that give a PV's zone or region. If a node lacks
// such a label, its fallback label is compared instead.
var zoneLabels = []struct{ key, fallback string }{
	{corev1.LabelFailureDomainBetaZone, corev1.LabelTopologyZone},
	{corev1.LabelFailureDomainBetaRegion, corev1.LabelTopologyRegion},
	{corev1.LabelTopologyZone, corev1.LabelTopologyZone},
	{corev1.LabelTopologyRegion, corev1.LabelTopologyRegion},
}

// volumeZone is one zone label of one of the pod's volumes.
type volumeZone struct {
	key, fallback string
	values        []string
}

type volumeZoneFilter []volumeZone

func preFilterVolumeZone(c *cycle) filter {
	var zones volumeZoneFilter
	for _, mounted := range c.pod.PVCs() {
		pvc := c.cluster.PVCs().Get(c.pod.Namespace, mounted.Name)
		if mounted.Template != nil || pvc == nil || pvc.Spec.VolumeName == "" {
			continue
		}
		if pv := c.cluster.PVs().Get("", pvc.Spec.VolumeName); pv != nil {
			zones = append(zones, zonesOf(pv)...)
		} else {
			c.reject(fmt.Sprintf("persistentvolume %q not found", pvc.Spec.VolumeName), describeLostPVC(pvc))
		}
	}
	if len(zones) == 0 {
		return nil
	}
	return zones
}

func zonesOf(pv *corev1.PersistentVolume) []volumeZone {
	var zones []volumeZone
	for _, label := range zoneLabels {
		if value, ok := pv.Labels[label.key]; ok {
			if values := strings.Split(value, "__"); !slices.Contains(values, "") {
				zones = append(zones, volumeZone{key: label.key, fallback: label.fallback, values: values})
			}
		}
	}
	return zones
}

// conflict returns a PV's zone that the node is not in, or nil. A node without any
// zone or region label never conflicts, because the cluster may have just one zone.
func (f volumeZoneFilter) conflict(n *nodeInfo) *volumeZone {
	if n.Zone() == "" && n.Region() == "" {
		return nil
	}
	for i, zone := range f {
		value, ok := n.Labels[zone.key]
		if !ok {
			value = n.Labels[zone.fallback]
		}
		if !slices.Contains(zone.values, value) {
			return &f[i]
		}
	}
	return nil
}

func (f volumeZoneFilter) fits(n *nodeInfo) bool { return f.conflict(n) == nil }

func (f volumeZoneFilter) needs() (string, bool) { return fmt.Sprintf("%q", f), true }

func (f volumeZoneFilter) split(p *partition) {
	needs, _ := f.needs()
	splitByGroups(p, groupNodes(p.cache, indexName{subject: "volume zones", detail: needs}, f.fits))
}

func (f volumeZoneFilter) statuses(n *nodeInfo) []status {
	zone := f.conflict(n)
	place := func() string { return "in " + strings.Join(zone.values, " or ") }
	return []status{unreachableVolumeStatus("node(s) had no available volume zone", place)}
}

func unreachableVolumeStatus(message string, place func() string) status {
	return status{
		message:          message,
		unresolvable:     true,
		distance:         distanceVolume,
		brief:            "volume elsewhere",
		detail:           func() string { return "cannot reach its volume " + place() },
		requiredLocation: func() string { return "its volume is " + place() },
	}
}
