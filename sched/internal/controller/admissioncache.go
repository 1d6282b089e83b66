package controller

import (
	"sync"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/apiserver/admission"
)

// AdmissionCache remembers what admission makes of each template, and what its pods show. Simulations that
// start from one snapshot, under one release's rules, can share it, also at the same time.
type AdmissionCache struct {
	// Precedents is the snapshot whose pods new ones behave like. If it is nil, that is the simulation's initial one.
	Precedents *cluster.Snapshot

	results, precedents sync.Map
}

// admissionInput is all that admission reads for a pod that its controller does not customize.
type admissionInput struct {
	owner *cluster.Workload

	siblingSpec       *cluster.PodSpec
	siblingLabels     *cluster.Labels
	siblingOwner      cluster.Owner
	siblingEdited     bool
	siblingAutoscaled bool
}

type admitted struct {
	spec     *cluster.PodSpec
	labels   *cluster.Labels
	nodeName string
	err      error
}

func (c *AdmissionCache) get(owner *cluster.Workload, sibling *cluster.Pod, admit func() *admitted) *admitted {
	key := admissionInput{owner: owner}
	if sibling != nil {
		key.siblingSpec = sibling.Spec
		key.siblingLabels = sibling.Labels
		key.siblingOwner = sibling.Owner
		key.siblingEdited = sibling.Generation > 1
		key.siblingAutoscaled = admission.IsAutoscaled(sibling)
	}
	result, known := c.results.Load(key)
	if !known {
		result, _ = c.results.LoadOrStore(key, admit())
	}
	return result.(*admitted)
}

func (c *AdmissionCache) precedentsOf(key revision, find func() precedents) precedents {
	found, known := c.precedents.Load(key)
	if !known {
		found, _ = c.precedents.LoadOrStore(key, find())
	}
	return found.(precedents)
}
