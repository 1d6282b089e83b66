package advice

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/kubectl"
	"github.com/foredrain/foredrain/sched/internal/parallel"
	"github.com/foredrain/foredrain/sched/internal/simulate"
	"github.com/foredrain/foredrain/sched/internal/verdict"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

// Survey is a question about every node, or every group of nodes. sched.SurveyOptions describes its fields.
type Survey struct {
	Selector labels.Selector
	By       string
	Fail     bool
	Drain    plan.Drain
	Progress func(result report.SurveyResult, done, total int)
}

// target is a node or a group of nodes, with what its simulation has shown.
type target struct {
	name  string
	nodes plan.Nodes

	findings     []report.Finding
	ignored      []report.Finding
	assumptions  []string
	missingKinds []event.KindMissing
}

// Run simulates each target on the request's cluster.
func (s Survey) Run(ctx context.Context, request simulate.Request) (*report.Survey, error) {
	targets, unlabelled, err := s.targets(request.Cluster)
	if err != nil {
		return nil, err
	}
	request, overload, err := separatePeak(ctx, request)
	if err != nil {
		return nil, err
	}
	survey := &report.Survey{
		APIVersion:  report.APIVersion,
		Kind:        "Survey",
		Verdict:     report.Safe,
		Judge:       request.Judging.Judge,
		By:          s.By,
		Source:      verdict.SourceOf(request.Cluster, request.Rules),
		Results:     make([]report.SurveyResult, len(targets)),
		Unlabelled:  unlabelled,
		Assumptions: []string{},
	}
	var progress sync.Mutex
	done := 0
	err = parallel.Each(ctx, len(targets), func(ctx context.Context, i int) error {
		result, err := s.try(ctx, request, &targets[i])
		survey.Results[i] = result
		if err == nil && s.Progress != nil {
			progress.Lock()
			defer progress.Unlock()
			done++
			s.Progress(result, done, len(targets))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var missingKinds []event.KindMissing
	for i, t := range targets {
		survey.Verdict = verdict.Worse(survey.Verdict, survey.Results[i].Verdict)
		survey.Assumptions = helper.AppendUnique(survey.Assumptions, t.assumptions...)
		survey.Ignored = verdict.AppendIgnored(survey.Ignored, t.ignored...)
		missingKinds = helper.AppendUnique(missingKinds, t.missingKinds...)
	}
	survey.Assumptions = append(survey.Assumptions, verdict.MissingKindsAssumption(request.Cluster, missingKinds)...)
	survey.Causes = s.causes(targets)
	if overload != nil {
		survey.Verdict = report.Unsafe
		survey.Causes = slices.Insert(survey.Causes, 0, *overload)
	}
	return survey, nil
}

// targets also returns the nodes that lack the label to group by.
func (s Survey) targets(state *cluster.Snapshot) (targets []target, unlabelled []string, err error) {
	names, err := kubectl.NodeNames(state, plan.Nodes{Selector: s.Selector})
	if err != nil {
		return nil, nil, err
	}
	values := map[string]bool{}
	for _, name := range names {
		value, labelled := state.Node(name).Labels[s.By]
		switch {
		case s.By == "":
			targets = append(targets, target{name: name, nodes: named(name)})
		case labelled:
			values[value] = true
		default:
			unlabelled = append(unlabelled, name)
		}
	}
	for _, value := range slices.Sorted(maps.Keys(values)) {
		hasValue, _ := labels.SelectorFromValidatedSet(labels.Set{s.By: value}).Requirements()
		selector := cmp.Or(s.Selector, labels.Everything()).Add(hasValue...)
		targets = append(targets, target{name: value, nodes: plan.Nodes{Selector: selector}})
	}
	if len(targets) == 0 {
		return nil, nil, fmt.Errorf("no node has the label %q%s", s.By, helper.SuggestNodeLabelKey(state, s.By))
	}
	return targets, unlabelled, nil
}

func (s Survey) try(ctx context.Context, request simulate.Request, t *target) (report.SurveyResult, error) {
	drain := s.Drain
	drain.Nodes = t.nodes
	steps := stepsOf(drain)
	if s.Fail {
		steps = stepsOf(plan.Fail{Nodes: t.nodes})
	}
	result, err := simulate.Run(ctx, request.WithPlan(steps))
	if err != nil {
		return report.SurveyResult{}, err
	}
	r := result.Report
	t.findings = withoutNotes(r.Findings)
	t.ignored = r.Ignored
	t.missingKinds = result.Facts.MissingKinds
	aboutKinds := verdict.MissingKindsAssumption(request.Cluster, t.missingKinds) // said once, for all targets
	t.assumptions = helper.Filter(r.Assumptions, func(a string) bool { return !slices.Contains(aboutKinds, a) })
	withFlags, err := t.tryWithFlags(ctx, result)
	if err != nil {
		return report.SurveyResult{}, err
	}
	return report.SurveyResult{
		Target:        t.name,
		Verdict:       r.Verdict,
		Step:          steps[0].Command,
		Nodes:         r.Steps[0].Nodes,
		Seconds:       r.Seconds,
		AtMostSeconds: r.AtMostSeconds,
		Impact:        r.Impact,
		Leaving:       countLeaving(r),
		Reason:        mainReason(r),
		WithFlags:     withFlags,
	}, nil
}

// tryWithFlags looks past kubectl's refusal of a drain, and adds what it finds to the target's findings.
// It returns nil if no flag was missing.
func (t *target) tryWithFlags(ctx context.Context, refused *simulate.Result) (*report.FlaggedResult, error) {
	flagged, err := refused.WithMissingFlags(ctx)
	if flagged == nil {
		return nil, err
	}
	t.findings = append(t.findings, withoutNotes(flagged.Report.Findings)...)
	return &report.FlaggedResult{
		Flags:   refused.Facts.Steps[0].MissingFlags,
		Step:    flagged.Request.Plan[0].Command,
		Verdict: flagged.Report.Verdict,
		Leaving: countLeaving(flagged.Report),
		Reason:  mainReason(flagged.Report),
	}, nil
}

func withoutNotes(findings []report.Finding) []report.Finding {
	return helper.Filter(findings, func(f report.Finding) bool { return f.Level != report.LevelNote })
}

func countLeaving(r *report.Report) int {
	count := 0
	for _, pod := range r.Pods {
		if pod.From != "" && pod.Fate != report.Blocked && !pod.Finished {
			count++
		}
	}
	return count
}

func mainReason(r *report.Report) string {
	if r.Verdict == report.Safe {
		return ""
	}
	return r.Findings[0].Message
}
