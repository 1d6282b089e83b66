// Package lists has what the standard package slices lacks.
package lists

// GroupBy groups the items that have the same key. The groups are in the order of their first items.
func GroupBy[T any, K comparable](items []T, keyOf func(T) K) (groups [][]T) {
	indexes := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, known := indexes[key]; !known {
			indexes[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexes[key]] = append(groups[indexes[key]], item)
	}
	return groups
}
