package verdict

import (
	"cmp"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/apiserver/webhook"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/engine/history"
)

// PodOutcome is what became of a pod and its replacements. Its Current pod is nil if none was ever created.
type PodOutcome struct {
	history.PodHistory
	// Message is Kubernetes' word, and Reason ours, on why Current does not run or does not go.
	Message, Reason string
	// HeldBySpread is set if topology spread constraints keep Current off some node.
	HeldBySpread bool
	// ScaleUpRefusal is set if the cluster has an autoscaler, which adds no node for Current.
	ScaleUpRefusal *event.ScaleUpRefused

	// waitsFor names the cordoned nodes that would take Current, if its own rules keep it off all the others.
	waitsFor []string
	// block is what keeps a step from removing the pod.
	block *Block
	// failedCreate is set if a replacement was never created.
	failedCreate *event.FailedCreate
	// returnedAfter is the first eviction after which a replacement lands on the node that is being drained.
	returnedAfter *history.Termination
	// neverReady is set if a Ready pod is replaced by one that will not be.
	neverReady bool
	// runsOnce is set if a custom controller made the pod to run once, and so may not replace it.
	runsOnce bool
	// inEvictionLoop is set if its replacements would be removed again and again.
	inEvictionLoop bool
	// onFailedNode is set if Current stays on a node that has failed.
	onFailedNode bool
}

// IsNewlyPending reports whether the plan leaves a pod without a node that had one, or that it asked for.
func (p *PodOutcome) IsNewlyPending() bool {
	pending := p.Current != nil && !p.Gone && p.Current.NodeName == "" && p.Current.Active()
	wasPending := p.AlreadyDue || (p.Original != nil && p.Original.NodeName == "")
	return pending && !wasPending && p.UnknownReason == ""
}

// podObserver adds to the pods' histories what only a verdict needs.
type podObserver struct {
	seen
	byHistory     map[*history.PodHistory]*PodOutcome
	failedCreates []event.FailedCreate
	// failedNodes holds the nodes that the plan has failed, each with why its pods are not evicted, if that is so.
	failedNodes map[string]string
}

func newPodObserver(s seen) *podObserver {
	return &podObserver{
		seen:        s,
		byHistory:   make(map[*history.PodHistory]*PodOutcome, cluster.TypicalPodsPerNode),
		failedNodes: map[string]string{},
	}
}

// of returns the outcome so far of a pod's history. For a pod that has been replaced it returns one that is not kept.
func (o *podObserver) of(pod *cluster.Pod) *PodOutcome {
	if h := o.histories.Of(pod.Key()); h != nil {
		return o.ofHistory(h)
	}
	return &PodOutcome{}
}

func (o *podObserver) ofHistory(h *history.PodHistory) *PodOutcome {
	if o.byHistory[h] == nil {
		o.byHistory[h] = &PodOutcome{}
	}
	return o.byHistory[h]
}

func (p *PodOutcome) explain(message, reason string) { p.Message, p.Reason = message, reason }

