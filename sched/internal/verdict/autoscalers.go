package verdict

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/lists"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/instancetype"
	"github.com/foredrain/foredrain/sched/report"
)

// addedNode is a node that an autoscaler has added.
type addedNode struct {
	event.NodeProvisioned
	// pods are those that have landed on it, other than DaemonSets'. longestWait is theirs.
	pods        []cluster.Key
	longestWait time.Duration
}

// autoscalerObserver follows the nodes that autoscalers add and remove.
type autoscalerObserver struct {
	seen
	byName map[string]*addedNode
	// pendingSince holds when each pod first found no node.
	pendingSince map[types.UID]time.Duration
}

func newAutoscalerObserver(s seen) *autoscalerObserver {
	return &autoscalerObserver{seen: s, byName: map[string]*addedNode{}, pendingSince: map[types.UID]time.Duration{}}
}

func (o *autoscalerObserver) observe(happened event.Event) {
	switch e := happened.(type) {
	case event.FailedScheduling:
		o.notePending(e.Pod)
	case event.SchedulingUnknown:
		o.notePending(e.Pod)
	case event.EvictionRefused:
		o.facts.waitedForPods = true
	case event.WaitEnded:
		o.facts.waitedForPods = o.facts.waitedForPods || !e.ForAll
	case event.NodeProvisioned:
		o.byName[e.Node.Name] = &addedNode{NodeProvisioned: e}
		o.facts.addedNodes = append(o.facts.addedNodes, o.byName[e.Node.Name])
	case event.Scheduled:
		o.scheduled(e.Pod)
	case event.ProtectionOverridden:
		const format = "%s deletes pods after %s, despite their PDB or annotation, " +
			"as the node's terminationGracePeriod ends"
		o.facts.addFinding(report.Finding{
			Level:   report.LevelRisky,
			Code:    report.CodeForced,
			Subject: o.histories.WorkloadOf(e.Pod).String(),
			Message: fmt.Sprintf(format, e.By, text.Age(e.After)) + ": " + e.Pod.Key().String(),
			Pods:    []string{e.Pod.Key().String()},
		})
	case event.FinalizerStalled:
		o.facts.addFinding(report.Finding{
			Level:   report.LevelUnsafe,
			Code:    report.CodeStuck,
			Subject: "Node " + e.Node,
			Message: fmt.Sprintf("%s is not drained or removed while %s has no Ready pod", e.Node, e.Controller),
		})
	case event.EmptyNodeKept:
		const format = "%s does not remove a node while the plan has it empty. To be sure, annotate the node with %s."
		o.facts.assume(fmt.Sprintf(format, e.Autoscaler, e.Annotation))
	case event.EmptyNodeRemoved:
		o.facts.emptiedNodes = append(o.facts.emptiedNodes, e)
	}
}

func (o *autoscalerObserver) notePending(pod *cluster.Pod) {
	if _, known := o.pendingSince[pod.UID]; !known {
		o.pendingSince[pod.UID] = o.view.Elapsed()
	}
}

func (o *autoscalerObserver) scheduled(pod *cluster.Pod) {
	node := o.byName[pod.NodeName]
	if node == nil || pod.Owner.Is(cluster.KindDaemonSet) {
		return
	}
	key := pod.Key()
	if h := o.histories.Of(key); h != nil && h.Original != nil {
		key = h.Original.Key()
	}
	node.pods = append(node.pods, key)
	if since, waited := o.pendingSince[pod.UID]; waited {
		node.longestWait = max(node.longestWait, o.view.Elapsed()-since)
	}
}

