package cluster

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func checkGroups(t *testing.T, s *Snapshot, q podQuery) {
	t.Helper()
	got, want := map[groupKey]int{}, map[groupKey]int{}
	for _, group := range s.groupsOf(q) {
		got[groupKeyOf(group.Example)] += group.Count
	}
	for pod := range s.Pods().All() {
		if q.selects(pod) {
			want[groupKeyOf(pod)]++
		}
	}
	if !maps.Equal(got, want) {
		t.Fatalf("%+v: got %v, want %v", q, got, want)
	}
}

func TestGroupsAddUpToThePodsThroughForksAndFreezes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	shunsWeb := NewPodSpec(&corev1.PodSpec{Affinity: &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{
			{LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": "0"}}},
		},
	}}})
	specs := []*PodSpec{shunsWeb, NewPodSpec(&corev1.PodSpec{})}
	edit := func(b *Builder) {
		pod := &Pod{
			Namespace: fmt.Sprint("ns", random.IntN(2)),
			Name:      fmt.Sprint("p", random.IntN(400)),
			Labels:    NewLabels(map[string]string{"app": fmt.Sprint(random.IntN(2))}),
			Owner:     Owner{Kind: "ReplicaSet", Name: fmt.Sprint(random.IntN(2))},
			Spec:      specs[random.IntN(2)],
			NodeName:  fmt.Sprint("n", random.IntN(4)),
			Ready:     random.IntN(4) > 0,
		}
		switch random.IntN(12) {
		case 0:
			b.Delete(RefOf(pod))
			return
		case 1:
			pod.Deleted = time.Unix(1, 0)
		case 2:
			pod.Phase = corev1.PodFailed
		}
		b.Put(pod)
	}
	web := labels.SelectorFromSet(labels.Set{"app": "0"})
	queries := []podQuery{
		{namespace: "ns0", selector: web},
		{namespace: "ns1", selector: web},
		{namespace: "ns0", selector: labels.Everything()},
		{namespace: "ns0", selector: labels.Nothing()},
		{namespace: "ns1", owner: Owner{Kind: "ReplicaSet", Name: "1"}},
		{namespace: "ns1", target: NewLabels(map[string]string{"app": "0"})},
	}
	kept := 0
	check := func(s *Snapshot) {
		for _, q := range queries {
			checkGroups(t, s, q)
			if s.keptGroups(q) != nil {
				kept++
			}
		}
	}
	builder := Empty().Edit()
	for range 2000 {
		edit(builder)
	}
	snapshot := builder.Freeze()
	for round := range 30 {
		fork := snapshot.Fork()
		for range 3 {
			for range random.IntN(40) {
				edit(fork)
			}
			check(&fork.Snapshot)
		}
		check(snapshot)
		switch round % 3 {
		case 0:
			snapshot = fork.Freeze()
		case 1:
			snapshot = &fork.Snapshot
		}
	}
	if kept < 500 {
		t.Errorf("only %d results came from kept groups, too few to test them", kept)
	}
}
