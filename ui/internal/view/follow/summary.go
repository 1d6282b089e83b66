package follow

import (
	"github.com/foredrain/foredrain/internal/document"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/internal/watch"
	"github.com/foredrain/foredrain/themes"
	"github.com/foredrain/foredrain/ui/internal/pane"
	"github.com/foredrain/foredrain/ui/internal/widget/draw"
	"github.com/foredrain/foredrain/ui/internal/widget/page"
)

// Summary is the page of predicted against actual.
type Summary struct {
	page.Page[*watch.Status]
	banner *Banner
}

func newSummary(banner *Banner) *Summary {
	return &Summary{Page: page.New[*watch.Status](banner.Board, page.Wide, ""), banner: banner}
}

// Name implements pane.Pane.
func (*Summary) Name() string { return "Watch" }

// Keys implements pane.Pane.
func (s *Summary) Keys() []pane.Key {
	return append(s.Page.Keys(),
		pane.Bind("s", "save the summary as Markdown", s.save).When(s.banner.options.Save != nil).Hinted(8, "save"),
		pane.Bind("x", "stop watching", s.banner.stop).Hinted(9, "stop watching"),
	)
}

func (s *Summary) save() {
	status := s.banner.status()
	s.Go(func() func() {
		markdown := document.New(document.Options{Markdown: true})
		status.Write(markdown)
		path, err := s.banner.options.Save("foredrain-watch.md", markdown.String())
		if err != nil {
			return func() { s.ShowMessage(themes.Unsafe, "Not saved: "+err.Error()) }
		}
		return func() { s.ShowMessage(themes.Safe, "Saved "+path) }
	})
}

// Resize implements pane.Pane.
func (s *Summary) Resize(size pane.Size) { s.Show(size, s.banner.status(), writeSummary) }

func writeSummary(d *page.Doc, status *watch.Status) {
	d.Title = title(status)
	d.Paragraph(draw.Plain(document.Sentence("time: "+status.Timing()) + " " + status.EarlyEnding()))
	if len(status.Differences) > 0 {
		d.Heading("Not as predicted")
	}
	for _, difference := range status.Differences {
		d.Item(draw.In(themes.Risky, draw.Warning), draw.Plain(difference.String()))
	}
	d.Bullets("Held up", status.Holds)

	var steps, pods, events []page.Row
	for _, step := range status.Steps {
		actual := draw.Muted("not ended")
		if step.Ended {
			actual = draw.Plain("took " + text.Seconds(step.Seconds))
		}
		predicted := draw.Muted("predicted: " + text.Seconds(step.PredictedSeconds))
		steps = append(steps, page.Cells(draw.Plain(step.Command), actual, predicted))
	}
	for _, pod := range status.Pods {
		pods = append(pods, page.Row{Cells: podCells(pod, pod.Name)})
	}
	for _, event := range status.Events {
		happened := draw.Plain(event.Text)
		if event.Kind == watch.Surprise {
			happened = draw.In(themes.Risky, "not predicted: "+event.Text)
		}
		events = append(events, page.Cells(draw.Muted(event.When()), happened))
	}
	d.Section("Steps", steps)
	d.Section("Pods", pods)
	d.Section("What happened", events)
}
