package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/foredrain/foredrain/sched"
)

const mostSpareNodes = 100

func (a *app) shrinkCommand() *cobra.Command {
	var flags poolFlags
	var ask sched.ShrinkOptions
	command := &cobra.Command{
		Use:   "shrink",
		Short: "Find the most nodes that can be removed together",
		Long: `Find the most nodes that can be drained and deleted together, so that the plan is
safe and what remains can still lose a node. With --to, find the fewest nodes of
another size that can replace them all. The answer is a runbook that has been
simulated, and what it saves. The control plane's nodes always stay.

It exits 0 if it has an answer, even that no node can go. It exits 5 if that
cannot be told, 3 or 4 if the move of --to would be risky or unsafe, and 4 if
the cluster has no room for its --peak as it is.`,
		Example: `  foredrain shrink -l node-pool=general > shrink.sh
  foredrain shrink --spare 0 --peak`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if ask.Spare < 0 || ask.Spare > mostSpareNodes {
				return usagef("--spare must be between 0 and %d", mostSpareNodes)
			}
			ask.Selector, ask.Drain, err = flags.read()
			if err != nil {
				return err
			}
			return a.shrink(command.Context(), ask, &flags.verdictFlags)
		},
	}
	flags.addTo(command)
	command.Flags().IntVar(&ask.Spare, "spare", 1, "keep room for the loss of this many more `nodes`")
	command.Flags().StringVar(&ask.To, "to", "",
		"replace the nodes with this instance `type`: that of some node, or one in --instance-types")
	return command
}

func (a *app) shrink(ctx context.Context, ask sched.ShrinkOptions, flags *verdictFlags) error {
	snapshot, options, err := a.prepareSimulation(ctx, flags.sim)
	if err != nil {
		return err
	}
	a.progress.begin("Trying sets of nodes")
	ask.Progress = countTo(ctx)
	answer, err := sched.Shrink(ctx, snapshot, ask, options)
	if err != nil {
		return err
	}
	return a.printAndExit(flags, a.printer(flags.output, snapshot).Shrink(answer), answer.Verdict)
}
