package simulate

import (
	"sync/atomic"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/controller"
	"github.com/foredrain/foredrain/sched/internal/controller/disruption"
	"github.com/foredrain/foredrain/sched/internal/scheduler"
	"github.com/foredrain/foredrain/sched/internal/verdict"
)

// SharedCaches spare the simulations of one snapshot, under one release's
// rules, the work that they would all do. They can use it at the same time.
type SharedCaches struct {
	snapshot  *cluster.Snapshot
	scheduler *scheduler.SharedCache
	admission *controller.AdmissionCache
	verdict   verdict.SharedCache
	// hasNoAutoscaler is set once a simulation has looked for one in vain.
	hasNoAutoscaler atomic.Bool
}

// WithSharedCaches returns a request with caches for its cluster. They do no work until a simulation needs them.
func (r Request) WithSharedCaches() Request {
	r.Shared = &SharedCaches{
		snapshot:  r.Cluster,
		scheduler: scheduler.SharedCacheOf(r.Cluster, r.Rules, r.Config),
		admission: &controller.AdmissionCache{Precedents: r.Cluster},
	}
	return r
}

// After returns a request on the cluster as one of its plans leaves it, and keeps what the caches have
// worked out. That plan may act only on nodes.
func (r Request) After(result *Result) Request {
	old := r.Shared
	r.Cluster = result.clusterForNextSimulation()
	r.Shared = &SharedCaches{
		snapshot:  r.Cluster,
		scheduler: result.scheduler.SharedCacheFor(r.Cluster),
		admission: old.admission,
	}
	r.Shared.hasNoAutoscaler.Store(old.hasNoAutoscaler.Load())
	return r
}

func (r *Result) clusterForNextSimulation() *cluster.Snapshot {
	var changed []*cluster.Pod
	for _, h := range r.histories.All() {
		changed = append(changed, h.Current)
	}
	return disruption.ForNextSimulation(r.Request.Cluster, r.Facts.Final, changed)
}

func (c *SharedCaches) schedulerCache() *scheduler.SharedCache {
	if c == nil {
		return nil
	}
	return c.scheduler
}

func (c *SharedCaches) admissionCache(snapshot *cluster.Snapshot) *controller.AdmissionCache {
	if c == nil || c.snapshot != snapshot {
		return nil
	}
	return c.admission
}

func (c *SharedCaches) verdictCache(snapshot *cluster.Snapshot) *verdict.SharedCache {
	if c == nil || c.snapshot != snapshot {
		return nil
	}
	return &c.verdict
}
