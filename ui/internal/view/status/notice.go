package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/themes"
	"github.com/foredrain/foredrain/ui/internal/pane"
	"github.com/foredrain/foredrain/ui/internal/widget/draw"
)

var kindCount = len(slices.Collect(cluster.Kinds()))

// Notice says what is wrong with the source, what still loads and what cannot be seen.
type Notice struct {
	pane.Base
	snapshot *cluster.Snapshot
	trouble  []draw.Line
	notes    draw.Line
}

// Name implements pane.Pane.
func (*Notice) Name() string { return "Notice" }

// Update implements pane.Pane.
func (n *Notice) Update() {
	s := n.State().Cluster
	if s == n.snapshot {
		return
	}
	n.snapshot = s
	n.notes = draw.Line{draw.Muted(strings.Join(s.Origin.Notes, " · "))}
	all := []draw.Line{problem(s.Origin), loading(s), unseen(s)}
	n.trouble = slices.DeleteFunc(all, func(line draw.Line) bool { return line == nil })
}

// Slot implements pane.Pane. On a small screen, the notes are hidden during a preview.
func (n *Notice) Slot(screen pane.Size) pane.Slot {
	rows := len(n.trouble)
	hasRoom := screen.Tall() || (rows == 0 && !n.State().DryRun())
	if n.notes.Width() > 0 && hasRoom {
		rows++
	}
	return pane.Strip(pane.Top, rows)
}

// Draw implements pane.Pane.
func (n *Notice) Draw(canvas draw.Canvas) {
	canvas = canvas.Inset(1, 0)
	more := draw.Hint("I", "more")
	for y, line := range append(slices.Clip(n.trouble), n.notes) {
		if line.Width() > canvas.Width() {
			canvas.LeftRight(y, line, more)
		} else {
			canvas.Line(y, line)
		}
	}
}

func problem(origin cluster.Origin) draw.Line {
	switch {
	case origin.Stale:
		why := cmp.Or(origin.Problem, "the server does not answer")
		return draw.Line{draw.In(themes.Unsafe, draw.Cross+" This is the last known state: "+why)}
	case origin.Problem != "":
		return draw.Line{draw.In(themes.Unsafe, "! "+origin.Problem)}
	default:
		return nil
	}
}

func loading(s *cluster.Snapshot) draw.Line {
	var waiting []string
	for _, kind := range s.Unseen() {
		if s.Coverage(kind) != cluster.Loading {
			continue
		}
		name := kind.Resource().Resource
		if count := s.Table(kind).Len(); count > 0 {
			name += " " + text.Number(count)
		}
		waiting = append(waiting, name)
	}
	if waiting == nil {
		return nil
	}
	done := kindCount - len(waiting)
	progress := fmt.Sprintf(" %d of %d kinds; waiting for ", done, kindCount)
	share := float64(done) / float64(kindCount)
	return draw.Line{draw.In(themes.Accent, "Loading ")}.Append(draw.Bar(12, themes.Accent, share, share)...).
		Append(draw.Muted(progress), draw.Plain(text.List(waiting, 3)))
}

func unseen(s *cluster.Snapshot) draw.Line {
	var parts []draw.Line
	for _, why := range []cluster.Coverage{cluster.Forbidden, cluster.Failed, cluster.NotCollected} {
		var names []string
		for _, kind := range s.Unseen() {
			if s.Coverage(kind) == why {
				names = append(names, kind.Resource().Resource)
			}
		}
		if names != nil {
			label := draw.In(themes.Unknown, "? "+why.String()+": ")
			parts = append(parts, draw.Line{label, draw.Muted(strings.Join(names, ", "))})
		}
	}
	return draw.Join(draw.Gap(2), parts...)
}
