package scheduler

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// termMatches reports whether an affinity term of the pod owner matches the pod target.
func (c *cycle) termMatches(term *cluster.Term, owner, target *cluster.Pod) bool {
	return c.termCoversNamespace(term, owner, target.Namespace) && term.Selector.Matches(target.Labels)
}

func (s *Scheduler) termCoversNamespace(term *cluster.Term, owner *cluster.Pod, namespace string) bool {
	if term.OwnNamespace() {
		return namespace == owner.Namespace
	}
	if slices.Contains(term.Namespaces, namespace) {
		return true
	}
	return term.NamespaceSelector != nil && term.NamespaceSelector.Matches(helper.NamespaceLabels(s.cluster, namespace))
}

// podCountsForTerm counts, by node, the bound pods that match one of the pod's own terms.
func (c *cycle) podCountsForTerm(term *cluster.Term) (counts []podCount) {
	for _, namespace := range c.namespacesOf(term) {
		counts = append(counts, c.countPods(podQuery{namespace: namespace, selector: term.Selector})...)
	}
	return counts
}

func (c *cycle) namespacesOf(term *cluster.Term) []string {
	if term.OwnNamespace() {
		return []string{c.pod.Namespace}
	}
	var covered []string
	for namespace := range c.cluster.PodNamespaces() {
		if c.termCoversNamespace(term, c.pod, namespace) {
			covered = append(covered, namespace)
		}
	}
	return covered
}

// countedTerm is a required term, with the number of matching pods in each domain.
type countedTerm struct {
	*cluster.Term
	matches *domainCounts
}

type podAffinityFilter struct {
	*cycle
	affinity, antiAffinity []countedTerm
	// affinityMatches is the sum of all counts of the affinity terms.
	affinityMatches int32
	// existingAntiAffinity counts the anti-affinity terms of other pods that match this one.
	existingAntiAffinity topologyCounts
}

func preFilterPodAffinity(c *cycle) filter {
	f := &podAffinityFilter{
		cycle:        c,
		affinity:     c.countedTerms(cluster.RequiredAffinity),
		antiAffinity: c.countedTerms(cluster.RequiredAntiAffinity),
	}
	for _, term := range c.existingTermsMatchingPod() {
		if term.Type == cluster.RequiredAntiAffinity {
			f.existingAntiAffinity.of(c, term.TopologyKey).addPods(term.counts, 1)
		}
	}
	if len(f.affinity)+len(f.antiAffinity)+len(f.existingAntiAffinity) == 0 {
		return nil
	}
	if len(f.affinity) > 0 {
		f.countAffinityMatches()
	}
	for _, term := range f.antiAffinity {
		term.matches.addPods(c.podCountsForTerm(term.Term), 1)
	}
	return f
}

func (c *cycle) countedTerms(termType cluster.TermType) []countedTerm {
	var terms []countedTerm
	for i := range c.pod.Spec.Terms {
		if term := &c.pod.Spec.Terms[i]; term.Type == termType {
			terms = append(terms, countedTerm{Term: term, matches: c.newDomainCounts(term.TopologyKey)})
		}
	}
	return terms
}

// countAffinityMatches counts the pods that match every term.
func (f *podAffinityFilter) countAffinityMatches() {
	selector, namespaces := labels.NewSelector(), f.namespacesOf(f.affinity[0].Term)
	for _, term := range f.affinity {
		requirements, selectsAny := term.Selector.Requirements()
		if !selectsAny {
			return
		}
		selector = selector.Add(requirements...)
		namespaces = helper.Filter(namespaces, func(namespace string) bool {
			return f.termCoversNamespace(term.Term, f.pod, namespace)
		})
	}
	for _, namespace := range namespaces {
		counts := f.countPods(podQuery{namespace: namespace, selector: selector})
		for _, term := range f.affinity {
			term.matches.addPods(counts, 1)
			for _, count := range counts {
				f.affinityMatches += count.pods * int32(count.nodes.countIn(term.matches.labelled))
			}
		}
	}
}

