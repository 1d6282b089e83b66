// Package overview shows a whole cluster at once, a heat cell for each node.
package overview

import (
	"slices"
	"sort"

	"github.com/foredrain/foredrain/ui/internal/pane"
	"github.com/foredrain/foredrain/ui/internal/scene"
	"github.com/foredrain/foredrain/ui/internal/view/columns"
)

// A density is one size of cell.
type density struct {
	// gauge is the width of the cell's heat; from leastBar on, it is a bar with a figure.
	gauge int
	// name is the room for the node's name.
	name int
	// width and height include the gaps around the cell.
	width, height int
}

const minBarWidth = 6

// densities go from the roomiest to the densest. The first that fits is used.
func densities(longestName int) []density {
	long := min(longestName, 28)
	short := min(longestName, 16)
	named := func(gauge, name, height int) density {
		d := density{gauge: gauge, name: name, width: len("> x ") + gauge + name + 2, height: height}
		if gauge >= minBarWidth {
			d.width += len(" 100%")
		}
		return d
	}
	return []density{
		named(16, long, 2), named(10, long, 1), named(minBarWidth, short, 1), named(2, short, 1),
		{gauge: 4, width: 6, height: 2},
		{gauge: 2, width: 4, height: 2},
		{gauge: 2, width: 4, height: 1},
		{gauge: 1, width: 2, height: 1},
		{gauge: 1, width: 1, height: 1},
	}
}

const (
	margin = 1
	// legendRows are under the cells.
	legendRows = 1
)

// Mode says when the overview takes the place of the boxes.
type Mode uint8

// The modes.
const (
	// Auto shows the overview while there are too many nodes for boxes, but not in a preview.
	Auto Mode = iota
	On
	Off
)

// Model is the overview. While it shows, it takes the columns' place and keys.
type Model struct {
	pane.Base
	Mode Mode
	// Boxes is the pane that the overview stands in for.
	Boxes *columns.Model

	byUse  bool
	screen pane.Size

	scene       *scene.Scene
	size        pane.Size
	density     density
	cellsPerRow int
	// groupRows holds the row of each group's heading, and then the row after the last.
	groupRows []int
	offset    int
	cache     gridCache
}

// Name implements pane.Pane.
func (*Model) Name() string { return "Overview" }

// Slot implements pane.Pane.
func (m *Model) Slot(screen pane.Size) pane.Slot {
	m.screen = screen
	return pane.Slot{Place: pane.Main, Always: m.visible()}
}

// visible is false without nodes, so that the columns pane can say why there are none.
func (m *Model) visible() bool {
	s := m.State().Scene
	if m.Mode == Auto {
		return m.screen.Width > 0 && len(s.Columns) > max(columns.Capacity(m.screen), minNodesForAuto) && !s.IsPreview()
	}
	return m.Mode == On && len(s.Columns) > 0
}

// minNodesForAuto keeps the boxes for a handful of nodes, however small the screen.
const minNodesForAuto = 8

func (m *Model) toggle() {
	if m.visible() {
		m.Mode = Off
	} else {
		m.Mode = On
	}
}

// Shortcuts implements pane.Pane.
func (m *Model) Shortcuts() []pane.Key {
	toggle := pane.Bind("o", "the overview, or the boxes", m.toggle)
	keys := []pane.Key{
		pane.Bind("enter", "zoom into the boxes", func() { m.Mode = Off }).Hinted(9, "zoom in"),
		pane.Bind("j down", "down", func() { m.down(1) }),
		pane.Bind("k up", "up", func() { m.down(-1) }),
		pane.Bind("pgdown ctrl+f", "a page down", func() { m.down(m.size.Height / 2) }),
		pane.Bind("pgup ctrl+b", "a page up", func() { m.down(-m.size.Height / 2) }),
		pane.Bind("v", "colour by requests, or by use", func() { m.byUse = !m.byUse }).Hinted(38, "req/use"),
		pane.Bind("p", "zoom into the Pending pods", func() {
			m.Mode = Off
			m.Boxes.ToPending()
		}),
	}
	for i := range keys {
		keys[i] = keys[i].When(m.visible() && m.scene != nil)
	}
	return append([]pane.Key{toggle.HintedIf(!m.visible(), 28, "overview")}, keys...)
}

