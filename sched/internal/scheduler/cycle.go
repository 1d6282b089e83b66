package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
)

// cycle is one scheduling cycle: the state of one attempt to schedule one pod.
type cycle struct {
	*Scheduler
	pod     *cluster.Pod
	profile *profile
	cache   *nodeCache
	matcher *nodeMatcher

	// filters are the plugins whose PreFilter did not skip the pod.
	filters []namedFilter
	// preFilterStatus is set if a PreFilter found that the pod can run on no node.
	preFilterStatus *status
	// aborted is set if preFilterStatus holds an error instead, after which no PostFilter runs.
	aborted bool
	// deviceFilter is that of DynamicResources, or nil if the pod needs no devices.
	deviceFilter *deviceFilter
	// resourceFilter is that of NodeResourcesFit, or nil if the profile lacks it.
	resourceFilter *resourceFilter
	// candidates are the nodes to filter: all of them, unless a PreFilter restricted them. Do not modify them.
	candidates nodeSet
	// existingTerms caches the result of existingTermsMatchingPod, once hasExistingTerms is set.
	existingTerms    []existingTerm
	hasExistingTerms bool
	// These cache the results of matchGroups, roomGroups and rejectedAlike.
	matches  []nodeGroup[nodeMatch]
	rooms    []nodeGroup[room]
	rejected []alikeNodes
	// These are what the PreScore plugins have prepared.
	spreadScorer    spreadScorer
	affinityWeights topologyCounts
	images          []imageOnNodes
	// unschedulablePlugins are those that rejected some node. It is filled in with the message.
	unschedulablePlugins []PluginName
}

// filter is a plugin's Filter for one pod, as its PreFilter returns it. The check
// is separate from the reasons, because reasons are costly and seldom needed.
type filter interface {
	fits(n *nodeInfo) bool
	// statuses returns every reason why the pod does not fit. Call it only if fits is false.
	statuses(n *nodeInfo) []status
}

// preFilterExtensions is implemented by a filter whose state depends on the pods
// of other nodes. Preemption and nominated pods use it to try out changes.
type preFilterExtensions interface {
	// updateWithPod is upstream's AddPod if delta is +1, and RemovePod if it is -1.
	updateWithPod(pod *cluster.Pod, n *nodeInfo, delta int32)
}

type namedFilter struct {
	filter
	plugin PluginName
	static bool
}

// status is one reason why a pod does not fit, like upstream's framework.Status.
type status struct {
	plugin PluginName
	// message is kube-scheduler's wording.
	message string
	// unresolvable means that removing pods would not help, so preemption is not tried.
	unresolvable bool
	// unreported means that kube-scheduler would stop at an earlier status of the same plugin.
	unreported bool
	// distance says how hard the problem is to fix; see the constants below.
	distance float64
	// brief is a few words for a narrow column.
	brief string
	// insufficientResource is the resource that the node has too little of, if any.
	insufficientResource corev1.ResourceName
	// detail continues a sentence about the node, as in "is cordoned".
	detail func() string
	// requiredLocation is set if the plugin ties the pod to some nodes, and says which.
	requiredLocation func() string
}

// Distances rank problems by how hard they are to fix. The node with the lowest
// sum is reported as the nearest miss.
const (
	distanceResources = 1
	distanceOtherPods = 2
	distanceCordon    = 6
	distanceTaint     = 7
	distanceLabels    = 12
	distanceDevice    = 13
	distanceVolume    = 14
)

// newCycle starts a scheduling cycle and runs the PreFilter plugins. It ends the one before.
func (s *Scheduler) newCycle(pod *cluster.Pod) *cycle {
	cache := s.updatedCache()
	s.arena.used = 0
	profile := s.config.profileFor(pod)
	c := &s.latestCycle
	*c = cycle{
		Scheduler:  s,
		pod:        pod,
		profile:    profile,
		cache:      cache,
		matcher:    cache.matcherFor(pod.Spec, profile),
		candidates: cache.present,
		filters:    c.filters[:0],
	}
	for _, p := range c.profile.filters {
		f := p.preFilter(c)
		if f != nil {
			c.filters = append(c.filters, namedFilter{filter: f, plugin: p.name, static: p.static})
		}
		if c.preFilterStatus != nil && c.preFilterStatus.plugin == "" {
			c.preFilterStatus.plugin = p.name
		}
	}
	return c
}

// reject lets a PreFilter mark the pod as unschedulable on every node. Only the first call counts.
func (c *cycle) reject(message, detail string) {
	if c.preFilterStatus != nil {
		return
	}
	c.preFilterStatus = &status{
		message:      message,
		unresolvable: true,
		brief:        message,
		detail:       func() string { return detail },
	}
}

