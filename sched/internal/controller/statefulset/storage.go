package statefulset

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// withPVCs returns a pod's volumes with those of the volumeClaimTemplates, which replace any of the same name.
func (s *setSync) withPVCs(volumes []corev1.Volume, ordinal int) []corev1.Volume {
	var own []corev1.Volume
	for i, key := range helper.TemplatePVCs(s.api, s.podName(ordinal)) {
		name := s.api.Spec.VolumeClaimTemplates[i].Name
		volumes = slices.DeleteFunc(volumes, func(v corev1.Volume) bool { return v.Name == name })
		source := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: key.Name}
		own = append(own, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: source}})
	}
	return append(own, volumes...)
}

// createPVCs returns nil if the pod has all its PVCs now.
func (s *setSync) createPVCs(ordinal int) *event.FailedCreate {
	for i, key := range helper.TemplatePVCs(s.api, s.podName(ordinal)) {
		if pvc := s.Engine.PVC(key); pvc != nil {
			if pvc.DeletionTimestamp != nil {
				err := fmt.Errorf("pvc %s is being deleted", key.Name)
				return &event.FailedCreate{Reason: event.PVCRefused, Err: err, DeletedPVC: key.Name}
			}
			continue
		}
		source := &s.api.Spec.VolumeClaimTemplates[i]
		template := corev1.PersistentVolumeClaimTemplate{ObjectMeta: source.ObjectMeta, Spec: source.Spec}
		if err := s.API.CreatePVC(key, template, cluster.Owner{}); err != nil {
			return &event.FailedCreate{Reason: event.PVCRefused, Err: err}
		}
	}
	return nil
}

// applyRetentionPolicy deletes the PVCs of a pod that is scaled down, if the set asks for that.
func (s *setSync) applyRetentionPolicy(pod *cluster.Pod) {
	retention := s.api.Spec.PersistentVolumeClaimRetentionPolicy
	if retention == nil || retention.WhenScaled != appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
		return
	}
	for _, key := range helper.TemplatePVCs(s.api, pod.Name) {
		s.API.DeletePVC(key)
	}
}
