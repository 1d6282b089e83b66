package lab_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/foredrain/foredrain/internal/lab"
	"github.com/foredrain/foredrain/internal/testing/labtest"
)

// sampleLab is a small valid lab that the tests below vary.
const sampleLab = `version: 1
title: Closed for repairs
setup:
  - apply -f web.yaml
tasks:
  - title: Empty a node
    predict:
      ask: How many are Pending?
      howMany: {pods: web, state: pending, upTo: 3}
    do: Drain ${node2}.
    checks:
      - says: it has no web pod
        pods: web
        on: ${node2}
        count: 0
    solution: drain ${node2}
    wrong:
      - steps: cordon ${node2}
    why: There is room.
`

const sampleManifest = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: "${image}", resources: {requests: {cpu: "${cpu 20%}"}}}]
`

// loadSample applies change to the sample's two files, saves them and loads them.
func loadSample(t *testing.T, change func(string) string) (*lab.Lab, error) {
	dir := filepath.Join(t.TempDir(), "07 My Lab")
	check(t, os.Mkdir(dir, 0o755))
	check(t, os.WriteFile(filepath.Join(dir, "lab.yaml"), []byte(change(sampleLab)), 0o644))
	check(t, os.WriteFile(filepath.Join(dir, "web.yaml"), []byte(change(sampleManifest)), 0o644))
	folder, err := labtest.Catalog().Find(dir)
	check(t, err)
	return folder.Load(lab.Offline())
}

func TestEncodingAndQuotingDoNotChangeALab(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"plain":           func(s string) string { return s },
		"CRLF and BOM":    func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"no-break spaces": func(s string) string { return strings.ReplaceAll(s, ": ", ":\u00a0") },
		"quoted numbers":  strings.NewReplacer("version: 1", `version: "1"`, "upTo: 3", `upTo: "3"`).Replace,
		"UTF-16": func(s string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return encoded
		},
	} {
		l, err := loadSample(t, save)
		check(t, err)
		if got := answersOf(t, l); got != "my-lab\n  Empty a node [none]\n" {
			t.Errorf("%s: the answers are %q", name, got)
		}
		if manifest := l.Files["web.yaml"]; !strings.Contains(manifest, `cpu: "800m"`) {
			t.Errorf("%s: the manifest is %s", name, manifest)
		}
	}
}

func TestAMistakeNamesItsFileAndLine(t *testing.T) {
	for _, c := range []struct{ replace, with, want string }{
		{"version: 1", "version: 2\nnovelty: yes", "lab.yaml: line 1: this foredrain reads labs of version 1, not 2"},
		{"title: Closed for repairs\n", "", `lab.yaml: line 1: "title" is missing`},
		{"    checks:", "    check:", `lab.yaml: line 11: unknown key "check"; did you mean "checks"?`},
		{"    why: There is room.", "    why: a\n    why: b", `lab.yaml: line 20: "why" is given twice`},
		{"why: There is room.", "why: Note: there is room.", "lab.yaml: line 19: not valid YAML"},
		{"    why:", "    hints:\n      - Note: press r\n    why:", "lab.yaml: line 20: expected one value here"},
		{"    do: Drain", "\tdo: Drain", "indent with spaces, not tabs"},
		{"count: 0", "count: none", `lab.yaml: line 15: expected a count such as 2, 2+ or 1-3, not "none"`},
		{"state: pending", "state: waiting", "lab.yaml: line 9: expected one of [running pending terminating]"},
		{"upTo: 3", "upTo: 30", "lab.yaml: line 8: a prediction takes from two to nine choices"},
		{"upTo: 3}", "upTo: 3}\n      where: web", "lab.yaml: line 8: a prediction needs one of"},
		{"on: ${node2}", "on: ${node4}", "lab.yaml: line 14: unknown variable ${node4}"},
		{"on: ${node2}", "on: worker", `lab.yaml: line 12: the lab has no node "worker"`},
		{
			"on: ${node2}",
			"has: {spec: {nodename: a}}",
			`lab.yaml: line 14: this is not part of a Pod: unknown field "spec.nodename"`,
		},
		{
			"on: ${node2}",
			"has: [{spec: {nodeName: a}}, {spec: {nodename: a}}]",
			`lab.yaml: line 14: this is not part of a Pod: unknown field "spec.nodename"`,
		},
		{"on: ${node2}", "has: []", "lab.yaml: line 14: expected part of an object"},
		{"on: ${node2}", "has: [{}]", "lab.yaml: line 14: expected part of an object"},
		{
			"        pods: web\n",
			"        object: pvc\n",
			"lab.yaml: line 12: state, on, message, fits, prefers, spreadBy and nodes are only for pods",
		},
		{"count: 0", "through: last", `lab.yaml: line 15: expected the number of a task, or end, not "last"`},
		{"count: 0", "through: 2", "lab.yaml: line 12: through must be end, or a task's number from 1 to 1"},
		{"upTo: 3}", "upTo: 3, through: end}", "lab.yaml: line 9: after and through are not for the checks in"},
		{"count: 0", "after: drian node1", `lab.yaml: line 15: unknown step "drian"`},
		{"    solution: drain ${node2}\n", "", `lab.yaml: line 6: "solution" is missing`},
		{"solution: drain", "solution: drian", `lab.yaml: line 16: unknown step "drian"; did you mean "drain"?`},
		{
			"solution: drain ${node2}",
			"solution: {edit: web.yaml, replace: web}",
			`lab.yaml: line 16: "web" must be in web.yaml once, but is there 4 times`,
		},
		{"-f web.yaml", "-f wbe.yaml", `lab.yaml: line 4: the lab has no file "wbe.yaml"; did you mean "web.yaml"?`},
		{"-f web.yaml", "-f ../web.yaml", `lab.yaml: line 4: the lab has no file "../web.yaml"`},
		{"apply -f web.yaml", "delete pod web", "lab.yaml: line 4: a setup must be safe to run twice"},
		{"replicas: 3", "replica: 3", "lab.yaml: line 4: web.yaml: line "},
		{"20%", "a fifth", `web.yaml: line 10: expected a share of a node, such as 40%, not "a fifth"`},
		{
			"{name: web}",
			"{name: web, namespace: default}",
			"lab.yaml: line 4: Deployment default/web is outside the lab",
		},
		{
			"solution: drain ${node2}",
			"solution: scale deploy/coredns -n kube-system --replicas 0",
			"Deployment kube-system/coredns is outside the lab",
		},
		{
			"solution: drain ${node2}",
			"solution: delete namespace kube-system",
			"Namespace kube-system is outside the lab",
		},
		{"solution: drain ${node2}", "solution: delete pods --all -n kube-system", "is outside the lab"},
		{
			"apiVersion: apps/v1",
			"{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}}\n---\napiVersion: apps/v1",
			`priorityclass/high is cluster-wide, so its name must start with "lab-"`,
		},
		// Only a simulation shows the rest.
		{"count: 0", "count: 1", "lab.yaml: line 6: this task's checks already hold before task 1"},
		{"count: 0", "count: 2", `lab.yaml: line 12: "it has no web pod (`},
		{
			"steps: cordon ${node2}",
			"steps: taint nodes ${node2} a:NoExecute",
			"lab.yaml: line 18: this wrong answer passes the checks of task 1",
		},
		{"steps: cordon ${node2}", "steps: cordon node9", "lab.yaml: line 18: "},
		{"state: pending, upTo: 3", "upTo: 2", "lab.yaml: line 8: none of the choices comes true"},
	} {
		l, err := loadSample(t, func(s string) string { return strings.Replace(s, c.replace, c.with, 1) })
		if err == nil {
			_, err = l.Verify(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %s", c.with, err, c.want)
		}
	}
}

