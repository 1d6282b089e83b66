package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foredrain/foredrain/sched/report"
)

const exitCodesHelp = "It exits 0 if the verdict is safe, 3 if risky, 4 if unsafe and 5 if unknown."

// verdictFlags are those of every command that ends in a verdict.
type verdictFlags struct {
	output outputFlag
	failOn failOnFlag
	sim    simulationFlags
}

func (f *verdictFlags) addTo(command *cobra.Command, moreFormats ...report.Format) {
	f.output.addTo(command, moreFormats...)
	f.failOn.addTo(command)
	f.sim.addTo(command)
}

// printAndExit prints a report, and returns the exitStatus for its verdicts, or nil.
func (a *app) printAndExit(flags *verdictFlags, answer string, verdicts ...report.Verdict) error {
	if err := a.print(answer); err != nil {
		return err
	}
	return flags.failOn.exit(verdicts)
}

var verdictStatus = map[report.Verdict]exitStatus{
	report.Risky:   exitRisky,
	report.Unsafe:  exitUnsafe,
	report.Unknown: exitUnknown,
}

const failNever = "never"

// failOnFlag is --fail-on. One verdict includes those that are worse, so that
// failing on risky cannot let unsafe through; a list means exactly what it lists.
type failOnFlag struct{ listed []string }

func (f *failOnFlag) addTo(command *cobra.Command) {
	command.Flags().Var(f, "fail-on",
		"exit non-zero for this verdict and worse ones, in the order risky, unknown, unsafe; "+
			"or only for a list, such as risky,unsafe; or never")
	completeFlag(command, "fail-on", "risky", "unknown", "unsafe", failNever)
}

func (f *failOnFlag) Type() string { return "verdict" }
func (f *failOnFlag) String() string {
	return cmp.Or(strings.Join(f.listed, ","), string(report.Risky))
}

func (f *failOnFlag) Set(value string) error {
	f.listed = nil // if the flag is repeated, the last one counts
	if value == failNever || value == "none" {
		f.listed = []string{failNever}
		return nil
	}
	for word := range strings.SplitSeq(value, ",") {
		word = strings.TrimSpace(word)
		if verdictStatus[report.Verdict(word)] == exitOK {
			return errors.New("use risky, unknown, unsafe or never, or a list such as risky,unsafe")
		}
		if !slices.Contains(f.listed, word) {
			f.listed = append(f.listed, word)
		}
	}
	return nil
}

// exit returns the status for the worst of the verdicts that the flag covers, or nil.
func (f *failOnFlag) exit(verdicts []report.Verdict) error {
	failing := slices.DeleteFunc(slices.Clone(verdicts), func(v report.Verdict) bool { return !f.fails(v) })
	if len(failing) == 0 {
		return nil
	}
	return verdictStatus[slices.MaxFunc(failing, report.Verdict.Compare)]
}

func (f *failOnFlag) fails(verdict report.Verdict) bool {
	if len(f.listed) > 1 {
		return slices.Contains(f.listed, string(verdict))
	}
	return f.String() != failNever && verdict.Compare(report.Verdict(f.String())) >= 0
}
