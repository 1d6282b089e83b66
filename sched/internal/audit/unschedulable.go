package audit

import (
	"cmp"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/internal/apiserver/admission"
	"github.com/foredrain/foredrain/sched/internal/scheduler"
)

// rescheduler tries to schedule running pods again, one at a time, on a copy of the cluster.
type rescheduler struct{ *scheduler.Sandbox }

func findUnschedulable(a *auditor) {
	r := rescheduler{scheduler.NewSandbox(a.Snapshot, a.Rules, a.Config)}
	for _, group := range a.groups {
		if a.ctx.Err() != nil || !a.isRescheduled(group) {
			continue
		}
		if err := a.admitReplacement(group.pods[0]); err != nil {
			message := fmt.Sprintf("%s could not create a pod: %v", group, err)
			a.addFinding(finding{subject: group.objectRef, pods: group.pods, message: message})
		} else if a.canPredict(group.pods[0]) {
			a.checkRescheduling(r, group)
		}
	}
}

// admitReplacement returns the error with which the API server would reject a
// pod's replacement. It returns nil if the snapshot lacks what is needed to tell.
func (a *auditor) admitReplacement(pod *cluster.Pod) error {
	w := a.Workload(pod.Namespace, pod.Owner)
	if w == nil {
		return nil
	}
	priorityUnknown := w.Spec.PriorityClassName != "" && !a.Coverage(cluster.KindPriorityClass).Complete()
	runtimeUnknown := w.Spec.RuntimeClassName != nil && !a.Coverage(cluster.KindRuntimeClass).Complete()
	if priorityUnknown || runtimeUnknown {
		return nil
	}
	_, err := a.specFromTemplate(w, pod)
	return err
}

// specFromTemplate runs admission on a pod that a workload would create in place of pod.
func (a *auditor) specFromTemplate(w *cluster.Workload, pod *cluster.Pod) (*corev1.PodSpec, error) {
	spec := w.Spec.DeepCopy()
	precedent := admission.Precedent{Pod: pod, Template: w.Spec, Faithful: !hasPendingOnDeleteUpdate(w, pod)}
	admission.InjectSecurity(spec, precedent)
	server := admission.Server{Cluster: a.Snapshot, Rules: a.Rules}
	return spec, server.AdmitPod(w.GetNamespace(), w.Template.Labels, spec)
}

// canPredict reports whether a pod's scheduling can be simulated, and records why if it cannot.
func (a *auditor) canPredict(pod *cluster.Pod) bool {
	if why := cmp.Or(a.scheduler.Unmodelled(pod), scheduler.MissingDevices(a.Snapshot, pod)); why != "" {
		a.addUnchecked("a pod is passed over where " + why)
		return false
	}
	return len(pod.PVCs()) == 0 || a.requireKinds(cluster.KindPVC, cluster.KindPV)
}

func (a *auditor) checkRescheduling(r rescheduler, group *podGroup) {
	var unschedulable []*cluster.Pod
	var reason string
	for _, pod := range group.pods {
		r.tryReplacing(pod, a.replacementSpec(pod), func(attempt scheduler.Attempt) {
			if attempt.FeasibleCount() > 0 || attempt.Preempt(scheduler.ReportedAllowance) != nil {
				return
			}
			unschedulable = append(unschedulable, pod)
			if reason == "" {
				reason = attempt.Reason()
			}
		})
	}
	if len(unschedulable) > 0 {
		total := text.Count(len(group.pods), "pod")
		message := fmt.Sprintf("%s, %d of %s: %s", group, len(unschedulable), total, reason)
		a.addFinding(finding{subject: group.objectRef, pods: unschedulable, message: message})
	}
}

// replacementSpec returns the spec that a pod's replacement would have. That is the
// pod's own, with all that webhooks added, unless its StatefulSet has a pending update.
func (a *auditor) replacementSpec(pod *cluster.Pod) *cluster.PodSpec {
	w := a.Workload(pod.Namespace, pod.Owner)
	if w == nil || !hasPendingOnDeleteUpdate(w, pod) {
		return pod.Spec
	}
	spec, err := a.specFromTemplate(w, pod)
	if err != nil {
		return pod.Spec
	}
	spec.Volumes = pod.Spec.Volumes
	return cluster.NewPodSpec(spec)
}

// hasPendingOnDeleteUpdate reports whether a pod is of an older revision of a
// StatefulSet, which updates it only when it is deleted.
func hasPendingOnDeleteUpdate(w *cluster.Workload, pod *cluster.Pod) bool {
	set, ok := w.APIObject.(*appsv1.StatefulSet)
	return ok && set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType &&
		pod.Labels.Get(appsv1.ControllerRevisionHashLabelKey) != set.Status.UpdateRevision
}

// tryReplacing removes a pod, tries to schedule one with the given spec, and puts
// the pod back. The attempt is valid only until inspect returns.
func (r rescheduler) tryReplacing(pod *cluster.Pod, spec *cluster.PodSpec, inspect func(scheduler.Attempt)) {
	r.RemovePod(pod)
	replacement := *pod
	replacement.Spec = spec
	replacement.NodeName = ""
	replacement.Resize = nil
	replacement.GeneratedClaims = nil
	// The scheduler tries a nominated node first, which usually saves filtering all the others.
	replacement.NominatedNode = pod.NodeName
	inspect(r.Try(&replacement))
	r.AddPod(pod)
}
