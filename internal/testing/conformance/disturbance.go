package conformance

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/testing/controlplane/standin"
)

// errDisturbed marks a run in which something happened that the scenario did not ask for.
// That is judged from the real cluster alone, and the run is made again.
var errDisturbed = errors.New("the run was disturbed")

func (t *trace) disturb(format string, args ...any) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.disturbed = fmt.Errorf("%w: %s", errDisturbed, fmt.Sprintf(format, args...))
}

// disturbance returns nil, or an error that wraps errDisturbed.
func (t *trace) disturbance() error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.disturbed
}

func (t *trace) checkHeartbeat(old, now *corev1.Node) {
	if standin.IsReady(old) && !standin.IsReady(now) && !standin.IsSilent(now) {
		t.disturb("the machine stalled for so long that node %s was taken for dead", now.Name)
	}
}

// checkQuotas notices a pod too many. When the quota controller recounts a namespace, it misses
// a pod that has been admitted but is not stored yet, and gives that pod's share away again.
func (t *trace) checkQuotas(namespace string) {
	quotas, _ := t.quotas.ResourceQuotas(namespace).List(labels.Everything()) // A cache's list cannot fail.
	for _, quota := range quotas {
		pods, _ := t.pods.Pods(namespace).List(labels.Everything())
		if isOverrun(quota, pods) {
			t.disturb("the API server let in more pods than quota %s allows", cluster.KeyOf(quota))
		}
	}
}

// isOverrun knows the limits that scenarios use.
func isOverrun(quota *corev1.ResourceQuota, pods []*corev1.Pod) bool {
	var count, milliCPU int64
	for _, api := range pods {
		if pod := cluster.NewPod(api); pod.Active() {
			count++
			milliCPU += pod.Resources().Requests.MilliCPU
		}
	}
	maxPods, limitsPods := quota.Spec.Hard[corev1.ResourcePods]
	maxCPU, limitsCPU := quota.Spec.Hard[corev1.ResourceRequestsCPU]
	return (limitsPods && count > maxPods.Value()) || (limitsCPU && milliCPU > maxCPU.MilliValue())
}
