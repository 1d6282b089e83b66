package event

import "github.com/foredrain/foredrain/internal/cluster"

// ControlPlaneLost is the loss of every instance of a component, or of etcd's majority.
type ControlPlaneLost struct{ cluster.Outage }

// ControlPlaneInDoubt is a loss of nodes that takes etcd's majority if etcd runs on them, which cannot be seen.
type ControlPlaneInDoubt struct{ Reason string }

// QuorumAtLimit is a loss of nodes that leaves etcd with just the majority that it needs.
type QuorumAtLimit struct{ Reason string }

func (ControlPlaneLost) isEvent()    {}
func (ControlPlaneInDoubt) isEvent() {}
func (QuorumAtLimit) isEvent()       {}
