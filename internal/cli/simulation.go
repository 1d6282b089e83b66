package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/report"
)

// simulationFlags are the flags that change how the simulator judges.
type simulationFlags struct {
	strict, peak                 bool
	kubeVersion, schedulerConfig string
	judge, ownerLabel            string
	ignore                       ignoreFlags
	autoscaling                  autoscalingFlags
}

func (f *simulationFlags) addTo(command *cobra.Command) {
	command.Flags().BoolVar(&f.strict, "strict", false,
		"count notes, such as a single replica that restarts, as risky")
	command.Flags().BoolVar(&f.peak, "peak", false, "answer with every HorizontalPodAutoscaler at its maximum")
	command.Flags().StringVar(&f.judge, "judge", string(report.JudgePods),
		"the verdict's `question`: pods (does each displaced pod run again?) "+
			"or availability (does each workload keep serving?)")
	command.Flags().StringVar(&f.ownerLabel, "owner-label", "team",
		"the `key` of the label that names a workload's owner")
	completeFlag(command, "judge", string(report.JudgePods), string(report.JudgeAvailability))
	f.ignore.addTo(command)
	f.addRulesTo(command)
}

// addRulesTo is for commands that schedule pods but judge no plan.
func (f *simulationFlags) addRulesTo(command *cobra.Command) {
	f.autoscaling.addTo(command)
	command.Flags().StringVar(&f.kubeVersion, "kube-version", "",
		"simulate this Kubernetes `release`, such as 1.32, instead of the cluster's own")
	command.Flags().StringVar(&f.schedulerConfig, "scheduler-config", "",
		"the cluster's KubeSchedulerConfiguration `file`")
}

func (a *app) simOptions(f simulationFlags) (sched.Options, error) {
	options := sched.Options{
		Strict:      f.strict,
		Peak:        f.peak,
		KubeVersion: f.kubeVersion,
		Judge:       report.Judge(f.judge),
		OwnerLabel:  f.ownerLabel,
	}
	if err := sched.CheckJudge(options.Judge); err != nil {
		return options, usagef("--judge: %w", err)
	}
	if f.ownerLabel != "" && len(validation.IsQualifiedName(f.ownerLabel)) > 0 {
		return options, usagef("--owner-label takes a label's key, such as example.com/team, not %q", f.ownerLabel)
	}
	var err error
	options.Ignore, err = a.ignoreList(f.ignore)
	if err != nil {
		return options, err
	}
	if f.kubeVersion != "" {
		if err := sched.CheckKubeVersion(f.kubeVersion); err != nil {
			return options, usagef("--kube-version: %w", err)
		}
	}
	if err := a.setAutoscaling(&options, f.autoscaling); err != nil {
		return options, err
	}
	if f.schedulerConfig == "" {
		return options, nil
	}
	data, err := a.readText(f.schedulerConfig)
	if err != nil {
		return options, err
	}
	options.Config, err = sched.ParseConfig(data)
	if err != nil {
		return options, fmt.Errorf("%s: %w", inputName(f.schedulerConfig), err)
	}
	return options, nil
}

// prepareSimulation returns the snapshot and the options. It checks the flags
// first, so that a mistake is reported before a large cluster has loaded.
func (a *app) prepareSimulation(ctx context.Context, f simulationFlags) (*cluster.Snapshot, sched.Options, error) {
	options, err := a.simOptions(f)
	if err != nil {
		return nil, options, err
	}
	snapshot, err := a.snapshotWith(ctx, options)
	return snapshot, options, err
}
