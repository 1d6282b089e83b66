package sched

import (
	"cmp"
	"fmt"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/scheduler"
	"github.com/foredrain/foredrain/sched/report"
)

// Explain says where a running or Pending pod could be scheduled, and why not elsewhere.
func Explain(snapshot *cluster.Snapshot, namespace, name string, options Options) (*report.Explanation, error) {
	rules, err := options.rules(snapshot)
	if err != nil {
		return nil, err
	}
	ref := cluster.NewRef(cluster.KindPod, namespace, name)
	pod := snapshot.Pods().Get(namespace, name)
	if pod == nil {
		return nil, helper.NotFound(snapshot, ref)
	}
	e := &report.Explanation{
		APIVersion: report.APIVersion, Kind: "Explanation", Namespace: pod.Namespace, Name: pod.Name,
		Owner: snapshot.TopOwner(pod).String(), Node: pod.NodeName, Scheduler: scheduler.SchedulerName(pod),
	}
	// The pod must not stand in its own way.
	s := scheduler.NewSandbox(snapshot, rules, options.profiles())
	s.RemovePod(pod)
	unbound := *pod
	unbound.NodeName, unbound.NominatedNode, unbound.Resize = "", "", nil
	attempt := s.Try(&unbound)
	addNodeResults(e, attempt.Explain())
	if attempt.FeasibleCount() == 0 {
		e.Message, e.Summary = attempt.Message(), attempt.Reason()
	} else {
		e.Summary = summarizeFits(e)
	}
	e.Notes = caveats(snapshot, s.Scheduler, &unbound, attempt)
	if pod.NodeName == "" && s.Gated(pod) {
		e.Message, e.Summary = scheduler.GatedMessage, scheduler.GatedReason(pod)
	}
	if awaited := s.AwaitedClaim(pod); pod.NodeName == "" && awaited != "" {
		e.Message, e.Summary = "", awaited
	}
	if pod.Static() {
		e.Notes = append(e.Notes, "It is a static pod: its kubelet runs it from a file, and it is never scheduled.")
	}
	if rules.Note != "" {
		e.Notes = append(e.Notes, rules.Note)
	}
	return e, nil
}

// addNodeResults copies the scheduler's results into a report.
func addNodeResults(e *report.Explanation, results scheduler.Explanation) {
	e.Failures = reportFailures(results.Failures)
	e.NearestMiss = results.NearestMiss
	e.Nodes = make([]report.NodeFit, 0, len(results.Nodes))
	for _, node := range results.Nodes {
		fit := report.NodeFit{
			Name:     node.Name,
			Fits:     node.Fits,
			Failures: reportFailures(node.Failures),
			Score:    node.Score,
		}
		for _, s := range node.Scores {
			fit.Scores = append(fit.Scores, report.Score{Plugin: string(s.Plugin), Value: s.Value, Weight: s.Weight})
		}
		for _, count := range node.Devices {
			fit.Devices = append(fit.Devices, report.DeviceCount(count))
		}
		e.Nodes = append(e.Nodes, fit)
	}
}

func reportFailures(failures []scheduler.Failure) []report.Failure {
	var converted []report.Failure
	for _, f := range failures {
		converted = append(converted, report.Failure{
			Rule:    string(f.Plugin),
			Message: f.Message,
			Brief:   f.Brief,
			Detail:  f.Detail,
		})
	}
	return converted
}

func summarizeFits(e *report.Explanation) string {
	var fitting, best []string
	for _, node := range e.Nodes {
		if node.Fits {
			fitting = append(fitting, node.Name)
		}
		if node.Fits && node.Score == e.Nodes[0].Score {
			best = append(best, node.Name)
		}
	}
	switch {
	case len(fitting) == 1 && fitting[0] == e.Node:
		return "it fits only on " + e.Node + ", where it runs"
	case len(fitting) == 1:
		return "it fits only on " + fitting[0]
	case len(best) == 1:
		return fmt.Sprintf("it fits on %d of %d nodes, and %s scores best", len(fitting), len(e.Nodes), best[0])
	default:
		tied := text.List(best, 3)
		return fmt.Sprintf("it fits on %d of %d nodes, and %s tie for best", len(fitting), len(e.Nodes), tied)
	}
}

func caveats(snapshot *cluster.Snapshot, s *scheduler.Scheduler, pod *cluster.Pod, attempt scheduler.Attempt) []string {
	var notes []string
	if why := cmp.Or(s.Unmodelled(pod), scheduler.MissingDevices(snapshot, pod), attempt.Inconclusive()); why != "" {
		notes = append(notes, "This may be wrong: "+why+".")
	}
	if kind, unseen := scheduler.MissingStorageKind(snapshot, pod); unseen {
		const format = "This may be wrong: it mounts a claim, and %s are %s."
		notes = append(notes, fmt.Sprintf(format, kind.Resource().Resource, snapshot.Coverage(kind)))
	}
	if attempt.FeasibleCount() > 0 {
		return notes
	}
	if candidate := attempt.Preempt(scheduler.ReportedAllowance); candidate != nil {
		victims := text.Count(len(candidate.Victims), "pod")
		notes = append(notes, fmt.Sprintf("It could make room on %s by preempting %s.", candidate.Node, victims))
	}
	return notes
}
