// Package kubectl carries out the steps of a plan, as kubectl would. It also does the steps that stand
// for what happens to machines: fail, reboot and add node. A step only changes objects and waits.
package kubectl

import (
	"fmt"
	"strings"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/internal/apiserver"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/instancetype"
	"github.com/foredrain/foredrain/sched/plan"
)

// Kubectl runs steps against one simulation.
type Kubectl struct {
	// InstanceTypes are the sizes that add node knows, besides those of the cluster's nodes.
	InstanceTypes instancetype.Catalog

	engine *engine.Engine
	api    *apiserver.Server
	// stepsRun counts the steps that have ended.
	stepsRun int
	// result is that of the step under way.
	result event.StepEnded
	latest latestMoments
	// ended is set once a failure has ended the runbook.
	ended bool
}

// New returns a kubectl for a simulation.
func New(e *engine.Engine, api *apiserver.Server) *Kubectl {
	k := &Kubectl{engine: e, api: api}
	k.watchLatestMoments()
	return k
}

// Run carries out a step, and returns when kubectl would. An error is for a step that makes no sense,
// such as one that names a node that is not there. A refusal is not an error, but the step's result.
func (k *Kubectl) Run(step plan.Step) error {
	_, waits := step.Action.(plan.Wait)
	_, sleeps := step.Action.(plan.Sleep)
	notRun := k.ended || (step.AfterSuccess && (k.result.Refused || k.result.Blocked || k.result.NotRun))
	k.result = event.StepEnded{Verb: verbOf(step), NotRun: notRun}
	if k.stepsRun > 0 && !waits && !sleeps { // a person, or a shell, takes a moment to start the next command
		k.engine.RunPromptWork()
	}
	k.engine.Record(event.StepStarted{
		Index:   k.stepsRun,
		Command: step.Command,
		Waits:   waits,
		Settled: !k.engine.Busy(),
	})
	if !notRun {
		if err := k.perform(step.Action); err != nil {
			return err
		}
	}
	k.ended = k.ended || (step.EndsOnFailure && (k.result.Refused || k.result.Blocked))
	k.engine.RunNow()
	k.engine.Record(k.result)
	k.stepsRun++
	return k.engine.Err()
}

// verbOf returns the words that name a step in a message. "set" says nothing without what it sets.
func verbOf(step plan.Step) string {
	switch step.Action.(type) {
	case plan.SetImage:
		return "set image"
	case plan.SetResources:
		return "set resources"
	}
	verb, _, _ := strings.Cut(step.Command, " ")
	return verb
}

func (k *Kubectl) perform(action plan.Action) error {
	if outage := k.engine.Outage(); outage.APIServer && needsAPIServer(action) {
		k.refuse("the control plane is down: " + outage.Reason)
		return nil
	}
	switch a := action.(type) {
	case plan.Cordon:
		return k.forEachNode(a.Nodes, k.cordon)
	case plan.Uncordon:
		return k.forEachNode(a.Nodes, k.uncordon)
	case plan.Drain:
		return k.drain(a)
	case plan.Taint:
		return k.forEachNode(a.Nodes, func(node *cluster.Node) { k.taint(node, a) })
	case plan.Label:
		return k.forEachNode(a.Nodes, func(node *cluster.Node) { k.label(node, a) })
	case plan.Fail:
		return k.failNodes(a.Nodes)
	case plan.Reboot:
		return k.reboot(a)
	case plan.AddNode:
		return k.addNodes(a)
	case plan.Scale:
		return k.scale(a)
	case plan.Apply:
		return k.apply(a)
	case plan.Patch:
		return k.patch(a)
	case plan.Delete:
		return k.delete(a)
	case plan.Restart:
		return k.restart(a)
	case plan.SetImage:
		return k.setImage(a)
	case plan.SetResources:
		return k.setResources(a)
	case plan.Sleep:
		k.engine.Sleep(a.Duration)
		return nil
	case plan.Wait:
		return k.wait(a)
	default:
		return fmt.Errorf("the step %T cannot be simulated", action)
	}
}

func needsAPIServer(action plan.Action) bool {
	switch action.(type) {
	case plan.Fail, plan.Reboot, plan.Sleep:
		return false
	default:
		return true
	}
}

// refuse notes that kubectl or the API server declines to act. The flags would lift the refusal.
func (k *Kubectl) refuse(message string, flags ...string) {
	k.result.Refused = true
	k.result.Errors = append(k.result.Errors, message)
	k.result.MissingFlags = helper.AppendUnique(k.result.MissingFlags, flags...)
}

func (k *Kubectl) refuseOn(err error) {
	if err != nil {
		k.refuse(text.WithoutGoTypes(err.Error()))
	}
}

// block notes that the step cannot finish.
func (k *Kubectl) block(format string, arguments ...any) {
	k.result.Blocked = true
	k.result.Errors = append(k.result.Errors, fmt.Sprintf(format, arguments...))
}

// get returns the named objects, all or none.
func (k *Kubectl) get(refs ...cluster.Ref) ([]cluster.Object, error) {
	objects := make([]cluster.Object, len(refs))
	for i, ref := range refs {
		objects[i] = k.engine.State().Get(ref)
		if objects[i] == nil {
			return nil, helper.NotFound(k.engine.State(), ref)
		}
	}
	return objects, nil
}
