// Package advice answers "what should I do?" by simulating many plans: fixes
// for one plan, a survey of every node, and an order for a whole pool.
package advice

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/parallel"
	"github.com/foredrain/foredrain/sched/internal/simulate"
	"github.com/foredrain/foredrain/sched/report"
)

const (
	maxFixes         = 6
	maxChangesPerFix = 3
)

// candidate is a plan that some changes have made of the original.
type candidate struct {
	changes []change
	*simulate.Result
}

// Fixes returns the smallest changes that fix a plan, the gentlest first, or
// says why there are none. Each has been simulated.
func Fixes(ctx context.Context, original *simulate.Result) (fixes []report.Fix, whyNone string, err error) {
	return searchFixes(ctx, original, proposers)
}

func searchFixes(ctx context.Context, original *simulate.Result, kinds []proposer) ([]report.Fix, string, error) {
	if original.Report.Verdict != report.Unsafe && original.Report.Verdict != report.Risky {
		return []report.Fix{}, "", nil
	}
	const fewestTries, mostTries = 6, 60
	s := &search{
		proposers:     kinds,
		needsNewNodes: len(original.NewlyPending()) > 0,
		original:      original.Report,
		request:       original.Request,
		triesLeft:     original.AffordableTries(fewestTries, mostTries),
		tried:         map[string]bool{},
	}
	for _, block := range original.Facts.Blocks {
		s.operatorHolds = s.operatorHolds || (len(block.PDBs) > 0 && isOperators(original, block.Pods[0]))
	}
	for queue := []candidate{{Result: original}}; len(queue) > 0; queue = queue[1:] {
		queue = append(queue, s.expand(ctx, queue[0])...)
	}
	if err := ctx.Err(); err != nil {
		return nil, "", err
	}
	if len(s.fixes) == 0 {
		return []report.Fix{}, s.whyNone(), nil
	}
	slices.SortStableFunc(s.fixes, func(a, b report.Fix) int {
		return cmp.Or(helper.CompareBools(a.Drastic, b.Drastic), a.Verdict.Compare(b.Verdict))
	})
	return s.fixes[:min(maxFixes, len(s.fixes))], "", nil
}

// search goes breadth first, so that it finds single changes before pairs.
type search struct {
	proposers []proposer
	original  *report.Report
	request   simulate.Request
	// mutex guards the writes to triesLeft, tried and fixKinds, which propose reads.
	mutex     sync.Mutex
	triesLeft int
	// tried holds the plans that have been simulated, as text.
	tried map[string]bool
	fixes []report.Fix
	// fixKinds holds the kinds of change in each fix so far.
	fixKinds [][]report.FixKind
	// attempts holds the summary of each change that has been simulated.
	attempts []string
	// operatorHolds is set if an operator, or its PDB, blocks the original plan.
	operatorHolds bool
	// needsNewNodes is set if the original plan leaves pods Pending, and no change so far has added nodes.
	needsNewNodes bool
	// unconfirmed says why a change that leaves nothing unsafe still cannot be called a fix.
	unconfirmed string
}

// proposal is a change and, if it has been simulated already, its result.
type proposal struct {
	change
	result *simulate.Result
}

// expand tries each change on a plan, and returns the plans that got better without being fixed.
func (s *search) expand(ctx context.Context, from candidate) (better []candidate) {
	if s.triesLeft <= 0 {
		return nil
	}
	propose := func(ctx context.Context, i int) []proposal { return s.propose(ctx, from, s.proposers[i]) }
	for _, proposals := range parallel.InOrder(ctx, len(s.proposers), propose) {
		for _, p := range proposals {
			next, ok := s.try(ctx, from, p)
			switch {
			case !ok:
			case s.isFixed(next.Report):
				s.accept(next)
			case len(next.changes) < maxChangesPerFix && makesProgress(from.Report, next.Report):
				better = append(better, next)
			}
		}
		if s.triesLeft <= 0 || ctx.Err() != nil {
			break
		}
	}
	return better
}

// propose returns the changes of one kind, and simulates those that try is likely to want.
// It may run on another core, while earlier kinds are still being tried.
func (s *search) propose(ctx context.Context, from candidate, propose proposer) (proposals []proposal) {
	simulated, fixed := 0, false
	for _, c := range propose(ctx, from.Result) {
		p := proposal{change: c}
		if !fixed && s.wouldTry(from, c, simulated) {
			simulated++
			p.result, _ = simulate.Run(ctx, s.request.WithPlan(c.plan)) // try meets any error again
			fixed = p.result != nil && s.isFixed(p.result.Report)
		}
		proposals = append(proposals, p)
	}
	return proposals
}

// wouldTry reports whether a change is still worth a try after this many others.
func (s *search) wouldTry(from candidate, c change, others int) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	kinds := append(kindsOf(from.changes), c.kind)
	return s.triesLeft > others && !s.tried[commandsOf(c)] && !s.hasSimplerFix(kinds)
}

