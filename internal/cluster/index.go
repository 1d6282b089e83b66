package cluster

import (
	"iter"
	"slices"

	"github.com/cespare/xxhash/v2"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// One inverted index finds pods without a scan. A pod is indexed under several keys: one for each
// of its labels, its owner, each of its PVCs, and the labels that its affinity terms look for.
// The keys are hashes and can collide, so every query checks the pods that it finds.

type indexKey uint64

type indexEntry struct {
	key indexKey
	// nameHash orders the entries of one key, so that most comparisons need not read the pod.
	nameHash uint64
	pod      *Pod
}

func (a indexEntry) less(b indexEntry) bool {
	switch {
	case a.key != b.key:
		return a.key < b.key
	case a.nameHash != b.nameHash:
		return a.nameHash < b.nameHash
	case a.pod == nil || b.pod == nil: // a query's starting point
		return b.pod != nil
	default:
		return ComparePods(a.pod, b.pod) < 0
	}
}

func hashOf(parts ...string) uint64 {
	const oddMultiplier = 0x9e3779b97f4a7c15
	var hash uint64
	for _, part := range parts {
		hash = hash*oddMultiplier + xxhash.Sum64String(part)
	}
	return hash
}

func labelKey(namespace, label, value string) indexKey {
	return indexKey(hashOf("label", namespace, label, value))
}

func ownerKey(namespace string, owner Owner) indexKey {
	return indexKey(hashOf("owner", namespace, owner.Kind, owner.Name))
}

func pvcKey(pvc Key) indexKey { return indexKey(hashOf("claim", pvc.Namespace, pvc.Name)) }

// anyNamespace is the namespace in the key of a term that looks beyond its pod's own.
const anyNamespace = ""

// affinityKey indexes the pods with an affinity term that requires this label. For a term that
// requires no particular label, the label and value are empty.
func affinityKey(namespace, label, value string) indexKey {
	return indexKey(hashOf("seeks", namespace, label, value))
}

func indexKeysOf(pod *Pod) []indexKey {
	keys := make([]indexKey, 0, len(pod.Labels.Set)+len(pod.Spec.Terms)+1)
	for label, value := range pod.Labels.Set {
		keys = append(keys, labelKey(pod.Namespace, label, value))
	}
	if !pod.Owner.IsZero() {
		keys = append(keys, ownerKey(pod.Namespace, pod.Owner))
	}
	for _, pvc := range pod.PVCs() {
		keys = append(keys, pvcKey(Key{Namespace: pod.Namespace, Name: pvc.Name}))
	}
	for i := range pod.Spec.Terms {
		keys = appendAffinityKeys(keys, pod.Namespace, &pod.Spec.Terms[i])
	}
	return keys
}

func appendAffinityKeys(keys []indexKey, namespace string, term *Term) []indexKey {
	if !term.OwnNamespace() {
		namespace = anyNamespace
	}
	required := requiredLabels(term.Selector)
	if len(required) == 0 {
		return append(keys, affinityKey(namespace, "", ""))
	}
	for _, value := range required[0].ValuesUnsorted() {
		keys = append(keys, affinityKey(namespace, required[0].Key(), value))
	}
	return keys
}

// hasBroadAffinity reports whether a pod has a term that looks beyond its namespace, or that
// requires no particular label.
func hasBroadAffinity(pod *Pod) bool {
	return slices.ContainsFunc(pod.Spec.Terms, func(term Term) bool {
		return !term.OwnNamespace() || len(requiredLabels(term.Selector)) == 0
	})
}

// requiredLabels returns the requirements that only the values they list can satisfy.
func requiredLabels(selector labels.Selector) []labels.Requirement {
	requirements, _ := selector.Requirements()
	return filter(requirements, func(requirement labels.Requirement) bool {
		operator := requirement.Operator()
		return operator == selection.Equals || operator == selection.DoubleEquals || operator == selection.In
	})
}

func sameIndexKeys(old, next *Pod) bool {
	return old != nil && next != nil && old.Labels == next.Labels && old.Spec == next.Spec && old.Owner == next.Owner
}

// reindex replaces the index entries of old with those of next. Either may be nil.
func (s *Snapshot) reindex(old, next *Pod) {
	if s.overlay != nil {
		s.overlay.reindex(old, next)
		return
	}
	if old != nil && !sameIndexKeys(old, next) {
		nameHash := hashOf(old.Namespace, old.Name)
		for _, key := range indexKeysOf(old) {
			s.index.Delete(indexEntry{key: key, nameHash: nameHash, pod: old})
		}
	}
	if next != nil {
		nameHash := hashOf(next.Namespace, next.Name)
		for _, key := range indexKeysOf(next) {
			s.index.Set(indexEntry{key: key, nameHash: nameHash, pod: next})
		}
	}
}

// visit calls yield with the pods under a key until it returns false, and reports whether it never did.
// Their order is arbitrary but repeatable: it depends only on their names and on a fork's edits.
// It is no iterator, because each layer of those allocates, and every placement makes several queries.
func (s *Snapshot) visit(key indexKey, yield func(*Pod) bool) bool {
	more := true
	visitStored := func(stored *Pod) bool {
		if pod := s.overlay.current(stored); pod != nil {
			more = yield(pod)
		}
		return more
	}
	if byKey := s.indexAsMap(); byKey != nil {
		for _, stored := range byKey[key] {
			if !visitStored(stored) {
				break
			}
		}
	} else {
		s.index.Ascend(indexEntry{key: key}, func(entry indexEntry) bool {
			return entry.key == key && visitStored(entry.pod)
		})
	}
	for _, added := range s.overlay.addedUnder(key) {
		if more && added.pod != nil {
			more = yield(added.pod)
		}
	}
	return more
}

// sortedUnder returns the pods under a key that match, sorted.
func (s *Snapshot) sortedUnder(key indexKey, matches func(*Pod) bool) (pods []*Pod) {
	s.visit(key, func(pod *Pod) bool {
		if matches(pod) {
			pods = append(pods, pod)
		}
		return true
	})
	slices.SortFunc(pods, ComparePods)
	return pods
}

// PodsOwnedBy returns the pods that name this controller, sorted.
func (s *Snapshot) PodsOwnedBy(namespace string, owner Owner) []*Pod {
	return s.sortedUnder(ownerKey(namespace, owner), func(pod *Pod) bool { return isOwnedBy(pod, namespace, owner) })
}

// UnsortedPodsOwnedBy is PodsOwnedBy for a caller that may stop early.
func UnsortedPodsOwnedBy(s *Snapshot, namespace string, owner Owner) iter.Seq[*Pod] {
	return func(yield func(*Pod) bool) {
		s.visit(ownerKey(namespace, owner), func(pod *Pod) bool {
			return !isOwnedBy(pod, namespace, owner) || yield(pod)
		})
	}
}

func isOwnedBy(pod *Pod, namespace string, owner Owner) bool {
	sameName := pod.Namespace == namespace && pod.Owner.Kind == owner.Kind && pod.Owner.Name == owner.Name
	return sameName && !differentUIDs(pod.Owner.UID, owner.UID)
}

// PodsUsingPVC returns the pods that mount a PVC, sorted.
func (s *Snapshot) PodsUsingPVC(pvc Key) []*Pod {
	hasName := func(mounted PodPVC) bool { return mounted.Name == pvc.Name }
	mounts := func(pod *Pod) bool { return pod.Namespace == pvc.Namespace && slices.ContainsFunc(pod.PVCs(), hasName) }
	return s.sortedUnder(pvcKey(pvc), mounts)
}

// PodsMatching yields the pods of a namespace that a selector matches, in no
// particular order.
func (s *Snapshot) PodsMatching(namespace string, selector labels.Selector) iter.Seq[*Pod] {
	return func(yield func(*Pod) bool) { s.visitMatching(namespace, selector, yield) }
}

func (s *Snapshot) visitMatching(namespace string, selector labels.Selector, yield func(*Pod) bool) {
	visitor := func(pod *Pod) bool { return pod.Namespace != namespace || !selector.Matches(pod.Labels) || yield(pod) }
	requirements, selectable := selector.Requirements()
	if len(requirements) == 1 { // by far the commonest selector is one label
		if value, exact := selector.RequiresExactMatch(requirements[0].Key()); exact {
			s.visit(labelKey(namespace, requirements[0].Key(), value), visitor)
			return
		}
	}
	required := requiredLabels(selector)
	if len(required) == 0 {
		if selectable {
			s.Pods().In(namespace)(visitor)
		}
		return
	}
	for _, key := range s.mostSelectiveKeys(namespace, required) {
		if !s.visit(key, visitor) {
			return
		}
	}
}

// mostSelectiveKeys returns the keys of a requirement that few pods meet. It counts only up to a
// limit, which it raises until some requirement stays below it, so common labels cost little.
func (s *Snapshot) mostSelectiveKeys(namespace string, required []labels.Requirement) []indexKey {
	for limit := 32; ; limit *= 8 {
		for _, requirement := range required {
			values := slices.Sorted(slices.Values(requirement.ValuesUnsorted()))
			var keys []indexKey
			for _, value := range slices.Compact(values) {
				keys = append(keys, labelKey(namespace, requirement.Key(), value))
			}
			if len(required) == 1 || s.hasFewerPodsThan(limit, keys) {
				return keys
			}
		}
	}
}

func (s *Snapshot) hasFewerPodsThan(limit int, keys []indexKey) bool {
	count := 0
	countOne := func(*Pod) bool {
		count++
		return count < limit
	}
	return !slices.ContainsFunc(keys, func(key indexKey) bool { return !s.visit(key, countOne) })
}

// PodsWithAffinityTo yields every pod with an affinity or anti-affinity term that may match target,
// once each and in no particular order. It can also yield pods whose terms do not match.
func (s *Snapshot) PodsWithAffinityTo(target *Pod) iter.Seq[*Pod] {
	return func(yield func(*Pod) bool) { s.visitWithAffinityTo(target.Namespace, target.Labels, yield) }
}

func (s *Snapshot) visitWithAffinityTo(namespace string, target *Labels, yield func(*Pod) bool) {
	keys := make([]indexKey, 0, 16)
	for label, value := range target.Set {
		keys = append(keys, affinityKey(namespace, label, value))
		if s.broadAffinityPods > 0 {
			keys = append(keys, affinityKey(anyNamespace, label, value))
		}
	}
	if s.broadAffinityPods > 0 {
		keys = append(keys, affinityKey(namespace, "", ""), affinityKey(anyNamespace, "", ""))
	}
	slices.Sort(keys)
	var seen map[*Pod]bool
	once := func(pod *Pod) bool {
		if len(pod.Spec.Terms) == 1 { // it is under at most one of the keys
			return yield(pod)
		}
		if seen[pod] {
			return true
		}
		if seen == nil {
			seen = map[*Pod]bool{}
		}
		seen[pod] = true
		return yield(pod)
	}
	for _, key := range keys {
		if !s.visit(key, once) {
			return
		}
	}
}
