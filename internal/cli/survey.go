package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text/suggest"
	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/report"
)

func (a *app) surveyCommand() *cobra.Command {
	var flags poolFlags
	var request sched.SurveyOptions
	command := &cobra.Command{
		Use:   "survey",
		Short: "Preview a drain or failure of every node, zone or pool",
		Long: `Preview a drain of each node, and list what stands in the way. Each preview
starts from the cluster as it is now. The drains have --ignore-daemonsets and
--delete-emptydir-data unless you set them to false.

` + exitCodesHelp + "\nThe worst result decides.",
		Example: `  foredrain survey
  foredrain survey -l node-pool=general --fail-on unsafe
  foredrain survey --by zone --fail --judge availability   # what survives losing each zone`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			request.Selector, request.Drain, err = flags.read()
			if err != nil {
				return err
			}
			return a.survey(command.Context(), request, &flags.verdictFlags)
		},
	}
	flags.addTo(command)
	command.Flags().StringVar(&request.By, "by", "",
		"group the nodes by this `label`; zone is short for topology.kubernetes.io/zone")
	command.Flags().BoolVar(&request.Fail, "fail", false, "preview a failure of the nodes instead of a drain")
	return command
}

func (a *app) survey(ctx context.Context, request sched.SurveyOptions, flags *verdictFlags) error {
	snapshot, options, err := a.prepareSimulation(ctx, flags.sim)
	if err != nil {
		return err
	}
	request.By, err = nodeLabel(snapshot, request.By)
	if err != nil {
		return err
	}
	a.progress.begin("Surveying")
	request.Progress = func(_ report.SurveyResult, done, total int) { countTo(ctx)(done, total) }
	survey, err := sched.Survey(ctx, snapshot, request, options)
	if err != nil {
		return err
	}
	verdicts := []report.Verdict{survey.Verdict}
	for _, result := range survey.Results {
		verdicts = append(verdicts, result.Verdict)
	}
	return a.printAndExit(flags, a.printer(flags.output, snapshot).Survey(survey), verdicts...)
}

// nodeLabel resolves --by, where "zone" is short for the zone label. Some node must have the label.
func nodeLabel(snapshot *cluster.Snapshot, name string) (string, error) {
	present := map[string]bool{}
	for node := range snapshot.Nodes().All() {
		for key := range node.Labels {
			present[key] = true
		}
	}
	candidates := []string{name}
	if name == "zone" {
		candidates = append(candidates, corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone)
	}
	for _, key := range candidates {
		if key == "" || present[key] {
			return key, nil
		}
	}
	hint := suggest.DidYouMean(name, slices.Values(slices.Sorted(maps.Keys(present))))
	return "", fmt.Errorf("no node has the label %q%s", name, hint)
}
