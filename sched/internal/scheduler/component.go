package scheduler

import (
	"fmt"
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/release"
)

// API is what the scheduler asks of the API server.
type API interface {
	DeletePod(*cluster.Pod, event.Termination)
	PDBStatus(*cluster.PDB) event.PDBStatus
	AdmitBinding(*cluster.Pod) error
	LabelsOnceBound(pod *cluster.Pod, node string) *cluster.Labels
	WatchWebhookRecovery(func())
}

// Options say how a simulation's scheduler behaves.
type Options struct {
	Rules release.Rules
	// Config is nil for the built-in profiles.
	Config *Config
	// Shared is used only if it was made for the engine's initial snapshot. It may be nil.
	Shared *SharedCache
	// SkipOldPending leaves out the messages of pods that had no node before the plan either.
	SkipOldPending bool
}

// component runs a Scheduler in a simulation: it keeps the queue, and binds and preempts pods.
type component struct {
	*Scheduler
	engine  *engine.Engine
	api     API
	options Options
	queue   queue
	changes changeLog
	// plainFailures holds the latest failure of the pods with each plainNeeds.
	plainFailures map[plainNeeds]*failure
	// work has a key waiting whenever there may be something to do.
	work  *engine.Queue[struct{}]
	round round
	// bindErrors holds why the API server refused the latest binding of a pod.
	bindErrors map[cluster.Key]error
}

// Start starts kube-scheduler, with the pods that are already waiting. The
// Scheduler that it returns answers questions about the engine's present state.
func Start(e *engine.Engine, api API, options Options) *Scheduler {
	c := &component{Scheduler: New(e.State(), options.Rules, options.Config), engine: e, api: api, options: options}
	c.work = engine.NewQueue(e, engine.Scheduling, func(struct{}) { c.runRound() })
	if options.Shared != nil && options.Shared.layout.state == e.Initial() {
		c.share(options.Shared.layout)
		c.deviceCache.shared = options.Shared.devices
	}
	e.WatchPods(c.onPodChange)
	e.WatchAllButPods(c.onObjectChange)
	c.bindErrors = map[cluster.Key]error{}
	c.plainFailures = map[plainNeeds]*failure{}
	api.WatchWebhookRecovery(func() { c.retry(retryAll) })
	e.OnFinish(c.diagnosePendingPods)
	for pod := range e.Initial().PendingPods() {
		if !pod.Terminating() {
			c.enqueue(pod)
		}
	}
	return c.Scheduler
}

func (c *component) onPodChange(before, after *cluster.Pod) {
	c.podChanged(before, after)
	if after != nil && after.NodeName == "" && (before == nil || c.Gated(before)) {
		c.enqueue(after)
		return
	}
	scope := retryScopeOf(before, after)
	if scope == retryAll {
		c.changes.logPodChange(before, after)
	}
	c.retry(scope)
}

func (c *component) onObjectChange(change event.ObjectChanged) {
	switch change.Ref.Kind {
	case cluster.KindNode:
		before, _ := change.Before.(*cluster.Node)
		after, _ := change.After.(*cluster.Node)
		c.nodeChanged(before, after)
	case cluster.KindNamespace:
		c.namespaceChanged()
	case cluster.KindPDB:
		c.victims = victimCache{pdbsChanged: true}
	case cluster.KindVolumeAttachment:
		c.attachmentChanged(change.Before, change.After)
	}
	if change.Ref.Kind == cluster.KindNode {
		c.changes.nodes = append(c.changes.nodes, change.Ref.Name)
	} else {
		c.changes.others++
	}
	if cluster.IsDeviceKind(change.Ref.Kind) {
		c.deviceObjectChanged(change.Ref.Kind, change.Before, change.After)
	}
	c.retry(retryAll)
}

func (c *component) enqueue(pod *cluster.Pod) {
	if !c.Gated(pod) && !c.schedulerIsAbsent(pod) {
		c.queue.add(pod)
		c.work.Add(struct{}{})
	}
}

func (c *component) retry(scope retryScope) {
	if scope > c.queue.retry {
		c.queue.retry = scope
		c.work.Add(struct{}{})
	}
}

// schedulerIsAbsent can only be known of a simulated cluster, in which nothing runs unseen.
func (c *component) schedulerIsAbsent(pod *cluster.Pod) bool {
	return c.cluster.Origin.Mode == cluster.Simulated && !c.Knows(pod)
}

