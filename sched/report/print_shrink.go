package report

import (
	"strings"

	"github.com/foredrain/foredrain/internal/document"
	"github.com/foredrain/foredrain/internal/grammar"
	"github.com/foredrain/foredrain/internal/lists"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/plan"
)

// Shrink prints which nodes can go. As text it is a runbook, with the report in its comments.
func (p Printer) Shrink(s *Shrink) string {
	if p.Format == FormatJSON || p.Format == FormatMarkdown {
		return p.render(s, func(d writer) { d.writeShrink(s) })
	}
	head := p.comment(func(d writer) { d.writeShrink(s) })
	if len(s.Plan) == 0 {
		return head
	}
	return head + "\n" + shrinkScript(s)
}

func (d writer) writeShrink(s *Shrink) {
	d.Title(verdictStyle(s.Verdict), upperCase(s.Verdict), s.Summary())
	for _, sentence := range s.Outcome() {
		d.Paragraph(document.Plain, sentence)
	}
	if len(s.Remove) > 0 {
		span := durations(s.Seconds, s.AtMostSeconds)
		d.writeTicket(ticket{source: s.Source, judge: s.Judge, duration: span, impact: s.Impact})
		d.Bullets("Nodes that go", s.Remove)
	}
	d.writeFindings(s.Findings)
	d.writeIgnored(s.Ignored)
	d.writeKept(s.Kept)
	if d.Markdown && len(s.Plan) > 0 {
		d.Heading("Runbook")
		d.Code("", shrinkScript(s))
	}
	d.Bullets("Assumptions", s.Assumptions)
	d.writeDryRun(s.Source)
}

func (d writer) writeKept(kept []KeptNode) {
	if len(kept) == 0 {
		return
	}
	d.Heading("Why each remaining node stays")
	shown, hidden := document.Shorten(lists.GroupBy(kept, func(k KeptNode) string { return k.Reason }), d.Limit(8))
	d.List(mapSlice(shown, func(alike []KeptNode) document.Item {
		nodes := mapSlice(alike, func(k KeptNode) string { return k.Node })
		return document.Item{Text: text.List(nodes, d.Limit(3)), Details: []string{alike[0].Reason}}
	}))
	d.More(len(hidden), "reasons")
}

func shrinkScript(s *Shrink) string {
	lines := preamble(s.Source, true)
	for i, step := range s.Plan {
		if _, deletes := step.Action.(plan.Delete); deletes {
			lines = append(lines, grammar.Comment("Remove these machines from their pool too, or they may join again."))
		}
		lines = append(lines, scriptLines(step, s.Report, i)...)
	}
	return strings.Join(lines, "\n") + "\n"
}
