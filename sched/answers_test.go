package sched_test

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

func writeReport(out io.Writer, r *report.Report, messages bool) {
	fmt.Fprintln(out, strings.ToUpper(string(r.Verdict)))
	for i, step := range r.Steps {
		if step.Outcome != report.Completed {
			fmt.Fprintf(out, "step %d %s: %s\n", i+1, step.Outcome, strings.ReplaceAll(step.Message, "\n", "\n    "))
		}
	}
	for _, pod := range r.Pods {
		writePod(out, pod, messages)
	}
	writeFindings(out, r.Findings)
	for _, assumption := range r.Assumptions {
		fmt.Fprintln(out, "assumes:", assumption)
	}
	if r.WithFlags != nil {
		fmt.Fprintf(out, "with flags: %s\n", r.WithFlags.Verdict)
	}
	for _, fix := range r.Fixes {
		fmt.Fprintf(out, "fix, %s: %s (%s)\n", fix.Verdict, fix.Summary, fix.Cost)
		fmt.Fprintf(out, "    %s\n", strings.Join(fix.Steps, "\n    "))
	}
	if r.NoFix != "" {
		fmt.Fprintln(out, "no fix:", r.NoFix)
	}
}

func writePod(out io.Writer, pod report.Pod, messages bool) {
	words := []string{string(pod.Fate), pod.Name}
	add := func(applies bool, word string) {
		if applies {
			words = append(words, word)
		}
	}
	add(pod.From != "", "from "+pod.From)
	add(pod.To != "" && !pod.Likely, "to "+pod.To)
	add(pod.Likely, "to ~"+pod.To)
	add(pod.Cause != "" && pod.Cause != report.Evicted, string(pod.Cause))
	add(pod.AfterSeconds > 0, fmt.Sprintf("at %ds", pod.AfterSeconds))
	add(pod.WasPending, "(was due)")
	fmt.Fprintln(out, strings.Join(words, " "))
	if messages && pod.Message != "" {
		fmt.Fprintln(out, "   ", pod.Message)
	}
}

func writeFindings(out io.Writer, findings []report.Finding) {
	for _, finding := range findings {
		fmt.Fprintf(out, "%s %s: %s\n", finding.Level, finding.Code, finding.Message)
	}
}

// checkFixes parses each fix's steps as a user would paste them, and checks that they give the promised verdict.
func (s *scenarioFile) checkFixes(heading settings, r *report.Report) {
	for _, fix := range r.Fixes {
		steps := s.parse(strings.Join(fix.Steps, "\n"))
		result, err := sched.Simulate(s.Context(), s.cluster, steps, s.options(heading))
		must(s, err)
		if got := result.Report.Verdict; got != fix.Verdict || got.Compare(report.Risky) > 0 {
			s.Errorf("the fix %q claims to be %s, and is %s", fix.Summary, fix.Verdict, got)
		}
	}
}

func (s *scenarioFile) answerExplain(out io.Writer, heading settings) error {
	e, err := sched.Explain(s.cluster, "default", heading["pod"], s.options(heading))
	if err != nil {
		return err
	}
	fmt.Fprintln(out, e.Summary)
	for _, node := range e.Nodes {
		var parts []string
		for _, score := range node.Scores {
			if heading["score"] == "" || heading["score"] == score.Plugin {
				parts = append(parts, fmt.Sprintf("%s %d×%d", score.Plugin, score.Value, score.Weight))
			}
		}
		for _, count := range node.Devices {
			parts = append(parts, count.String())
		}
		for _, failure := range node.Failures {
			parts = append(parts, failure.Rule+": "+failure.Detail)
		}
		fmt.Fprintf(out, "%s: %s\n", node.Name, strings.Join(parts, "; "))
	}
	for _, note := range e.Notes {
		fmt.Fprintln(out, "note:", note)
	}
	return nil
}

var defaultDrain = plan.Drain{IgnoreDaemonSets: true, DeleteEmptyDirData: true}

func (s *scenarioFile) selector(heading settings) labels.Selector {
	if !heading.has("l") {
		return nil
	}
	selector, err := labels.Parse(heading["l"])
	must(s, err)
	return selector
}

