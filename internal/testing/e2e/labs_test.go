//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/lab"
	"github.com/foredrain/foredrain/internal/lab/lesson"
	"github.com/foredrain/foredrain/internal/lab/script"
	"github.com/foredrain/foredrain/internal/lab/witness"
	"github.com/foredrain/foredrain/internal/testing/labtest"
)

var thoroughLabs = flag.Bool("labs.thorough", false,
	"also try every wrong answer, run every script twice, and carry out what each question only supposes")

var onlySampleLabs = flag.Bool("labs.sample", false, "take only the sampleLabs, as CI does")

// Between them, these labs have every kind of command.
var sampleLabs = []string{"selectors", "node-dies", "priority", "another-scheduler", "storage-classes"}

func TestLabs(t *testing.T) {
	t.Parallel()
	runOnMinikube(t, "guards", minikube.tryGuards)
	for _, folder := range labtest.Catalog() {
		if *onlySampleLabs && !slices.Contains(sampleLabs, folder.Name) {
			continue
		}
		runOnMinikube(t, folder.Name, func(m minikube) { m.takeLab(folder) })
		if *thoroughLabs {
			tryHypotheticals(t, folder)
		}
	}
}

// runOnMinikube runs a parallel subtest on a cluster of its own.
func runOnMinikube(t *testing.T, name string, test func(minikube)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(borrowMinikube(t))
	})
}

// learner is somebody who takes a lab on a real cluster.
type learner struct {
	minikube
	script.Target
	// dir has the lab's manifests.
	dir string
}

// scriptRuns says how often to run a lab's setup and cleanup. A second run shows that they are idempotent.
func scriptRuns(folder lab.Folder) int {
	if *thoroughLabs || slices.Contains(sampleLabs, folder.Name) {
		return 2
	}
	return 1
}

func (m minikube) setUp(folder lab.Folder) learner {
	setup := m.lab(0, "setup", folder.Name).Stdout
	m.sh(strings.Repeat(setup, scriptRuns(folder)))
	m.Settle()
	s := m.snapshot()
	l, err := folder.Load(lab.SiteOf(s))
	Check(m.t, err)
	if l.SchedulerConfig.Value != "" {
		m.runScheduler(l.Namespace())
	}
	return learner{
		minikube: m,
		Target:   script.Target{Lab: l, Cluster: s, Context: "minikube"},
		dir:      filepath.Join(m.state, "foredrain", "labs", folder.Name, "live"),
	}
}

func (m minikube) cleanUp(folder lab.Folder, clean string) {
	cleanup := m.lab(0, "cleanup", folder.Name).Stdout
	m.sh(strings.Repeat(cleanup, scriptRuns(folder)))
	m.Settle()
	if left := m.inventory(); left != clean {
		m.t.Fatalf("after this cleanup:\n%s\nthe cluster has:\n%s\nand not:\n%s", cleanup, left, clean)
	}
}

func (m minikube) takeLab(folder lab.Folder) {
	defer m.cleanUp(folder, m.inventory())
	l := m.setUp(folder)
	m.lab(3, "check", folder.Name)
	offline := offlineKeys(m.t, folder)
	firstMistake := slices.IndexFunc(l.Lab.Tasks, func(task *lab.Task) bool { return len(task.Wrong) > 0 })
	for i, task := range l.Lab.Tasks {
		start := l.expectUnsolved(i)
		key := l.predict(task, start, offline[i])
		if !task.Acts() {
			continue
		}
		for _, mistake := range task.Wrong {
			if i == firstMistake || *thoroughLabs {
				l.makeAndUndoMistake(i, mistake)
			}
		}
		end := l.solve(task)
		if task.Predict != nil && slices.Equal(task.Predict.After, task.Solution) {
			l.expectKey(task, key, start, end)
		}
	}
	m.lab(0, "check", folder.Name)
}

// expectUnsolved checks that neither this task nor a later one counts as solved, and returns the cluster.
func (l learner) expectUnsolved(task int) *cluster.Snapshot {
	l.t.Helper()
	s := l.snapshot()
	if reached := l.Lab.Reached(s); reached > task {
		l.t.Fatalf("the checks of task %d hold before task %d is solved", reached, task+1)
	}
	return s
}

func offlineKeys(t testing.TB, folder lab.Folder) []lab.Key {
	l, err := folder.Load(lab.Offline())
	Check(t, err)
	keys, err := l.Verify(t.Context())
	Check(t, err)
	return keys
}

// predict returns the answer to a task's question on the live cluster. It must match the
// offline answer, for which the explanation is written.
func (l learner) predict(task *lab.Task, s *cluster.Snapshot, offline lab.Key) lab.Key {
	p := task.Predict
	if p == nil {
		return nil
	}
	key, err := l.Lab.Solve(l.t.Context(), p, s)
	Check(l.t, err)
	// System pods can break a tie, so the live answer may name only some of the offline answer's nodes.
	narrower := p.Where != nil && !slices.ContainsFunc(p.Texts(key), func(node string) bool {
		return !slices.Contains(p.Texts(offline), node)
	})
	if !slices.Equal(key, offline) && !narrower {
		l.t.Errorf("%s: the answer is %q live, and %q offline", task.Title, p.Texts(key), p.Texts(offline))
	}
	return key
}

