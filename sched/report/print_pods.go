package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/foredrain/foredrain/internal/document"
	"github.com/foredrain/foredrain/internal/lists"
	"github.com/foredrain/foredrain/internal/text"
)

var podColumns = []document.Column{
	{Title: "Fate"},
	{Title: "Pod", IsName: true},
	{Title: "Owner", IsName: true, WideOnly: true},
	{Title: "From", IsName: true},
	{Title: "To", IsName: true},
	{Title: "How"},
}

// sortedPods separates the pods that matter, the worst first, from those that do not affect the verdict.
type sortedPods struct {
	touched []Pod
	// waiting were Pending before the plan and still are; finished had already ended, and are only removed.
	waiting, finished []Pod
}

func sortPods(r *Report) (s sortedPods) {
	for _, pod := range r.WorstFirst() {
		withoutNode := pod.Fate == Pending || pod.Fate == FateUnknown
		switch {
		case pod.Level == LevelNone && pod.Finished:
			s.finished = append(s.finished, pod)
		case pod.Level == LevelNone && pod.WasPending && withoutNode:
			s.waiting = append(s.waiting, pod)
		default:
			s.touched = append(s.touched, pod)
		}
	}
	return s
}

func (d writer) writePods(r *Report) {
	s := sortPods(r)
	if d.Wide {
		s = sortedPods{touched: slices.Concat(s.touched, s.finished, s.waiting)}
	}
	if len(s.touched) > 0 {
		d.writePodTable(s.touched)
	}
	if len(s.waiting) > 0 {
		d.BlankLine()
		d.Paragraph(document.Faint, "Already Pending before the plan: "+text.List(podNames(s.waiting), d.Limit(3))+".")
	}
}

func (d writer) writePodTable(pods []Pod) {
	t := document.Table{Columns: podColumns, Margin: document.Indent}
	heading := "Pods"
	origins := distinct(mapSlice(pods, func(pod Pod) string { return cmp.Or(pod.From, "-") }))
	oneOrigin := len(origins) == 1 && pods[0].From != "" && !d.Markdown
	if oneOrigin {
		heading += " from " + origins[0]
	}
	if slices.ContainsFunc(pods, func(pod Pod) bool { return pod.Likely }) {
		heading += " (~ likely: other nodes fit too)"
	}
	shown, hidden := document.Shorten(d.podGroups(pods), d.Limit(20))
	for _, group := range shown {
		t.Rows = append(t.Rows, podRow(group, oneOrigin))
	}
	if d.Brief() {
		d.dropRepeatedNotes(t.Rows)
	}
	d.Heading(heading)
	d.Table(t)
	d.More(len(slices.Concat(hidden...)), "pods")
}

// podGroups gives each pod a row if they all fit. Otherwise a workload's pods with the same fate share one.
func (d writer) podGroups(pods []Pod) [][]Pod {
	if len(pods) <= d.Limit(30) {
		return slices.Collect(slices.Chunk(pods, 1))
	}
	type groupKey struct {
		namespace, workload string
		fate                Fate
		level               Level
		cause               Cause
	}
	return lists.GroupBy(pods, func(pod Pod) groupKey {
		return groupKey{
			namespace: pod.Namespace,
			workload:  cmp.Or(pod.Owner, pod.Name),
			fate:      pod.Fate,
			level:     pod.Level,
			cause:     pod.Cause,
		}
	})
}

func podRow(group []Pod, oneOrigin bool) document.Row {
	pod := group[0]
	name := podName(pod)
	from := nodesOf(group, func(pod Pod) string { return pod.From })
	to := nodesOf(group, func(pod Pod) string { return pod.To })
	if len(group) > 1 {
		name = text.Count(len(group), "pod") + " of " + pod.Namespace + "/" + pod.Owner
	}
	if oneOrigin {
		from = ""
	}
	if slices.ContainsFunc(group, func(pod Pod) bool { return pod.Likely }) {
		to = "~" + to
	}
	r := document.Row{
		Style: levelStyles[pod.Level],
		Cells: []string{string(pod.Fate), name, pod.Owner, from, to, howItLeaves(pod)},
	}
	if pod.Reason != "" {
		r.Notes = append(r.Notes, document.Note{Style: document.Plain, Text: pod.Reason})
	}
	if pod.Message != "" && pod.Message != pod.Reason {
		r.Notes = append(r.Notes, document.Note{Style: document.Faint, Text: pod.Message})
	}
	return r
}

// dropRepeatedNotes drops the notes that the findings or steps have just given, and
// shortens those that repeat the row above.
func (d writer) dropRepeatedNotes(rows []document.Row) {
	var above []document.Note
	for i := range rows {
		notes := slices.DeleteFunc(rows[i].Notes, func(n document.Note) bool {
			return d.AlreadyListed(n.Text)
		})
		rows[i].Notes = notes
		if len(notes) > 0 && slices.Equal(notes, above) {
			rows[i].Notes = []document.Note{{Style: document.Faint, Text: "the same"}}
		}
		above = notes
	}
}

func nodesOf(group []Pod, node func(Pod) string) string {
	nodes := distinct(mapSlice(group, node))
	if len(nodes) > 1 {
		return text.Count(len(nodes), "node")
	}
	return strings.Join(nodes, "")
}

// howItLeaves returns "" for an immediate eviction, which is the usual case.
func howItLeaves(pod Pod) string {
	var words []string
	if pod.Cause != Evicted && pod.Cause != "" {
		words = append(words, strings.ReplaceAll(string(pod.Cause), "-", " "))
	}
	if pod.AfterSeconds > 0 {
		words = append(words, "after "+text.Seconds(pod.AfterSeconds))
	}
	if pod.WasPending {
		words = append(words, "was Pending")
	}
	return strings.Join(words, " ")
}

func podName(pod Pod) string { return pod.Namespace + "/" + pod.Name }

func podNames(pods []Pod) []string { return mapSlice(pods, podName) }
