// Package monitor stops the components that a simulation loses with the nodes of its control plane.
package monitor

import (
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/controlplane"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
)

type monitor struct {
	engine *engine.Engine
	// out names the control plane's nodes that have failed or been deleted.
	out []string
	// checkDue is set while a check is waiting, so that the nodes of one step are counted together.
	checkDue bool
}

// Start watches for nodes that fail or are deleted. A drain does not matter, as it leaves static pods running.
func Start(e *engine.Engine) {
	m := &monitor{engine: e}
	if earlier := e.Outage(); earlier.Reason != "" {
		e.Record(event.ControlPlaneLost{Outage: earlier})
	}
	e.Leases.WatchStopped(m.nodeLost)
	e.Leases.WatchResumed(func(node string) {
		m.out = slices.DeleteFunc(m.out, func(name string) bool { return name == node })
	})
	e.WatchNodes(func(before, after *cluster.Node) {
		if after == nil {
			m.nodeLost(before.Name)
		}
	})
}

func (m *monitor) nodeLost(name string) {
	if node := m.engine.Initial().Node(name); node != nil && !controlplane.RunsOn(node) {
		return
	}
	m.out = append(m.out, name)
	if !m.checkDue {
		m.checkDue = true
		m.engine.Soon(m.check)
	}
}

func (m *monitor) check() {
	m.checkDue = false
	for _, group := range controlplane.Find(m.everyNode) {
		status := m.withoutReplaced(group).Without(m.out...)
		switch {
		case len(status.Out) == 0, m.engine.Outage().APIServer:
		case status.Lost() && status.Guessed:
			m.engine.Record(event.ControlPlaneInDoubt{Reason: status.String()})
		case status.Lost():
			m.lose(status)
		case status.Component == controlplane.Etcd && status.Up == status.Needed() && !status.Guessed:
			m.engine.Record(event.QuorumAtLimit{Reason: status.String()})
		}
	}
}

// lose adds a component to the outage, unless it is there already.
func (m *monitor) lose(status controlplane.Status) {
	outage := m.engine.Outage()
	lost := string(status.Component)
	switch status.Component {
	case controlplane.Scheduler:
		outage.Scheduler = true
	case controlplane.ControllerManager:
		outage.ControllerManager = true
	default:
		outage = cluster.Outage{APIServer: true, Scheduler: true, ControllerManager: true}
		lost = "the control plane"
	}
	if outage == m.engine.Outage() {
		return
	}
	if outage.Reason != "" {
		outage.Reason += "; "
	}
	outage.Reason += status.String()
	m.engine.SetOutage(outage)
	m.engine.Record(event.ControlPlaneLost{Outage: outage})
	last := status.Out[len(status.Out)-1]
	m.engine.Record(event.NodeUpdated{Node: last, Description: "takes " + lost + " with it"})
}

// everyNode yields the nodes as they were before the plan, since a static pod
// outlives its mirror, and then those that the plan has added.
func (m *monitor) everyNode(yield func(*cluster.Node) bool) {
	initial := m.engine.Initial()
	for node := range initial.Nodes().All() {
		if !yield(node) {
			return
		}
	}
	for node := range m.engine.State().Nodes().All() {
		if initial.Node(node.Name) == nil && !yield(node) {
			return
		}
	}
}

// withoutReplaced drops one deleted member for each that has been added, as a tool that replaces
// nodes does. Any other deleted member still counts toward the majority that etcd needs.
func (m *monitor) withoutReplaced(group controlplane.Group) controlplane.Group {
	added := 0
	for _, member := range group.Members {
		if m.engine.Initial().Node(member.Node) == nil {
			added++
		}
	}
	group.Members = slices.DeleteFunc(group.Members, func(member controlplane.Member) bool {
		replaced := added > 0 && m.engine.Node(member.Node) == nil
		if replaced {
			added--
		}
		return replaced
	})
	return group
}
