// Package cli is the command line, which wires the other packages together.
// To add a command, write a file for it and list it in app.addCommands.
package cli

import (
	"context"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/crash"
	"github.com/foredrain/foredrain/internal/kuberc"
	"github.com/foredrain/foredrain/internal/progress"
	"github.com/foredrain/foredrain/kube"
)

// app is what all commands share. Results go to out, everything else to errOut.
type app struct {
	in          io.Reader
	out, errOut io.Writer
	source      sourceFlags
	stdinTaken  bool
	kuberc      kuberc.File
	// actual is the cluster as it was read, without the steps of --after.
	actual *cluster.Snapshot
	// live is the connection to the cluster, once there is one.
	live     *kube.Live
	progress progressLine
}

// Main runs the program, and returns its exit code.
func Main() int {
	// What libraries log would write over the board.
	klog.SetLogger(logr.Discard())
	log.SetOutput(io.Discard)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second ctrl-c ends a command that ignores the first.
	context.AfterFunc(ctx, stop)
	a := &app{in: os.Stdin, out: os.Stdout, errOut: os.Stderr}
	a.exitOnCrash(nil)
	return a.run(ctx, os.Args[0], os.Args[1:])
}

func (a *app) run(ctx context.Context, program string, args []string) (code int) {
	if bug := crash.Catch(func() { code = a.execute(ctx, program, args) }); bug != nil {
		return int(a.reportBug(bug.Cause, bug.Stack))
	}
	return code
}

func (a *app) execute(ctx context.Context, program string, args []string) int {
	root := a.rootCommand()
	args, err := a.useKuberc(root, pluginArgs(root, program, args))
	if err != nil {
		return a.exitCode(ctx, root, err)
	}
	root.SetArgs(args)
	started := false // any error before a command starts is cobra's own, and so is about usage
	onStart(root, func(command *cobra.Command) {
		started = true
		a.progress.showOn(a.progressScreen(command))
		a.progress.begin(working)
	})
	command, err := root.ExecuteContextC(progress.With(ctx, &a.progress.meter))
	a.progress.end()
	if err != nil && !started {
		err = usageError{err}
	}
	return a.exitCode(ctx, command, err)
}

func (a *app) addCommands(root *cobra.Command) {
	addGroup(root, "Try it without a cluster", a.demoCommand(), a.labCommand())
	addGroup(root, "Preview one step", a.stepCommands()...)
	addGroup(root, "Plan maintenance",
		a.planCommand(),
		a.surveyCommand(),
		a.rollCommand(),
		a.shrinkCommand(),
		a.watchCommand(),
	)
	addGroup(root, "Look at the cluster",
		a.problemsCommand(),
		a.explainCommand(),
		a.auditCommand(),
		a.nodesCommand(),
		a.workloadsCommand(),
		a.getCommand(),
		a.topCommand(),
		a.describeCommand(),
	)
	const other = "Other commands"
	addGroup(root, other, a.recordCommand(), a.versionCommand(), a.optionsCommand())
	root.SetCompletionCommandGroupID(other)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "foredrain",
		Short: "See what a cordon, taint or drain would do, before you do it",
		Long: `Put foredrain where you were about to type kubectl, and see what would happen:
which pods are evicted, where they land, and which stay Pending. It never
writes to a cluster. Without a command it opens the board, a full-screen view of
the nodes and their pods.`,
		Example: `  foredrain demo                                  # try it without a cluster
  foredrain                                       # the live board
  foredrain drain worker-a1 --ignore-daemonsets   # preview a drain
  foredrain plan -f runbook.sh                    # preview a whole runbook`,
		Version:       version(),
		Args:          noSuchCommand,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.in)
	root.SetOut(a.out)
	root.SetErr(a.errOut)
	a.source.addTo(root)
	a.addBoardTo(root)
	a.addCommands(root)
	setHelp(root)
	completeFlagWith(root, "namespace", a.completeNames(cluster.KindNamespace))
	return root
}
