package preview

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/foredrain/foredrain/sched/report"
)

func impactLines(workloads []report.Impact, width, rows int) (lines []string) {
	var p Impact
	p.setReport(&report.Report{Impact: workloads})
	for _, line := range p.layOut(width, rows) {
		lines = append(lines, line.String())
	}
	return lines
}

func TestImpactSaysWhoSuffersAndForHowLong(t *testing.T) {
	got := impactLines([]report.Impact{
		{Workload: "a/StatefulSet/db", Replicas: 2, ReadyBefore: 2, ReadyLowest: 1, ReadyAfter: 1},
		{Workload: "a/Deployment/cache", Replicas: 1, ReadyBefore: 1, ReadyAfter: 1, DownSeconds: 50},
		{Workload: "a/Deployment/api", Replicas: 6, ReadyBefore: 6, ReadyLowest: 5, ReadyAfter: 6, DegradedSeconds: 12},
		{Workload: "a/Deployment/scaled-down", Replicas: 1, ReadyBefore: 3, ReadyLowest: 1, ReadyAfter: 1},
	}, 80, 3)
	want := []string{
		" impact     db 2→1 Ready, permanently    cache 1→0 Ready for 50 s",
		"            api 6→5 Ready for 12 s",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestACutImpactCountsTheRest(t *testing.T) {
	const total = 100
	workload := report.Impact{Workload: "a/Deployment/web", Replicas: 2, ReadyBefore: 2, ReadyLowest: 1, ReadyAfter: 2}
	for _, width := range []int{60, 80, 200} {
		lines := impactLines(slices.Repeat([]report.Impact{workload}, total), width, 2)
		all := strings.Join(lines, "\n")
		more := fmt.Sprintf("tab %d more", total-strings.Count(all, "web"))
		if len(lines) != 2 || !strings.HasSuffix(all, more) {
			t.Errorf("in %d columns, two lines should end with %q:\n%s", width, more, all)
		}
	}
}

func TestDurationDropsItsLimitWhereRoomIsShort(t *testing.T) {
	r := &report.Report{Seconds: 40, AtMostSeconds: 120}
	for width, want := range map[int]string{40: "about 40 s, at most 2 min", 10: "about 40 s"} {
		if got := durationText(r, width).String(); got != want {
			t.Errorf("in %d cells it reads %q, want %q", width, got, want)
		}
	}
}
