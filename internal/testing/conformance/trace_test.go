package conformance

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/foredrain/foredrain/internal/cluster"
)

// These are lines of kube-scheduler's log, without their headers.
const (
	tryLine      = `"Attempting to schedule pod" pod="default/%s"`
	scoredLine   = `"Plugin scored node for pod" pod="default/%s" plugin="NodeResourcesFit" node="n1" score=56`
	conflictLine = `"Error scheduling pod; retrying" err="running PreBind plugin \"DynamicResources\": ` +
		`add reservation to claim default/gpu: the object has been modified" logger="UnhandledError" pod="default/%s"`
	inFlightLine = `"Unable to schedule pod; no fit; waiting" pod="default/%s" ` +
		`err="0/2 nodes are available: resource claim default/gpu is in the process of being allocated."`
	fullLine = `"Unable to schedule pod; no fit; waiting" pod="default/%s" ` +
		`err="0/2 nodes are available: 2 Insufficient cpu."`
)

func logged(pod string, lines ...string) string {
	return strings.ReplaceAll(strings.Join(lines, "\n")+"\n", "%s", pod)
}

func testPod(name string) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}}
}

func indexerOf[T metav1.Object](t *testing.T, objects ...T) cache.Indexer {
	t.Helper()
	byNamespace := cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}
	indexer := cache.NewIndexer(cache.MetaNamespaceKeyFunc, byNamespace)
	for _, object := range objects {
		if err := indexer.Add(object); err != nil {
			t.Fatal(err)
		}
	}
	return indexer
}

func TestEventsFollowTheSchedulersLog(t *testing.T) {
	// Pod b is bound in the first round. Pod a is tried again in the second.
	for _, test := range []struct {
		name, firstRound string
		boundInTheEnd    bool
		want             []string
	}{
		{
			name:          "a failed binding that held room while another pod was scored",
			firstRound:    logged("a", tryLine) + logged("b", tryLine, scoredLine) + logged("a", conflictLine),
			boundInTheEnd: true,
			want:          []string{"a bound n1", "b bound n1"},
		},
		{
			name:          "a binding that failed before another pod was scored",
			firstRound:    logged("a", tryLine, conflictLine) + logged("b", tryLine, scoredLine),
			boundInTheEnd: true,
			want:          []string{"b bound n1", "a bound n1"},
		},
		{
			name:       "a failed binding that is never made good",
			firstRound: logged("a", tryLine) + logged("b", tryLine, scoredLine) + logged("a", conflictLine),
			want:       []string{"b bound n1"},
		},
		{
			name:       "a pod that is passed over while its claim is being allocated",
			firstRound: logged("a", tryLine, inFlightLine) + logged("b", tryLine),
			want:       []string{"b bound n1", "a deferred "},
		},
		{
			name:       "a pod that does not fit",
			firstRound: logged("a", tryLine, fullLine) + logged("b", tryLine),
			want:       []string{"b bound n1"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			trace := &trace{pods: corelisters.NewPodLister(indexerOf(t, testPod("a"), testPod("b")))}
			trace.reset()
			bind := func(name string) {
				trace.decisions = []Event{newEvent(Bound, cluster.NewPod(testPod(name)), "n1")}
			}
			bind("b")
			trace.addRound(parseAttempts(test.firstRound))
			secondRound := logged("a", tryLine, fullLine)
			if test.boundInTheEnd {
				bind("a")
				secondRound = logged("a", tryLine)
			}
			trace.addRound(parseAttempts(secondRound))

			var got []string
			for _, event := range trace.take() {
				got = append(got, fmt.Sprintf("%s %s %s", event.Pod.Name, event.Type, event.Node))
			}
			if !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestOnlyAnOverrunQuotaDisturbsARun(t *testing.T) {
	quota := &corev1.ResourceQuota{ObjectMeta: testPod("share").ObjectMeta}
	quota.Spec.Hard = corev1.ResourceList{corev1.ResourcePods: resource.MustParse("2")}
	for phase, want := range map[corev1.PodPhase]bool{corev1.PodPending: true, corev1.PodSucceeded: false} {
		third := testPod("c")
		third.Status.Phase = phase
		trace := &trace{
			pods:   corelisters.NewPodLister(indexerOf(t, testPod("a"), testPod("b"), third)),
			quotas: corelisters.NewResourceQuotaLister(indexerOf(t, quota)),
		}
		trace.checkQuotas(metav1.NamespaceDefault)
		if got := errors.Is(trace.disturbance(), errDisturbed); got != want {
			t.Errorf("with a third pod that is %s, disturbed is %t", phase, got)
		}
	}
}

func TestAPodThatPreemptsAgainOnItsNominatedNodeIsRecorded(t *testing.T) {
	const waitsLine = `"Status after running PostFilter plugins for pod" status="preemption: not eligible"`
	pod := testPod("a")
	pod.Status.NominatedNodeName = "n1"
	preempts := logged("a", tryLine, fullLine)
	for log, want := range map[string]int{preempts: 1, preempts + logged("a", waitsLine): 0} {
		trace := &trace{pods: corelisters.NewPodLister(indexerOf(t, pod))}
		trace.reset()
		trace.addRound(parseAttempts(log))
		if got := trace.take(); len(got) != want {
			t.Errorf("want %d preemptions, got %v from\n%s", want, got, log)
		}
	}
}
