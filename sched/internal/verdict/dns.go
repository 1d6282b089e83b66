package verdict

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/report"
)

const openShiftDNSNamespace = "openshift-dns"

// dnsOutage is the cluster's DNS being without a Ready pod.
type dnsOutage struct {
	workload event.WorkloadRef
	// pod is the last to stop serving.
	pod        *cluster.Pod
	nodeFailed bool
}

// dnsPods returns the pods of a namespace that serve the cluster's DNS. Node-local caches do not count.
func dnsPods(state *cluster.Snapshot, namespace string) []*cluster.Pod {
	var selectors []labels.Set
	switch namespace {
	case openShiftDNSNamespace:
		selectors = []labels.Set{{"dns.operator.openshift.io/daemonset-dns": "default"}}
	case metav1.NamespaceSystem:
		selectors = []labels.Set{
			{"k8s-app": "kube-dns"},
			{"k8s-app": "coredns"},
			{"app": "coredns"},
			{"app.kubernetes.io/name": "coredns"},
		}
		if service := state.Services().Get(namespace, "kube-dns"); service != nil && len(service.Spec.Selector) > 0 {
			selectors = []labels.Set{service.Spec.Selector}
		}
	}
	var pods []*cluster.Pod
	for _, selector := range selectors {
		pods = slices.AppendSeq(pods, state.PodsMatching(namespace, labels.SelectorFromValidatedSet(selector)))
	}
	return pods
}

// checkDNS notices that a pod which has stopped serving was the last one of the cluster's DNS.
func (o *serviceObserver) checkDNS(stopped *cluster.Pod) {
	if o.facts.dnsOutage != nil {
		return
	}
	pods := dnsPods(o.view.State(), stopped.Namespace)
	wasDNS := slices.ContainsFunc(pods, func(pod *cluster.Pod) bool { return pod.Name == stopped.Name })
	if wasDNS && !slices.ContainsFunc(pods, o.readiness.isServing) {
		o.facts.dnsOutage = &dnsOutage{
			workload:   o.histories.WorkloadOf(stopped),
			pod:        stopped,
			nodeFailed: !o.view.KubeletResponds(stopped.NodeName),
		}
	}
}

// judgeDNS makes even a single replica's restart a risk, because every other pod depends on it.
func (j *judge) judgeDNS() {
	outage := j.dnsOutage
	if outage == nil {
		return
	}
	until := "until a replacement is Ready"
	switch {
	case j.Final.Origin.Outage.ControllerManager,
		!slices.ContainsFunc(dnsPods(j.Final, outage.pod.Namespace), helper.IsReady):
		until = "from then on"
	case outage.nodeFailed:
		until = "for the minutes until its pods are replaced"
	}
	message := "the cluster's DNS has no Ready pod " + until + ", so no pod can look up a Service"
	subject := outage.workload.String()
	if outage.workload.Owner.IsZero() {
		subject = cluster.RefOf(outage.pod).String()
	}
	j.add(report.Finding{
		Level:   report.LevelRisky,
		Code:    report.CodeDowntime,
		Subject: subject,
		Message: message,
		Pods:    []string{outage.pod.Key().String()},
	})
	if index, listed := j.entries[outage.pod.Key()]; listed {
		raise(&j.report.Pods[index], report.LevelRisky, message)
	}
	j.endsBadly[outage.workload] = true // its outage needs no second finding
}
