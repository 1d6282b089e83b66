// Package tiebreak lets a caller decide what Kubernetes leaves to luck: the order
// of racing pods, and ties between nodes. The simulator uses it to try other
// orders, and conformance tests to follow a real run.
package tiebreak

import (
	"context"
	"slices"
	"time"

	"github.com/foredrain/foredrain/internal/cluster"
)

// Race is a moment at which pods compete in no fixed order.
type Race uint8

// The races.
const (
	// Evictions: the pods of a draining node, of which the first get the budget.
	Evictions Race = iota
	// Queue: pods of one priority that wait for the scheduler, of which the first get the room.
	Queue
	// ScaleDown: a workload's pods, of which the first are deleted.
	ScaleDown
	// Creations: the pods that a Parallel StatefulSet lacks, of which the first get a quota's share.
	Creations
)

// Purpose is what a node is being chosen for.
type Purpose uint8

// The purposes.
const (
	// Binding: the pod's node.
	Binding Purpose = iota
	// Preemption: the node on which to preempt.
	Preemption
	// Provisioning: a node in the zone where an Immediate claim's volume is made.
	Provisioning
)

// Choice is a node being chosen.
type Choice struct {
	Purpose Purpose
	// Pod is nil for Provisioning, which sets Claim instead.
	Pod   *cluster.Pod
	Claim cluster.Key
	// Best are the nodes that tie for first place; Possible, all that qualify.
	Best, Possible Nodes
}

// Nodes is some nodes' names, sorted. It spares a large cluster a list of them for every pod.
type Nodes interface {
	Len() int
	At(position int) string
	Has(name string) bool
}

// Names is Nodes as a list.
type Names []string

// Len implements Nodes.
func (n Names) Len() int { return len(n) }

// At implements Nodes.
func (n Names) At(position int) string { return n[position] }

// Has implements Nodes.
func (n Names) Has(name string) bool { return slices.Contains(n, name) }

// NamesOf lists some nodes.
func NamesOf(nodes Nodes) []string {
	names := make([]string, nodes.Len())
	for i := range names {
		names[i] = nodes.At(i)
	}
	return names
}

// TieBreaker decides races and ties. The snapshot is the simulation's present state,
// valid only during the call.
type TieBreaker interface {
	// Order rearranges pods, which come in the simulator's own order.
	Order(state *cluster.Snapshot, race Race, pods []*cluster.Pod)
	// Choose returns one of choice.Possible, or "" to leave it to the simulator.
	Choose(state *cluster.Snapshot, choice Choice) string
}

// Retrier is a TieBreaker that also decides when back-offs end. Under it, every pod
// without a node takes part in every round of scheduling, unless it backs off.
type Retrier interface {
	TieBreaker
	BacksOff(state *cluster.Snapshot, pod *cluster.Pod) bool
}

// Starter is a TieBreaker that also decides in which order kubelets take up their pods.
// Of two pods of one priority, preemption spares the one that started first.
type Starter interface {
	TieBreaker
	// StartTime is for a pod that has just been bound. Zero leaves it to the simulator.
	StartTime(*cluster.Pod) time.Time
}

type contextKey struct{}

// With returns a context under which a simulation runs once, following guide.
func With(ctx context.Context, guide TieBreaker) context.Context {
	return context.WithValue(ctx, contextKey{}, guide)
}

// From returns the context's guide, or nil.
func From(ctx context.Context) TieBreaker {
	guide, _ := ctx.Value(contextKey{}).(TieBreaker)
	return guide
}
