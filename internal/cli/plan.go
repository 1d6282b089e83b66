package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foredrain/foredrain/internal/grammar"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/plan"
	"github.com/foredrain/foredrain/sched/report"
)

// previewFlags are those of every command that previews a plan.
type previewFlags struct {
	verdictFlags
	noFixes, keepDrainable bool
}

func (f *previewFlags) addTo(command *cobra.Command) {
	f.verdictFlags.addTo(command, report.FormatKubectl)
	command.Flags().BoolVar(&f.noFixes, "no-fixes", false, "do not search for fixes")
	command.Flags().BoolVar(&f.keepDrainable, "keep-drainable", false,
		"fail if the plan makes any node's drain worse, or adds a finding to the audit")
}

func (a *app) planCommand() *cobra.Command {
	var flags previewFlags
	var runbooks []string
	command := &cobra.Command{
		Use:   "plan STEP... | -f FILE",
		Short: "Preview several steps, or a runbook",
		Long: "Preview steps in order. Each argument is one step, written as for kubectl:\n\n" +
			stepsHelp() + "\n" + exitCodesHelp,
		Example: `  foredrain plan 'drain worker-a1 --ignore-daemonsets' wait 'drain worker-a2 --ignore-daemonsets'
  foredrain plan 'add node --like worker-a1' 'scale deploy/web --replicas 8 -n shop'
  foredrain plan -f runbook.sh -o markdown > ticket.md`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			steps, err := a.readPlan(args, runbooks)
			if err != nil {
				return asUsage(err)
			}
			return a.preview(command.Context(), steps, &flags)
		},
	}
	command.Flags().StringArrayVarP(&runbooks, "filename", "f", nil,
		"read the steps from a runbook `file`; - is standard input")
	flags.addTo(command)
	return command
}

func stepsHelp() string {
	var help strings.Builder
	for _, verb := range grammar.Verbs() {
		fmt.Fprintf(&help, "  %s\n", strings.TrimSpace(verb.Name+" "+verb.Usage))
	}
	return help.String()
}

func (a *app) readPlan(lines, runbooks []string) (plan.Plan, error) {
	switch {
	case len(lines) > 0 && len(runbooks) > 0:
		return nil, errors.New("give steps either as arguments or with -f, not both; put each step in quotes")
	case len(runbooks) > 0:
		return a.readRunbooks(runbooks)
	case len(lines) == 0:
		return nil, errors.New("give steps, such as 'drain NODE', or a runbook with -f FILE")
	}
	steps, err := a.parser().Lines(lines...)
	singleWords := len(lines) > 1 && !strings.Contains(strings.Join(lines, ""), " ")
	if err != nil && singleWords {
		quoted := text.Quote(strings.Join(lines, " "))
		return nil, fmt.Errorf("each step is one argument, so put it in quotes: %s", quoted)
	}
	return steps, err
}

func (a *app) readRunbooks(paths []string) (all plan.Plan, _ error) {
	for _, path := range paths {
		data, err := a.readInput(path, grammar.MaxRunbookBytes)
		if err != nil {
			return nil, err
		}
		steps, err := a.parser().Runbook(inputName(path), data)
		if err != nil {
			return nil, err
		}
		all = append(all, steps...)
	}
	return all, nil
}

// asUsage makes a step's error a usage error, unless it is about reading a file.
func asUsage(err error) error {
	if errors.As(err, new(fileError)) {
		return err
	}
	return usageError{err}
}

func (a *app) preview(ctx context.Context, steps plan.Plan, flags *previewFlags) error {
	snapshot, options, err := a.prepareSimulation(ctx, flags.sim)
	if err != nil {
		return err
	}
	if err := steps.CheckContext(snapshot.Origin); err != nil {
		return err
	}
	steps = steps.WithFullNodeNames(a.actual) // a node that --after adds does not change the short names
	options.KeepDrainable = flags.keepDrainable
	a.progress.begin("Simulating")
	result, err := sched.Simulate(ctx, snapshot, steps, options)
	if err != nil {
		return err
	}
	printer := a.printer(flags.output, snapshot)
	if flags.noFixes || printer.Format == report.FormatKubectl {
		return a.printAndExit(&flags.verdictFlags, printer.Report(steps, result.Report), result.Report.Verdict)
	}
	printed := ""
	if onTerminal(a.out) && printer.Format != report.FormatJSON {
		printed = beforeFixes(printer, steps, result.Report)
		if err := a.print(printed); err != nil {
			return err
		}
	}
	a.progress.begin("Looking for fixes")
	answer, err := result.WithFixes(ctx)
	if err != nil {
		return err
	}
	rest := strings.TrimPrefix(printer.Report(steps, answer), printed)
	return a.printAndExit(&flags.verdictFlags, rest, answer.Verdict)
}

// beforeFixes returns the lines with which a report begins, whether or not fixes are found.
func beforeFixes(printer report.Printer, steps plan.Plan, withoutFixes *report.Report) string {
	searched := *withoutFixes
	searched.NoFix = "any text"
	other := printer.Report(steps, &searched)
	length := 0
	for line := range strings.Lines(printer.Report(steps, withoutFixes)) {
		if !strings.HasPrefix(other[length:], line) {
			break
		}
		length += len(line)
	}
	return other[:length]
}
