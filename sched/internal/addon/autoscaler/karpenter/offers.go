package karpenter

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/addon/autoscaler"
	"github.com/foredrain/foredrain/sched/internal/helper"
	"github.com/foredrain/foredrain/sched/internal/instancetype"
)

// maxCombinations bounds the ways to fill in the labels that a pool leaves open, for one size and zone.
const maxCombinations = 32

// defaultValues are what a label can be if the pool says nothing else.
var defaultValues = map[string][]string{
	capacityTypeLabel:      {"on-demand", "spot"},
	corev1.LabelArchStable: {"amd64", "arm64"},
	corev1.LabelOSStable:   {"linux"},
}

// cloudLabels are prefixes of the labels that a cloud gives all of a pool's nodes. DaemonSets select by them.
var cloudLabels = []string{helper.ComputeTypeLabel, "kubernetes.azure.com/", "karpenter.k8s.aws/ec2nodeclass"}

// offerer lists the nodes that a pool can launch. They follow its present template, whatever its old nodes have.
type offerer struct {
	*Karpenter
	group        *group
	requirements requirements
	// members is nil until it is needed. It has one of the pool's nodes for each instance type, and any for "".
	members map[string]*cluster.Node
	// cache holds the offers for each of the wishes so far.
	cache map[string][]*autoscaler.Offer
}

// wishes is what a pod can change about the offers. Karpenter fills in an open label as the pod asks.
type wishes struct {
	labels  requirements
	devices []cluster.Amount
}

func (k *Karpenter) newOfferer(g *group, required requirements) *offerer {
	o := &offerer{Karpenter: k, group: g, requirements: slices.Clone(required), cache: map[string][]*autoscaler.Offer{}}
	fixed := g.pool.Spec.Template.Metadata.Labels
	for _, key := range slices.Sorted(maps.Keys(fixed)) {
		o.requirements = append(o.requirements, labelIs(key, fixed[key]))
	}
	return o
}

func labelIs(key, value string) corev1.NodeSelectorRequirement {
	return corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}
}

func (o *offerer) wishesOf(pod *cluster.Pod) wishes {
	var asked requirements
	for _, key := range slices.Sorted(maps.Keys(pod.Spec.NodeSelector)) {
		asked = append(asked, labelIs(key, pod.Spec.NodeSelector[key]))
	}
	if required := helper.RequiredNodesOf(pod.Spec); required != nil {
		for _, term := range required.NodeSelectorTerms {
			asked = append(asked, term.MatchExpressions...)
		}
	}
	own := o.requirements.keys()
	matters := func(r corev1.NodeSelectorRequirement) bool {
		return slices.Contains(own, r.Key) || instancetype.IsTypeLabel(r.Key)
	}
	return wishes{labels: helper.Filter(asked, matters), devices: pod.Spec.Requests.Extended}
}

func (o *offerer) offers(pod *cluster.Pod) []*autoscaler.Offer {
	wanted := o.wishesOf(pod)
	key := fmt.Sprint(wanted)
	if offers, ok := o.cache[key]; ok {
		return offers
	}
	o.findMembers()
	var known, madeUp []*autoscaler.Offer
	for _, size := range o.sizes {
		if member := o.members[size.Name]; member != nil { // the pool's own kubelet settings and disk
			own := instancetype.OfNode(member)
			size.Capacity, size.Allocatable = own.Capacity, own.Allocatable
			size.Labels = labels.Merge(size.Labels, own.Labels)
		}
		known = append(known, o.offersOf(size, wanted)...)
	}
	for _, size := range o.madeUpSizes(wanted, len(known) > 0) {
		madeUp = append(madeUp, o.offersOf(size, wanted)...)
	}
	sortByCost(known)
	sortByCost(madeUp)
	o.cache[key] = append(known, madeUp...)
	return o.cache[key]
}

func (o *offerer) findMembers() {
	if o.members != nil {
		return
	}
	o.members = map[string]*cluster.Node{}
	for node := range o.initial.Nodes().All() {
		if o.group.pool.owns(node) && node.Allocatable.MilliCPU > 0 {
			size := instancetype.NameOf(node)
			o.members[size] = cmp.Or(o.members[size], node)
			o.members[""] = cmp.Or(o.members[""], node)
		}
	}
}

// madeUpSizes stands in for the instance types that the pool may launch, and that neither a node nor the user shows.
func (o *offerer) madeUpSizes(wanted wishes, anyKnown bool) (sizes instancetype.Catalog) {
	const key = corev1.LabelInstanceTypeStable
	names, pinned := helper.ValuesRequired(o.requirements, key)
	if !pinned && (!o.sizesListed || !anyKnown) {
		names = append(wanted.labels.examples(key), "")
	}
	for _, name := range names {
		if !slices.ContainsFunc(o.sizes, func(size instancetype.Type) bool { return size.Name == name }) {
			sizes = append(sizes, o.sizes.MakeUp(name, wanted.devices)...)
		}
	}
	return sizes
}

// sortByCost goes by size unless every price is known.
func sortByCost(offers []*autoscaler.Offer) {
	cost := func(offer *autoscaler.Offer) float64 { return offer.Price }
	if slices.ContainsFunc(offers, func(offer *autoscaler.Offer) bool { return offer.Price == 0 }) {
		cost = func(offer *autoscaler.Offer) float64 { return instancetype.RelativeCost(offer.Node) }
	}
	slices.SortStableFunc(offers, func(a, b *autoscaler.Offer) int { return cmp.Compare(cost(a), cost(b)) })
}

