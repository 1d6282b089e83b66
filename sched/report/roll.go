package report

import "github.com/foredrain/foredrain/sched/plan"

// Roll is an order in which to upgrade a pool of nodes.
type Roll struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Verdict is that of the whole runbook, or unsafe if the roll gets stuck.
	Verdict Verdict `json:"verdict"`
	Source  Source  `json:"source"`
	Judge   Judge   `json:"judge"`
	// Seconds is how long the roll likely takes, and AtMostSeconds how long if every pod is as slow as it may be.
	Seconds       int `json:"seconds"`
	AtMostSeconds int `json:"atMostSeconds"`
	// Impact lists the workloads that lose a pod, the worst hit first.
	Impact []Impact `json:"impact"`
	// Waves are those that get through, in order.
	Waves []Wave `json:"waves"`
	// Steps is the runbook: the steps of all Waves.
	Steps []string  `json:"steps"`
	Plan  plan.Plan `json:"-"`
	// Run is a line of shell that the printed runbook runs for each drained node, named by $NODE. It is not
	// simulated, and is printed as it is. The caller sets it.
	Run string `json:"-"`
	// Upgrade is set if a cloud carries out the roll. The other fields are then on the worst order that was tried.
	Upgrade *Upgrade `json:"upgrade,omitempty"`
	// Stuck is set if no further wave completes.
	Stuck *StuckWave `json:"stuck,omitempty"`
	// Findings are the reasons for the runbook's verdict, the worst first.
	Findings []Finding `json:"findings"`
	// Ignored are the findings that were accepted, and so do not count.
	Ignored     []Finding `json:"ignored,omitempty"`
	Assumptions []string  `json:"assumptions"`
}

// Wave is a group of nodes that are drained together and then return or are replaced.
type Wave struct {
	Nodes   []string `json:"nodes"`
	Steps   []string `json:"steps"`
	Verdict Verdict  `json:"verdict"`
	// Seconds is how long the wave likely takes, and AtMostSeconds how long if every pod is as slow as it may be.
	Seconds       int `json:"seconds"`
	AtMostSeconds int `json:"atMostSeconds"`
	// Leaving counts the pods that leave their node.
	Leaving int `json:"leaving"`
	// RemovesSurge is set for the last wave of a roll in place, whose nodes need no maintenance.
	RemovesSurge bool `json:"-"`
	// Reason is the worst finding, unless the verdict is safe.
	Reason string `json:"reason,omitempty"`
	// Plan is Steps, and Report what they do from the state that the earlier waves leave.
	// A managed upgrade has no Report on each wave.
	Plan   plan.Plan `json:"-"`
	Report *Report   `json:"-"`
}

// StuckWave is where a roll ends early.
type StuckWave struct {
	// Wave counts from 1.
	Wave int `json:"wave"`
	// Nodes are those of the wave; Remaining, all that were not rolled.
	Nodes     []string `json:"nodes"`
	Remaining []string `json:"remaining"`
	// Report is the wave's, from the state that the earlier waves leave. The
	// steps of its fixes start with those waves.
	Report *Report `json:"report"`
}

// Upgrade is how a managed upgrade ends in the orders that were tried.
type Upgrade struct {
	// Provider is "EKS", "GKE" or "AKS", and TimeoutSeconds how long it tries to empty a node.
	Provider       string `json:"provider"`
	TimeoutSeconds int    `json:"timeoutSeconds"`
	// Of the Orders, the upgrade fails in Failing, and removes pods by force in Forcing.
	Orders  int `json:"orders"`
	Failing int `json:"failing"`
	Forcing int `json:"forcing"`
	// Steps are those of the worst order, to its end. Fixes get that order through.
	Steps []string `json:"steps"`
	Fixes []Fix    `json:"fixes"`
}
