// Package tour is the demo's hint line, which leads a visitor from one
// discovery to the next.
package tour

import (
	"fmt"
	"slices"

	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/themes"
	"github.com/foredrain/foredrain/ui/internal/pane"
	"github.com/foredrain/foredrain/ui/internal/widget/draw"
)

// Hint is a node whose drain teaches something.
type Hint struct {
	Node string
	// Shows is a noun phrase, since it follows both "to see" and a colon.
	Shows string
}

// Tour is the hint line.
type Tour struct {
	pane.Base
	hints []Hint
	seen  []bool
	// showing is the hint whose drain is being previewed, or -1.
	showing int
}

// New returns a tour of some hints, in order.
func New(board pane.Board, hints []Hint) *Tour {
	return &Tour{Base: pane.Base{Board: board}, hints: hints, seen: make([]bool, len(hints)), showing: -1}
}

// Name implements pane.Pane.
func (*Tour) Name() string { return "Demo" }

// Shortcuts implements pane.Pane.
func (t *Tour) Shortcuts() []pane.Key {
	return []pane.Key{pane.Bind("n", "go to the node of the next hint", t.goToNext).When(t.next() >= 0)}
}

func (t *Tour) next() int { return slices.Index(t.seen, false) }

func (t *Tour) goToNext() {
	t.SetPlan(nil)
	t.Mark(nil)
	pane.JumpTo(t.Board, pane.Selection{Node: t.hints[t.next()].Node})
}

// Update implements pane.Pane. Only a drain by itself counts: after other steps it may show something else.
func (t *Tour) Update() {
	t.showing = -1
	if preview := t.State().Preview; preview != nil && len(preview.Plan) == 1 {
		drain, _ := preview.Plan[0].Action.(plan.Drain)
		t.showing = slices.IndexFunc(t.hints, func(h Hint) bool {
			return drain.IgnoreDaemonSets && slices.Equal(drain.Nodes.Names, []string{h.Node})
		})
	}
	if t.showing >= 0 {
		t.seen[t.showing] = true
	}
}

// Slot implements pane.Pane.
func (t *Tour) Slot(screen pane.Size) pane.Slot {
	if t.next() < 0 && t.showing < 0 && !screen.Tall() {
		return pane.Slot{}
	}
	return pane.Strip(pane.Top, 1)
}

// Draw implements pane.Pane.
func (t *Tour) Draw(row draw.Canvas) {
	var progress draw.Line
	for _, found := range t.seen {
		if found {
			progress = append(progress, draw.In(themes.Match, draw.Ready+" "))
		} else {
			progress = append(progress, draw.Muted(draw.Unready+" "))
		}
	}
	row.Inset(1, 0).Line(0, progress.Append(t.advice()...))
}

func (t *Tour) advice() draw.Line {
	key := func(name string) draw.Span { return draw.Pill(themes.Match, name) }
	state := t.State()
	if t.next() < 0 {
		return draw.Line{
			draw.Plain("That was the tour. Now try "),
			key("t"), draw.Plain(" taint, "),
			key("f"), draw.Plain(" fail, "),
			key("W"), draw.Plain(" survey or "),
			key("?"),
		}
	}
	hint := t.hints[t.next()]
	switch {
	case t.showing >= 0:
		return draw.Line{key("n"), draw.Plain(" for the next example: " + hint.Shows)}
	case slices.Equal(state.Targets(), []string{hint.Node}) && len(state.Plan) == 0:
		return draw.Line{
			key("r"),
			draw.Plain(fmt.Sprintf(" drains %s, as a dry run, to see %s", hint.Node, hint.Shows)),
		}
	default:
		return draw.Line{key("n"), draw.Plain(fmt.Sprintf(" goes to %s; drain it to see %s", hint.Node, hint.Shows))}
	}
}
