package demo

import (
	"slices"
	"strings"
	"testing"

	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

// A visitor may follow a hint at any moment of the replay.
func TestDiscoveriesHoldAtEveryMoment(t *testing.T) {
	has := func(r *report.Report, name string, fate report.Fate) bool {
		return slices.ContainsFunc(r.Pods, func(p report.Pod) bool {
			return strings.HasPrefix(p.Name, name) && p.Fate == fate
		})
	}
	shows := map[string]func(*report.Report) bool{
		"a safe drain": func(r *report.Report) bool {
			return r.Verdict == report.Safe && has(r, "api-", report.Moved)
		},
		"a drain that a PDB blocks": func(r *report.Report) bool { return has(r, "payments-", report.Blocked) },
		"a pod tied to its zone":    func(r *report.Report) bool { return has(r, "db-0", report.Pending) },
		"a preemption": func(r *report.Report) bool {
			isVictim := func(p report.Pod) bool { return p.From == "worker-b2" }
			return has(r, "db-1", report.Moved) && slices.ContainsFunc(r.Pods, isVictim)
		},
	}
	flagship := Fixtures()[0]
	for moment, snapshot := range moments(t, flagship.Name) {
		for _, discovery := range flagship.Discoveries {
			steps, err := plan.Parser{}.Lines("drain " + discovery.Node + " --ignore-daemonsets")
			if err != nil {
				t.Fatal(err)
			}
			result, err := sched.Simulate(t.Context(), snapshot, steps, sched.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if !shows[discovery.Shows](result.Report) {
				t.Errorf("at moment %d, draining %s is %s, and does not show %s",
					moment, discovery.Node, result.Report.Verdict, discovery.Shows)
			}
		}
	}
}
