package advice

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/themes"
	"github.com/foredrain/foredrain/ui/internal/pane"
	"github.com/foredrain/foredrain/ui/internal/widget/draw"
	"github.com/foredrain/foredrain/ui/internal/widget/format"
	"github.com/foredrain/foredrain/ui/internal/widget/page"
)

// A queryPage is a page whose answer takes long to compute. It is about the cluster as it
// was when the user asked, and says so once that has changed. During a preview, it is
// about the cluster as the plan leaves it.
type queryPage[Question question, Answer any] struct {
	page.Page[queryState[Question, Answer]]
	question Question
	work     func(context.Context, request[Question]) (*Answer, error)
	write    func(*page.Doc, Question, *Answer)

	task  pane.Task[request[Question], *Answer]
	asked request[Question]
}

// A question is what the user has chosen to ask.
type question interface {
	comparable
	title() draw.Line
	// options shows the choices, with their keys.
	options() draw.Line
}

type request[Question question] struct {
	question Question
	cluster  *cluster.Snapshot
	// preview is nil if the question is about the cluster as it is.
	preview  *sched.Result
	options  sched.Options
	progress *atomic.Pointer[progress]
}

type progress struct{ done, total int }

func (r request[Question]) setProgress(done, total int) { r.progress.Store(&progress{done, total}) }

type queryState[Question question, Answer any] struct {
	request[Question]
	answer         *Answer
	err            error
	latestProgress *progress
	outdated       bool
}

// Name implements pane.Pane.
func (*queryPage[Question, Answer]) Name() string { return section }

// Keys implements pane.Pane.
func (i *queryPage[Question, Answer]) Keys() []pane.Key {
	return append(i.Page.Keys(), pane.Bind("ctrl+r", "ask again", i.Closed).HintedIf(i.outdated(), 9, "ask again"))
}

func (i *queryPage[Question, Answer]) outdated() bool {
	return i.asked.cluster != nil && !i.State().Cluster.SameObjects(i.asked.cluster)
}

// change returns the action that alters the question and asks it again.
func (i *queryPage[Question, Answer]) change(alter func(*Question)) func() {
	return func() {
		alter(&i.question)
		i.Closed()
	}
}

// Closed implements pane.Pane.
func (i *queryPage[Question, Answer]) Closed() {
	i.task.Reset()
	i.asked = request[Question]{}
	i.Page.Closed()
}

// Resize implements pane.Pane.
func (i *queryPage[Question, Answer]) Resize(size pane.Size) {
	if state := i.State(); i.asked.cluster == nil && !state.Cluster.Loading() && !state.Simulating() {
		i.asked = request[Question]{
			question: i.question,
			cluster:  state.Cluster,
			options:  state.Options,
			progress: new(atomic.Pointer[progress]),
		}
		if state.Report() != nil {
			i.asked.preview = state.Preview.Result
		}
		i.task.Run(i.Board, i.asked, func(ctx context.Context, r request[Question]) (*Answer, error) {
			if r.preview != nil {
				r.cluster = r.preview.Settled()
			}
			return i.work(ctx, r)
		})
		i.poll(i.asked)
	}
	f := queryState[Question, Answer]{request: i.asked, answer: i.task.Result, err: i.task.Err, outdated: i.outdated()}
	f.question = i.question
	if f.progress != nil {
		f.latestProgress = f.progress.Load()
	}
	i.Show(size, f, i.writePage)
}

// poll wakes the board while the work runs, so that its progress shows.
func (i *queryPage[Question, Answer]) poll(of request[Question]) {
	if i.asked == of && i.task.Running() {
		i.After(200*time.Millisecond, func() { i.poll(of) })
	}
}

func (i *queryPage[Question, Answer]) writePage(d *page.Doc, f queryState[Question, Answer]) {
	d.Title = f.question.title()
	if f.preview != nil {
		d.Title = d.Title.Append(draw.In(themes.DryRun, " after the plan").Bold())
	}
	d.Paragraph(f.question.options()...)
	d.Gap()
	switch {
	case f.cluster == nil:
		format.ErrorOrProgress(d, nil, "Waiting for the cluster to load")
		return
	case f.answer != nil:
		i.write(d, f.question, f.answer)
	case f.err == nil && f.latestProgress != nil:
		share := float64(f.latestProgress.done) / float64(max(f.latestProgress.total, 1))
		count := fmt.Sprintf(" %s of %s", text.Number(f.latestProgress.done), text.Number(f.latestProgress.total))
		d.Paragraph(draw.Bar(30, themes.Accent, share, share).Append(draw.Muted(count))...)
	default:
		format.ErrorOrProgress(d, f.err, "Simulating")
	}
	d.Corner = format.StaleBadge(f.cluster)
	if f.outdated {
		d.Corner = draw.Line{draw.In(themes.Accent, "the cluster has changed")}
	}
}

// previewAction returns the action that previews steps from the answer. They follow the plan that the
// answer is about, if any, once that has settled. It is nil if there are no steps.
func (i *queryPage[Question, Answer]) previewAction(self pane.Pane, parser plan.Parser, steps []string) func() {
	if len(steps) == 0 {
		return nil
	}
	return func() {
		earlier := i.State().Plan
		commands := earlier.Commands()
		if i.asked.preview == nil {
			commands = nil
		} else if len(earlier) > 0 && !plan.WaitsForAll(earlier[len(earlier)-1].Action) {
			commands = append(commands, plan.NewStep(plan.Wait{}).Command)
		}
		i.Close(self)
		pane.SetPlanFromCommands(i.Board, parser, append(commands, steps...))
	}
}

// checkbox shows a choice that a key toggles.
func checkbox(key string, on bool, label string) draw.Line {
	if on {
		return draw.Line{draw.In(themes.Accent, key).Bold(), draw.Plain(" [x] " + label)}
	}
	return draw.Hint(key, "[ ] "+label)
}

// counter shows a number that keys raise and lower.
func counter(keys, label string, n int) draw.Line {
	return draw.Hint(keys, label+" ").Append(draw.Plain(text.Number(n)).Bold())
}