func (l learner) expectKey(task *lab.Task, key lab.Key, before, after *cluster.Snapshot) {
	l.t.Helper()
	p := task.Predict
	happened := p.KeyFor(before, after)
	if !slices.Equal(key, happened) {
		l.t.Errorf("%s: the lab says %q, but really it is %q", task.Title, p.Texts(key), p.Texts(happened))
	}
}

// solve carries out a task's solution, and checks that what happens is what the learner's preview showed.
func (l learner) solve(task *lab.Task) (end *cluster.Snapshot) {
	observer := witness.New(l.Lab, l.snapshot())
	if p := task.Predict; p != nil && p.Which != nil && p.Which.Will == lab.Start {
		Check(l.t, l.AwaitBackoffs(l.t.Context())) // A learner takes at least that long to read the question.
	}
	l.do(task.Solution, false)
	Eventually(l.t, func() error {
		end = l.snapshot()
		if l.Lab.Passes(task, end) {
			return nil
		}
		return fmt.Errorf("%s: after the solution, the checks are %+v", task.Title, l.Lab.Judge(task, end))
	})
	observer.See(l.t.Context(), time.Time{}, end)
	observer.See(l.t.Context(), time.Now(), end)
	seen := observer.Comparison()
	if seen == nil || slices.ContainsFunc(seen.Rows, func(row lesson.Row) bool { return row.Match == lesson.Differs }) {
		l.t.Errorf("%s: the preview beside what happened is %+v", task.Title, seen)
	}
	return end
}

// tryHypotheticals sets the lab up anew for each question that asks about steps other than the solution.
func tryHypotheticals(t *testing.T, folder lab.Folder) {
	offline, err := folder.Load(lab.Offline())
	Check(t, err)
	keys := offlineKeys(t, folder)
	for i, task := range offline.Tasks {
		if task.Predict == nil || slices.Equal(task.Predict.After, task.Solution) {
			continue
		}
		runOnMinikube(t, fmt.Sprint(folder.Name, "-question-", i+1), func(m minikube) {
			defer m.cleanUp(folder, m.inventory())
			l := m.setUp(folder)
			for _, earlier := range l.Lab.Tasks[:i] {
				if earlier.Acts() {
					l.solve(earlier)
				}
			}
			before := l.snapshot()
			task := l.Lab.Tasks[i]
			key := l.predict(task, before, keys[i])
			l.do(task.Predict.After, true)
			Check(m.t, l.StartScheduler(m.t.Context())) // This renews the messages of Pending pods.
			l.Settle()
			l.expectKey(task, key, before, l.snapshot())
		})
	}
}

// tryGuards checks what a setup refuses, and that a cleanup also undoes a learner's own changes.
func (m minikube) tryGuards() {
	says := func(result Result, want string) {
		m.t.Helper()
		if !strings.Contains(result.Stderr, want) {
			m.t.Errorf("%q does not say %q", result.Stderr, want)
		}
	}
	says(m.lab(1, "check", "spread"), "foredrain lab setup spread")
	m.Kubectl("label", "nodes", "--all", "minikube.k8s.io/name-")
	says(m.lab(1, "setup", "spread"), "--any-cluster")
	m.lab(0, "setup", "spread", "--any-cluster")
	m.Kubectl("label", "nodes", "--all", "minikube.k8s.io/name=minikube", "topology.kubernetes.io/zone=home")

	clean := m.inventory()
	m.sh(m.lab(0, "setup", "spread").Stdout)
	says(m.lab(1, "setup", "budgets"), "foredrain lab cleanup spread")
	m.sh(`kubectl label node minikube-m02 mine=yes; kubectl taint node minikube-m02 mine:NoSchedule
		kubectl drain minikube --ignore-daemonsets --force --pod-selector integration-test`)
	folder, err := labtest.Catalog().Find("spread")
	Check(m.t, err)
	m.cleanUp(folder, clean)
	m.Kubectl("label", "nodes", "--all", "topology.kubernetes.io/zone-")
}

// do carries out moves as a learner would, and returns once the cluster has settled.
func (l learner) do(moves lab.Moves, mayFail bool) {
	l.t.Helper()
	for _, move := range moves {
		for name, content := range move.Files {
			Check(l.t, os.WriteFile(filepath.Join(l.dir, name), []byte(content), 0o600))
		}
		if move.Edit != "" {
			continue
		}
		for _, words := range l.Spell(move.Step) {
			result := l.shellIn(l.dir, script.Command(words...))
			if result.Exit != 0 && !mayFail && !strings.Contains(result.Stderr, "global timeout reached") {
				l.t.Fatalf("%v fails:\n%s", words, result.Stderr)
			}
		}
		l.Settle()
	}
}

func (l learner) makeAndUndoMistake(task int, mistake *lab.Mistake) {
	l.do(mistake.Steps, true)
	l.expectUnsolved(task)
	l.do(mistake.Undo, false)
}
