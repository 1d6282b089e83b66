package details

import (
	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/themes"
	"github.com/foredrain/foredrain/ui/internal/widget/draw"
	"github.com/foredrain/foredrain/ui/internal/widget/page"
)

// writeRemoval says why a node's autoscaler keeps it. It writes nothing for a node that has none.
func writeRemoval(d *page.Doc, v view) {
	e, err := sched.ExplainNode(v.Snapshot, v.Name, v.options)
	if err != nil || e.Autoscaler == "" {
		return
	}
	d.Heading("Can its autoscaler remove it?")
	d.Paragraph(draw.Plain(e.Summary))
	for _, blocker := range e.Blockers {
		role := themes.Muted
		if blocker.Lasting {
			role = themes.Risky
		}
		d.Item(draw.In(role, draw.Cross), draw.Plain(blocker.Message+". "), draw.Muted(blocker.Remedy))
	}
	for _, note := range e.Notes {
		d.Paragraph(draw.Muted(note))
	}
}
