package live

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foredrain/foredrain/internal/cluster"
)

func node(name string) *corev1.Node { return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}} }

func pdb(name string) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}}
}

func pod(name, nodeName string, milliCPU int64) *corev1.Pod {
	requests := corev1.ResourceList{"cpu": *resource.NewMilliQuantity(milliCPU, resource.DecimalSI)}
	container := corev1.Container{Resources: corev1.ResourceRequirements{Requests: requests}}
	labels := map[string]string{"size": fmt.Sprint(milliCPU)}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, Labels: labels},
		Spec:       corev1.PodSpec{NodeName: nodeName, Containers: []corev1.Container{container}},
	}
}

// describe formats the objects, and what a snapshot derives from them.
func describe(s *cluster.Snapshot) string {
	var text strings.Builder
	for object := range s.Objects() {
		fmt.Fprintln(&text, cluster.ToAPI(object))
	}
	for n := range s.Nodes().All() {
		fmt.Fprintln(&text, n.Name, n.Requested, len(n.Pods))
	}
	return fmt.Sprint(text.String(), s.Totals(), len(slices.Collect(s.OrphanedPods())))
}

// awaitSameAs lists over a connection of its own, since the board closes its connections when a ping is slow.
func (b *board) awaitSameAs(s *server) {
	b.t.Helper()
	c, err := Connect(b.t.Context(), s.kubeconfig(b.t, "{token: t}"), Options{})
	check(b.t, err)
	scratch, err := c.Snapshot(b.t.Context())
	check(b.t, err)
	want := describe(scratch)
	defer func() {
		if b.t.Failed() {
			b.t.Logf("the server has\n%s\nand the board has\n%s", want, describe(b.latest))
		}
	}()
	b.await("the server's state", func(s *cluster.Snapshot) bool { return isCurrent(s) && describe(s) == want })
}

func changeAtRandom(s *server, random *rand.Rand) {
	nodeName := fmt.Sprint("n", random.IntN(5))
	objects := []cluster.APIObject{
		node(nodeName),
		pdb(fmt.Sprint("b", random.IntN(3))),
		pod(fmt.Sprint("p", random.IntN(20)), nodeName, random.Int64N(900)),
		pod(fmt.Sprint("p", random.IntN(20)), "", 100),
	}
	object := objects[random.IntN(len(objects))]
	switch random.IntN(100) / 33 {
	case 0:
		s.remove(object)
	case 3: // once in a hundred
		s.CloseClientConnections()
	default:
		s.put(object)
	}
}

func TestSnapshotFromChangesEqualsOneFromScratch(t *testing.T) {
	s := newServer(t)
	random := rand.New(rand.NewPCG(1, 2))
	b := open(t, s.connect(t, Options{}))
	for round := range 8 {
		before := b.latest
		frozen := describe(before)
		for range 1 << (round + 1) { // in the end more than the server remembers
			changeAtRandom(s, random)
		}
		b.awaitSameAs(s)
		if describe(before) != frozen {
			t.Fatal("a snapshot changed after it was sent")
		}
	}
}

func TestLastSnapshotStaysWhileTheServerFails(t *testing.T) {
	for _, status := range []int{http.StatusUnauthorized, http.StatusTooManyRequests, http.StatusServiceUnavailable} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			s := newServer(t)
			s.put(node("old"))
			b := open(t, s.connect(t, Options{}))
			b.await("the first snapshot", isCurrent)
			s.refuse("", status)
			stale := b.await("staleness", func(s *cluster.Snapshot) bool {
				return s.Origin.Stale && strings.Contains(s.Origin.Problem, http.StatusText(status))
			})
			if stale.Node("old") == nil || time.Since(stale.Origin.At) < fastTiming.staleAfter {
				t.Errorf("got %d nodes as of %v, want the old objects with their age",
					stale.Nodes().Len(), stale.Origin.At)
			}
			s.remove(node("old"))
			s.put(node("new"))
			s.refuse("", 0)
			b.awaitSameAs(s)
		})
	}
}

