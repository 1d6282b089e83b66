package report

import (
	"strings"

	"github.com/foredrain/foredrain/internal/document"
	"github.com/foredrain/foredrain/internal/lists"
	"github.com/foredrain/foredrain/internal/text"
)

// Audit prints the traps in a cluster, by check.
func (p Printer) Audit(a *Audit) string {
	return p.render(a, func(d writer) {
		d.Title(verdictStyle(a.Verdict), upperCase(a.Verdict), auditSummary(a))
		for _, traps := range lists.GroupBy(a.Findings, func(t Trap) string { return t.Check }) {
			d.writeTraps(traps)
		}
		d.Bullets("Not checked", uncheckedLines(a.Unchecked))
		closing := "Audit of " + p.describe(a.Source) + "."
		if len(a.Findings) > 0 {
			closing += " To accept a finding, pass its ID to --ignore."
		}
		d.Footer(closing)
	})
}

func auditSummary(a *Audit) string {
	advice := countIf(a.Findings, func(t Trap) bool { return t.Level == LevelNote })
	parts := []string{"no findings"}
	if traps := len(a.Findings) - advice; traps > 0 {
		parts[0] = text.Count(traps, "finding")
	}
	if advice > 0 {
		parts = append(parts, text.Count(advice, "note"))
	}
	if a.Ignored > 0 {
		parts = append(parts, text.Number(a.Ignored)+" ignored")
	}
	checks := distinct(checkNames(a.Unchecked))
	if len(checks) > 0 {
		parts = append(parts, text.Count(len(checks), "check")+" incomplete")
	}
	return strings.Join(parts, ", ")
}

// writeTraps lists the findings of one check, under what they have in common.
func (d writer) writeTraps(traps []Trap) {
	first := traps[0]
	d.Title(levelStyles[first.Level], string(first.Level), first.Title)
	d.Indented(document.Plain, first.Consequence)
	shown, hidden := document.Shorten(traps, d.Limit(10))
	d.List(mapSlice(shown, func(t Trap) document.Item {
		item := document.Item{Text: t.Message, ID: t.ID}
		if len(t.Objects) > 1 && !d.Brief() {
			item.Details = []string{text.List(t.Objects[1:], d.Limit(1))}
		}
		return item
	}))
	d.More(len(hidden), "")
	d.Indented(document.Plain, "Remedy: "+first.Remedy)
	d.EndPart()
}

// uncheckedLines gives one line to the checks that share a reason.
func uncheckedLines(unchecked []Unchecked) (lines []string) {
	for _, group := range lists.GroupBy(unchecked, func(u Unchecked) string { return u.Reason }) {
		lines = append(lines, strings.Join(checkNames(group), ", ")+": "+group[0].Reason)
	}
	return lines
}

func checkNames(unchecked []Unchecked) []string {
	return mapSlice(unchecked, func(u Unchecked) string { return u.Check })
}