// matchesAllAffinityTerms reports whether a pod counts toward the required affinity.
func (f *podAffinityFilter) matchesAllAffinityTerms(pod *cluster.Pod) bool {
	for _, term := range f.affinity {
		if !f.termMatches(term.Term, f.pod, pod) {
			return false
		}
	}
	return true
}

func (f *podAffinityFilter) updateAffinityCounts(pod *cluster.Pod, n *nodeInfo, delta int32) {
	if !f.matchesAllAffinityTerms(pod) {
		return
	}
	for _, term := range f.affinity {
		if term.matches.has(n) {
			term.matches.add(n, delta)
			f.affinityMatches += delta
		}
	}
}

func (f *podAffinityFilter) updateWithPod(pod *cluster.Pod, n *nodeInfo, delta int32) {
	f.updateAffinityCounts(pod, n, delta)
	for _, term := range f.antiAffinity {
		if f.termMatches(term.Term, f.pod, pod) {
			term.matches.add(n, delta)
		}
	}
	for i := range pod.Spec.Terms {
		term := &pod.Spec.Terms[i]
		if term.Type == cluster.RequiredAntiAffinity && f.termMatches(term, pod, f.pod) {
			f.existingAntiAffinity.of(f.cycle, term.TopologyKey).add(n, delta)
		}
	}
}

// unmetAffinity returns a required affinity term that the node does not satisfy, or nil.
func (f *podAffinityFilter) unmetAffinity(n *nodeInfo) *countedTerm {
	for i := range f.affinity {
		term := &f.affinity[i]
		if !term.matches.has(n) || (term.matches.countAt(n) <= 0 && !f.isFirstOfItsGroup()) {
			return term
		}
	}
	return nil
}

// isFirstOfItsGroup reports whether the pod matches its own affinity and no other
// pod does. Such a pod is let through, or its workload could never start.
func (f *podAffinityFilter) isFirstOfItsGroup() bool {
	return f.affinityMatches <= 0 && f.matchesAllAffinityTerms(f.pod)
}

func (f *podAffinityFilter) brokenAntiAffinity(n *nodeInfo) *countedTerm {
	for i := range f.antiAffinity {
		if f.antiAffinity[i].matches.countAt(n) > 0 {
			return &f.antiAffinity[i]
		}
	}
	return nil
}

func (f *podAffinityFilter) fits(n *nodeInfo) bool {
	return f.unmetAffinity(n) == nil && f.brokenAntiAffinity(n) == nil && f.existingAntiAffinity.countAt(n) <= 0
}

func (f *podAffinityFilter) split(p *partition) {
	for _, term := range slices.Concat(f.affinity, f.antiAffinity) {
		term.matches.split(p)
	}
	f.existingAntiAffinity.split(p)
}

func (f *podAffinityFilter) statuses(n *nodeInfo) []status {
	var statuses []status
	if term := f.unmetAffinity(n); term != nil {
		statuses = append(statuses, status{
			message:      "node(s) didn't match pod affinity rules",
			unresolvable: true,
			distance:     distanceOtherPods,
			brief:        "pod affinity",
			detail:       func() string { return describeUnmet(term, n) },
		})
	}
	if term := f.brokenAntiAffinity(n); term != nil {
		matches := term.matches.countAt(n)
		statuses = append(statuses, status{
			message:    "node(s) didn't match pod anti-affinity rules",
			unreported: len(statuses) > 0,
			distance:   distanceOtherPods,
			brief:      "anti-affinity",
			detail: func() string {
				return fmt.Sprintf("has %s matching %s%s, which its anti-affinity forbids",
					pluralize(matches, "pod"), describeSelector(term.Selector), describeDomain(term.TopologyKey, n))
			},
		})
	}
	if f.existingAntiAffinity.countAt(n) > 0 {
		statuses = append(statuses, status{
			message:    "node(s) didn't satisfy existing pods anti-affinity rules",
			unreported: len(statuses) > 0,
			distance:   distanceOtherPods,
			brief:      "shunned by a pod",
			detail:     func() string { return f.describeExistingAntiAffinity(n) },
		})
	}
	return statuses
}

