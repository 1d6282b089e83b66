package app_test

import (
	"slices"
	"testing"
	"time"

	"github.com/foredrain/foredrain/sched/report"
)

// blockAPI is harmless itself, and leaves no pod of api that can be evicted.
const blockAPI = `patch pdb api -n bookings --type merge -p '{"spec":{"minAvailable":null,"maxUnavailable":0}}'`

func TestAdviceIsAboutThePreview(t *testing.T) {
	b := open(t).Resize(200, 50)
	b.Press("A").Lacks("after the plan", "bookings/api").Press("esc")
	b.Step(blockAPI).Press("A").Shows("after the plan", "bookings/api").Press("esc")
	b.Press("R").Shows("after the plan", "Stuck at wave 1").Press("esc")
	b.Press("W").Shows("Each previewed alone, after the plan", "bookings/api").Press("enter")
	if steps := b.State().Plan.Commands(); len(steps) != 3 || !slices.Contains(steps, "wait") {
		t.Errorf("the survey's drain makes the plan %q", steps)
	}
}

func TestBadgesAreAboutThePreview(t *testing.T) {
	b := open(t).Press("l")
	wantBadge := func(want string) {
		t.Helper()
		if badge, _ := b.State().Badges.For("worker-a2"); badge.Label != want {
			t.Errorf("the badge is %+v, want %q", badge, want)
		}
	}
	wantBadge("safe")
	b.Step(blockAPI).Wait(3 * time.Second).Shows("then drain ✗ unsafe")
	wantBadge("unsafe")
	if verdict := b.Press("r").State().Report().Verdict; verdict != report.Unsafe {
		t.Errorf("the drain is %s", verdict)
	}
	b.Wait(3 * time.Second).Lacks("✓").Press("esc")
	wantBadge("safe")

	b.Press("r").Wait(3*time.Second).Shows("worker-b2✗", "control-1✓")
	wantBadge("") // it is drained already
}
