package conformance

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

// run is what a plan did to a cluster. Its methods work out from that alone which verdicts
// docs/verdicts.md allows, and share no code with the simulator. They give a range, because a
// recording shows the cluster only between steps.
type run struct {
	steps    plan.Plan
	outcomes []report.Outcome
	events   []Event
	// snapshots has the cluster at the start, between the steps where that is known, and at the end.
	snapshots []*cluster.Snapshot
}

func (s stage) realRun(steps plan.Plan) run {
	r := run{steps: steps, snapshots: []*cluster.Snapshot{s.snapshot(s.start)}}
	for _, done := range s.real {
		r.outcomes = append(r.outcomes, done.Outcome)
		r.events = append(r.events, done.Events...)
		r.snapshots = append(r.snapshots, s.snapshot(done.After))
	}
	return r
}

// simulatedRun is what the simulator says that the same plan does. It uses none of its judgements.
func simulatedRun(result *sched.Result, happened run) run {
	r := run{steps: happened.steps, snapshots: []*cluster.Snapshot{happened.start(), result.After}}
	for _, step := range result.Report.Steps {
		r.outcomes = append(r.outcomes, step.Outcome)
	}
	for _, pod := range result.Report.Pods {
		key := cluster.Key{Namespace: pod.Namespace, Name: pod.Name}
		if pod.Cause != "" {
			r.events = append(r.events, Event{Type: Left, Pod: key, Node: pod.From})
		}
		if pod.Cause == report.Preempted {
			r.events = append(r.events, Event{Type: Preempted, Node: pod.From})
		}
		if pod.To != "" {
			r.events = append(r.events, Event{Type: Bound, Pod: key, Node: pod.To})
		}
	}
	return r
}

func (r run) start() *cluster.Snapshot { return r.snapshots[0] }
func (r run) end() *cluster.Snapshot   { return r.snapshots[len(r.snapshots)-1] }

// earlier returns every snapshot but the last.
func (r run) earlier() []*cluster.Snapshot { return r.snapshots[:len(r.snapshots)-1] }

// mildestVerdict returns the verdict that the run deserves at least, and the harm that makes it so.
func (r run) mildestVerdict() (verdict report.Verdict, harm string) {
	if r.stepFailed() {
		return report.Unsafe, "a step did not complete"
	}
	before := waitingByOwner(r.start())
	for owner, count := range waitingByOwner(r.end()) {
		if count > before[owner] {
			more := count - before[owner]
			return report.Unsafe, fmt.Sprintf("%s is left with %d more pods that do not run", owner, more)
		}
	}
	if r.preempted() {
		return report.Risky, "a pod was preempted"
	}
	return report.Safe, ""
}

// harshestVerdict returns the verdict that the run deserves at most.
func (r run) harshestVerdict() report.Verdict {
	lostPod := r.lostPod()
	switch {
	case r.stepFailed(), r.leftPodNotRunning(), r.leftReplicaMissing():
		return report.Unsafe
	case lostPod && (r.preempted() || !r.onlyForcesOrDeletes() || r.lostJobPodElsewhere()):
		return report.Unsafe
	case lostPod, r.preempted(), r.returnedToDrainedNode(), r.deletedBoundPVC(), r.stoppedEveryReadyReplica():
		return report.Risky
	}
	return report.Safe
}

func (r run) stepFailed() bool {
	return slices.ContainsFunc(r.outcomes, func(outcome report.Outcome) bool { return outcome != report.Completed })
}

func (r run) preempted() bool {
	return slices.ContainsFunc(r.events, func(event Event) bool { return event.Type == Preempted })
}

// waitingByOwner counts the pods that have no node, cannot start on it, or hold up their own replacement.
func waitingByOwner(s *cluster.Snapshot) map[string]int {
	waiting := map[string]int{}
	for pod := range s.Pods().All() {
		pending := pod.Phase == corev1.PodPending && !pod.Terminating()
		blocksReplacement := pod.Terminating() && pod.Owner.Is(cluster.KindStatefulSet)
		if pending || blocksReplacement {
			waiting[ownerName(s, pod)]++
		}
	}
	return waiting
}

// leftPodNotRunning reports whether a pod ends Pending, terminating, failed or on a dead
// node, unless it was just like that from the start.
func (r run) leftPodNotRunning() bool {
	for pod := range r.end().Pods().All() {
		// A DaemonSet's or static pod belongs to its node, and is no loss if that dies.
		belongsToNode := pod.Static() || pod.Owner.Is(cluster.KindDaemonSet)
		startedThere := pod.Phase == corev1.PodRunning && !pod.Terminating()
		if isRunning(r.end(), pod) || (belongsToNode && startedThere) {
			continue
		}
		old := r.start().Pods().Get(pod.Namespace, pod.Name)
		if old == nil || old.UID != pod.UID || isRunning(r.start(), old) || old.Terminating() != pod.Terminating() {
			return true
		}
	}
	return false
}

func isRunning(s *cluster.Snapshot, pod *cluster.Pod) bool {
	node := s.Node(pod.NodeName)
	return pod.Phase == corev1.PodRunning && !pod.Terminating() && node != nil && node.Ready()
}

// leftReplicaMissing reports whether a workload ends with more replicas that were never created.
func (r run) leftReplicaMissing() bool {
	before := missingReplicas(r.start())
	for workload, count := range missingReplicas(r.end()) {
		if count > max(before[workload], 0) {
			return true
		}
	}
	return false
}

