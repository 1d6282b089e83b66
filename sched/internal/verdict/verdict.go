// Package verdict holds every rule for a verdict. Its observers watch a simulation's events,
// which they cannot change, and its rules turn what they saw into fates and findings.
package verdict

import (
	"cmp"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/engine/history"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/report"
)

// Observer collects the facts of one simulation.
type Observer struct {
	view      event.View
	histories *history.Tracker
	facts     *Facts

	steps     *stepObserver
	pods      *podObserver
	readiness *readinessObserver
	outages   *outageObserver
	webhooks  *webhookObserver
	services  *serviceObserver
	others    *sideEffectObserver
	impact    *impactObserver
	durations *durationObserver
	scaling   *autoscalerObserver
}

// NewObserver returns the observer for a simulation. It has to be told of each event after histories is.
// shared may be nil.
func NewObserver(view event.View, histories *history.Tracker, shared *SharedCache) *Observer {
	facts := &Facts{Initial: view.Initial()}
	s := seen{view: view, histories: histories, facts: facts}
	o := &Observer{view: view, histories: histories, facts: facts}
	o.readiness = newReadinessObserver(s)
	o.steps = &stepObserver{seen: s, readiness: o.readiness}
	o.pods = newPodObserver(s)
	o.outages = newOutageObserver(s, o.readiness)
	o.webhooks = &webhookObserver{seen: s, readiness: o.readiness}
	o.services = newServiceObserver(s, o.readiness)
	o.others = &sideEffectObserver{seen: s}
	o.scaling = newAutoscalerObserver(s)
	o.durations = &durationObserver{seen: s}
	o.impact = &impactObserver{
		seen:       s,
		readiness:  o.readiness,
		shared:     cmp.Or(shared, &SharedCache{}),
		byWorkload: make(map[event.WorkloadRef]*workloadImpact, cluster.TypicalPodsPerNode),
	}
	facts.noteMissing(cluster.KindNode, event.Essential)
	facts.noteMissing(cluster.KindPod, event.Essential)
	return o
}

// seen is what every observer reads, and the facts that it adds to.
type seen struct {
	view      event.View
	histories *history.Tracker
	facts     *Facts
}

// Observe takes in one event.
func (o *Observer) Observe(happened event.Event) {
	o.steps.observe(happened)
	o.pods.observe(happened)
	o.others.observe(happened)
	o.facts.observeOptionalKinds(happened)
	o.facts.observeOperators(happened)
	o.impact.observe(happened)
	o.durations.observe(happened)
	o.scaling.observe(happened)
	for _, pod := range o.readiness.observe(happened) {
		o.webhooks.stoppedServing(pod)
		o.outages.stoppedServing(pod)
	}
	o.webhooks.observe(happened)
	o.services.observe(happened)
	o.facts.observeControlPlane(happened)
}

// Facts returns all that was seen, once the simulation has ended in the state final.
func (o *Observer) Facts(final *cluster.Snapshot) *Facts {
	o.facts.Final = final
	o.facts.Pods = o.pods.outcomes()
	o.facts.impacts = o.impact.finish(o.facts.End.Likely)
	o.webhooks.finish()
	o.services.finish()
	return o.facts
}

// Facts is what happened in a simulation.
type Facts struct {
	Initial, Final *cluster.Snapshot
	Steps          []Step
	// Pods are those that the plan affects or that end without a node, in order of events.
	Pods    []*PodOutcome
	Blocks  []*Block
	Outages []Outage
	// MissingKinds are those that the answer depends on, and that the source could not see.
	MissingKinds []event.KindMissing
	// ArbitraryVolume is set if a PV was made in one of several possible places.
	ArbitraryVolume bool
	// UpgradeStopsAt is the index of the step at which a managed upgrade fails, if it does.
	UpgradeStopsAt int

	// End is when the last step has ended, and the last pod has come or gone.
	End Moment

	impacts       []*workloadImpact
	pdbViolations []event.PDBViolated
	// controlPlane has no message if the plan leaves the control plane alone.
	controlPlane report.Finding
	dnsOutage    *dnsOutage
	addedNodes   []*addedNode
	emptiedNodes []event.EmptyNodeRemoved
	// waitedForPods is set if a step has had to wait for some pod to get Ready.
	waitedForPods bool
	// findings are those that concern no one pod's fate.
	findings     []report.Finding
	findingIndex map[findingKey]int
	assumptions  []string
}

type findingKey struct {
	code    report.Code
	message string
}

// addFinding merges findings that differ only in their pods.
func (f *Facts) addFinding(finding report.Finding) {
	key := findingKey{code: finding.Code, message: finding.Message}
	if i, known := f.findingIndex[key]; known {
		f.findings[i].Pods = append(f.findings[i].Pods, finding.Pods...)
		return
	}
	if f.findingIndex == nil {
		f.findingIndex = map[findingKey]int{}
	}
	f.findingIndex[key] = len(f.findings)
	f.findings = append(f.findings, finding)
}

func (f *Facts) assume(assumption string) {
	f.assumptions = helper.AppendUnique(f.assumptions, assumption)
}
