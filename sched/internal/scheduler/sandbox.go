package scheduler

import (
	"slices"

	resourcev1 "k8s.io/api/resource/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/release"
)

// Sandbox is a Scheduler with its own copy of a cluster, from which pods can be taken and put back.
type Sandbox struct {
	*Scheduler
	builder *cluster.Builder
	// claims holds the ResourceClaims of each pod that has been taken, as they were.
	claims map[placement][]*resourcev1.ResourceClaim
}

type placement struct {
	pod  cluster.Key
	node string
}

func placementOf(pod *cluster.Pod) placement { return placement{pod: pod.Key(), node: pod.NodeName} }

// NewSandbox returns a sandbox that starts as a copy of a snapshot.
func NewSandbox(snapshot *cluster.Snapshot, rules release.Rules, config *Config) *Sandbox {
	builder := snapshot.Fork()
	return &Sandbox{
		Scheduler: New(&builder.Snapshot, rules, config),
		builder:   builder,
		claims:    map[placement][]*resourcev1.ResourceClaim{},
	}
}

// RemovePod takes away a pod that is in the sandbox, and frees the devices that only it has.
func (s *Sandbox) RemovePod(pod *cluster.Pod) {
	s.builder.Delete(cluster.RefOf(pod))
	s.podChanged(pod, nil)
	for _, claim := range cluster.ResourceClaimsOf(s.cluster, pod) {
		if slices.Contains(claim.Status.ReservedFor, helper.ConsumerOf(pod)) {
			s.claims[placementOf(pod)] = append(s.claims[placementOf(pod)], claim)
			s.Put(helper.Released(claim, pod))
		}
	}
}

// AddPod adds a pod that is not in the sandbox. Back on its node, it has its devices again.
func (s *Sandbox) AddPod(pod *cluster.Pod) {
	s.builder.Put(pod)
	s.podChanged(nil, pod)
	for _, claim := range s.claims[placementOf(pod)] {
		s.Put(claim)
	}
	delete(s.claims, placementOf(pod))
}

// Bind puts a pod that waits in the sandbox on a node, and allocates its devices there.
func (s *Sandbox) Bind(pod *cluster.Pod, node string) {
	bound := *pod
	bound.NodeName = node
	delete(s.claims, placementOf(&bound))
	s.allocate(pod, node)
	s.builder.Put(&bound)
	s.podChanged(pod, &bound)
}

func (s *Sandbox) allocate(pod *cluster.Pod, node string) {
	if len(pod.Spec.ResourceClaims)+len(pod.Spec.Requests.Extended) == 0 {
		return
	}
	c := s.newCycle(pod)
	if c.deviceFilter == nil {
		return
	}
	set, answer := c.deviceFilter.allocationOn(c.cache.byName(node))
	for i := range answer.results {
		claim := helper.Reserved(set.claims[i], pod)
		claim.Status.Allocation = &answer.results[i]
		if claim.Name == unwrittenClaimName {
			claim.Name += pod.Name
		}
		s.Put(claim)
	}
}

// State returns the sandbox's cluster as it is now.
func (s *Sandbox) State() *cluster.Snapshot { return &s.builder.Snapshot }

// Put adds or replaces an object other than a pod.
func (s *Sandbox) Put(object cluster.Object) {
	before := s.builder.Put(object)
	s.handles = nil
	if kind := cluster.RefOf(object).Kind; cluster.IsDeviceKind(kind) {
		s.deviceObjectChanged(kind, before, object)
	}
	if kind := cluster.RefOf(object).Kind; kind == cluster.KindNode || kind == cluster.KindCSINode {
		s.markStale(object.GetName())
	}
}

// RemoveNode takes away a node, if it is there, with its pods, its CSINode and its ResourceSlices.
func (s *Sandbox) RemoveNode(name string) {
	node := s.State().Node(name)
	if node == nil {
		return
	}
	s.markStale(name)
	for _, pod := range node.Pods {
		s.RemovePod(pod)
	}
	s.builder.Delete(cluster.RefOf(node))
	s.builder.Delete(cluster.NewRef(cluster.KindCSINode, "", name))
	for _, slice := range helper.SlicesOwnedBy(s.State(), name) {
		s.deviceObjectChanged(cluster.KindResourceSlice, s.builder.Delete(cluster.RefOf(slice)), nil)
	}
}
