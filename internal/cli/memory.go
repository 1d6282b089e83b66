package cli

import (
	"os"
	"runtime/debug"
)

// The snapshot is most of the heap, so GOGC decides both the peak memory and how often the snapshot is marked.
const (
	// loadingGCPercent holds while a cluster loads.
	loadingGCPercent = 35
	// boardGCPercent is lower, because the board stays open, and its surveys add to the heap.
	boardGCPercent = 15
	// simulatingGCPercent holds for a command once it has the cluster. At Go's default of 100, a fifth of
	// a survey's time goes to marking.
	simulatingGCPercent = 200
)

// setGCPercent does nothing if the user has set GOGC.
func setGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
