package scheduler

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/component-helpers/nodedeclaredfeatures"
)

// declaredFeaturesFilter keeps a pod off the nodes whose kubelet does not declare a feature that its spec uses.
type declaredFeaturesFilter struct{ required []string }

func preFilterDeclaredFeatures(c *cycle) filter {
	if !c.rules.DeclaredFeatures {
		return nil
	}
	framework := nodedeclaredfeatures.DefaultFramework
	pod := &nodedeclaredfeatures.PodInfo{Spec: &c.pod.Spec.PodSpec}
	// Neither call can fail: the version is set, and the features are the framework's own.
	features, _ := framework.InferForPodScheduling(pod, version.MajorMinor(1, uint(c.rules.Minor)))
	if features.IsEmpty() {
		return nil
	}
	required, _ := framework.Unmap(features)
	return declaredFeaturesFilter{required: required}
}

// missing returns a required feature that a node does not declare, or "".
func (f declaredFeaturesFilter) missing(n *nodeInfo) string {
	for _, feature := range f.required {
		if !slices.Contains(n.Status.DeclaredFeatures, feature) {
			return feature
		}
	}
	return ""
}

func (f declaredFeaturesFilter) fits(n *nodeInfo) bool { return f.missing(n) == "" }

func (f declaredFeaturesFilter) statuses(n *nodeInfo) []status {
	feature := f.missing(n)
	return []status{{
		message:      "node(s) didn't match Pod's required features",
		unresolvable: true,
		distance:     distanceLabels,
		brief:        "kubelet feature",
		detail:       func() string { return "has a kubelet that does not declare the feature " + feature },
	}}
}

func (f declaredFeaturesFilter) needs() (string, bool) { return strings.Join(f.required, " "), true }

func (f declaredFeaturesFilter) split(p *partition) {
	required, _ := f.needs()
	splitByGroups(p, groupNodes(p.cache, indexName{subject: "declared features", detail: required}, f.fits))
}
