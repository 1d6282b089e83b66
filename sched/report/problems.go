package report

import "github.com/foredrain/foredrain/internal/lists"

// Problems lists what is wrong in a cluster now.
type Problems struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Source     Source `json:"source"`
	// Problems are sorted by code, the most urgent first, and then by name. An object has at most one.
	Problems []Problem `json:"problems"`
	// Unchecked says which kinds could not be seen, so that their problems are missing.
	Unchecked []string `json:"unchecked"`
}

// Problem is what is wrong with one object.
type Problem struct {
	// Object is, for instance, "Pod shop/web-0" or "Node worker-1".
	Object string      `json:"object"`
	Code   ProblemCode `json:"code"`
	// Summary follows Object to make a sentence, with the cause.
	Summary string `json:"summary"`
	// Node and Pod say where to look. Pod is "namespace/name"; for a PDB it is one of its pods.
	Node string `json:"node,omitempty"`
	Pod  string `json:"pod,omitempty"`
}

// ProblemCode is a sort of problem. Later releases may add more.
type ProblemCode string

// The sorts of problem.
const (
	ProblemDrainStuck     ProblemCode = "drain-stuck"
	ProblemNodeNotReady   ProblemCode = "node-not-ready"
	ProblemPodCrashing    ProblemCode = "pod-crashing"
	ProblemPodTerminating ProblemCode = "pod-terminating"
	ProblemPodPending     ProblemCode = "pod-pending"
	ProblemPDBBlocks      ProblemCode = "pdb-allows-nothing"
	ProblemDrainUnderWay  ProblemCode = "drain-under-way"
	ProblemNodeCordoned   ProblemCode = "node-cordoned"
)

var problemHeadings = map[ProblemCode]string{
	ProblemDrainStuck:     "Drains that are stuck",
	ProblemNodeNotReady:   "Nodes that are not Ready",
	ProblemPodCrashing:    "Pods that crash or cannot start",
	ProblemPodTerminating: "Pods that are stuck in Terminating",
	ProblemPodPending:     "Pending pods",
	ProblemPDBBlocks:      "PodDisruptionBudgets that allow nothing",
	ProblemDrainUnderWay:  "Drains under way",
	ProblemNodeCordoned:   "Cordoned nodes",
}

// Heading returns the heading for the problems with this code.
func (c ProblemCode) Heading() string { return problemHeadings[c] }

// ByCode returns the problems in groups that share a code, in their order.
func (p *Problems) ByCode() [][]Problem {
	return lists.GroupBy(p.Problems, func(problem Problem) string { return string(problem.Code) })
}