// judgeAddedNodes gives each autoscaler a note on its nodes. Those that pods need, and that may not come, are a risk.
func (j *judge) judgeAddedNodes() {
	for _, node := range j.addedNodes {
		j.report.AddedNodes = append(j.report.AddedNodes, report.AddedNode{
			Name:         node.Node.Name,
			Autoscaler:   node.Autoscaler,
			InstanceType: instancetype.NameOf(node.Node),
			Zone:         node.Node.Zone(),
			Doubt:        node.Doubt,
		})
		j.assume("The cloud has the machines, and the quota, for the nodes that " + node.Autoscaler + " adds.")
		if node.Assumption != "" {
			j.assume(node.Assumption)
		}
	}
	sameFinding := func(node *addedNode) [2]string { return [2]string{node.Autoscaler, node.Doubt} }
	for _, nodes := range lists.GroupBy(j.addedNodes, sameFinding) {
		j.judgeNodesOf(nodes[0].Autoscaler, nodes[0].Doubt, nodes)
	}
	j.noteEmptiedNodes()
}

func (j *judge) noteEmptiedNodes() {
	if len(j.emptiedNodes) == 0 {
		return
	}
	var names []string
	for _, removed := range j.emptiedNodes {
		names = append(names, removed.Node)
	}
	const format = "%s first has to remove the emptied %s, to make room under a limit"
	autoscaler := j.emptiedNodes[0].Autoscaler
	j.add(report.Finding{
		Level:   report.LevelNote,
		Code:    report.CodeAddsNodes,
		Subject: autoscaler,
		Message: fmt.Sprintf(format, autoscaler, text.List(names, 2)),
	})
}

func (j *judge) judgeNodesOf(autoscaler, doubt string, nodes []*addedNode) {
	finding := report.Finding{Level: report.LevelNote, Code: report.CodeAddsNodes, Subject: autoscaler}
	finding.Message = autoscaler + " adds " + describeNodes(nodes)
	var pods []cluster.Key
	var longestWait time.Duration
	for _, node := range nodes {
		pods = append(pods, node.pods...)
		longestWait = max(longestWait, node.longestWait)
	}
	if doubt != "" && len(pods) > 0 {
		finding.Code = report.CodeNeedsNodes
		finding.Message = fmt.Sprintf("needs %s from %s", describeNodes(nodes), autoscaler)
		// A workload that is down meanwhile has a finding of its own, so only a step can still depend on the node.
		if j.report.Judge != report.JudgeAvailability || j.waitedForPods {
			finding.Level = report.LevelRisky
		}
	}
	if longestWait > 0 {
		finding.Message += ", for which pods wait about " + text.Duration(longestWait)
	}
	if doubt != "" {
		finding.Message += "; " + doubt
	}
	for _, key := range slices.Compact(slices.SortedFunc(slices.Values(pods), cluster.Key.Compare)) {
		finding.Pods = append(finding.Pods, key.String())
		if index, listed := j.entries[key]; listed {
			raise(&j.report.Pods[index], finding.Level, "it needs a new node from "+autoscaler)
		}
	}
	j.add(finding)
}

// describeNodes says, for instance, "3 new nodes in the NodePool general (2 m5.large in a, 1 m5.large in b)".
func describeNodes(nodes []*addedNode) string {
	var parts []string
	for _, group := range lists.GroupBy(nodes, func(node *addedNode) string { return node.Group }) {
		part := text.Count(len(group), "new node")
		if group[0].Group != "" {
			part += " in " + group[0].Group + describeSizes(group)
		}
		parts = append(parts, part)
	}
	return text.List(parts, 3)
}

func describeSizes(nodes []*addedNode) string {
	sorts := lists.GroupBy(nodes, (*addedNode).sizeAndZone)
	if len(sorts) == 1 && nodes[0].sizeAndZone() == "" {
		return ""
	}
	if len(sorts) == 1 {
		return " (" + nodes[0].sizeAndZone() + ")"
	}
	parts := make([]string, len(sorts))
	for i, alike := range sorts {
		parts[i] = strings.TrimSpace(text.Number(len(alike)) + " " + alike[0].sizeAndZone())
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

func (n *addedNode) sizeAndZone() string {
	words := instancetype.NameOf(n.Node)
	if zone := n.Node.Zone(); zone != "" {
		words += " in " + zone
	}
	return strings.TrimSpace(words)
}
