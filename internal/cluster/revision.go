package cluster

import "sync/atomic"

// revision is shared by the snapshots that have no edit between them, and by their forks.
type revision struct {
	lookups [tableCount]lookupCache
	// indexQueries and indexByKey do for the index of pods what a lookupCache does for a table.
	indexQueries atomic.Int64
	indexByKey   atomic.Pointer[map[indexKey][]*Pod]
	// derived is the latest value of Derive. Its types are those of a package that this one does not know.
	derived atomic.Pointer[any]
}

type derivedValue[K comparable, V any] struct {
	snapshot *Snapshot
	key      K
	value    V
}

// Derive returns what build works out from a snapshot, and keeps it for as long as the snapshot lives.
// key holds all else that it depends on. Only the value for the latest key is kept.
func Derive[K comparable, V any](s *Snapshot, key K, build func() V) V {
	if s.revision == nil {
		return build()
	}
	if kept := s.revision.derived.Load(); kept != nil {
		if d, ok := (*kept).(derivedValue[K, V]); ok && d.snapshot == s && d.key == key {
			return d.value
		}
	}
	value := build()
	s.revision.derived.Store(new(any(derivedValue[K, V]{snapshot: s, key: key, value: value})))
	return value
}

// lookupCache turns a table's lookups from a tree's into a map's, once
// there have been so many that the map pays for itself, as in a survey.
type lookupCache struct {
	count atomic.Int64
	byKey atomic.Pointer[map[Key]Object]
}

// find returns an object of the revision's rows, or nil. It accepts a nil c.
func (c *lookupCache) find(rows tree[row], key Key) Object {
	if c != nil {
		if byKey := c.byKey.Load(); byKey != nil {
			return (*byKey)[key]
		}
		const fewRows = 64
		if size := rows.Len(); size > fewRows && c.count.Add(1) == int64(size/2) {
			c.fill(rows)
		}
	}
	found, _ := rows.Get(row{key: key})
	return found.object
}

func (c *lookupCache) fill(rows tree[row]) {
	byKey := make(map[Key]Object, rows.Len())
	rows.Scan(func(r row) bool {
		byKey[r.key] = r.object
		return true
	})
	c.byKey.Store(&byKey)
}

// storedRevision returns the revision of the snapshot's tables and index, or nil if those may still change.
func (s *Snapshot) storedRevision() *revision {
	if s.overlay != nil {
		return s.overlay.base.revision
	}
	return s.revision
}

// lookupsOf returns the cache for a table's tree, or nil.
func (s *Snapshot) lookupsOf(kind Kind) *lookupCache {
	if r := s.storedRevision(); r != nil {
		return &r.lookups[kind]
	}
	return nil
}

// indexAsMap returns the index's pods by key, or nil until there have been enough queries to pay for that.
func (s *Snapshot) indexAsMap() map[indexKey][]*Pod {
	r := s.storedRevision()
	if r == nil {
		return nil
	}
	if byKey := r.indexByKey.Load(); byKey != nil {
		return *byKey
	}
	const entriesPerQuery = 8
	if r.indexQueries.Add(1) == int64(s.index.Len()/entriesPerQuery) {
		r.indexByKey.Store(new(podsByKey(s.index)))
	}
	return nil
}

// podsByKey keeps all the lists in one array, as the index has each key's pods together.
func podsByKey(index tree[indexEntry]) map[indexKey][]*Pod {
	byKey := map[indexKey][]*Pod{}
	all := make([]*Pod, 0, index.Len())
	index.Scan(func(entry indexEntry) bool {
		all = append(all, entry.pod)
		byKey[entry.key] = all[len(all)-1-len(byKey[entry.key]):]
		return true
	})
	return byKey
}
