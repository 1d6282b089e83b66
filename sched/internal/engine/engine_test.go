package engine_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/enginetest"
)

// log collects what happens in a test, in order.
type log []string

func (l *log) add(entry string) { *l = append(*l, entry) }

// adder returns an action that adds an entry.
func (l *log) adder(entry string) func() { return func() { l.add(entry) } }

func (l *log) want(t *testing.T, entries ...string) {
	t.Helper()
	if !slices.Equal(*l, entries) {
		t.Errorf("got %q, want %q", *l, entries)
	}
}

func newEngine(ctx context.Context) *engine.Engine {
	return engine.New(ctx, cluster.Empty(), engine.Options{})
}

func TestTimersRunByTimeAndThenInTheOrderSet(t *testing.T) {
	e := newEngine(t.Context())
	var ran log
	e.After(time.Minute, ran.adder("first at 1m"))
	e.After(time.Minute, ran.adder("second at 1m"))
	e.After(time.Second, func() {
		ran.add("at 1s")
		e.After(59*time.Second, ran.adder("third at 1m"))
	})
	e.Soon(ran.adder("at once"))
	e.After(time.Hour, ran.adder("stopped")).Stop()

	e.Settle()
	ran.want(t, "at once", "at 1s", "first at 1m", "second at 1m", "third at 1m")
	if e.Elapsed() != time.Minute {
		t.Errorf("the clock is at %v, want the time of the last timer that ran", e.Elapsed())
	}
}

func TestRunToLeavesLaterTimers(t *testing.T) {
	e := newEngine(t.Context())
	var ran log
	e.After(time.Second, ran.adder("early"))
	e.After(time.Hour, ran.adder("late"))

	e.RunTo(time.Minute)
	ran.want(t, "early")
	if due, _ := e.NextTimer(); e.Elapsed() != time.Minute || due != time.Hour {
		t.Errorf("the clock is at %v and the next timer at %v, want 1m and 1h", e.Elapsed(), due)
	}
}

func TestWatchesSeeEachWriteToTheirKind(t *testing.T) {
	rig := enginetest.New(t)
	var seen log
	rig.WatchNodes(func(before, after *cluster.Node) {
		switch {
		case before == nil:
			seen.add("added")
		case after == nil:
			seen.add("removed")
		case !before.Spec.Unschedulable && after.Spec.Unschedulable:
			seen.add("cordoned")
		}
	})
	rig.WatchPods(func(_, after *cluster.Pod) { seen.add("pod " + after.Name) })

	rig.PutAPI(enginetest.Node("n1"))
	rig.PutAPI(enginetest.Pod("web", ""))
	rig.PutAPI(enginetest.PVC("data"))
	rig.UpdateNode(rig.Node("n1"), func(node *corev1.Node) { node.Spec.Unschedulable = true })
	rig.Remove(cluster.NewRef(cluster.KindNode, "", "n1"))
	rig.Remove(cluster.NewRef(cluster.KindNode, "", "absent"))

	seen.want(t, "added", "pod web", "cordoned", "removed")
	if changes := enginetest.Events[event.ObjectChanged](rig); len(changes) != 4 {
		t.Errorf("the observer saw %d changes to objects other than pods, want 4", len(changes))
	}
}

func TestWritesLeaveTheInitialSnapshotAlone(t *testing.T) {
	rig := enginetest.New(t, enginetest.Pod("web", ""))
	rig.MarkReady("web", "n1")
	if rig.Initial().Pods().Get(enginetest.Namespace, "web").Ready || !rig.MustPod("web").Ready {
		t.Error("want the pod to be Ready in the present state only")
	}
}

func TestAQueueHoldsAKeyOnceUntilItIsSynced(t *testing.T) {
	e := newEngine(t.Context())
	var synced log
	queue := engine.NewQueue(e, engine.Workloads, synced.add)
	queue.Add("b")
	queue.Add("a")
	queue.Add("b")
	e.Settle()
	queue.Add("b")
	e.Settle()
	synced.want(t, "b", "a", "b")
}

func TestEarlierStagesGoFirst(t *testing.T) {
	e := newEngine(t.Context())
	var synced log
	scheduling := engine.NewQueue(e, engine.Scheduling, synced.add)
	workloads := engine.NewQueue(e, engine.Workloads, synced.add)
	volumes := engine.NewQueue(e, engine.Volumes, func(key string) {
		synced.add(key)
		workloads.Add("workload again")
	})
	scheduling.Add("scheduling")
	volumes.Add("volume")
	workloads.Add("workload")
	e.Soon(synced.adder("timer"))

	e.RunNow()
	synced.want(t, "timer", "workload", "volume", "workload again", "scheduling")
}

func TestAbortStopsAllWorkAndKeepsTheFirstError(t *testing.T) {
	e := newEngine(t.Context())
	first := errors.New("first")
	var ran log
	queue := engine.NewQueue(e, engine.Workloads, func(key string) {
		ran.add(key)
		e.Abort(first)
		e.Abort(errors.New("second"))
	})
	queue.Add("a")
	queue.Add("b")
	e.After(time.Second, ran.adder("timer"))

	e.Settle()
	ran.want(t, "a")
	if !errors.Is(e.Err(), first) {
		t.Errorf("got the error %v, want the first", e.Err())
	}
}

func TestCancellingTheContextStopsTheEngine(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	e := newEngine(ctx)
	var ran log
	e.After(time.Second, cancel)
	e.After(time.Minute, ran.adder("timer"))

	e.Settle()
	ran.want(t)
	if !errors.Is(e.Err(), context.Canceled) {
		t.Errorf("got the error %v, want that of the context", e.Err())
	}
}

func TestWritesWithoutEndAbortTheSimulation(t *testing.T) {
	e := newEngine(t.Context())
	namespace := &corev1.Namespace{}
	var writeAgain func()
	writeAgain = func() {
		e.Put(namespace)
		e.Soon(writeAgain)
	}
	e.Soon(writeAgain)
	e.Settle()
	if err := e.Err(); err == nil || !strings.Contains(err.Error(), "does not settle") {
		t.Errorf("got %v after %d writes", err, e.Writes())
	}
}
