package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"
	"github.com/spf13/cobra"

	"github.com/foredrain/foredrain/internal/cli/config"
	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/themes"
	"github.com/foredrain/foredrain/ui"
)

var errNoTerminal = errors.New("the board needs a terminal; for a pipe or a script, " +
	`use a command such as "foredrain nodes" or "foredrain drain NODE"`)

// boardFlags are those of every command that opens the board.
type boardFlags struct {
	theme string
	// ascii is nil unless the flag is given.
	ascii *bool
	sim   simulationFlags
}

func (f *boardFlags) addTo(command *cobra.Command) {
	f.addAppearanceTo(command)
	f.sim.addTo(command)
}

func (f *boardFlags) addAppearanceTo(command *cobra.Command) {
	command.Flags().StringVar(&f.theme, "theme", "",
		"the board's colours: the `name` of a theme, or a theme file (default auto)")
	command.Flags().BoolFunc("ascii", "draw the board with ASCII characters only", func(value string) error {
		ascii, err := strconv.ParseBool(value)
		f.ascii = &ascii
		return err
	})
	completeFlag(command, "theme", themes.Names()...)
}

// startFlags say what the board shows first.
type startFlags struct {
	boardFlags
	node  string
	steps []string
	// watch pins the preview of the steps. Only a demo sets it.
	watch bool
}

func (a *app) addStartFlags(command *cobra.Command) *startFlags {
	f := &startFlags{}
	f.addTo(command)
	command.Flags().StringVar(&f.node, "node", "", "open the board on the node of this `name`")
	command.Flags().StringArrayVar(&f.steps, "preview", nil,
		"open the board on a preview of this `step`; repeatable")
	completeFlagWith(command, "node", a.completeNames(cluster.KindNode))
	return f
}

// addBoardTo makes the root command open the board.
func (a *app) addBoardTo(root *cobra.Command) {
	flags := a.addStartFlags(root)
	root.RunE = func(command *cobra.Command, _ []string) error {
		return a.openBoard(command.Context(), flags, nil)
	}
}

// openBoard checks for a cluster before it checks for a terminal, so that a
// first run with neither gets the error that mentions the demo.
func (a *app) openBoard(ctx context.Context, flags *startFlags, hints []ui.Hint) error {
	board, err := a.boardConfig(&flags.boardFlags)
	if err != nil {
		return err
	}
	board.Node = flags.node
	board.Hints = hints
	board.Watch = flags.watch
	board.Plan, err = a.earlierSteps() // the board's advice is about its preview
	if err != nil {
		return err
	}
	if len(flags.steps) > 0 {
		steps, err := board.Parser.Lines(flags.steps...)
		if err != nil {
			return asUsage(fmt.Errorf("--preview: %w", err))
		}
		board.Plan = append(board.Plan, steps...)
	}
	if err := a.setSource(ctx, &board); err != nil {
		return err
	}
	return a.runBoard(ctx, board)
}

// boardConfig returns all that the board needs but its source.
func (a *app) boardConfig(flags *boardFlags) (board ui.Config, err error) {
	board = ui.Config{Parser: a.parser(), Save: saveNewFile, Copy: a.copyToClipboard}
	board.Options, err = a.simOptions(flags.sim)
	if err != nil {
		return board, err
	}
	board.Preferences, err = config.Load(config.Folder())
	if err != nil {
		return board, err
	}
	board.Theme, err = a.theme(flags, board.Preferences)
	return board, err
}

func (a *app) theme(flags *boardFlags, preferences ui.Preferences) (*themes.Theme, error) {
	terminal := themes.Terminal{
		// termenv assumes no terminal where CI is set, but the board only runs on one.
		Profile: termenv.NewOutput(a.out, termenv.WithTTY(true)).EnvColorProfile(),
		Light:   !lipgloss.HasDarkBackground(), // Bubble Tea asked the terminal before main
		ASCII:   *cmp.Or(flags.ascii, &preferences.ASCII),
	}
	theme, err := config.Theme(cmp.Or(flags.theme, preferences.Theme, "auto"), config.Folder(), terminal)
	switch {
	case err == nil:
		return theme, nil
	case flags.theme != "":
		return nil, usagef("--theme: %w", err)
	default:
		return nil, fmt.Errorf("%s: %w", cmp.Or(preferences.ThemeAt, "the theme"), err)
	}
}

// setSource gives the board the source that the flags name.
func (a *app) setSource(ctx context.Context, board *ui.Config) error {
	if len(a.source.from) == 0 {
		live, err := a.connect(ctx)
		if err != nil {
			return err
		}
		board.Live = ui.LiveFrom(live)
		return board.Plan.CheckContext(cluster.Origin{Mode: cluster.Live, Name: live.Context()})
	}
	recording, at, err := a.load(ctx)
	board.Recording = recording
	if a.source.at.given() {
		board.At = at
	}
	return err
}

func (a *app) runBoard(ctx context.Context, config ui.Config) error {
	a.progress.end()
	if !onTerminal(a.out) || os.Getenv("TERM") == "dumb" {
		return errNoTerminal
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	a.stdinTaken = true // a step typed at the prompt cannot read it
	restoreStderr := discardStderr()
	defer restoreStderr()
	setGCPercent(boardGCPercent)
	board := ui.New(ctx, config)
	a.exitOnCrash(board)
	defer a.exitOnCrash(nil)
	if a.live != nil { // a credential plugin may need the terminal
		a.live.ShareTerminal(board)
		defer a.live.ShareTerminal(nil)
	}
	err := board.Run()
	if bug, ok := errors.AsType[*ui.CrashError](err); ok {
		return a.reportBug(bug.Cause, bug.Stack)
	} else if ctx.Err() != nil {
		return exitInterrupted
	}
	return err
}

// discardStderr keeps kustomize's warnings, which it writes to os.Stderr, off the board.
func discardStderr() (restore func()) {
	stderr := os.Stderr
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return func() {}
	}
	os.Stderr = null
	return func() {
		os.Stderr = stderr
		null.Close()
	}
}
