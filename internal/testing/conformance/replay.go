package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/tiebreak"
	"github.com/foredrain/foredrain/sched"
)

// replayer is a tiebreak.TieBreaker that decides races and ties as they went in a real run. It
// picks only among what the simulator offers, and notes a real choice that is not on offer.
type replayer struct {
	// decisions are the real scheduler's bindings and preemptions that the simulator has yet
	// to make. Between them stand the Gone and Deferred events that came before each.
	decisions []Event
	// departures are the real pods' Left events, in order.
	departures []Event
	// started holds the real start time of each pod that the simulator has bound.
	started map[cluster.Key]time.Time
	// realNames holds the real name of each pod that the simulator has bound.
	realNames map[cluster.Key]cluster.Key
	// zones says where each new volume was provisioned, by claimName.
	zones map[string]string
	// start and end are the real cluster before the first step, and after the last.
	start, end *cluster.Snapshot
	// mismatch is the first choice on which the simulator and the real run differ.
	mismatch string
	// sawAlternative is set once there has been a race or a choice of nodes.
	sawAlternative bool
}

func newReplayer(s stage) *replayer {
	r := &replayer{
		started:   map[cluster.Key]time.Time{},
		realNames: map[cluster.Key]cluster.Key{},
		zones:     map[string]string{},
		start:     s.snapshot(s.start),
	}
	for _, step := range s.real {
		r.end = s.snapshot(step.After)
		for claim := range r.end.PVCs().All() {
			volume := r.end.PVs().Get("", claim.Spec.VolumeName)
			if volume != nil && r.start.PVs().Get("", volume.Name) == nil {
				r.zones[claimName(r.end, claim)] = zoneOf(volume)
			}
		}
		for _, event := range step.Events {
			if event.Type == Left {
				r.departures = append(r.departures, event)
			} else {
				r.decisions = append(r.decisions, event)
			}
		}
	}
	return r
}

func (r *replayer) noteMismatch(format string, args ...any) {
	r.mismatch = cmp.Or(r.mismatch, fmt.Sprintf(format, args...))
}

// StartTime makes it a tiebreak.Starter.
func (r *replayer) StartTime(pod *cluster.Pod) time.Time { return r.started[pod.Key()] }

// Order puts pods in the order of their real events, and those without one last.
func (r *replayer) Order(state *cluster.Snapshot, race tiebreak.Race, pods []*cluster.Pod) {
	r.dropMetConditions(state)
	events := r.departures
	if race == tiebreak.Queue || race == tiebreak.Creations {
		events = r.decisions
	}
	if race == tiebreak.Creations {
		// A pod that was created and stayed Pending has no event, but comes before one that was refused.
		events = slices.Clone(events)
		for pod := range r.end.PendingPods() {
			events = append(events, newEvent(Deferred, pod, ""))
		}
	}
	r.sawAlternative = r.sawAlternative || len(pods) > 1
	// Positions are negative, so that a pod without one sorts last.
	positions := map[*cluster.Pod]int{}
	used := map[int]bool{}
	assign := func(matches func(Event, *cluster.Pod) bool) {
		for _, pod := range pods {
			for i, event := range events {
				if positions[pod] == 0 && !used[i] && matches(event, pod) {
					positions[pod] = i - len(events)
					used[i] = true
				}
			}
		}
	}
	// Match by name first. An event of a pod that the simulator does not have is that of a new pod,
	// whose generated name differs. So match it by class, to another new pod if there is one.
	byClass := func(event Event, pod *cluster.Pod) bool {
		_, isMatched := r.realNames[pod.Key()]
		return !isMatched && event.couldBeOf(pod) && state.Pods().Get(event.Pod.Namespace, event.Pod.Name) == nil
	}
	assign(func(event Event, pod *cluster.Pod) bool {
		return event.Pod == cmp.Or(r.realNames[pod.Key()], pod.Key()) && event.couldBeOf(pod)
	})
	assign(func(event Event, pod *cluster.Pod) bool {
		return byClass(event, pod) && r.start.Pods().Get(pod.Namespace, pod.Name) == nil
	})
	assign(byClass)
	slices.SortStableFunc(pods, func(a, b *cluster.Pod) int { return cmp.Compare(positions[a], positions[b]) })
}

// couldBeOf reports whether the event could be this pod's, under another generated name.
func (e Event) couldBeOf(pod *cluster.Pod) bool {
	hadNode := e.Type == Left || e.Type == Gone
	return e.Class == classOf(pod) && (!hadNode || e.Node == pod.NodeName)
}

