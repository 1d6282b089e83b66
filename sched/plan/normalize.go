package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foredrain/foredrain/internal/grammar"
	"github.com/foredrain/foredrain/internal/text"
)

// Normalize returns a copy of the plan in which each step that was written as a
// Go value has been checked as a Parser checks its command, and has its Command
// and defaults filled in. Steps from a Parser are returned as they are.
func (p Plan) Normalize() (Plan, error) {
	normalized := slices.Clone(p)
	for i, step := range p {
		written := NewStep(step.Action).Command
		if step.Command != "" && step.Command != written {
			continue
		}
		action, err := normalizeAction(step.Action)
		if err != nil {
			return nil, stepError(err, i, len(p))
		}
		normalized[i].Action = action
		normalized[i].Command = NewStep(action).Command
	}
	if err := normalized.checkTotals(); err != nil {
		return nil, err
	}
	return normalized, nil
}

// checkTotals refuses a plan whose steps are each within their limits, but too much together.
func (p Plan) checkTotals() error {
	const (
		// longestPlan is where the simulator's clock stops.
		longestPlan = 10 * grammar.LongestInterval
		// maxAddedNodes is four times the largest cluster that Kubernetes supports.
		maxAddedNodes = 20_000
	)
	var waited time.Duration
	added := 0
	for _, step := range p {
		switch action := step.Action.(type) {
		case Sleep:
			waited += action.Duration
		case Reboot:
			waited += action.Away
		case AddNode:
			added += min(action.Count, maxAddedNodes) // the simulator refuses such a step, and says why
		}
		switch {
		case waited > longestPlan:
			return errors.New("a plan may last up to 100 years; shorten its sleeps and reboots")
		case added > maxAddedNodes:
			return fmt.Errorf("a plan may add up to %s nodes; lower its counts", text.Number(maxAddedNodes))
		}
	}
	return nil
}

// normalizeAction parses the action's own command, so that what is simulated
// is exactly what a report or a script says.
func normalizeAction(action Action) (Action, error) {
	var err error
	switch a := action.(type) {
	case Wait:
		return a, nil
	case Apply:
		return normalizeApply(a)
	case Scale:
		err = checkOneNamespace(a.Targets)
	case Restart:
		err = a.Workloads.check()
	case SetImage:
		err = a.Workloads.check()
	case SetResources:
		err = a.Workloads.check()
	case Delete:
		err = checkOneNamespace(a.Targets)
		if a.Matching != nil && len(a.Targets) > 0 {
			err = errors.New("a Delete takes either Targets or Matching; use a step for each")
		}
	}
	if err != nil {
		return nil, err
	}
	words := commandFor(action).words()
	if len(words) == 0 {
		return nil, fmt.Errorf("the action must be a value such as plan.Drain{...}, not %T", action)
	}
	step, err := Parser{}.Words(words)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", text.Command(words...), err)
	}
	return step.Action, nil
}

func normalizeApply(apply Apply) (Action, error) {
	normalized := Apply{Skipped: slices.Clone(apply.Skipped), Unmodelled: slices.Clone(apply.Unmodelled)}
	for _, object := range apply.Objects {
		if err := normalized.add(object, metav1.NamespaceDefault); err != nil {
			return nil, err
		}
	}
	return normalized, normalized.checkNotEmpty()
}

// checkOneNamespace fails for targets that no one kubectl command can name.
func checkOneNamespace(targets []Target) error {
	namespace := ""
	for _, target := range targets {
		namespace = cmp.Or(namespace, target.Namespace)
		if target.Kind.Namespaced() && target.Namespace != namespace {
			return fmt.Errorf("%s is not in the namespace %s; use a step for each namespace", target, namespace)
		}
	}
	return nil
}
