package scheduler

import (
	"slices"
	"unique"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// nodeMatcher matches one set of tolerations and node affinity against
// the nodes' labels and taints. Most pods of a cluster share a few such sets.
type nodeMatcher struct {
	name        indexName
	tolerations []corev1.Toleration
	required    nodeaffinity.RequiredNodeAffinity
	// preferred is nil if there are no preferences, or if they do not parse.
	preferred *nodeaffinity.PreferredSchedulingTerms
	// namedNodes is the result of NamedNodes.
	namedNodes []string

	// lastNode is the one that lastMatch is for. Several plugins ask about a node in turn.
	lastNode  *corev1.Node
	lastMatch nodeMatch
}

// nodeMatch is all that the plugins make of a node's labels, taints and conditions.
type nodeMatch struct {
	cordoned, down bool
	// blockingTaints lists the NoSchedule and NoExecute taints that are not tolerated.
	blockingTaints string
	// selected is for the pod's node selector and required node affinity, and allowed for the profile's.
	selected, allowed bool
	// These are raw scores.
	preferNoScheduleTaints, preference int64
}

// matcherFor returns the matcher for a pod's spec.
func (c *nodeCache) matcherFor(spec *cluster.PodSpec, p *profile) *nodeMatcher {
	rules, known := c.shared.nodeRules.Load(spec)
	if !known {
		rules, _ = c.shared.nodeRules.LoadOrStore(spec, nodeRulesOf(spec))
	}
	key := matcherKey{rules: rules.(nodeRules), profile: p}
	if c.matchers[key] == nil {
		c.matchers[key] = newMatcher(spec, key)
	}
	return c.matchers[key]
}

// nodeRules is a spec's tolerations, node selector and node affinity, encoded so that they can be compared.
type nodeRules = unique.Handle[string]

type matcherKey struct {
	rules   nodeRules
	profile *profile
}

func nodeRulesOf(spec *cluster.PodSpec) nodeRules {
	relevant := corev1.PodSpec{Tolerations: spec.Tolerations, NodeSelector: spec.NodeSelector}
	if affinity := helper.NodeAffinityOf(spec); affinity != nil {
		relevant.Affinity = &corev1.Affinity{NodeAffinity: affinity}
	}
	encoded, _ := relevant.Marshal() // generated code that cannot fail
	return unique.Make(string(encoded))
}

func newMatcher(spec *cluster.PodSpec, key matcherKey) *nodeMatcher {
	m := &nodeMatcher{
		name:        indexName{subject: "labels and taints", detail: key.rules.Value(), profile: key.profile},
		tolerations: spec.Tolerations,
		required:    nodeaffinity.NewRequiredNodeAffinity(spec.NodeSelector, spec.Affinity),
	}
	m.namedNodes, _ = helper.NamedNodes(spec)
	preferred := key.profile.addedPreferred
	if affinity := helper.NodeAffinityOf(spec); affinity != nil {
		preferred = slices.Concat(preferred, affinity.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if len(preferred) > 0 {
		m.preferred, _ = nodeaffinity.NewPreferredSchedulingTerms(preferred)
	}
	return m
}

// tolerates reports whether a node's NoSchedule and NoExecute taints are all tolerated.
func (m *nodeMatcher) tolerates(n *nodeInfo) bool { return m.match(n).blockingTaints == "" }

// selects reports whether a node matches the node selector and the required node affinity.
func (m *nodeMatcher) selects(n *nodeInfo) bool { return m.match(n).selected }

func (m *nodeMatcher) match(n *nodeInfo) nodeMatch {
	node := n.Node.Node
	if node == m.lastNode {
		return m.lastMatch
	}
	addedRequired := m.name.profile.addedRequired
	match := nodeMatch{
		cordoned: node.Spec.Unschedulable,
		down:     helper.IsDown(n.Node),
		allowed:  addedRequired == nil || addedRequired.Match(node),
	}
	if len(node.Spec.Taints) > 0 {
		for _, taint := range blockingTaints(n, m.tolerations) {
			match.blockingTaints += taint.Key + "=" + taint.Value + ":" + string(taint.Effect) + " "
		}
		untolerated := helper.Untolerated(node.Spec.Taints, m.tolerations, corev1.TaintEffectPreferNoSchedule)
		match.preferNoScheduleTaints = int64(len(untolerated))
	}
	// This shortcut saves matching a DaemonSet's pod against every node.
	if m.namedNodes == nil || slices.Contains(m.namedNodes, n.Name) {
		match.selected, _ = m.required.Match(node) // an invalid term matches nothing
	}
	if m.preferred != nil {
		match.preference = m.preferred.Score(node)
	}
	m.lastNode, m.lastMatch = node, match
	return match
}

// matchGroups returns the nodes grouped by how they match the cycle's pod.
func (c *cycle) matchGroups() []nodeGroup[nodeMatch] {
	if c.matches == nil {
		c.matches = groupNodes(c.cache, c.matcher.name, c.matcher.match)
	}
	return c.matches
}

// splitsByMatch gives a filter the split method, if all that it knows of a node is in a nodeMatch.
type splitsByMatch struct{}

func (splitsByMatch) split(p *partition) { splitByGroups(p, p.matchGroups()) }

func preScoreByMatch(c *cycle, p *partition) { splitByGroups(p, c.matchGroups()) }
