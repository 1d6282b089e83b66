package api

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/foredrain/foredrain/internal/cluster"
)

// fullPod has both what a snapshot keeps and what decoding skips.
func fullPod(name string) corev1.Pod {
	container := corev1.Container{
		Name:         "main",
		Image:        "web:1",
		Args:         []string{strings.Repeat("long enough to shorten a varint ", 8)},
		Env:          []corev1.EnvVar{{Name: "PASSWORD", Value: "hunter2"}},
		Ports:        []corev1.ContainerPort{{ContainerPort: 80, HostPort: 8080}},
		VolumeMounts: []corev1.VolumeMount{{Name: "logs", MountPath: "/logs"}},
		Resources:    corev1.ResourceRequirements{Requests: corev1.ResourceList{"cpu": resource.MustParse("250m")}},
	}
	return corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:     "shop",
			Name:          name,
			Labels:        map[string]string{"app": "web"},
			ManagedFields: []metav1.ManagedFieldsEntry{{Manager: "kubectl"}},
			Annotations:   map[string]string{corev1.LastAppliedConfigAnnotation: "hunter2"},
		},
		Spec: corev1.PodSpec{
			NodeName:       "n1",
			Containers:     []corev1.Container{container},
			InitContainers: []corev1.Container{container},
			Volumes: []corev1.Volume{
				{Name: "logs", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/var"}}},
				{Name: "token", VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{}}},
			},
		},
		Status: corev1.PodStatus{Phase: corev1.PodRunning, ContainerStatuses: []corev1.ContainerStatus{{
			Name:         "main",
			RestartCount: 3,
			ImageID:      "sha256:0",
			State:        corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff"}},
		}}},
	}
}

func protobufList(meta metav1.ListMeta, pods ...corev1.Pod) []byte {
	list, _ := (&corev1.PodList{ListMeta: meta, Items: pods}).Marshal()
	return wrap("PodList", list)
}

func wrap(kind string, message []byte) []byte {
	envelope, _ := (&runtime.Unknown{TypeMeta: runtime.TypeMeta{APIVersion: "v1", Kind: kind}, Raw: message}).Marshal()
	return append(bytes.Clone(protobufMagic), envelope...)
}

func serveProtobuf(w http.ResponseWriter, body []byte) {
	w.Header().Set("Content-Type", mediaProtobuf)
	_, _ = w.Write(body)
}

func TestListFollowsPagesAndKeepsWhatASnapshotNeeds(t *testing.T) {
	pods := []corev1.Pod{fullPod("a"), fullPod("b"), fullPod("c")}
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("continue") == "" {
			serveProtobuf(w, protobufList(metav1.ListMeta{Continue: "more", ResourceVersion: "7"}, pods[:2]...))
		} else {
			serveProtobuf(w, protobufList(metav1.ListMeta{ResourceVersion: "7"}, pods[2]))
		}
	})
	items, resourceVersion, err := client.List(t.Context(), cluster.KindPod)
	if err != nil || len(items) != len(pods) || resourceVersion != "7" {
		t.Fatalf("got %d pods at version %q, and %v", len(items), resourceVersion, err)
	}
	for i, item := range items {
		if want := cluster.NewPod(&pods[i]); !cluster.Same(item.Object, want) {
			t.Errorf("got %+v, want %+v", item.Object, want)
		}
	}
}

func TestListThatIsCutIsNeverTakenForWhole(t *testing.T) {
	body := protobufList(metav1.ListMeta{}, fullPod("a"), fullPod("b"))
	const trailer = 4 // the envelope's two empty fields
	for cut := range len(body) - trailer {
		if _, err := scanProtobufList(bytes.NewReader(body[:cut]), func([]byte) error { return nil }); err == nil {
			t.Fatalf("%d of %d bytes passed for a list", cut, len(body))
		}
	}
}

func TestPDBsOfAnOldServerAreFound(t *testing.T) {
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/apis/policy/v1beta1/poddisruptionbudgets" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, `{"kind":"PodDisruptionBudgetList","items":[{"metadata":{"name":"web","namespace":"shop"}}]}`)
	})
	for range 2 {
		if items, _, err := client.List(t.Context(), cluster.KindPDB); len(items) != 1 {
			t.Errorf("got %d PDBs and %v, want the one at v1beta1", len(items), err)
		}
	}
}

func TestFetchHidesSecrets(t *testing.T) {
	client := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		serveProtobuf(w, protobufList(metav1.ListMeta{}, fullPod("a")))
	})
	pod, err := client.Fetch(t.Context(), cluster.NewRef(cluster.KindPod, "shop", "a"))
	text := fmt.Sprint(pod)
	if err != nil || strings.Contains(text, "hunter2") || !strings.Contains(text, "PASSWORD") {
		t.Errorf("got %s and %v, want the variable's name without its value", text, err)
	}
}

func FuzzProtobuf(f *testing.F) {
	f.Add(protobufList(metav1.ListMeta{ResourceVersion: "1"}, fullPod("a"), corev1.Pod{}))
	f.Fuzz(func(t *testing.T, body []byte) {
		_, _ = scanProtobufList(bytes.NewReader(body), func(data []byte) error {
			var whole corev1.Pod
			if err := whole.Unmarshal(data); err != nil {
				return err
			}
			item, err := new(Client).compact(t.Context(), cluster.KindPod, encoded{data: data, protobuf: true})
			if err == nil && !cluster.Same(item.Object, cluster.NewPod(&whole)) {
				t.Errorf("skipping fields gave %+v, and decoding all gave %+v", item.Object, cluster.NewPod(&whole))
			}
			return err
		})
	})
}

func TestALongListKeepsItsOrderAndEachPodsOwnFields(t *testing.T) {
	pods := make([]corev1.Pod, 2000) // several batches for the decoders
	for i := range pods {
		pods[i] = fullPod(fmt.Sprint("pod-", i))
		pods[i].Spec.Containers[0].Image = fmt.Sprint("web:", i)
		pods[i].Status.ContainerStatuses = pods[i].Status.ContainerStatuses[:i%2]
	}
	client := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		serveProtobuf(w, protobufList(metav1.ListMeta{}, pods...))
	})
	items, _, err := client.List(t.Context(), cluster.KindPod)
	if err != nil || len(items) != len(pods) {
		t.Fatalf("got %d pods and %v", len(items), err)
	}
	for i, item := range items {
		ownImage := item.Object.(*cluster.Pod).Spec.Containers[0].Image == fmt.Sprint("web:", i)
		if want := cluster.NewPod(&pods[i]); !ownImage || !cluster.Same(item.Object, want) {
			t.Fatalf("got %+v, want %+v", item.Object, want)
		}
	}
}
