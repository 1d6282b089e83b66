package decode

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/cluster"
)

// Skipping a field costs far less than decoding it, so what no snapshot keeps
// is cut from the bytes first.
var unusedInPods = func() *fieldFilter {
	paths := []string{"ObjectMeta.ManagedFields", "Spec.EphemeralContainers", "Status.PodIPs", "Status.HostIPs"}
	for _, field := range []string{"Projected", "ConfigMap", "Secret", "DownwardAPI"} {
		paths = append(paths, "Spec.Volumes.VolumeSource."+field)
	}
	for _, field := range []string{
		"Command", "Args", "Env", "EnvFrom", "LivenessProbe",
		"ReadinessProbe.ProbeHandler", "StartupProbe.ProbeHandler", "Lifecycle.PostStart",
		"TerminationMessagePath", "TerminationMessagePolicy", "ImagePullPolicy",
	} {
		paths = append(paths, "Spec.Containers."+field, "Spec.InitContainers."+field)
	}
	for _, field := range []string{"LastTerminationState", "Image", "ImageID", "ContainerID", "VolumeMounts", "User"} {
		paths = append(paths, "Status.ContainerStatuses."+field, "Status.InitContainerStatuses."+field)
	}
	return newFieldFilter(reflect.TypeFor[corev1.Pod](), paths...)
}()

// Every kind has its metadata under the same field number as a pod.
var unusedInOthers = newFieldFilter(reflect.TypeFor[corev1.Pod](), "ObjectMeta.ManagedFields")

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// ProtobufForSnapshot decodes at least what cluster.Compact keeps.
func ProtobufForSnapshot(kind cluster.Kind, data []byte) (cluster.APIObject, error) {
	unused := unusedInOthers
	if kind == cluster.KindPod {
		unused = unusedInPods
	}
	buffer, _ := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	filtered, err := unused.filter((*buffer)[:0], data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", kind, err)
	}
	*buffer = filtered
	if kind == cluster.KindPod {
		pod, _ := emptyPods.Get().(*corev1.Pod)
		return unmarshalProtobuf(kind, filtered, pod)
	}
	return Protobuf(kind, filtered)
}

var emptyPods = sync.Pool{New: func() any { return new(corev1.Pod) }}

// Recycle takes back what ProtobufForSnapshot returned, once it has been compacted. A compact pod refers to
// neither the API pod nor the four slices that are kept here, which are a third of a list's garbage.
func Recycle(object cluster.APIObject) {
	if pod, ok := object.(*corev1.Pod); ok {
		*pod = corev1.Pod{
			Spec: corev1.PodSpec{Containers: pod.Spec.Containers[:0], Volumes: pod.Spec.Volumes[:0]},
			Status: corev1.PodStatus{
				Conditions:        pod.Status.Conditions[:0],
				ContainerStatuses: pod.Status.ContainerStatuses[:0],
			},
		}
		emptyPods.Put(pod)
	}
}

// Protobuf decodes a whole object, which does not refer to data.
func Protobuf(kind cluster.Kind, data []byte) (cluster.APIObject, error) {
	return unmarshalProtobuf(kind, data, kind.New())
}

func unmarshalProtobuf(kind cluster.Kind, data []byte, object cluster.APIObject) (cluster.APIObject, error) {
	message, _ := object.(interface{ Unmarshal([]byte) error })
	if err := message.Unmarshal(data); err != nil {
		return nil, fmt.Errorf("%s: %w", kind, err)
	}
	return object, nil
}

// fieldFilter says, by field number, what to drop from a message. A filter without fields
// drops the whole message.
type fieldFilter struct {
	fields map[protowire.Number]*fieldFilter
}

// newFieldFilter takes paths of Go's field names, and finds their numbers in the types' tags.
func newFieldFilter(message reflect.Type, paths ...string) *fieldFilter {
	root := &fieldFilter{}
	for _, path := range paths {
		filter := root
		parent := message
		for name := range strings.SplitSeq(path, ".") {
			field, _ := parent.FieldByName(name) // a wrong name panics at start-up
			number, _ := strconv.Atoi(strings.Split(field.Tag.Get("protobuf"), ",")[1])
			filter = filter.child(protowire.Number(number))
			parent = field.Type
			if parent.Kind() == reflect.Slice || parent.Kind() == reflect.Pointer {
				parent = parent.Elem()
			}
		}
	}
	return root
}

func (f *fieldFilter) child(number protowire.Number) *fieldFilter {
	if f.fields == nil {
		f.fields = map[protowire.Number]*fieldFilter{}
	}
	if f.fields[number] == nil {
		f.fields[number] = &fieldFilter{}
	}
	return f.fields[number]
}

var errBrokenProtobuf = errors.New("broken protobuf")

// filter appends what it keeps of a message to out.
func (f *fieldFilter) filter(out, message []byte) (_ []byte, err error) {
	for len(message) > 0 && err == nil {
		number, wireType, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil, errBrokenProtobuf
		}
		inner := f.fields[number]
		switch {
		case inner == nil || wireType != protowire.BytesType:
			out = append(out, message[:size]...)
		case inner.fields != nil:
			out, err = inner.filterField(out, message[:size])
		}
		message = message[size:]
	}
	return out, err
}

// filterField appends a field that holds a message, filtered. The new length is written over the
// old one with the same number of bytes, which works because a varint may be padded.
func (f *fieldFilter) filterField(out, field []byte) ([]byte, error) {
	_, _, tagSize := protowire.ConsumeTag(field)
	_, width := protowire.ConsumeVarint(field[tagSize:])
	out = append(out, field[:tagSize+width]...)
	start := len(out)
	out, err := f.filter(out, field[tagSize+width:])
	if err != nil {
		return nil, err
	}
	length := len(out) - start
	for i := start - width; i < start; i++ {
		out[i] = out[i]&0x80 | byte(length&0x7f) // keep the continuation bit
		length >>= 7
	}
	return out, nil
}