// unknownReason says why a pod's scheduling cannot be predicted, or returns "".
func (c *component) unknownReason(pod *cluster.Pod) string {
	if reason := c.Unmodelled(pod); reason != "" {
		return reason
	}
	if kind, missing := MissingStorageKind(c.cluster, pod); missing {
		return fmt.Sprintf("it mounts a claim, and %s are %s", kind.Resource().Resource, c.cluster.Coverage(kind))
	}
	return MissingDevices(c.engine.Initial(), pod)
}

// recordMissingDeviceKinds is for the kinds that could change an attempt's result, though nothing shows that they do.
func (c *component) recordMissingDeviceKinds(pod *cluster.Pod, attempt Attempt) {
	if attempt.cycle.deviceFilter != nil && c.rules.DeviceTaintRules {
		c.engine.Missing(cluster.KindDeviceTaintRule, event.Marginal)
	}
	if attempt.FeasibleCount() == 0 && len(pod.Spec.Requests.Extended) > 0 && c.rules.ClassesServeResources {
		c.engine.Missing(cluster.KindDeviceClass, event.Marginal)
	}
}

// diagnosePendingPods gives each pod that ends without a node its message, as of the final state.
func (c *component) diagnosePendingPods() {
	known := diagnoses{
		byClass: map[equivalenceClass]event.StillPending{},
		byNeeds: map[plainNeeds]event.StillPending{},
	}
	for _, pod := range slices.Collect(c.cluster.PendingPods()) {
		if pod.Terminating() || c.engine.Err() != nil {
			continue
		}
		diagnosis, found := c.diagnose(pod, known)
		if !found {
			continue
		}
		diagnosis.Pod = pod
		if pod.Message != diagnosis.Message {
			diagnosis.Pod = c.engine.UpdatePod(pod, func(p *cluster.Pod) { p.Message = diagnosis.Message })
		}
		c.engine.Record(diagnosis)
	}
}

// diagnoses spares the pods that the scheduler cannot tell apart a look at every node.
type diagnoses struct {
	byClass map[equivalenceClass]event.StillPending
	byNeeds map[plainNeeds]event.StillPending
}

func (c *component) diagnose(pod *cluster.Pod, known diagnoses) (event.StillPending, bool) {
	switch {
	case c.engine.Outage().Scheduler && !c.wasPending(pod):
		return event.StillPending{Reason: "the scheduler is down"}, true
	case c.Gated(pod):
		return event.StillPending{Message: GatedMessage, Reason: GatedReason(pod)}, true
	case c.schedulerIsAbsent(pod):
		reason := "no scheduler named " + SchedulerName(pod) + " is running, so nothing even tries to place it"
		return event.StillPending{Reason: reason}, true
	case c.bindErrors[pod.Key()] != nil:
		err := c.bindErrors[pod.Key()]
		return event.StillPending{Message: `running Bind plugin "DefaultBinder": ` + err.Error(), BindError: err}, true
	case c.options.SkipOldPending && c.wasPending(pod), c.unknownReason(pod) != "":
		return event.StillPending{}, false
	case c.AwaitedClaim(pod) != "":
		return event.StillPending{Reason: c.AwaitedClaim(pod)}, true
	}
	class := equivalenceClassOf(pod)
	if _, found := known.byClass[class]; !found {
		known.byClass[class] = known.of(c.Try(pod))
	}
	return known.byClass[class], true
}

func (d diagnoses) of(attempt Attempt) event.StillPending {
	needs, plain := attempt.cycle.plainNeeds()
	shareable := plain && attempt.cycle.pod.NominatedNode == ""
	if diagnosis, found := d.byNeeds[needs]; found && shareable {
		return diagnosis
	}
	diagnosis := event.StillPending{Message: attempt.Message(), Reason: attempt.Reason()}
	diagnosis.HeldBySpread = slices.Contains(attempt.cycle.unschedulablePlugins, pluginSpread)
	diagnosis.WaitsFor = attempt.waitsFor()
	if shareable {
		d.byNeeds[needs] = diagnosis
	}
	return diagnosis
}

func (c *component) wasPending(pod *cluster.Pod) bool {
	initial := c.engine.Initial().Pods().Get(pod.Namespace, pod.Name)
	return initial != nil && initial.NodeName == ""
}
