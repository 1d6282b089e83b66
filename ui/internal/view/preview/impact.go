package preview

import (
	"path"
	"slices"

	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/report"
	"github.com/foredrain/foredrain/themes"
	"github.com/foredrain/foredrain/ui/internal/pane"
	"github.com/foredrain/foredrain/ui/internal/widget/draw"
	"github.com/foredrain/foredrain/ui/internal/widget/format"
	"github.com/foredrain/foredrain/ui/internal/widget/page"
)

const (
	impactGap       = 4
	maxWorkloadName = 32
	// maxImpactEntries is more than any screen shows. The rest are only counted.
	maxImpactEntries = 64
)

// Impact lists, under the nodes, the workloads that are short of Ready pods, the worst hit first.
type Impact struct {
	pane.Base
	report  *report.Report
	entries []draw.Line
	total   int
	// layouts holds the lines for each size so far, as every key asks for them again.
	layouts map[pane.Size][]draw.Line
	lines   []draw.Line
}

// Name implements pane.Pane.
func (*Impact) Name() string { return section }

// Update implements pane.Pane.
func (p *Impact) Update() {
	if latest := p.State().Report(); latest != p.report {
		p.setReport(latest)
	}
}

func (p *Impact) setReport(r *report.Report) {
	workloads := suffering(r)
	p.report = r
	p.total = len(workloads)
	p.entries = nil
	p.layouts = map[pane.Size][]draw.Line{}
	for _, workload := range workloads[:min(len(workloads), maxImpactEntries)] {
		name := draw.Plain(format.CutName(workload.Name(), maxWorkloadName)).Bold()
		p.entries = append(p.entries, draw.Line{name, draw.Gap(1)}.Append(impactText(workload)...))
	}
}

// suffering returns the workloads that are at some time short of Ready pods. r may be nil.
func suffering(r *report.Report) []report.Impact {
	if r == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Impact), func(i report.Impact) bool { return !i.Suffers() })
}

// impactText reads "6→4 Ready for 50 s", or "2→1 Ready, permanently".
func impactText(i report.Impact) draw.Line {
	fallsTo := func(ready int) string { return text.Number(i.ReadyBefore) + draw.Arrow + text.Number(ready) + " Ready" }
	switch {
	case !i.Recovers():
		return draw.Line{draw.In(themes.Unsafe, fallsTo(i.ReadyAfter)+", permanently")}
	case i.ReadyLowest == 0:
		return draw.Line{draw.In(themes.Risky, fallsTo(0)+" for "+text.Seconds(i.DownSeconds))}
	default:
		return draw.Line{draw.Plain(fallsTo(i.ReadyLowest)), draw.Muted(" for " + text.Seconds(i.DegradedSeconds))}
	}
}

// Slot implements pane.Pane.
func (p *Impact) Slot(screen pane.Size) pane.Slot {
	const screenShare = 10
	room := pane.Size{Width: screen.Width, Height: max(screen.Height/screenShare, 1)}
	return pane.Strip(pane.Dock, len(p.linesFor(room)))
}

// Resize implements pane.Pane.
func (p *Impact) Resize(size pane.Size) { p.lines = p.linesFor(size) }

func (p *Impact) linesFor(size pane.Size) []draw.Line {
	if len(p.entries) == 0 {
		return nil
	}
	if p.layouts[size] == nil {
		p.layouts[size] = p.layOut(size.Width, size.Height)
	}
	return p.layouts[size]
}

// layOut returns as many entries as fit, and a count of the others.
func (p *Impact) layOut(width, maxRows int) []draw.Line {
	label := draw.Line{draw.Muted(" impact")}.Fit(format.LabelWidth + 1)
	width -= label.Width() + 1
	for shown := min(len(p.entries), maxRows*max(width/len("a 2>1 Ready for 1s"), 1)); shown > 0; shown-- {
		items := slices.Clone(p.entries[:shown])
		if shown < p.total {
			more := draw.Hint("tab", text.Number(p.total-shown)+" more")
			items[shown-1] = draw.Join(draw.Gap(impactGap), items[shown-1].Cut(width-more.Width()-impactGap), more)
		}
		if lines := draw.Flow(draw.Gap(impactGap), items, width); len(lines) <= maxRows {
			return draw.Indent(label, lines)
		}
	}
	return nil
}

// Draw implements pane.Pane.
func (p *Impact) Draw(canvas draw.Canvas) { canvas.Lines(p.lines) }

// writeImpact writes the full report's section on the workloads that suffer.
func writeImpact(d *page.Doc, r *report.Report) {
	var rows []page.Row
	for _, workload := range suffering(r) {
		name := workload.Name()
		details := text.Count(workload.Evictions, "eviction")
		if workload.Owner != "" {
			details += " (" + workload.Owner + ")"
		}
		rows = append(rows, page.Row{Cells: []draw.Line{
			{draw.Plain(format.FullOrShortName(path.Dir(workload.Workload)+"/"+name, name, d.Width()/2))},
			impactText(workload),
			{draw.Muted(details)},
		}})
	}
	d.Section("Impact", rows)
}

// durationText reads "about 40 s, at most 2 min" or, if that is wider than width, "about 40 s".
// It is nil for a plan that takes no time.
func durationText(r *report.Report, width int) draw.Line {
	if r == nil || r.Seconds == 0 {
		return nil
	}
	likely := draw.Line{draw.Muted("about "), draw.Plain(text.Seconds(r.Seconds)).Bold()}
	both := likely.Append(draw.Muted(", at most " + text.Seconds(r.AtMostSeconds)))
	if r.AtMostSeconds <= r.Seconds || both.Width() > width {
		return likely
	}
	return both
}