func (s *scenarioFile) answerSurvey(out io.Writer, heading settings) error {
	options := sched.SurveyOptions{
		Selector: s.selector(heading),
		By:       heading["by"],
		Fail:     heading.has("fail"),
		Drain:    defaultDrain,
	}
	survey, err := sched.Survey(s.Context(), s.cluster, options, s.options(heading))
	if err != nil {
		return err
	}
	for _, result := range survey.Results {
		fmt.Fprintf(out, "%s %s: %s\n", result.Verdict, result.Target, result.Step)
		if flagged := result.WithFlags; flagged != nil {
			fmt.Fprintf(out, "    with %v %s: %s\n", flagged.Flags, flagged.Verdict, flagged.Reason)
		}
		alone, err := sched.Simulate(s.Context(), s.cluster, s.parse(result.Step), s.options(heading))
		must(s, err)
		want := result.Verdict
		if len(survey.Causes) > 0 && len(survey.Causes[0].Targets) == 0 { // the survey says it once, for all
			want = report.Unsafe
		}
		if alone.Report.Verdict != want {
			s.Errorf("%s is %s in the survey, and %s by itself", result.Step, result.Verdict, alone.Report.Verdict)
		}
	}
	for _, cause := range survey.Causes {
		fmt.Fprintf(out, "%s: %s\n", cause.Level, cause.Summary)
	}
	return nil
}

func (s *scenarioFile) answerRoll(out io.Writer, heading settings) error {
	unavailable, _ := strconv.Atoi(cmp.Or(heading["unavailable"], "1"))
	surge, _ := strconv.Atoi(heading["surge"])
	options := sched.RollOptions{
		Selector:       s.selector(heading),
		MaxUnavailable: unavailable,
		Surge:          surge,
		Replace:        heading.has("replace"),
		Drain:          defaultDrain,
	}
	options.Like = heading["like"]
	if options.Like != "" && !heading.has("unavailable") {
		options.MaxUnavailable = 0
	}
	roll, err := sched.Roll(s.Context(), s.cluster, options, s.options(heading))
	if err != nil {
		return err
	}
	fmt.Fprintln(out, strings.ToUpper(string(roll.Verdict)))
	for _, wave := range roll.Waves {
		steps := strings.Join(wave.Steps, "; ")
		steps = strings.ReplaceAll(steps, " --ignore-daemonsets --delete-emptydir-data", "")
		fmt.Fprintf(out, "%s: %s\n", wave.Verdict, steps)
	}
	if want := heading["is"]; want != "" && want != string(roll.Verdict) {
		s.Errorf("the roll %v is %s", heading, roll.Verdict)
	}
	writeFindings(out, roll.Findings)
	if u := roll.Upgrade; u != nil {
		fmt.Fprintf(out, "%s: %d orders, %d fail, %d force\n", u.Provider, u.Orders, u.Failing, u.Forcing)
		for _, fix := range u.Fixes {
			fmt.Fprintf(out, "fix, %s: %s\n", fix.Verdict, fix.Summary)
		}
	} else if stuck := roll.Stuck; stuck != nil {
		fmt.Fprintf(out, "stuck at wave %d, %v: ", stuck.Wave, stuck.Nodes)
		writeReport(out, stuck.Report, false)
		s.checkFixes(heading, stuck.Report)
	}
	return nil
}

func writeTimeAndImpact(out io.Writer, r *report.Report) {
	for i, step := range r.Steps {
		fmt.Fprintf(out, "step %d takes %ds, at most %ds\n", i+1, step.Seconds, step.AtMostSeconds)
	}
	fmt.Fprintf(out, "all takes %ds, at most %ds\n", r.Seconds, r.AtMostSeconds)
	for _, i := range r.Impact {
		fmt.Fprintf(out, "%s (%s): Ready %d, %d, %d of %d; short %ds, down %ds; evictions %d\n", i.Workload, i.Owner,
			i.ReadyBefore, i.ReadyLowest, i.ReadyAfter, i.Replicas, i.DegradedSeconds, i.DownSeconds, i.Evictions)
	}
}

func (s *scenarioFile) answerNode(out io.Writer, heading settings) error {
	e, err := sched.ExplainNode(s.cluster, heading["name"], s.options(heading))
	if err != nil {
		return err
	}
	fmt.Fprintln(out, e.Summary)
	var codes []string
	for _, b := range e.Blockers {
		fmt.Fprintf(out, "%s, lasting=%t: %s\n", b.Code, b.Lasting, b.Message)
		codes = append(codes, b.Code)
	}
	for _, note := range e.Notes {
		fmt.Fprintln(out, "note:", note)
	}
	if got := strings.Join(codes, ","); got != heading["held"] {
		s.Errorf("%s is held by %q, not %q", e.Name, got, heading["held"])
	}
	return nil
}

func (s *scenarioFile) answerPins(out io.Writer, heading settings) error {
	audit, err := sched.Audit(s.Context(), s.cluster, sched.AuditOptions{}, s.options(heading))
	if err != nil {
		return err
	}
	for _, trap := range audit.Findings {
		if trap.Check == "pinned-node" {
			fmt.Fprintln(out, trap.ID, trap.Nodes, trap.Message)
		}
	}
	return nil
}
