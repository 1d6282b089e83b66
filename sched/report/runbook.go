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

// workloadFunctions let a runbook wait for what was really on its nodes. After the first wave the preview only
// guesses that. They count unready pods, so that a scale-down or a pod that was broken before holds nothing up.
// %s stands for kubectl's flags.
const workloadFunctions = `# Pods may land elsewhere than predicted. So each wave notes which controllers
# have a Ready pod on its nodes, and then waits up to 10 minutes until none of them has more unready pods than before.
list_pods() {
  columns=A:.metadata.namespace,B:.metadata.ownerReferences[0].kind,C:.metadata.ownerReferences[0].name
  kubectl get pods -A --no-headers %s \
    -o "custom-columns=$columns"',D:.spec.nodeName,E:.status.conditions[?(@.type=="Ready")].status'
}
note_workloads() {
  noted_nodes=" $* "
  noted_pods=$(list_pods)
}
wait_for_workloads() {
  tries=120
  while :; do
    pods=$(list_pods) || return 1
    short=$(printf '%%s\n' "$noted_pods" -- "$pods" | awk -v nodes="$noted_nodes" '
      $1 == "--" { now = 1; next }
      $2 == "<none>" || $2 == "Job" { next }
      { owner = $1 "/" $2 "/" $3 }
      $5 != "True" { unready[owner] += now ? 1 : -1; next }
      !now && index(nodes, " " $4 " ") { noted[owner] = 1 }
      END { for (owner in noted) if (unready[owner] > 0) printf "%%s ", owner }')
    [ -n "$short" ] || return 0
    echo "Waiting for $short" >&2
    [ $((tries -= 1)) -gt 0 ] || return 1
    sleep 5
  done
}
`

// waveScripts returns a roll's runbook in parts: the preamble, and then each wave.
func waveScripts(r *Roll) (scripts []string) {
	if len(r.Waves) == 0 {
		return nil
	}
	flags := withContext(r.Source, "--field-selector="+grammar.UnfinishedPods)
	scripts = []string{strings.Join(preamble(r.Source, true), "\n") + "\n", fmt.Sprintf(workloadFunctions, flags)}
	for i, wave := range r.Waves {
		title := fmt.Sprintf("Wave %d, %s: %s; %s",
			i+1, wave.Verdict, text.List(wave.Nodes, 4), text.Plural(wave.Leaving, "pod leaves", "pods leave"))
		title += "; " + durations(wave.Seconds, wave.AtMostSeconds)
		scripts = append(scripts, grammar.Comment(text.Clean(title))+"\n"+strings.Join(waveLines(r, wave), "\n")+"\n")
	}
	return scripts
}

func waveLines(r *Roll, wave Wave) []string {
	lines := []string{"note_workloads " + text.Command(wave.Nodes...)}
	slot := maintenanceSlot(wave)
	for at, step := range wave.Plan {
		if at == slot {
			lines = append(lines, maintenanceLines(r, wave)...)
		}
		if uncordon, uncordons := step.Action.(plan.Uncordon); uncordons {
			lines = append(lines, waitForNodes(r.Source, uncordon.Nodes.Names))
		}
		_, waits := step.Action.(plan.Wait)
		switch {
		case at == slot && isSleep(step) && r.Run != "": // the command takes that time
			lines = append(lines, grammar.Directive+step.String())
		case waits && at == len(wave.Plan)-1 && slot != len(wave.Plan): // wait_for_workloads comes next
			others := slices.DeleteFunc(slices.Clone(wave.Report.Steps[at].Awaits), wave.notes)
			lines = append(lines, waitLines(step, others, wave.Report)...)
		default:
			lines = append(lines, scriptLines(step, wave.Report, at)...)
		}
	}
	if slot == len(wave.Plan) {
		lines = append(lines, maintenanceLines(r, wave)...)
	}
	return append(lines, "wait_for_workloads")
}

// notes reports whether note_workloads finds a workload on the wave's nodes, so that wait_for_workloads covers it.
func (w Wave) notes(awaited Awaited) bool {
	return awaited.Kind != cluster.KindJob.String() && slices.ContainsFunc(w.Report.Pods, func(pod Pod) bool {
		return awaited.owns(pod) && slices.Contains(w.Nodes, pod.From)
	})
}

// maintenanceSlot returns the index in a wave's steps that follows its last drain and the wait for that, or -1.
func maintenanceSlot(wave Wave) int {
	for at, step := range slices.Backward(wave.Plan) {
		if _, drains := step.Action.(plan.Drain); drains && !wave.RemovesSurge {
			return min(at+2, len(wave.Plan))
		}
	}
	return -1
}

func maintenanceLines(r *Roll, wave Wave) []string {
	rest := wave.Plan[maintenanceSlot(wave):]
	deletes := func(step plan.Step) bool {
		_, is := step.Action.(plan.Delete)
		return is
	}
	switch {
	case r.Run != "":
		// In a subshell, any failure of a list such as "a && b" ends the script.
		loop := "for NODE in " + text.Command(wave.Nodes...) + "; do ("
		return []string{grammar.SkipMark, loop, "  export NODE", "  " + r.Run, ") done"}
	case slices.ContainsFunc(rest, isSleep):
		return []string{"# Replace this sleep with your maintenance."}
	case slices.ContainsFunc(rest, deletes):
		return nil
	default:
		return []string{"# Put your maintenance here, or pass it to roll --run."}
	}
}

func waitForNodes(source Source, names []string) string {
	words := []string{"wait", "--for=condition=Ready"}
	for _, name := range names {
		words = append(words, "node/"+name)
	}
	return "kubectl " + withContext(source, append(words, "--timeout=30m")...)
}
