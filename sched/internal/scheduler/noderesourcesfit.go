package scheduler

import (
	"fmt"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/helper"
)

type resourceFilter struct {
	*cycle
	requests cluster.Resources
	served   []servedResource
}

func preFilterResources(c *cycle) filter {
	requests := c.pod.Spec.Requests
	if len(requests.Extended) > 0 {
		ignored := func(a cluster.Amount) bool { return c.profile.ignores(a.Name) }
		requests.Extended = slices.DeleteFunc(slices.Clone(requests.Extended), ignored)
	}
	c.resourceFilter = &resourceFilter{cycle: c, requests: requests, served: c.servedResources()}
	return c.resourceFilter
}

// needs leaves out the requests, which are part of every pod's needs.
func (f *resourceFilter) needs() (string, bool) { return "", len(f.served) == 0 }

// leavesToDevices reports whether it is for DynamicResources to find a resource on a node.
func (f *resourceFilter) leavesToDevices(name corev1.ResourceName, n *nodeInfo) bool {
	return slices.ContainsFunc(f.served, func(r servedResource) bool { return r.Name == name && r.needsDevicesOn(n) })
}

func (p *profile) ignores(name corev1.ResourceName) bool {
	group, _, extended := strings.Cut(string(name), "/")
	if !extended {
		return false
	}
	return slices.Contains(p.fit.IgnoredResources, string(name)) || slices.Contains(p.fit.IgnoredResourceGroups, group)
}

// isInsufficient reports whether a node has too little of a resource. A resource
// that the pod does not request is never insufficient, even on an overcommitted node.
func isInsufficient(wanted, allocatable, requested int64) bool {
	return wanted > 0 && wanted > allocatable-requested
}

func (f *resourceFilter) fits(n *nodeInfo) bool {
	requests := &f.requests
	if !n.belowPodLimit ||
		isInsufficient(requests.MilliCPU, n.allocatable.MilliCPU, n.requested.MilliCPU) ||
		isInsufficient(requests.Memory, n.allocatable.Memory, n.requested.Memory) {
		return false
	}
	if requests.EphemeralStorage == 0 && len(requests.Extended) == 0 {
		return true
	}
	has, used := &n.Allocatable, &n.Requested
	if isInsufficient(requests.EphemeralStorage, has.EphemeralStorage, used.EphemeralStorage) {
		return false
	}
	for _, want := range requests.Extended {
		if isInsufficient(want.Value, has.Get(want.Name), used.Get(want.Name)) && !f.leavesToDevices(want.Name, n) {
			return false
		}
	}
	return true
}

func (f *resourceFilter) statuses(n *nodeInfo) []status {
	var statuses []status
	for _, want := range f.requests.Amounts() {
		has := n.Allocatable.Get(want.Name)
		used := n.allRequested().Get(want.Name)
		if !isInsufficient(want.Value, has, used) || f.leavesToDevices(want.Name, n) {
			continue
		}
		at := len(statuses)
		if helper.IsExtendedResource(want.Name) { // a lack of GPUs matters more than the CPU that goes with them
			at = 0
		}
		statuses = slices.Insert(statuses, at, f.insufficientStatus(n, want, max(0, has-used)))
	}
	return statuses
}

func (f *resourceFilter) insufficientStatus(n *nodeInfo, want cluster.Amount, free int64) status {
	allocatable := n.Allocatable.Get(want.Name)
	if want.Name == corev1.ResourcePods {
		return status{
			message:              "Too many pods",
			distance:             distanceResources,
			brief:                "pod slots",
			insufficientResource: want.Name,
			detail:               func() string { return fmt.Sprintf("has all its %d pod slots taken", allocatable) },
		}
	}
	s := status{
		message:              "Insufficient " + string(want.Name),
		unresolvable:         f.rules.OversizeIsUnresolvable && want.Value > allocatable,
		distance:             distanceResources + missingShare(want.Value, free),
		brief:                string(want.Name),
		insufficientResource: want.Name,
		detail: func() string {
			return fmt.Sprintf("has %s free of the %s %s it needs",
				describeAmount(want.Name, free), describeAmount(want.Name, want.Value), resourceNoun(want.Name))
		},
	}
	// A node without any of a device is much further from fitting than one whose devices are taken.
	if helper.IsExtendedResource(want.Name) && allocatable == 0 {
		if installed := n.Status.Capacity[want.Name]; !installed.IsZero() {
			s.detail = func() string { return "has no device plugin that offers its " + string(want.Name) }
			return s
		}
		s.distance = distanceDevice
		s.detail = func() string { return "has no " + string(want.Name) }
		s.requiredLocation = func() string { return "it must run on a node with " + string(want.Name) }
	}
	return s
}

func resourceNoun(name corev1.ResourceName) string {
	if name == corev1.ResourceCPU {
		return "CPU"
	}
	return string(name)
}

// scoredResource is one resource that a score looks at, prepared for one pod.
type scoredResource struct {
	name           corev1.ResourceName
	which          standardResource
	weight, wanted int64
	// devices, which may be nil, counts an extended resource that a DeviceClass serves.
	devices *deviceFilter
}

// standardResource saves the scoring loops from comparing resource names.
type standardResource uint8

const (
	otherResource standardResource = iota
	cpuResource
	memoryResource
)

