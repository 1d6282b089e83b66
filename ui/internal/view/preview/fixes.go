package preview

import (
	"context"

	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
	"github.com/foredrain/foredrain/themes"
	"github.com/foredrain/foredrain/ui/internal/pane"
	"github.com/foredrain/foredrain/ui/internal/widget/draw"
	"github.com/foredrain/foredrain/ui/internal/widget/format"
	"github.com/foredrain/foredrain/ui/internal/widget/page"
)

// Fixes looks for changes that make the plan safer, once its verdict is on the screen.
type Fixes struct {
	page.Page[searchResult]
	parser plan.Parser
	search pane.Task[*pane.Preview, *report.Report]
	// plan is the plan that the search is about, and verdict is its verdict.
	plan    plan.Plan
	verdict report.Verdict
}

type searchResult struct {
	*report.Report
	err error
}

// NewFixes returns the pane.
func NewFixes(board pane.Board, parser plan.Parser) *Fixes {
	return &Fixes{Page: page.New[searchResult](board, page.Narrow, "put it into the plan"), parser: parser}
}

// Name implements pane.Pane.
func (*Fixes) Name() string { return section }

func (f *Fixes) needed() bool { return f.verdict == report.Unsafe || f.verdict == report.Risky }

func (f *Fixes) all() []report.Fix {
	if f.search.Result == nil {
		return nil
	}
	return f.search.Result.Fixes
}

// Shortcuts implements pane.Pane.
func (f *Fixes) Shortcuts() []pane.Key {
	simulating := f.State().Simulating()
	searching := f.needed() && !f.search.Done
	return []pane.Key{
		pane.Bind("a", "put the best fix into the plan", func() { f.apply(f.all()[0]) }).
			When(len(f.all()) > 0).Awaiting(simulating || searching),
		pane.Bind("F", "every fix, with its cost", func() { f.Open(f) }).
			When(f.needed()).Awaiting(simulating).Hinted(18, "fixes"),
	}
}

// Update implements pane.Pane.
func (f *Fixes) Update() {
	state := f.State()
	var verdict report.Verdict
	if state.Report() != nil && state.Trial == nil {
		verdict = state.Report().Verdict
	}
	if verdict != f.verdict || !pane.SamePlan(f.plan, state.Plan) {
		f.plan = state.Plan
		f.verdict = verdict
		f.search.Reset()
		f.Close(f)
	}
	if f.needed() {
		f.search.Run(f.Board, state.Preview, func(ctx context.Context, preview *pane.Preview) (*report.Report, error) {
			return preview.Result.WithFixes(ctx)
		})
	}
}

func (f *Fixes) apply(fix report.Fix) {
	f.Close(f)
	if fix.Cost != "" {
		f.ShowMessage(themes.Text, "Cost: "+fix.Cost)
	}
	pane.SetPlanFromCommands(f.Board, f.parser, fix.Steps)
}

// offer returns the verdict's lines about the best fix. It has none if the plan needs no fix.
func (f *Fixes) offer(width, maxLines int) []draw.Line {
	fixes := f.all()
	switch {
	case !f.needed() || maxLines <= 0:
		return nil
	case !f.search.Done:
		return []draw.Line{{draw.Muted("  looking for a fix" + draw.Ellipsis)}}
	case len(fixes) == 0:
		return []draw.Line{draw.Hint("F", "no fix found")}
	}
	best := fixes[0]
	key := draw.Line{draw.In(themes.Accent, "a ").Bold()}
	width -= key.Width()
	line := draw.Line{
		draw.Muted("fix: "),
		draw.Plain(f.State().Scene.ShortenNodeNames(best.Summary)).Bold(),
		draw.Muted(" " + draw.Arrow + " "),
		format.Verdict(best.Verdict).Label().Bold(),
	}
	line = draw.Join(draw.Dot(), line, draw.Line{draw.Plain(best.Cost)})
	var more draw.Line
	switch {
	case len(fixes) > 1:
		more = draw.Hint("F", text.Plural(len(fixes)-1, "other fix", "other fixes"))
	case len(line.Wrap(width)) > maxLines:
		more = draw.Hint("F", "in full")
	}
	if whole := draw.Join(draw.Gap(3), line, more).Wrap(width); len(whole) <= maxLines {
		return draw.Indent(key, whole)
	}
	lines := line.WrapTo(width, maxLines)
	last := len(lines) - 1
	lines[last] = draw.Join(draw.Gap(2), lines[last].Cut(width-more.Width()-2), more)
	return draw.Indent(key, lines)
}

// Resize implements pane.Pane.
func (f *Fixes) Resize(size pane.Size) {
	f.Show(size, searchResult{f.search.Result, f.search.Err}, f.write)
}

func (f *Fixes) write(d *page.Doc, answer searchResult) {
	d.Title = page.Title("Fixes", "")
	switch {
	case answer.Report == nil:
		format.ErrorOrProgress(d, answer.err, "Trying changes to the plan")
		return
	case len(answer.Fixes) == 0:
		d.Paragraph(draw.Plain("Nothing that was tried fixes this plan."))
		d.Paragraph(draw.Muted(answer.NoFix))
		return
	}
	d.Corner = draw.Line{draw.Muted("each was simulated; the gentlest first")}
	for _, fix := range answer.Fixes {
		d.Gap()
		d.Link(func() { f.apply(fix) }, func() { format.Fix(d, fix) })
		for _, step := range fix.Steps {
			d.Item(draw.Muted("  $"), draw.In(themes.DryRun, step))
		}
	}
}
