package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/foredrain/foredrain/internal/grammar"
)

// commonFlags are the shared flags that each command's help shows. The rest
// would crowd out its own, so as with kubectl they are under "options".
var commonFlags = []string{"from", "at", "after", "assume-none", "kubeconfig", "context", "namespace"}

// simulatorFlags are those that many commands have. Help lists them apart from a command's own.
var simulatorFlags = []string{
	"autoscaler", "fail-on", "ignore", "ignore-file", "instance-types", "judge", "keep-drainable",
	"kube-version", "no-fixes", "owner-label", "peak", "scheduler-config", "strict",
}

const helpWidth = 100

const usageTemplate = `Usage:
  {{.UseLine}}{{if .HasAvailableSubCommands}}
  {{.CommandPath}} COMMAND{{end}}{{if .HasExample}}

Examples:
{{.Example}}{{end}}{{if and .HasAvailableSubCommands (not .Groups)}}

Commands:{{range .Commands}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}{{range $group := .Groups}}

{{.Title}}:{{range $.Commands}}{{if eq .GroupID $group.ID}}
  {{rpad .Name .NamePadding}} {{.Short}}{{end}}{{end}}{{end}}

Flags:
{{ownFlags .}}{{with simulatorFlags .}}
How to simulate and judge:
{{.}}{{end}}{{with clusterFlags .}}
Which cluster ({{$.Root.DisplayName}} options lists more):
{{.}}{{end}}`

func init() {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFunc("ownFlags", func(command *cobra.Command) string {
		shared := command.Root().PersistentFlags()
		return flagUsages(command.LocalFlags(), func(name string) bool {
			return shared.Lookup(name) == nil && !slices.Contains(simulatorFlags, name)
		})
	})
	cobra.AddTemplateFunc("simulatorFlags", func(command *cobra.Command) string {
		return flagUsages(command.LocalFlags(), func(name string) bool { return slices.Contains(simulatorFlags, name) })
	})
	cobra.AddTemplateFunc("clusterFlags", func(command *cobra.Command) string {
		shown := clusterFlagsOf(command)
		isShown := func(name string) bool { return slices.Contains(shown, name) }
		return flagUsages(command.Root().PersistentFlags(), isShown)
	})
}

// clusterFlagsOf leaves out of a command's help the shared flags that it has no use for.
func clusterFlagsOf(command *cobra.Command) []string {
	path := strings.TrimPrefix(command.CommandPath(), command.Root().CommandPath()+" ")
	switch first, _, _ := strings.Cut(path, " "); {
	case slices.Contains([]string{"lab start", "lab setup", "lab check", "lab cleanup"}, path):
		return []string{"kubeconfig", "context"}
	case first == "lab", first == "options", first == "completion":
		return nil
	case first == "demo":
		return []string{"at", "after"}
	default:
		return commonFlags
	}
}

// addGroup adds commands that help lists together, under a title.
func addGroup(parent *cobra.Command, title string, commands ...*cobra.Command) {
	parent.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		parent.AddCommand(command)
	}
}

func flagUsages(flags *pflag.FlagSet, wanted func(name string) bool) string {
	shown := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.VisitAll(func(flag *pflag.Flag) {
		if wanted(flag.Name) {
			shown.AddFlag(flag)
		}
	})
	return shown.FlagUsagesWrapped(helpWidth)
}

func setHelp(root *cobra.Command) {
	root.SetUsageTemplate(usageTemplate)
	root.SetVersionTemplate("foredrain {{.Version}}\n")
	root.SetGlobalNormalizationFunc(grammar.NormalizeFlag)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		if args := command.Flags().Args(); !command.HasParent() && len(args) > 0 {
			return noSuchCommand(command, args) // the flag is that command's
		}
		err = grammar.ExplainFlagError(command.Flags(), err)
		takesSteps := command.Name() == "plan" || command.Name() == "watch"
		if takesSteps && strings.HasPrefix(err.Error(), "unknown") {
			return fmt.Errorf("%w; a step's own flags go inside its quotes", err)
		}
		return err
	})
}

func (a *app) optionsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "options",
		Short:   "List the flags that every command takes",
		Example: "  foredrain options",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.print(command.Root().PersistentFlags().FlagUsagesWrapped(helpWidth))
		},
	}
}

// pluginArgs recognises the names under which kubectl runs a plugin and its
// completion, and returns the arguments to run with.
func pluginArgs(root *cobra.Command, program string, args []string) []string {
	switch strings.TrimSuffix(filepath.Base(program), ".exe") {
	case "kubectl-foredrain":
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl foredrain"}
	case "kubectl_complete-foredrain":
		return append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	args, _ = grammar.CutKubectl(args) // a pasted line may still have it
	return args
}
