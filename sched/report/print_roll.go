package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/foredrain/foredrain/internal/document"
	"github.com/foredrain/foredrain/internal/grammar"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/plan"
)

// Roll prints an upgrade's order. As text it is a runbook, with the report in its comments.
func (p Printer) Roll(r *Roll) string {
	if r.Upgrade != nil {
		return p.render(r, func(d writer) { d.writeUpgrade(r) })
	}
	if p.Format == FormatJSON || p.Format == FormatMarkdown {
		return p.render(r, func(d writer) { d.writeMarkdownRoll(r) })
	}
	head := p.comment(func(d writer) {
		d.writeRollTitle(r)
		d.Bullets("Assumptions", r.Assumptions)
		d.writeDryRun(r.Source)
	})
	parts := append([]string{head}, waveScripts(r)...)
	if r.Stuck != nil {
		parts = append(parts, p.comment(func(d writer) { d.writeStuck(r) }))
	}
	return strings.Join(parts, "\n")
}

// comment returns a document as shell comments.
func (p Printer) comment(write func(writer)) string {
	p.Width = max(p.Width-len("# "), 0)
	d := p.newWriter()
	write(d)
	return strings.Join(mapSlice(d.Lines(), grammar.Comment), "\n") + "\n"
}

func (d writer) writeRollTitle(r *Roll) {
	rolled := len(slices.Concat(mapSlice(r.Waves, func(w Wave) []string { return w.Nodes })...))
	subject := text.Count(rolled, "node") + " in " + text.Count(len(r.Waves), "wave")
	if r.Stuck != nil {
		subject = fmt.Sprintf("stuck at wave %d, with %s of %s rolled",
			r.Stuck.Wave, text.Number(rolled), text.Count(rolled+len(r.Stuck.Remaining), "node"))
	}
	d.Title(verdictStyle(r.Verdict), upperCase(r.Verdict), subject)
	d.writeTicket(ticket{source: r.Source, judge: r.Judge, duration: rollDuration(r), impact: r.Impact})
	if r.Stuck == nil {
		d.writeFindings(r.Findings)
	} else {
		worst := r.Stuck.Report.Findings[:min(len(r.Stuck.Report.Findings), 1)]
		d.writeFindings(slices.Concat(worst, r.Findings))
	}
	d.writeIgnored(r.Ignored)
}

func rollDuration(r *Roll) string {
	if len(r.Waves) == 0 {
		return "none, since no wave completes"
	}
	span := durations(r.Seconds, r.AtMostSeconds)
	if r.Stuck != nil {
		span += ", for the waves that complete"
	}
	if !slices.ContainsFunc(r.Plan, isSleep) {
		span += "; your own work on each node comes on top (see --maintenance)"
	}
	return span
}

func isSleep(step plan.Step) bool {
	_, sleeps := step.Action.(plan.Sleep)
	return sleeps
}

func (d writer) writeStuck(r *Roll) {
	stuck := r.Stuck
	subject := fmt.Sprintf("wave %d: %s", stuck.Wave, text.List(stuck.Nodes, d.Limit(4)))
	d.Title(verdictStyle(stuck.Report.Verdict), "STUCK", subject)
	d.Paragraph(document.Plain, stuck.Report.Summary())
	d.writeImpact(stuck.Report.Impact)
	d.writeFindings(stuck.Report.Findings)
	d.writeIgnored(stuck.Report.Ignored)
	d.writePods(stuck.Report)
	d.writeFixes(stuck.Report, r.Steps)
	if len(stuck.Remaining) > 0 { // none remain if the roll is stuck at removing its surge nodes
		d.BlankLine()
		d.Paragraph(document.Plain, "Not rolled: "+text.List(stuck.Remaining, d.Limit(6))+".")
	}
}

func (d writer) writeMarkdownRoll(r *Roll) {
	d.writeRollTitle(r)
	if len(r.Waves) > 0 {
		d.Heading("Waves")
		d.Table(waveTable(r.Waves))
		d.Heading("Runbook")
		d.Code("", strings.Join(waveScripts(r), "\n"))
	}
	d.Bullets("Assumptions", r.Assumptions)
	if r.Stuck != nil {
		d.writeStuck(r)
	}
	d.writeDryRun(r.Source)
}

func waveTable(waves []Wave) document.Table {
	t := document.Table{Columns: []document.Column{
		{Title: "Wave", AlignRight: true},
		{Title: "Verdict"},
		{Title: "Nodes", IsName: true},
		{Title: "Pods leaving", AlignRight: true},
		{Title: "Takes", AlignRight: true},
		{Title: "At most", AlignRight: true},
	}}
	for i, wave := range waves {
		nodes := strings.Join(wave.Nodes, " ")
		r := document.Row{Cells: []string{strconv.Itoa(i + 1), string(wave.Verdict), nodes, text.Number(wave.Leaving)}}
		r.Cells = append(r.Cells, text.Seconds(wave.Seconds), text.Seconds(wave.AtMostSeconds))
		if wave.Reason != "" {
			r.Notes = []document.Note{{Style: document.Plain, Text: wave.Reason}}
		}
		t.Rows = append(t.Rows, r)
	}
	return t
}
