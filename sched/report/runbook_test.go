package report

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/foredrain/foredrain/sched/plan"
)

// stubs stand in for kubectl and sleep. Each listing of pods prints the next of the script's arguments, or the last.
const stubs = `
cd "$1"; shift
number=0
for listing; do number=$((number + 1)); echo "$listing" > "listing$number"; done
echo 0 > count
kubectl() {
  if [ "$1" != get ]; then echo "$1 $2"; return; fi
  count=$(($(cat count) + 1))
  [ ! -f "listing$count" ] || echo "$count" > count
  cat "listing$(cat count)"
}
sleep() { echo sleeps; }
`

func runRunbook(t *testing.T, roll *Roll, listings ...string) (output string, err error) {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no shell")
	}
	args := append([]string{"-c", stubs + Printer{}.Roll(roll), "runbook", t.TempDir()}, listings...)
	printed, err := exec.CommandContext(t.Context(), "sh", args...).Output()
	return string(printed), err
}

func TestARunbookWaitsForWhatWasReallyOnItsNodes(t *testing.T) {
	const (
		before   = "db StatefulSet zk n1 True\ndb StatefulSet zk n2 False\ndb Job backup n1 True\nx Set far n10 True"
		starting = "db StatefulSet zk n3 False\ndb StatefulSet zk n2 False"
		// What is still unready was so before, is a Job's, or was on another node.
		back = "db StatefulSet zk n3 True\ndb StatefulSet zk n2 False\ndb Job backup n3 False\nx Set far n10 False"
	)
	output, err := runRunbook(t, sampleRoll("n1"), before, starting, starting, back)
	if got := strings.Count(output, "sleeps"); err != nil || got != 2 {
		t.Errorf("it slept %d times, not twice, and ended with %v", got, err)
	}
}

func TestARunbookRunsTheMaintenanceAndThenWaitsForTheNode(t *testing.T) {
	roll := sampleRoll("n1")
	roll.Run = `sh -c 'echo "patch $NODE"'`
	output, err := runRunbook(t, roll, "")
	if want := "patch n1\nwait --for=condition=Ready\nuncordon n1\n"; err != nil || !strings.HasSuffix(output, want) {
		t.Errorf("got %v and\n%s\nwant it to end with\n%s", err, output, want)
	}
	if got := readBack(t, Printer{}.Roll(roll)); !slices.Equal(got, roll.Steps) {
		t.Errorf("it reads back as %q, not %q", got, roll.Steps)
	}

	roll.Run = "false && echo patched"
	if output, err := runRunbook(t, roll, ""); err == nil || strings.Contains(output, "uncordon") {
		t.Errorf("it went on after the maintenance had failed:\n%s", output)
	}
}

func TestAWaveEndsWithOneWaitForEachWorkload(t *testing.T) {
	roll := sampleRoll("n1")
	wave := &roll.Waves[0]
	wave.Plan = append(wave.Plan, plan.NewStep(plan.Wait{}))
	wave.Report.Steps = append(wave.Report.Steps, Step{Command: "wait", Outcome: Completed, Awaits: []Awaited{
		{Namespace: "shop", Kind: "Deployment", Name: "web", Counted: true, Whole: true, RollsOut: true},
		{Namespace: "shop", Kind: "Deployment", Name: "elsewhere", Counted: true, Whole: true, RollsOut: true},
	}})
	lines := waveLines(roll, *wave)
	want := []string{
		"kubectl uncordon n1 --context prod",
		"# foredrain: wait",
		"kubectl rollout status deployment/elsewhere -n shop --timeout=10m --context prod",
		"wait_for_workloads",
	}
	if got := lines[len(lines)-len(want):]; !slices.Equal(got, want) {
		t.Errorf("the wave ends with %q, want %q", got, want)
	}
}
