package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/foredrain/foredrain/internal/grammar"
	"github.com/foredrain/foredrain/sched/plan"
)

// stepCommands has a command for each step, which is a plan of that one step.
func (a *app) stepCommands() []*cobra.Command {
	return []*cobra.Command{
		a.stepCommand("drain", "Preview a drain",
			`  foredrain drain worker-a1 --ignore-daemonsets --delete-emptydir-data
  foredrain drain -l topology.kubernetes.io/zone=eu-west-1a --ignore-daemonsets
  foredrain drain worker-a1 --ignore-daemonsets --from demo:flagship`),
		a.stepCommand("cordon", "Preview marking nodes unschedulable",
			`  foredrain cordon worker-a1 worker-a2
  foredrain cordon -l node-pool=general`),
		a.stepCommand("uncordon", "Preview marking nodes schedulable again",
			`  foredrain uncordon worker-a1`),
		a.stepCommand("taint", "Preview adding or removing taints",
			`  foredrain taint nodes worker-a1 maintenance=true:NoExecute
  foredrain taint nodes analytics-1 workload:NoSchedule-`),
		a.stepCommand("label", "Preview changing the labels of nodes",
			`  foredrain label nodes worker-a2 disk=ssd`),
		a.stepCommand("scale", "Preview changing a workload's replicas",
			`  foredrain scale deploy/api --replicas 8 -n bookings`),
		a.stepCommand("apply", "Preview applying manifests or a kustomization",
			`  foredrain apply -f budget.yaml -n bookings`),
		a.stepCommand("patch", "Preview a patch",
			`  foredrain patch deploy api -n bookings -p '{"spec":{"replicas":8}}'`),
		a.stepCommand("delete", "Preview deleting objects",
			`  foredrain delete pod db-0 -n bookings
  foredrain delete node worker-a1`),
		a.stepCommand("rollout", "Preview restarting workloads",
			`  foredrain rollout restart deploy/api -n bookings
  foredrain rollout status deploy/api -n bookings`),
		a.stepCommand("set", "Preview a new image, or new requests and limits",
			`  foredrain set image deploy/api '*=api:2.0' -n bookings
  foredrain set resources deploy/api --requests cpu=1 -n bookings`),
		a.stepCommand("wait", "Preview waiting for pods to be Ready",
			`  foredrain wait --for=condition=Available deploy/api -n bookings`),
		a.stepCommand("sleep", "Preview letting time pass",
			`  foredrain sleep 10m`),
		a.stepCommand("add", "Preview adding nodes like an existing one",
			`  foredrain add node --like worker-a1 --count 2`),
		a.stepCommand("reboot", "Preview a reboot of nodes, without a drain",
			`  foredrain reboot worker-a1 --for 10m`),
		a.stepCommand("fail", "Preview a failure of nodes, which stop answering and do not return",
			`  foredrain fail worker-a1
  foredrain fail -l topology.kubernetes.io/zone=eu-west-1a`),
	}
}

func (a *app) stepCommand(name, short, example string) *cobra.Command {
	verb := mustFindVerb(name)
	own := verb.Flags()
	var flags previewFlags
	command := &cobra.Command{
		Use:               strings.TrimSpace(name + " " + verb.Usage),
		Short:             short,
		Long:              short + ". Nothing is changed.\n\n" + exitCodesHelp,
		Example:           example,
		Annotations:       map[string]string{standsFor: name},
		ValidArgsFunction: a.completeStep(name, own),
		RunE: func(command *cobra.Command, args []string) error {
			parser := a.parser()
			parser.Kuberc = nil // the flags have its defaults already
			words := stepWords(name, args, own)
			if namespace := command.Flag("namespace"); namespace.Changed && verb.TakesNamespace() {
				words = append(words, "-n", namespace.Value.String())
			}
			step, err := parser.Words(words)
			if err != nil {
				return asUsage(err)
			}
			return a.preview(command.Context(), plan.Plan{step}, &flags)
		},
	}
	flags.addTo(command)
	command.Flags().AddFlagSet(own)
	acceptDryRun(command.Flags())
	grammar.AcceptKubectlsOwnFlags(command.Flags())
	return command
}

func mustFindVerb(name string) grammar.Verb {
	verb, err := grammar.VerbNamed(name)
	if err != nil {
		panic(err)
	}
	return verb
}

// stepWords turns parsed arguments and flags back into words, so that commands and steps share one parser.
func stepWords(name string, args []string, own *pflag.FlagSet) []string {
	words := append([]string{name}, args...)
	own.VisitAll(func(flag *pflag.Flag) {
		if !flag.Changed {
			return
		}
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		for _, value := range values {
			words = append(words, grammar.FlagWords(flag, value)...)
		}
	})
	return words
}

// acceptDryRun lets a kubectl line be pasted as it is: every run here is dry.
func acceptDryRun(flags *pflag.FlagSet) {
	flags.String("dry-run", "", "")
	flag := flags.Lookup("dry-run")
	flag.NoOptDefVal = "client"
	flag.Hidden = true
}
