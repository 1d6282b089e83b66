package advice

import (
	"context"

	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/report"
	"github.com/foredrain/foredrain/ui/internal/pane"
	"github.com/foredrain/foredrain/ui/internal/widget/draw"
	"github.com/foredrain/foredrain/ui/internal/widget/format"
	"github.com/foredrain/foredrain/ui/internal/widget/page"
)

// Audit is the page that lists what would go wrong in a future drain or failure.
type Audit struct {
	queryPage[auditQuestion, report.Audit]
}

type auditQuestion struct{ advice bool }

// NewAudit returns the page.
func NewAudit(board pane.Board) *Audit {
	a := &Audit{}
	a.Page = page.New[queryState[auditQuestion, report.Audit]](board, page.Wide, "go to its node")
	a.work = runAudit
	a.write = a.writeAudit
	return a
}

// Shortcuts implements pane.Pane.
func (a *Audit) Shortcuts() []pane.Key {
	open := pane.Bind("A", "audit: settings that cause trouble later", func() { a.Open(a) })
	return []pane.Key{open.Hinted(65, "audit")}
}

// Keys implements pane.Pane.
func (a *Audit) Keys() []pane.Key {
	toggleAdvice := a.change(func(q *auditQuestion) { q.advice = !q.advice })
	return append(a.queryPage.Keys(), pane.Bind("a", "list the notes too", toggleAdvice))
}

func (auditQuestion) title() draw.Line {
	return page.Title("Audit", "of settings that cause trouble later")
}

func (q auditQuestion) options() draw.Line { return checkbox("a", q.advice, "notes too") }

func runAudit(ctx context.Context, r request[auditQuestion]) (*report.Audit, error) {
	return sched.Audit(ctx, r.cluster, sched.AuditOptions{Advice: r.question.advice}, r.options)
}

func (a *Audit) writeAudit(d *page.Doc, _ auditQuestion, audit *report.Audit) {
	d.Paragraph(
		format.Verdict(audit.Verdict).Pill(),
		draw.Plain(" "+text.Count(len(audit.Findings), "finding")+".").Bold(),
	)
	for i, trap := range audit.Findings {
		if i == 0 || audit.Findings[i-1].Check != trap.Check {
			d.Heading(trap.Title, draw.Muted(trap.Check))
			d.Paragraph(draw.Muted(trap.Consequence))
		}
		d.Link(a.jumpAction(trap), func() { d.Item(format.Level(trap.Level).Icon(), draw.Plain(trap.Message)) })
		if i == len(audit.Findings)-1 || audit.Findings[i+1].Check != trap.Check {
			d.Item(draw.Muted(draw.Arrow), draw.Plain(trap.Remedy).Bold())
		}
	}
	var unchecked []string
	for _, check := range audit.Unchecked {
		unchecked = append(unchecked, check.Check+": "+check.Reason)
	}
	d.Bullets("Not checked", unchecked)
}

func (a *Audit) jumpAction(trap report.Trap) func() {
	if len(trap.Nodes) == 0 {
		return nil
	}
	return func() {
		a.Close(a)
		pane.JumpTo(a.Board, pane.Selection{Node: trap.Nodes[0]})
	}
}
