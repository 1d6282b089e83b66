package conformance

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	attemptLine    = regexp.MustCompile(`"Attempting to schedule pod".* pod="(.+?)"`)
	noFitLine      = regexp.MustCompile(`"Unable to schedule pod; no fit; waiting".* pod="(.+?)"`)
	noVictimsLine  = regexp.MustCompile(`"Status after running PostFilter plugins.*(are available|not eligible)`)
	scoreLine      = regexp.MustCompile(`"Plugin scored node for pod".* plugin="(.+?)" node="(.+?)" score=(\d+)`)
	bindFailedLine = regexp.MustCompile(`"Error scheduling pod; retrying" err="running PreBind.* pod="(.+?)"`)
)

// attempt is one scheduling cycle, as the scheduler's log tells it.
type attempt struct {
	pod    string
	scores map[string]map[string]int64
	// fitsNowhere is set if no node passed the filters.
	fitsNowhere bool
	// noVictims is set if preemption does not help either.
	noVictims bool
	// awaitsClaim is set if it fits nowhere because its ResourceClaim was being allocated for another pod.
	awaitsClaim bool
	// bindFailed is set if it was given a node, and lost it again. Many pods that reserve one claim at once do.
	bindFailed bool
	// heldRoom is set if other pods were scored before the binding failed.
	heldRoom bool
}

func (a attempt) samePod(other attempt) bool { return a.pod == other.pod }

func (a attempt) wasScored() bool { return len(a.scores) > 0 }

func parseAttempts(log string) []attempt {
	var attempts []attempt
	for line := range strings.Lines(log) {
		if match := attemptLine.FindStringSubmatch(line); match != nil {
			attempts = append(attempts, attempt{pod: match[1], scores: map[string]map[string]int64{}})
		} else if match := bindFailedLine.FindStringSubmatch(line); match != nil {
			noteFailedBinding(attempts, match[1])
		} else if len(attempts) > 0 {
			attempts[len(attempts)-1].read(line)
		}
	}
	return attempts
}

// read takes in a line that was logged during the attempt.
func (a *attempt) read(line string) {
	if match := noFitLine.FindStringSubmatch(line); match != nil && match[1] == a.pod {
		a.fitsNowhere = true
		a.awaitsClaim = strings.Contains(line, "is in the process of being allocated")
	} else if noVictimsLine.MatchString(line) {
		a.noVictims = true
	} else if match := scoreLine.FindStringSubmatch(line); match != nil {
		plugin, node := match[1], match[2]
		if a.scores[node] == nil {
			a.scores[node] = map[string]int64{}
		}
		a.scores[node][plugin], _ = strconv.ParseInt(match[3], 10, 64) // The pattern allows only digits.
	}
}

// noteFailedBinding looks back for the pod's attempt, because the scheduler goes on while a pod is being bound.
func noteFailedBinding(attempts []attempt, pod string) {
	for i, earlier := range slices.Backward(attempts) {
		if earlier.pod == pod {
			attempts[i].bindFailed = true
			attempts[i].heldRoom = slices.ContainsFunc(attempts[i+1:], attempt.wasScored)
			return
		}
	}
}
