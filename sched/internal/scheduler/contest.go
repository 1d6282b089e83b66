package scheduler

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
)

// Contest is a set of pods that compete for nodes. They have all been bound in
// one order; a contest tells whether a pod would fit in every other order too.
type Contest struct {
	*Scheduler
	pods int
	// largest is the largest request among the pods, for each resource.
	largest cluster.Resources
	// taken holds what the pods request, by the index of their node.
	taken map[int]cluster.Resources
	// toFill caches podsToFill by requests and node index, in a contest of many pods. 0 stands for not known.
	toFill map[indexName][]int
	// These count the pods that could block another from a node that has room for it.
	withPorts, withVolumes, withDevices int
	// hasWideAntiAffinity is set if one of the pods can keep another off more than one node.
	hasWideAntiAffinity bool
	// unbound is reused by every proof.
	unbound cluster.Pod
}

// NewContest returns the contest between some pods, which are bound in the cluster.
func (s *Scheduler) NewContest(pods []*cluster.Pod) *Contest {
	cache := s.updatedCache()
	c := &Contest{Scheduler: s, pods: len(pods), taken: map[int]cluster.Resources{}, toFill: map[indexName][]int{}}
	for _, pod := range pods {
		if n := cache.byName(pod.NodeName); n != nil {
			c.taken[n.index] = c.taken[n.index].Plus(pod.Spec.Requests)
		}
		c.withPorts += oneIf(hasPorts(pod))
		c.withVolumes += oneIf(len(pod.Spec.Volumes) > 0)
		c.withDevices += oneIf(hasDevices(pod))
		c.hasWideAntiAffinity = c.hasWideAntiAffinity || slices.ContainsFunc(pod.Spec.Terms, isWideAntiAffinity)
		c.largest = c.largest.Max(pod.Spec.Requests)
	}
	return c
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func hasPorts(pod *cluster.Pod) bool {
	listsPorts := func(c corev1.Container) bool { return len(c.Ports) > 0 }
	return slices.ContainsFunc(pod.Spec.Containers, listsPorts) ||
		slices.ContainsFunc(pod.Spec.InitContainers, listsPorts)
}

func hasDevices(pod *cluster.Pod) bool {
	return len(pod.Spec.ResourceClaims) > 0 || pod.GeneratedClaims != nil
}

func isWideAntiAffinity(term cluster.Term) bool {
	return term.Type == cluster.RequiredAntiAffinity && term.TopologyKey != corev1.LabelHostname
}

// HasNodeForEach is a quick form of AlwaysFits. A pod with as many feasible nodes as there are pods in
// the contest is left one, provided that each other pod can take only one from it.
// feasibleNodes must have been counted after the plan's last change to a node.
func (c *Contest) HasNodeForEach(pod *cluster.Pod, feasibleNodes int) bool {
	if feasibleNodes < c.pods || c.hasWideAntiAffinity {
		return false
	}
	spec := pod.Spec
	isRequiredAffinity := func(term cluster.Term) bool { return term.Type == cluster.RequiredAffinity }
	isHard := func(spread corev1.TopologySpreadConstraint) bool {
		return spread.WhenUnsatisfiable == corev1.DoNotSchedule
	}
	dependsOnOtherNodes := slices.ContainsFunc(spec.Terms, isRequiredAffinity) ||
		slices.ContainsFunc(spec.TopologySpreadConstraints, isHard) ||
		slices.ContainsFunc(c.config.profileFor(pod).defaultSpread, isHard) ||
		len(pod.PVCs()) > 0 || hasDevices(pod) || len(spec.Requests.Extended) > 0
	return !dependsOnOtherNodes
}

// AlwaysFits reports whether a pod is sure to find a node, wherever the other pods
// go first. It is if there are too few of them to fill every node that it can use.
func (c *Contest) AlwaysFits(pod *cluster.Pod) bool {
	if c.pods == 1 {
		return true
	}
	c.unbound = *pod
	c.unbound.NodeName = ""
	c.unbound.GeneratedClaims = nil // elsewhere it would get other devices
	cycle := c.newCycle(&c.unbound)
	blockers, oneNodeEach := c.countBlockers(cycle, pod)
	if !oneNodeEach || cycle.preFilterStatus != nil {
		return false
	}
	blockers = min(blockers, c.pods-1) // the filters see the pods that stay where they are
	at := slices.IndexFunc(cycle.filters, func(f namedFilter) bool { return f.plugin == pluginSpread })
	if at < 0 {
		return c.cannotFill(cycle, cycle.feasible(), blockers)
	}
	spread := cycle.filters[at].filter.(*spreadFilter)
	cycle.filters = slices.Delete(cycle.filters, at, at+1)
	return c.cannotFillAnyDomain(cycle, spread, blockers)
}

// cannotFillAnyDomain is for a pod that has to be spread. A single constraint always
// allows the domain with the fewest pods, so it is enough that each domain keeps room.
func (c *Contest) cannotFillAnyDomain(cycle *cycle, spread *spreadFilter, blockers int) bool {
	constraint, limit := &spread.constraints[0], spread.limits[0]
	if len(spread.constraints) > 1 || limit.minDomain == noDomain {
		return false
	}
	feasible := cycle.feasible()
	if constraint.matches.hasOneNodePerDomain() {
		if !constraint.included.isWithin(feasible) {
			return false
		}
		only := cycle.newSet()
		for index := range constraint.included.indexes {
			only.add(index)
			if !c.cannotFill(cycle, only, blockers) {
				return false
			}
			only.remove(index)
		}
		return true
	}
	mayFill := func(members nodeSet) bool {
		return members.intersects(constraint.included) &&
			!c.cannotFill(cycle, cycle.intersection(members, feasible), blockers)
	}
	return !slices.ContainsFunc(constraint.matches.members, mayFill)
}

// cannotFill reports whether the other pods are too few to leave none of some nodes for the cycle's pod.
func (c *Contest) cannotFill(cycle *cycle, feasible nodeSet, blockers int) bool {
	var toFillAll, toFillLargest int
	podsToFill := c.cachedPodsToFill(cycle)
	for n := range cycle.cache.nodes(feasible) {
		toFill := min(c.pods, podsToFill(n))
		toFillAll += toFill
		toFillLargest = max(toFillLargest, toFill)
		// At worst, each blocker takes away a node as large as the largest.
		if toFillAll-blockers*toFillLargest >= c.pods {
			return true
		}
	}
	return false
}

// cachedPodsToFill returns podsToFill for the cycle's pod. With many pods, each workload's proof takes many nodes.
func (c *Contest) cachedPodsToFill(cycle *cycle) func(*nodeInfo) int {
	const manyPods = 500
	requests := cycle.pod.Spec.Requests
	if c.pods < manyPods {
		return func(n *nodeInfo) int { return c.podsToFill(n, requests) }
	}
	name := cycle.requestsIndex("pods to fill")
	if c.toFill[name] == nil {
		c.toFill[name] = make([]int, len(cycle.cache.chunks)*chunkSize)
	}
	known := c.toFill[name]
	return func(n *nodeInfo) int {
		if known[n.index] == 0 {
			known[n.index] = c.podsToFill(n, requests)
		}
		return known[n.index]
	}
}

// podsToFill returns the fewest pods that could leave a node without room for requests.
func (c *Contest) podsToFill(n *nodeInfo, requests cluster.Resources) int {
	free := n.Allocatable.Minus(n.allRequested()).Plus(c.taken[n.index])
	fewest := int64(math.MaxInt32)
	limit := func(wanted, free, largest int64) {
		if wanted > 0 {
			fewest = min(fewest, (free-wanted)/largest+1)
		}
	}
	limit(requests.Pods, free.Pods, c.largest.Pods)
	limit(requests.MilliCPU, free.MilliCPU, c.largest.MilliCPU)
	limit(requests.Memory, free.Memory, c.largest.Memory)
	limit(requests.EphemeralStorage, free.EphemeralStorage, c.largest.EphemeralStorage)
	for _, request := range requests.Extended {
		limit(request.Value, free.Get(request.Name), c.largest.Get(request.Name))
	}
	return int(max(0, fewest))
}

// countBlockers counts the pods that could each block a pod from one node, by a
// port, a volume, a device or anti-affinity. It returns false if one could block it from many.
func (c *Contest) countBlockers(cycle *cycle, pod *cluster.Pod) (count int, oneNodeEach bool) {
	if hasPorts(pod) {
		count += c.withPorts - 1
	}
	if len(pod.PVCs()) > 0 {
		count += c.withVolumes - 1
	}
	if hasDevices(pod) {
		if !c.hasLocalDevicesOnly(pod) {
			return 0, false
		}
		count += c.withDevices - 1
	}
	for _, term := range pod.Spec.Terms {
		switch term.Type {
		case cluster.RequiredAffinity:
			return 0, false
		case cluster.RequiredAntiAffinity:
			if isWideAntiAffinity(term) || !term.OwnNamespace() {
				return 0, false
			}
			for _, group := range cluster.GroupsMatching(c.cluster, pod.Namespace, term.Selector) {
				count += group.Count
			}
		}
	}
	for _, existing := range cycle.existingTermsMatchingPod() {
		if existing.Type != cluster.RequiredAntiAffinity {
			continue
		}
		if existing.TopologyKey != corev1.LabelHostname {
			return 0, false
		}
		for _, each := range existing.counts {
			count += int(each.pods) * each.nodes.count()
		}
	}
	return count, true
}

// hasLocalDevicesOnly reports that a pod shares no claim, and that no device can be reached from several nodes.
func (c *Contest) hasLocalDevicesOnly(pod *cluster.Pod) bool {
	isShared := func(claim cluster.PodResourceClaim) bool { return claim.Template == "" }
	return len(c.devices().catalog.networkPools) == 0 && !slices.ContainsFunc(cluster.ResourceClaims(pod), isShared)
}
