package scheduler

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/cluster"
)

// spreadConstraint is a topology spread constraint, with the number of matching pods in each domain.
type spreadConstraint struct {
	*corev1.TopologySpreadConstraint
	selector labels.Selector
	matches  *domainCounts
	// included are the nodes whose pods count.
	included nodeSet
}

// spreadConstraints returns the pod's constraints with one action. A pod without
// any constraints gets the profile's defaults.
func (c *cycle) spreadConstraints(action corev1.UnsatisfiableConstraintAction) []spreadConstraint {
	specs := c.pod.Spec.TopologySpreadConstraints
	useDefaults := len(specs) == 0
	if useDefaults {
		specs = c.profile.defaultSpread
	}
	var constraints []spreadConstraint
	for i := range specs {
		spec := &specs[i]
		if spec.WhenUnsatisfiable != action {
			continue
		}
		var selector labels.Selector
		switch {
		case !useDefaults:
			selector = c.ownSpreadSelector(i)
		case len(constraints) > 0:
			selector = constraints[0].selector // the defaults share a selector
		default:
			selector = c.defaultSelector()
			if selector.Empty() {
				return nil
			}
		}
		constraints = append(constraints, spreadConstraint{
			TopologySpreadConstraint: spec,
			selector:                 selector,
			matches:                  c.newDomainCounts(spec.TopologyKey),
		})
	}
	return constraints
}

func (c *cycle) ownSpreadSelector(index int) labels.Selector {
	matchLabels := labels.Set{}
	for _, key := range c.pod.Spec.TopologySpreadConstraints[index].MatchLabelKeys {
		if value, ok := c.pod.Labels.Lookup(key); ok {
			matchLabels[key] = value
		}
	}
	return andSelector(cluster.SpreadSelector(c.pod.Spec, index), matchLabels)
}

// defaultSelector combines the selectors of the pod's Services and its controller.
func (c *cycle) defaultSelector() labels.Selector {
	serviceLabels := labels.Set{}
	for service := range c.cluster.ServicesOf(c.pod) {
		maps.Copy(serviceLabels, service.Spec.Selector)
	}
	owner := c.cluster.Workload(c.pod.Namespace, c.pod.Owner)
	if owner == nil || owner.Kind == cluster.KindDaemonSet || owner.Kind == cluster.KindJob {
		return labels.SelectorFromValidatedSet(serviceLabels)
	}
	return andSelector(owner.Selector, serviceLabels)
}

func andSelector(selector labels.Selector, set labels.Set) labels.Selector {
	if len(set) == 0 {
		return selector
	}
	requirements, _ := labels.SelectorFromValidatedSet(set).Requirements()
	return selector.Add(requirements...)
}

// includedNodes applies a constraint's nodeAffinityPolicy and nodeTaintsPolicy to some nodes. By default,
// a node that the pod's affinity rules out is left out, but a tainted or cordoned one is not.
func (c *cycle) includedNodes(s *spreadConstraint, nodes nodeSet) nodeSet {
	honoursAffinity := s.NodeAffinityPolicy == nil || *s.NodeAffinityPolicy == corev1.NodeInclusionPolicyHonor
	honoursTaints := s.NodeTaintsPolicy != nil && *s.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor
	included := c.copyOf(nodes)
	for _, group := range c.matchGroups() {
		if (honoursAffinity && !group.key.selected) || (honoursTaints && group.key.blockingTaints != "") {
			included.removeAll(group.nodes)
		}
	}
	return included
}

func (c *cycle) nodesWithAllTopologyKeys(constraints []spreadConstraint) nodeSet {
	nodes := c.copyOf(c.cache.present)
	for i := range constraints {
		nodes.keepOnly(constraints[i].matches.labelled)
	}
	return nodes
}

// countMatches counts each constraint's matching pods on its included nodes.
func (c *cycle) countMatches(constraints []spreadConstraint) {
	var podCounts []podCount
	for i := range constraints {
		s := &constraints[i]
		if i == 0 || len(c.pod.Spec.TopologySpreadConstraints) > 0 { // the defaults share a selector
			podCounts = c.podCountsForSelector(s.selector)
		}
		for _, count := range podCounts {
			s.matches.addEach(c.intersection(count.nodes, s.included), count.pods)
		}
	}
}

// podCountsForSelector counts, by node, the pods that match a constraint's selector.
func (c *cycle) podCountsForSelector(selector labels.Selector) []podCount {
	if selector.Empty() {
		return nil
	}
	query := podQuery{namespace: c.pod.Namespace, selector: selector, skipTerminating: true}
	return c.countPods(query)
}

// spreadMessage is the scheduler's wording for the nodes that a constraint rules out.
const spreadMessage = "node(s) didn't match pod topology spread constraints"

type spreadFilter struct {
	*cycle
	constraints []spreadConstraint
	limits      []spreadLimit
}

// spreadLimit holds what is needed to compute the skew of a DoNotSchedule constraint.
type spreadLimit struct {
	// examples has a node of each eligible domain that could have the fewest matching pods,
	// even after one other domain has changed. It is nil if there are fewer domains than minDomains.
	examples []*nodeInfo
	// minDomain is the domain with the fewest matching pods, and minMatches is their number.
	minDomain  domain
	minMatches int32
	// selfMatch is 1 if the pod matches the constraint's selector.
	selfMatch int32
}

