package verdict

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/report"
)

// sideEffectObserver turns the events that concern no one pod's fate into findings and assumptions.
type sideEffectObserver struct{ seen }

func (o *sideEffectObserver) observe(happened event.Event) {
	switch e := happened.(type) {
	case event.KindMissing:
		o.facts.noteMissing(e.Kind, e.Importance)
	case event.ObjectChanged:
		if before, isPVC := e.Before.(*corev1.PersistentVolumeClaim); isPVC {
			after, _ := e.After.(*corev1.PersistentVolumeClaim)
			o.pvcChanged(before, after)
		} else if created, isPVC := e.After.(*corev1.PersistentVolumeClaim); isPVC {
			o.pvcCreated(created)
		}
	case event.PDBViolated:
		o.facts.pdbViolations = append(o.facts.pdbViolations, e)
	case event.VolumeProvisioned:
		o.facts.ArbitraryVolume = o.facts.ArbitraryVolume || e.Arbitrary
		o.facts.assume("The provisioner " + e.Provisioner + " makes the volumes that it is asked for.")
	case event.SizeGuessed:
		o.facts.assume("What pods can use of a new " + e.InstanceType + " is a guess from the present nodes; " +
			"give its allocatable in --instance-types.")
	case event.ReplacementAssumed:
		o.facts.assume(describeAssumedController(e.Pod.Owner))
	case event.UnmodelledApplied:
		o.unmodelledApplied(e.Name)
	case event.PDBStatusDisputed:
		const format = "PDB %s reports that it allows no eviction (%d of %d pods healthy), " +
			"though the pods in the data say that it does"
		o.facts.addFinding(report.Finding{
			Level:   report.LevelUnknown,
			Code:    report.CodeUnmodelled,
			Subject: cluster.RefOf(e.PDB).String(),
			Message: fmt.Sprintf(format, cluster.KeyOf(e.PDB), e.PDB.Status.CurrentHealthy, e.PDB.Status.ExpectedPods),
		})
	case event.DevicesLost:
		const format = "%s loses its %d %s with the device plugin %s: " +
			"pods that already use them keep running, but no new one can start"
		o.facts.addFinding(report.Finding{
			Level:   report.LevelRisky,
			Code:    report.CodeDevicesLost,
			Subject: o.histories.WorkloadOf(e.Plugin).String(),
			Message: fmt.Sprintf(format, e.Plugin.NodeName, e.Count, e.Resource, e.Plugin.Owner.Name),
			Pods:    []string{e.Plugin.Key().String()},
		})
	case event.QuotaContended:
		const format = "%s may lose a pod: the quota is full, and %s is already waiting for the share that it frees"
		o.facts.addFinding(report.Finding{
			Level:   report.LevelRisky,
			Code:    report.CodeMayStrand,
			Subject: e.Workload.String(),
			Message: fmt.Sprintf(format, e.Workload, e.Rival),
			Pods:    []string{e.Pod.Key().String()},
		})
	}
}

// unmodelledApplied takes a name such as "CronJob/report".
func (o *sideEffectObserver) unmodelledApplied(name string) {
	if kind, _, _ := strings.Cut(name, "/"); kind == "CronJob" { // applying one starts no pod
		o.facts.assume("CronJobs start no Job during the plan. Whether their pods will fit later is not checked.")
		return
	}
	o.facts.addFinding(report.Finding{
		Level:   report.LevelUnknown,
		Code:    report.CodeUnmodelled,
		Subject: name,
		Message: "what " + name + " would do to pods is not simulated",
	})
}

func describeAssumedController(owner cluster.Owner) string {
	if _, builtIn := owner.WorkloadKind(); builtIn {
		return fmt.Sprintf("Pods whose %s is not in the data are replaced from their own spec.", owner.Kind)
	}
	return fmt.Sprintf("The controller of %s (%s) replaces a pod like for like.", owner.Kind, owner.APIVersion)
}

func (o *sideEffectObserver) pvcChanged(before, after *corev1.PersistentVolumeClaim) {
	if after != nil {
		// Speak up while it is only marked, as that cannot be undone.
		if before.DeletionTimestamp == nil && after.DeletionTimestamp != nil {
			o.pvcDeleted(after, "")
		}
		return
	}
	initial := o.view.Initial()
	original := initial.PVCs().Get(before.Namespace, before.Name)
	if original == nil || original.DeletionTimestamp == nil || original.UID != before.UID {
		return
	}
	// It was marked before the plan, and only a pod that was not leaving has kept it until now.
	if users := helper.ActivePods(helper.BoundPodsUsing(initial, cluster.KeyOf(before))); len(users) > 0 {
		o.pvcDeleted(before, "; the claim was already being deleted, and goes when "+users[0].Name+" does")
	}
}

// pvcCreated notices an empty claim in the place of one whose volume is retained. The data is kept, but not by its pod.
func (o *sideEffectObserver) pvcCreated(pvc *corev1.PersistentVolumeClaim) {
	key := cluster.KeyOf(pvc)
	pv := helper.PVOf(o.view.Initial(), key)
	isEphemeral := cluster.OwnerOf(pvc).Kind == cluster.KindPod.String()
	if pv == nil || !helper.RetainsData(pv) || pvc.Spec.VolumeName != "" || isEphemeral {
		return
	}
	o.facts.addFinding(report.Finding{
		Level:   report.LevelRisky,
		Code:    report.CodeDataLeft,
		Subject: cluster.RefOf(pvc).String(),
		Message: fmt.Sprintf("the claim %s is created again without its data, which stays in the volume %s",
			key, pv.Name),
	})
}

func (o *sideEffectObserver) pvcDeleted(pvc *corev1.PersistentVolumeClaim, remark string) {
	if cluster.OwnerOf(pvc).Kind == cluster.KindPod.String() { // a generic ephemeral volume is meant to go
		return
	}
	key := cluster.KeyOf(pvc)
	pv := o.view.State().PVs().Get("", pvc.Spec.VolumeName)
	if pv == nil {
		if pvc.Spec.VolumeName != "" {
			o.facts.noteMissing(cluster.KindPV, event.Essential)
		}
		return
	}
	finding := report.Finding{
		Level:   report.LevelRisky,
		Code:    report.CodeDataDeleted,
		Subject: cluster.RefOf(pvc).String(),
		Message: fmt.Sprintf("the data of the claim %s is deleted with it: its volume %s has the reclaim policy %s",
			key, pv.Name, pv.Spec.PersistentVolumeReclaimPolicy),
	}
	if helper.RetainsData(pv) {
		finding.Level = report.LevelNote
		finding.Code = report.CodeDataRetained
		finding.Message = fmt.Sprintf("the data of the claim %s is retained: its volume %s becomes Released, "+
			"and no claim binds to it until its claimRef is cleared", key, pv.Name)
	}
	if remark != "" { // nobody asked for it now, and the pod loses sight of its data even if that is retained
		finding.Level = report.LevelRisky
		finding.Message += remark
	}
	o.facts.addFinding(finding)
}
