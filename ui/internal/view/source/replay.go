package source

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/themes"
	"github.com/foredrain/foredrain/ui/internal/pane"
	"github.com/foredrain/foredrain/ui/internal/widget/draw"
)

// Recording is a cluster at one or more moments.
type Recording interface {
	// Moments lists the times at which something changed, in order.
	Moments() []time.Time
	// At returns the cluster as of the last moment that is not after t. It is called from any goroutine.
	At(t time.Time) *cluster.Snapshot
}

const (
	tickInterval      = 250 * time.Millisecond
	jumpsPerRecording = 10
	// barStart is the room for "▶ playing 0.5×".
	barStart = 17
	// The bar shares a row with the source's notes, if the screen is wide enough for both.
	notesWidth     = 38
	minSharedWidth = 42
	maxSharedWidth = 56
)

var speeds = []float64{0.25, 0.5, 1, 2, 4, 8, 16, 64}

// Replay plays a recording.
type Replay struct {
	pane.Base
	recording Recording
	moments   []time.Time
	position  time.Time
	speed     int
	// playing is what the user asked for; tickScheduled is set while a timer is pending.
	playing, tickScheduled bool
	loading                pane.Job
	// shown indexes the moment that is on the screen, or about to be.
	shown    int
	barWidth int
}

// NewReplay shows a recording paused at a moment, or with the zero time plays it from its start.
func NewReplay(board pane.Board, recording Recording, at time.Time) *Replay {
	r := &Replay{
		Base:      pane.Base{Board: board},
		recording: recording,
		moments:   recording.Moments(),
		speed:     slices.Index(speeds, 1),
	}
	r.seek(at)
	r.playing = at.IsZero() && r.hasChanges()
	r.shown = r.index()
	board.Reset(recording.At(r.position))
	return r
}

func (r *Replay) hasChanges() bool       { return len(r.moments) > 1 }
func (r *Replay) length() time.Duration  { return r.moments[len(r.moments)-1].Sub(r.moments[0]) }
func (r *Replay) elapsed() time.Duration { return r.position.Sub(r.moments[0]) }
func (r *Replay) atEnd() bool            { return r.elapsed() == r.length() }

func (r *Replay) seek(to time.Time) {
	r.position = r.moments[0].Add(min(max(to.Sub(r.moments[0]), 0), r.length()))
}

func (r *Replay) index() int {
	at, exact := slices.BinarySearchFunc(r.moments, r.position, time.Time.Compare)
	if exact {
		return at
	}
	return at - 1
}

// Name implements pane.Pane.
func (*Replay) Name() string { return "Replay" }

// Shortcuts implements pane.Pane.
func (r *Replay) Shortcuts() []pane.Key {
	if !r.hasChanges() {
		return nil
	}
	jump := func(by time.Duration) { r.seek(r.position.Add(by)) }
	return []pane.Key{
		pane.Bind("P", "pause, or play", r.toggle),
		pane.Bind("[", "the change before", func() { r.step(-1) }),
		pane.Bind("]", "the next change", func() { r.step(1) }),
		pane.Bind("{", "back by a tenth", func() { jump(-r.length() / jumpsPerRecording) }),
		pane.Bind("}", "forward by a tenth", func() { jump(r.length() / jumpsPerRecording) }),
		pane.Bind("<", "slower", func() { r.speed = pane.Clamp(r.speed-1, len(speeds)) }),
		pane.Bind(">", "faster", func() { r.speed = pane.Clamp(r.speed+1, len(speeds)) }),
	}
}

func (r *Replay) toggle() {
	r.playing = !r.playing
	if r.atEnd() {
		r.position = r.moments[0]
	}
}

func (r *Replay) step(by int) {
	r.playing = false
	r.position = r.moments[pane.Clamp(r.index()+by, len(r.moments))]
}

// Update implements pane.Pane.
func (r *Replay) Update() {
	r.playing = r.playing && !r.atEnd()
	if r.playing && !r.tickScheduled {
		r.tickScheduled = true
		r.After(tickInterval, r.advance)
	}
	if r.shown != r.index() && !r.loading.Running() {
		r.shown = r.index()
		moment := r.moments[r.shown]
		r.loading.Start(r.Board, func(context.Context) func() {
			snapshot := r.recording.At(moment)
			return func() { r.SetCluster(snapshot) }
		})
	}
}

func (r *Replay) advance() {
	r.tickScheduled = false
	if r.playing {
		r.seek(r.position.Add(time.Duration(float64(tickInterval) * speeds[r.speed])))
	}
}

// Slot implements pane.Pane.
func (r *Replay) Slot(screen pane.Size) pane.Slot {
	if !r.hasChanges() {
		return pane.Slot{}
	}
	slot := pane.Strip(pane.Top, 1)
	if screen.Width >= notesWidth+minSharedWidth {
		slot.Width = min(screen.Width-notesWidth, maxSharedWidth)
	}
	return slot
}

// Resize implements pane.Pane.
func (r *Replay) Resize(size pane.Size) {
	r.barWidth = max(size.Width-barStart-r.legend().Width()-2, 0)
}

// Mouse implements pane.Pane.
func (r *Replay) Mouse(event pane.Mouse) {
	switch x := event.X - barStart; {
	case !event.Click():
		r.step(event.Down + event.Across)
	case x < 0:
		r.toggle()
	case x < r.barWidth:
		r.seek(r.moments[0].Add(time.Duration(float64(r.length()) * float64(x) / float64(max(r.barWidth-1, 1)))))
	}
}

// Draw implements pane.Pane.
func (r *Replay) Draw(row draw.Canvas) {
	state := draw.In(themes.Muted, "‖ paused ")
	if r.playing {
		state = draw.Plain("▶ playing")
	} else if r.atEnd() {
		state = draw.In(themes.Muted, "‖ ended  ")
	}
	speed := draw.Plain(" " + strconv.FormatFloat(speeds[r.speed], 'f', -1, 64) + "×")
	row.Inset(1, 0).LeftRight(0, draw.Line{state, speed}, r.legend())
	if r.barWidth > 0 {
		done := int(float64(r.barWidth-1) * float64(r.elapsed()) / float64(r.length()))
		played := draw.In(themes.Muted, strings.Repeat("━", done)+draw.Ready)
		remaining := draw.In(themes.Border, strings.Repeat("─", r.barWidth-1-done))
		row.Put(barStart, 0, played, remaining)
	}
}

func (r *Replay) legend() draw.Line {
	length := formatElapsed(r.length())
	times := draw.Line{
		draw.Plain(fmt.Sprintf("%*s", len(length), formatElapsed(r.elapsed()))),
		draw.Muted("/" + length),
	}
	toggle := draw.Hint("P", "play ")
	if r.playing {
		toggle = draw.Hint("P", "pause")
	}
	return draw.Join(draw.Gap(2), times, toggle)
}

func formatElapsed(span time.Duration) string {
	seconds := int(span.Seconds())
	if span >= time.Hour {
		return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}
