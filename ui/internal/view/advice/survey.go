package advice

import (
	"cmp"
	"context"
	"slices"

	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
	"github.com/foredrain/foredrain/themes"
	"github.com/foredrain/foredrain/ui/internal/pane"
	"github.com/foredrain/foredrain/ui/internal/scene"
	"github.com/foredrain/foredrain/ui/internal/widget/draw"
	"github.com/foredrain/foredrain/ui/internal/widget/format"
	"github.com/foredrain/foredrain/ui/internal/widget/page"
)

// Survey says which nodes, or groups of them, could go.
type Survey struct {
	queryPage[surveyQuestion, report.Survey]
	parser plan.Parser
}

type surveyQuestion struct {
	// grouping is the board's. If byGroup is set, each of its groups is drained or failed as a whole.
	grouping      scene.Grouping
	byGroup, fail bool
}

// NewSurvey returns the page.
func NewSurvey(board pane.Board, parser plan.Parser) *Survey {
	s := &Survey{parser: parser}
	s.Page = page.New[queryState[surveyQuestion, report.Survey]](board, page.Wide, "preview")
	s.work = runSurvey
	s.write = s.writeSurvey
	return s
}

// Shortcuts implements pane.Pane.
func (s *Survey) Shortcuts() []pane.Key {
	return []pane.Key{pane.Bind("W", "survey: which nodes could go", pane.UnlessLocked(s.Board, func() {
		s.question.grouping = s.State().View.GroupBy
		s.Open(s)
	})).Hinted(42, "survey")}
}

// Keys implements pane.Pane.
func (s *Survey) Keys() []pane.Key {
	return append(s.queryPage.Keys(),
		pane.Bind("b", "whole groups, or single nodes", s.change(func(q *surveyQuestion) { q.byGroup = !q.byGroup })),
		pane.Bind("f", "fail them, or drain them", s.change(func(q *surveyQuestion) { q.fail = !q.fail })),
	)
}

func (q surveyQuestion) title() draw.Line {
	verb := "draining"
	target := "node"
	if q.fail {
		verb = "losing"
	}
	if q.byGroup {
		target = string(q.grouping)
	}
	return page.Title("Survey", "of "+verb+" each "+target)
}

func runSurvey(ctx context.Context, r request[surveyQuestion]) (*report.Survey, error) {
	options := sched.SurveyOptions{
		Drain:    routineDrain,
		Fail:     r.question.fail,
		Progress: func(_ report.SurveyResult, done, total int) { r.setProgress(done, total) },
	}
	if r.question.byGroup {
		var err error
		options.By, err = r.question.grouping.Label(r.cluster)
		if err != nil {
			return nil, err
		}
	}
	return sched.Survey(ctx, r.cluster, options, r.options)
}

func (q surveyQuestion) options() draw.Line {
	return draw.Join(
		draw.Gap(3),
		checkbox("b", q.byGroup, "a whole "+string(q.grouping)+" at once"),
		checkbox("f", q.fail, "fail instead of drain"),
	)
}

func (s *Survey) writeSurvey(d *page.Doc, q surveyQuestion, survey *report.Survey) {
	d.Paragraph(verdictCounts(survey.Results)...)
	if len(survey.Causes) > 0 {
		d.Heading("Causes")
	}
	for _, cause := range survey.Causes {
		d.Item(format.Level(cause.Level).Icon(), draw.Plain(cause.Summary))
	}
	results := slices.Clone(survey.Results)
	slices.SortStableFunc(results, func(a, b report.SurveyResult) int { return b.Verdict.Compare(a.Verdict) })
	var rows []page.Row
	for _, result := range results {
		says := draw.Muted(cmp.Or(result.Reason, text.Plural(result.Leaving, "pod leaves", "pods leave")))
		rows = append(rows, page.Row{
			Cells: []draw.Line{format.Verdict(result.Verdict).Line(), {draw.Plain(result.Target).Bold()}, {says}},
			Do:    func() { s.preview(result) },
		})
	}
	if survey.Source.After == "" {
		d.Section("Each previewed alone", rows)
	} else {
		d.Section("Each previewed alone, after the plan", rows)
	}
	assumptions := survey.Assumptions
	if !q.fail {
		const flags = "The drains have --ignore-daemonsets and --delete-emptydir-data."
		assumptions = append([]string{flags}, assumptions...)
	}
	if len(survey.Unlabelled) > 0 {
		d.Gap()
		d.Paragraph(draw.In(themes.Unknown, "Left out, as they lack the label: "+text.List(survey.Unlabelled, 5)))
	}
	d.Bullets("Assumptions", assumptions)
}

func verdictCounts(results []report.SurveyResult) draw.Line {
	counts := map[report.Verdict]int{}
	for _, result := range results {
		counts[result.Verdict]++
	}
	var parts []draw.Line
	for _, verdict := range []report.Verdict{report.Safe, report.Risky, report.Unknown, report.Unsafe} {
		if mark := format.Verdict(verdict); counts[verdict] > 0 {
			parts = append(parts, draw.Line{draw.Pill(mark.Role, text.Number(counts[verdict])+" "+mark.Word)})
		}
	}
	return draw.Join(draw.Gap(1), parts...)
}

func (s *Survey) preview(result report.SurveyResult) {
	s.previewAction(s, s.parser, []string{result.Step})()
	pane.JumpTo(s.Board, pane.Selection{Node: cmp.Or(result.Nodes...)})
}
