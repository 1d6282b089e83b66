package volume

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine"
)

// StartAttachDetach starts the attach/detach controller. It removes a VolumeAttachment once
// no pod on its node uses the volume. Whether a volume can be attached is the kubelet's to find out.
func StartAttachDetach(e *engine.Engine) {
	watchReleasedPVCs(e, func(pod *cluster.Pod, pvc *corev1.PersistentVolumeClaim) {
		for _, user := range e.State().PodsUsingPVC(cluster.KeyOf(pvc)) {
			if user.NodeName == pod.NodeName && !user.Finished() {
				return
			}
		}
		for _, attachment := range cluster.AttachmentsTo(e.State(), pod.NodeName) {
			if pvName := attachment.Spec.Source.PersistentVolumeName; pvName != nil && *pvName == pvc.Spec.VolumeName {
				e.Remove(cluster.RefOf(attachment))
			}
		}
	})
}
