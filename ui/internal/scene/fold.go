package scene

import (
	"slices"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/report"
)

// Fold says what the pods of a row have in common.
type Fold uint8

// The ways in which pods share a row.
const (
	// Replicas are one or more pods of a workload, in the same state and with the same fate.
	Replicas Fold = iota
	// DaemonSets are a node's healthy DaemonSet pods.
	DaemonSets
	// Others are the pods that a preview leaves alone, on a node where it touches some.
	Others
)

// foldKey is equal for the pods that share a row.
type foldKey struct {
	fold                    Fold
	namespace, name, status string
	ready                   bool
	change                  PodChange
	fate                    report.Fate
	level                   report.Level
	to, reason              string
}

// fold merges rows of one pod each. Pods that a filter has picked keep their names.
func (c *Column) fold(rows []Row, filtered bool) []Row {
	view := c.scene.View
	foldOthers := c.scene.IsPreview() && !view.UnfoldNodes && slices.ContainsFunc(rows, Row.Touched)
	var folded []Row
	indexOf := map[foldKey]int{}
	for _, row := range rows {
		switch {
		case view.UnfoldPods || filtered || row.Touched() || c.scene.Highlights(row.Pod):
		case foldOthers:
			row.Fold = Others
		case row.Pod.Owner.Is(cluster.KindDaemonSet) && !row.Unhealthy() && !view.NameDaemonSets:
			row.Fold = DaemonSets
		}
		if row.Fold == Replicas { // the other folds are not named after a pod
			row.Name = row.Pod.ShortName()
		}
		key := row.foldKey()
		at, seen := indexOf[key]
		if !seen || view.UnfoldPods {
			at = len(folded)
			indexOf[key] = at
			folded = append(folded, row)
		}
		folded[at].Pods = append(folded[at].Pods, row.Pod)
	}
	return folded
}

func (r Row) foldKey() foldKey {
	if r.Fold != Replicas {
		return foldKey{fold: r.Fold}
	}
	key := foldKey{
		namespace: r.Pod.Namespace,
		name:      r.Name,
		status:    r.Pod.Status(),
		ready:     r.Pod.Ready,
		change:    r.Change,
	}
	if r.Fate != nil {
		key.fate = r.Fate.Fate
		key.level = r.Fate.Level
		key.to = r.Fate.To
		key.reason = r.Fate.Reason
	}
	return key
}

// SnapshotOf returns the snapshot that holds a row's pods: After if the plan brings them.
func (s *Scene) SnapshotOf(row Row) *cluster.Snapshot {
	if row.Change == Arrives {
		return s.After
	}
	return s.Before
}