// Update implements pane.Pane. Here the cursor rests only on nodes and groups.
func (m *Model) Update() {
	state := m.State()
	if column := state.Column(); m.visible() && (state.Selection.OnPod() || column == nil || column.Group == nil) {
		m.Select(pane.Selection{Node: m.selected().Name})
	}
}

func (m *Model) selected() *scene.Column {
	state := m.State()
	if column := state.Column(); column != nil && column.Group != nil {
		return column
	}
	return state.Scene.Columns[len(state.Scene.Columns)-1]
}

// Resize implements pane.Pane.
func (m *Model) Resize(size pane.Size) {
	if s := m.State().Scene; s != m.scene || size != m.size {
		m.scene = s
		m.size = size
		for _, m.density = range densities(s.LongestName) {
			m.layOut()
			if m.end() <= m.rows() {
				break
			}
		}
	}
	_, row := m.position(m.selected())
	if m.State().Selection.Group || row == m.groupRows[m.groupAt(row)]+1 {
		m.offset = min(m.offset, m.groupRows[m.groupAt(row)])
	}
	m.offset = pane.ScrollTo(m.offset, row, m.rows(), m.end())
}

func (m *Model) rows() int { return max(m.size.Height-legendRows, 1) }

// end is the row after the last cell.
func (m *Model) end() int { return m.groupRows[len(m.groupRows)-1] - m.groupGap() }

func (m *Model) layOut() {
	m.cellsPerRow = max((m.size.Width-2*margin)/m.density.width, 1)
	m.groupRows = append(m.groupRows[:0], 0)
	for _, group := range m.scene.Groups {
		rows := (len(group.Columns) + m.cellsPerRow - 1) / m.cellsPerRow
		m.groupRows = append(m.groupRows, m.groupRows[len(m.groupRows)-1]+1+(rows-1)*m.density.height+1+m.groupGap())
	}
}

// groupGap is the blank row after a group, which only the densest cells do without.
func (m *Model) groupGap() int { return min(m.density.width-1, 1) }

func (m *Model) groupAt(row int) int {
	return pane.Clamp(sort.SearchInts(m.groupRows, row+1)-1, len(m.scene.Groups))
}

// position returns a node's cell across, and its row.
func (m *Model) position(column *scene.Column) (across, row int) {
	first := column.Group.Columns[0].Index
	group, _ := slices.BinarySearchFunc(m.scene.Groups, first, func(g *scene.Group, index int) int {
		return g.Columns[0].Index - index
	})
	nth := column.Index - first
	return nth % m.cellsPerRow, m.groupRows[group] + 1 + nth/m.cellsPerRow*m.density.height
}

// cellsOn returns the nodes whose cells are on a row.
func (m *Model) cellsOn(row int) []*scene.Column {
	group := m.groupAt(row)
	nodes := m.scene.Groups[group].Columns
	below := row - m.groupRows[group] - 1
	from := below / m.density.height * m.cellsPerRow
	if below >= 0 && below%m.density.height == 0 && from < len(nodes) {
		return nodes[from:min(from+m.cellsPerRow, len(nodes))]
	}
	return nil
}

// down moves over rows of cells and headings.
func (m *Model) down(by int) {
	across, row := m.position(m.selected())
	if m.State().Selection.Group {
		row = m.groupRows[m.groupAt(row)]
	}
	for step := max(min(by, 1), -1); by != 0 && row+step >= 0 && row+step < m.end(); {
		row += step
		if m.selectAt(across, row) {
			by -= step
		}
	}
}

// selectAt selects the heading on a row or the nearest cell, and reports whether there is either.
func (m *Model) selectAt(across, row int) bool {
	cells := m.cellsOn(row)
	group := m.groupAt(row)
	if cells != nil {
		m.Select(pane.Selection{Node: cells[pane.Clamp(across, len(cells))].Name})
	} else if nodes := m.scene.Groups[group].Columns; row == m.groupRows[group] {
		m.Select(pane.Selection{Node: nodes[pane.Clamp(across, len(nodes))].Name, Group: true})
	}
	return cells != nil || row == m.groupRows[group]
}

// Mouse implements pane.Pane. A second click zooms in.
func (m *Model) Mouse(event pane.Mouse) {
	before := m.State().Selection
	if !event.Click() {
		m.down(event.Down)
	} else if event.Y < m.rows() && m.selectAt((event.X-margin)/m.density.width, event.Y+m.offset) {
		if m.State().Selection == before {
			m.Mode = Off
		}
	}
}
