package scheduler

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/dynamic-resource-allocation/structured"

	"github.com/foredrain/foredrain/internal/cluster"
)

type deviceFilter struct {
	*cycle
	devices *deviceCache
	// allocated are the pod's claims that already have their devices.
	allocated []allocatedClaim
	// unallocated are the others. Some nodes need one more, for extended.
	unallocated claimSet
	extended    []servedResource
	// unavailable holds the allocated claims that have ruled out some node.
	unavailable map[*resourcev1.ResourceClaim]bool
	// err is the first error that ends the scheduling cycle, whatever the other nodes offer.
	err error
}

type allocatedClaim struct {
	*resourcev1.ResourceClaim
	// nodes is nil if every node can reach the devices.
	nodes *nodeaffinity.LazyErrorNodeSelector
}

func (a allocatedClaim) isAvailableOn(n *nodeInfo) bool {
	if a.nodes == nil {
		return true
	}
	matches, _ := a.nodes.Match(n.Node.Node) // an invalid term matches nothing
	return matches
}

func preFilterDevices(c *cycle) filter {
	extended := c.servedResources()
	if !c.rules.DynamicResources || len(c.pod.Spec.ResourceClaims)+len(extended) == 0 {
		return nil
	}
	claims, missing := c.claimsOf(c.pod)
	if missing != nil {
		c.reject(missing.message, missing.detail)
		return nil
	}
	f := &deviceFilter{cycle: c, devices: c.devices(), extended: extended}
	var unallocated []*resourcev1.ResourceClaim
	for _, claim := range claims {
		switch result := claim.Status.Allocation; {
		case result == nil:
			f.checkClasses(claim)
			unallocated = append(unallocated, claim)
		case result.NodeSelector == nil:
			f.allocated = append(f.allocated, allocatedClaim{ResourceClaim: claim})
		default:
			nodes := nodeaffinity.NewLazyErrorNodeSelector(result.NodeSelector)
			f.allocated = append(f.allocated, allocatedClaim{ResourceClaim: claim, nodes: nodes})
		}
	}
	if c.preFilterStatus != nil {
		return nil
	}
	f.unallocated = newClaimSet(unallocated)
	c.deviceFilter = f
	return f
}

// missingClaim says why a pod cannot have one of its claims, in kube-scheduler's words and in ours.
type missingClaim struct{ message, detail string }

// claimsOf returns the claims that a pod's spec asks for. For one that has
// yet to be made from its template, it returns what that would give.
func (s *Scheduler) claimsOf(pod *cluster.Pod) ([]*resourcev1.ResourceClaim, *missingClaim) {
	var claims []*resourcev1.ResourceClaim
	for _, wanted := range cluster.ResourceClaims(pod) {
		claim := s.cluster.ResourceClaims().Get(pod.Namespace, wanted.Name)
		template := s.cluster.ResourceClaimTemplates().Get(pod.Namespace, wanted.Template)
		switch {
		case wanted.Name == "" && template == nil:
			return nil, &missingClaim{
				message: fmt.Sprintf("pod %q: ResourceClaim not created yet", pod.Key()),
				detail:  "its ResourceClaimTemplate " + wanted.Template + " does not exist",
			}
		case wanted.Name == "":
			metadata := metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name + "-" + wanted.Entry}
			claims = append(claims, &resourcev1.ResourceClaim{ObjectMeta: metadata, Spec: template.Spec.Spec})
		case claim == nil:
			return nil, &missingClaim{
				message: fmt.Sprintf("could not find ResourceClaim %q", pod.Namespace+"/"+wanted.Name),
				detail:  "its ResourceClaim " + wanted.Name + " does not exist",
			}
		case claim.DeletionTimestamp != nil:
			return nil, &missingClaim{
				message: fmt.Sprintf("resourceclaim %q is being deleted", claim.Name),
				detail:  "its ResourceClaim " + claim.Name + " is being deleted",
			}
		case !slices.Contains(claims, claim):
			claims = append(claims, claim)
		}
	}
	return claims, nil
}

// AwaitedClaim is the plugin's PreEnqueue. It says why a pod's claims keep it out of the queue, or returns "".
// The scheduler leaves no message on such a pod.
func (s *Scheduler) AwaitedClaim(pod *cluster.Pod) string {
	if _, missing := s.claimsOf(pod); missing != nil {
		return missing.detail
	}
	for _, wanted := range cluster.ResourceClaims(pod) {
		if wanted.Name == "" {
			return "no ResourceClaim has been made for it from the template " + wanted.Template
		}
	}
	return ""
}

