package watch

import (
	"fmt"
	"slices"

	"github.com/foredrain/foredrain/internal/document"
	"github.com/foredrain/foredrain/internal/text"
)

// Badge is the state of the watch in a word.
func (s *Status) Badge() string {
	switch {
	case s.Ending == "":
		return "WATCHING"
	case s.Matched:
		return "MATCHED"
	default:
		return "DIFFERS"
	}
}

// Headline says which step is due or, once the watch is over, how it went.
func (s *Status) Headline() string {
	due := slices.IndexFunc(s.Steps, func(step Step) bool { return !step.Ended })
	switch {
	case s.Matched:
		return "it went as predicted"
	case s.Ending != "":
		return text.Count(len(s.Differences), "difference") + " from the prediction"
	case due < 0:
		return "the steps have ended; waiting for the pods to settle"
	case !s.Begun:
		return "waiting for " + s.Steps[due].Command
	default:
		return fmt.Sprintf("step %d of %d: %s", due+1, len(s.Steps), s.Steps[due].Command)
	}
}

// Timing gives the time spent, and the time left or predicted.
func (s *Status) Timing() string {
	if s.Ending != "" {
		return fmt.Sprintf("took %s, predicted %s", text.Seconds(s.Seconds), text.Seconds(s.PredictedSeconds))
	}
	if !s.Begun {
		return "predicted to take " + text.Seconds(s.PredictedSeconds)
	}
	return fmt.Sprintf("%s spent, about %s left", text.Seconds(s.Seconds), text.Seconds(s.SecondsLeft))
}

var earlyEndings = map[Ending]string{
	TimedOut:       "The watch timed out.",
	Interrupted:    "The watch was interrupted.",
	RecordingEnded: "The recording ended.",
}

// EarlyEnding says why the watch is over before the cluster has settled, or is "".
func (s *Status) EarlyEnding() string { return earlyEndings[s.Ending] }

// Write adds the summary of predicted against actual to a document.
func (s *Status) Write(d *document.Document) {
	style := document.BoldYellow
	if s.Matched {
		style = document.BoldGreen
	}
	d.Title(style, s.Badge(), s.Headline()+" ("+s.Timing()+")")
	if early := s.EarlyEnding(); early != "" {
		d.Paragraph(document.Plain, early)
	}
	var differences []string
	for _, difference := range s.Differences {
		differences = append(differences, difference.String())
	}
	d.Bullets("Not as predicted", differences)
	d.Bullets("Held up", s.Holds)
	s.writeSteps(d)
	s.writePods(d)
	if !d.Brief() {
		var events []string
		for _, event := range s.Events {
			events = append(events, event.When()+": "+event.Text)
		}
		d.Bullets("What happened", events)
	}
	source := document.Source{Name: s.Source.Name, Mode: s.Source.Mode, Rules: s.Source.Rules}
	d.Footer(fmt.Sprintf("Watched on %s. The predicted verdict was %s.", source, s.PredictedVerdict))
}

func (s *Status) writeSteps(d *document.Document) {
	table := document.Table{Margin: document.Indent, Columns: []document.Column{
		{Title: "Step", IsName: true},
		{Title: "Predicted", AlignRight: true},
		{Title: "Actual", AlignRight: true},
	}}
	for _, step := range s.Steps {
		actual := "not ended"
		if step.Ended {
			actual = text.Seconds(step.Seconds)
		}
		cells := []string{step.Command, text.Seconds(step.PredictedSeconds), actual}
		table.Rows = append(table.Rows, document.Row{Cells: cells})
	}
	d.Heading("Steps")
	d.Table(table)
}

func (s *Status) writePods(d *document.Document) {
	if len(s.Pods) == 0 {
		return
	}
	table := document.Table{
		Margin:  document.Indent,
		Columns: []document.Column{{Title: "Pod", IsName: true}, {Title: "Predicted"}, {Title: "Actual"}},
	}
	shown, hidden := document.Shorten(s.Pods, d.Limit(20))
	for _, pod := range shown {
		row := document.Row{Cells: []string{pod.Name, pod.Predicted, pod.Actual}}
		if pod.Differs {
			row.Style = document.BoldYellow
		} else if pod.OnAnotherNode() {
			row.Cells[2] += " (also possible)"
		}
		table.Rows = append(table.Rows, row)
	}
	d.Heading("Pods")
	d.Table(table)
	d.More(len(hidden), "pods")
}

// OnAnotherNode reports that the pod is Ready on another of the nodes that were possible.
func (p Pod) OnAnotherNode() bool { return p.Matched && p.Stage == Ready && p.Actual != p.Predicted }
