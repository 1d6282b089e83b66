package cluster

import (
	"cmp"
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// A second inverted index finds objects other than pods without a scan. Keys can collide, as in the pods' index.
// A PDB or Service is under a label that a pod needs to be selected by it, or else under the empty label.
// A PV is under its claim, or else under the empty name. A VolumeAttachment is under its node.

type objectEntry struct {
	key    indexKey
	object Object
}

func (a objectEntry) less(b objectEntry) bool {
	if a.key != b.key {
		return a.key < b.key
	}
	// A query's starting point has no object.
	return b.object != nil && (a.object == nil || KeyOf(a.object).Compare(KeyOf(b.object)) < 0)
}

func objectKey(kind Kind, namespace, name, value string) indexKey {
	return indexKey(hashOf(kind.String(), namespace, name, value))
}

// objectKeysOf returns no keys for nil, or for an object of another kind.
func objectKeysOf(object Object) []indexKey {
	switch o := object.(type) {
	case *PDB:
		return selectorKeys(KindPDB, o.Namespace, o.Selector)
	case *corev1.Service:
		return selectorKeys(KindService, o.Namespace, labels.SelectorFromValidatedSet(o.Spec.Selector))
	case *corev1.PersistentVolume:
		claim := claimOf(o)
		return []indexKey{objectKey(KindPV, claim.Namespace, claim.Name, "")}
	case *storagev1.VolumeAttachment:
		return []indexKey{objectKey(KindVolumeAttachment, "", o.Spec.NodeName, "")}
	default:
		return nil
	}
}

func selectorKeys(kind Kind, namespace string, selector labels.Selector) (keys []indexKey) {
	required := requiredLabels(selector)
	if len(required) == 0 {
		return []indexKey{objectKey(kind, namespace, "", "")}
	}
	for _, value := range required[0].ValuesUnsorted() {
		keys = append(keys, objectKey(kind, namespace, required[0].Key(), value))
	}
	return keys
}

func claimOf(pv *corev1.PersistentVolume) Key {
	if ref := pv.Spec.ClaimRef; ref != nil {
		return Key{Namespace: ref.Namespace, Name: ref.Name}
	}
	return Key{}
}

// reindexObject replaces the entries of old with those of next. Either may be nil.
func (b *Builder) reindexObject(old, next Object) {
	for _, key := range objectKeysOf(old) {
		b.objectIndex.Delete(objectEntry{key: key, object: old})
	}
	for _, key := range objectKeysOf(next) {
		b.objectIndex.Set(objectEntry{key: key, object: next})
	}
}

// appendIndexed appends the wanted objects under a key, in order of name.
func appendIndexed[T Object](found []T, s *Snapshot, key indexKey, wanted func(T) bool) []T {
	s.objectIndex.Ascend(objectEntry{key: key}, func(entry objectEntry) bool {
		if object, ok := entry.object.(T); ok && entry.key == key && wanted(object) {
			found = append(found, object)
		}
		return entry.key == key
	})
	return found
}

func compareNames[T Object](a, b T) int { return cmp.Compare(a.GetName(), b.GetName()) }

// selecting returns the objects of a kind that select a pod, sorted by name.
func selecting[T Object](s *Snapshot, kind Kind, pod *Pod, selects func(T) bool) []T {
	if s.Table(kind).Len() == 0 {
		return nil
	}
	wanted := func(object T) bool { return object.GetNamespace() == pod.Namespace && selects(object) }
	found := appendIndexed(nil, s, objectKey(kind, pod.Namespace, "", ""), wanted)
	for label, value := range pod.Labels.Set {
		found = appendIndexed(found, s, objectKey(kind, pod.Namespace, label, value), wanted)
	}
	slices.SortFunc(found, compareNames)
	return found
}

// PVsAvailableTo returns the PVs whose claimRef is empty or names this PVC, sorted by name.
func PVsAvailableTo(s *Snapshot, pvc Key) (found []*corev1.PersistentVolume) {
	for _, claim := range []Key{{}, pvc} {
		hasClaim := func(pv *corev1.PersistentVolume) bool { return claimOf(pv) == claim }
		found = appendIndexed(found, s, objectKey(KindPV, claim.Namespace, claim.Name, ""), hasClaim)
	}
	slices.SortFunc(found, compareNames)
	return found
}

// AttachmentsTo returns a node's VolumeAttachments, sorted by name.
func AttachmentsTo(s *Snapshot, nodeName string) []*storagev1.VolumeAttachment {
	if s.VolumeAttachments().Len() == 0 {
		return nil
	}
	isOnNode := func(attachment *storagev1.VolumeAttachment) bool { return attachment.Spec.NodeName == nodeName }
	return appendIndexed(nil, s, objectKey(KindVolumeAttachment, "", nodeName, ""), isOnNode)
}

// ServicesOf yields the Services that select a pod.
func (s *Snapshot) ServicesOf(pod *Pod) iter.Seq[*corev1.Service] {
	return slices.Values(selecting(s, KindService, pod, func(service *corev1.Service) bool {
		selector := service.Spec.Selector
		return len(selector) > 0 && labels.ValidatedSetSelector(selector).Matches(pod.Labels)
	}))
}

// PDBsOf returns the PDBs that select a pod.
func (s *Snapshot) PDBsOf(pod *Pod) []*PDB {
	return selecting(s, KindPDB, pod, func(pdb *PDB) bool { return pdb.Selector.Matches(pod.Labels) })
}
