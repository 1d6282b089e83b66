package verdict

import (
	"fmt"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/report"
)

// Outage is a workload being without a Ready pod for a time.
type Outage struct {
	Workload event.WorkloadRef
	Replicas int32
	// Pod is the last to stop serving.
	Pod *cluster.Pod
	// NodeFailed is set if it stopped with its node.
	NodeFailed bool
}

type outageObserver struct {
	seen
	readiness *readinessObserver
	// replicasWhenDown holds the workloads that have had an outage, with their replicas at the time.
	replicasWhenDown map[event.WorkloadRef]int32
	// lastServing holds a pod of each large workload that served when it was last looked at.
	lastServing map[event.WorkloadRef]cluster.Key
}

func newOutageObserver(s seen, readiness *readinessObserver) *outageObserver {
	return &outageObserver{
		seen:             s,
		readiness:        readiness,
		replicasWhenDown: map[event.WorkloadRef]int32{},
		lastServing:      map[event.WorkloadRef]cluster.Key{},
	}
}

// isService picks the pods that others depend on: not a bare pod, a Job's, or one that serves only its own node.
func isService(workload event.WorkloadRef, pod *cluster.Pod) bool {
	owner := workload.Owner
	return !owner.IsZero() && !owner.Is(cluster.KindDaemonSet) && !owner.Is(cluster.KindJob) &&
		!helper.IsLonghornInstanceManager(pod)
}

func (o *outageObserver) stoppedServing(pod *cluster.Pod) {
	workload := o.histories.WorkloadOf(pod)
	if !isService(workload, pod) || o.isServed(workload) {
		return
	}
	// A second outage is news only if the workload has grown, as that of a single replica is just a note.
	replicas := o.replicasOf(workload)
	if earlier, wasDown := o.replicasWhenDown[workload]; wasDown && (earlier >= 2 || replicas < 2) {
		return
	}
	o.replicasWhenDown[workload] = replicas
	o.facts.Outages = append(o.facts.Outages, Outage{
		Workload:   workload,
		Replicas:   replicas,
		Pod:        pod,
		NodeFailed: o.readiness.failedNodes[pod.NodeName],
	})
}

// isServed tries the last pod that served first, since a search of a large workload may have to pass many that do not.
func (o *outageObserver) isServed(workload event.WorkloadRef) bool {
	if key, known := o.lastServing[workload]; known {
		pod := o.view.State().Pods().Get(key.Namespace, key.Name)
		if o.readiness.isServing(pod) && o.histories.WorkloadOf(pod) == workload {
			return true
		}
	}
	const manyReplicas = 100
	controller := o.view.Controller(workload.Namespace, workload.Owner)
	isLarge := controller != nil && controller.Replicas > manyReplicas
	for pod := range o.histories.PodsOf(workload) {
		if o.readiness.isServing(pod) {
			if isLarge {
				o.lastServing[workload] = pod.Key()
			}
			return true
		}
	}
	return false
}

// replicasOf takes a custom controller to want as many pods as it had before the plan.
func (s seen) replicasOf(ref event.WorkloadRef) int32 {
	if workload := s.view.Controller(ref.Namespace, ref.Owner); workload != nil {
		return workload.Replicas
	}
	return int32(len(helper.ActivePods(s.view.Initial().PodsOwnedBy(ref.Namespace, ref.Owner))))
}

func (j *judge) judgeOutage(outage Outage) {
	if j.endsBadly[outage.Workload] {
		return
	}
	pod := &report.Pod{Namespace: outage.Pod.Namespace, Name: outage.Pod.Name}
	if index, listed := j.entries[outage.Pod.Key()]; listed {
		pod = &j.report.Pods[index]
	}
	until := "until a replacement is Ready"
	if outage.NodeFailed {
		until = "for the minutes until its pods are replaced"
	}
	if outage.Replicas < 2 && !outage.Workload.Owner.Is(cluster.KindStatefulSet) {
		j.groups.add(restarts, "", pod, "")
		raise(pod, report.LevelNote, "it is the only replica, so it is down "+until)
		return
	}
	message := fmt.Sprintf("%s has no Ready pod %s", outage.Workload, until)
	j.add(report.Finding{
		Level:   report.LevelRisky,
		Code:    report.CodeDowntime,
		Subject: outage.Workload.String(),
		Message: message,
		Pods:    []string{outage.Pod.Key().String()},
	})
	raise(pod, report.LevelRisky, message)
}