// resourcesToScore prepares the configured resources, except extended ones that the pod does not request.
// The result is valid until the next call.
func (c *cycle) resourcesToScore(specs []configv1.ResourceSpec, requests cluster.Resources) []scoredResource {
	resources := c.scratch.resources[:0]
	for _, spec := range specs {
		name := corev1.ResourceName(spec.Name)
		r := scoredResource{name: name, weight: max(1, spec.Weight), wanted: requests.Get(name)}
		switch {
		case name == corev1.ResourceCPU:
			r.which = cpuResource
		case name == corev1.ResourceMemory:
			r.which = memoryResource
		case name != corev1.ResourceEphemeralStorage && r.wanted == 0:
			continue
		default:
			r.devices = c.deviceFilter
		}
		resources = append(resources, r)
	}
	c.scratch.resources = resources
	return resources
}

// allocatableAndRequested returns a node's allocatable amount, and its requested
// amount with the pod's added. Requested CPU and memory come from nodeRequested.
func (r *scoredResource) allocatableAndRequested(n *nodeInfo, nodeRequested cluster.Sample) (int64, int64) {
	switch r.which {
	case cpuResource:
		return n.allocatable.MilliCPU, nodeRequested.MilliCPU + r.wanted
	case memoryResource:
		return n.allocatable.Memory, nodeRequested.Memory + r.wanted
	default:
		if count := r.devices.countServing(r.name, n); count.total() > 0 {
			return int64(count.total()), int64(count.Taken) + r.wanted
		}
		return n.Allocatable.Get(r.name), n.Requested.Get(r.name) + r.wanted
	}
}

func scoreResources(c *cycle, nodes []*nodeInfo, scores []int64) bool {
	strategy := c.profile.fit.ScoringStrategy
	requests := requestsForScoring(c.pod.Spec)
	resources := c.resourcesToScore(strategy.Resources, requests)
	scoreOf := leastAllocated
	if strategy.Type == configv1.MostAllocated {
		scoreOf = mostAllocated
	}
	byRatio := strategy.Type == configv1.RequestedToCapacityRatio
	byLeastAllocated := !byRatio && strategy.Type != configv1.MostAllocated
	fastPath := byLeastAllocated && isCPUAndMemory(resources) && resources[0].weight == resources[1].weight
	for i, n := range nodes {
		used := n.nonZeroRequested
		if !c.rules.ScoresSidecars {
			used.MilliCPU -= n.Overlooked.MilliCPU
			used.Memory -= n.Overlooked.Memory
		}
		has := n.allocatable
		switch {
		case fastPath && has.MilliCPU > 0 && has.Memory > 0:
			// The same as meanScore, unrolled for speed.
			cpu := leastAllocated(has.MilliCPU, min(has.MilliCPU, used.MilliCPU+requests.MilliCPU))
			memory := leastAllocated(has.Memory, min(has.Memory, used.Memory+requests.Memory))
			scores[i] = (cpu + memory) / 2
		case byRatio:
			scores[i] = scoreByRatio(n, used, resources, strategy.RequestedToCapacityRatio.Shape)
		default:
			scores[i] = meanScore(n, used, resources, scoreOf)
		}
	}
	return true
}

// requestsForScoring returns the incoming pod's requests as upstream scores them:
// with defaults for missing CPU and memory, and without pod-level resources.
func requestsForScoring(spec *cluster.PodSpec) cluster.Resources {
	nonZero := spec.Scored
	if spec.Resources != nil {
		containersOnly := spec.PodSpec
		containersOnly.Resources = nil
		nonZero = cluster.NewPodSpec(&containersOnly).Scored
	}
	requests := spec.Requests
	requests.MilliCPU = nonZero.MilliCPU
	requests.Memory = nonZero.Memory
	return requests
}

func isCPUAndMemory(resources []scoredResource) bool {
	return len(resources) == 2 && resources[0].which == cpuResource && resources[1].which == memoryResource
}

// meanScore returns the weighted mean of the resources' scores.
func meanScore(
	n *nodeInfo, nodeRequested cluster.Sample, resources []scoredResource,
	scoreOf func(allocatable, requested int64) int64,
) int64 {
	var sum, weights int64
	for i := range resources {
		allocatable, requested := resources[i].allocatableAndRequested(n, nodeRequested)
		if allocatable > 0 {
			sum += resources[i].weight * scoreOf(allocatable, min(requested, allocatable))
			weights += resources[i].weight
		}
	}
	return sum / max(1, weights)
}

func leastAllocated(allocatable, requested int64) int64 {
	return (allocatable - requested) * maxScore / allocatable
}

func mostAllocated(allocatable, requested int64) int64 { return requested * maxScore / allocatable }

// scoreByRatio differs from the other strategies: it leaves out the resources
// that score zero, and rounds.
func scoreByRatio(
	n *nodeInfo, nodeRequested cluster.Sample, resources []scoredResource, shape []configv1.UtilizationShapePoint,
) int64 {
	var sum, weights int64
	for i := range resources {
		allocatable, requested := resources[i].allocatableAndRequested(n, nodeRequested)
		if allocatable > 0 {
			if score := interpolate(shape, mostAllocated(allocatable, min(requested, allocatable))); score > 0 {
				sum += resources[i].weight * score
				weights += resources[i].weight
			}
		}
	}
	return int64(math.Round(float64(sum) / float64(max(1, weights))))
}

// interpolate returns the score at a utilization, on the line through a shape's
// points. It scales the points' scores from 0-10 to 0-100.
func interpolate(shape []configv1.UtilizationShapePoint, utilization int64) int64 {
	const scale = maxScore / 10
	for i, point := range shape {
		x, y := int64(point.Utilization), scale*int64(point.Score)
		if utilization > x {
			continue
		}
		if i == 0 {
			return y
		}
		fromX, fromY := int64(shape[i-1].Utilization), scale*int64(shape[i-1].Score)
		return fromY + (y-fromY)*(utilization-fromX)/(x-fromX)
	}
	return scale * int64(shape[len(shape)-1].Score)
}
