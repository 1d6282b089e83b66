package lab_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/foredrain/foredrain/internal/lab"
	"github.com/foredrain/foredrain/internal/testing/labtest"
)

// loadTasks loads a lab in which sampleManifest runs, and node3 is tainted. rest has its other keys.
func loadTasks(t *testing.T, rest string) *lab.Lab {
	dir := t.TempDir()
	const start = `version: 1
title: Cheats
setup: [label nodes node2 disk=ssd, "taint nodes node3 team:NoSchedule", apply -f web.yaml, wait]
`
	check(t, os.WriteFile(filepath.Join(dir, "lab.yaml"), []byte(start+rest), 0o644))
	check(t, os.WriteFile(filepath.Join(dir, "web.yaml"), []byte(sampleManifest), 0o644))
	folder, err := labtest.Catalog().Find(dir)
	check(t, err)
	l, err := folder.Load(lab.Offline())
	check(t, err)
	_, err = l.Verify(t.Context())
	check(t, err)
	return l
}

func task(checks, solution string) string {
	return fmt.Sprintf("  - {title: t, do: d, why: w, checks: [%s], solution: [%s]}\n", checks, solution)
}

func addToPods(field string) string {
	return fmt.Sprintf(`{edit: web.yaml, replace: "containers:", with: "%s\ncontainers:"}, apply -f web.yaml`, field)
}

func TestCheatsAreFoundOnlyWhereTheyPass(t *testing.T) {
	selects := task("{says: s, pods: web, fits: node2}", addToPods("nodeSelector: {disk: ssd}"))
	tolerates := task("{says: s, pods: web, fits: [node1, node2, node3]}", addToPods("tolerations: [{key: team}]"))
	const empty = "{says: s, pods: web, on: node2, count: 0}"
	for _, c := range []struct{ lab, want string }{
		{"tasks:\n" + selects, "task 1 also passes after: cordon node1 node3"},
		{"tasks:\n" + selects, "task 1 also passes after: taint nodes node1 closed:NoSchedule"},
		{"tasks:\n" + tolerates, "task 1 also passes after: taint nodes node3 team-"},
		{"tasks:\n" + task(empty, "drain node2"), "scale deployment/web --replicas 0"},
		{"checkNodes: true\ntasks:\n" + selects, ""},
		{"checkNodes: true\ntasks:\n" + tolerates, ""},
		{"always: {says: s, pods: web, count: 3}\ntasks:\n" + task(empty, "drain node2"), ""},
		// What a task asks for is no cheat.
		{"tasks:\n" + task("{says: s, pods: web, count: 0}", "scale deploy web --replicas=0"), ""},
	} {
		cheats, err := loadTasks(t, c.lab).Cheats(t.Context())
		check(t, err)
		if !strings.Contains(fmt.Sprint(cheats), c.want) || (len(cheats) == 0) != (c.want == "") {
			t.Errorf("got %v, want %q, for:\n%s", cheats, c.want, c.lab)
		}
	}
}

func TestATaskFailsIfItUndoesEarlierResults(t *testing.T) {
	l := loadTasks(t, "checkNodes: true\ntasks:\n"+
		task("{says: two pods, pods: web, count: 2, through: 2}", "scale deploy/web --replicas 2")+
		task("{says: closed, object: node/node1, has: {spec: {unschedulable: true}}}", "cordon node1")+
		task("{says: survives, pods: web, count: 4, state: running, after: drain node2}",
			"scale deploy/web --replicas 4, uncordon node1"))
	start, err := l.ClusterAfterTasks(t.Context(), 1)
	check(t, err)
	for step, want := range map[string]string{
		"wait":                          "[closed]",
		"label nodes node1 mine=yes":    "[closed]",
		"scale deploy/web --replicas 0": "[closed as before, two pods (no such pod)]",
		"cordon node2":                  "(node2 is cordoned)",
		"taint nodes node3 team-":       "(node3 does not have the taint team:NoSchedule)",
		"label nodes node1 disk=ssd":    "(node1 has the label disk=ssd)",
	} {
		s := labtest.After(t, l, start, "cordon node1", step)
		got := fmt.Sprint(l.Judge(l.Tasks[1], s))
		if !strings.Contains(got, want) || l.Passes(l.Tasks[1], s) != (want == "[closed]") {
			t.Errorf("after %s: got %s, want %s", step, got, want)
		}
	}
	stranded := labtest.After(t, l, start, "cordon node1")
	if got := fmt.Sprint(l.Judge(l.Tasks[2], stranded)); got != "[survives (1 on node1, 1 Pending)]" {
		t.Errorf("a check after a drain gives %s", got)
	}
}