func commandsOf(c change) string { return strings.Join(c.plan.Commands(), "\n") }

func (s *search) try(ctx context.Context, from candidate, p proposal) (candidate, bool) {
	if !s.wouldTry(from, p.change, 0) {
		return candidate{}, false
	}
	s.mutex.Lock()
	s.triesLeft--
	s.tried[commandsOf(p.change)] = true
	s.mutex.Unlock()
	s.needsNewNodes = s.needsNewNodes && p.kind != report.FixAddNodes
	s.attempts = helper.AppendUnique(s.attempts, p.summary)
	if p.result == nil {
		var err error
		if p.result, err = simulate.Run(ctx, s.request.WithPlan(p.plan)); err != nil {
			return candidate{}, false
		}
	}
	if p.result.Report.Verdict == report.Unknown && s.unconfirmed == "" {
		s.unconfirmed = p.summary + " looks promising, but " + p.result.Report.Findings[0].Message
	}
	return candidate{changes: append(slices.Clone(from.changes), p.change), Result: p.result}, true
}

func kindsOf(changes []change) []report.FixKind {
	kinds := make([]report.FixKind, len(changes))
	for i, c := range changes {
		kinds[i] = c.kind
	}
	return kinds
}

// hasSimplerFix reports whether a fix has been found with these kinds of change, or with only some of them.
func (s *search) hasSimplerFix(kinds []report.FixKind) bool {
	return slices.ContainsFunc(s.fixKinds, func(found []report.FixKind) bool { return isSubset(found, kinds) })
}

func isSubset[T comparable](part, whole []T) bool {
	return sets.New(whole...).HasAll(part...)
}

// isFixed wants an unsafe plan to end risky at worst, and a risky one to lose a risk without gaining another.
func (s *search) isFixed(r *report.Report) bool {
	if r.Verdict.Compare(report.Risky) > 0 {
		return false
	}
	before, after := problems(s.original, report.LevelRisky), problems(r, report.LevelRisky)
	return s.original.Verdict == report.Unsafe || (len(after) < len(before) && isSubset(after, before))
}

// makesProgress reports whether something unsafe has gone, even if that uncovers something else.
func makesProgress(from, to *report.Report) bool {
	before, after := problems(from, report.LevelUnsafe), problems(to, report.LevelUnsafe)
	return to.Verdict == report.Unsafe && !isSubset(before, after)
}

// problem identifies a finding across the reports on different plans.
type problem struct {
	code    report.Code
	subject string
}

func problems(r *report.Report, level report.Level) []problem {
	var all []problem
	for _, finding := range r.Findings {
		if finding.Level == level {
			all = append(all, problem{code: finding.Code, subject: finding.Subject})
		}
	}
	return all
}

func (s *search) accept(fixed candidate) {
	last := fixed.changes[len(fixed.changes)-1]
	fix := report.Fix{Kind: last.kind, Plan: last.plan, Steps: last.plan.Commands(), Verdict: fixed.Report.Verdict}
	var summaries, costs []string
	for _, c := range fixed.changes {
		summaries = append(summaries, c.summary)
		costs = append(costs, c.cost)
		fix.Drastic = fix.Drastic || c.drastic
	}
	if fix.Verdict == report.Risky {
		costs = append(costs, "still risky: "+fixed.Report.Findings[0].Message)
	}
	fix.Summary = strings.Join(summaries, ", and ")
	fix.Cost = strings.Join(costs, "; ")
	s.fixes = append(s.fixes, fix)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.fixKinds = append(s.fixKinds, kindsOf(fixed.changes))
}

// whyNone says what was tried, and claims nothing about what was not.
func (s *search) whyNone() string {
	if s.unconfirmed != "" {
		return "No fix can be confirmed: to " + s.unconfirmed + "."
	}
	var answer string
	switch {
	case len(s.attempts) == 0:
		answer = "None of the fixes that foredrain knows applies here."
	case s.original.Verdict == report.Risky:
		answer = "Nothing that was tried removes the risk: " + s.listAttempts() + "."
	default:
		answer = "Nothing that was tried fixes it: " + s.listAttempts() + "."
	}
	if s.needsNewNodes {
		answer += " No new nodes like the present ones were found that would be enough."
	}
	if s.triesLeft <= 0 {
		answer += " The search reached its limit."
	}
	if s.operatorHolds {
		answer += " No fix loosens or bypasses an operator's PDB."
	}
	return answer
}

func (s *search) listAttempts() string {
	const most = 4
	listed := strings.Join(s.attempts[:min(most, len(s.attempts))], "; ")
	if len(s.attempts) > most {
		listed += "; and " + text.Count(len(s.attempts)-most, "other change")
	}
	return listed
}
