package scheduler

import (
	"maps"
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
)

// diagnosePendingPods gives each pod that ends without a node its message, as of the final state.
func (c *Component) diagnosePendingPods() {
	known := diagnoses{
		byClass: map[equivalenceClass]event.StillPending{},
		byNeeds: map[indexName]event.StillPending{},
	}
	for _, pod := range c.podsToDiagnose() {
		if !pod.Active() || c.engine.Err() != nil {
			continue
		}
		diagnosis, found := c.diagnose(pod, known)
		if !found {
			continue
		}
		diagnosis.Pod = pod
		if pod.Message != diagnosis.Message {
			diagnosis.Pod = c.engine.UpdatePod(pod, func(p *cluster.Pod) { p.Message = diagnosis.Message })
		}
		c.engine.Record(diagnosis)
	}
}

func (c *Component) podsToDiagnose() (pods []*cluster.Pod) {
	if !c.options.SkipOldPending {
		return slices.Collect(c.cluster.PendingPods())
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(c.newPending)), maps.Keys(c.bindErrors))
	slices.SortFunc(keys, cluster.Key.Compare)
	for _, key := range slices.Compact(keys) {
		if pod := c.engine.Pod(key); isWaiting(pod) {
			pods = append(pods, pod)
		}
	}
	return pods
}

// diagnoses spares the pods that the scheduler cannot tell apart a look at the nodes.
type diagnoses struct {
	byClass map[equivalenceClass]event.StillPending
	byNeeds map[indexName]event.StillPending
}

func (c *Component) diagnose(pod *cluster.Pod, known diagnoses) (event.StillPending, bool) {
	switch {
	case c.engine.Outage().Scheduler && !c.wasPending(pod):
		return event.StillPending{Reason: "the scheduler is down"}, true
	case c.Gated(pod):
		return event.StillPending{Message: GatedMessage, Reason: GatedReason(pod)}, true
	case c.schedulerIsAbsent(pod):
		reason := "no scheduler named " + SchedulerName(pod) + " is running, so nothing even tries to place it"
		return event.StillPending{Reason: reason}, true
	case c.bindErrors[pod.Key()] != nil:
		err := c.bindErrors[pod.Key()]
		return event.StillPending{Message: `running Bind plugin "DefaultBinder": ` + err.Error(), BindError: err}, true
	case c.options.SkipOldPending && c.wasPending(pod), c.unknownReason(c.engine.Initial(), pod) != "":
		return event.StillPending{}, false
	case c.AwaitedClaim(pod) != "":
		return event.StillPending{Reason: c.AwaitedClaim(pod)}, true
	}
	class := equivalenceClassOf(pod)
	if _, found := known.byClass[class]; !found {
		known.byClass[class] = known.of(c.Try(pod))
	}
	return known.byClass[class], true
}

func (d diagnoses) of(attempt Attempt) event.StillPending {
	needs, described := attempt.cycle.needs()
	shareable := described && attempt.cycle.pod.NominatedNode == ""
	if diagnosis, found := d.byNeeds[needs]; found && shareable {
		return diagnosis
	}
	diagnosis := event.StillPending{Message: attempt.Message(), Reason: attempt.Reason()}
	diagnosis.HeldBySpread = slices.Contains(attempt.cycle.unschedulablePlugins, pluginSpread)
	diagnosis.WaitsFor = attempt.waitsFor()
	if shareable {
		d.byNeeds[needs] = diagnosis
	}
	return diagnosis
}

func (c *Component) wasPending(pod *cluster.Pod) bool {
	initial := c.engine.Initial().Pods().Get(pod.Namespace, pod.Name)
	return initial != nil && initial.NodeName == ""
}
