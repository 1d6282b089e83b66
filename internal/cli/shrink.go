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
		Long: `Find the most nodes that can be drained and deleted together, so that every pod
runs again and the cluster can still lose one more node. With --to, find the
fewest nodes of another size that can replace them all. The answer is a shell
script, whose comments say what it saves. Control-plane nodes always stay.

Exit codes:
  0     there is an answer, even if it is that no node can go
  3, 4  the move to the nodes of --to is risky, or unsafe
  4     the pods of --peak do not fit even on all of today's nodes
  5     it is unknown whether a node can go`,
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
		"replace the nodes with this instance `type`: one that the cluster has, or one in --instance-types")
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