func preFilterSpread(c *cycle) filter {
	f := &spreadFilter{cycle: c, constraints: c.spreadConstraints(corev1.DoNotSchedule)}
	if len(f.constraints) == 0 {
		return nil
	}
	f.limits = make([]spreadLimit, len(f.constraints))
	withKeys := c.nodesWithAllTopologyKeys(f.constraints)
	for i := range f.constraints {
		f.constraints[i].included = c.includedNodes(&f.constraints[i], withKeys)
	}
	c.countMatches(f.constraints)
	for i := range f.constraints {
		s := &f.constraints[i]
		if s.matches.countDomains(s.included) >= int(max(1, ptr.Deref(s.MinDomains, 1))) {
			f.limits[i].examples = c.exampleNodes(s)
		}
		f.limits[i].selfMatch = int32(oneIf(s.selector.Matches(c.pod.Labels)))
		f.limits[i].updateMin(s, nil)
	}
	return f
}

// exampleNodes returns a node of each eligible domain, sorted by name. Where each node is a domain, two
// of each count are enough.
func (c *cycle) exampleNodes(s *spreadConstraint) (examples []*nodeInfo) {
	for _, members := range s.matches.members {
		if members.intersects(s.included) {
			examples = append(examples, c.cache.nth(c.intersection(members, s.included), 0))
		}
	}
	if s.matches.hasOneNodePerDomain() {
		p := c.newPartition(s.included)
		s.matches.split(p)
		for part := range p.alike {
			for position := range min(2, part.count()) {
				examples = append(examples, c.cache.nth(part.nodes, position))
			}
		}
	}
	slices.SortFunc(examples, compareNames)
	return examples
}

// updateMin finds the global minimum, which is 0 if there are fewer domains than minDomains.
// changed is the one node whose pods differ from the cluster's, or nil.
func (l *spreadLimit) updateMin(s *spreadConstraint, changed *nodeInfo) {
	if l.examples == nil {
		l.minDomain = noDomain
		return
	}
	byCount := func(a, b *nodeInfo) int { return int(s.matches.countAt(a) - s.matches.countAt(b)) }
	lowest := slices.MinFunc(l.examples, byCount)
	if changed != nil && byCount(changed, lowest) < 0 {
		lowest = changed
	}
	l.minDomain = s.matches.domains[lowest.index]
	l.minMatches = s.matches.countAt(lowest)
}

func (f *spreadFilter) updateWithPod(pod *cluster.Pod, n *nodeInfo, delta int32) {
	for i := range f.constraints {
		s := &f.constraints[i]
		if pod.Namespace == f.pod.Namespace && s.selector.Matches(pod.Labels) && s.included.has(n.index) {
			s.matches.add(n, delta)
			f.limits[i].updateMin(s, n)
		}
	}
}

func (f *spreadFilter) split(p *partition) {
	for i := range f.constraints {
		f.constraints[i].matches.split(p)
	}
}

func (f *spreadFilter) allows(i int, n *nodeInfo) bool {
	s, limit := &f.constraints[i], &f.limits[i]
	return s.matches.has(n) && s.matches.countAt(n)+limit.selfMatch-limit.minMatches <= s.MaxSkew
}

func (f *spreadFilter) fits(n *nodeInfo) bool {
	for i := range f.constraints {
		if !f.allows(i, n) {
			return false
		}
	}
	return true
}

func (f *spreadFilter) statuses(n *nodeInfo) []status {
	var statuses []status
	for i := range f.constraints {
		s, limit := &f.constraints[i], f.limits[i]
		switch {
		case !s.matches.has(n):
			statuses = append(statuses, status{
				message:      spreadMessage + " (missing required label)",
				unresolvable: true,
				unreported:   len(statuses) > 0,
				distance:     distanceLabels,
				brief:        "spread label",
				detail:       func() string { return "lacks the label " + s.TopologyKey + " that it spreads by" },
			})
		case !f.allows(i, n):
			here := s.matches.countAt(n) + limit.selfMatch
			statuses = append(statuses, status{
				message:    spreadMessage,
				unreported: len(statuses) > 0,
				distance:   distanceOtherPods,
				brief:      "spread",
				detail:     func() string { return limit.describeSkew(s, n, here) },
			})
		}
	}
	return statuses
}

func (l *spreadLimit) describeSkew(s *spreadConstraint, n *nodeInfo, here int32) string {
	minimum := fmt.Sprintf("0, as there are fewer than minDomains=%d", ptr.Deref(s.MinDomains, 1))
	if l.minDomain != noDomain {
		minimum = fmt.Sprintf("%d %s", l.minMatches, describePlace(s.TopologyKey, s.matches.values[l.minDomain]))
	}
	return fmt.Sprintf("would make it %s%s against %s, over a maxSkew of %d",
		pluralize(here, "pod"), describeDomain(s.TopologyKey, n), minimum, s.MaxSkew)
}
