package cluster

import (
	"iter"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
)

type row struct {
	key    Key
	object Object
}

func (a row) less(b row) bool { return a.key.Compare(b.key) < 0 }

// Table reads the objects of one kind, in order of namespace and name.
type Table[T Object] struct{ table table }

// Len counts the objects.
func (t Table[T]) Len() int { return t.table.count() }

// Get returns one object, or nil. Cluster-scoped kinds have no namespace.
func (t Table[T]) Get(namespace, name string) T {
	object, _ := t.table.find(Key{Namespace: namespace, Name: name}).(T)
	return object
}

// All yields every object.
func (t Table[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		t.table.scanAll(func(r row) bool { return yield(r.object.(T)) })
	}
}

// In yields the objects of one namespace.
func (t Table[T]) In(namespace string) iter.Seq[T] {
	return func(yield func(T) bool) {
		t.table.scanNamespace(namespace, func(r row) bool { return yield(r.object.(T)) })
	}
}

// table is the part of Table that does not depend on the type, so that it is compiled only once.
type table struct {
	rows tree[row]
	// edits is nil except in a fork.
	edits *tableEdits
	// lookups may be nil.
	lookups *lookupCache
}

func (t table) count() int {
	if t.edits != nil {
		return t.rows.Len() + t.edits.growth
	}
	return t.rows.Len()
}

func (t table) find(key Key) Object {
	if t.edits != nil {
		if edit := t.edits.byKey[key]; edit != nil {
			return edit.latest
		}
	}
	return t.lookups.find(t.rows, key)
}

func (t table) scanAll(yield func(row) bool) {
	t.scan("", func(string) bool { return true }, yield)
}

func (t table) scanNamespace(namespace string, yield func(row) bool) {
	t.scan(namespace, func(other string) bool { return other == namespace }, yield)
}

// scan yields rows from the first namespace on, for as long as their namespace is wanted.
func (t table) scan(first string, wanted func(namespace string) bool, yield func(row) bool) {
	if t.count() == 0 {
		return
	}
	stored := func(yield func(row) bool) {
		start := row{key: Key{Namespace: first}}
		t.rows.Ascend(start, func(r row) bool { return wanted(r.key.Namespace) && yield(r) })
	}
	if t.edits == nil {
		stored(yield)
	} else {
		t.edits.merge(stored, wanted, yield)
	}
}

func tableOf[T Object](s *Snapshot, kind Kind) Table[T] {
	return Table[T]{table{rows: s.tables[kind], edits: s.overlay.editsOf(kind), lookups: s.lookupsOf(kind)}}
}

// Table returns the objects of any kind. For KindCustom, use only its Len and All: CustomResource
// and CustomResources find custom resources by their own kind.
func (s *Snapshot) Table(kind Kind) Table[Object] { return tableOf[Object](s, kind) }

// Nodes returns the nodes, each with its pods.
func (s *Snapshot) Nodes() Table[*Node] { return tableOf[*Node](s, KindNode) }

// Pods returns the pods, finished ones included.
func (s *Snapshot) Pods() Table[*Pod] { return tableOf[*Pod](s, KindPod) }

// Workloads returns the objects of one of WorkloadKinds.
func (s *Snapshot) Workloads(kind Kind) Table[*Workload] { return tableOf[*Workload](s, kind) }

// PDBs returns the PodDisruptionBudgets.
func (s *Snapshot) PDBs() Table[*PDB] { return tableOf[*PDB](s, KindPDB) }

// Namespaces returns the namespaces.
func (s *Snapshot) Namespaces() Table[*corev1.Namespace] {
	return tableOf[*corev1.Namespace](s, KindNamespace)
}

// Services returns the Services.
func (s *Snapshot) Services() Table[*corev1.Service] {
	return tableOf[*corev1.Service](s, KindService)
}

// PVs returns the PersistentVolumes.
func (s *Snapshot) PVs() Table[*corev1.PersistentVolume] {
	return tableOf[*corev1.PersistentVolume](s, KindPV)
}

// PVCs returns the PersistentVolumeClaims.
func (s *Snapshot) PVCs() Table[*corev1.PersistentVolumeClaim] {
	return tableOf[*corev1.PersistentVolumeClaim](s, KindPVC)
}

// StorageClasses returns the storage classes.
func (s *Snapshot) StorageClasses() Table[*storagev1.StorageClass] {
	return tableOf[*storagev1.StorageClass](s, KindStorageClass)
}

// CSINodes returns each node's storage drivers and their limits.
func (s *Snapshot) CSINodes() Table[*storagev1.CSINode] {
	return tableOf[*storagev1.CSINode](s, KindCSINode)
}

