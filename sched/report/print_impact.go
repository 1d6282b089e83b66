package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/foredrain/foredrain/internal/document"
	"github.com/foredrain/foredrain/internal/lists"
	"github.com/foredrain/foredrain/internal/text"
)

// harm is how badly a workload is hit, from least to most.
type harm int

const (
	unharmed harm = iota
	// reduced is having fewer pods because the plan scales the workload down, or deletes it.
	reduced
	shortForATime
	staysShort
	downForATime
	staysDown
)

// harmWords has a badge for each harm, and says what one workload does and what several do.
var harmWords = map[harm]struct {
	badge     string
	style     document.Style
	one, many string
}{
	staysDown:     {badge: "down", style: document.BoldRed, one: "stays down", many: "stay down"},
	downForATime:  {badge: "down", style: document.BoldYellow, one: "is down for a time", many: "are down for a time"},
	staysShort:    {badge: "short", style: document.BoldYellow, one: "stays short of pods", many: "stay short of pods"},
	shortForATime: {badge: "short", style: document.Cyan, one: "is short for a time", many: "are short for a time"},
	reduced:       {badge: "fewer", style: document.Faint, one: "is scaled down", many: "are scaled down"},
	unharmed:      {badge: "fine", style: document.Green, one: "loses no Ready pod", many: "lose no Ready pod"},
}

func harmOf(i Impact) harm {
	switch {
	case !i.Recovers() && i.ReadyAfter == 0:
		return staysDown
	case i.Suffers() && i.ReadyLowest == 0:
		return downForATime
	case !i.Recovers():
		return staysShort
	case i.Suffers():
		return shortForATime
	case i.ReadyAfter < i.ReadyBefore:
		return reduced
	default:
		return unharmed
	}
}

// effectOf says what happens to a workload, as in "falls from 6 to 4 Ready for 50 s".
func effectOf(i Impact) string {
	fall := fmt.Sprintf("falls from %d to %d Ready", i.ReadyBefore, i.ReadyLowest)
	span := " for " + text.Seconds(cmp.Or(i.DownSeconds, i.DegradedSeconds))
	if i.Evictions > i.ReadyBefore-i.ReadyLowest { // it dips more than once
		span += " in all"
	}
	switch {
	case harmOf(i) == unharmed && i.ReadyBefore == 0:
		return "had no Ready pod to lose"
	case harmOf(i) == unharmed:
		return fmt.Sprintf("keeps %d Ready", i.ReadyLowest)
	case harmOf(i) == reduced:
		return fmt.Sprintf("goes from %d to %d Ready, as the plan asks", i.ReadyBefore, i.ReadyAfter)
	case i.Recovers():
		return fall + span
	case i.ReadyAfter == i.ReadyLowest:
		return fall + ", and does not recover"
	case i.ReadyLowest == 0:
		return fmt.Sprintf("%s%s, and recovers only to %d", fall, span, i.ReadyAfter)
	default:
		return fmt.Sprintf("%s, and recovers only to %d", fall, i.ReadyAfter)
	}
}

// impactSummary counts the workloads by harm, as in "1 workload stays down and 3 are short for a time".
func impactSummary(impacts []Impact) string {
	var parts []string
	noun, nouns := "workload ", "workloads "
	for level := staysDown; level > unharmed; level-- {
		if n := countIf(impacts, func(i Impact) bool { return harmOf(i) == level }); n > 0 {
			parts = append(parts, text.Plural(n, noun+harmWords[level].one, nouns+harmWords[level].many))
			noun, nouns = "", "" // only the first count names the workloads
		}
	}
	return cmp.Or(text.List(parts, len(parts)), "no workload loses a Ready pod")
}

func evictionsIn(impacts []Impact) (count int) {
	for _, impact := range impacts {
		count += impact.Evictions
	}
	return count
}

// impactItems lists a few workloads of each harm, so that many with one do not hide another.
func (d writer) impactItems(impacts []Impact) (items []document.Item) {
	namesakes := map[string]int{}
	for _, impact := range impacts {
		namesakes[impact.Name()]++
	}
	for _, alike := range lists.GroupBy(impacts, harmOf) {
		if harmOf(alike[0]) == unharmed && !d.Wide {
			continue
		}
		words := harmWords[harmOf(alike[0])]
		limit := 8
		if harmOf(alike[0]) == shortForATime { // the routine price of a drain
			limit = 3
		}
		shown, hidden := document.Shorten(alike, d.Limit(limit))
		for _, impact := range shown {
			name := impact.Name()
			if namesakes[name] > 1 {
				name = impact.Workload
			}
			sentence := name + " " + effectOf(impact)
			if impact.Owner != "" {
				sentence += " (" + impact.Owner + ")"
			}
			items = append(items, document.Item{Badge: words.badge, Style: words.style, Text: sentence})
		}
		if len(hidden) > 0 {
			more := fmt.Sprintf("and %s more that %s; -o wide lists all", text.Number(len(hidden)), words.many)
			items[len(items)-1].Details = []string{more}
		}
	}
	return items
}

func (d writer) writeImpact(impacts []Impact) {
	if len(impacts) == 0 {
		return
	}
	if d.Markdown {
		d.writeImpactByOwner(impacts)
		return
	}
	heading := "Impact"
	if evictions := evictionsIn(impacts); evictions > 0 {
		heading += " of " + text.Count(evictions, "eviction")
	}
	d.Heading(heading)
	items := d.impactItems(impacts)
	d.List(items)
	if len(items) == 0 {
		d.Aside("No workload loses a Ready pod.")
	}
}

// writeImpactByOwner keeps each owner's workloads together, the owner of the worst hit first.
func (d writer) writeImpactByOwner(impacts []Impact) {
	t := document.Table{Columns: []document.Column{
		{Title: "Owner"},
		{Title: "Workload", IsName: true},
		{Title: "Effect"},
		{Title: "Evictions", AlignRight: true},
	}}
	shown, hidden := document.Shorten(impacts, d.Limit(30))
	for _, impact := range slices.Concat(lists.GroupBy(shown, func(i Impact) string { return i.Owner })...) {
		owner := cmp.Or(impact.Owner, "(none)")
		cells := []string{owner, impact.Workload, effectOf(impact), text.Number(impact.Evictions)}
		t.Rows = append(t.Rows, document.Row{Cells: cells})
	}
	d.Heading("Impact by owner")
	d.Paragraph(document.Plain, document.Sentence(impactSummary(impacts)))
	d.Table(t)
	d.More(len(hidden), "workloads, which are hit less")
}

// durations gives the likely and the longest, as in "about 50 s, at most 3 min".
func durations(likely, atMost int) string {
	switch {
	case atMost == 0:
		return "a moment"
	case atMost == likely:
		return text.Seconds(likely)
	case likely == 0:
		return "a moment, at most " + text.Seconds(atMost)
	default:
		return "about " + text.Seconds(likely) + ", at most " + text.Seconds(atMost)
	}
}
