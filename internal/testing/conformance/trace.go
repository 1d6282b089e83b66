package conformance

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/testing/controlplane"
)

// trace gathers the choices that a real cluster makes. A watch shows what they
// were. Bindings reach the API server in any order, so the scheduler's log
// says in which order it made them.
type trace struct {
	schedulerLog string
	pods         corelisters.PodLister
	quotas       corelisters.ResourceQuotaLister

	mutex  sync.Mutex
	events []Event
	// decisions are the scheduler's, since its log was last read.
	decisions []Event
	// removed holds the Gone events since the scheduler last started, and gone
	// the earlier ones that no decision has followed yet.
	removed, gone []Event
	// failed holds the pods that have been tried, and are not bound yet.
	failed map[string]bool
	// passedOver holds the pods whose last attempt found their claim being allocated for another pod.
	passedOver map[string]bool
	disturbed  error
}

func newTrace(plane *controlplane.Cluster) (*trace, error) {
	core := plane.Informers.Core().V1()
	t := &trace{
		schedulerLog: filepath.Join(plane.Dir, "kube-scheduler.log"),
		pods:         core.Pods().Lister(),
		quotas:       core.ResourceQuotas().Lister(),
	}
	_, podErr := core.Pods().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(pod any) { t.checkQuotas(pod.(*corev1.Pod).Namespace) },
		UpdateFunc: func(old, now any) { t.podChanged(old.(*corev1.Pod), now.(*corev1.Pod)) },
		DeleteFunc: func(object any) {
			if pod, ok := object.(*corev1.Pod); ok {
				t.podRemoved(pod)
			}
		},
	})
	_, nodeErr := core.Nodes().Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		UpdateFunc: func(old, now any) { t.checkHeartbeat(old.(*corev1.Node), now.(*corev1.Node)) },
	})
	return t, errors.Join(podErr, nodeErr)
}

func newEvent(eventType EventType, pod *cluster.Pod, node string) Event {
	return Event{Type: eventType, Pod: pod.Key(), Class: classOf(pod), Node: node}
}

func (t *trace) podChanged(old, now *corev1.Pod) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	pod := cluster.NewPod(now)
	switch {
	case old.DeletionTimestamp == nil && pod.Terminating():
		t.events = append(t.events, newEvent(Left, pod, pod.NodeName))
	case old.Spec.NodeName != pod.NodeName:
		t.decisions = append(t.decisions, newEvent(Bound, pod, pod.NodeName))
	case old.Status.NominatedNodeName != pod.NominatedNode && pod.NominatedNode != "":
		t.decisions = append(t.decisions, newEvent(Preempted, pod, pod.NominatedNode))
	}
}

func (t *trace) podRemoved(pod *corev1.Pod) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if pod.Spec.NodeName != "" {
		t.removed = append(t.removed, newEvent(Gone, cluster.NewPod(pod), pod.Spec.NodeName))
	}
}

// startRound notes which pods the scheduler, which is about to start, will no longer see.
func (t *trace) startRound() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.gone = append(t.gone, t.removed...)
	t.removed = nil
	pods, _ := t.pods.List(labels.Everything()) // A cache's list cannot fail.
	for i := range t.gone {
		event := &t.gone[i]
		event.Remaining = 0
		for _, pod := range pods {
			if pod.Spec.NodeName == event.Node && event.couldBeOf(cluster.NewPod(pod)) {
				event.Remaining++
			}
		}
	}
}

func (t *trace) reset() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.events = nil
	t.decisions = nil
	t.removed = nil
	t.gone = nil
	t.failed = map[string]bool{}
	t.passedOver = map[string]bool{}
	t.disturbed = nil
}

// take returns the events since it was last called.
func (t *trace) take() []Event {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	events := slices.DeleteFunc(t.events, Event.awaitsNode)
	t.events = nil
	return events
}

// awaitsNode reports whether the event keeps a pod's place in the order, until a binding of it succeeds.
func (e Event) awaitsNode() bool { return e.Type == Bound && e.Node == "" }

// readSchedulerLog empties the log, so the scheduler must be stopped.
func (t *trace) readSchedulerLog() error {
	log, err := os.ReadFile(t.schedulerLog)
	if err != nil {
		return err
	}
	t.addRound(parseAttempts(string(log)))
	return os.Truncate(t.schedulerLog, 0)
}

// addRound turns the decisions of one run of the scheduler into events, in the order of its attempts.
func (t *trace) addRound(attempts []attempt) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for i, attempt := range attempts {
		namespace, name, _ := strings.Cut(attempt.pod, "/")
		pod, _ := t.pods.Pods(namespace).Get(name) // It is nil if it is gone.
		if pod != nil && t.passedOver[attempt.pod] {
			t.events = append(t.events, newEvent(Deferred, cluster.NewPod(pod), ""))
		}
		if pod != nil && attempt.heldRoom {
			t.addDecision(newEvent(Bound, cluster.NewPod(pod), ""), attempt)
		}
		// A pod preempts on its first attempt, and is bound on its last.
		// From 1.35, a pod that fits is nominated too, while its volumes are being bound.
		isFirst := !slices.ContainsFunc(attempts[:i], attempt.samePod)
		isLast := !slices.ContainsFunc(attempts[i+1:], attempt.samePod)
		preempted := isFirst && attempt.fitsNowhere && !attempt.noVictims
		for _, decision := range t.decisionsOn(attempt.pod, pod) {
			if (decision.Type == Bound && isLast) || (decision.Type == Preempted && preempted) {
				t.addDecision(decision, attempt)
			}
		}
		t.failed[attempt.pod] = attempt.fitsNowhere || attempt.bindFailed
		t.passedOver[attempt.pod] = attempt.awaitsClaim
	}
	t.decisions = nil
}

// decisionsOn returns what the round may have decided for a pod, which is nil if it is gone.
func (t *trace) decisionsOn(name string, pod *corev1.Pod) (decisions []Event) {
	for _, decision := range t.decisions {
		if decision.Pod.String() != name {
			continue
		}
		if pod != nil && pod.Status.StartTime != nil {
			decision.Started = pod.Status.StartTime.Time
		}
		decisions = append(decisions, decision)
	}
	// A pod that preempts again on its nominated node does not change, so no watch has shown it.
	if len(decisions) == 0 && pod != nil && pod.Status.NominatedNodeName != "" {
		return []Event{newEvent(Preempted, cluster.NewPod(pod), pod.Status.NominatedNodeName)}
	}
	return decisions
}

// addDecision dates a binding back to a failed one, if the pod counted in others' scores from then on.
func (t *trace) addDecision(decision Event, attempt attempt) {
	kept := slices.IndexFunc(t.events, func(e Event) bool { return e.Pod == decision.Pod && e.awaitsNode() })
	if kept >= 0 && decision.Type == Bound {
		t.events[kept].Node, t.events[kept].Started = decision.Node, decision.Started
		return
	}
	decision.Scores = attempt.scores
	decision.Retried = t.failed[attempt.pod]
	t.events = slices.Concat(t.events, t.gone, []Event{decision})
	t.gone = nil
}

// hasAttempted reports whether the running scheduler has tried each of these pods that no gate holds back.
func (t *trace) hasAttempted(pods []*corev1.Pod) bool {
	log, _ := os.ReadFile(t.schedulerLog) // readSchedulerLog reports a failure
	attempts := parseAttempts(string(log))
	return !slices.ContainsFunc(pods, func(pod *corev1.Pod) bool {
		own := attempt{pod: cluster.KeyOf(pod).String()}
		return len(pod.Spec.SchedulingGates) == 0 && !slices.ContainsFunc(attempts, own.samePod)
	})
}
