package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/foredrain/foredrain/sched"
	"github.com/foredrain/foredrain/sched/report"
)

// ignoreFlags are --ignore and --ignore-file.
type ignoreFlags struct {
	patterns, files []string
	// names are what completion offers; the codes of findings if nil.
	names []string
}

func (f *ignoreFlags) addTo(command *cobra.Command) {
	command.Flags().StringSliceVar(&f.patterns, "ignore", nil,
		"leave the finding with this `ID` out of the verdict; -o wide shows the IDs, and * matches anything")
	command.Flags().StringArrayVar(&f.files, "ignore-file", nil,
		"read IDs for --ignore from this `file`, one on each line")
	if f.names == nil {
		for _, code := range report.Codes() {
			f.names = append(f.names, string(code))
		}
	}
	completeFlag(command, "ignore", f.names...)
}

// ignoreList returns nil if nothing is ignored.
func (a *app) ignoreList(f ignoreFlags) (*sched.IgnoreList, error) {
	patterns, err := a.readIgnored(f, func(patterns []string) error {
		_, err := sched.ParseIgnoreList(patterns...)
		return err
	})
	if err != nil || len(patterns) == 0 {
		return nil, err
	}
	return sched.ParseIgnoreList(patterns...)
}

// readIgnored returns the patterns of both flags. An error says where the faulty one is.
func (a *app) readIgnored(f ignoreFlags, validate func(patterns []string) error) ([]string, error) {
	if err := validate(f.patterns); err != nil {
		return nil, usagef("--ignore: %w", err)
	}
	all := slices.Clone(f.patterns)
	for _, path := range f.files {
		data, err := a.readText(path)
		if err != nil {
			return nil, err
		}
		for i, line := range strings.Split(string(data), "\n") {
			line, _, _ = strings.Cut(line, "#")
			patterns := strings.Fields(line)
			if err := validate(patterns); err != nil {
				return nil, fmt.Errorf("%s: line %d: %w", inputName(path), i+1, err)
			}
			all = append(all, patterns...)
		}
	}
	return all, nil
}
