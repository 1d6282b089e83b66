package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

// GatedMessage is the condition of a pod whose scheduling gates keep it out of the queue.
const GatedMessage = "Scheduling is blocked due to non-empty scheduling gates"

// GatedReason is GatedMessage in plain words, with the gate's name.
func GatedReason(pod *cluster.Pod) string {
	return "it waits until its scheduling gate " + pod.Spec.SchedulingGates[0].Name + " is removed"
}

// histogram counts nodes by the reason that they gave.
type histogram map[string]int

func (h histogram) add(reasons []status, nodes int) {
	for _, reason := range reasons {
		h[reason.message] += nodes
	}
}

// String sorts the entries as text, counts included, as the scheduler does.
func (h histogram) String() string {
	var entries []string
	for reason, count := range h {
		if count > 0 {
			entries = append(entries, fmt.Sprintf("%d %s", count, reason))
		}
	}
	slices.Sort(entries)
	return strings.Join(entries, ", ")
}

// Message returns kube-scheduler's FitError message, word for word, for a pod
// that fits nowhere and cannot preempt.
func (a Attempt) Message() string {
	c := a.cycle
	if c.cache.present.isEmpty() {
		return "no nodes available to schedule pods"
	}
	if c.aborted {
		return c.preFilterStatus.message
	}
	filtered, resolvable := c.summarizeFilterStatuses()
	message := c.noNodesAvailable(filtered)
	if messages := c.postFilterMessages(resolvable); len(messages) > 0 {
		message += " " + strings.Join(messages, ", ")
	}
	return message
}

func (c *cycle) noNodesAvailable(why string) string {
	if why == "" {
		return fmt.Sprintf("0/%d nodes are available:", c.cache.present.count())
	}
	return fmt.Sprintf("0/%d nodes are available: %s.", c.cache.present.count(), why)
}

// summarizeFilterStatuses counts the nodes by why they were rejected. It also
// returns the nodes on which preemption might help.
func (c *cycle) summarizeFilterStatuses() (string, []alikeNodes) {
	if c.preFilterStatus != nil {
		return c.preFilterStatus.message, nil
	}
	counts := histogram{}
	var resolvable []alikeNodes
	for _, part := range c.rejectedAlike() {
		if !part.intersects(c.candidates) {
			continue
		}
		failed, reasons := c.runFiltersWithNominatedPods(part.example, true)
		if failed != nil {
			c.unschedulablePlugins = helper.AppendUnique(c.unschedulablePlugins, failed.plugin)
		}
		counts.add(reasons, part.count())
		if !isUnresolvable(reasons) {
			resolvable = append(resolvable, part)
		}
	}
	if c.rules.CountsNarrowedNodes {
		message := fmt.Sprintf("node(s) didn't satisfy plugin(s) [%s]", pluginNodeAffinity)
		counts[message] = c.cache.present.count() - c.candidates.count()
	}
	return counts.String(), resolvable
}

func (c *cycle) postFilterMessages(resolvable []alikeNodes) []string {
	var messages []string
	if c.rules.DynamicResources && c.profile.hasDynamicResources {
		if c.preFilterStatus != nil && c.preFilterStatus.plugin != pluginDynamic {
			// The plugin's PreFilter never ran, so its PostFilter fails to read the cycle state.
			return []string{"not found"}
		}
		if c.rules.MentionsClaims && c.deviceFilter != nil {
			messages = append(messages, "still not schedulable")
		} else if c.rules.MentionsClaims {
			messages = append(messages, "no new claims to deallocate")
		}
	}
	if c.profile.hasPreemption {
		messages = append(messages, "preemption: "+c.whyNoPreemption(resolvable))
	}
	return messages
}

func (c *cycle) whyNoPreemption(resolvable []alikeNodes) string {
	if reason := c.whyNotEligibleToPreempt(); reason != "" {
		return reason
	}
	const notHelpful = "Preemption is not helpful for scheduling"
	counts := histogram{notHelpful: c.cache.present.count()}
	for _, part := range resolvable {
		nodes := part.count()
		counts[notHelpful] -= nodes
		if victims := c.potentialVictims(part.example); len(victims) > 0 {
			counts.add(c.statusesWithout(part.example, victims), nodes)
		} else {
			counts["No preemption victims found for incoming pod"] += nodes
		}
	}
	return c.noNodesAvailable(counts.String())
}