func TestKindComesAndGoesWithItsPermission(t *testing.T) {
	s := newServer(t)
	s.put(pdb("web"))
	s.refuse("poddisruptionbudgets", http.StatusForbidden)
	s.refuse("csinodes", http.StatusNotFound)
	b := open(t, s.connect(t, Options{}))
	forbidden := func(s *cluster.Snapshot) bool {
		onlyPDBsForbidden := len(s.Unseen()) == 1 && s.Coverage(cluster.KindPDB) == cluster.Forbidden
		return onlyPDBsForbidden && s.PDBs().Len() == 0 && !s.Origin.Stale
	}
	if got := b.await("forbidden PDBs", forbidden).Coverage(cluster.KindCSINode); got != cluster.NotServed {
		t.Errorf("CSINodes are %v, want not served", got)
	}
	s.refuse("poddisruptionbudgets", 0)
	if got := b.await("the permission", isCurrent).PDBs().Len(); got != 1 {
		t.Errorf("PDBs count as seen with %d of 1 there", got)
	}
	s.refuse("poddisruptionbudgets", http.StatusForbidden)
	b.await("the permission to go", forbidden)
}

func TestKindThatCannotBeWatchedIsPolled(t *testing.T) {
	s := newServer(t)
	s.refuse("watch poddisruptionbudgets", http.StatusForbidden)
	b := open(t, s.connect(t, Options{}))
	b.await("the problem", func(s *cluster.Snapshot) bool {
		return strings.Contains(s.Origin.Problem, "cannot follow poddisruptionbudgets")
	})
	s.put(pdb("web"))
	b.await("the new PDB", func(s *cluster.Snapshot) bool { return s.PDBs().Len() == 1 })
}

func TestStartTakesOneListAndOneWatchOfEachKind(t *testing.T) {
	s := newServer(t)
	c, err := Connect(t.Context(), s.kubeconfig(t, "{}"), Options{})
	check(t, err)
	b := open(t, c)
	for kind := range cluster.AllKinds() {
		object := kind.New()
		object.SetName("x")
		b.await("the first snapshot", isCurrent)
		s.put(object)
	}
	b.await("each watch", func(s *cluster.Snapshot) bool {
		return len(slices.Collect(s.Objects())) == len(slices.Collect(cluster.AllKinds()))
	})
	for kind := range cluster.AllKinds() {
		if name := kind.Resource().Resource; s.count("list "+name) != 1 || s.count("watch "+name) != 1 {
			t.Errorf("%s: %d lists and %d watches", name, s.count("list "+name), s.count("watch "+name))
		}
	}
}

// Every pod here has a name, labels and a spec never seen before, so that anything kept would add up.
func TestSoakKeepsMemoryAndGoroutinesFlat(t *testing.T) {
	const living, perRound, rounds = 50, 100, 40
	s := newServer(t)
	s.put(node("n"))
	b := open(t, s.connect(t, Options{}))
	made := 0
	churn := func() (heap, goroutines int) {
		for range rounds {
			for range perRound {
				made++
				s.put(pod(fmt.Sprint("p", made), "n", int64(made)))
				s.remove(pod(fmt.Sprint("p", made-living), "n", 0))
			}
			if made%(perRound*rounds/2) == perRound {
				s.CloseClientConnections()
			}
			b.await("the newest pod", func(s *cluster.Snapshot) bool {
				return isCurrent(s) && s.Pods().Get("shop", fmt.Sprint("p", made)) != nil
			})
		}
		return liveHeap(), runtime.NumGoroutine()
	}
	heap, goroutines := churn()
	churn()
	laterHeap, laterGoroutines := churn()
	t.Logf("heap %d → %d KiB, goroutines %d → %d", heap>>10, laterHeap>>10, goroutines, laterGoroutines)
	// A kept pod costs over 1 KiB, and a leak on reconnecting would cost a goroutine for each kind.
	if laterHeap-heap > 2*perRound*rounds*256 || laterGoroutines-goroutines > 60 {
		t.Error("they grow with the churn")
	}
}

func liveHeap() int {
	for range 3 { // interned values go in one cycle, and their table's entries in the next
		runtime.GC()
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestTheLoadedClusterDoesNotWaitForTheNextTurn(t *testing.T) {
	s := newServer(t)
	s.put(node("n1"))
	s.put(pod("web", "n1", 100))
	release := make(chan struct{})
	s.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/v1/pods" {
			<-release
		}
		s.ServeHTTP(w, r)
	})
	c := s.connect(t, Options{})
	c.timing.publish = time.Hour
	b := open(t, c)
	b.await("a first snapshot", (*cluster.Snapshot).Loading)
	close(release)
	b.await("the pod", func(s *cluster.Snapshot) bool { return !s.Loading() && s.Pods().Len() == 1 })
}
