package lab

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/plan"
)

// Cheat is a way to pass a task without doing what it teaches.
type Cheat struct {
	// Task counts from 1.
	Task  int
	Steps plan.Plan
}

func (c Cheat) String() string {
	return fmt.Sprintf("task %d also passes after: %s", c.Task, strings.Join(c.Steps.Commands(), "; "))
}

// Cheats tries, on every task, the shortcuts that learners find in any lab: cordon or taint the other nodes, remove
// a taint, copy a node's labels, delete the pods or their PodDisruptionBudget, scale to zero, or skip the edit.
// It returns those that pass.
func (l *Lab) Cheats(ctx context.Context) ([]Cheat, error) {
	s, err := l.startingCluster(ctx)
	if err != nil {
		return nil, err
	}
	var cheats []Cheat
	files := l.Setup.filesAfter(l.Files)
	for i, task := range l.Tasks {
		if !task.Acts() {
			continue
		}
		for _, steps := range l.cheatsOn(ctx, task, s, files) {
			cheats = append(cheats, Cheat{Task: i + 1, Steps: steps})
		}
		files = task.Solution.filesAfter(files)
		s, err = l.runMoves(ctx, s, task.Solution)
		if err != nil {
			return nil, err
		}
	}
	return cheats, ctx.Err()
}

func (moves Moves) filesAfter(before Files) Files {
	if len(moves) == 0 {
		return before
	}
	return moves[len(moves)-1].Files
}

// cheatsOn tries each shortcut alone, then with the solution's manifests applied
// unedited, and then with the pods deleted too, so that they are scheduled again.
func (l *Lab) cheatsOn(ctx context.Context, task *Task, s *cluster.Snapshot, files Files) (passing []plan.Plan) {
	passes := func(steps plan.Plan) bool {
		after, err := l.Run(ctx, s, steps)
		return err == nil && l.Passes(task, after)
	}
	unedited := l.uneditedApplies(task, files)
	if len(unedited) > 0 && passes(unedited) {
		if slices.ContainsFunc(task.Solution, func(move *Move) bool { return move.Edit != "" }) {
			return []plan.Plan{unedited}
		}
		unedited = nil // applying them is the task
	}
	// A cordon and a delete leave the same cluster as a drain, so no check can tell them apart.
	drains := slices.ContainsFunc(task.Solution, func(move *Move) bool {
		_, isDrain := move.Step.Action.(plan.Drain)
		return isDrain
	})
	deleteAll := l.stepsFrom("delete pods --all")
	for _, shortcut := range slices.Concat(l.nodeShortcuts(s), l.workloadShortcuts(s)) {
		if task.Solution.include(shortcut) {
			continue
		}
		attempts := []plan.Plan{{shortcut}}
		if len(unedited) > 0 {
			attempts = append(attempts, slices.Concat(attempts[0], unedited))
		}
		if !drains && len(targetsOf(shortcut.Action)) == 0 {
			attempts = append(attempts, slices.Concat(attempts[len(attempts)-1], deleteAll))
		}
		if at := slices.IndexFunc(attempts, passes); at >= 0 {
			passing = append(passing, attempts[at])
		}
	}
	return passing
}

// include reports whether one of the moves is the step, however it is spelled.
func (moves Moves) include(step plan.Step) bool {
	return slices.ContainsFunc(moves.Plan(), func(own plan.Step) bool {
		return plan.NewStep(own.Action).Command == plan.NewStep(step.Action).Command
	})
}

// uneditedApplies returns the solution's apply steps, on the files as they are at the start of the task.
func (l *Lab) uneditedApplies(task *Task, files Files) (steps plan.Plan) {
	for _, move := range task.Solution {
		if _, applies := move.Step.Action.(plan.Apply); applies {
			if step, err := l.parseStep(move.command, files); err == nil {
				steps = append(steps, step)
			}
		}
	}
	return steps
}

func (l *Lab) nodeShortcuts(s *cluster.Snapshot) plan.Plan {
	var commands []string
	for i, name := range l.Site.Nodes {
		others := strings.Join(slices.Delete(slices.Clone(l.Site.Nodes[:]), i, i+1), " ")
		for _, closed := range []string{others, name} {
			commands = append(commands, "cordon "+closed, "taint nodes "+closed+" closed:NoSchedule")
		}
		node := s.Node(name)
		if node == nil {
			continue
		}
		if node.Spec.Unschedulable {
			commands = append(commands, "uncordon "+name)
		}
		for _, taint := range ManualTaints(node) {
			commands = appendNew(commands, "taint nodes "+name+" "+taint.Key+"-")
		}
		commands = append(commands, l.labelCopies(node)...)
	}
	return l.stepsFrom(commands...)
}

// labelCopies returns the commands that give each other node the labels that the lab has put on this one.
func (l *Lab) labelCopies(node *cluster.Node) (commands []string) {
	var pairs []string
	for _, key := range l.NodeLabelKeys {
		if value, has := node.Labels[key]; has && key != corev1.LabelHostname {
			pairs = append(pairs, key+"="+value)
		}
	}
	for _, other := range l.Site.Nodes {
		if len(pairs) > 0 && other != node.Name {
			commands = append(commands, "label nodes "+other+" "+strings.Join(pairs, " ")+" --overwrite")
		}
	}
	return commands
}

func (l *Lab) workloadShortcuts(s *cluster.Snapshot) plan.Plan {
	var commands []string
	for pod := range s.Pods().In(l.Namespace()) {
		if app := pod.Labels.Set["app"]; app != "" {
			commands = appendNew(commands, "delete pods -l app="+app)
		} else {
			commands = append(commands, "delete pod "+pod.Name)
		}
	}
	for _, kind := range []cluster.Kind{cluster.KindDeployment, cluster.KindStatefulSet} {
		for workload := range s.Table(kind).In(l.Namespace()) {
			name := strings.ToLower(kind.String()) + "/" + workload.GetName()
			commands = append(commands, "scale "+name+" --replicas 0")
		}
	}
	for budget := range s.Table(cluster.KindPDB).In(l.Namespace()) {
		commands = append(commands, "delete pdb "+budget.GetName())
	}
	return l.stepsFrom(commands...)
}

// stepsFrom leaves out a command that does not parse, since a learner could not run it either.
func (l *Lab) stepsFrom(commands ...string) (steps plan.Plan) {
	for _, command := range commands {
		if step, err := l.Parser(l.Files.Read).Step(command); err == nil {
			steps = append(steps, step)
		}
	}
	return steps
}
