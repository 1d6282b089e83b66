package app_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
	"github.com/foredrain/foredrain/ui/internal/app"
	"github.com/foredrain/foredrain/ui/internal/app/boardtest"
	"github.com/foredrain/foredrain/ui/internal/pane"
)

func wantPlan(t *testing.T, b *boardtest.Board, commands ...string) {
	t.Helper()
	if got := b.State().Previewed().Commands(); !slices.Equal(got, commands) {
		t.Fatalf("the plan is %q, want %q\n%s", got, commands, b.Text())
	}
}

func wantVerdict(t *testing.T, b *boardtest.Board, verdict report.Verdict) {
	t.Helper()
	if got := b.State().Report(); got == nil || got.Verdict != verdict {
		t.Fatalf("the verdict is not %s\n%s", verdict, b.Text())
	}
	b.Shows(" " + strings.ToUpper(string(verdict)) + " ")
}

func TestPreviewADrainAndLeaveIt(t *testing.T) {
	b := open(t).Lacks("DRY RUN")
	before := b.Text()
	b.Press("r").
		Shows("DRY RUN", "drained", "its volume is in eu-west-1a", "+ api", "→ worker-c1", "(likely", "1→2")
	wantVerdict(t, b, report.Unsafe)
	if after := b.Press("esc").Text(); after != before {
		t.Fatalf("esc did not restore the board:\n%s", after)
	}
}

func TestDrainFlags(t *testing.T) {
	b := open(t).Press("l l l r").Shows("refused", "With --delete-emptydir-data --force:")
	b.Press("2").Shows("With --force:", "[x] delete emptyDir")
	b.Press("3").Lacks("refused")
	wantPlan(t, b, "drain worker-b2 --ignore-daemonsets --delete-emptydir-data --force")
	b.Press("1").Shows("With --ignore-daemonsets:")
}

func TestStepsStackWithUndoAndRedo(t *testing.T) {
	b := open(t).Press("c c l f h u")
	wantPlan(t, b, "cordon worker-a1", "fail worker-a2", "uncordon worker-a1")
	wantPlan(t, b.Press("z z"), "cordon worker-a1")
	wantPlan(t, b.Press("Z"), "cordon worker-a1", "fail worker-a2")
	wantPlan(t, b.Press("esc"))
	wantPlan(t, b.Press("z"), "cordon worker-a1", "fail worker-a2")
	b.Press("r Z").Shows("nothing to redo")
}

func TestMarks(t *testing.T) {
	b := open(t).Press("k space j G space").Shows("3 marked")
	wantPlan(t, b.Press("f").Lacks("marked"), "fail worker-a1 worker-a2 worker-c1")
	b.Press("esc space space").Lacks("marked")
	wantPlan(t, b.Press("p r").Shows("Select a node first"))
}

func TestTaintForm(t *testing.T) {
	t.Run("previews as it is typed", func(t *testing.T) {
		b := open(t).Press("l t").Lacks("DRY RUN").Type("team=data").
			Shows("Those already here stay", "No pod is affected")
		b.Type(":NoExecute").Shows("evicted at once", "→ worker-")
		wantPlan(t, b.Press("enter").Lacks("Taint worker-a2"), "taint nodes worker-a2 team=data:NoExecute")
	})
	t.Run("esc drops the trial", func(t *testing.T) { wantPlan(t, open(t).Press("c t q esc"), "cordon worker-a1") })
	t.Run("completes from the cluster", func(t *testing.T) {
		wantPlan(t, open(t).Press("t w tab down enter"), "taint nodes worker-a1 workload=analytics:NoSchedule")
	})
	t.Run("removes and overwrites", func(t *testing.T) {
		b := open(t).Press("L L t w tab x enter")
		wantPlan(t, b, "taint nodes analytics-1 workload=x:NoSchedule --overwrite")
		wantPlan(t, b.Press("z t w tab tab left enter").Shows("-workload=analytics"),
			"taint nodes analytics-1 workload-")
	})
	t.Run("refuses what kubectl would", func(t *testing.T) {
		wantPlan(t, open(t).Press("t").Type("a$b").Press("enter").Shows("invalid taint spec", "Taint worker-a1"))
	})
	t.Run("shows all of an error", func(t *testing.T) {
		_, err := plan.Parser{}.Step("taint nodes worker-a1 'bad key:NoSchedule'")
		screen := open(t).Resize(80, 24).Press("t").Type("bad key").Press("enter").Text()
		unwrapped := strings.Join(strings.Fields(strings.ReplaceAll(screen, "│", "")), " ")
		if !strings.Contains(unwrapped, err.Error()) {
			t.Fatalf("the screen lacks %q\n%s", err, screen)
		}
	})
	t.Run("keeps the advice after a very long key", func(t *testing.T) {
		open(t).Resize(80, 24).Press("t").Type(strings.Repeat("bad key ", 25)+"x").
			Shows("invalid taint spec", "each end")
	})
	t.Run("a key that ends in a dash removes nothing", func(t *testing.T) {
		wantPlan(t, open(t).Press("t").Type("team-"))
	})
	t.Run("takes a paste", func(t *testing.T) {
		b := open(t).Press("t").Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("team=data:NoExecute"), Paste: true})
		wantPlan(t, b, "taint nodes worker-a1 team=data:NoExecute")
	})
}

