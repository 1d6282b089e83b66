package cluster

import "time"

// Mode is the sort of source that a snapshot came from.
type Mode uint8

// The sorts of source.
const (
	// Recorded is a dump, a recording or a demo fixture.
	Recorded Mode = iota
	Live
	// Simulated is a cluster that only ever existed in the simulator, as in an offline lab.
	Simulated
)

func (m Mode) String() string { return [...]string{"recorded", "live", "simulated"}[m] }

// Origin says where a snapshot came from, and when.
type Origin struct {
	Mode Mode
	// Name is the kubeconfig context, file or fixture.
	Name string
	// Kubeconfig is the absolute path of the file that --kubeconfig named, if it named one.
	Kubeconfig string
	// Version is the API server's, such as "v1.34.3", or "" if the source names none.
	Version string
	// At is when the data was last known to be current; zero if unknown.
	At time.Time
	// Stale is set while a live source has lost its server.
	Stale bool
	// Problem says what is wrong with the source right now, if anything.
	Problem string
	// Partial is the evidence that a dump lacks the pods of some namespaces, or "" if there is none.
	Partial string
	// LacksHooks marks an early recording, whose pods and templates have no probes,
	// preStop hooks or service account.
	LacksHooks bool
	// After lists the simulated steps that lead from the source's cluster to this one, if it is not the real one.
	After []string
	// Outage is what those steps have done to the control plane.
	Outage Outage
	// Assumptions are what the source assumed but could not check. Reports repeat them.
	Assumptions []string
	// Notes are remarks for the viewer, such as that usage figures are made up.
	Notes []string
}

// Outage lists the components of the control plane that a simulation has lost. No object shows
// that, since it is the control plane that would write it down. The zero Outage has lost none.
type Outage struct {
	// APIServer is also lost with etcd, and nothing else works without it.
	APIServer, Scheduler, ControllerManager bool
	// Reason names the components and the nodes, as in "without cp1, no node runs etcd".
	Reason string
}

// Coverage says whether a snapshot holds all objects of a kind, which tells "unknown" from "none".
type Coverage uint8

// The degrees of coverage.
const (
	Seen Coverage = iota
	// AssumedNone: the user said that there are none.
	AssumedNone
	// NotServed: the API server does not have the kind, so there are none.
	NotServed
	Loading
	// NotCollected: nothing in the dump shows that the kind was asked for.
	NotCollected
	Forbidden
	// Failed: listing the kind gave another error.
	Failed
)

// Complete reports that no object of the kind is missing.
func (c Coverage) Complete() bool { return c == Seen || c == AssumedNone || c == NotServed }

func (c Coverage) String() string {
	return [...]string{
		Seen:         "seen",
		AssumedNone:  "assumed none",
		NotServed:    "not served",
		Loading:      "still loading",
		NotCollected: "not collected",
		Forbidden:    "forbidden",
		Failed:       "unreadable",
	}[c]
}
