package cluster

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/labels"
)

// A simulation counts a workload's pods after almost every change. Looking them up is fastest for a few,
// but quadratic over a workload of thousands. So a query that finds many pods is kept, as counts of equal
// pods. A fork starts from its snapshot's counts, and adds only its own edits.

// maxUngroupedPods is the most pods that are looked up afresh every time.
const maxUngroupedPods = 100

// PodGroup is some equal pods. They share their namespace, labels, spec and owner, and whether they are Ready,
// terminating and finished. Equal pods may come in several groups, and groups in any order. Do not modify them.
type PodGroup struct {
	// Example stands for them all. Read nothing of it that they do not share.
	Example *Pod
	Count   int
	// Single is set in all groups of a result, or in none. Each is then one pod, which is its Example.
	Single bool
}

// GroupsOwnedBy is PodsOwnedBy, in groups.
func GroupsOwnedBy(s *Snapshot, namespace string, owner Owner) []PodGroup {
	return s.groupsOf(podQuery{namespace: namespace, owner: owner})
}

// GroupsMatching is PodsMatching, in groups.
func GroupsMatching(s *Snapshot, namespace string, selector labels.Selector) []PodGroup {
	return s.groupsOf(podQuery{namespace: namespace, selector: selector})
}

// GroupsWithAffinityTo is PodsWithAffinityTo, in groups.
func GroupsWithAffinityTo(s *Snapshot, target *Pod) []PodGroup {
	return s.groupsOf(podQuery{namespace: target.Namespace, target: target.Labels})
}

// podQuery selects pods by one of selector, target and owner.
type podQuery struct {
	namespace string
	selector  labels.Selector
	// target selects the pods with an affinity term that may match these labels in the namespace.
	target *Labels
	owner  Owner
}

// queryKey is a podQuery that can be compared.
type queryKey struct {
	podQuery
	selectorText string
}

func (q podQuery) key() queryKey {
	key := queryKey{podQuery: q}
	if q.selector != nil {
		key.selector = nil
		// A selector that matches nothing prints like one that matches everything.
		if _, selectable := q.selector.Requirements(); selectable {
			key.selectorText = "{" + q.selector.String() + "}"
		}
	}
	return key
}

func (q podQuery) selects(pod *Pod) bool {
	switch {
	case q.selector != nil:
		return pod.Namespace == q.namespace && q.selector.Matches(pod.Labels)
	case q.target != nil:
		return slices.ContainsFunc(pod.Spec.Terms, func(term Term) bool {
			return (!term.OwnNamespace() || pod.Namespace == q.namespace) && term.Selector.Matches(q.target)
		})
	default:
		return isOwnedBy(pod, q.namespace, q.owner)
	}
}

// lookUp returns each pod that the query selects as a group of its own.
func (q podQuery) lookUp(s *Snapshot) []PodGroup {
	var groups []PodGroup
	collect := func(pod *Pod) bool {
		if groups == nil {
			const typical = 12
			groups = make([]PodGroup, 0, typical)
		}
		groups = append(groups, PodGroup{Example: pod, Count: 1, Single: true})
		return true
	}
	switch {
	case q.selector != nil:
		s.visitMatching(q.namespace, q.selector, collect)
	case q.target != nil:
		s.visitWithAffinityTo(q.namespace, q.target, collect)
		groups = slices.DeleteFunc(groups, func(group PodGroup) bool { return !q.selects(group.Example) })
	default:
		s.visit(ownerKey(q.namespace, q.owner), func(pod *Pod) bool { return !q.selects(pod) || collect(pod) })
	}
	return groups
}

func (s *Snapshot) groupsOf(q podQuery) []PodGroup {
	if kept := s.keptGroups(q); kept != nil {
		return kept.groups
	}
	groups := q.lookUp(s)
	if len(groups) > maxUngroupedPods {
		s.keepGroups(q)
	}
	return groups
}

// keptGroups returns a query's present result, or nil if it is not kept.
func (s *Snapshot) keptGroups(q podQuery) *grouping {
	if s.overlay == nil {
		return s.groupings.find(q)
	}
	stored := s.overlay.base.groupings.find(q)
	if stored == nil {
		return nil
	}
	return s.overlay.withEdits(stored)
}