func missingReplicas(s *cluster.Snapshot) map[cluster.Ref]int {
	missing := map[cluster.Ref]int{}
	kinds := []cluster.Kind{cluster.KindReplicaSet, cluster.KindReplicationController, cluster.KindStatefulSet}
	for _, kind := range kinds {
		for workload := range s.Workloads(kind).All() {
			missing[workload.Ref()] = int(workload.Replicas)
			for _, pod := range s.PodsOwnedBy(workload.GetNamespace(), workload.AsOwner()) {
				if pod.Active() {
					missing[workload.Ref()]--
				}
			}
		}
	}
	return missing
}

// lostPod reports whether a bare pod or a Job's pod is gone, with nothing in its place.
func (r run) lostPod() bool {
	after := countBareAndJobPods(r.end())
	for _, s := range r.earlier() {
		for owner, count := range countBareAndJobPods(s) {
			if count > after[owner] {
				return true
			}
		}
	}
	return r.lostAppliedPod()
}

// lostAppliedPod finds a pod that was gone again before any snapshot could show it.
func (r run) lostAppliedPod() bool {
	for _, step := range r.steps {
		apply, _ := step.Action.(plan.Apply)
		for _, object := range apply.Objects {
			ref := cluster.RefOf(object)
			hasLeft := func(event Event) bool { return event.Type == Left && event.Pod == ref.Key }
			if ref.Kind == cluster.KindPod && slices.ContainsFunc(r.events, hasLeft) {
				return true
			}
		}
	}
	return false
}

// lostJobPodElsewhere reports whether a Job that failed took its pod off a node that was not drained.
// --force accepts only the loss of the drained node's pods.
func (r run) lostJobPodElsewhere() bool {
	return slices.ContainsFunc(r.events, func(event Event) bool {
		pod := r.start().Pods().Get(event.Pod.Namespace, event.Pod.Name)
		if event.Type != Left || pod == nil || !pod.Owner.Is(cluster.KindJob) || r.wasCordoned(event.Node) {
			return false
		}
		return r.end().Workload(pod.Namespace, pod.Owner) != nil
	})
}

func countBareAndJobPods(s *cluster.Snapshot) map[string]int {
	counts := map[string]int{}
	for pod := range s.Pods().All() {
		if pod.Active() && !pod.Static() && (pod.Owner.IsZero() || pod.Owner.Is(cluster.KindJob)) {
			counts[ownerName(s, pod)]++
		}
	}
	return counts
}

// onlyForcesOrDeletes reports whether every step is one by which the user accepts losing pods.
func (r run) onlyForcesOrDeletes() bool {
	for _, step := range r.steps {
		accepts := false
		switch action := step.Action.(type) {
		case plan.Drain:
			accepts = action.Force
		case plan.Delete:
			// To delete a workload is to want its pods gone. A deleted pod is expected to come back.
			accepts = action.Matching == nil && !slices.ContainsFunc(action.Targets, func(ref cluster.Ref) bool {
				return ref.Kind == cluster.KindNode || ref.Kind == cluster.KindPod
			})
		}
		if !accepts {
			return false
		}
	}
	return true
}

// returnedToDrainedNode reports whether a pod was bound to a cordoned node that a pod had left.
func (r run) returnedToDrainedNode() bool {
	left := map[string]bool{}
	for _, event := range r.events {
		if event.Type == Left {
			left[event.Node] = true
		}
		if event.Type == Bound && left[event.Node] && r.wasCordoned(event.Node) {
			return true
		}
	}
	return false
}

func (r run) wasCordoned(name string) bool {
	return slices.ContainsFunc(r.snapshots, func(s *cluster.Snapshot) bool {
		node := s.Node(name)
		return node != nil && node.Spec.Unschedulable
	})
}

// deletedBoundPVC reports whether a PVC was deleted whose PV does not retain its data.
func (r run) deletedBoundPVC() bool {
	for _, s := range r.earlier() {
		for pvc := range s.PVCs().All() {
			pv := s.PVs().Get("", pvc.Spec.VolumeName)
			if pv == nil || pv.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRetain {
				continue
			}
			if pvc.DeletionTimestamp != nil || cluster.OwnerOf(pvc).Is(cluster.KindPod) {
				continue // It was already being deleted, or is ephemeral.
			}
			now := r.end().PVCs().Get(pvc.Namespace, pvc.Name)
			if now == nil || now.DeletionTimestamp != nil || now.Spec.VolumeName != pvc.Spec.VolumeName {
				return true
			}
		}
	}
	return false
}

// stoppedEveryReadyReplica reports whether a StatefulSet, or a workload of several replicas, may
// have had no Ready pod for a time: none of its pods that were Ready at some point lasts to the end.
func (r run) stoppedEveryReadyReplica() bool {
	for _, s := range r.earlier() {
		survives := map[string]bool{}
		for pod := range s.Pods().All() {
			if !pod.Ready || !r.promisesAvailability(pod.Namespace, s.TopOwner(pod)) {
				continue
			}
			now := r.end().Pods().Get(pod.Namespace, pod.Name)
			owner := ownerName(s, pod)
			survives[owner] = survives[owner] || (now != nil && now.UID == pod.UID && isRunning(r.end(), now))
		}
		if slices.Contains(slices.Collect(maps.Values(survives)), false) {
			return true
		}
	}
	return false
}

// promisesAvailability reports whether an outage of this workload counts as a risk.
func (r run) promisesAvailability(namespace string, owner cluster.Owner) bool {
	if owner.Is(cluster.KindJob) {
		return false
	}
	return owner.Is(cluster.KindStatefulSet) || slices.ContainsFunc(r.snapshots, func(s *cluster.Snapshot) bool {
		workload := s.Workload(namespace, owner)
		return workload != nil && workload.Replicas >= 2
	})
}
