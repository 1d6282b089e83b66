package scheduler

import (
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/foredrain/foredrain/internal/cluster"
)

// Topology spread and inter-pod affinity count pods by node. A few pods
// are looked up for each cycle. For more, an index groups the nodes by their count.
const maxPodsToLookUp = 100

// podCount says that each of some nodes has this many pods. A node's count is the sum of all that include it.
type podCount struct {
	nodes nodeSet
	pods  int32
}

// countOne adds a pod on a node to counts of one pod each.
func (c *cycle) countOne(counts []podCount, n *nodeInfo) []podCount {
	at := slices.IndexFunc(counts, func(count podCount) bool { return !count.nodes.has(n.index) })
	if at < 0 {
		at = len(counts)
		counts = append(counts, podCount{nodes: c.newSet(), pods: 1})
	}
	counts[at].nodes.add(n.index)
	return counts
}

// podQuery selects the unfinished pods to count.
type podQuery struct {
	namespace       string
	selector        labels.Selector
	skipTerminating bool
}

func (q podQuery) selects(pod *cluster.Pod) bool {
	return pod.Namespace == q.namespace && !q.skips(pod) && q.selector.Matches(pod.Labels)
}

func (q podQuery) skips(pod *cluster.Pod) bool { return q.skipTerminating && pod.Terminating() }

// countPods returns the counts of the pods that a query selects. Do not modify them.
func (c *cycle) countPods(q podQuery) []podCount {
	if _, selectsAny := q.selector.Requirements(); !selectsAny {
		return nil
	}
	var counts []podCount
	groups := cluster.GroupsMatching(c.cluster, q.namespace, q.selector)
	if !areSinglePods(groups) {
		name := indexName{subject: "pods by selector", detail: q.namespace + "/" + q.selector.String()}
		if q.skipTerminating {
			name.detail += "/not terminating"
		}
		return c.countByIndex(name, c.cluster.PodsMatching(q.namespace, q.selector), q.selects)
	}
	for _, group := range groups {
		pod := group.Example
		if n := c.cache.nodeOf(pod); n != nil && !q.skips(pod) {
			counts = c.countOne(counts, n)
		}
	}
	return counts
}

// areSinglePods reports whether some groups are a few pods as they were looked up, each with its node.
func areSinglePods(groups []cluster.PodGroup) bool {
	return len(groups) == 0 || (groups[0].Single && len(groups) <= maxPodsToLookUp)
}

// countByIndex counts the selected pods. candidates must yield them all; it is used only to build the index.
func (c *cycle) countByIndex(
	name indexName, candidates iter.Seq[*cluster.Pod], selects func(*cluster.Pod) bool,
) []podCount {
	groups := groupNodesAtOnce(c.cache, name, func(nodes []*nodeInfo) []int32 {
		hosts := c.cache.present
		if len(nodes) > maxPodsToLookUp && len(nodes) == hosts.count() {
			hosts = c.hostsOf(candidates) // which spares a look at every pod of the cluster
		}
		return keysOfEach(nodes, func(n *nodeInfo) int32 {
			if !hosts.has(n.index) {
				return 0
			}
			return countSelected(n.Pods, selects)
		})
	})
	var counts []podCount
	for _, group := range groups {
		if group.key > 0 {
			counts = append(counts, podCount{nodes: group.nodes, pods: group.key})
		}
	}
	return counts
}

func (c *cycle) hostsOf(pods iter.Seq[*cluster.Pod]) nodeSet {
	hosts := c.newSet()
	for pod := range pods {
		if n := c.cache.nodeOf(pod); n != nil {
			hosts.add(n.index)
		}
	}
	return hosts
}

func countSelected(pods []*cluster.Pod, selects func(*cluster.Pod) bool) (count int32) {
	for _, pod := range pods {
		if !pod.Finished() && selects(pod) {
			count++
		}
	}
	return count
}

// existingTerm is the bound pods that have one sort of affinity term, which matches the pod being scheduled.
type existingTerm struct {
	*cluster.Term
	counts []podCount
}

// existingTermsMatchingPod returns the terms of bound pods that match the pod being scheduled.
func (c *cycle) existingTermsMatchingPod() []existingTerm {
	if c.hasExistingTerms {
		return c.existingTerms
	}
	c.hasExistingTerms = true
	// An index is for one spec. It would not pay for the pods of a large StatefulSet, which each have their own.
	const mostIndexes = 16
	groups := cluster.GroupsWithAffinityTo(c.cluster, c.pod)
	switch {
	case areSinglePods(groups):
		for _, group := range groups {
			c.addExistingTermsOf(group.Example)
		}
	case len(groups) <= mostIndexes:
		c.addExistingTermsByIndex(groups)
	default:
		for pod := range c.cluster.PodsWithAffinityTo(c.pod) {
			c.addExistingTermsOf(pod)
		}
	}
	return c.existingTerms
}

// termsMatchingPod returns those of another pod's terms that match the pod being scheduled.
func (c *cycle) termsMatchingPod(other *cluster.Pod) iter.Seq[*cluster.Term] {
	return func(yield func(*cluster.Term) bool) {
		for i := range other.Spec.Terms {
			if term := &other.Spec.Terms[i]; c.termMatches(term, other, c.pod) && !yield(term) {
				return
			}
		}
	}
}

func (c *cycle) addExistingTermsOf(other *cluster.Pod) {
	n := c.cache.nodeOf(other)
	if n == nil {
		return
	}
	for term := range c.termsMatchingPod(other) {
		at := slices.IndexFunc(c.existingTerms, func(known existingTerm) bool {
			return known.Type == term.Type && known.TopologyKey == term.TopologyKey && known.Weight == term.Weight
		})
		if at < 0 {
			at = len(c.existingTerms)
			c.existingTerms = append(c.existingTerms, existingTerm{Term: term})
		}
		c.existingTerms[at].counts = c.countOne(c.existingTerms[at].counts, n)
	}
}

func (c *cycle) addExistingTermsByIndex(groups []cluster.PodGroup) {
	for i, group := range groups {
		example := group.Example
		isAlike := func(pod *cluster.Pod) bool { return pod.Spec == example.Spec && pod.Namespace == example.Namespace }
		if slices.ContainsFunc(groups[:i], func(earlier cluster.PodGroup) bool { return isAlike(earlier.Example) }) {
			continue
		}
		name := indexName{subject: "pods by spec", detail: example.Namespace, spec: example.Spec}
		counts := c.countByIndex(name, c.cluster.PodsWithAffinityTo(c.pod), isAlike)
		for term := range c.termsMatchingPod(example) {
			if len(counts) > 0 {
				c.existingTerms = append(c.existingTerms, existingTerm{Term: term, counts: counts})
			}
		}
	}
}
