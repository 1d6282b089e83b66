package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/foredrain/foredrain/demo"
	"github.com/foredrain/foredrain/internal/document"
	"github.com/foredrain/foredrain/sched/report"
	"github.com/foredrain/foredrain/ui"
)

func (a *app) demoCommand() *cobra.Command {
	var list bool
	var output outputFlag
	command := &cobra.Command{
		Use:   "demo [NAME]",
		Short: "Open the board on a recorded cluster",
		Long: `Open the board on a cluster that is built into the program. Each was recorded
from a real control plane; only its usage figures are made up.`,
		Example: `  foredrain demo
  foredrain demo --list
  foredrain drain worker-a1 --ignore-daemonsets --from demo:flagship`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(fixtureCompletions(), cobra.ShellCompDirectiveNoFileComp),
	}
	flags := a.addStartFlags(command)
	command.Flags().BoolVar(&list, "list", false, "list the demo clusters")
	output.addTo(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		if list {
			return a.print(renderFixtures(report.Printer{Format: output.format}))
		}
		fixture, err := a.chooseFixture(args)
		if err != nil {
			return err
		}
		if len(flags.steps) == 0 && !a.source.at.given() && !a.source.after.given() {
			flags.steps = fixture.Steps
			flags.watch = len(fixture.Steps) > 0
		}
		return a.openBoard(command.Context(), flags, hintsOf(fixture))
	}
	return command
}

func (a *app) chooseFixture(args []string) (demo.Fixture, error) {
	if len(a.source.from) > 0 {
		return demo.Fixture{}, usagef(`the demo brings its own cluster; open a dump with "foredrain --from PATH"`)
	}
	name := demo.Fixtures()[0].Name
	if len(args) > 0 {
		name = strings.TrimPrefix(args[0], demoPrefix)
	}
	fixture, err := demo.Find(name)
	if err != nil {
		return fixture, usageError{err}
	}
	a.source.from = []string{demoPrefix + fixture.Name}
	return fixture, nil
}

func hintsOf(fixture demo.Fixture) (hints []ui.Hint) {
	for _, discovery := range fixture.Discoveries {
		hints = append(hints, ui.Hint{Node: discovery.Node, Shows: discovery.Shows})
	}
	return hints
}

func fixtureCompletions() (names []string) {
	for _, fixture := range demo.Fixtures() {
		names = append(names, cobra.CompletionWithDesc(fixture.Name, fixture.Summary))
	}
	return names
}

// renderFixtures lists the built-in clusters.
func renderFixtures(p report.Printer) string {
	type entry struct {
		Name    string `json:"name"`
		Summary string `json:"summary"`
	}
	list := struct {
		typeMeta
		Fixtures []entry `json:"fixtures"`
	}{typeMeta: ofKind("FixtureList")}
	table := document.Table{Columns: []document.Column{{Title: "Name"}, {Title: "What it shows"}}}
	for _, fixture := range demo.Fixtures() {
		list.Fixtures = append(list.Fixtures, entry{Name: fixture.Name, Summary: fixture.Summary})
		table.Rows = append(table.Rows, document.Row{Cells: []string{fixture.Name, fixture.Summary}})
	}
	return render(p, list, func(d *document.Document) {
		d.Table(table)
		d.Footer("Open one with: foredrain demo NAME. Their usage figures are made up.")
	})
}