func describeUnmet(term *countedTerm, n *nodeInfo) string {
	if !term.matches.has(n) {
		return fmt.Sprintf("lacks the label %s that its pod affinity goes by", term.TopologyKey)
	}
	return fmt.Sprintf("has no pod matching %s%s, which its affinity requires",
		describeSelector(term.Selector), describeDomain(term.TopologyKey, n))
}

func (f *podAffinityFilter) describeExistingAntiAffinity(n *nodeInfo) string {
	for other := range f.cluster.PodsWithAffinityTo(f.pod) {
		otherNode := f.cache.nodeOf(other)
		for i := range other.Spec.Terms {
			term := &other.Spec.Terms[i]
			if otherNode == nil || term.Type != cluster.RequiredAntiAffinity || !f.termMatches(term, other, f.pod) {
				continue
			}
			t := f.cache.topology(term.TopologyKey)
			if t.has(n) && t.has(otherNode) && t.domains[n.index] == t.domains[otherNode.index] {
				where := describeDomain(term.TopologyKey, n)
				return fmt.Sprintf("has %s%s, whose anti-affinity keeps it away", other.Key(), where)
			}
		}
	}
	return "awaits a nominated pod whose anti-affinity keeps it away"
}

// describeDomain names a node's domain, as in " in eu-west-1a". It returns "" if the domain is the node itself.
func describeDomain(topologyKey string, n *nodeInfo) string {
	if topologyKey == corev1.LabelHostname {
		return ""
	}
	return " " + describePlace(topologyKey, n.Labels[topologyKey])
}

func describeSelector(selector labels.Selector) string {
	if selector.Empty() {
		return "anything"
	}
	return selector.String()
}

func preScorePodAffinity(c *cycle, p *partition) {
	c.affinityWeights = c.weightsByDomain()
	c.affinityWeights.split(p)
}

func scorePodAffinity(c *cycle, nodes []*nodeInfo, scores []int64) bool {
	weights := c.affinityWeights
	if len(weights) == 0 {
		return false
	}
	for i, n := range nodes {
		scores[i] = int64(weights.countAt(n))
	}
	lowest, highest := slices.Min(scores), slices.Max(scores)
	for i, score := range scores {
		scores[i] = int64(maxScore * (float64(score-lowest) / float64(max(1, highest-lowest))))
	}
	return true
}

// weightsByDomain sums, for each domain, the weights of the pod's preferred terms
// that match pods there, and of those pods' terms that match the pod.
func (c *cycle) weightsByDomain() topologyCounts {
	var weights topologyCounts
	hasPreferences := false
	for i := range c.pod.Spec.Terms {
		term := &c.pod.Spec.Terms[i]
		if term.Type == cluster.PreferredAffinity || term.Type == cluster.PreferredAntiAffinity {
			hasPreferences = true
			if counts := c.podCountsForTerm(term); len(counts) > 0 {
				weights.of(c, term.TopologyKey).addPods(counts, c.signedWeight(term))
			}
		}
	}
	if !hasPreferences && c.profile.ignorePreferredTermsOfExistingPods {
		return nil
	}
	for _, term := range c.existingTermsMatchingPod() {
		if weight := c.signedWeight(term.Term); weight != 0 {
			weights.of(c, term.TopologyKey).addPods(term.counts, weight)
		}
	}
	return weights
}

func (c *cycle) signedWeight(term *cluster.Term) int32 {
	switch term.Type {
	case cluster.PreferredAffinity:
		return term.Weight
	case cluster.PreferredAntiAffinity:
		return -term.Weight
	case cluster.RequiredAffinity:
		return c.profile.hardAffinityWeight
	default:
		return 0
	}
}
