package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/foredrain/foredrain/internal/progress"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/report"
)

const (
	eraseLine = "\r\x1b[K"
	// quietTime is how long a command works before it shows progress. All its stages count together.
	quietTime   = 700 * time.Millisecond
	redrawEvery = 100 * time.Millisecond
	// working is the stage of a command that has no better word for what it does.
	working = "Working"
)

// progressLine shows what a slow command is doing. A timer draws it, so it also moves while the work is
// stalled. A stage lasts until the next begins, or until the command prints something.
type progressLine struct {
	// meter is filled by the work, through the command's context.
	meter progress.Meter

	mu sync.Mutex
	// screen is nil if no progress is to be shown.
	screen io.Writer
	// firstBegan is when the command's first stage began.
	firstBegan time.Time
	// timer is that of the present stage, and nil if there is none.
	timer *time.Timer
	shown string
}

// progressScreen returns standard error, or nil if a line of progress there would be in the way.
func (a *app) progressScreen(command *cobra.Command) io.Writer {
	output := command.Flag("output")
	printsJSON := output != nil && output.Value.String() == string(report.FormatJSON)
	// The program at the other end of a pipe, such as a pager, may be drawing on the same terminal.
	if !onTerminal(a.errOut) || os.Getenv("TERM") == "dumb" || printsJSON || isPipe(a.out) {
		return nil
	}
	return a.errOut
}

func (p *progressLine) showOn(screen io.Writer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.screen = screen
}

// begin starts a stage, such as "Surveying".
func (p *progressLine) begin(doing string) {
	began := time.Now()
	p.replaceStage(func() {
		if status, prompting := p.meter.Read(); !prompting {
			p.draw(describeProgress(doing, status, time.Since(began)))
		}
		p.timer.Reset(redrawEvery)
	})
}

// awaitInput starts a stage that waits for another program, such as kubectl or ssh, which may be asking
// for a password. Redrawing would erase its prompt, so the notice is written once, and stays.
func (p *progressLine) awaitInput() {
	p.replaceStage(func() { fmt.Fprintln(p.screen, "Waiting for input…") })
}

// end ends the present stage, if there is one, and leaves the line blank.
func (p *progressLine) end() { p.replaceStage(nil) }

// replaceStage has show called, under the lock, once the command has been slow for long enough.
func (p *progressLine) replaceStage(show func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer != nil {
		p.timer.Stop()
		p.timer = nil
	}
	p.draw("")
	p.meter.Reset()
	if p.screen == nil || show == nil {
		return
	}
	if p.firstBegan.IsZero() {
		p.firstBegan = time.Now()
	}
	var timer *time.Timer
	timer = time.AfterFunc(max(redrawEvery, quietTime-time.Since(p.firstBegan)), func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.timer == timer { // the stage may have ended while this waited for the lock
			show()
		}
	})
	p.timer = timer
}

func (p *progressLine) draw(line string) {
	if line == p.shown {
		return
	}
	p.shown = line
	if width := terminalWidth(p.screen); width > 1 { // a line that wraps cannot be erased
		line = text.Truncate(line, width-1, "…")
	}
	fmt.Fprint(p.screen, eraseLine, line)
}

func describeProgress(doing string, status progress.Status, elapsed time.Duration) string {
	var facts []string
	if status.Bytes > 0 {
		facts = append(facts, text.Bytes(status.Bytes))
	}
	if status.Objects > 0 {
		facts = append(facts, text.Count(status.Objects, "object"))
	}
	if len(status.Unlisted) > 0 {
		facts = append(facts, "waiting for "+text.List(status.Unlisted, 2))
	}
	if status.Total > 0 {
		facts = append(facts, text.Number(status.Done)+" of "+text.Number(status.Total))
	} else if status.Simulations > 0 {
		facts = append(facts, text.Count(status.Simulations, "simulation")+" done")
	}
	line := strings.TrimSpace(doing + "… " + strings.Join(facts, ", "))
	if elapsed >= time.Second {
		line += " (" + text.Duration(elapsed.Truncate(time.Second)) + ")"
	}
	return line
}

// countTo returns a callback for work that knows its own size.
func countTo(ctx context.Context) func(done, total int) {
	return func(done, total int) {
		progress.Update(ctx, func(s *progress.Status) { s.Done, s.Total = done, total })
	}
}

func onTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// isPipe includes sockets, of which some shells make their pipes.
func isPipe(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
}
