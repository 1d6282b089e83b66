package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/foredrain/foredrain/internal/lab"
	"github.com/foredrain/foredrain/internal/lab/session"
	"github.com/foredrain/foredrain/internal/lab/store"
	"github.com/foredrain/foredrain/ui"
)

type labStartFlags struct {
	boardFlags
	live, restart bool
}

var errLabNeedsTerminal = errors.New("a lab needs a terminal; run the command again without a pipe or a redirect")

func (a *app) labStartCommand() *cobra.Command {
	var flags labStartFlags
	command := withLabArgument(&cobra.Command{
		Use:   "start LAB",
		Short: "Take a lab on the board",
		Long: `Open the board on a lab, where you stopped. The cluster is simulated, and you
act on it with the board's keys and steps. With --live it is the cluster that
"foredrain lab setup" was run for, and you act with kubectl in another terminal.`,
		Example: `  foredrain lab start 3
  foredrain lab start cordon-or-drain
  foredrain lab start spread --restart`,
	}, func(ctx context.Context, folder lab.Folder) error { return a.startLab(ctx, folder, flags) })
	flags.addAppearanceTo(command)
	command.Flags().BoolVar(&flags.live, "live", false, "take the lab on the real cluster that it was set up on")
	command.Flags().BoolVar(&flags.restart, "restart", false,
		"forget your progress; offline, start from the first task")
	return command
}

func (a *app) startLab(ctx context.Context, folder lab.Folder, flags labStartFlags) error {
	if len(a.source.from) > 0 {
		return usagef("a lab brings its own cluster, so it takes no --from")
	}
	board, err := a.boardConfig(&flags.boardFlags)
	if err != nil {
		return err
	}
	// The survey would give the answers away, and the other preferences could hide what a lab is about.
	board.Preferences.NoSurvey = true
	board.Preferences.HideDaemonSets = false
	board.Preferences.Memory = false
	board.Preferences.GroupBy = ""
	open := a.openOfflineLab
	if flags.live {
		open = a.openLiveLab
	}
	if err := open(ctx, folder, flags.restart, &board); err != nil {
		return err
	}
	return a.runBoard(ctx, board)
}

func (a *app) openOfflineLab(ctx context.Context, folder lab.Folder, restart bool, board *ui.Config) error {
	l, err := folder.Load(lab.Offline())
	if err != nil {
		return err
	}
	if !onTerminal(a.out) { // check this before --restart deletes the progress
		return errLabNeedsTerminal
	}
	saved, err := store.Open(folder, store.Offline)
	if err != nil {
		return err
	}
	offline, err := session.NewOffline(ctx, l, saved, restart)
	if err != nil {
		return err
	}
	board.Lesson = offline
	board.Cluster = offline.Page().Cluster
	board.Parser = offline.Parser()
	board.Options = l.Options
	board.Preferences.HideSystem = false
	board.Editor = editor
	return nil
}

func (a *app) openLiveLab(ctx context.Context, folder lab.Folder, restart bool, board *ui.Config) error {
	site, err := a.connectLab(ctx, folder, true)
	if err == nil {
		err = site.checkSetUp()
	}
	if err != nil {
		return err
	}
	if !onTerminal(a.out) {
		return errLabNeedsTerminal
	}
	live, err := session.NewLive(ctx, site.Target, site.saved, restart)
	if err != nil {
		return err
	}
	board.Lesson = live
	board.Live = ui.LiveFrom(site.live)
	board.Parser = live.Parser()
	board.Options = site.Lab.Options
	board.Preferences.HideSystem = site.Lab.Scenery.Value == ""
	board.Editor = editor
	return nil
}
