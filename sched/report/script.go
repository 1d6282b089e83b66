package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/grammar"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/plan"
)

// script returns the kubectl commands that carry a plan out, as a runbook that
// reads back as the same plan. The report tells what each wait waits for.
func script(steps plan.Plan, r *Report) string {
	header := fmt.Sprintf("# Previewed on %s: %s. %s", Printer{}.describe(r.Source), upperCase(r.Verdict), r.Summary())
	lines := []string{text.Clean(header)}
	lines = append(lines, preamble(r.Source, len(steps) > 1)...)
	for i, step := range steps {
		lines = append(lines, scriptLines(step, r, i)...)
	}
	return strings.Join(lines, "\n") + "\n"
}

// preamble points a script at the cluster that was previewed.
func preamble(source Source, stopOnError bool) (lines []string) {
	if source.Mode == cluster.Live.String() && contextOf(source) == "" {
		lines = append(lines, "# The preview used no kubeconfig context, so check which cluster kubectl talks to.")
	}
	if source.Kubeconfig != "" {
		lines = append(lines, "export KUBECONFIG="+text.Quote(source.Kubeconfig))
	}
	if stopOnError {
		lines = append(lines, "set -e")
	}
	return lines
}

func scriptLines(step plan.Step, r *Report, index int) []string {
	if command, ok := step.Kubectl(contextOf(r.Source)); ok {
		if succeedsOnlyLater(r.Steps, index) {
			command += " || true"
		}
		return []string{command}
	}
	if sleep, ok := step.Action.(plan.Sleep); ok {
		return []string{fmt.Sprintf("sleep %.0f", sleep.Duration.Seconds())} // not every sleep takes a unit
	}
	directive := grammar.Directive + step.String()
	switch step.Action.(type) {
	case plan.AddNode:
		return []string{directive, pause("Add the nodes now, and press Enter once they are Ready.")}
	case plan.Reboot:
		return []string{directive, pause("Reboot the nodes now, and press Enter once they are Ready.")}
	case plan.Fail:
		return []string{directive, pause("Stop the nodes now, and press Enter once they are NotReady.")}
	}
	return waitLines(step, r.Steps[index].Awaits, r)
}

func waitLines(step plan.Step, awaits []Awaited, r *Report) []string {
	lines := []string{grammar.Directive + step.String()}
	for _, awaited := range awaits {
		lines = append(lines, waitCommand(awaited, r))
	}
	return distinct(lines)
}

func (a Awaited) owns(pod Pod) bool {
	return pod.Namespace == a.Namespace && pod.Owner == a.Kind+"/"+a.Name
}

// succeedsOnlyLater reports whether a step is blocked, and completes when the plan repeats it. set -e must let it fail.
func succeedsOnlyLater(steps []Step, index int) bool {
	return steps[index].Outcome == StepBlocked && slices.ContainsFunc(steps[index+1:], func(later Step) bool {
		return later.Command == steps[index].Command && later.Outcome == Completed
	})
}

// contextOf returns the kubeconfig context of a live source, or "". A source that
// was reached without a context has its server's address as its name.
func contextOf(source Source) string {
	if source.Mode != cluster.Live.String() || strings.Contains(source.Name, "://") {
		return ""
	}
	return source.Name
}

// pause waits for the user to do a step that kubectl cannot.
func pause(prompt string) string {
	return text.Command("echo", prompt) + "; read -r _ <" + grammar.Terminal
}

// waitCommand returns the command that waits for a workload, or "" if none of its pods becomes Ready yet.
func waitCommand(awaited Awaited, r *Report) string {
	// Wait for a pod that ends Pending too: either an autoscaler gives it a node, or the script should stop.
	stranded := func(pod Pod) bool { return awaited.owns(pod) && pod.Fate == Pending && !pod.WasPending }
	var words []string
	target := strings.ToLower(awaited.Kind) + "/" + awaited.Name
	switch {
	case awaited.RollsOut && (awaited.Whole || slices.ContainsFunc(r.Pods, stranded)):
		words = []string{"rollout", "status", target}
	case !awaited.Counted: // its replacements have no name yet
		words = []string{"wait", "--for=condition=Ready", "pods", "--all"}
		words = append(words, "--field-selector="+grammar.UnfinishedPods)
	case awaited.Ready == 0:
		return ""
	case awaited.Kind == cluster.KindDaemonSet.String():
		words = []string{"wait", fmt.Sprint("--for=jsonpath={.status.numberReady}=", awaited.Ready), target}
	default:
		words = []string{"wait", fmt.Sprint("--for=jsonpath={.status.readyReplicas}=", awaited.Ready), target}
	}
	return "kubectl " + withContext(r.Source, append(words, "-n", awaited.Namespace, "--timeout=10m")...)
}

// withContext returns kubectl's arguments as shell words, pinned to the context of a live source.
func withContext(source Source, words ...string) string {
	if contextOf(source) != "" {
		words = append(words, "--context", contextOf(source))
	}
	return text.Command(words...)
}
