// Package demo holds the fixtures that foredrain shows without a cluster. Each
// was recorded from a real control plane by make fixtures; only its usage
// figures are made up.
package demo

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"slices"

	"github.com/foredrain/foredrain/internal/text/suggest"
	"github.com/foredrain/foredrain/kube"
)

//go:embed fixtures
var files embed.FS

// Fixture is a recording that is built into the program.
type Fixture struct {
	Name, Summary string
	// Discoveries are what a first-time visitor should try, in order.
	Discoveries []Discovery
	// Steps are carried out during the recording. The board watches them against their prediction.
	Steps []string
}

// Discovery is a node that is interesting to drain, with --ignore-daemonsets.
type Discovery struct {
	Node string
	// Shows is what the drain shows, as a noun phrase such as "a safe drain".
	Shows string
}

// Fixtures lists the fixtures. The first is the default.
func Fixtures() []Fixture {
	return []Fixture{
		{
			Name:    "flagship",
			Summary: "a coach-ticket company's production cluster, on an ordinary day",
			Discoveries: []Discovery{
				{Node: "worker-a2", Shows: "a safe drain"},
				{Node: "worker-c1", Shows: "a drain that a PDB blocks"},
				{Node: "worker-a1", Shows: "a pod tied to its zone"},
				{Node: "worker-b1", Shows: "a preemption"},
			},
		},
		{
			Name:    "rolling-drain",
			Summary: "kubectl drains three of its nodes in turn: PDBs slow it down, and a database waits for its node",
			Steps: []string{
				"scale deploy/payments -n bookings --replicas 2",
				"drain worker-a2 --ignore-daemonsets", "wait", "uncordon worker-a2",
				"drain worker-c1 --ignore-daemonsets", "wait", "uncordon worker-c1",
				"drain worker-a1 --ignore-daemonsets", "uncordon worker-a1", "wait",
			},
		},
		{
			Name:    "node-dies",
			Summary: "one of its nodes stops answering: taints, evictions, and a StatefulSet that hangs",
		},
		{
			Name:    "large",
			Summary: "198 nodes in three pools and three zones, at one moment, for the overview",
		},
		{
			Name:    "karpenter",
			Summary: "Karpenter adds a node for a workload that grows, and removes one when it shrinks again",
		},
	}
}

// Find returns the fixture with this name.
func Find(name string) (Fixture, error) {
	var names []string
	for _, fixture := range Fixtures() {
		if fixture.Name == name {
			return fixture, nil
		}
		names = append(names, fixture.Name)
	}
	return Fixture{}, fmt.Errorf("there is no demo cluster %q%s", name, suggest.DidYouMean(name, slices.Values(names)))
}

// Input returns the fixture as an input for kube.Load.
func (f Fixture) Input() kube.Input {
	data, _ := files.ReadFile("fixtures/" + f.Name + ".jsonl.gz") // if it is missing, Load reports an empty input
	return kube.Input{Name: "demo:" + f.Name, Data: bytes.NewReader(data)}
}

// Load reads the fixture.
func (f Fixture) Load(ctx context.Context) (*kube.Recording, error) {
	return kube.Load(ctx, []kube.Input{f.Input()}, kube.LoadOptions{})
}
