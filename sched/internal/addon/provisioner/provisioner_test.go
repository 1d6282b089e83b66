package provisioner_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/addon/provisioner"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
	"github.com/foredrain/foredrain/sched/internal/enginetest"
)

// start runs the provisioner in a cluster with the node n-a in zone a, and n-b in zone b.
func start(t *testing.T, class *storagev1.StorageClass) *enginetest.Rig {
	t.Helper()
	objects := []cluster.APIObject{class}
	for _, zone := range []string{"a", "b"} {
		node := enginetest.Node("n-" + zone)
		node.Labels[corev1.LabelTopologyZone] = zone
		objects = append(objects, node)
	}
	rig := enginetest.New(t, objects...)
	provisioner.Start(rig.Engine)
	return rig
}

// requestPV stands in for the persistent volume controller, and for the scheduler if selectedNode is set.
func requestPV(rig *enginetest.Rig, selectedNode string) {
	pvc := enginetest.PVC("data")
	pvc.Annotations = map[string]string{storagehelpers.AnnStorageProvisioner: enginetest.Driver}
	if selectedNode != "" {
		pvc.Annotations[storagehelpers.AnnSelectedNode] = selectedNode
	}
	rig.PutAPI(pvc)
	rig.Settle()
}

// wantPVFor checks that there is one PV, which is reserved for the PVC and can be reached only from one node.
func wantPVFor(t *testing.T, rig *enginetest.Rig, nodeName string) {
	t.Helper()
	pvs := slices.Collect(rig.State().PVs().All())
	if len(pvs) != 1 {
		t.Fatalf("got %d PVs, want 1", len(pvs))
	}
	if !storagehelpers.IsVolumeBoundToClaim(pvs[0], rig.PVC(enginetest.Key("data"))) {
		t.Errorf("the PV is reserved for %v, want the PVC", pvs[0].Spec.ClaimRef)
	}
	for node := range rig.State().Nodes().All() {
		reachable := storagehelpers.CheckNodeAffinity(pvs[0], node.Labels) == nil
		if reachable != (node.Name == nodeName) {
			t.Errorf("the PV can be reached from %s: %t", node.Name, reachable)
		}
	}
}

func TestProvisionsOnceInTheZoneOfTheSelectedNode(t *testing.T) {
	rig := start(t, enginetest.StorageClass(storagev1.VolumeBindingWaitForFirstConsumer))
	requestPV(rig, "")
	if rig.State().PVs().Len() > 0 {
		t.Fatal("made a PV before a node was selected")
	}

	requestPV(rig, "n-b")
	wantPVFor(t, rig, "n-b")
	requestPV(rig, "n-a")
	wantPVFor(t, rig, "n-b")
}

func TestAnImmediateClassKeepsToItsAllowedTopologies(t *testing.T) {
	for _, zone := range []string{"a", "b"} {
		class := enginetest.StorageClass(storagev1.VolumeBindingImmediate)
		inZone := corev1.TopologySelectorLabelRequirement{Key: corev1.LabelTopologyZone, Values: []string{zone}}
		class.AllowedTopologies = []corev1.TopologySelectorTerm{
			{MatchLabelExpressions: []corev1.TopologySelectorLabelRequirement{inZone}},
		}
		rig := start(t, class)
		requestPV(rig, "")
		wantPVFor(t, rig, "n-"+zone)
	}
}

func TestAnImmediateClassReportsThatItsZoneWasArbitrary(t *testing.T) {
	rig := start(t, enginetest.StorageClass(storagev1.VolumeBindingImmediate))
	requestPV(rig, "")
	want := []event.VolumeProvisioned{{Provisioner: enginetest.Driver, Arbitrary: true}}
	if got := enginetest.Events[event.VolumeProvisioned](rig); !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAVolumeWithoutAZoneSpeaksForItsClassOnlyIfItsNodeHadOne(t *testing.T) {
	zoned := enginetest.Node("zoned")
	zoned.Labels[corev1.LabelTopologyZone] = "a"
	class := enginetest.StorageClass(storagev1.VolumeBindingWaitForFirstConsumer)
	for madeFor, wantZonal := range map[string]bool{"zoneless": true, "zoned": false} {
		pvc, pv := enginetest.BoundPVC("earlier")
		pvc.Annotations[storagehelpers.AnnSelectedNode] = madeFor
		pv.Annotations = map[string]string{storagehelpers.AnnDynamicallyProvisioned: class.Provisioner}
		pv.Spec.NodeAffinity = nil
		rig := enginetest.New(t, class, zoned, enginetest.Node("zoneless"), pvc, pv)
		provisioner.Start(rig.Engine)
		requestPV(rig, "zoned")

		zonal := slices.ContainsFunc(slices.Collect(rig.State().PVs().All()), func(pv *corev1.PersistentVolume) bool {
			return pv.Spec.NodeAffinity != nil
		})
		if rig.State().PVs().Len() != 2 || zonal != wantZonal {
			t.Errorf("after a volume for the node %s, the next is zonal: %t", madeFor, zonal)
		}
	}
}
