package helper

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foredrain/foredrain/internal/cluster"
)

// Labels that tell who manages a node.
const (
	NodePoolLabel    = "karpenter.sh/nodepool"
	ComputeTypeLabel = "eks.amazonaws.com/compute-type"
)

// IsFargate reports whether a node is one that AWS Fargate has started for a single pod.
func IsFargate(node *cluster.Node) bool { return node.Labels[ComputeTypeLabel] == "fargate" }

// IsDown reports whether a node's Ready condition is False or Unknown. A node without conditions counts as healthy.
func IsDown(node *cluster.Node) bool {
	ready := node.Condition(corev1.NodeReady)
	return ready == corev1.ConditionFalse || ready == corev1.ConditionUnknown
}

// IsSchedulable reports whether a node is neither cordoned nor down.
func IsSchedulable(node *cluster.Node) bool { return !node.Spec.Unschedulable && !IsDown(node) }

// HasControlPlaneTaint reports whether a node is reserved for the control plane.
func HasControlPlaneTaint(node *cluster.Node) bool {
	return HasTaint(node, "node-role.kubernetes.io/control-plane") || HasTaint(node, "node-role.kubernetes.io/master")
}

// CloneNode returns a new, healthy node like another. It is in zone, unless that is "", and has pulled no image yet.
func CloneNode(like *cluster.Node, name, zone string) *cluster.Node {
	return cluster.NewNode(&corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: cloneLabels(like, name, zone)},
		Spec:       corev1.NodeSpec{Taints: slices.DeleteFunc(slices.Clone(like.Spec.Taints), IsTransientTaint)},
		Status: corev1.NodeStatus{
			Capacity:         like.Status.Capacity,
			Allocatable:      like.Status.Allocatable,
			NodeInfo:         like.Status.NodeInfo,
			DeclaredFeatures: like.Status.DeclaredFeatures,
			Conditions: []corev1.NodeCondition{
				{Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady"},
			},
		},
	})
}

// nodeNameKey matches the keys of labels that name a node, such as topology.topolvm.io/node and openebs.io/nodeid.
// Any other label has the node's name by chance, as pool=gpu does on a node called gpu.
var nodeNameKey = regexp.MustCompile(`(?i)(host|node|instance|machine|server)[-_.]?(name|id)?$`)

// cloneLabels also changes the labels in which storage drivers repeat a node's name or zone.
func cloneLabels(like *cluster.Node, name, zone string) map[string]string {
	cloned := WithEntry(like.Labels, corev1.LabelHostname, name)
	hostname := cmp.Or(like.Labels[corev1.LabelHostname], like.Name)
	for key, value := range like.Labels {
		switch {
		case (value == like.Name || value == hostname) && nodeNameKey.MatchString(key):
			cloned[key] = name
		case zone != "" && strings.HasSuffix(key, "/zone"):
			cloned[key] = zone
		}
	}
	if zone != "" {
		cloned[corev1.LabelTopologyZone] = zone
	}
	return cloned
}