// Choose returns the node that the real cluster chose.
func (r *replayer) Choose(state *cluster.Snapshot, choice tiebreak.Choice) string {
	r.sawAlternative = r.sawAlternative || choice.Possible.Len() > 1
	if choice.Purpose == tiebreak.Provisioning {
		return r.nodeNearVolume(state, choice)
	}
	eventType := Bound
	if choice.Purpose == tiebreak.Preemption {
		eventType = Preempted
	}
	i := slices.IndexFunc(r.decisions, func(e Event) bool { return e.Type == eventType && e.couldBeOf(choice.Pod) })
	if i < 0 {
		r.noteMismatch("simulated: %s %s on one of %v\nreal:      no such thing",
			classOf(choice.Pod), eventType, tiebreak.NamesOf(choice.Best))
		return ""
	}
	event := r.decisions[i]
	r.decisions = slices.Delete(r.decisions, i, i+1)
	r.dropMetConditions(state)
	if eventType == Bound {
		r.started[choice.Pod.Key()] = event.Started
		r.realNames[choice.Pod.Key()] = event.Pod
		r.checkScores(state, event, choice)
	}
	if !choice.Best.Has(event.Node) {
		r.noteMismatch("real:      %s %s on %s\nsimulated: the best are %v, of %v",
			event.Class, eventType, event.Node, tiebreak.NamesOf(choice.Best), tiebreak.NamesOf(choice.Possible))
		return ""
	}
	return event.Node
}

func (r *replayer) nodeNearVolume(state *cluster.Snapshot, choice tiebreak.Choice) string {
	zone := r.zones[claimName(state, state.PVCs().Get(choice.Claim.Namespace, choice.Claim.Name))]
	for _, name := range tiebreak.NamesOf(choice.Possible) {
		if state.Node(name).Zone() == zone {
			return name
		}
	}
	return ""
}

// checkScores demands the same feasible nodes, and the same score from every
// plugin on each. The real scheduler scores nothing if only one node fits, or
// if every plugin skips the pod; it then does not say which nodes fit.
func (r *replayer) checkScores(state *cluster.Snapshot, event Event, choice tiebreak.Choice) {
	feasible, possible := []string{event.Node}, tiebreak.NamesOf(choice.Possible)
	if len(event.Scores) > 0 {
		feasible = slices.Sorted(maps.Keys(event.Scores))
	} else if choice.Possible.Len() > 1 && len(simulatedScores(state, choice.Pod)) == 0 {
		return
	}
	if !slices.Equal(feasible, possible) {
		r.noteMismatch("real:      %s fits %v\nsimulated: it fits %v", event.Class, feasible, possible)
	} else if len(feasible) > 1 {
		if lines := difference(realScores(event), simulatedScores(state, choice.Pod)); lines != "" {
			r.noteMismatch("the scores for %s differ\n%s", event.Class, lines)
		}
	}
}

// appendScore leaves out a score of zero, which is the same as a plugin skipping the pod.
func appendScore(lines []string, node, plugin string, score int64) []string {
	if score == 0 {
		return lines
	}
	return append(lines, fmt.Sprint(plugin, " gives ", node, " ", score))
}

func realScores(event Event) []string {
	var lines []string
	for node, plugins := range event.Scores {
		for plugin, score := range plugins {
			lines = appendScore(lines, node, plugin, score)
		}
	}
	slices.Sort(lines)
	return lines
}

func simulatedScores(state *cluster.Snapshot, pod *cluster.Pod) []string {
	explanation, err := sched.Explain(state, pod.Namespace, pod.Name, options())
	if err != nil {
		return []string{err.Error()}
	}
	var lines []string
	for _, node := range explanation.Nodes {
		for _, score := range node.Scores {
			lines = appendScore(lines, node.Name, score.Plugin, score.Value*score.Weight)
		}
	}
	slices.Sort(lines)
	return lines
}

// unusedDecision describes a real decision that the simulator never made, or is empty.
func (r *replayer) unusedDecision() string {
	next := slices.IndexFunc(r.decisions, Event.isDecision)
	if next < 0 {
		return ""
	}
	event := r.decisions[next]
	return fmt.Sprintf("real:      %s %s on %s\nsimulated: no such thing", event.Class, event.Type, event.Node)
}
