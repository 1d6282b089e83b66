package conformance

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/testing/controlplane/standin"
)

// releaseQuota hurries the pods that hang on a dead node out of their quota. They stop counting a
// grace period after their deletion was due, which the quota controller would notice only minutes later.
func (r *round) releaseQuota(ctx context.Context) (bool, error) {
	const shortGrace = 1
	pods := r.pods()
	i := slices.IndexFunc(pods, r.hangsInQuota)
	if i < 0 {
		return false, nil
	}
	pod := pods[i]
	switch {
	case ptr.Deref(pod.DeletionGracePeriodSeconds, 0) > shortGrace:
		options := metav1.NewDeleteOptions(shortGrace)
		return true, r.plane.Client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, *options)
	case time.Since(pod.DeletionTimestamp.Time) <= shortGrace*time.Second:
		return true, nil
	default:
		r.released = append(r.released, pod.UID)
		r.resynced = ""
		return true, r.recountQuotas(ctx, pod.Namespace)
	}
}

func (r *round) hangsInQuota(pod *corev1.Pod) bool {
	if pod.DeletionTimestamp == nil || slices.Contains(r.released, pod.UID) {
		return false
	}
	node, err := r.plane.Informers.Core().V1().Nodes().Lister().Get(pod.Spec.NodeName)
	return err == nil && standin.IsSilent(node) && len(r.quotasIn(pod.Namespace)) > 0
}

func (r *round) quotasIn(namespace string) []*corev1.ResourceQuota {
	lister := r.plane.Informers.Core().V1().ResourceQuotas().Lister()
	quotas, _ := lister.ResourceQuotas(namespace).List(labels.Everything()) // A cache's list cannot fail.
	return quotas
}

// recountQuotas adds a limit and takes it away again, as only a change to its limits wakes a quota's controller.
func (r *round) recountQuotas(ctx context.Context, namespace string) error {
	client := r.plane.Client.CoreV1().ResourceQuotas(namespace)
	for _, quota := range r.quotasIn(namespace) {
		for _, limit := range []string{`"1"`, "null"} {
			patch := []byte(`{"spec":{"hard":{"services":` + limit + `}}}`)
			_, err := client.Patch(ctx, quota.Name, types.MergePatchType, patch, metav1.PatchOptions{})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
