package scheduler

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/release"
)

// KubeletRejects runs the filters that a kubelet repeats before it admits a pod.
// The node must hold only the pods that were admitted before. It returns the
// pod's status, such as "OutOfcpu", and the reason in plain words; both are ""
// if the pod is admitted. It looks at no other node.
func KubeletRejects(
	state *cluster.Snapshot, rules release.Rules, node *cluster.Node, pod *cluster.Pod,
) (status, reason string) {
	nodeOS := node.Labels[corev1.LabelOSStable]
	if pod.Spec.OS != nil && nodeOS != "" && nodeOS != string(pod.Spec.OS.Name) {
		return "PodOSNotSupported", fmt.Sprintf("%s runs %s, and it needs %s", node.Name, nodeOS, pod.Spec.OS.Name)
	}
	n := nodeInfo{}.with(node, rules.Resizes)
	c := &cycle{
		Scheduler: &Scheduler{cluster: state, rules: rules},
		pod:       pod,
		profile:   builtinProfiles[corev1.DefaultSchedulerName],
	}
	if resources := preFilterResources(c); !resources.fits(n) {
		first := resources.statuses(n)[0]
		return "OutOf" + string(first.insufficientResource), node.Name + " " + first.detail()
	}
	if ports := preFilterPorts(c); ports != nil && !ports.fits(n) {
		return string(pluginPorts), node.Name + " " + ports.statuses(n)[0].detail()
	}
	// An invalid term matches nothing.
	affinity := nodeaffinity.NewRequiredNodeAffinity(pod.Spec.NodeSelector, pod.Spec.Affinity)
	if matches, _ := affinity.Match(node.Node); !matches {
		return string(pluginNodeAffinity), node.Name + " " + describeNodeMismatch(pod.Spec, node.Node)
	}
	return "", ""
}
