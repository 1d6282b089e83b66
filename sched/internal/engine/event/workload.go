package event

import "github.com/foredrain/foredrain/internal/cluster"

// WorkloadRef names what people think of as one workload: a Deployment with all its ReplicaSets,
// a StatefulSet, or a custom controller. For a bare or static pod, it has no Owner.
type WorkloadRef struct {
	Namespace string
	Owner     cluster.Owner
}

// String returns, for instance, "Deployment shop/web".
func (w WorkloadRef) String() string { return w.Owner.Kind + " " + w.Namespace + "/" + w.Owner.Name }

// Replica says which pods can replace each other.
type Replica struct {
	Workload WorkloadRef
	// Identity is a StatefulSet pod's name, or a DaemonSet pod's node. It is "" where replicas are interchangeable.
	Identity string
}

// FailedCreate is a pod that its controller still could not create when the simulation ended.
type FailedCreate struct {
	// Name ends in "-" where it would have been generated.
	Name    string
	Owner   cluster.Owner
	Replica Replica
	Reason  FailedCreateReason
	// Err is the API server's refusal of the pod or its PVC. For a pod, Cause is that without the pod's name.
	Err, Cause error
	// WaitsFor is the lower ordinal, for PredecessorNotReady.
	WaitsFor string
	// DeletedPVC names the PVC that has to be gone first, for PVCRefused. It is "" if a new one was refused.
	DeletedPVC string
}

// FailedCreateReason is why a pod was not created.
type FailedCreateReason uint8

const (
	// PodRefused means that admission refused the pod.
	PodRefused FailedCreateReason = iota
	// PVCRefused means that a StatefulSet could not create the pod's PVC.
	PVCRefused
	// NameTaken means that another pod has the name of a StatefulSet's pod.
	NameTaken
	// PredecessorNotReady means that a StatefulSet waits for a lower ordinal.
	PredecessorNotReady
)

// JobFailed is a Job that gives up, and replaces no more pods.
type JobFailed struct {
	Job    WorkloadRef
	Reason JobFailure
	// BackoffLimit is the Job's, or the default.
	BackoffLimit int32
	// Stopped are the pods that the controller deletes because of it.
	Stopped []*cluster.Pod
}

// JobFailure is why a Job fails, in the words of its Failed condition.
type JobFailure string

// The reasons for which a disruption fails a Job.
const (
	PodFailurePolicy     JobFailure = "PodFailurePolicy"
	FailedIndexes        JobFailure = "FailedIndexes"
	BackoffLimitExceeded JobFailure = "BackoffLimitExceeded"
)

// ReplacementAssumed says that a pod's controller is not simulated, and is assumed to create a copy of the pod.
type ReplacementAssumed struct {
	Pod *cluster.Pod
	// KnownOperator is set if the controller is known to do so.
	KnownOperator bool
}

// QuotaContended says that the quota which a pod frees could go to another workload, whose pods it was refusing.
type QuotaContended struct {
	Pod             *cluster.Pod
	Workload, Rival WorkloadRef
}

// VolumeProvisioned is a new PV.
type VolumeProvisioned struct {
	Provisioner string
	// Arbitrary is set if the provisioner could as well have made it in another place.
	Arbitrary bool
}

func (FailedCreate) isEvent()       {}
func (JobFailed) isEvent()          {}
func (ReplacementAssumed) isEvent() {}
func (QuotaContended) isEvent()     {}
func (VolumeProvisioned) isEvent()  {}
