package cluster

import (
	"iter"
	"maps"
	"slices"
	"sync"
)

// TypicalPodsPerNode is for sizing maps in advance. Growing them would take 5% of a drain's preview.
const TypicalPodsPerNode = 48

// overlay holds a fork's edits in maps, and leaves the trees as they are. A simulation writes a few
// objects many times, and is usually thrown away, so copy-on-write would be much of its cost.
type overlay struct {
	// tables is nil for a kind without edits.
	tables [tableCount]*tableEdits
	// slots has the slot that each edited pod is in now.
	slots map[Key]*podSlot
	// replaced has a slot for each pod in the snapshot's index that has been edited or deleted.
	replaced map[*Pod]*podSlot
	// added has the index entries that the snapshot's index lacks.
	added map[indexKey][]*podSlot

	// base is the snapshot without the edits. Read only its tables and index: the fork writes its other trees.
	base     *Snapshot
	podEdits []podEdit
	// groupings holds the fork's copy of each of base's that it has used. Reading updates them, hence the mutex.
	groupings map[*grouping]*grouping
	mutex     sync.Mutex
}

// podEdit is next replacing old. Either may be nil.
type podEdit struct{ old, next *Pod }

// podSlot holds the latest version of a pod for as long as its index keys stay the same, so that
// such an edit is one write. After that, pod is nil.
type podSlot struct{ pod *Pod }

// tableEdits is the edits to one table.
type tableEdits struct {
	byKey map[Key]*rowEdit
	// added holds, by namespace, the keys that the tree lacks.
	added map[string][]Key
	// growth is the number of objects added, less the number deleted.
	growth int
}

// rowEdit is an object as the tree has it, and as it is now. Either may be nil.
type rowEdit struct{ stored, latest Object }

// Fork is like Edit, but faster for a few edits among many objects. Once the edits are done,
// the builder's Snapshot is safe for concurrent use without a Freeze.
func (s *Snapshot) Fork() *Builder {
	fork := s.Edit()
	fork.markRevision()
	fork.overlay = &overlay{
		base:     new(fork.Snapshot),
		slots:    make(map[Key]*podSlot, 2*TypicalPodsPerNode),
		replaced: make(map[*Pod]*podSlot, TypicalPodsPerNode),
		added:    make(map[indexKey][]*podSlot, 2*TypicalPodsPerNode),
	}
	return fork
}

func (o *overlay) editsOf(kind Kind) *tableEdits {
	if o == nil {
		return nil
	}
	return o.tables[kind]
}

// write stores an object or, if that is nil, deletes it. It returns the previous one.
func (o *overlay) write(kind Kind, key Key, object Object) Object {
	if o.tables[kind] == nil {
		o.tables[kind] = &tableEdits{byKey: make(map[Key]*rowEdit, 2*TypicalPodsPerNode), added: map[string][]Key{}}
	}
	edits := o.tables[kind]
	edit := edits.byKey[key]
	if edit == nil {
		stored := o.base.Table(kind).table.find(key)
		edit = &rowEdit{stored: stored, latest: stored}
		edits.byKey[key] = edit
		if stored == nil {
			edits.added[key.Namespace] = append(edits.added[key.Namespace], key)
		}
	}
	old := edit.latest
	edit.latest = object
	if old == nil {
		edits.growth++
	}
	if object == nil {
		edits.growth--
	}
	return old
}

// reindex is Snapshot.reindex for a fork.
func (o *overlay) reindex(old, next *Pod) {
	o.podEdits = append(o.podEdits, podEdit{old: old, next: next})
	if old != nil {
		slot := o.slots[old.Key()]
		if slot == nil {
			slot = &podSlot{}
			o.slots[old.Key()] = slot
			o.replaced[old] = slot
		}
		if sameIndexKeys(old, next) {
			slot.pod = next
			return
		}
		slot.pod = nil
	}
	if next != nil {
		slot := &podSlot{pod: next}
		o.slots[next.Key()] = slot
		keys := indexKeysOf(next)
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			o.added[key] = append(o.added[key], slot)
		}
	}
}

// current returns the latest version of a pod from the snapshot's index. It returns nil if the pod
// has been deleted, or has other index keys now.
func (o *overlay) current(indexed *Pod) *Pod {
	if o == nil {
		return indexed
	}
	if slot := o.replaced[indexed]; slot != nil {
		return slot.pod
	}
	return indexed
}

func (o *overlay) addedUnder(key indexKey) []*podSlot {
	if o == nil {
		return nil
	}
	return o.added[key]
}

// applyTo makes the edits in a snapshot's own trees.
func (o *overlay) applyTo(s *Snapshot) {
	for kind, edits := range o.tables {
		if edits == nil {
			continue
		}
		rows := s.writableTable(Kind(kind))
		// Sorting puts a workload's pods together, so their part of the trees stays in the CPU's cache.
		for _, key := range slices.SortedFunc(maps.Keys(edits.byKey), Key.Compare) {
			edit := edits.byKey[key]
			if edit.latest == nil {
				rows.Delete(row{key: key})
			} else {
				rows.Set(row{key: key, object: edit.latest})
			}
			stored, _ := edit.stored.(*Pod)
			latest, _ := edit.latest.(*Pod)
			s.reindex(stored, latest)
		}
	}
}

// merge yields the stored rows with the edits applied, and the rows added to the wanted namespaces, in order.
func (e *tableEdits) merge(storedRows iter.Seq[row], wanted func(namespace string) bool, yield func(row) bool) {
	var added []Key
	for _, namespace := range slices.Sorted(maps.Keys(e.added)) {
		if wanted(namespace) {
			added = append(added, slices.SortedFunc(slices.Values(e.added[namespace]), Key.Compare)...)
		}
	}
	visit := func(r row) bool {
		if edit := e.byKey[r.key]; edit != nil {
			r.object = edit.latest
		}
		return r.object == nil || yield(r)
	}
	for stored := range storedRows {
		for len(added) > 0 && added[0].Compare(stored.key) < 0 {
			if !visit(row{key: added[0]}) {
				return
			}
			added = added[1:]
		}
		if !visit(stored) {
			return
		}
	}
	for _, key := range added {
		if !visit(row{key: key}) {
			return
		}
	}
}
