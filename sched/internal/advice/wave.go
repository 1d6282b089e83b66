package advice

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/controller/disruption"
	"github.com/foredrain/foredrain/sched/internal/controlplane"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/parallel"
	"github.com/foredrain/foredrain/sched/internal/simulate"
	"github.com/foredrain/foredrain/sched/internal/verdict"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

// wave is some nodes being taken out, and then returning or being replaced.
type wave struct {
	nodes []string
	// out ends while the nodes are out. whole goes on to the end.
	out, whole *simulate.Result
	verdict.Wave
}

func (r *roller) tryWave(ctx context.Context, nodes []string) (*wave, error) {
	out, whole, err := r.simulateWave(ctx, nodes)
	if err != nil {
		return nil, err
	}
	facts := verdict.WaveFacts{
		Whole:       whole.Report,
		Out:         out.Report,
		OutFacts:    out.Facts,
		PDBStatuses: func(pod *cluster.Pod) []event.PDBStatus { return pdbStatuses(out.Facts, pod) },
		Replaces:    r.Replace,
		Strict:      r.request.Judging.Strict,
	}
	if verdict.JudgeWave(facts).Strands {
		whole.ConcludeInOneOrder()
	} else if err := whole.Conclude(ctx, out); err != nil {
		return nil, err
	}
	judged := verdict.JudgeWave(facts)
	judged.JudgeControlPlane(r.controlPlane, nodes, r.Replace)
	if len(nodes) == 1 || !judged.EndsControlPlane() { // --ignore never puts a majority in one wave
		judged.ApplyIgnore(out.Report, r.request.Judging.Ignore)
	}
	return &wave{nodes: nodes, out: out, whole: whole, Wave: judged}, nil
}

// simulateWave runs the steps that take nodes out, and the whole wave in one order.
// If an operator fails the drain to move its pods itself, it adds a second drain.
func (r *roller) simulateWave(ctx context.Context, nodes []string) (out, whole *simulate.Result, err error) {
	takeOut, bringBack := r.stepsFor(nodes)
	out, whole, err = r.simulateBoth(ctx, takeOut, bringBack)
	if out != nil {
		if repeated := repeatDeniedDrains(out); len(repeated) > len(takeOut) {
			out, whole, err = r.simulateBoth(ctx, repeated, bringBack)
		}
	}
	return out, whole, err
}

func (r *roller) simulateBoth(
	ctx context.Context, takeOut, bringBack plan.Plan,
) (out, whole *simulate.Result, err error) {
	simulateOne := func(ctx context.Context, i int) (err error) {
		if i == 0 {
			out, err = simulate.Run(ctx, r.request.WithPlan(takeOut))
		} else {
			whole, err = simulate.RunOneOrder(ctx, r.request.WithPlan(slices.Concat(takeOut, bringBack)))
		}
		return err
	}
	for _, oneErr := range parallel.InOrder(ctx, 2, simulateOne) {
		err = cmp.Or(err, oneErr)
	}
	return out, whole, err
}

// stepsFor returns the steps that take nodes out, and those that follow their maintenance.
func (r *roller) stepsFor(nodes []string) (takeOut, bringBack plan.Plan) {
	drain := r.Drain
	drain.Nodes = named(nodes...)
	takeOut = stepsOf(drain, plan.Wait{})
	deleteNodes := plan.Delete{Targets: nodeRefs(nodes)}
	switch {
	case len(r.remaining) == 0: // only the surge nodes are left
		return takeOut, stepsOf(deleteNodes)
	case r.Replace: // each new node is added while the one that it is like still exists
		surging := min(r.Surge, len(nodes))
		takeOut = slices.Concat(addNodesLike(nodes[:surging]), takeOut)
		return takeOut, slices.Concat(r.maintenance(), addNodesLike(nodes[surging:]), stepsOf(deleteNodes, plan.Wait{}))
	case len(r.report.Waves) == 0:
		takeOut = slices.Concat(addNodesLike(r.surgeTemplates()), takeOut)
	}
	// A node that somebody else had cordoned stays so.
	wasSchedulable := func(name string) bool { return !r.request.Cluster.Node(name).Spec.Unschedulable }
	returning := helper.Filter(nodes, wasSchedulable)
	if len(returning) == 0 {
		return takeOut, r.maintenance()
	}
	return takeOut, append(r.maintenance(), stepsOf(plan.Uncordon{Nodes: named(returning...)}, plan.Wait{})...)
}

// maintenance returns the step that stands for the time that a wave's nodes are away, if that takes any.
func (r *roller) maintenance() plan.Plan {
	if r.Maintenance == 0 {
		return nil
	}
	roundedUp := (r.Maintenance + time.Second - 1).Truncate(time.Second)
	return stepsOf(plan.Sleep{Duration: roundedUp})
}

func addNodesLike(names []string) plan.Plan {
	var steps plan.Plan
	for _, name := range names {
		steps = append(steps, plan.NewStep(plan.AddNode{Like: name, Count: 1}))
	}
	return steps
}

// pdbStatuses returns the final status of each PDB that covers a pod.
func pdbStatuses(facts *verdict.Facts, pod *cluster.Pod) []event.PDBStatus {
	var statuses []event.PDBStatus
	for _, pdb := range facts.Final.PDBsOf(pod) {
		statuses = append(statuses, disruption.StatusOf(facts.Final, facts.Initial, pdb))
	}
	return statuses
}

// surgeTemplates returns the nodes that the surge nodes of a roll in place are like. They
// are there to take pods, so they are like control-plane nodes only if the pool has no others.
func (r *roller) surgeTemplates() []string {
	var workers []string
	for _, name := range r.remaining {
		if len(workers) == r.Surge {
			break
		}
		if !controlplane.RunsOn(r.request.Cluster.Node(name)) {
			workers = append(workers, name)
		}
	}
	if len(workers) == 0 {
		return r.remaining[:min(r.Surge, len(r.remaining))]
	}
	return workers
}

func (w *wave) has(node string) bool { return slices.Contains(w.nodes, node) }

func (w *wave) reason() string {
	if risks := w.risksWhileOut(); len(risks) > 0 {
		return risks[0].Message
	}
	return mainReason(w.Whole)
}

func (w *wave) risksWhileOut() []report.Finding { return withoutNotes(w.WhileOut) }

// noWorseThan also counts risks, so that one risky node does not excuse taking a workload down with the next.
func (w *wave) noWorseThan(other *wave) bool {
	return w.Verdict().Compare(other.Verdict()) <= 0 && w.countRisks() <= other.countRisks()
}

func (w *wave) countRisks() int {
	return len(w.risksWhileOut()) + len(problems(w.Whole, report.LevelRisky))
}

// addedNodes names the nodes that join during the wave.
func (w *wave) addedNodes() []string {
	var names []string
	for i, step := range w.whole.Request.Plan {
		if _, adds := step.Action.(plan.AddNode); adds {
			names = append(names, w.whole.Facts.Steps[i].Nodes...)
		}
	}
	return names
}
