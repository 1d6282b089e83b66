package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/foredrain/foredrain/internal/testing/conformance"
)

// tally counts what was compared.
type tally struct {
	plans int
	// These hold the names of scenarios.
	disagreeing, falseSafe, falseUnsafe, repeated, unrecorded []string

	counts map[string]map[string]int
}

func (t *tally) count(heading, what string) {
	if t.counts == nil {
		t.counts = map[string]map[string]int{}
	}
	if t.counts[heading] == nil {
		t.counts[heading] = map[string]int{}
	}
	t.counts[heading][what]++
}

func (t *tally) add(recording *conformance.Recording, agrees bool) {
	t.plans++
	if !agrees {
		t.disagreeing = append(t.disagreeing, recording.Scenario.Name())
	}
	if len(recording.Disturbances) > 0 {
		t.repeated = append(t.repeated, recording.Scenario.Name())
	}
	for i, step := range recording.Steps {
		t.count("steps", recording.Scenario.Steps[i].Args[0])
		t.count("outcomes", string(step.Outcome))
	}
	for _, step := range append(slices.Clone(recording.Steps), recording.Opening) {
		for _, event := range step.Events {
			t.count("pods", string(event.Type))
		}
		for range step.Pending() {
			t.count("pods", "pending")
		}
	}
}

func (t *tally) addJudgement(name string, judgement conformance.Judgement) {
	t.count("previews", string(judgement.Preview))
	if judgement.FalseSafe() {
		t.falseSafe = append(t.falseSafe, name)
	}
	if judgement.FalseUnsafe() {
		t.falseUnsafe = append(t.falseUnsafe, name)
	}
}

func (t *tally) print(w io.Writer, version string) {
	fmt.Fprintf(w, "Kubernetes %s: %d of %d plans agree\n", version, t.plans-len(t.disagreeing), t.plans)
	fmt.Fprintf(w, "  false safe: %d %v\n", len(t.falseSafe), t.falseSafe)
	fmt.Fprintf(w, "  false unsafe: %d %v\n", len(t.falseUnsafe), t.falseUnsafe)
	fmt.Fprintf(w, "  run again after a disturbance: %d %v\n", len(t.repeated), t.repeated)
	for _, heading := range slices.Sorted(maps.Keys(t.counts)) {
		var parts []string
		for _, what := range slices.Sorted(maps.Keys(t.counts[heading])) {
			parts = append(parts, fmt.Sprint(t.counts[heading][what], " ", what))
		}
		fmt.Fprintf(w, "  %s: %s\n", heading, strings.Join(parts, ", "))
	}
}

func (t *tally) err() error {
	var errs []error
	if len(t.disagreeing) > 0 {
		errs = append(errs, fmt.Errorf("the simulator disagrees on %s", strings.Join(t.disagreeing, ",")))
	}
	if len(t.unrecorded) > 0 {
		errs = append(errs, fmt.Errorf("could not record %s; run them again", strings.Join(t.unrecorded, ",")))
	} else if t.plans == 0 {
		errs = append(errs, errors.New("none of these scenarios is recorded; run without -offline"))
	}
	return errors.Join(errs...)
}
