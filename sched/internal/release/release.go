// Package release holds every difference between the Kubernetes releases that
// the simulator knows, in one table.
package release

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/foredrain/foredrain/internal/cluster"
)

// Rules describes one release's behaviour and messages.
type Rules struct {
	// Version is the release that these rules are for, such as "1.34.3".
	Version string
	Minor   int
	// Note is set if Version is not the cluster's own release, and says why.
	Note string

	// NodeGraceSeconds is how long a node can miss heartbeats before it is marked unreachable.
	NodeGraceSeconds int64
	// LocalVolumesNarrow means that VolumeBinding's PreFilter keeps only the nodes that a local PV names.
	LocalVolumesNarrow bool
	// CountsNarrowedNodes means that the scheduler's message counts the nodes that a PreFilter ruled out.
	CountsNarrowedNodes bool
	// AffinityLabelKeys means that matchLabelKeys and mismatchLabelKeys work in pod affinity.
	AffinityLabelKeys bool
	// SortsVictims means that preemption sorts each node's victims by priority before it compares nodes.
	SortsVictims bool
	// CountsAttachments means that VolumeAttachments count toward a node's volume limit.
	CountsAttachments bool
	// ScoresSidecars means that the requests of sidecars on a node count in its score, not just in the filter.
	ScoresSidecars bool
	// UnreadyDaemonsCount means that an outdated DaemonSet pod that is not Ready uses up maxUnavailable.
	UnreadyDaemonsCount bool
	// BalanceSkipsBestEffort means that NodeResourcesBalancedAllocation skips pods without requests.
	BalanceSkipsBestEffort bool
	// PodLevelResources means that a pod's spec.resources is honoured.
	PodLevelResources bool
	// SidecarPorts means that NodePorts checks the host ports of sidecars.
	SidecarPorts bool
	// OversizeIsUnresolvable means that no preemption is tried on a node smaller than the request.
	OversizeIsUnresolvable bool
	// DynamicResources means that the plugin of that name is enabled.
	DynamicResources bool
	// MentionsClaims means that the plugin adds to the message even for a pod without claims.
	MentionsClaims bool
	// ScoresDeviceOptions means that the plugin prefers the nodes that meet a prioritized list with an earlier option.
	ScoresDeviceOptions bool
	// ClassesServeResources means that a DeviceClass can stand in for an extended resource.
	ClassesServeResources bool
	// DeviceTaintRules means that the API server has that kind.
	DeviceTaintRules bool
	// DeviceTaintsEvictAll means that a device's taint also evicts a pod that has it through an extended resource.
	DeviceTaintsEvictAll bool
	// HidesTaints means that the scheduler's message does not name the untolerated taint.
	HidesTaints bool
	// DrainRepeatsItself means that this release's kubectl says "cannot delete" twice about pods without a controller.
	DrainRepeatsItself bool
	// PodTopologyLabels means that a pod gets its node's zone and region labels when it is bound.
	PodTopologyLabels bool
	// BalanceScoresChange means that NodeResourcesBalancedAllocation scores how a pod changes a node's balance.
	BalanceScoresChange bool
	// ScoresImageVolumes means that ImageLocality counts the images that a pod mounts.
	ScoresImageVolumes bool
	// ImageVolumesRaiseCap means that each mounted image, like each container, adds to the size that scores highest.
	ImageVolumesRaiseCap bool
	// DeclaredFeatures means that the NodeDeclaredFeatures plugin is enabled.
	DeclaredFeatures bool
	// ScoresStorageCapacity means that VolumeBinding scores nodes by the storage that they would have left.
	ScoresStorageCapacity bool
	// DriverMayBeRequired means that NodeVolumeLimits honours a CSIDriver's preventPodSchedulingIfMissing.
	DriverMayBeRequired bool
	// PortworxMigrated means that in-tree Portworx volumes count as CSI volumes on every node.
	PortworxMigrated bool
	// StatefulSetMaxUnavailable means that a StatefulSet's rollout honours maxUnavailable.
	StatefulSetMaxUnavailable bool
	// DefaultsPodLevelLast means that spec.resources gets its defaults after the admission plugins have run.
	DefaultsPodLevelLast bool
	// Resizes says how the scheduler counts a pod whose resize is under way.
	Resizes cluster.ResizeCounting

	// VolumeAffinityMessage is the scheduler's message for a node that a PV's node affinity rules out.
	VolumeAffinityMessage string
	// SingleUserClaimMessage is its message for a ReadWriteOncePod PVC that is in use.
	SingleUserClaimMessage string
}

// Serves reports whether the release's API server has a kind, at the version that snapshots hold.
func (r Rules) Serves(kind cluster.Kind) bool {
	if kind == cluster.KindDeviceTaintRule {
		return r.DeviceTaintRules
	}
	return r.DynamicResources || !cluster.IsDeviceKind(kind)
}

