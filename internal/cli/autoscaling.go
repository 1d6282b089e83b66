package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/foredrain/foredrain/sched"
)

// autoscalingFlags say what a cluster does not show about the nodes that it can get.
type autoscalingFlags struct {
	instanceTypes string
	nodeGroups    []string
}

func (f *autoscalingFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.instanceTypes, "instance-types", "",
		"a `file` with the sizes and prices of instance types")
	command.Flags().StringArrayVar(&f.nodeGroups, "autoscaler", nil,
		"declare `nodes` that an autoscaler can add to: all, or a label selector, "+
			"with their maximum count if you know it, as in pool=web:12; repeatable")
}

func (a *app) setAutoscaling(options *sched.Options, f autoscalingFlags) error {
	var err error
	options.NodeGroups, err = sched.ParseNodeGroups(f.nodeGroups...)
	if err != nil {
		return usagef("--autoscaler: %w", err)
	}
	if f.instanceTypes == "" {
		return nil
	}
	data, err := a.readText(f.instanceTypes)
	if err != nil {
		return err
	}
	options.InstanceTypes, err = sched.ParseInstanceTypes(data)
	if err != nil {
		return fmt.Errorf("%s: %w", inputName(f.instanceTypes), err)
	}
	return nil
}
