package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/plan"
)

// Shrink is a set of nodes that can go together, and the runbook that removes them.
type Shrink struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	// Verdict is safe, also if no node can go. It is worse if that cannot be told,
	// if the cluster has no room for its peak, or if the move to To has risks or fails.
	Verdict Verdict `json:"verdict"`
	Source  Source  `json:"source"`
	Judge   Judge   `json:"judge"`
	// Spare is how many of the remaining nodes can be lost at once.
	Spare  int      `json:"spare"`
	Remove []string `json:"remove"`
	// Add is how many nodes of the instance type To take their place.
	Add int    `json:"add"`
	To  string `json:"to,omitempty"`
	// Steps is the runbook. Plan is the same, and Report what it does; that is nil if there are no steps.
	Steps  []string  `json:"steps"`
	Plan   plan.Plan `json:"-"`
	Report *Report   `json:"-"`

	Saved       Savings      `json:"saved"`
	Utilisation *Utilisation `json:"utilisation,omitempty"`
	// Seconds is how long the runbook likely takes, and AtMostSeconds how long if every pod is as slow as it may be.
	Seconds       int      `json:"seconds"`
	AtMostSeconds int      `json:"atMostSeconds"`
	Impact        []Impact `json:"impact"`
	// Kept are the other nodes that were considered.
	Kept        []KeptNode `json:"kept"`
	Findings    []Finding  `json:"findings"`
	Ignored     []Finding  `json:"ignored,omitempty"`
	Assumptions []string   `json:"assumptions"`
}

// Savings is the capacity of the nodes that go, less that of the nodes that come. It can be negative.
type Savings struct {
	// CPU is in millicores, and Memory in bytes.
	CPU    int64 `json:"cpu"`
	Memory int64 `json:"memory"`
	// PricePerHour is nil unless the price of each of those nodes is known.
	PricePerHour *float64 `json:"pricePerHour"`
}

// KeptNode is a node that cannot go as well.
type KeptNode struct {
	Node   string `json:"node"`
	Reason string `json:"reason"`
}

// Summary says what changes, as in "3 nodes can go".
func (s *Shrink) Summary() string {
	switch {
	case s.To != "" && len(s.Remove) == 0:
		return "no move to " + s.To + " was found"
	case s.To != "":
		return text.Count(s.Add, "node") + " of type " + s.To + " can replace " + text.Number(len(s.Remove))
	case len(s.Remove) == 0 && s.Verdict == Unknown:
		return "it is unknown whether a node can go"
	case len(s.Remove) == 0:
		return "no node can go"
	default:
		return text.Count(len(s.Remove), "node") + " can go"
	}
}

// Outcome returns sentences on what is saved, how full the rest is, and what can still be lost.
func (s *Shrink) Outcome() []string {
	if len(s.Remove) == 0 {
		return nil
	}
	spare := "What remains has room for the loss of any " + text.Number(s.Spare) + " nodes."
	switch s.Spare {
	case 0:
		spare = "No room is kept for the loss of a node."
	case 1:
		spare = "What remains has room for the loss of any one node."
	}
	if summary := s.Utilisation.Summary(); summary != "" {
		return []string{s.Saved.sentence(), summary, spare}
	}
	return []string{s.Saved.sentence(), spare}
}

func (s Savings) sentence() string {
	const hoursPerMonth = 730
	var saves, adds []string
	add := func(sign float64, amount string) {
		if sign > 0 {
			saves = append(saves, amount)
		} else if sign < 0 {
			adds = append(adds, amount)
		}
	}
	add(float64(s.CPU), text.Cores(max(s.CPU, -s.CPU))+" cores")
	add(float64(s.Memory), text.Bytes(max(s.Memory, -s.Memory))+" of memory")
	if s.PricePerHour != nil {
		price := math.Abs(*s.PricePerHour)
		add(*s.PricePerHour, fmt.Sprintf("%.2f an hour (%s a month)", price, text.Number(int(price*hoursPerMonth+0.5))))
	}
	var parts []string
	if len(saves) > 0 {
		parts = append(parts, "saves "+text.List(saves, len(saves)))
	}
	if len(adds) > 0 {
		parts = append(parts, "adds "+text.List(adds, len(adds)))
	}
	if len(parts) == 0 {
		return "The capacity stays the same."
	}
	return "It " + strings.Join(parts, ", but ") + "."
}
