package controller_test

import (
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/controller/statefulset"
	"github.com/foredrain/foredrain/sched/internal/enginetest"
)

func newStatefulSet(replicas int32) *appsv1.StatefulSet {
	return &appsv1.StatefulSet{
		ObjectMeta: enginetest.Meta("db"),
		Spec: appsv1.StatefulSetSpec{
			Replicas: &replicas,
			Selector: enginetest.Selector("db"),
			Template: enginetest.Template("db"),
		},
	}
}

func TestStatefulSetReplacesAPodOnlyOnceItIsGone(t *testing.T) {
	member := enginetest.Pod("db-0", "n1", enginetest.OwnedBy(cluster.KindStatefulSet, "db"))
	rig := enginetest.New(t, enginetest.Node("n1"), newStatefulSet(1), member)
	statefulset.Start(newContext(rig))

	rig.Delete(cluster.KindPod, "db-0")
	rig.Settle()
	wantCreated(t, rig, 0)

	rig.RemoveTerminatingPods()
	rig.Settle()
	wantCreated(t, rig, 1)
	rig.WantPods("db-0")
}

func TestStatefulSetCreatesPodsAndPVCsInOrder(t *testing.T) {
	rig := enginetest.New(t, enginetest.Node("n1"))
	statefulset.Start(newContext(rig))
	set := newStatefulSet(3)
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*enginetest.PVC("data")}

	rig.PutAPI(set)
	rig.Settle()
	rig.WantPods("db-0")
	if rig.PVC(enginetest.Key("data-db-0")) == nil || rig.State().PVCs().Len() != 1 {
		t.Error("want the PVC data-db-0 and no other")
	}

	rig.MarkReady("db-0", "n1")
	rig.Settle()
	rig.WantPods("db-0", "db-1")
}

func TestParallelStatefulSetCreatesAllPodsAtOnce(t *testing.T) {
	rig := enginetest.New(t)
	statefulset.Start(newContext(rig))
	set := newStatefulSet(3)
	set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement

	rig.PutAPI(set)
	rig.Settle()
	rig.WantPods("db-0", "db-1", "db-2")
}

func TestParallelStatefulSetStopsAtTheBatchOfARefusedPod(t *testing.T) {
	rig := enginetest.New(t, enginetest.Node("n1"), enginetest.Pod("db-1", "n1")) // it has taken the name
	statefulset.Start(newContext(rig))
	set := newStatefulSet(5)
	set.Spec.PodManagementPolicy = appsv1.ParallelPodManagement
	set.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{*enginetest.PVC("data")}

	rig.PutAPI(set)
	rig.Settle()
	rig.WantPods("db-0", "db-1", "db-2")
	if got := rig.State().PVCs().Len(); got != 2 {
		t.Errorf("got %d PVCs, want those of db-0 and db-2", got)
	}
}

func TestOrderedStatefulSetScalesDownPastOneUnavailablePodButNotTwo(t *testing.T) {
	owned := enginetest.OwnedBy(cluster.KindStatefulSet, "db")
	highest := enginetest.Pod("db-1", "n1", owned, enginetest.NotReady)
	scaleToZero := func(lowest *corev1.Pod) *enginetest.Rig {
		rig := enginetest.New(t, enginetest.Node("n1"), newStatefulSet(2), lowest, highest)
		statefulset.Start(newContext(rig))
		rig.PutAPI(newStatefulSet(0))
		rig.Settle()
		return rig
	}
	scaleToZero(enginetest.Pod("db-0", "n1", owned)).WantTerminating("db-1")
	scaleToZero(enginetest.Pod("db-0", "n1", owned, enginetest.NotReady)).WantTerminating()
}

// partitioned returns a set of one pod, whose template has a version label.
func partitioned(version string, partition int32) *appsv1.StatefulSet {
	set := newStatefulSet(1)
	set.Spec.Template.Labels["version"] = version
	set.Spec.UpdateStrategy.RollingUpdate = &appsv1.RollingUpdateStatefulSetStrategy{Partition: &partition}
	return set
}

func wantReplacedAtVersion(t *testing.T, rig *enginetest.Rig, want string) {
	t.Helper()
	rig.Delete(cluster.KindPod, "db-0")
	rig.Settle()
	rig.RemoveTerminatingPods()
	rig.Settle()
	if got := rig.MustPod("db-0").Labels.Get("version"); got != want {
		t.Errorf("db-0 came back at version %s, want %s", got, want)
	}
}

func TestAPodBelowThePartitionKeepsTheLabelsOfItsRevision(t *testing.T) {
	set := partitioned("2", 1)
	set.Status = appsv1.StatefulSetStatus{CurrentRevision: "old", UpdateRevision: "new"}
	member := enginetest.Pod("db-0", "n1", enginetest.OwnedBy(cluster.KindStatefulSet, "db"))
	member.Labels = map[string]string{"app": "db", "version": "1", appsv1.ControllerRevisionHashLabelKey: "old"}
	rig := enginetest.New(t, enginetest.Node("n1"), set, member)
	statefulset.Start(newContext(rig))
	wantReplacedAtVersion(t, rig, "1")
}

func TestAPodBelowThePartitionGetsTheLastRevisionThatWasRolledOut(t *testing.T) {
	rig := enginetest.New(t, enginetest.Node("n1"))
	statefulset.Start(newContext(rig))
	apply := func(version string, partition int32) {
		rig.PutAPI(partitioned(version, partition))
		rig.Settle()
		rig.RemoveTerminatingPods()
		rig.Settle()
		rig.MarkReady("db-0", "n1")
		rig.Settle()
	}
	apply("1", 1)
	apply("2", 1)
	wantReplacedAtVersion(t, rig, "1")

	rig.MarkReady("db-0", "n1")
	apply("2", 0)
	apply("3", 1)
	wantReplacedAtVersion(t, rig, "2")
}
