package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/foredrain/foredrain/internal/document"
	"github.com/foredrain/foredrain/internal/lists"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/plan"
)

// Report prints what a plan would do. The steps are those that were simulated;
// the Markdown and kubectl formats list their commands.
func (p Printer) Report(steps plan.Plan, r *Report) string {
	if p.Format == FormatKubectl {
		return script(steps, r)
	}
	return p.render(r, func(d writer) {
		d.Title(verdictStyle(r.Verdict), upperCase(r.Verdict), subjectOf(r))
		d.Paragraph(document.Plain, r.Summary())
		d.writeTicket(ticket{source: r.Source, judge: r.Judge, duration: durationOf(r), impact: r.Impact})
		d.writeFindings(r.Findings)
		d.writeIgnored(r.Ignored)
		d.writeSteps(r.Steps)
		d.writeSkipped(r.Skipped)
		if !d.Brief() || !onlyRefused(r) {
			d.writePods(r)
		}
		d.writeUtilisation(r.Utilisation)
		d.writeWithFlags(r)
		d.writeFixes(r, nil)
		d.Bullets("Assumptions", r.Assumptions)
		if d.Markdown && len(steps) > 0 {
			d.Heading("Commands")
			d.Code("", script(steps, r))
		}
		d.writeDryRun(r.Source)
	})
}

func (d writer) writeUtilisation(u *Utilisation) {
	if summary := u.Summary(); summary != "" {
		d.BlankLine()
		d.Paragraph(document.Plain, summary)
	}
}

func (d writer) writeDryRun(source Source) {
	d.Footer("Dry run on " + d.printer.describe(source) + ". Nothing was changed.")
}

// onlyRefused reports whether the plan is one refused drain that touches no pod.
// Its table of pods would only repeat the refusal.
func onlyRefused(r *Report) bool {
	touchesPods := slices.ContainsFunc(sortPods(r).touched, func(pod Pod) bool { return pod.Fate != Blocked })
	return r.WithFlags != nil && len(r.Steps) == 1 && !touchesPods
}

func upperCase(verdict Verdict) string { return strings.ToUpper(string(verdict)) }

func subjectOf(r *Report) string {
	if len(r.Steps) == 1 {
		return r.Steps[0].Command
	}
	return "a plan of " + text.Count(len(r.Steps), "step")
}

// writeFindings shows a few findings of each code, so that many of one do not hide another.
func (d writer) writeFindings(findings []Finding) {
	if len(findings) == 0 {
		return
	}
	if findings[0].Level.Verdict() == Safe {
		d.Heading("Notes")
	} else {
		d.Heading("Why")
	}
	var items []document.Item
	for _, alike := range lists.GroupBy(findings, func(f Finding) string { return string(f.Level) + string(f.Code) }) {
		shown, hidden := document.Shorten(alike, d.Limit(4))
		for _, f := range shown {
			item := document.Item{Style: levelStyles[f.Level], Badge: string(f.Level), Text: f.Message}
			if d.Wide {
				item.ID = f.ID
			}
			items = append(items, item)
		}
		if len(hidden) > 0 {
			more := "and " + text.Number(len(hidden)) + " more like these; -o wide lists all"
			items[len(items)-1].Details = []string{more}
		}
	}
	d.List(items)
}

// writeSteps lists the steps, or for a long plan only those that fail. A text has a single step in its title.
func (d writer) writeSteps(steps []Step) {
	if len(steps) == 1 && steps[0].Message == "" && !d.Markdown {
		return
	}
	d.Heading("Steps")
	var items []document.Item
	for i, step := range steps {
		if step.Outcome != Completed || len(steps) <= d.Limit(20) {
			items = append(items, d.stepItem(i+1, len(steps), step))
		}
	}
	shown, hidden := document.Shorten(items, d.Limit(20))
	d.List(shown)
	d.More(len(hidden), "that do not complete")
	if len(items) == 0 {
		d.List([]document.Item{{Text: "all complete"}})
	} else {
		d.More(len(steps)-len(items), "that complete")
	}
}