// CSIDrivers returns the storage drivers.
func (s *Snapshot) CSIDrivers() Table[*storagev1.CSIDriver] {
	return tableOf[*storagev1.CSIDriver](s, KindCSIDriver)
}

// StorageCapacities returns the free space that storage drivers publish.
func (s *Snapshot) StorageCapacities() Table[*storagev1.CSIStorageCapacity] {
	return tableOf[*storagev1.CSIStorageCapacity](s, KindStorageCapacity)
}

// VolumeAttachments returns which volumes are attached to which nodes.
func (s *Snapshot) VolumeAttachments() Table[*storagev1.VolumeAttachment] {
	return tableOf[*storagev1.VolumeAttachment](s, KindVolumeAttachment)
}

// PriorityClasses returns the priority classes.
func (s *Snapshot) PriorityClasses() Table[*schedulingv1.PriorityClass] {
	return tableOf[*schedulingv1.PriorityClass](s, KindPriorityClass)
}

// RuntimeClasses returns the runtime classes.
func (s *Snapshot) RuntimeClasses() Table[*nodev1.RuntimeClass] {
	return tableOf[*nodev1.RuntimeClass](s, KindRuntimeClass)
}

// LimitRanges returns the LimitRanges.
func (s *Snapshot) LimitRanges() Table[*corev1.LimitRange] {
	return tableOf[*corev1.LimitRange](s, KindLimitRange)
}

// Quotas returns the ResourceQuotas.
func (s *Snapshot) Quotas() Table[*corev1.ResourceQuota] {
	return tableOf[*corev1.ResourceQuota](s, KindQuota)
}

// ValidatingWebhooks returns the validating webhook configurations.
func (s *Snapshot) ValidatingWebhooks() Table[*admissionv1.ValidatingWebhookConfiguration] {
	return tableOf[*admissionv1.ValidatingWebhookConfiguration](s, KindValidatingWebhook)
}

// MutatingWebhooks returns the mutating webhook configurations.
func (s *Snapshot) MutatingWebhooks() Table[*admissionv1.MutatingWebhookConfiguration] {
	return tableOf[*admissionv1.MutatingWebhookConfiguration](s, KindMutatingWebhook)
}

// ServiceAccounts returns the ServiceAccounts, with only their metadata.
func (s *Snapshot) ServiceAccounts() Table[*corev1.ServiceAccount] {
	return tableOf[*corev1.ServiceAccount](s, KindServiceAccount)
}

// HPAs returns the HorizontalPodAutoscalers, without their metrics and status.
func (s *Snapshot) HPAs() Table[*autoscalingv2.HorizontalPodAutoscaler] {
	return tableOf[*autoscalingv2.HorizontalPodAutoscaler](s, KindHPA)
}

// AdmissionPolicies returns the ValidatingAdmissionPolicies.
func (s *Snapshot) AdmissionPolicies() Table[*admissionv1.ValidatingAdmissionPolicy] {
	return tableOf[*admissionv1.ValidatingAdmissionPolicy](s, KindAdmissionPolicy)
}

// AdmissionPolicyBindings returns the ValidatingAdmissionPolicyBindings.
func (s *Snapshot) AdmissionPolicyBindings() Table[*admissionv1.ValidatingAdmissionPolicyBinding] {
	return tableOf[*admissionv1.ValidatingAdmissionPolicyBinding](s, KindAdmissionPolicyBinding)
}

// DeviceClasses returns the DeviceClasses, without their configuration.
func (s *Snapshot) DeviceClasses() Table[*resourcev1.DeviceClass] {
	return tableOf[*resourcev1.DeviceClass](s, KindDeviceClass)
}

// ResourceSlices returns the devices that drivers publish.
func (s *Snapshot) ResourceSlices() Table[*resourcev1.ResourceSlice] {
	return tableOf[*resourcev1.ResourceSlice](s, KindResourceSlice)
}

// ResourceClaims returns the ResourceClaims, without their configuration.
func (s *Snapshot) ResourceClaims() Table[*resourcev1.ResourceClaim] {
	return tableOf[*resourcev1.ResourceClaim](s, KindResourceClaim)
}

// ResourceClaimTemplates returns the ResourceClaimTemplates.
func (s *Snapshot) ResourceClaimTemplates() Table[*resourcev1.ResourceClaimTemplate] {
	return tableOf[*resourcev1.ResourceClaimTemplate](s, KindResourceClaimTemplate)
}

// DeviceTaintRules returns the DeviceTaintRules.
func (s *Snapshot) DeviceTaintRules() Table[*resourcev1.DeviceTaintRule] {
	return tableOf[*resourcev1.DeviceTaintRule](s, KindDeviceTaintRule)
}
