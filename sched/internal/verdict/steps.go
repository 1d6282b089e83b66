package verdict

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/internal/apiserver/webhook"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/engine/history"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/report"
)

// Step is how one step of the plan went.
type Step struct {
	Command string
	event.StepEnded
	// Awaits are the workloads that a wait for all replacements was for.
	Awaits []report.Awaited

	likely, atMost time.Duration
}

// stepObserver keeps the steps' results, and the assumptions that a step brings with it.
type stepObserver struct {
	seen
	readiness      *readinessObserver
	lastStepWaited bool
	// stepRolledOut is set once a rollout has replaced a pod since the latest step began.
	stepRolledOut bool
	// rolledOut holds the workloads whose rollout has replaced a pod since the last wait for all replacements.
	rolledOut []event.WorkloadRef
}

func (o *stepObserver) observe(happened event.Event) {
	switch e := happened.(type) {
	case event.StepStarted:
		if !e.Waits && e.Settled && o.stepRolledOut && !o.lastStepWaited {
			o.facts.assume("A rollout is over before the next step. " +
				"kubectl does not wait for that, so put a wait between them.")
		}
		o.lastStepWaited = e.Waits
		o.stepRolledOut = false
		o.facts.Steps = append(o.facts.Steps, Step{Command: e.Command})
	case event.StepEnded:
		o.current().StepEnded = e
	case event.DrainStarted:
		o.drainStarted(e)
	case event.PodTerminating:
		if e.Cause == event.RolledOut {
			o.stepRolledOut = true
			o.rolledOut = helper.AppendUnique(o.rolledOut, o.histories.WorkloadOf(e.Pod))
		}
	case event.WaitEnded:
		if e.ForAll {
			o.current().Awaits = o.awaitedWorkloads()
			o.rolledOut = nil
		} else if slices.ContainsFunc(o.histories.All(), o.isUnconfirmed) {
			o.facts.assume("A wait that names its workloads or pods waits for no others.")
		}
	}
}

// isUnconfirmed reports whether a history's pod is new, and nothing has waited for it.
func (o *stepObserver) isUnconfirmed(h *history.PodHistory) bool {
	starting := h.FeasibleNodes > 0 && h.Current.Active() && !h.Current.Ready
	return !h.Gone && (starting || o.readiness.unconfirmed[h.Current.Key()])
}

func (o *stepObserver) current() *Step { return &o.facts.Steps[len(o.facts.Steps)-1] }

func (o *stepObserver) drainStarted(e event.DrainStarted) {
	o.facts.noteWebhooksMatter()
	if hooks := webhook.NamesIntercepting(o.view.State(), webhook.EvictPod); len(hooks) > 0 && e.UsesEviction {
		const format = "Webhooks that see evictions (%s) let them through, unless a finding says otherwise."
		o.facts.assume(fmt.Sprintf(format, text.List(hooks, 3)))
	}
}

func (s Step) outcome() report.Outcome {
	switch {
	case s.NotRun:
		return report.NotRun
	case s.Refused:
		return report.Refused
	case s.Blocked:
		return report.StepBlocked
	default:
		return report.Completed
	}
}

func (j *judge) judgeSteps() {
	blocksByStep := map[int][]*Block{}
	for _, block := range j.Blocks {
		blocksByStep[block.Step] = append(blocksByStep[block.Step], block)
	}
	for i, step := range j.Steps {
		j.report.Steps = append(j.report.Steps, report.Step{
			Command:       step.Command,
			Outcome:       step.outcome(),
			Seconds:       wholeSeconds(step.likely),
			AtMostSeconds: wholeSeconds(step.atMost),
			Message:       strings.Join(step.Errors, "\n"),
			MissingFlags:  step.MissingFlags,
			Nodes:         step.Nodes,
			Awaits:        step.Awaits,
		})
		for _, block := range blocksByStep[i] {
			block.allowedFor = block.RunAgain && j.isDrainedAgain(i, block)
			if j.upgrade != nil && !block.allowedFor {
				j.judgeUpgradeBlock(block)
			} else {
				j.add(block.finding(j.nameOfStep(i)))
			}
		}
		j.judgeUpgradeReturns(i)
		if len(blocksByStep[i]) > 0 || step.outcome() == report.Completed || step.NotRun {
			continue
		}
		code := report.CodeBlocked
		if step.Refused {
			code = report.CodeRefused
		}
		message := fmt.Sprintf("%s is %s: %s", j.nameOfStep(i), step.outcome(), step.Errors[0])
		j.add(report.Finding{Level: report.LevelUnsafe, Code: code, Message: message})
	}
}

// isDrainedAgain reports whether a later drain of a blocked pod's node completes.
func (j *judge) isDrainedAgain(index int, block *Block) bool {
	return slices.ContainsFunc(j.Steps[index+1:], func(later Step) bool {
		return later.Verb == "drain" && later.outcome() == report.Completed &&
			slices.Contains(later.Nodes, block.Pods[0].NodeName)
	})
}

// nameOfStep gives a number only where the verb is not enough, since a roll and a shrink show no numbers.
func (j *judge) nameOfStep(index int) string {
	verb := j.Steps[index].Verb
	sameVerb := func(step Step) bool { return step.Verb == verb }
	if slices.ContainsFunc(j.Steps[:index], sameVerb) || slices.ContainsFunc(j.Steps[index+1:], sameVerb) {
		return fmt.Sprintf("step %d (%s)", index+1, verb)
	}
	return "the " + verb
}