func (d writer) writeSkipped(commands []plan.SkippedCommand) {
	d.Bullets("Skipped, as they do not affect pods", mapSlice(commands, func(skipped plan.SkippedCommand) string {
		return "line " + strconv.Itoa(skipped.Line) + ": " + skipped.Command
	}))
}

func (d writer) stepItem(number, total int, step Step) document.Item {
	badge := strconv.Itoa(number) + ". " + string(step.Outcome)
	item := document.Item{Style: document.Green, Badge: badge, Text: step.Command}
	if !d.Markdown {
		item.Badge = text.PadLeft(item.Badge, len(strconv.Itoa(total)+". "+string(step.Outcome)))
	}
	switch {
	case step.Outcome == NotRun:
		item.Style = document.Faint
	case step.Outcome != Completed:
		item.Style = levelStyles[LevelUnsafe]
	case step.AtMostSeconds > 0:
		item.Text += " (" + durations(step.Seconds, step.AtMostSeconds) + ")"
	}
	lines := strings.FieldsFunc(step.Message, func(r rune) bool { return r == '\n' })
	lines, hidden := document.Shorten(lines, d.Limit(4))
	for _, line := range lines {
		item.Details = append(item.Details, text.Truncate(line, d.Limit(400), "…"))
	}
	if len(hidden) > 0 {
		item.Details = append(item.Details, "and "+text.Count(len(hidden), "more line"))
	}
	return item
}

func (d writer) writeWithFlags(r *Report) {
	withFlags := r.WithFlags
	if withFlags == nil {
		return
	}
	var flags []string
	for _, step := range r.Steps {
		flags = append(flags, step.MissingFlags...)
	}
	d.Title(document.Bold, "With "+strings.Join(distinct(flags), " "), "it would be "+upperCase(withFlags.Verdict))
	d.Paragraph(document.Plain, withFlags.Summary())
	d.Paragraph(document.Plain, "Duration: "+durationOf(withFlags)+".")
	d.writeImpact(withFlags.Impact)
	d.writeFindings(withFlags.Findings)
	d.writeIgnored(withFlags.Ignored)
	d.writePods(withFlags)
	d.EndPart()
}

// writeFixes lists the fixes. In a roll, earlier holds the steps of the waves before, with which each fix starts.
func (d writer) writeFixes(r *Report, earlier []string) {
	if len(r.Fixes) == 0 && r.NoFix == "" {
		return
	}
	d.Heading("Fixes")
	known := slices.Concat(earlier, mapSlice(r.Steps, func(step Step) string { return step.Command }))
	var items []document.Item
	for _, fix := range r.Fixes {
		item := document.Item{
			Style:    verdictStyle(fix.Verdict),
			Badge:    string(fix.Verdict),
			Text:     fix.Summary,
			Commands: d.changedSteps(known, fix),
		}
		if fix.Cost != "" {
			item.Details = []string{"cost: " + fix.Cost}
		}
		items = append(items, item)
	}
	if len(items) == 0 {
		items = []document.Item{{Text: r.NoFix}}
	}
	d.List(items)
}

// changedSteps returns a fix's steps. In a long plan, each run of known steps becomes one line.
func (d writer) changedSteps(known []string, fix Fix) (lines []string) {
	if len(fix.Steps) <= d.Limit(6) {
		return fix.Steps
	}
	before := map[string]bool{}
	for _, step := range known {
		before[step] = true
	}
	for rest := fix.Steps; len(rest) > 0; {
		run := 0
		for run < len(rest) && before[rest[run]] {
			run++
		}
		if run > 1 {
			lines = append(lines, "# "+text.Count(run, "step")+" as before")
			rest = rest[run:]
		} else {
			lines = append(lines, rest[0])
			rest = rest[1:]
		}
	}
	return lines
}
