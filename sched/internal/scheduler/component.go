package scheduler

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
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
	// SkipOldPending leaves the pods that had no node before the plan alone until there may be room
	// for them, and leaves out their messages.
	SkipOldPending bool
}

// Component runs a Scheduler in a simulation: it keeps the queue, and binds and preempts pods.
// Its Scheduler answers questions about the engine's present state.
type Component struct {
	*Scheduler
	engine  *engine.Engine
	api     API
	options Options
	queue   queue
	changes changeLog
	// work has a key waiting whenever there may be something to do.
	work  *engine.Queue[struct{}]
	round round
	// newPending holds the pods that the plan has made, and that have no node.
	newPending map[cluster.Key]bool
	// bindErrors holds why the API server refused the latest binding of a pod.
	bindErrors map[cluster.Key]error
}

// Start starts kube-scheduler, with the pods that are already waiting.
func Start(e *engine.Engine, api API, options Options) *Component {
	shared := options.Shared
	if shared == nil || shared.state != e.Initial() {
		shared = SharedCacheOf(e.Initial(), options.Rules, options.Config)
	}
	c := &Component{
		Scheduler:  shared.newScheduler(e.State(), options.Rules, options.Config),
		engine:     e,
		api:        api,
		options:    options,
		newPending: map[cluster.Key]bool{},
		bindErrors: map[cluster.Key]error{},
	}
	c.work = engine.NewQueue(e, engine.Scheduling, func(struct{}) { c.runRound() })
	e.WatchPods(c.onPodChange)
	e.WatchAllButPods(c.onObjectChange)
	api.WatchWebhookRecovery(func() { c.retry(retryAll) })
	e.OnFinish(c.diagnosePendingPods)
	if options.SkipOldPending {
		c.resume(shared.queue())
		return c
	}
	for pod := range e.Initial().PendingPods() {
		if !pod.Terminating() {
			c.enqueue(pod)
		}
	}
	return c
}

// resume starts from a queue in which some pods have been tried already.
func (c *Component) resume(initial *queue) {
	c.queue = initial.clone()
	for _, f := range c.queue.failures {
		c.recordMissingDeviceClasses(f.example)
	}
	if len(c.queue.active)+len(c.queue.failures) > 0 {
		c.work.Add(struct{}{})
	}
}

func (c *Component) onPodChange(before, after *cluster.Pod) {
	c.podChanged(before, after)
	if before == nil && after.NodeName == "" {
		c.newPending[after.Key()] = true
	} else if before != nil && before.NodeName == "" && (after == nil || after.NodeName != "") {
		delete(c.newPending, before.Key())
	}
	if after != nil && after.NodeName == "" && (before == nil || c.Gated(before)) {
		c.enqueue(after)
		return
	}
	if isWaiting(after) && (before.Spec != after.Spec || before.Labels != after.Labels) {
		c.enqueue(after) // it is no longer like the pods that failed with it
	}
	scope := retryScopeOf(before, after)
	if scope == retryAll {
		c.changes.logPodChange(before, after)
	}
	c.retry(scope)
}

func (c *Component) onObjectChange(change event.ObjectChanged) {
	switch change.Ref.Kind {
	case cluster.KindNode, cluster.KindCSINode:
		c.nodeChanged(change.Ref.Name)
	case cluster.KindVolumeAttachment:
		for _, object := range []cluster.Object{change.Before, change.After} {
			if attachment, exists := object.(*storagev1.VolumeAttachment); exists {
				c.nodeChanged(attachment.Spec.NodeName)
			}
		}
	case cluster.KindPDB:
		c.pdbVersion = &pdbVersion{}
	default:
		c.changes.others++
		c.handles = nil
		c.enqueueUsersOf(change.Before)
	}
	if cluster.IsDeviceKind(change.Ref.Kind) {
		c.deviceObjectChanged(change.Ref.Kind, change.Before, change.After)
	}
	c.retry(retryAll)
}

func (c *Component) nodeChanged(name string) {
	c.markStale(name)
	c.changes.nodes = append(c.changes.nodes, name)
}

// enqueueUsersOf is for an object that has changed. If it was a bound PVC or PV, the pods that
// wait with it may no longer need the same as those that failed alike, so they get their own turn.
func (c *Component) enqueueUsersOf(before cluster.Object) {
	var claim cluster.Key
	switch volume := before.(type) {
	case *corev1.PersistentVolumeClaim:
		if helper.IsBound(volume) {
			claim = cluster.KeyOf(volume)
		}
	case *corev1.PersistentVolume:
		if ref := volume.Spec.ClaimRef; ref != nil && volume.Status.Phase == corev1.VolumeBound {
			claim = cluster.Key{Namespace: ref.Namespace, Name: ref.Name}
		}
	}
	if claim.Name == "" {
		return
	}
	for _, pod := range helper.Filter(c.cluster.PodsUsingPVC(claim), isWaiting) {
		c.enqueue(pod)
	}
}

func (c *Component) enqueue(pod *cluster.Pod) {
	if c.queues(pod) {
		c.queue.active = append(c.queue.active, c.queue.newEntry(pod))
		c.work.Add(struct{}{})
	}
}

// queues reports whether a pod without a node gets into the scheduling queue.
func (s *Scheduler) queues(pod *cluster.Pod) bool { return !s.Gated(pod) && !s.schedulerIsAbsent(pod) }

func (c *Component) retry(scope retryScope) {
	if scope > c.queue.retry {
		c.queue.retry = scope
		c.work.Add(struct{}{})
	}
}

// schedulerIsAbsent can only be known of a simulated cluster, in which nothing runs unseen.
func (s *Scheduler) schedulerIsAbsent(pod *cluster.Pod) bool {
	return s.cluster.Origin.Mode == cluster.Simulated && !s.Knows(pod)
}

// unknownReason says why a pod's scheduling cannot be predicted, or returns "". initial is the cluster before the plan.
func (s *Scheduler) unknownReason(initial *cluster.Snapshot, pod *cluster.Pod) string {
	if reason := s.Unmodelled(pod); reason != "" {
		return reason
	}
	if kind, missing := MissingStorageKind(s.cluster, pod); missing {
		return fmt.Sprintf("it mounts a claim, and %s are %s", kind.Resource().Resource, s.cluster.Coverage(kind))
	}
	return MissingDevices(initial, pod)
}

// recordMissingDeviceKinds is for the kinds that could change an attempt's result, though nothing shows that they do.
func (c *Component) recordMissingDeviceKinds(pod *cluster.Pod, attempt Attempt) {
	if attempt.cycle.deviceFilter != nil && c.rules.DeviceTaintRules {
		c.engine.Missing(cluster.KindDeviceTaintRule, event.Marginal)
	}
	if attempt.feasible.isEmpty() {
		c.recordMissingDeviceClasses(pod)
	}
}

// recordMissingDeviceClasses is for a pod that fits nowhere.
func (c *Component) recordMissingDeviceClasses(pod *cluster.Pod) {
	if len(pod.Spec.Requests.Extended) > 0 && c.rules.ClassesServeResources {
		c.engine.Missing(cluster.KindDeviceClass, event.Marginal)
	}
}
