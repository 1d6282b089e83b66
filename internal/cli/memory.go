package cli

import (
	"os"
	"runtime/debug"
)

// The snapshot is most of the heap, so GOGC decides both the peak memory and how often the snapshot is marked.
const (
	// loadingGCPercent holds while a cluster loads, and on the board, which stays open.
	loadingGCPercent = 35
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
