// Package luck decides a simulation's races and ties at random, as a real cluster does.
package luck

import (
	"math/rand/v2"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/tiebreak"
)

type randomTieBreaker struct{ *rand.Rand }

// New returns a tie-breaker for one simulation.
func New(seed uint64) tiebreak.TieBreaker { return randomTieBreaker{rand.New(rand.NewPCG(seed, 99))} }

// Order leaves a scale-down alone, which has its own ranking.
func (r randomTieBreaker) Order(_ *cluster.Snapshot, race tiebreak.Race, pods []*cluster.Pod) {
	if race != tiebreak.ScaleDown {
		r.Shuffle(len(pods), func(i, j int) { pods[i], pods[j] = pods[j], pods[i] })
	}
}

func (r randomTieBreaker) Choose(_ *cluster.Snapshot, choice tiebreak.Choice) string {
	return choice.Best.At(r.IntN(choice.Best.Len()))
}
