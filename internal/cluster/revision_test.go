package cluster

import (
	"slices"
	"testing"
)

func TestADerivedValueLastsUntilAnEditOrAnotherKey(t *testing.T) {
	builds := 0
	derive := func(s *Snapshot, key string) int {
		return Derive(s, key, func() int {
			builds++
			return builds
		})
	}
	builder := Empty().Edit()
	first := builder.Freeze()
	got := []int{derive(first, "a"), derive(first, "a"), derive(first, "b"), derive(&builder.Snapshot, "b")}
	builder.SetCoverage(KindPDB, Forbidden)
	got = append(got, derive(&builder.Snapshot, "b"))
	if want := []int{1, 1, 2, 3, 4}; !slices.Equal(got, want) {
		t.Errorf("the values are from builds %v, want %v", got, want)
	}
}