func (o *offerer) offersOf(size instancetype.Type, wanted wishes) (offers []*autoscaler.Offer) {
	for key, value := range size.Labels {
		if !o.requirements.allows(key, value) {
			return nil
		}
	}
	for _, zone := range o.zonesFor(size) {
		given := labels.Merge(o.poolLabels(), labels.Merge(o.zones.labelsIn(zone), size.Labels))
		for _, all := range o.fillOpenLabels(given, size, wanted) {
			price, available := size.PriceWith(all)
			if available && o.requirements.matches(all) {
				offer := o.newOffer(size, all)
				offer.Price = price
				offers = append(offers, offer)
			}
		}
	}
	return offers
}

func (o *offerer) poolLabels() map[string]string {
	given := map[string]string{
		corev1.LabelHostname:      autoscaler.Placeholder,
		helper.NodePoolLabel:      o.group.Name,
		initializedLabel:          "true",
		"karpenter.sh/registered": "true",
	}
	if member := o.members[""]; member != nil {
		for key, value := range member.Labels {
			if slices.ContainsFunc(cloudLabels, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
				given[key] = value
			}
		}
	}
	return labels.Merge(given, o.group.pool.Spec.Template.Metadata.Labels)
}

func (o *offerer) zonesFor(size instancetype.Type) []string {
	zones := helper.AppendUnique(slices.Clone(o.zones.names), o.requirements.examples(corev1.LabelTopologyZone)...)
	zones = helper.AppendUnique(zones, size.Zones()...)
	if len(zones) == 0 {
		return []string{""}
	}
	return zones
}

// fillOpenLabels returns the ways to complete a node's labels. It does not make up what a real size lacks.
func (o *offerer) fillOpenLabels(given map[string]string, size instancetype.Type, wanted wishes) []map[string]string {
	keys := []string{capacityTypeLabel, corev1.LabelArchStable, corev1.LabelOSStable}
	keys = helper.AppendUnique(keys, slices.Concat(o.requirements, wanted.labels).keys()...)
	combinations := []map[string]string{given}
	for _, key := range keys {
		_, isGiven := given[key]
		unknowable := instancetype.IsTypeLabel(key) && defaultValues[key] == nil && !size.MadeUp
		values := o.valuesFor(key, size, wanted)
		if isGiven || unknowable || len(values) == 0 {
			continue
		}
		var longer []map[string]string
		for _, combination := range combinations {
			for _, value := range values {
				longer = append(longer, helper.WithEntry(combination, key, value))
			}
		}
		combinations = longer[:min(len(longer), maxCombinations)]
	}
	return combinations
}

func (o *offerer) valuesFor(key string, size instancetype.Type, wanted wishes) []string {
	values := helper.AppendUnique(nil, wanted.labels.examples(key)...)
	if !slices.Contains(o.requirements.keys(), key) && !size.MadeUp {
		values = nil
	}
	values = helper.AppendUnique(values, defaultValues[key]...)
	values = helper.AppendUnique(values, o.requirements.examples(key)...)
	mustExist := func(r corev1.NodeSelectorRequirement) bool {
		return r.Key == key && r.Operator == corev1.NodeSelectorOpExists
	}
	if len(values) == 0 && slices.ContainsFunc(o.requirements, mustExist) {
		values = []string{"any"}
	}
	values = helper.Filter(values, func(value string) bool { return o.requirements.allows(key, value) })
	if key == corev1.LabelArchStable && !size.MadeUp { // a real size has only one
		return values[:min(1, len(values))]
	}
	return values
}

func (o *offerer) newOffer(size instancetype.Type, nodeLabels map[string]string) *autoscaler.Offer {
	like := cmp.Or(o.members[size.Name], o.members[""])
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name:       autoscaler.Placeholder,
			Labels:     withBetaLabels(nodeLabels),
			Finalizers: []string{finalizer},
		},
		Spec:   corev1.NodeSpec{Taints: o.group.pool.Spec.Template.Spec.Taints},
		Status: corev1.NodeStatus{Capacity: size.Capacity, Allocatable: size.Allocatable},
	}
	if like != nil {
		node.Status.NodeInfo = like.Status.NodeInfo
		node.Status.DeclaredFeatures = like.Status.DeclaredFeatures
	}
	location := maps.Clone(nodeLabels)
	maps.DeleteFunc(location, func(key, _ string) bool {
		return instancetype.IsTypeLabel(key) && defaultValues[key] == nil
	})
	offer := &autoscaler.Offer{
		Group:       &o.group.Group,
		Node:        cluster.NewNode(node),
		Like:        like,
		Location:    labels.Set(location).String(),
		Limits:      o.group.limits,
		SizeGuessed: size.Guessed && !size.MadeUp,
	}
	if size.MadeUp {
		offer.Doubt = "its size is a guess, as no known instance type will do; list the pool's with --instance-types"
	}
	zone := offer.Node.Zone()
	isNamed := slices.Contains(o.requirements.examples(corev1.LabelTopologyZone), zone)
	if zone != "" && !o.zones.proven[zone] && !isNamed {
		offer.Assumption = fmt.Sprintf("The NodePool %s can launch nodes in the zone %s.", o.group.Name, zone)
	}
	return offer
}

// withBetaLabels adds the old names that kubelets still set, and old manifests still select by.
func withBetaLabels(current map[string]string) map[string]string {
	all := maps.Clone(current)
	for stable, beta := range map[string]string{
		corev1.LabelArchStable:         "beta.kubernetes.io/arch",
		corev1.LabelOSStable:           "beta.kubernetes.io/os",
		corev1.LabelInstanceTypeStable: corev1.LabelInstanceType,
	} {
		if value, labelled := current[stable]; labelled {
			all[beta] = value
		}
	}
	return all
}
