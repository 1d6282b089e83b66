package scheduler

import (
	"maps"
	"slices"
	"sync"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/release"
)

// SharedCache holds what the schedulers of several simulations of one snapshot can share, also at the same time.
type SharedCache struct {
	state      *cluster.Snapshot
	nominated  func() map[string][]*cluster.Pod
	nodes      func() *nodeCache
	devices    func() *deviceCatalog
	queue      func() *queue
	pdbVersion *pdbVersion
}

// SharedCacheOf returns a snapshot's cache, so that one preview on the board serves the next.
func SharedCacheOf(state *cluster.Snapshot, rules release.Rules, config *Config) *SharedCache {
	type key struct {
		rules  release.Rules
		config *Config
	}
	build := func() *SharedCache { return newSharedCache(state, rules, config) }
	return cluster.Derive(state, key{rules, config}, build)
}

// newSharedCache does no work until a scheduler needs it.
func newSharedCache(state *cluster.Snapshot, rules release.Rules, config *Config) *SharedCache {
	c := &SharedCache{state: state}
	c.nominated = sync.OnceValue(func() map[string][]*cluster.Pod { return nominatedPodsIn(state) })
	c.nodes = sync.OnceValue(func() *nodeCache { return readNodes(state, rules, c.nominated()) })
	c.devices = sync.OnceValue(func() *deviceCatalog { return newDeviceCatalog(state) })
	c.queue = sync.OnceValue(func() *queue { return c.newScheduler(state, rules, config).queuePendingPods() })
	return c
}

// newScheduler returns a scheduler for a state that is the cache's snapshot, or an unchanged fork of it.
func (c *SharedCache) newScheduler(state *cluster.Snapshot, rules release.Rules, config *Config) *Scheduler {
	return &Scheduler{
		cluster:     state,
		rules:       rules,
		config:      config,
		sharedNodes: c.nodes,
		nominated:   maps.Clone(c.nominated()),
		deviceCache: deviceCache{shared: c.devices},
		pdbVersion:  c.pdbVersion,
	}
}

func nominatedPodsIn(state *cluster.Snapshot) map[string][]*cluster.Pod {
	nominated := map[string][]*cluster.Pod{}
	for pod := range state.PendingPods() {
		if isNominated(pod) {
			nominated[pod.NominatedNode] = append(nominated[pod.NominatedNode], pod)
		}
	}
	return nominated
}

// queuePendingPods returns a queue with the cluster's Pending pods. Those whose needs no node meets are
// unschedulable already, so that a simulation spends nothing on them unless it makes room for one.
func (s *Scheduler) queuePendingPods() *queue {
	q := &queue{}
	byClass := map[equivalenceClass]failure{}
	for pod := range s.cluster.PendingPods() {
		if pod.Terminating() || !s.queues(pod) {
			continue
		}
		entry, class := q.newEntry(pod), equivalenceClassOf(pod)
		isTried := s.unknownReason(s.cluster, pod) == "" && s.AwaitedClaim(pod) == ""
		if _, known := byClass[class]; isTried && !known {
			byClass[class] = failure{}
			if attempt := s.Try(pod); attempt.FeasibleCount() == 0 && attempt.Preempt(ReportedAllowance) == nil {
				byClass[class] = attempt.failure(ReportedAllowance)
			}
		}
		if f := byClass[class]; isTried && f.cause.isUnmetNeeds() {
			q.addUnschedulable(f, []queuedPod{entry})
		} else {
			q.active = append(q.active, entry)
		}
	}
	return q
}

// clone returns a queue for a simulation in which nothing has changed yet.
func (q *queue) clone() queue {
	clone := queue{active: slices.Clip(q.active), added: q.added}
	for _, f := range q.failures {
		fresh := *f
		fresh.seenNodes, fresh.seenOthers = 0, 0
		clone.addUnschedulable(fresh, slices.Clip(f.pods))
	}
	return clone
}

// SharedCacheFor returns the cache for simulations that start where this one has ended, with all that it has
// worked out. next must be its final state, apart from the status of PDBs.
func (c *Component) SharedCacheFor(next *cluster.Snapshot) *SharedCache {
	remaining := &queue{active: c.queue.active, added: c.queue.added}
	for _, f := range c.queue.failures {
		if f.cause.isUnmetNeeds() && c.stillFails(f) {
			remaining.failures = append(remaining.failures, f)
		} else {
			remaining.active = append(slices.Clip(remaining.active), f.pods...)
		}
	}
	nodes, nominated := c.updatedCache(), maps.Clone(c.nominated)
	nodes.detachTopologies()
	c.cache = nodes.fork()
	return &SharedCache{
		state:      next,
		nominated:  func() map[string][]*cluster.Pod { return nominated },
		nodes:      func() *nodeCache { return nodes },
		devices:    sync.OnceValue(func() *deviceCatalog { return newDeviceCatalog(next) }),
		queue:      func() *queue { return remaining },
		pdbVersion: c.pdbVersion,
	}
}
