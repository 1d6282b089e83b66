// Package deviceplugin takes a node's devices away while their plugin does not run there, as the kubelet does.
// Pods that have devices keep them. No API says which plugin serves which resource, so that is told from names.
package deviceplugin

import (
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// socketFolder is where a plugin registers with the kubelet.
const socketFolder = "/var/lib/kubelet/device-plugins"

type manager struct {
	engine *engine.Engine
	lost   []event.DevicesLost
}

// Start starts the component.
func Start(e *engine.Engine) {
	m := &manager{engine: e}
	e.WatchPods(func(before, after *cluster.Pod) {
		switch {
		case helper.StartsTerminating(before, after) && isPlugin(after):
			e.Soon(func() { m.withdraw(after) })
		case len(m.lost) > 0 && helper.IsReady(after) && isPlugin(after):
			e.Soon(m.restore)
		}
	})
	e.OnFinish(func() {
		for _, lost := range m.lost {
			if e.KubeletResponds(lost.Plugin.NodeName) {
				e.Record(lost)
			}
		}
	})
}

func isPlugin(pod *cluster.Pod) bool {
	mountsSockets := func(v corev1.Volume) bool {
		return v.HostPath != nil && path.Clean(v.HostPath.Path) == socketFolder
	}
	return pod.Owner.Is(cluster.KindDaemonSet) &&
		(strings.Contains(pod.Owner.Name, "device-plugin") || slices.ContainsFunc(pod.Spec.Volumes, mountsSockets))
}

// servedBy returns the extended resources of a node that a plugin's name or image mentions, by vendor or by device.
// If it mentions none, and the node has only one, that is the plugin's.
func servedBy(plugin *cluster.Pod, node *cluster.Node) []corev1.ResourceName {
	words := plugin.Owner.Name
	for _, container := range plugin.Spec.Containers {
		words += " " + container.Image
	}
	extended := helper.Filter(slices.Sorted(maps.Keys(node.Status.Allocatable)), helper.IsExtendedResource)
	mentioned := helper.Filter(extended, func(name corev1.ResourceName) bool {
		domain, device, _ := strings.Cut(string(name), "/")
		parts := strings.Split(domain, ".")
		vendor := parts[max(0, len(parts)-2)]
		return strings.Contains(words, vendor) || strings.Contains(words, device)
	})
	if len(mentioned) == 0 && len(extended) == 1 {
		return extended
	}
	return mentioned
}

// isServed reports whether a plugin's DaemonSet has a Ready pod on the same node.
func (m *manager) isServed(plugin *cluster.Pod) bool {
	node := m.engine.Node(plugin.NodeName)
	return node != nil && slices.ContainsFunc(node.Pods, func(pod *cluster.Pod) bool {
		return pod.Namespace == plugin.Namespace && pod.Owner.Name == plugin.Owner.Name && helper.IsReady(pod)
	})
}

func (m *manager) withdraw(plugin *cluster.Pod) {
	node := m.engine.Node(plugin.NodeName)
	if node == nil || m.isServed(plugin) {
		return
	}
	for _, name := range servedBy(plugin, node) {
		if count := node.Status.Allocatable[name]; !count.IsZero() {
			m.lost = append(m.lost, event.DevicesLost{Plugin: plugin, Resource: name, Count: count.Value()})
			m.setAllocatable(node.Name, name, 0)
		}
	}
}

func (m *manager) restore() {
	m.lost = slices.DeleteFunc(m.lost, func(lost event.DevicesLost) bool {
		isBack := m.isServed(lost.Plugin)
		if isBack {
			m.setAllocatable(lost.Plugin.NodeName, lost.Resource, lost.Count)
		}
		return isBack
	})
}

func (m *manager) setAllocatable(node string, name corev1.ResourceName, count int64) {
	m.engine.UpdateNode(m.engine.Node(node), func(n *corev1.Node) {
		n.Status.Allocatable = maps.Clone(n.Status.Allocatable)
		n.Status.Allocatable[name] = *resource.NewQuantity(count, resource.DecimalSI)
	})
}
