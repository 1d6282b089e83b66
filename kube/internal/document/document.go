// Package document finds the Kubernetes objects in a dump of JSON or YAML.
// It holds a few objects at a time, never a whole list.
package document

import (
	"bytes"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foredrain/foredrain/kube/internal/parallel"
)

// The limits of one stream.
const (
	// MaxObjectSize is ten times what etcd stores.
	MaxObjectSize = 16 << 20
	// maxHeldSize bounds the items that wait for their list to name its kind.
	maxHeldSize = 2 << 30
	// MaxListDepth bounds lists inside lists.
	MaxListDepth = 8
	// These bound the blank lines, comments and the like between two objects, so that an endless
	// stream of them ends soon. The logs in kubectl cluster-info dump do not count.
	maxBytesWithoutObject = 128 << 20
	maxLinesWithoutObject = 1_000_000
)

// Object is one object that is not a list.
type Object struct {
	// TypeMeta is the object's own or, failing that, its list's. It can be empty.
	metav1.TypeMeta
	JSON []byte
	Line int
}

// List is a list without its items. A bare array has no kind.
type List struct {
	metav1.TypeMeta
	Metadata metav1.ListMeta `json:"metadata"`
}

// ItemType returns the type of a typed list's items, and nothing for a mixed list.
func (l List) ItemType() metav1.TypeMeta {
	if kind, isList := strings.CutSuffix(l.Kind, "List"); isList && kind != "" {
		return metav1.TypeMeta{APIVersion: l.APIVersion, Kind: kind}
	}
	return metav1.TypeMeta{}
}

// Handler receives what a stream holds. Only Decode and Use are required.
type Handler[T any] struct {
	// Decode runs on several goroutines at once. Read adds the line number to its error.
	Decode func(Object) (T, error)
	// Use gets each decoded object, on the caller's goroutine.
	Use func(T) error
	// List is called for each list, after its items.
	List func(List)
	// Diagnostic gets each line that kubectl meant for standard error.
	Diagnostic func(line string)
}

// Read passes a stream's objects to the handler, and stops at the first error.
func Read[T any](stream io.Reader, handler Handler[T]) error {
	// text.NewReader would also check the UTF-8, which makes a large dump 20% slower to load.
	// Invalid bytes are replaced later, as each object is parsed.
	utf8 := transform.NewReader(stream, unicode.BOMOverride(transform.Nop))
	return (&reader[T]{Handler: handler}).read(utf8, 1)
}

// chunk is what a scanner cuts from the text: an object, or the end of a list.
type chunk struct {
	line int
	text []byte
	yaml bool
	// anchors is the earlier YAML items that this one may refer to.
	anchors []byte
	// list is what is known so far of the list that an item is in.
	list *List
	end  bool
	// A YAML list's text lacks its items, which are itemLines lines after the line itemsAt.
	itemsAt, itemLines int
}

func (c chunk) mayBeObject() bool { return bytes.IndexByte(c.text, ':') >= 0 }

// outcome is what a chunk turned out to be.
type outcome uint8

const (
	decoded outcome = iota
	blank
	endsList
	// awaitsKind is an item without a kind, in a list whose kind has not come yet.
	awaitsKind
	// isList is a list inside a list.
	isList
)

type result[T any] struct {
	outcome outcome
	object  Object
	list    *List
	value   T
	err     error
}

type reader[T any] struct {
	Handler[T]
	depth    int
	held     []Object
	heldSize int
}

func (r *reader[T]) read(stream io.Reader, firstLine int) error {
	queue := parallel.Queue[chunk, result[T]]{Work: r.prepare, Use: r.deliver}
	scanner := scanner{lines: newLines(stream, firstLine, r.Diagnostic)}
	scanner.emit = func(c chunk) error {
		if c.mayBeObject() {
			scanner.sinceObject = extent{}
		}
		return queue.Add(c, len(c.text))
	}
	scanErr := scanner.scan()
	if err := queue.Finish(); err != nil {
		return err // it lies earlier in the text
	}
	return scanErr
}

func (r *reader[T]) prepare(c chunk) result[T] {
	if c.end {
		return result[T]{outcome: endsList, list: c.list}
	}
	object, err := c.object()
	switch {
	case err != nil:
		return result[T]{err: err}
	case object.JSON == nil:
		return result[T]{outcome: blank}
	case strings.HasSuffix(object.Kind, "List") && hasItems(object.JSON):
		return result[T]{outcome: isList, object: object}
	case object.Kind == "" && c.list != nil && c.list.Kind == "":
		return result[T]{outcome: awaitsKind, object: object}
	}
	value, err := r.decode(object, c.list)
	return result[T]{value: value, err: err}
}

func (r *reader[T]) decode(object Object, list *List) (T, error) {
	if object.Kind == "" && list != nil {
		object.TypeMeta = list.ItemType()
	}
	value, err := r.Decode(object)
	if err != nil {
		err = &Error{Line: object.Line, Cause: err}
	}
	return value, err
}

func (r *reader[T]) deliver(res result[T]) error {
	switch {
	case res.err != nil || res.outcome == blank:
		return res.err
	case res.outcome == endsList:
		return r.endList(res.list)
	case res.outcome == awaitsKind:
		return r.hold(res.object)
	case res.outcome == isList:
		return r.readNested(res.object)
	default:
		return r.Use(res.value)
	}
}

// hold keeps an item without a kind until its list ends. With sorted keys, "kind" follows "items".
func (r *reader[T]) hold(object Object) error {
	r.held = append(r.held, object)
	r.heldSize += len(object.JSON)
	if r.heldSize > maxHeldSize {
		return errorAt(object.Line,
			"over %d GiB of items have no kind; put the list's kind before its items", maxHeldSize>>30)
	}
	return nil
}

func (r *reader[T]) endList(list *List) error {
	held := r.held
	r.held = nil
	r.heldSize = 0
	for _, object := range held {
		value, err := r.decode(object, list)
		if err == nil {
			err = r.Use(value)
		}
		if err != nil {
			return err
		}
	}
	if r.List != nil {
		r.List(*list)
	}
	return nil
}

func (r *reader[T]) readNested(list Object) error {
	if r.depth == MaxListDepth {
		return &Error{Line: list.Line, Cause: ErrListsTooDeep}
	}
	nested := reader[T]{Handler: r.Handler, depth: r.depth + 1}
	return nested.read(bytes.NewReader(list.JSON), list.Line)
}

func (c chunk) object() (Object, error) {
	data := c.text
	if c.yaml {
		var err error
		data, err = c.yamlAsJSON()
		if err != nil {
			return Object{}, err
		}
	}
	switch jsontext.Value(data).Kind() {
	case 'n':
		return Object{}, nil
	case '{':
		return Object{TypeMeta: typeOf(data), JSON: data, Line: c.line}, nil
	case '[':
		list := []byte(`{"kind":"List","items":` + string(data) + "}")
		return Object{TypeMeta: metav1.TypeMeta{Kind: "List"}, JSON: list, Line: c.line}, nil
	default:
		return Object{}, &Error{Line: c.line, Cause: errPlainValue}
	}
}
