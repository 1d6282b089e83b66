package simulate

import (
	"context"
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/apiserver"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/verdict"
	"github.com/foredrain/foredrain/sched/report"
)

// waitForPeak lets the HPAs scale up, and their new pods get Ready as far as they can.
func waitForPeak(e *engine.Engine, api *apiserver.Server) {
	e.RunUntil(engine.Never, func() bool { return !e.Busy() })
	confirmReadyPods(e, api)
}

// confirmReadyPods has the new pods that are Ready by now count as serving, as if a step had waited for them.
func confirmReadyPods(e *engine.Engine, api *apiserver.Server) {
	var pods []*cluster.Pod
	for _, h := range api.Histories.All() {
		pods = append(pods, h.Current)
	}
	e.Record(event.ReadinessAwaited{Pods: pods, Count: len(pods)})
}

// RunPeak simulates only the way to the peak, with no step.
func RunPeak(ctx context.Context, request Request) (*Result, error) {
	request.Plan = nil
	request.Peak = true
	request.Judging = verdict.Options{Judge: report.JudgePods}
	return RunOneOrder(ctx, request)
}

// StartingAtPeak returns a request whose cluster is at the peak already, so that reports are on the steps
// alone, and many simulations scale up only once. If the peak itself takes new nodes or leaves a pod in
// trouble, that belongs in every report: the request then stays as it is, as does one without Peak.
func (r Request) StartingAtPeak(ctx context.Context) (Request, error) {
	if !r.Peak {
		return r, nil
	}
	peak, err := RunPeak(ctx, r)
	if err != nil {
		return r, err
	}
	inTrouble := func(pod report.Pod) bool { return pod.Level.Compare(report.LevelNote) > 0 }
	addsNodes := peak.Facts.Final.Nodes().Len() != r.Cluster.Nodes().Len()
	if addsNodes || slices.ContainsFunc(peak.Report.Pods, inTrouble) {
		return r, nil
	}
	return r.StartingFrom(peak), nil
}

// StartingFrom returns a request on the cluster as RunPeak leaves it.
func (r Request) StartingFrom(peak *Result) Request {
	r.Cluster = peak.clusterForNextSimulation()
	return r.WithSharedCaches()
}
