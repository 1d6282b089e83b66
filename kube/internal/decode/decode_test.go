package decode_test

import (
	"encoding/json"
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/diff"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/randfill"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/kube/internal/decode"
)

// fullPod has a value in every field but managedFields.
func fullPod(seed int64) *corev1.Pod {
	pod := &corev1.Pod{}
	randfill.NewWithSeed(seed).NilChance(0).NumElements(1, 1).Funcs(
		func(q *resource.Quantity, c randfill.Continue) {
			*q = *resource.NewQuantity(c.Int63n(1000), resource.DecimalSI)
		},
		func(at *metav1.Time, c randfill.Continue) { *at = metav1.Unix(1+c.Int63n(1<<30), 0) },
		func(port *intstr.IntOrString, c randfill.Continue) { *port = intstr.FromInt32(c.Int31()) },
		func(*[]metav1.ManagedFieldsEntry, randfill.Continue) {},
	).Fill(pod)
	return pod
}

func TestSkippingFieldsLosesNothingThatASnapshotKeeps(t *testing.T) {
	type decoder func(cluster.Kind, []byte) (cluster.APIObject, error)
	toJSON := func(pod *corev1.Pod) ([]byte, error) { return json.Marshal(pod) }
	for name, format := range map[string]struct {
		encode       func(*corev1.Pod) ([]byte, error)
		quick, whole decoder
	}{
		"JSON":     {encode: toJSON, quick: decode.ForSnapshot, whole: decode.Whole},
		"protobuf": {encode: (*corev1.Pod).Marshal, quick: decode.ProtobufForSnapshot, whole: decode.Protobuf},
	} {
		for seed := range int64(5) {
			compact := func(read decoder) cluster.APIObject {
				data, err := format.encode(fullPod(seed))
				if err != nil {
					t.Fatal(err)
				}
				api, err := read(cluster.KindPod, data)
				if err != nil {
					t.Fatal(err)
				}
				pod, _ := cluster.Compact(api)
				return cluster.ToAPI(pod)
			}
			if got, want := compact(format.quick), compact(format.whole); !reflect.DeepEqual(got, want) {
				t.Errorf("%s, seed %d: %s", name, seed, diff.Diff(want, got))
			}
		}
	}
}

func TestRecyclingAPodLeavesItsCompactFormAlone(t *testing.T) {
	var compacted []cluster.Object
	for seed := range int64(20) {
		data, _ := fullPod(seed).Marshal()
		api, err := decode.ProtobufForSnapshot(cluster.KindPod, data)
		if err != nil {
			t.Fatal(err)
		}
		pod, _ := cluster.Compact(api)
		decode.Recycle(api)
		compacted = append(compacted, pod)
	}
	for seed, pod := range compacted {
		got := cluster.ToAPI(pod).(*corev1.Pod)
		data, _ := fullPod(int64(seed)).Marshal()
		fresh, err := decode.Protobuf(cluster.KindPod, data)
		if err != nil {
			t.Fatal(err)
		}
		// Equal specs are one object, so a damaged one would be in want too. Its digest would not match, though.
		want, _ := cluster.Compact(fresh)
		again, _ := cluster.Compact(got)
		if !cluster.Same(pod, want) || again.(*cluster.Pod).Spec != pod.(*cluster.Pod).Spec {
			t.Errorf("seed %d: %s", seed, diff.Diff(fresh, got))
		}
	}
}
