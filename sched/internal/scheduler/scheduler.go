// Package scheduler is kube-scheduler: it filters and scores nodes for a pod and, if none fits, preempts.
// Start runs it in a simulation, and New answers questions about a snapshot without changing it.
// Each plugin is in a file named as it is upstream, and is listed in plugins.go.
package scheduler

import (
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/release"
)

// Scheduler answers questions about one cluster. It belongs to one goroutine.
type Scheduler struct {
	cluster *cluster.Snapshot
	rules   release.Rules
	config  *Config
	// cache is read through updatedCache. It is nil until it is needed, and then forked from sharedNodes.
	cache       *nodeCache
	sharedNodes func() *nodeCache
	// staleNodes names the nodes that have changed since the cache was last updated.
	staleNodes []string
	// nominated holds, by node name, the pods that wait for their victims to go. Its slices do not change.
	nominated map[string][]*cluster.Pod
	// deviceCache is read through devices.
	deviceCache deviceCache
	// handles caches handlesOn by node index, until a PVC, PV or StorageClass changes.
	handles map[int]nodeHandles
	// pdbVersion is a new value after each change to the PDBs, so that victims from before it are not used.
	pdbVersion *pdbVersion

	// These are reused by every cycle.
	latestCycle     cycle
	arena           setArena
	latestPartition partition
	scratch         scoreScratch
}

// New returns a scheduler for a cluster that does not change. A nil config has the built-in profiles.
func New(state *cluster.Snapshot, rules release.Rules, config *Config) *Scheduler {
	s := &Scheduler{cluster: state, rules: rules, config: config, nominated: nominatedPodsIn(state)}
	s.sharedNodes = func() *nodeCache { return readNodes(state, rules, s.nominated) }
	return s
}

func readNodes(state *cluster.Snapshot, rules release.Rules, nominated map[string][]*cluster.Pod) *nodeCache {
	nodes := make([]*nodeInfo, 0, state.Nodes().Len())
	for node := range state.Nodes().All() {
		nodes = append(nodes, readNode(state, rules, node, len(nodes), nominated[node.Name]))
	}
	return newNodeCache(nodes)
}

// podChanged notes that next has replaced old in the cluster. Either may be nil.
func (s *Scheduler) podChanged(old, next *cluster.Pod) {
	if old != nil {
		s.markStale(old.NodeName)
		if isNominated(old) {
			isOther := func(pod *cluster.Pod) bool { return pod.Key() != old.Key() }
			s.setNominated(old.NominatedNode, helper.Filter(s.nominated[old.NominatedNode], isOther))
		}
	}
	if next != nil {
		s.markStale(next.NodeName)
		if isNominated(next) {
			s.setNominated(next.NominatedNode, append(slices.Clip(s.nominated[next.NominatedNode]), next))
		}
	}
}

func (s *Scheduler) setNominated(nodeName string, pods []*cluster.Pod) {
	s.markStale(nodeName)
	if len(pods) == 0 {
		delete(s.nominated, nodeName)
	} else {
		s.nominated[nodeName] = pods
	}
}

func isNominated(pod *cluster.Pod) bool { return pod.NodeName == "" && pod.NominatedNode != "" }

// markStale makes the next cycle read a node again. It may be new, or gone.
func (s *Scheduler) markStale(nodeName string) {
	justMarked := len(s.staleNodes) > 0 && s.staleNodes[len(s.staleNodes)-1] == nodeName
	if nodeName != "" && !justMarked {
		s.staleNodes = append(s.staleNodes, nodeName)
	}
}

// updatedCache returns the node cache, after reading its stale nodes again.
func (s *Scheduler) updatedCache() *nodeCache {
	if s.cache == nil {
		s.cache = s.sharedNodes().fork()
	}
	for _, name := range s.staleNodes {
		s.readNodeAgain(name)
	}
	s.staleNodes = s.staleNodes[:0]
	return s.cache
}

func (s *Scheduler) readNodeAgain(name string) {
	old, node := s.cache.byName(name), s.cluster.Node(name)
	if node == nil {
		if old != nil {
			s.cache.put(old.index, nil)
		}
		return
	}
	n := readNode(s.cluster, s.rules, node, s.cache.indexOf(name), s.nominated[name])
	if old == nil || !old.equal(n) {
		s.cache.put(n.index, n)
	}
}

// Attempt is one try at scheduling a pod. It is valid until the cluster changes
// or the next attempt is made.
type Attempt struct {
	cycle    *cycle
	feasible nodeSet
}

// Try runs the PreFilter and Filter plugins for an unbound pod. The result may
// be wrong if Unmodelled returns a reason for the pod.
func (s *Scheduler) Try(pod *cluster.Pod) Attempt {
	c := s.newCycle(pod)
	if c.preFilterStatus != nil {
		return Attempt{cycle: c}
	}
	if n := c.cache.byName(pod.NominatedNode); n != nil && c.fits(n) {
		only := c.newSet()
		only.add(n.index)
		return Attempt{cycle: c, feasible: only}
	}
	feasible := c.feasible()
	if aborted := c.deviceFilter.abortOnError(); aborted {
		return Attempt{cycle: c}
	}
	return Attempt{cycle: c, feasible: feasible}
}

// FeasibleCount returns how many nodes can take the pod.
func (a Attempt) FeasibleCount() int { return a.feasible.count() }

// Feasible returns the names of the nodes that can take the pod, sorted.
func (a Attempt) Feasible() []string { return a.cycle.cache.namesOf(a.feasible) }

// CouldUse reports whether a node's labels and taints allow the pod, whatever else runs there.
func (s *Scheduler) CouldUse(pod *cluster.Pod, nodeName string) bool {
	cache := s.updatedCache()
	n := cache.byName(nodeName)
	if n == nil {
		return false
	}
	profile := s.config.profileFor(pod)
	matcher := cache.matcherFor(pod.Spec, profile)
	taintsAllow := matcher.tolerates(n) || !profile.filtersBy(pluginTaints)
	affinityAllows := matcher.selects(n) || !profile.filtersBy(pluginNodeAffinity)
	return taintsAllow && affinityAllows
}
