package engine

import "github.com/foredrain/foredrain/internal/cluster"

// Outage returns the components of the control plane that are lost, in this simulation or in an earlier one.
func (s *store) Outage() cluster.Outage { return s.builder.Origin.Outage }

// SetOutage stops components for good. Without the API server no timer fires, and no queued work is done.
// Unlike Abort, it is an outcome to report, and the objects stay as they are.
func (s *store) SetOutage(outage cluster.Outage) { s.builder.Origin.Outage = outage }

func (s *store) halted() bool { return s.builder.Origin.Outage.APIServer }

// runs reports whether the component that does a stage's work is up.
func (s *store) runs(stage Stage) bool {
	if stage == Scheduling {
		return !s.builder.Origin.Outage.Scheduler
	}
	return !s.builder.Origin.Outage.ControllerManager
}
