package conformance

import (
	"path/filepath"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/foredrain/foredrain/internal/testing/conformance/scenario"
	"github.com/foredrain/foredrain/sched/report"
)

// testdata holds real runs. To record them again, see docs/testing.md.
var releases = []string{"1.30.3", "1.31.4", "1.32.3", "1.33.4", "1.34.3", "1.35.12", "1.36.8", "1.37.2"}

func recorded(t *testing.T, release, name string) *Recording {
	t.Helper()
	recording, err := Open(filepath.Join("testdata", release, name+".json.gz"))
	if err != nil {
		t.Fatal(err)
	}
	return recording
}

func TestEachReleaseIsSimulatedByItsOwnRules(t *testing.T) {
	for _, probe := range scenario.Probes() {
		t.Run(probe.Name(), func(t *testing.T) {
			tellsApart := false
			for i, release := range releases {
				if int(version.MustParse(release).Minor()) < probe.Since {
					continue
				}
				recording := recorded(t, release, probe.Name())
				if !recording.Scenario.Equal(probe) {
					t.Fatalf("the probe has changed since it was recorded on %s", release)
				}
				if disagreement := Compare(t.Context(), recording); disagreement != nil {
					t.Errorf("%s: %s", release, disagreement)
				}
				recording.Version = releases[max(0, i-1)]
				tellsApart = tellsApart || Compare(t.Context(), recording) != nil
			}
			if !tellsApart {
				t.Error("every release passes for the one before it, so the probe shows nothing")
			}
		})
	}
}

// The numbered recordings are of random plans, most of which once showed a fault.
func TestKeptPlansAgree(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*/[0-9]*.json.gz")
	if len(paths) == 0 {
		t.Fatal("no plan is kept")
	}
	for _, path := range paths {
		recording, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		if disagreement := Compare(t.Context(), recording); disagreement != nil {
			t.Errorf("%s: %s", path, disagreement)
		}
	}
}

// The comparison is only worth anything if it rejects what did not happen.
func TestAFalsifiedRecordingIsRejected(t *testing.T) {
	const release, seed = "1.34.3", "1"
	if disagreement := Compare(t.Context(), recorded(t, release, seed)); disagreement != nil {
		t.Fatal(disagreement)
	}
	for _, test := range []struct {
		name    string
		want    Topic
		falsify func(*Recording)
	}{
		{"a worse node", AboutChoices, func(r *Recording) {
			event := scoredBinding(r)
			event.Node = worstNode(event)
		}},
		{"a score", AboutChoices, func(r *Recording) {
			event := scoredBinding(r)
			event.Scores[event.Node]["NodeResourcesFit"]++
		}},
		{"a feasible node", AboutChoices, func(r *Recording) {
			event := scoredBinding(r)
			delete(event.Scores, worstNode(event))
		}},
		{"a missing binding", AboutChoices, func(r *Recording) {
			r.Opening.Events = r.Opening.Events[:len(r.Opening.Events)-1]
		}},
		{"an extra binding", AboutChoices, func(r *Recording) {
			r.Opening.Events = append(r.Opening.Events, *scoredBinding(r))
		}},
		{"an outcome", AboutOutcomes, func(r *Recording) {
			r.Steps[0].Outcome = report.Refused
		}},
		{"a pod's node", AboutState, func(r *Recording) {
			podAtTheEnd(r, corev1.PodRunning).Spec.NodeName = "elsewhere"
		}},
		{"a message", AboutMessages, func(r *Recording) {
			podAtTheEnd(r, corev1.PodPending).Status.Conditions[0].Message += "."
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			recording := recorded(t, release, seed)
			test.falsify(recording)
			wantDisagreement(t, Compare(t.Context(), recording), test.want)
		})
	}
}

func wantDisagreement(t *testing.T, got *Disagreement, want Topic) {
	t.Helper()
	if got == nil || got.Topic != want {
		t.Errorf("want a disagreement about the %s, got %v", want, got)
	}
}

// scoredBinding returns a binding for which the scheduler had a better and a worse node.
func scoredBinding(r *Recording) *Event {
	i := slices.IndexFunc(r.Opening.Events, func(event Event) bool { return worstNode(&event) != event.Node })
	return &r.Opening.Events[i]
}

func worstNode(event *Event) string {
	total := func(node string) (sum int64) {
		for _, score := range event.Scores[node] {
			sum += score
		}
		return sum
	}
	worst := event.Node
	for node := range event.Scores {
		if total(node) < total(worst) {
			worst = node
		}
	}
	return worst
}

func podAtTheEnd(r *Recording, phase corev1.PodPhase) *corev1.Pod {
	for _, object := range r.Steps[len(r.Steps)-1].After {
		if pod, ok := object.(*corev1.Pod); ok && pod.Status.Phase == phase {
			return pod
		}
	}
	return nil
}