func TestPrompt(t *testing.T) {
	b := open(t).Type(":cor").Press("tab").Type("worker-b").Press("tab tab enter")
	wantPlan(t, b, "cordon worker-b2")
	b.Step("drian n1").Shows(`did you mean "drain"`).Press("esc")
	wantPlan(t, b.Press("z : up up enter"), "cordon worker-b2")
	b.Step("drain worker-z1").Shows("ERROR", "did you mean").Press("z").Lacks("ERROR")
	b.Press("esc :").
		Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("# first\r$ kubectl cordon worker-a1\rwait\r"), Paste: true})
	wantPlan(t, b, "cordon worker-a1", "wait")
}

func TestThePromptAnswersGetForThePreview(t *testing.T) {
	b := open(t).Step("get nodes").Shows("ROLES").Lacks("SchedulingDisabled", "after the plan").Press("esc")
	b.Step("cordon worker-a1").Step("kubectl get no worker-a1").Shows("Ready,SchedulingDisabled", "after the plan")
	b.Press("esc").Step("describe pod db-0 -n bookings").Shows("Controlled By:").Press("esc")
	wantPlan(t, b.Step("get pdos").Shows(`did you mean "pods"`).Press("esc"), "cordon worker-a1")
}

func TestThePromptMovesByWords(t *testing.T) {
	b := open(t).Type(":cordon worker-a2").Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("b"), Alt: true})
	wantPlan(t, b.Type("worker-a1 ").Press("enter"), "cordon worker-a1 worker-a2")
}

func TestAFixKeepsEachVersionOfAFile(t *testing.T) {
	versions := 0
	parser := plan.Parser{Manifests: func(string, bool) (plan.Apply, error) {
		versions++
		return plan.Apply{Objects: []cluster.APIObject{boardtest.Node(fmt.Sprint("n", versions), "a")}}, nil
	}}
	b := boardtest.Start(t, app.Config{
		Cluster: flagship(t),
		Parser:  parser,
	}, 120, 40).Step("apply -f x.yaml").Step("apply -f x.yaml")
	before := b.State().Plan
	pane.SetPlanFromCommands(b, parser, append(before.Commands(), "wait"))
	if after := b.State().Plan; len(after) != 3 || !pane.SamePlan(after[:2], before) {
		t.Errorf("%+v became %+v", before, after)
	}
}

func TestOneKeyPutsAFixIntoThePlan(t *testing.T) {
	b := open(t).Press("l l l r").Shows("fix: ")
	wantVerdict(t, b, report.Unsafe)
	if verdict := b.Press("a").Shows("Cost: loses").State().Report().Verdict; verdict.Compare(report.Risky) > 0 {
		t.Fatalf("the fixed plan is %s\n%s", verdict, b.Text())
	}
	fixed := b.State().Plan.Commands()
	wantPlan(t, b.Press("z F enter"), fixed...)
}

func TestTimelineShowsEachMoment(t *testing.T) {
	b := open(t).Press("l r T").Shows("event 1 of").Lacks("cordoned ┓", "Terminating")
	b.Press("j j").Shows("Terminating", "DRY RUN")
	b.Press("G").Lacks("Terminating").Shows("29→2%")
	b.Press("esc").Shows(" SAFE ").Lacks("Timeline")
}

func TestTimelineShortensNamesAndKeepsTheEvent(t *testing.T) {
	const pool = "gke-production-europe-west1-default-pool-5f3a9c1e-"
	s := boardtest.With(cluster.Empty(), boardtest.Node(pool+"x7k2", "a"),
		boardtest.Pod("image-registry-operator-controller-manager-b8w4z", pool+"x7k2", 100))
	b := boardtest.Start(t, app.Config{Cluster: s}, 80, 24).Press("r 3 T")
	b.Shows("x7k2 --ignore-daemonsets --force", "x7k2 is cordoned", "image-registry-operator-… on gke-",
		"x7k2 is evicted")
}

