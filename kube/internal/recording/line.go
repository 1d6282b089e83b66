package recording

import (
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/kube/internal/decode"
)

// line is a line after the header. It is decoded without regard to the others, so on any core.
type line struct {
	number int
	data   []byte
}

type decodedLine struct {
	number int
	entry  entry
	// change is set if the entry puts or deletes an object of a kind that this release knows.
	change *change
	err    error
}

func (l line) decode() decodedLine {
	decoded := decodedLine{number: l.number}
	if err := decode.JSON(l.data, &decoded.entry); err != nil {
		decoded.err = fmt.Errorf("the recording is damaged: %w", err)
		return decoded
	}
	decoded.change, decoded.err = decoded.entry.change()
	return decoded
}

// change ignores what it does not know, so that a format can gain optional lines and kinds.
func (e entry) change() (*change, error) {
	switch {
	case e.Put != nil:
		return putBuiltIn(e.Put)
	case e.PutCustom != nil:
		return putCustom(e.PutCustom)
	case e.Delete != nil:
		if kind, ok := cluster.ParseKind(e.Delete.Kind); ok {
			return &change{deleted: new(cluster.NewRef(kind, e.Delete.Namespace, e.Delete.Name))}, nil
		}
	case e.DeleteCustom != nil:
		kind := schema.GroupKind{Group: e.DeleteCustom.Group, Kind: e.DeleteCustom.Kind}
		return &change{deleted: new(cluster.NewCustomRef(kind, e.DeleteCustom.Namespace, e.DeleteCustom.Name))}, nil
	}
	return nil, nil
}

func putBuiltIn(data []byte) (*change, error) {
	var meta metav1.TypeMeta
	if err := decode.JSON(data, &meta); err != nil {
		return nil, err
	}
	kind, ok := decode.KindOf(meta)
	if !ok {
		return nil, nil
	}
	api, err := decode.Whole(kind, data)
	if err != nil {
		return nil, err
	}
	object, _ := cluster.Compact(api)
	return &change{object: object}, nil
}

func putCustom(data []byte) (*change, error) {
	var api unstructured.Unstructured
	if api.UnmarshalJSON(data) != nil {
		return nil, errors.New("the recording is damaged: a custom resource is not an object with a kind")
	}
	if object, ok := cluster.Compact(&api); ok {
		return &change{object: object}, nil
	}
	return nil, nil
}
