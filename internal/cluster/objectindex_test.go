package cluster

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func checkNames[T Object](t *testing.T, objects []T, want ...string) {
	t.Helper()
	var got []string
	for _, object := range objects {
		got = append(got, object.GetName())
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func pvFor(name, claim string) *corev1.PersistentVolume {
	pv := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if claim != "" {
		pv.Spec.ClaimRef = &corev1.ObjectReference{Namespace: "shop", Name: claim}
	}
	return pv
}

func TestPVsAvailableToAClaimFollowEdits(t *testing.T) {
	builder := Empty().Edit()
	builder.Put(pvFor("c", ""))
	builder.Put(pvFor("b", "mine"))
	builder.Put(pvFor("a", "other"))
	before, mine := builder.Freeze(), Key{Namespace: "shop", Name: "mine"}
	fork := before.Fork()
	fork.Put(pvFor("a", ""))
	fork.Put(pvFor("c", "other"))
	checkNames(t, PVsAvailableTo(before, mine), "b", "c")
	checkNames(t, PVsAvailableTo(&fork.Snapshot, mine), "a", "b")
}

func TestAttachmentsToANodeFollowEdits(t *testing.T) {
	builder := Empty().Edit()
	for name, node := range map[string]string{"a": "n1", "b": "n2", "c": "n1"} {
		spec := storagev1.VolumeAttachmentSpec{NodeName: node}
		builder.Put(&storagev1.VolumeAttachment{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec})
	}
	checkNames(t, AttachmentsTo(&builder.Snapshot, "n1"), "a", "c")
	builder.Delete(NewRef(KindVolumeAttachment, "", "a"))
	checkNames(t, AttachmentsTo(&builder.Snapshot, "n1"), "c")
}

func TestLookupsThatGoToAMapStillSeeEdits(t *testing.T) {
	const volumes = 200
	builder := Empty().Edit()
	for i := range volumes {
		builder.Put(pvFor(fmt.Sprint(i), ""))
	}
	snapshot := builder.Freeze()
	for i := range volumes {
		if snapshot.PVs().Get("", fmt.Sprint(i)) == nil {
			t.Fatalf("PV %d is missing", i)
		}
	}
	if snapshot.lookupsOf(KindPV).byKey.Load() == nil {
		t.Fatal("the lookups still go to the tree")
	}
	fork := snapshot.Fork()
	for _, edited := range []*Builder{builder, fork} {
		edited.Delete(NewRef(KindPV, "", "1"))
		edited.Put(pvFor("new", ""))
	}
	for _, s := range []*Snapshot{&builder.Snapshot, &fork.Snapshot, fork.Edit().Freeze()} {
		if s.PVs().Get("", "1") != nil || s.PVs().Get("", "new") == nil || s.PVs().Get("", "2") == nil {
			t.Error("a lookup misses an edit")
		}
	}
	if snapshot.PVs().Get("", "1") == nil || snapshot.PVs().Get("", "new") != nil {
		t.Error("an edit shows in the snapshot before it")
	}
}
