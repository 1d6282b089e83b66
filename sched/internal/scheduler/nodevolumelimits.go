package scheduler

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/storage/volume"
	csitranslation "k8s.io/csi-translation-lib"
	"k8s.io/csi-translation-lib/plugins"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// attachment is one volume that counts toward a CSI driver's limit.
type attachment struct {
	driver, handle string
	// inTreePlugin names the in-tree plugin that was migrated to the driver, if any.
	inTreePlugin string
}

type volumeLimitFilter struct {
	*cycle
	wanted []attachment
	// requiredDrivers are the drivers of wanted that keep the pod off the nodes on which they do not run.
	requiredDrivers []string
}

func preFilterVolumeLimits(c *cycle) filter {
	if len(c.pod.Spec.Volumes) == 0 {
		return nil
	}
	f := &volumeLimitFilter{cycle: c, wanted: c.attachmentsOf(c.pod)}
	for _, wanted := range f.wanted {
		if c.requiresDriver(wanted.driver) {
			f.requiredDrivers = append(f.requiredDrivers, wanted.driver)
		}
	}
	if len(f.wanted) == 0 || (c.cluster.CSINodes().Len() == 0 && len(f.requiredDrivers) == 0) {
		return nil
	}
	return f
}

func (c *cycle) requiresDriver(name string) bool {
	if !c.rules.DriverMayBeRequired || !c.cluster.Coverage(cluster.KindCSINode).Complete() {
		return false
	}
	driver := c.cluster.CSIDrivers().Get("", name)
	return driver != nil && ptr.Deref(driver.Spec.PreventPodSchedulingIfMissing, false)
}

// missingDriver returns a required driver that does not run on a node, or "".
func (f *volumeLimitFilter) missingDriver(n *nodeInfo) string {
	for _, name := range f.requiredDrivers {
		if !helper.RunsDriver(n.csiNode, name) {
			return name
		}
	}
	return ""
}

func (c *cycle) attachmentsOf(pod *cluster.Pod) []attachment {
	var attachments []attachment
	for _, mounted := range pod.PVCs() {
		if pvc := c.cluster.PVCs().Get(pod.Namespace, mounted.Name); pvc != nil {
			attachments = append(attachments, c.attachmentOfPVC(pvc))
		}
	}
	for i := range pod.Spec.Volumes {
		v := &pod.Spec.Volumes[i]
		if v.PersistentVolumeClaim == nil && v.EmptyDir == nil && v.HostPath == nil {
			plugin, _ := csitranslation.New().GetInTreePluginNameFromSpec(nil, v)
			attachments = append(attachments, migratedAttachment(plugin, v.VolumeSource.String()))
		}
	}
	return slices.DeleteFunc(attachments, func(a attachment) bool { return a.driver == "" })
}

// attachmentOfPVC returns a PVC's attachment. An unbound PVC counts for the driver that will provision it.
func (c *cycle) attachmentOfPVC(pvc *corev1.PersistentVolumeClaim) attachment {
	if pv := c.cluster.PVs().Get("", pvc.Spec.VolumeName); pv != nil {
		return attachmentOfPV(pv)
	}
	class := c.cluster.StorageClasses().Get("", volume.GetPersistentVolumeClaimClass(pvc))
	if class == nil {
		return attachment{}
	}
	handle := "claim " + cluster.KeyOf(pvc).String()
	if a := migratedAttachment(class.Provisioner, handle); a.driver != "" {
		return a
	}
	return attachment{driver: class.Provisioner, handle: handle}
}

func attachmentOfPV(pv *corev1.PersistentVolume) attachment {
	if pv.Spec.CSI != nil {
		return attachment{driver: pv.Spec.CSI.Driver, handle: pv.Spec.CSI.VolumeHandle}
	}
	plugin, _ := csitranslation.New().GetInTreePluginNameFromSpec(pv, nil)
	return migratedAttachment(plugin, pv.Name)
}

// migratedAttachment returns the attachment of an in-tree volume. Its driver is
// "" if the plugin was never migrated to CSI.
func migratedAttachment(inTreePlugin, handle string) attachment {
	if inTreePlugin == "" {
		return attachment{}
	}
	driver, _ := csitranslation.New().GetCSINameFromInTreeName(inTreePlugin)
	return attachment{driver: driver, handle: handle, inTreePlugin: inTreePlugin}
}

// overLimit returns a driver that cannot attach the pod's volumes to a node, or nil.
func (f *volumeLimitFilter) overLimit(n *nodeInfo) *storagev1.CSINodeDriver {
	csiNode := n.csiNode
	if csiNode == nil {
		return nil
	}
	for i := range csiNode.Spec.Drivers {
		driver := &csiNode.Spec.Drivers[i]
		if driver.Allocatable == nil || driver.Allocatable.Count == nil {
			continue
		}
		// A full node is asked about every pod, and has been counted exactly already.
		counted := f.handles[n.index].node == n
		if !counted && len(f.wanted)+mostAttached(n) <= int(*driver.Allocatable.Count) {
			continue
		}
		if f.exceedsLimit(n, driver) {
			return driver
		}
	}
	return nil
}