// keepGroups keeps a query's result with the snapshot or, for a fork, with the one that it was forked from.
// A builder that is no fork keeps nothing once it is edited.
func (s *Snapshot) keepGroups(q podQuery) {
	if s.overlay != nil {
		s = s.overlay.base
	}
	if s.groupings == nil {
		return
	}
	g := &grouping{query: q, indexes: map[groupKey]int{}}
	for _, single := range q.lookUp(s) {
		g.add(single.Example, +1)
	}
	s.groupings.keep(g)
}

// groupingCache is shared by the snapshots that have no edit to a pod between them.
type groupingCache struct {
	// groupings holds a *grouping for each queryKey. Those do not change.
	groupings sync.Map
	// count spares a cluster of small workloads the making of keys.
	count atomic.Int32
}

func (c *groupingCache) find(q podQuery) *grouping {
	if c == nil || c.count.Load() == 0 {
		return nil
	}
	found, _ := c.groupings.Load(q.key())
	g, _ := found.(*grouping)
	return g
}

func (c *groupingCache) keep(g *grouping) {
	if _, known := c.groupings.LoadOrStore(g.query.key(), g); !known {
		c.count.Add(1)
	}
}

// withEdits returns the fork's own copy of one of its base's groupings, with all its edits so far.
func (o *overlay) withEdits(stored *grouping) *grouping {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	own := o.groupings[stored]
	if own == nil {
		own = stored.clone()
		if o.groupings == nil {
			o.groupings = map[*grouping]*grouping{}
		}
		o.groupings[stored] = own
	}
	own.apply(o.podEdits)
	return own
}

// nextGroupings returns a cache for the fork as it is now. It starts with the groupings
// that the fork has used or, if its base has few, with all of those.
func (o *overlay) nextGroupings() *groupingCache {
	const few = 32
	if base := o.base.groupings; base.count.Load() <= few {
		for _, stored := range base.groupings.Range {
			o.withEdits(stored.(*grouping))
		}
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	next := &groupingCache{}
	for _, own := range o.groupings {
		own.apply(o.podEdits)
		next.keep(own.clone())
	}
	return next
}

// grouping is the result of one query.
type grouping struct {
	query  podQuery
	groups []PodGroup
	// indexes holds each group's index in groups.
	indexes map[groupKey]int
	// applied counts the edits of a fork that the groups include.
	applied int
}

type groupKey struct {
	namespace                    string
	labels                       *Labels
	spec                         *PodSpec
	owner                        Owner
	ready, terminating, finished bool
}

func groupKeyOf(pod *Pod) groupKey {
	return groupKey{
		namespace:   pod.Namespace,
		labels:      pod.Labels,
		spec:        pod.Spec,
		owner:       pod.Owner,
		ready:       pod.Ready,
		terminating: pod.Terminating(),
		finished:    pod.Finished(),
	}
}

func (g *grouping) clone() *grouping {
	return &grouping{query: g.query, groups: slices.Clone(g.groups), indexes: maps.Clone(g.indexes)}
}

// apply writes nothing if there is no new edit, so that a finished fork can be read concurrently.
func (g *grouping) apply(edits []podEdit) {
	for _, edit := range edits[g.applied:] {
		g.add(edit.old, -1)
		g.add(edit.next, +1)
		g.applied++
	}
}

// add counts a pod, which may be nil, if the query selects it.
func (g *grouping) add(pod *Pod, delta int) {
	if pod == nil || !g.query.selects(pod) {
		return
	}
	key := groupKeyOf(pod)
	index, found := g.indexes[key]
	if !found {
		index = len(g.groups)
		g.groups = append(g.groups, PodGroup{Example: pod})
		g.indexes[key] = index
	}
	g.groups[index].Count += delta
	if g.groups[index].Count == 0 { // the last group fills the gap
		last := g.groups[len(g.groups)-1]
		g.groups[index] = last
		g.indexes[groupKeyOf(last.Example)] = index
		g.groups = g.groups[:len(g.groups)-1]
		delete(g.indexes, key)
	}
}
