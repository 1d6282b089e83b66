package lab

import (
	"fmt"
	"path/filepath"

	"github.com/foredrain/foredrain/internal/lab/lesson"
	"github.com/foredrain/foredrain/themes"
	"github.com/foredrain/foredrain/ui/internal/pane"
	"github.com/foredrain/foredrain/ui/internal/widget/draw"
	"github.com/foredrain/foredrain/ui/internal/widget/page"
)

const (
	sideWidth = 64
	// The border and the space inside it.
	frameWidth  = 4
	frameHeight = 2
	// The page has blank lines between its parts only if that leaves this many rows for the rest of the screen.
	comfortableBoardHeight = 22
	// toFocus is an offset that asks for the newest part of the page.
	toFocus = -1
)

// Slot implements pane.Pane. Under the board it takes only the rows that its page needs.
func (p *Pane) Slot(screen pane.Size) pane.Slot {
	rows := len(write(p.page, screen.Width-frameWidth, true).lines)
	if screen.Height-rows-frameHeight < comfortableBoardHeight {
		rows = len(write(p.page, screen.Width-frameWidth, false).lines)
	}
	return pane.Slot{Place: pane.Side, Size: pane.Size{Width: sideWidth, Height: rows + frameHeight}, Always: true}
}

// Resize implements pane.Pane.
func (p *Pane) Resize(size pane.Size) {
	p.height = max(size.Height-frameHeight, 1)
	p.rendered = write(p.page, size.Width-frameWidth, true)
	if len(p.rendered.lines) > p.height {
		p.rendered = write(p.page, size.Width-frameWidth, false)
	}
	if p.offset == toFocus {
		p.offset = p.rendered.focus
	}
	p.scroll(0)
}

func (p *Pane) scroll(by int) { p.offset = pane.Clamp(p.offset+by, len(p.rendered.lines)-p.height+1) }

// hidden counts the lines below the frame.
func (p *Pane) hidden() int { return len(p.rendered.lines) - p.offset - p.height }

// Mouse implements pane.Pane.
func (p *Pane) Mouse(event pane.Mouse) {
	if !event.Click() {
		p.scroll(event.Down)
	} else if choice, ok := p.rendered.choiceAt(event.X-frameWidth/2, event.Y-frameHeight/2+p.offset); ok {
		p.lesson.Pick(choice)
	}
}

// Draw implements pane.Pane.
func (p *Pane) Draw(canvas draw.Canvas) {
	height := min(len(p.rendered.lines)+frameHeight, canvas.Height()) // beside the board it has rows to spare
	canvas = canvas.Sub(0, 0, canvas.Width(), height)
	box := draw.Box{Canvas: canvas, Stroke: draw.Light, Role: themes.Match}
	progress := p.progress()
	inside := box.Draw(p.title(canvas.Width()-progress.Width()-6), progress)
	inside.Lines(p.rendered.lines[min(max(p.offset, 0), len(p.rendered.lines)):])
	box.Bottom(p.prompts(), p.overflow())
}

func (p *Pane) title(width int) draw.Line {
	name := draw.Line{draw.In(themes.Match, p.page.Lab).Bold()}
	return draw.FirstFit(width, name.Append(draw.Dot(), draw.Plain(p.page.Title)), name)
}

func (p *Pane) progress() (dots draw.Line) {
	const mostDots = 8
	done := p.page.Task
	if p.page.Stage == lesson.Explain {
		done++
	}
	if p.page.Tasks > mostDots {
		return draw.Line{draw.Plain(fmt.Sprintf("%d/%d", done, p.page.Tasks))}
	}
	for task := range p.page.Tasks {
		if task < done {
			dots = append(dots, draw.In(themes.Match, draw.Ready))
		} else {
			dots = append(dots, draw.Muted(draw.Unready))
		}
	}
	return dots
}

func (p *Pane) overflow() draw.Line {
	counts := page.ScrollIndicator(p.offset, p.hidden())
	if len(counts) == 0 {
		return nil
	}
	return draw.Join(draw.Gap(1), prompt(", .", "scroll"), counts)
}

func prompt(key, does string) draw.Line {
	return draw.Line{draw.In(themes.Match, key).Bold(), draw.Plain(" " + does)}
}

// prompts shows the lesson's keys in its own border, and leaves the footer to the board's.
func (p *Pane) prompts() draw.Line {
	var prompts []draw.Line
	switch p.page.Stage {
	case lesson.Predict:
		prompts = append(prompts, p.choicePrompt(), p.answerPrompt(), p.filePrompt("read"))
	case lesson.Act:
		prompts = append(prompts, p.filePrompt("edit and apply"), prompt("i", p.hintPrompt()))
	default:
		prompts = append(prompts, p.nextPrompt())
	}
	return draw.Join(draw.Gap(2), prompts...)
}

func (p *Pane) choicePrompt() draw.Line {
	if p.page.Several {
		return prompt(fmt.Sprintf("0-%d", len(p.page.Choices)), "mark all that are right")
	}
	return prompt(fmt.Sprintf("1-%d", len(p.page.Choices)), "pick one")
}

func (p *Pane) answerPrompt() draw.Line {
	switch {
	case p.page.Ready:
		return prompt("n", "give this answer")
	case p.hidden() > 0:
		return prompt("n", "read on")
	default:
		return nil
	}
}

func (p *Pane) filePrompt(verb string) draw.Line {
	if p.page.File == "" {
		return nil
	}
	if p.page.Kubectl != "" && p.page.Stage == lesson.Act {
		verb = "edit"
	}
	return prompt("e", verb+" "+filepath.Base(p.page.File))
}

func (p *Pane) hintPrompt() string {
	switch {
	case len(p.page.Hints) < p.page.HintCount:
		return "hint"
	case p.page.Solution == nil:
		return "show the solution"
	case p.page.Kubectl != "":
		return "make its edits, and preview it"
	default:
		return "do it for me"
	}
}

func (p *Pane) nextPrompt() draw.Line {
	switch {
	case p.hidden() > 0:
		return prompt("n", "read on")
	case p.page.Stage == lesson.Explain && p.page.Task+1 == p.page.Tasks:
		return prompt("n", "finish")
	case p.page.Stage == lesson.Explain:
		return prompt("n", "next task")
	case p.page.Retakable:
		return draw.Join(draw.Gap(2), prompt("q", "quit"), prompt("O", "start over"))
	default:
		return prompt("q", "quit")
	}
}