// exceedsLimit reports whether attaching the wanted volumes goes over a driver's limit.
// A pod whose volumes are all attached already fits even on a full node.
func (f *volumeLimitFilter) exceedsLimit(n *nodeInfo, driver *storagev1.CSINodeDriver) bool {
	attached := f.handlesOn(n)[driver.Name]
	var added []string
	for _, a := range f.wanted {
		if a.driver == driver.Name && f.countsOn(n, a) && !attached[a.handle] {
			added = helper.AppendUnique(added, a.handle)
		}
	}
	return len(added) > 0 && len(attached)+len(added) > int(*driver.Allocatable.Count)
}

// mostAttached is an upper bound that needs no lookup of claims. Most nodes are far from their limit.
func mostAttached(n *nodeInfo) int {
	count := len(n.attachments)
	for _, pod := range n.Pods {
		count += len(pod.Spec.Volumes)
	}
	return count
}

func (f *volumeLimitFilter) attachedTo(n *nodeInfo) (attached []attachment) {
	for _, record := range n.attachments {
		pv := f.cluster.PVs().Get("", ptr.Deref(record.Spec.Source.PersistentVolumeName, ""))
		if pv != nil && pv.Spec.CSI != nil {
			attached = append(attached, attachmentOfPV(pv))
		}
	}
	for _, pod := range n.Pods {
		if len(pod.Spec.Volumes) > 0 && !pod.Finished() {
			attached = append(attached, f.attachmentsOf(pod)...)
		}
	}
	return attached
}

// nodeHandles holds the handles of the volumes that count toward a node's limits, by driver.
type nodeHandles struct {
	node     *nodeInfo
	byDriver map[string]map[string]bool
}

func (f *volumeLimitFilter) handlesOn(n *nodeInfo) map[string]map[string]bool {
	if known := f.handles[n.index]; known.node == n {
		return known.byDriver
	}
	byDriver := map[string]map[string]bool{}
	for _, a := range f.attachedTo(n) {
		if byDriver[a.driver] == nil {
			byDriver[a.driver] = map[string]bool{}
		}
		if f.countsOn(n, a) {
			byDriver[a.driver][a.handle] = true
		}
	}
	if f.handles == nil {
		f.handles = map[int]nodeHandles{}
	}
	f.handles[n.index] = nodeHandles{node: n, byDriver: byDriver}
	return byDriver
}

func (f *volumeLimitFilter) countsOn(n *nodeInfo, a attachment) bool {
	return a.inTreePlugin == "" || f.isMigrated(n.csiNode, a.inTreePlugin)
}

// isMigrated reports whether an in-tree plugin's volumes count toward its CSI driver's limit on a node.
func (f *volumeLimitFilter) isMigrated(csiNode *storagev1.CSINode, inTreePlugin string) bool {
	if inTreePlugin != plugins.PortworxVolumePluginName || f.rules.PortworxMigrated {
		return true
	}
	migrated := strings.Split(csiNode.Annotations[corev1.MigratedPluginsAnnotationKey], ",")
	return slices.Contains(migrated, inTreePlugin)
}

func (f *volumeLimitFilter) fits(n *nodeInfo) bool {
	return f.missingDriver(n) == "" && f.overLimit(n) == nil
}

// split looks one by one only at the nodes that may be near a limit.
func (f *volumeLimitFilter) split(p *partition) {
	groups := groupNodes(f.cache, indexName{subject: "room for volumes"}, sureRoomForVolumes)
	p.separate(nodesWhere(f.cycle, groups, func(room int) bool { return room < len(f.wanted) }))
	for _, driver := range f.requiredDrivers {
		runsDriver := func(n *nodeInfo) bool { return helper.RunsDriver(n.csiNode, driver) }
		splitByGroups(p, groupNodes(f.cache, indexName{subject: "CSI driver", detail: driver}, runsDriver))
	}
}

// sureRoomForVolumes returns how many more volumes of any driver a node can surely attach, up to a few.
func sureRoomForVolumes(n *nodeInfo) int {
	room := 8
	if n.csiNode == nil {
		return room
	}
	for _, driver := range n.csiNode.Spec.Drivers {
		if driver.Allocatable != nil && driver.Allocatable.Count != nil {
			room = min(room, int(*driver.Allocatable.Count)-mostAttached(n))
		}
	}
	return max(0, room)
}

func (f *volumeLimitFilter) statuses(n *nodeInfo) []status {
	if missing := f.missingDriver(n); missing != "" {
		return []status{{
			message:  missing + " CSI driver is not installed on the node",
			distance: distanceDevice,
			brief:    "no CSI driver",
			detail:   func() string { return "does not run the CSI driver " + missing },
		}}
	}
	driver := f.overLimit(n)
	return []status{{
		message:  "node(s) exceed max volume count",
		distance: distanceOtherPods,
		brief:    "volume limit",
		detail: func() string {
			return fmt.Sprintf("can attach only %s of %s, which leaves no room for its own",
				pluralize(*driver.Allocatable.Count, "volume"), driver.Name)
		},
	}}
}
