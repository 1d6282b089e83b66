package recording

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/kube/internal/decode"
	"github.com/foredrain/foredrain/kube/internal/document"
)

const (
	// maxLineSize leaves room for the usage of a million pods.
	maxLineSize = 128 << 20
	// maxEntries bounds the memory that a replay takes.
	maxEntries = 20_000_000
)

// Read reads a decompressed recording. One that is cut short plays up to the cut.
func Read(stream io.Reader) (*Recording, error) {
	lines := bufio.NewScanner(text.NewReader(stream))
	lines.Buffer(nil, maxLineSize)
	reader := reader{appender: newAppender()}
	lines.Split(reader.wholeLines)
	number := 1
	for ; lines.Scan(); number++ {
		if err := reader.line(number, lines.Bytes()); err != nil {
			return nil, &document.Error{Line: number, Cause: err}
		}
	}
	recording, err := reader.finish(lines.Err())
	if err != nil {
		return nil, &document.Error{Line: number, Cause: err}
	}
	return recording, nil
}

type reader struct {
	*appender
	next moment
	// hasHeader is set once the header is read.
	hasHeader bool
	// unfinished is set while there are lines, or part of one, after the last moment.
	unfinished bool
	// searched is how much of the present line has no line break. Searching that again after
	// each read would take minutes on a long line.
	searched int
}

// wholeLines is a bufio.SplitFunc that leaves out a last line that was cut short.
func (r *reader) wholeLines(data []byte, atEnd bool) (int, []byte, error) {
	if found := bytes.IndexByte(data[r.searched:], '\n'); found >= 0 {
		end := r.searched + found
		r.searched = 0
		return end + 1, data[:end], nil
	}
	r.searched = len(data)
	if atEnd && json.Valid(data) { // it lacks only its line break
		r.searched = 0
		return len(data), data, nil
	}
	if atEnd && len(bytes.TrimSpace(data)) > 0 {
		r.unfinished = true
	}
	return 0, nil, nil
}

func (r *reader) line(number int, data []byte) error {
	switch {
	case number > maxEntries:
		return fmt.Errorf("the recording has more than the limit of %s lines; record for a shorter time",
			text.Number(maxEntries))
	case len(bytes.TrimSpace(data)) == 0:
		return nil
	case !r.hasHeader:
		r.hasHeader = true
		var first header
		if err := decode.JSON(data, &first); err != nil {
			return err
		}
		return first.check()
	}
	var e entry
	if err := decode.JSON(data, &e); err != nil {
		return fmt.Errorf("the recording is damaged: %w", err)
	}
	r.unfinished = e.Moment == nil
	return r.entry(e)
}

// entry ignores what it does not know, so that a format can gain optional lines and kinds.
func (r *reader) entry(e entry) error {
	switch {
	case e.Source != nil:
		r.next.source = e.Source
	case e.Put != nil:
		return r.put(e.Put)
	case e.Delete != nil:
		if kind, ok := cluster.ParseKind(e.Delete.Kind); ok {
			r.remove(cluster.NewRef(kind, e.Delete.Namespace, e.Delete.Name))
		}
	case e.PutCustom != nil:
		return r.putCustom(e.PutCustom)
	case e.DeleteCustom != nil:
		kind := schema.GroupKind{Group: e.DeleteCustom.Group, Kind: e.DeleteCustom.Kind}
		r.remove(cluster.NewCustomRef(kind, e.DeleteCustom.Namespace, e.DeleteCustom.Name))
	case e.Usage != nil:
		r.next.usage = e.Usage.restore()
	case e.Moment != nil:
		return r.endMoment(*e.Moment)
	}
	return nil
}

func (r *reader) put(data []byte) error {
	var meta metav1.TypeMeta
	if err := decode.JSON(data, &meta); err != nil {
		return err
	}
	kind, ok := decode.KindOf(meta)
	if !ok {
		return nil
	}
	api, err := decode.Whole(kind, data)
	if err != nil {
		return err
	}
	object, _ := cluster.Compact(api)
	r.next.changes = append(r.next.changes, change{object: object})
	return nil
}

func (r *reader) putCustom(data []byte) error {
	var api unstructured.Unstructured
	if api.UnmarshalJSON(data) != nil {
		return errors.New("the recording is damaged: a custom resource is not an object with a kind")
	}
	if object, ok := cluster.Compact(&api); ok {
		r.next.changes = append(r.next.changes, change{object: object})
	}
	return nil
}

func (r *reader) remove(ref cluster.Ref) {
	r.next.changes = append(r.next.changes, change{deleted: &ref})
}

func (r *reader) endMoment(at time.Time) error {
	if r.next.source == nil {
		return errors.New("the recording is damaged: its first moment names no source")
	}
	r.next.at = at
	r.add(r.next)
	r.next.changes = nil
	return nil
}

func (r *reader) finish(err error) (*Recording, error) {
	cut := errors.Is(err, io.ErrUnexpectedEOF)
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("the line is longer than the limit of %d MiB", maxLineSize>>20)
	case err != nil && !cut:
		return nil, err
	case len(r.recording.moments) == 0:
		return nil, errors.New("the recording is cut short before its first moment; record it again")
	}
	r.recording.cutShort = cut || r.unfinished
	return r.recording, nil
}
