package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/foredrain/foredrain/internal/grammar"
	"github.com/foredrain/foredrain/sched"
)

const longestMaintenance = 365 * 24 * time.Hour

type rollFlags struct {
	poolFlags
	unavailable, surge nodeCountFlag
	replace            bool
	like, run          string
	maintenance        time.Duration
}

func (a *app) rollCommand() *cobra.Command {
	flags := rollFlags{unavailable: nodeCountFlag{value: intstr.FromInt32(1)}}
	command := &cobra.Command{
		Use:   "roll",
		Short: "Find an order in which to upgrade a pool",
		Long: `Plan an upgrade of a pool in waves. A wave drains up to --max-unavailable plus
--surge nodes, and then uncordons them. The answer is a shell script, which
plan -f can preview again. If a wave cannot finish, the script ends there, with
the cause and its fixes.

A cloud chooses its own order. --like tries many, with that provider's surge and
time limit, and says whether the upgrade can fail or force evictions.

` + exitCodesHelp,
		Example: `  foredrain roll -l node-pool=general --max-unavailable 2 --maintenance 10m > upgrade.sh
  foredrain roll -l node-pool=analytics --surge 1 --max-unavailable 0 --replace
  foredrain roll -l node-pool=analytics --run './patch-and-reboot.sh $NODE' > upgrade.sh
  foredrain roll -l node-pool=analytics --like eks`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := flags.checkLike(command); err != nil {
				return err
			}
			return a.roll(command.Context(), &flags)
		},
	}
	flags.addTo(command)
	command.Flags().Var(&flags.unavailable, "max-unavailable", "how many nodes may be out of service at once")
	command.Flags().Var(&flags.surge, "surge", "how many extra nodes the pool may have")
	command.Flags().BoolVar(&flags.replace, "replace", false,
		"replace each node with a new copy, as managed pools do; local volumes are lost")
	command.Flags().DurationVar(&flags.maintenance, "maintenance", 0,
		"how long each wave's nodes are away once they are drained, such as 10m")
	command.Flags().StringVar(&flags.run, "run", "",
		"a shell `command` for the runbook to run on each drained $NODE; foredrain itself does not run it")
	command.Flags().StringVar(&flags.like, "like", "", "upgrade as this `provider` does: eks, gke or aks")
	_ = command.RegisterFlagCompletionFunc("like", // it fails only for an unknown flag
		cobra.FixedCompletions(providers, cobra.ShellCompDirectiveNoFileComp))
	return command
}

var providers = []string{"eks", "gke", "aks"}

// checkLike refuses the flags that a provider would not follow, and leaves it the defaults of the others.
func (f *rollFlags) checkLike(command *cobra.Command) error {
	changed := command.Flags().Changed
	if !changed("like") {
		return nil
	}
	f.like = strings.ToLower(f.like)
	if !slices.Contains(providers, f.like) {
		return usagef("--like takes eks, gke or aks, not %q", f.like)
	}
	refused := []string{
		"replace", "run", "disable-eviction", "pod-selector", "grace-period", "skip-wait-for-delete-timeout",
	}
	if f.like == "eks" {
		refused = append(refused, "surge")
	}
	if index := slices.IndexFunc(refused, changed); index >= 0 {
		return usagef("with --like %s the provider decides that; leave out --%s", f.like, refused[index])
	}
	if f.like != "eks" && !changed("max-unavailable") {
		f.unavailable = nodeCountFlag{}
	}
	if !changed("surge") && (f.like == "gke" || (f.like == "aks" && f.unavailable.isZero())) {
		f.surge = nodeCountFlag{value: intstr.FromInt32(1)}
	}
	return nil
}

func (a *app) roll(ctx context.Context, flags *rollFlags) error {
	selector, drain, err := flags.read()
	if err != nil {
		return err
	}
	if flags.unavailable.isZero() && flags.surge.isZero() {
		return usagef("--max-unavailable and --surge cannot both be 0")
	}
	if flags.maintenance < 0 || flags.maintenance > longestMaintenance {
		return usagef("--maintenance must be between 0 and a year")
	}
	if err := grammar.CheckOneLine(flags.run); err != nil {
		return usagef("--run takes one line of shell: %v", err)
	}
	snapshot, options, err := a.prepareSimulation(ctx, flags.sim)
	if err != nil {
		return err
	}
	poolSize := len(matchingNodes(snapshot, selector))
	a.progress.begin("Rolling")
	roll, err := sched.Roll(ctx, snapshot, sched.RollOptions{
		Selector:       selector,
		Drain:          drain,
		Replace:        flags.replace,
		Like:           flags.like,
		Maintenance:    flags.maintenance,
		MaxUnavailable: flags.unavailable.of(poolSize),
		Surge:          flags.surge.of(poolSize),
		Progress:       countTo(ctx),
	}, options)
	if err != nil {
		return err
	}
	roll.Run = strings.TrimSpace(flags.run)
	return a.printAndExit(&flags.verdictFlags, a.printer(flags.output, snapshot).Roll(roll), roll.Verdict)
}

// nodeCountFlag is a number of nodes, or a percentage of the pool.
type nodeCountFlag struct{ value intstr.IntOrString }

func (f *nodeCountFlag) Type() string   { return "N|N%" }
func (f *nodeCountFlag) String() string { return f.value.String() }
func (f *nodeCountFlag) isZero() bool   { return f.of(1) == 0 }

func (f *nodeCountFlag) Set(value string) error {
	f.value = intstr.Parse(value)
	amount, err := intstr.GetScaledValueFromIntOrPercent(&f.value, 100, true)
	isPercentage := f.value.Type == intstr.String
	if err != nil || amount < 0 || (isPercentage && amount > 100) {
		return errors.New("give a number of nodes, such as 2, or a share of the pool, such as 25%")
	}
	return nil
}

// of rounds a percentage up, so that even a small pool gets one node.
func (f *nodeCountFlag) of(poolSize int) int {
	count, _ := intstr.GetScaledValueFromIntOrPercent(&f.value, max(poolSize, 1), true) // Set has checked it
	return count
}
