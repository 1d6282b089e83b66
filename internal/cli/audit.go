package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/foredrain/foredrain/sched"
)

type auditFlags struct {
	verdictFlags
	sched.AuditOptions
}

func (a *app) auditCommand() *cobra.Command {
	var flags auditFlags
	command := &cobra.Command{
		Use:   "audit",
		Short: "Find settings that would cause trouble in a drain or a failure",
		Long: `Find PodDisruptionBudgets that block every drain, pods that could not be
scheduled again, replicas that share one node or zone, and the like. Each finding
has an ID for --ignore, which stays the same when its pods are replaced.

` + exitCodesHelp + "\nThe worst finding decides. It is unknown if a check cannot read the objects it needs.",
		Example: `  foredrain audit
  foredrain audit --all -o markdown
  foredrain audit --ignore bare-pod --ignore '*:kube-system/*' --fail-on unsafe`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(command *cobra.Command, _ []string) error { return a.audit(command.Context(), &flags) },
	}
	flags.sim.ignore.names = sched.AuditChecks()
	flags.addTo(command)
	command.Flags().BoolVar(&flags.Advice, "all", false, "also list notes, such as pods that request nothing")
	return command
}

func (a *app) audit(ctx context.Context, flags *auditFlags) error {
	validate := func(patterns []string) error { return sched.AuditOptions{Ignore: patterns}.Validate() }
	patterns, err := a.readIgnored(flags.sim.ignore, validate)
	if err != nil {
		return err
	}
	flags.Ignore = patterns
	flags.sim.ignore = ignoreFlags{} // they name checks, which a simulation does not know
	snapshot, options, err := a.prepareSimulation(ctx, flags.sim)
	if err != nil {
		return err
	}
	a.progress.begin("Auditing")
	audit, err := sched.Audit(ctx, snapshot, flags.AuditOptions, options)
	if err != nil {
		return err
	}
	return a.printAndExit(&flags.verdictFlags, a.printer(flags.output, snapshot).Audit(audit), audit.Verdicts()...)
}
