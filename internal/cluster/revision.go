package cluster

import "sync/atomic"

// revision is shared by the snapshots that have no edit between them, and by their forks.
type revision struct{ lookups [tableCount]lookupCache }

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

// lookupsOf returns the cache for a table's tree, or nil if that may still change.
func (s *Snapshot) lookupsOf(kind Kind) *lookupCache {
	if s.overlay != nil {
		s = s.overlay.base
	}
	if s.revision == nil {
		return nil
	}
	return &s.revision.lookups[kind]
}