func (o *podObserver) observe(happened event.Event) {
	switch e := happened.(type) {
	case event.PodCreated:
		o.of(e.Pod).explain("", "")
		o.of(e.Pod).neverReady = false
		o.checkReturn(e.Pod)
	case event.Scheduled:
		o.checkReturn(e.Pod)
	case event.StillPending:
		if e.BindError != nil {
			e.Reason = "its binding is refused: " + describeRefusal(e.BindError)
		}
		o.of(e.Pod).explain(e.Message, e.Reason)
		o.of(e.Pod).HeldBySpread = e.HeldBySpread
		o.of(e.Pod).waitsFor = e.WaitsFor
	case event.ScaleUpRefused:
		o.of(e.Pod).ScaleUpRefusal = &e
		o.of(e.Pod).Reason += "; " + e.Autoscaler + " adds no node, as " + e.Reason
	case event.KubeletRejected:
		o.of(e.Pod).Reason = "the kubelet rejects it: " + e.Reason
	case event.FailedStart:
		o.of(e.Pod).explain(e.Message, describeFailedStart(e))
	case event.PodStarted:
		o.of(e.Pod).explain("", "")
	case event.NeverReady:
		o.checkNeverReady(e)
	case event.EvictionLoop:
		o.of(e.Pod).inEvictionLoop = true
	case event.ReplacementAssumed:
		_, builtIn := e.Pod.Owner.WorkloadKind()
		if !builtIn && !e.KnownOperator && e.Pod.Spec.RestartPolicy == corev1.RestartPolicyNever {
			o.of(e.Pod).runsOnce = true
		}
	case event.JobFailed:
		for _, h := range o.histories.Missing(event.Replica{Workload: e.Job}) {
			o.ofHistory(h).Reason = describeJobFailure(e)
		}
		for _, pod := range e.Stopped {
			o.of(pod).Reason = "its Job has failed, after losing another pod"
		}
	case event.FailedCreate:
		o.failedCreates = append(o.failedCreates, e)
	case event.DrainRefused:
		o.addBlock(refusalBlock(e), e.Pods...)
	case event.RemovalBlocked:
		o.addBlock(o.removalBlock(e), e.Pod)
	case event.NodeFailed:
		o.failedNodes[e.Node.Name] = ""
	case event.NodeReturned:
		delete(o.failedNodes, e.Node)
	case event.EvictionsSuspended:
		o.failedNodes[e.Node] = describeSuspension(e)
	}
}

// checkReturn notices a replacement on the cordoned node from which its predecessor was evicted.
func (o *podObserver) checkReturn(pod *cluster.Pod) {
	last := o.histories.Of(pod.Key()).LastTermination
	if last == nil || last.Cause != event.Evicted || last.Node != pod.NodeName {
		return
	}
	if node := o.view.State().Node(pod.NodeName); node != nil && node.Spec.Unschedulable {
		o.of(pod).returnedAfter = cmp.Or(o.of(pod).returnedAfter, last)
	}
}

// checkNeverReady passes over the replacement of a pod that was not Ready either.
func (o *podObserver) checkNeverReady(e event.NeverReady) {
	h := o.histories.Of(e.Pod.Key())
	if h.Original == nil || !h.Original.Ready {
		return
	}
	state := "is not getting Ready"
	if e.Precedent.Trouble != "" {
		state = "has the status " + e.Precedent.Trouble
	}
	outcome := o.ofHistory(h)
	outcome.neverReady = true
	outcome.Reason = fmt.Sprintf("its replacement gets the same template as %s, which %s", e.Precedent.Name, state)
}

// describeRefusal words an error of the API server's.
func describeRefusal(err error) string {
	if failed, isWebhook := errors.AsType[*webhook.CallError](err); isWebhook {
		return failed.Reason()
	}
	return err.Error()
}

func describeFailedStart(e event.FailedStart) string {
	node := e.Pod.NodeName
	switch e.Reason {
	case event.PVCUnbound:
		return "its claim " + e.PVC + " has no volume; " +
			"a pod that names its node skips the scheduler, which would have bound one"
	case event.DriverMissing:
		return fmt.Sprintf("it lands on %s, which does not run its volume's driver %s", node, e.Driver)
	case event.ClaimUnallocated:
		return "its claim " + e.Claim + " has no devices; " +
			"a pod that names its node skips the scheduler, which would have allocated them"
	case event.MultiAttach:
		const format = "it lands on %s, but %s still uses its ReadWriteOnce volume on %s"
		return fmt.Sprintf(format, node, e.OtherPod.Name, e.OtherPod.NodeName)
	default:
		return "its node " + node + " does not answer"
	}
}

func describeJobFailure(e event.JobFailed) string {
	switch e.Reason {
	case event.PodFailurePolicy:
		return "its Job's podFailurePolicy fails the Job"
	case event.FailedIndexes:
		return "its Job has a backoffLimitPerIndex of 0, so its index fails"
	default:
		return fmt.Sprintf("that counts as a failure, and takes its Job past its backoffLimit of %d", e.BackoffLimit)
	}
}

func describeSuspension(e event.EvictionsSuspended) string {
	if e.WholeCluster {
		return "with every node down, Kubernetes evicts nothing"
	}
	return "with most of a small zone down, Kubernetes stops evicting there"
}