func (f *deviceFilter) checkClasses(claim *resourcev1.ResourceClaim) {
	for _, request := range claim.Spec.Devices.Requests {
		for _, option := range cluster.DeviceOptions(request) {
			if _, err := f.devices.catalog.classes.Get(option.DeviceClassName); err != nil {
				detail := "it asks for the DeviceClass " + option.DeviceClassName + ", which does not exist"
				f.reject(fmt.Sprintf("request %s: %v", option.Name, err), detail)
			}
		}
	}
}

// allocationOn returns the claims that a node has to find devices for, and the allocator's answer.
func (f *deviceFilter) allocationOn(n *nodeInfo) (claimSet, *allocation) {
	set := f.unallocated
	if claim := f.extendedClaimOn(n); claim != nil {
		set = newClaimSet(append(slices.Clip(set.claims), claim))
	}
	if len(set.claims) == 0 {
		return set, &allocation{}
	}
	if errors.Is(f.err, errSearchTooLong) { // the other nodes are likely to take as long
		return set, &allocation{err: f.err}
	}
	return set, f.devices.allocate(set, n.Node.Node)
}

func (f *deviceFilter) fits(n *nodeInfo) bool {
	set, answer := f.allocationOn(n)
	if !errors.Is(answer.err, structured.ErrFailedAllocationOnNode) {
		f.err = cmp.Or(f.err, answer.err)
	}
	if answer.err != nil || len(answer.results) < len(set.claims) {
		return false
	}
	available := true
	for _, claim := range f.allocated {
		if claim.isAvailableOn(n) {
			continue
		}
		if f.unavailable == nil {
			f.unavailable = map[*resourcev1.ResourceClaim]bool{}
		}
		f.unavailable[claim.ResourceClaim] = true
		available = false
	}
	return available
}

// statuses are all unresolvable, as preemption frees no devices.
func (f *deviceFilter) statuses(n *nodeInfo) []status {
	var statuses []status
	set, answer := f.allocationOn(n)
	if answer.err != nil {
		statuses = append(statuses, status{
			message:      answer.err.Error(),
			unresolvable: true,
			distance:     distanceDevice,
			brief:        "devices",
			detail:       func() string { return "cannot allocate its devices: " + answer.err.Error() },
		})
	} else if len(answer.results) < len(set.claims) {
		statuses = append(statuses, f.shortageStatus(set, n))
	}
	for _, claim := range f.allocated {
		if !claim.isAvailableOn(n) {
			s := unavailableStatus(claim.ResourceClaim)
			s.unreported = len(statuses) > 0
			statuses = append(statuses, s)
		}
	}
	return statuses
}

// abortOnError ends the cycle if the allocator has failed, as it does on a selector that cannot be evaluated.
func (f *deviceFilter) abortOnError() (aborted bool) {
	if f == nil || f.err == nil {
		return false
	}
	message := fmt.Sprintf("running %q filter plugin: %v", pluginDynamic, f.err)
	f.reject(message, "the scheduler fails on its claim: "+f.err.Error())
	f.preFilterStatus.plugin = pluginDynamic
	f.aborted = true
	return true
}

// Inconclusive says why the attempt does not tell whether the pod fits, or returns "".
func (a Attempt) Inconclusive() string {
	if f := a.cycle.deviceFilter; f != nil && errors.Is(f.err, errSearchTooLong) {
		return errSearchTooLong.Error()
	}
	return ""
}

func preScoreDevices(c *cycle, p *partition) {
	if c.deviceFilter != nil {
		p.separate(p.all)
	}
}

// scoreDevices prefers the nodes that meet prioritized lists with their earlier options.
func scoreDevices(c *cycle, nodes []*nodeInfo, scores []int64) bool {
	f := c.deviceFilter
	if f == nil || !c.rules.ScoresDeviceOptions {
		return false
	}
	var settled int64
	for _, claim := range f.allocated {
		settled += optionScore(claim.ResourceClaim, claim.Status.Allocation)
	}
	for i, n := range nodes {
		scores[i] = settled
		set, answer := f.allocationOn(n)
		for j := range answer.results {
			scores[i] += optionScore(set.claims[j], &answer.results[j])
		}
	}
	scaleToMax(scores)
	return slices.Max(scores) > 0
}

func optionScore(claim *resourcev1.ResourceClaim, result *resourcev1.AllocationResult) (score int64) {
	for _, request := range claim.Spec.Devices.Requests {
		if request.Exactly != nil {
			continue
		}
		for _, option := range cluster.DeviceOptions(request) {
			isChosen := func(r resourcev1.DeviceRequestAllocationResult) bool { return r.Request == option.Name }
			if slices.ContainsFunc(result.Devices.Results, isChosen) {
				score += int64(resourcev1.FirstAvailableDeviceRequestMaxSize - option.Rank)
			}
		}
	}
	return score
}