func TestAKeyWaitsForTheResultThatItNeeds(t *testing.T) {
	burst := func(keys string) *boardtest.Board {
		b := open(t)
		for name := range strings.FieldsSeq(keys) {
			b.Post(boardtest.Key(name))
		}
		return b.Until("the end of its work", func() bool { return true })
	}
	for hurried, patient := range map[string]string{
		"r T": "r T", "r tab": "r tab", "r F": "r F", "r E": "r E", "r a": "r a", "r N": "r N", "r T T": "r T",
		// It is dropped if it turns out not to apply, or the user has gone on to something else.
		"l r a": "l r", "r a 2": "r 2", "r T esc r": "r", "T r": "r",
	} {
		if got, want := burst(hurried).Text(), open(t).Press(patient).Text(); got != want {
			t.Errorf("%q at once gives\n%s\nwant\n%s", hurried, got, want)
		}
	}
	burst("r tab t").Shows("▸ key")
}

func TestReportLeadsToAPod(t *testing.T) {
	b := open(t).Press("r G tab").Shows("0/7 nodes are available").Press("enter")
	if got := b.State().Selection; got.Node != "worker-a1" || got.Pod.Name != "db-0" {
		t.Fatalf("the selection is %+v", got)
	}
}

func TestExport(t *testing.T) {
	var copied, name, saved string
	var full error
	b := boardtest.Start(t, app.Config{
		Cluster: flagship(t),
		Copy:    func(text string) error { copied = text; return nil },
		Save:    func(n, content string) (string, error) { name, saved = n, content; return "/here/" + n, full },
	}, 80, 24)
	b.Press("l r").Step("wait").Press("E c").Shows("clipboard")
	again, err := plan.Parser{}.Runbook("copied", []byte(copied))
	waits := strings.Contains(copied, "kubectl rollout status")
	if err != nil || again[0].Command != "drain worker-a2 --ignore-daemonsets" || !waits {
		t.Fatalf("copied %q, which reads back as %v, %v", copied, again, err)
	}
	b.Press("m s").Shows("Saved /here/foredrain-plan.md")
	if name != "foredrain-plan.md" || !strings.Contains(saved, "| moved") {
		t.Fatalf("saved %s:\n%s", name, saved)
	}
	full = errors.New("the disk is full")
	b.Press("s").Shows("Not exported: the disk is full")
}

func TestSurveyBadgesAgreeWithEachDrain(t *testing.T) {
	b := open(t)
	for range b.State().Scene.Columns {
		node := b.State().Selection.Node
		badge, _ := b.State().Badges.For(node)
		verdict := report.Verdict(badge.Label)
		if badge.Label == "refused" {
			verdict = report.Unsafe
		}
		wantVerdict(t, b.Press("r"), verdict)
		if refused := b.State().Report().WithFlags != nil; refused != (badge.Label == "refused") {
			t.Errorf("the badge of %s reads %s\n%s", node, badge.Label, b.Text())
		}
		b.Press("esc l")
	}
	b.Shows("drain ✓ safe", "drain ✗ unsafe", "drain ✗ refused").Press("B").Lacks("✓", "✗")
}

func TestSurveyLeadsToAPreview(t *testing.T) {
	b := open(t).Press("W").Shows("Causes").Press("enter")
	wantVerdict(t, b, report.Unsafe)
	b.Press("esc W b f").Shows("losing each zone", "eu-west-1c").Press("enter")
	if steps := b.State().Plan; len(steps) != 1 || !strings.HasPrefix(steps[0].Command, "fail ") {
		t.Fatalf("the plan is %q", steps.Commands())
	}
}

func TestRollBecomesThePlan(t *testing.T) {
	b := boardtest.Start(t, app.Config{Cluster: boardtest.Generate(6, 5)}, 80, 24).Press("R").
		Shows("6 waves complete")
	b.Press("u").Shows("3 waves complete").Press("enter").Shows("DRY RUN")
	if script := strings.Join(b.State().Plan.Commands(), "\n"); strings.Count(script, "uncordon") < 3 {
		t.Fatalf("the plan is\n%s", script)
	}
}

func TestAuditLeadsToANode(t *testing.T) {
	b := open(t).Press("A").Shows("debug-shell").Press("enter").Lacks("settings that cause trouble later")
	if b.State().Selection.Node == "worker-a1" {
		t.Fatalf("the selection has not moved\n%s", b.Text())
	}
}
