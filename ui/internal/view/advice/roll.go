package advice

import (
	"context"
	"fmt"

	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
	"github.com/foredrain/foredrain/themes"
	"github.com/foredrain/foredrain/ui/internal/pane"
	"github.com/foredrain/foredrain/ui/internal/widget/draw"
	"github.com/foredrain/foredrain/ui/internal/widget/format"
	"github.com/foredrain/foredrain/ui/internal/widget/page"
)

// Roll finds an order in which to upgrade the selected node's pool.
type Roll struct {
	queryPage[rollQuestion, report.Roll]
	parser plan.Parser
}

type rollQuestion struct {
	pool
	replace            bool
	unavailable, surge int
}

// NewRoll returns the page.
func NewRoll(board pane.Board, parser plan.Parser) *Roll {
	r := &Roll{parser: parser}
	r.Page = page.New[queryState[rollQuestion, report.Roll]](board, page.Wide, "make it the plan")
	r.question.unavailable = 1
	r.work = runRoll
	r.write = r.writeRoll
	return r
}

// Shortcuts implements pane.Pane.
func (r *Roll) Shortcuts() []pane.Key {
	open := pane.UnlessLocked(r.Board, r.open)
	return []pane.Key{pane.Bind("R", "roll: an order to upgrade the pool in", open).Hinted(66, "roll")}
}

func (r *Roll) open() {
	r.question.follow(r.State())
	r.Open(r)
}

// Keys implements pane.Pane. A wave never shrinks to nothing.
func (r *Roll) Keys() []pane.Key {
	q := r.question
	shrinks := q.unavailable+q.surge > 1
	return append(r.queryPage.Keys(),
		pane.Bind("u", "one more node unavailable", r.change(func(q *rollQuestion) { q.unavailable++ })),
		pane.Bind("U", "one fewer", r.change(func(q *rollQuestion) { q.unavailable-- })).
			When(shrinks && q.unavailable > 0),
		pane.Bind("s", "one more surge node", r.change(func(q *rollQuestion) { q.surge++ })),
		pane.Bind("S", "one fewer", r.change(func(q *rollQuestion) { q.surge-- })).When(shrinks && q.surge > 0),
		pane.Bind("x", "replace the nodes", r.change(func(q *rollQuestion) { q.replace = !q.replace })),
		pane.Bind("a", "all nodes, or the pool", r.change(func(q *rollQuestion) { q.all = !q.all })).
			When(q.label != ""),
	)
}

func (q rollQuestion) title() draw.Line { return page.Title("Roll", q.name()) }

func (q rollQuestion) options() draw.Line {
	return draw.Join(draw.Gap(3), counter("u/U", "unavailable", q.unavailable), counter("s/S", "surge", q.surge),
		checkbox("x", q.replace, "replace"), q.option())
}

func runRoll(ctx context.Context, r request[rollQuestion]) (*report.Roll, error) {
	q := r.question
	return sched.Roll(ctx, r.cluster, sched.RollOptions{
		Selector:       q.selector(),
		MaxUnavailable: q.unavailable,
		Surge:          q.surge,
		Replace:        q.replace,
		Drain:          routineDrain,
		Progress:       r.setProgress,
	}, r.options)
}

func (r *Roll) writeRoll(d *page.Doc, _ rollQuestion, roll *report.Roll) {
	summary := " " + text.Plural(len(roll.Waves), "wave completes", "waves complete")
	if roll.Stuck != nil {
		summary += "; " + text.Plural(len(roll.Stuck.Remaining), "node is", "nodes are") + " left"
	}
	d.Link(r.previewAction(r, r.parser, roll.Steps), func() {
		d.Paragraph(format.Verdict(roll.Verdict).Pill(), draw.Plain(summary+".").Bold())
	})
	if roll.Stuck != nil {
		r.writeStuck(d, roll.Stuck)
	}
	var rows []page.Row
	for i, wave := range roll.Waves {
		nodes := draw.Plain(text.List(wave.Nodes, 6)).Bold()
		leaving := draw.Muted("  " + text.Plural(wave.Leaving, "pod leaves", "pods leave"))
		row := page.Row{Cells: []draw.Line{
			{draw.Muted(text.Number(i+1) + ".")},
			format.Verdict(wave.Verdict).Line(),
			{nodes, leaving},
		}}
		if wave.Reason != "" {
			row.Notes = []draw.Line{{draw.Muted(wave.Reason)}}
		}
		rows = append(rows, row)
	}
	d.Section("Waves", rows)
	format.Findings(d, "Why", roll.Findings)
	d.Bullets("Assumptions", roll.Assumptions)
}

func (r *Roll) writeStuck(d *page.Doc, stuck *report.StuckWave) {
	d.Heading(fmt.Sprintf("Stuck at wave %d", stuck.Wave), draw.In(themes.Unsafe, text.List(stuck.Nodes, 4)))
	for _, finding := range stuck.Report.Findings {
		format.Finding(d, finding)
	}
	d.Heading("Fixes")
	for _, fix := range stuck.Report.Fixes {
		d.Link(r.previewAction(r, r.parser, fix.Steps), func() { format.Fix(d, fix) })
	}
	if len(stuck.Report.Fixes) == 0 {
		d.Paragraph(draw.Muted("None was found. " + stuck.Report.NoFix))
	}
}
