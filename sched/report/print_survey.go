package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/foredrain/foredrain/internal/document"
	"github.com/foredrain/foredrain/internal/lists"
	"github.com/foredrain/foredrain/internal/text"
)

var worstFirst = []Verdict{Unsafe, Unknown, Risky, Safe}

// Survey prints the verdict on each node or group, and the causes that they share.
func (p Printer) Survey(s *Survey) string {
	return p.render(s, func(d writer) {
		d.Title(verdictStyle(s.Verdict), upperCase(s.Verdict), surveySummary(s))
		causes := s.Causes
		if len(causes) > 0 && len(causes[0].Targets) == 0 {
			const rest = " Each verdict below counts only the harm that comes on top of that."
			d.Paragraph(document.Plain, document.Sentence(causes[0].Summary)+rest)
			causes = causes[1:]
		}
		if len(s.Results) > 0 {
			d.Paragraph(document.Faint, "Each is previewed alone, with a step such as: "+s.Results[0].Step)
		}
		d.writeTicket(ticket{source: s.Source, judge: s.Judge, duration: surveyDuration(s)})
		d.writeSurveyImpact(s)
		d.writeCauses(causes)
		d.writeIgnored(s.Ignored)
		d.writeResults(s)
		if len(s.Unlabelled) > 0 {
			d.BlankLine()
			d.Paragraph(document.Plain, "Left out, as they lack the label: "+text.List(s.Unlabelled, d.Limit(3))+".")
		}
		d.Bullets("Assumptions", s.Assumptions)
		d.writeDryRun(s.Source)
	})
}

func surveySummary(s *Survey) string {
	summary := text.Count(len(s.Results), "node")
	if s.By != "" {
		summary = text.Count(len(s.Results), "group") + " by " + s.By
	}
	var parts []string
	for _, verdict := range worstFirst {
		n := countIf(s.Results, func(r SurveyResult) bool { return r.Verdict == verdict })
		if n > 0 {
			parts = append(parts, text.Number(n)+" "+string(verdict))
		}
	}
	if len(parts) == 0 {
		return summary
	}
	return summary + ": " + text.List(parts, len(parts))
}

func surveyDuration(s *Survey) string {
	var likely, atMost int
	for _, result := range s.Results {
		likely = max(likely, result.Seconds)
		atMost = max(atMost, result.AtMostSeconds)
	}
	return durations(likely, atMost) + ", for the slowest"
}

// writeSurveyImpact lists the workloads that suffer under each target, the worst target first.
func (d writer) writeSurveyImpact(s *Survey) {
	worstHarm := func(result SurveyResult) (worst harm) {
		for _, impact := range result.Impact {
			worst = max(worst, harmOf(impact))
		}
		return worst
	}
	harmful := slices.DeleteFunc(slices.Clone(s.Results), func(r SurveyResult) bool { return worstHarm(r) == unharmed })
	slices.SortStableFunc(harmful, func(a, b SurveyResult) int {
		return cmp.Or(cmp.Compare(worstHarm(b), worstHarm(a)), b.Verdict.Compare(a.Verdict))
	})
	shown, hidden := document.Shorten(harmful, d.Limit(3))
	for _, result := range shown {
		d.Heading("Without " + cmp.Or(result.Target, `""`) + ", " + impactSummary(result.Impact))
		d.List(d.impactItems(result.Impact))
	}
	if len(hidden) > 0 {
		d.BlankLine()
		d.More(len(hidden), "with an impact")
	}
}

func (d writer) writeCauses(causes []SurveyCause) {
	if len(causes) == 0 {
		return
	}
	d.Heading("Causes")
	shown, hidden := document.Shorten(causes, d.Limit(12))
	d.List(mapSlice(shown, func(c SurveyCause) document.Item {
		item := document.Item{Style: levelStyles[c.Level], Badge: string(c.Level), Text: c.Summary}
		targets := text.List(c.Targets, d.Limit(4))
		if !strings.HasSuffix(c.Summary, " "+targets) {
			item.Details = []string{targets}
		}
		return item
	}))
	d.More(len(hidden), "causes")
}

// writeResults shows some of each verdict, so that a large cluster still names nodes that can go.
func (d writer) writeResults(s *Survey) {
	if len(s.Results) == 0 {
		return
	}
	t := document.Table{Margin: document.Indent, Columns: []document.Column{
		{Title: "Verdict"},
		{Title: "Node", IsName: true},
		{Title: "Nodes", AlignRight: true},
		{Title: "Pods leaving", AlignRight: true},
		{Title: "Takes", AlignRight: true},
		{Title: "At most", AlignRight: true},
	}}
	if s.By != "" {
		t.Columns[1].Title = "Group"
	}
	sorted := slices.Clone(s.Results)
	slices.SortStableFunc(sorted, func(a, b SurveyResult) int { return b.Verdict.Compare(a.Verdict) })
	for _, alike := range lists.GroupBy(sorted, func(r SurveyResult) Verdict { return r.Verdict }) {
		shown, _ := document.Shorten(alike, d.Limit(25))
		for _, result := range shown {
			t.Rows = append(t.Rows, resultRow(result, s.By != ""))
		}
	}
	d.Heading("Results")
	d.Table(t)
	d.More(len(s.Results)-len(t.Rows), "")
}

func resultRow(result SurveyResult, grouped bool) document.Row {
	r := document.Row{
		Style: verdictStyle(result.Verdict),
		Cells: []string{string(result.Verdict), cmp.Or(result.Target, `""`), "", text.Number(result.Leaving)},
	}
	r.Cells = append(r.Cells, text.Seconds(result.Seconds), text.Seconds(result.AtMostSeconds))
	if grouped {
		r.Cells[2] = text.Number(len(result.Nodes))
	}
	if result.Reason != "" {
		r.Notes = []document.Note{{Style: document.Faint, Text: result.Reason}}
	}
	if flagged := result.WithFlags; flagged != nil {
		note := "with " + strings.Join(flagged.Flags, " ") + " it is " + string(flagged.Verdict)
		if flagged.Reason != "" {
			note += ": " + flagged.Reason
		}
		r.Notes = append(r.Notes, document.Note{Style: document.Faint, Text: note})
	}
	return r
}
