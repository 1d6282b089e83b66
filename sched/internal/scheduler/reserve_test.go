package scheduler_test

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/engine"
	"github.com/foredrain/foredrain/sched/internal/enginetest"
	"github.com/foredrain/foredrain/sched/internal/scheduler"
)

// start runs the scheduler on one node. Each named pod is Pending, and has an unbound PVC of the same name.
func start(t *testing.T, storage []cluster.APIObject, pods ...string) *enginetest.Rig {
	t.Helper()
	objects := slices.Concat(storage, []cluster.APIObject{enginetest.Node("n1")})
	for _, name := range pods {
		objects = append(objects, enginetest.PVC(name), enginetest.Pod(name, "", enginetest.Mounting(name)))
	}
	rig := enginetest.New(t, objects...)
	scheduler.Start(rig.Engine, rig.API, scheduler.Options{Rules: rig.Rules})
	return rig
}

// onePV is a class that cannot provision, with its only PV.
func onePV() []cluster.APIObject {
	class := enginetest.StorageClass(storagev1.VolumeBindingWaitForFirstConsumer)
	class.Provisioner = storagehelpers.NotSupportedProvisioner
	return []cluster.APIObject{class, enginetest.PV("disk")}
}

func dynamicClass() []cluster.APIObject {
	return []cluster.APIObject{enginetest.StorageClass(storagev1.VolumeBindingWaitForFirstConsumer)}
}

// recordClaimRefs collects the PVC that the PV is reserved for after each write to it, or "" if none.
func recordClaimRefs(rig *enginetest.Rig) *[]string {
	var pvcs []string
	engine.Watch(rig.Engine, cluster.KindPV, func(_, pv *corev1.PersistentVolume) {
		pvcs = append(pvcs, ptr.Deref(pv.Spec.ClaimRef, corev1.ObjectReference{}).Name)
	})
	return &pvcs
}

// bindReservedPVs stands in for the persistent volume controller. It writes only to
// the PVC, so that nothing but the scheduler's reservation marks the PV as taken.
func bindReservedPVs(rig *enginetest.Rig) {
	engine.Watch(rig.Engine, cluster.KindPV, func(_, pv *corev1.PersistentVolume) {
		if pv.Spec.ClaimRef == nil {
			return
		}
		rig.Soon(func() {
			pvc := rig.PVC(enginetest.Key(pv.Spec.ClaimRef.Name)).DeepCopy()
			enginetest.Bind(pvc, pv.Name)
			rig.PutAPI(pvc)
		})
	})
}

func wantNode(t *testing.T, rig *enginetest.Rig, pod, node string) {
	t.Helper()
	if got := rig.MustPod(pod).NodeName; got != node {
		t.Errorf("the pod %s has the node %q, want %q", pod, got, node)
	}
}

func TestAPVThatIsReservedForOnePodIsNotGivenToTheNext(t *testing.T) {
	rig := start(t, onePV(), "first", "second")
	claimRefs := recordClaimRefs(rig)
	bindReservedPVs(rig)
	rig.Settle()

	wantNode(t, rig, "first", "n1")
	wantNode(t, rig, "second", "")
	if want := []string{"first"}; !slices.Equal(*claimRefs, want) {
		t.Errorf("the PV was reserved for %q, want %q", *claimRefs, want)
	}
}

func TestAPVIsUnreservedIfNothingBindsIt(t *testing.T) {
	rig := start(t, onePV(), "first", "second")
	claimRefs := recordClaimRefs(rig)
	rig.Settle()

	wantNode(t, rig, "first", "")
	wantNode(t, rig, "second", "")
	if want := []string{"first", "", "second", ""}; !slices.Equal(*claimRefs, want) {
		t.Errorf("the PV was reserved for %q, want %q", *claimRefs, want)
	}
}

func TestWithoutAProvisionerTheNodeIsUnselectedAndThePodStaysPending(t *testing.T) {
	rig := start(t, dynamicClass(), "db")
	var selected []string
	rig.WatchPVCs(func(_, pvc *corev1.PersistentVolumeClaim) {
		selected = append(selected, pvc.Annotations[storagehelpers.AnnSelectedNode])
	})
	rig.Settle()

	wantNode(t, rig, "db", "")
	if want := []string{"n1", ""}; !slices.Equal(selected, want) {
		t.Errorf("the selected nodes were %q, want one try: %q", selected, want)
	}
}

func TestAnUnreservedPodIsTriedAgainAfterAChange(t *testing.T) {
	rig := start(t, dynamicClass(), "db")
	bindReservedPVs(rig)
	rig.Settle()
	wantNode(t, rig, "db", "")

	rig.PutAPI(enginetest.PV("disk"))
	rig.Settle()
	wantNode(t, rig, "db", "n1")
}