// changes lists what each release changed, the oldest first.
var changes = []struct {
	since  string
	change func(*Rules)
}{
	{since: "1.30.0", change: func(r *Rules) {
		r.NodeGraceSeconds = 40
		r.DrainRepeatsItself = true
		r.Resizes = cluster.ResizeByContainer
		r.LocalVolumesNarrow = true
		r.VolumeAffinityMessage = "node(s) had volume node affinity conflict"
		r.SingleUserClaimMessage = "node has pod using PersistentVolumeClaim " +
			"with the same name and ReadWriteOncePod access mode"
	}},
	{since: "1.30.7", change: func(r *Rules) {
		r.LocalVolumesNarrow = false
		r.SortsVictims = true
	}},
	{since: "1.31.0", change: func(r *Rules) {
		r.AffinityLabelKeys = true
		r.UnreadyDaemonsCount = true
		// The fixes of 1.30.7 reached this branch only in 1.31.3.
		r.LocalVolumesNarrow = true
		r.SortsVictims = false
	}},
	{since: "1.31.3", change: func(r *Rules) {
		r.LocalVolumesNarrow = false
		r.SortsVictims = true
	}},
	{since: "1.32.0", change: func(r *Rules) {
		r.NodeGraceSeconds = 50
		r.CountsNarrowedNodes = true
		r.CountsAttachments = true
		r.ScoresSidecars = true
	}},
	{since: "1.33.0", change: func(r *Rules) {
		r.BalanceSkipsBestEffort = true
		r.VolumeAffinityMessage = "node(s) didn't match PersistentVolume's node affinity"
	}},
	{since: "1.34.0", change: func(r *Rules) {
		r.PodLevelResources = true
		r.SidecarPorts = true
		r.OversizeIsUnresolvable = true
		r.DynamicResources = true
		r.MentionsClaims = true
		r.SingleUserClaimMessage = "node(s) unavailable due to PersistentVolumeClaim " +
			"with ReadWriteOncePod access mode already in-use by another pod"
	}},
	{since: "1.34.2", change: func(r *Rules) {
		r.HidesTaints = true
	}},
	{since: "1.35.0", change: func(r *Rules) {
		r.PodTopologyLabels = true
		r.ScoresDeviceOptions = true
	}},
	{since: "1.36.0", change: func(r *Rules) {
		r.DrainRepeatsItself = false
		r.BalanceScoresChange = true
		r.ScoresImageVolumes = true
		r.DeclaredFeatures = true
		r.ClassesServeResources = true
		r.PortworxMigrated = true
		r.Resizes = cluster.ResizeByContainerAndPod
	}},
	{since: "1.37.0", change: func(r *Rules) {
		r.MentionsClaims = false
		r.ImageVolumesRaiseCap = true
		r.ScoresStorageCapacity = true
		r.DeviceTaintRules = true
		r.DeviceTaintsEvictAll = true
		r.DriverMayBeRequired = true
		r.StatefulSetMaxUnavailable = true
		r.DefaultsPodLevelLast = true
		r.Resizes = cluster.ResizeByTotal
	}},
}

// The oldest and newest releases that were compared with a real control plane.
var (
	oldest = version.MustParseGeneric("1.30.3")
	newest = version.MustParseGeneric("1.37.2")
)

// latestPatch is assumed for a version without a patch number, so that every patch's changes apply.
const latestPatch = 99

// For returns the rules of a version such as "1.32", "v1.34.3" or "v1.31.2-eks-7f9249a".
func For(name string) (Rules, error) {
	asked, err := version.ParseGeneric(name)
	if err != nil {
		return Rules{}, fmt.Errorf("%q is not a Kubernetes version; write it like 1.34 or v1.34.3", name)
	}
	minor := version.MajorMinor(asked.Major(), asked.Minor())
	switch {
	case minor.LessThan(version.MajorMinor(oldest.Major(), oldest.Minor())):
		why := fmt.Sprintf("Kubernetes %s is older than the releases that foredrain models", minor)
		return fallback(oldest, why), nil
	case minor.GreaterThan(newest):
		why := fmt.Sprintf("Kubernetes %s is newer than the releases that foredrain models", minor)
		return fallback(newest, why), nil
	case len(asked.Components()) < 3:
		return rulesAt(asked.WithPatch(latestPatch), minor.String()), nil
	default:
		return rulesAt(asked, asked.String()), nil
	}
}

// Detect returns the rules of a snapshot's API server or, if it names no
// version, of its newest kubelet: a kubelet is never newer than its server.
func Detect(snapshot *cluster.Snapshot) Rules {
	if rules, err := For(snapshot.Origin.Version); err == nil {
		return rules
	}
	if rules, err := For(newestKubelet(snapshot)); err == nil {
		return rules
	}
	return fallback(newest, "The cluster's Kubernetes version is not known")
}

func newestKubelet(snapshot *cluster.Snapshot) string {
	kubelets := map[string]bool{}
	for node := range snapshot.Nodes().All() {
		kubelets[node.Status.NodeInfo.KubeletVersion] = true
	}
	var latest *version.Version
	for _, name := range slices.Sorted(maps.Keys(kubelets)) {
		v, err := version.ParseGeneric(name)
		if err == nil && (latest == nil || v.GreaterThan(latest)) {
			latest = v
		}
	}
	if latest == nil {
		return ""
	}
	return latest.String()
}

// fallback returns the rules of a release that stands in for the cluster's, with a note that says why.
func fallback(v *version.Version, why string) Rules {
	rules := rulesAt(v, v.String())
	rules.Note = fmt.Sprintf("%s, so the rules of %s were used.", why, v)
	return rules
}

func rulesAt(v *version.Version, name string) Rules {
	rules := Rules{Version: name, Minor: int(v.Minor())}
	for _, entry := range changes {
		if v.AtLeast(version.MustParseGeneric(entry.since)) {
			entry.change(&rules)
		}
	}
	return rules
}
