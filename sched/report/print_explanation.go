package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/foredrain/foredrain/internal/document"
	"github.com/foredrain/foredrain/internal/lists"
	"github.com/foredrain/foredrain/internal/text"
)

// Explanation prints where one pod can run, and why not elsewhere.
func (p Printer) Explanation(e *Explanation) string {
	return p.render(e, func(d writer) {
		fitting := countIf(e.Nodes, func(n NodeFit) bool { return n.Fits })
		d.Title(document.Bold, e.Namespace+"/"+e.Name, podLocation(e))
		d.Paragraph(document.Plain, document.Sentence(e.Summary))
		if e.Message != "" {
			d.Paragraph(document.Faint, e.Message)
		}
		if len(e.Failures) > 0 {
			d.Heading("On every node")
			d.List(mapSlice(e.Failures, failureItem))
		}
		d.writeScores(e, e.Nodes[:fitting])
		d.writeMisses(e, e.Nodes[fitting:])
		d.Bullets("Notes", e.Notes)
		d.Footer(fmt.Sprintf("It fits %s of %s, as %s judges them.",
			text.Number(fitting), text.Count(len(e.Nodes), "node"), e.Scheduler))
	})
}

func podLocation(e *Explanation) string {
	where := "has no node"
	if e.Node != "" {
		where = "is on " + e.Node
	}
	if e.Owner != "" {
		where += " (" + e.Owner + ")"
	}
	return where
}

func failureItem(f Failure) document.Item {
	return document.Item{Style: levelStyles[LevelUnsafe], Badge: f.Rule, Text: f.Detail}
}

// writeScores has a column for each plugin, headed by its initials to fit a terminal.
func (d writer) writeScores(e *Explanation, nodes []NodeFit) {
	if len(nodes) == 0 {
		return
	}
	var plugins []Score
	for _, node := range nodes {
		plugins = append(plugins, node.Scores...)
	}
	byPlugin := lists.GroupBy(plugins, func(s Score) string { return s.Plugin })
	plugins = mapSlice(byPlugin, func(same []Score) Score { return same[0] })
	t := document.Table{Margin: document.Indent, Columns: []document.Column{
		{Title: "Node", IsName: true},
		{Title: "Score", AlignRight: true},
	}}
	var legend []string
	for _, plugin := range plugins {
		t.Columns = append(t.Columns, document.Column{Title: initials(plugin.Plugin), AlignRight: true})
		legend = append(legend, fmt.Sprintf("%s %s x%d", initials(plugin.Plugin), plugin.Plugin, plugin.Weight))
	}
	t.Columns = append(t.Columns, document.Column{})
	shown, hidden := document.Shorten(nodes, d.Limit(15))
	t.Rows = mapSlice(shown, func(node NodeFit) document.Row { return scoreRow(node, plugins, e.Node) })
	d.Heading("Nodes that fit, the best first")
	d.Table(t)
	d.More(len(hidden), "nodes")
	if len(legend) > 0 {
		d.Aside("Each plugin gives 0 to 100, times its weight: " + strings.Join(legend, ", ") + ".")
	}
}

func scoreRow(node NodeFit, plugins []Score, current string) document.Row {
	cells := []string{node.Name, strconv.FormatInt(node.Score, 10)}
	for _, plugin := range plugins {
		value := "-"
		at := slices.IndexFunc(node.Scores, func(s Score) bool { return s.Plugin == plugin.Plugin })
		if at >= 0 {
			value = strconv.FormatInt(node.Scores[at].Value, 10)
		}
		cells = append(cells, value)
	}
	remarks := mapSlice(node.Devices, DeviceCount.String)
	if node.Name == current {
		remarks = slices.Insert(remarks, 0, "here now")
	}
	return document.Row{Style: document.Green, Cells: append(cells, strings.Join(remarks, "; "))}
}

func initials(plugin string) string {
	return strings.Map(func(r rune) rune {
		if r < 'A' || r > 'Z' {
			return -1
		}
		return r
	}, plugin)
}

// writeMisses lists the nodes that do not fit, each with every rule that it fails.
// If there are many, those that fail the same rules share the entry of the nearest.
func (d writer) writeMisses(e *Explanation, nodes []NodeFit) {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n NodeFit) bool { return len(n.Failures) == 0 })
	if len(nodes) == 0 {
		return
	}
	groups := slices.Collect(slices.Chunk(nodes, 1))
	if len(nodes) > d.Limit(20) {
		groups = lists.GroupBy(nodes, func(n NodeFit) string {
			return strings.Join(mapSlice(n.Failures, func(f Failure) string { return f.Message }), "\n")
		})
	}
	shown, hidden := document.Shorten(groups, d.Limit(20))
	d.Heading("Nodes that do not fit, the nearest first")
	d.List(mapSlice(shown, func(group []NodeFit) document.Item { return missItem(e, group) }))
	d.More(len(slices.Concat(hidden...)), "nodes")
}

func missItem(e *Explanation, group []NodeFit) document.Item {
	node := group[0]
	item := document.Item{Text: node.Name}
	for _, failure := range node.Failures {
		item.Points = append(item.Points, failure.Rule+": "+failure.Detail)
	}
	if node.Name == e.NearestMiss {
		item.Text += " (nearest miss)"
	}
	if node.Name == e.Node {
		item.Text += " (here now)"
	}
	if len(group) > 1 {
		item.Text += ", and " + text.Count(len(group)-1, "more node") + " by the same rules"
	}
	return item
}
