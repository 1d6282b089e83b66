package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foredrain/foredrain/internal/crash"
	"github.com/foredrain/foredrain/internal/grammar"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/internal/text/suggest"
	"github.com/foredrain/foredrain/ui"
)

// exitStatus is an error that only sets the exit code. The command has printed its result.
type exitStatus int //nolint:errname // it is an outcome rather than a failure

//nolint:errname // as above
const (
	exitOK          exitStatus = 0
	exitError       exitStatus = 1
	exitUsage       exitStatus = 2
	exitRisky       exitStatus = 3
	exitUnsafe      exitStatus = 4
	exitUnknown     exitStatus = 5
	exitNotYet      exitStatus = 3 // a lab has tasks left
	exitInterrupted exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// usageError is a mistake in the command line itself.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// exitCode prints err in one line, and returns the exit code for it.
func (a *app) exitCode(ctx context.Context, command *cobra.Command, err error) int {
	var status exitStatus
	switch {
	case err == nil, errors.As(err, &status):
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		status = exitInterrupted
	case errors.As(err, new(usageError)):
		status = exitUsage
		a.logf("%v (see %s --help)", err, command.CommandPath())
	default:
		status = exitError
		a.logf("%s", text.WithoutGoTypes(err.Error()))
	}
	return int(status)
}

// logf writes one line to standard error.
func (a *app) logf(format string, args ...any) {
	a.progress.end()
	fmt.Fprintln(a.errOut, "foredrain:", text.Clean(strings.TrimSpace(fmt.Sprintf(format, args...))))
}

// onStart has notify called just before whichever command runs.
func onStart(root *cobra.Command, notify func(*cobra.Command)) {
	eachCommand(root, func(command *cobra.Command) {
		if run := command.RunE; run != nil {
			command.RunE = func(command *cobra.Command, args []string) error {
				notify(command)
				return run(command, args)
			}
		}
	})
}

func eachCommand(command *cobra.Command, visit func(*cobra.Command)) {
	visit(command)
	for _, child := range command.Commands() {
		eachCommand(child, visit)
	}
}

// noSuchCommand checks the arguments of a command that only takes subcommands.
func noSuchCommand(command *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if !command.HasParent() && grammar.IsOtherKubectlCommand(args[0]) {
		return fmt.Errorf("kubectl %s has no preview; run it with kubectl", args[0])
	}
	names := func(yield func(string) bool) {
		for _, child := range command.Commands() {
			if child.IsAvailableCommand() && !yield(child.Name()) {
				return
			}
		}
	}
	return fmt.Errorf("unknown command %q%s", args[0], suggest.DidYouMean(args[0], names))
}

// exitOnCrash makes a panic in a background goroutine end the program with a
// bug report. The board, if there is one, first restores the terminal.
func (a *app) exitOnCrash(board *ui.Board) {
	crash.Handle(func(cause string, stack []byte) {
		if board != nil {
			_ = board.ReleaseTerminal() // the report matters more
		}
		os.Exit(int(a.reportBug(cause, stack)))
	})
}

// reportBug prints a panic with its stack, and asks the user to report it.
func (a *app) reportBug(cause string, stack []byte) exitStatus {
	a.logf("internal error: %s", cause)
	fmt.Fprintln(a.errOut, "This is a bug, and nothing was changed. Please report it with the lines below at")
	fmt.Fprintf(a.errOut, "%s/issues\n\n%s", homepage, stack)
	return exitError
}

const homepage = "https://github.com/foredrain/foredrain"
