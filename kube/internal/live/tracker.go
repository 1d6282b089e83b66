package live

import (
	"context"
	"reflect"
	"slices"
	"sync"
	"time"

	"k8s.io/klog/v2"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/crash"
)

// tracker holds the cluster as the informers have seen it so far.
type tracker struct {
	*Cluster
	// changed holds a signal while the builder differs from the last snapshot.
	changed chan struct{}
	// loaded holds a signal once the pods have loaded, or all kinds have. That is not kept waiting.
	loaded chan struct{}

	mu      sync.Mutex
	builder *cluster.Builder
	gaps    map[cluster.Kind]watchGap
	health  health
	notes   []string
	// returned is closed, and replaced, when a lost server answers again.
	returned chan struct{}
}

// Watch sends a snapshot whenever the cluster has changed, a few times a second
// at most; one that is not taken is replaced by the next. The first comes with
// the nodes, while other kinds may be Loading. It keeps going through any failure, which the
// snapshots report in their Origin, and closes the channel when ctx ends.
func (c *Cluster) Watch(ctx context.Context) <-chan *cluster.Snapshot {
	t := &tracker{
		Cluster:  c,
		builder:  cluster.Empty().Edit(),
		gaps:     map[cluster.Kind]watchGap{},
		changed:  make(chan struct{}, 1),
		loaded:   make(chan struct{}, 1),
		returned: make(chan struct{}),
	}
	for kind := range cluster.AllKinds() {
		t.builder.SetCoverage(kind, cluster.Loading)
	}
	for kind := range cluster.AllKinds() {
		crash.Go(func() { t.follow(ctx, kind) })
	}
	crash.Go(func() { t.pollUsage(ctx) })
	crash.Go(func() { t.monitorConnection(ctx) })
	snapshots := make(chan *cluster.Snapshot, 1)
	crash.Go(func() { t.publish(ctx, snapshots) })
	return snapshots
}

func (t *tracker) publish(ctx context.Context, snapshots chan *cluster.Snapshot) {
	defer close(snapshots)
	t.awaitNodes(ctx)
	checks := time.NewTicker(t.timing.healthCheck)
	defer checks.Stop()
	published := time.Now()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-checks.C:
			t.checkHealth()
			if t.client.LastHeard().Sub(published) > t.timing.ping {
				t.markChanged() // refresh Origin.At, or a quiet cluster's snapshot would look old
			}
		case <-t.changed:
			select {
			case <-snapshots: // drop the snapshot that nobody took
			default:
			}
			latest := t.snapshot()
			snapshots <- latest
			published = time.Now()
			sleep(ctx, t.timing.betweenSnapshots(latest.Totals().Pods), t.loaded)
		}
	}
}

// awaitNodes waits briefly for the nodes, so that the first snapshot is not empty.
func (t *tracker) awaitNodes(ctx context.Context) {
	defer t.markChanged()
	deadline := time.Now().Add(t.timing.healthCheck)
	for t.coverage(cluster.KindNode) == cluster.Loading && time.Now().Before(deadline) {
		if !sleep(ctx, time.Until(deadline), t.changed) {
			return
		}
	}
}

func (t *tracker) snapshot() *cluster.Snapshot {
	t.mu.Lock()
	defer t.mu.Unlock()
	origin := t.origin(time.Now())
	origin.Stale = t.health.stale()
	if origin.Stale {
		origin.At = t.health.asOf
	}
	origin.Problem = t.health.problem
	origin.Notes = t.notes
	t.builder.Origin = origin
	snapshot, _ := t.finish(t.builder) // the board goes on, and names the kind as unseen
	return snapshot
}

func (t *tracker) markChanged() { signal(t.changed) }

func signal(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

// edit runs change under the lock. If it returns true, a new snapshot is published.
func (t *tracker) edit(change func() bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if change() {
		t.markChanged()
	}
}

// put stores even an equal object, so that the snapshot and the informer share one copy.
// A first list is not published in parts: laying each out would only delay the whole.
func (t *tracker) put(object cluster.Object) {
	kind, _ := cluster.KindOf(object)
	t.edit(func() bool {
		old := t.builder.Put(object)
		return t.builder.Coverage(kind) != cluster.Loading && !cluster.Same(old, object)
	})
}

func (t *tracker) remove(object cluster.Object) {
	t.edit(func() bool { return t.builder.Delete(cluster.RefOf(object)) != nil })
}

func (t *tracker) coverage(kind cluster.Kind) cluster.Coverage {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.builder.Coverage(kind)
}

func (t *tracker) setCoverage(kind cluster.Kind, coverage cluster.Coverage) {
	t.edit(func() bool {
		before := t.builder.Coverage(kind)
		t.builder.SetCoverage(kind, coverage)
		if before == cluster.Loading && (kind == cluster.KindPod || !t.builder.Loading()) {
			signal(t.loaded)
		}
		return before != coverage
	})
}

func (t *tracker) setUsage(usage *cluster.Usage, keepOld bool, notes []string) {
	t.edit(func() bool {
		if keepOld {
			usage = t.builder.Usage
		}
		same := reflect.DeepEqual(usage, t.builder.Usage) && slices.Equal(notes, t.notes)
		t.builder.Usage = usage
		t.notes = notes
		return !same
	})
}

// monitorConnection finds connections that have hung, and wakes the informers when the server is back.
func (t *tracker) monitorConnection(ctx context.Context) {
	lost := false
	for sleep(ctx, t.timing.ping/2, nil) {
		err := t.pingIfIdle(ctx, t.timing.ping/2)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			klog.Background().Error(err, "The server does not answer")
			t.client.CloseConnections()
		} else if lost {
			klog.Background().Info("The server answers again")
			t.wakeInformers()
		}
		lost = err != nil
	}
}

func (t *tracker) serverReturned() <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.returned
}

func (t *tracker) wakeInformers() {
	t.client.CloseConnections() // requests made while it was away may still be hanging
	t.mu.Lock()
	defer t.mu.Unlock()
	close(t.returned)
	t.returned = make(chan struct{})
}
