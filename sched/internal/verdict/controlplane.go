package verdict

import (
	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/report"
)

// controlPlaneSubject is the subject of every finding about the control plane.
const controlPlaneSubject = "the control plane"

// observeControlPlane keeps the latest word on the control plane, which only ever gets worse.
func (f *Facts) observeControlPlane(happened event.Event) {
	switch e := happened.(type) {
	case event.ControlPlaneLost:
		f.controlPlane = controlPlaneFinding(report.LevelUnsafe, describeOutage(e.Outage)+": "+e.Reason)
	case event.ControlPlaneInDoubt:
		message := "the control plane is lost if etcd runs on its nodes, which no pod or node role shows: " + e.Reason
		f.noteUnlessLost(controlPlaneFinding(report.LevelUnknown, message))
	case event.QuorumAtLimit:
		f.noteUnlessLost(controlPlaneFinding(report.LevelNote, "the control plane cannot lose another node: "+e.Reason))
	}
}

func (f *Facts) noteUnlessLost(finding report.Finding) {
	if f.controlPlane.Level != report.LevelUnsafe {
		f.controlPlane = finding
	}
}

func describeOutage(outage cluster.Outage) string {
	switch {
	case outage.APIServer:
		return "the control plane is lost, so nothing is evicted or scheduled, and kubectl fails"
	case outage.Scheduler && outage.ControllerManager:
		return "kubectl still works, but no pod is replaced or scheduled"
	case outage.Scheduler:
		return "kubectl still works, but no pod is scheduled"
	default:
		return "kubectl still works, but no pod is replaced"
	}
}

func controlPlaneFinding(level report.Level, message string) report.Finding {
	return report.Finding{Level: level, Code: report.CodeControlPlane, Subject: controlPlaneSubject, Message: message}
}

// judgeControlPlane comes before the other rules, as a lost control plane is the cause of what they find.
func (j *judge) judgeControlPlane() {
	if j.controlPlane.Message != "" {
		j.add(j.controlPlane)
	}
}