// restrictToNodes drops the candidates that are not named, like upstream's PreFilterResult.
func (c *cycle) restrictToNodes(names []string) {
	kept := c.newSet()
	for _, name := range names {
		if n := c.cache.byName(name); n != nil && c.candidates.has(n.index) {
			kept.add(n.index)
		}
	}
	c.candidates = kept
}

// feasible returns the candidates that pass every filter.
func (c *cycle) feasible() nodeSet {
	nodes := c.copyOf(c.candidates)
	for _, costly := range []bool{false, true} {
		for _, f := range c.filters {
			if f.isCostly() == costly {
				c.keepFitting(nodes, f.filter)
			}
		}
	}
	for name := range c.nominated {
		if n := c.cache.byName(name); n != nil && nodes.has(n.index) && !c.fits(n) {
			nodes.remove(n.index)
		}
	}
	return nodes
}

// isCostly picks the filters that may have to look at each node, and so are best left until the others have run.
func (f namedFilter) isCostly() bool {
	return f.plugin == pluginVolumeLimits || f.plugin == pluginDynamic
}

// keepFitting removes the nodes that do not pass a filter.
func (c *cycle) keepFitting(nodes nodeSet, f filter) {
	if nodes.nth(1) < 0 { // one node, such as a DaemonSet's pod has, is not worth an index
		if only := nodes.nth(0); only >= 0 && !f.fits(c.cache.at(only)) {
			nodes.remove(only)
		}
		return
	}
	p := c.newPartition(nodes)
	p.splitByFilter(f)
	for part := range p.alike {
		if !f.fits(part.example) {
			part.removeFrom(nodes)
		}
	}
}

func (c *cycle) fits(n *nodeInfo) bool {
	failing, _ := c.runFiltersWithNominatedPods(n, false)
	return failing == nil
}

// runFiltersWithNominatedPods returns the first filter that rejects a node, or
// nil, and its statuses if they are wanted. As upstream, the pod has to fit both
// with and without the nominated pods of equal or higher priority.
func (c *cycle) runFiltersWithNominatedPods(n *nodeInfo, wantStatuses bool) (*namedFilter, []status) {
	if nominated := c.nominatedPodsOn(n); len(nominated) > 0 {
		withNominated := c.addPods(n, nominated...)
		failing, statuses := c.runFilters(withNominated, wantStatuses)
		c.undoAddPods(n, nominated)
		if failing != nil {
			return failing, statuses
		}
	}
	return c.runFilters(n, wantStatuses)
}

func (c *cycle) runFilters(n *nodeInfo, wantStatuses bool) (*namedFilter, []status) {
	for i := range c.filters {
		f := &c.filters[i]
		if f.fits(n) {
			continue
		}
		if !wantStatuses {
			return f, nil
		}
		return f, slices.DeleteFunc(f.statuses(n), func(s status) bool { return s.unreported })
	}
	return nil, nil
}

// nominatedPodsOn returns the other pods of equal or higher priority that are nominated to a node.
func (c *cycle) nominatedPodsOn(n *nodeInfo) []*cluster.Pod {
	var pods []*cluster.Pod
	for _, pod := range n.nominated {
		if pod.Priority() >= c.pod.Priority() && pod.Key() != c.pod.Key() {
			pods = append(pods, pod)
		}
	}
	return pods
}

// addPods returns a copy of a node with pods added. It also changes the filters' state.
func (c *cycle) addPods(n *nodeInfo, pods ...*cluster.Pod) *nodeInfo {
	changed := n.Node
	for _, pod := range pods {
		changed = changed.With(pod)
		c.runPreFilterExtensions(pod, n, +1)
	}
	return n.with(changed, c.rules.Resizes)
}

func (c *cycle) undoAddPods(n *nodeInfo, pods []*cluster.Pod) {
	for _, pod := range pods {
		c.runPreFilterExtensions(pod, n, -1)
	}
}

// removePods returns a copy of a node without some of its pods. It also changes the filters' state.
func (c *cycle) removePods(n *nodeInfo, pods ...*cluster.Pod) *nodeInfo {
	c.undoAddPods(n, pods)
	return n.with(cluster.WithoutPods(n.Node, pods), c.rules.Resizes)
}

// restoreFilters undoes what removePods did to the filters' state.
func (c *cycle) restoreFilters(n *nodeInfo, pods []*cluster.Pod) {
	for _, pod := range pods {
		c.runPreFilterExtensions(pod, n, +1)
	}
}

func (c *cycle) runPreFilterExtensions(pod *cluster.Pod, n *nodeInfo, delta int32) {
	for _, f := range c.filters {
		if extensions, ok := f.filter.(preFilterExtensions); ok {
			extensions.updateWithPod(pod, n, delta)
		}
	}
}