func TestAliasExpansionIsLimited(t *testing.T) {
	many := func(alias string) string { return strings.Repeat(", "+alias, 100) }
	nodes := "[&n a" + many("*n") + "]"
	checks := "[&c {on: " + nodes + "}" + many("*c") + "]"
	tasks := "[&t {title: t, why: w, checks: " + checks + "}" + many("*t") + "]"
	_, err := loadSample(t, func(string) string { return "version: 1\ntitle: t\ntasks: " + tasks })
	if err == nil || !strings.Contains(err.Error(), "up to 100,000 values") {
		t.Errorf("got %v", err)
	}
}

func TestALabsFilesAreLimited(t *testing.T) {
	_, err := loadSample(t, func(file string) string { return file + strings.Repeat("\n", 1<<20) })
	if err == nil || !strings.Contains(err.Error(), "may hold up to 1Mi") {
		t.Errorf("with a large file, got %v", err)
	}
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "lab.yaml"), []byte(sampleLab), 0o644))
	for i := range 200 {
		check(t, os.WriteFile(filepath.Join(dir, strconv.Itoa(i)+".yaml"), nil, 0o644))
	}
	folder, err := labtest.Catalog().Find(dir)
	check(t, err)
	if _, err := folder.Load(lab.Offline()); err == nil || !strings.Contains(err.Error(), "up to 200 files") {
		t.Errorf("with many files, got %v", err)
	}
}
