// Package conformance checks the simulator against a real control plane. A Recorder carries a
// scenario out for real. Compare then simulates it, with races and ties decided as they really
// went, and demands the same cluster after every step and a verdict that fits what happened.
package conformance

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/testing/conformance/scenario"
	"github.com/foredrain/foredrain/sched/report"
)

// Recording is what a real control plane did with a scenario. It does not
// depend on the simulator, so it can be compared again after every change.
type Recording struct {
	// Version is the API server's.
	Version  string
	Scenario scenario.Scenario
	// Unplaced is the cluster before its scheduler first ran, and Opening how
	// it settled from there. The plan starts from Opening.After.
	Unplaced scenario.Objects
	Opening  RealStep
	// Steps has an entry for each of the scenario's.
	Steps []RealStep
	// Disturbances says why each earlier run of the scenario was thrown away.
	Disturbances []string `json:",omitempty"`
}

// RealStep is how one step went.
type RealStep struct {
	Outcome report.Outcome
	// Output is all that kubectl printed.
	Output string
	Events []Event
	// After is the cluster once the step had settled.
	After scenario.Objects
}

// Pending counts the pods that the step left without a node.
func (s RealStep) Pending() int {
	count := 0
	for _, object := range s.After {
		if pod, ok := object.(*corev1.Pod); ok && pod.Spec.NodeName == "" {
			count++
		}
	}
	return count
}

var notFound = regexp.MustCompile(`^Error from server \(NotFound\): (\S+) "([^"]+)" not found`)

// missingObject returns the kind and name of the object that kubectl could not find,
// if the step failed for that reason before it did anything.
func (s RealStep) missingObject() (cluster.Ref, bool) {
	match := notFound.FindStringSubmatch(s.Output)
	if match == nil || s.Outcome != report.Refused {
		return cluster.Ref{}, false
	}
	kind, known := cluster.ParseKind(match[1])
	return cluster.NewRef(kind, "", match[2]), known
}

// EventType says what happened in an Event.
type EventType string

// The types of event.
const (
	Left      EventType = "left"
	Bound     EventType = "bound"
	Preempted EventType = "preempted"
	// Gone is a pod's removal from its node, some time before the scheduler's next decision.
	Gone EventType = "gone"
	// Deferred is the next attempt for a pod that was passed over while its claim was being allocated for another.
	Deferred EventType = "deferred"
)

// Event is a choice that the real cluster made: a pod left Node, was bound to
// it, or preempted others there.
type Event struct {
	Type EventType
	Pod  cluster.Key
	// Class is the same for pods that are interchangeable.
	Class string
	Node  string
	// Scores has each plugin's weighted score for each node, where the
	// scheduler had several to choose from.
	Scores map[string]map[string]int64 `json:",omitempty"`
	// Retried is set if an earlier attempt to schedule the pod had failed.
	Retried bool `json:",omitempty"`
	// Remaining is how many pods of a Gone pod's class its node still had at that next decision.
	Remaining int `json:",omitempty"`
	// Started is the start time that a bound pod got from its kubelet.
	Started time.Time `json:",omitzero"`
}

// Save writes the recording as compressed JSON.
func (r *Recording) Save(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path + ".part")
	if err != nil {
		return err
	}
	compressed := gzip.NewWriter(file)
	if err := errors.Join(json.NewEncoder(compressed).Encode(r), compressed.Close(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Open reads what Save wrote.
func Open(path string) (*Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	recording := &Recording{}
	compressed, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(compressed).Decode(recording)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w; delete it to have it recorded again", path, err)
	}
	return recording, nil
}
