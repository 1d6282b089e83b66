package recording

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/kube/internal/decode"
	"github.com/foredrain/foredrain/kube/internal/document"
	"github.com/foredrain/foredrain/kube/internal/parallel"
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
	r := &reader{appender: newAppender()}
	r.queue = parallel.Queue[line, decodedLine]{Work: line.decode, Use: r.use}
	lines.Split(r.wholeLines)
	number, scanErr := r.scan(lines)
	if err := r.queue.Finish(); err != nil {
		return nil, err // it lies earlier in the recording
	}
	recording, err := r.finish(scanErr)
	if err != nil {
		return nil, &document.Error{Line: number, Cause: err}
	}
	return recording, nil
}

type reader struct {
	*appender
	queue parallel.Queue[line, decodedLine]
	next  moment
	// hasHeader is set once the header is read.
	hasHeader bool
	// unfinished is set while there are lines after the last moment.
	unfinished bool
	// endsMidLine is set if the last line was cut short.
	endsMidLine bool
	// searched is how much of the present line has no line break. Searching that again after
	// each read would take minutes on a long line.
	searched int
}

// scan queues every line, and returns the number of the one at which it stopped.
func (r *reader) scan(lines *bufio.Scanner) (number int, _ error) {
	for number = 1; lines.Scan(); number++ {
		if err := r.queueLine(number, lines.Bytes()); err != nil {
			return number, err
		}
	}
	return number, lines.Err()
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
		r.endsMidLine = true
	}
	return 0, nil, nil
}

func (r *reader) queueLine(number int, data []byte) error {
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
	return r.queue.Add(line{number: number, data: bytes.Clone(data)}, len(data))
}

// use takes the decoded lines in their order.
func (r *reader) use(l decodedLine) error {
	err := l.err
	r.unfinished = l.entry.Moment == nil
	switch {
	case err != nil:
	case l.entry.Source != nil:
		r.next.source = l.entry.Source
	case l.change != nil:
		r.next.changes = append(r.next.changes, *l.change)
	case l.entry.Usage != nil:
		r.next.usage = l.entry.Usage.restore()
	case l.entry.Moment != nil:
		err = r.endMoment(*l.entry.Moment)
	}
	if err != nil {
		return &document.Error{Line: l.number, Cause: err}
	}
	return nil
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
	r.recording.cutShort = cut || r.unfinished || r.endsMidLine
	return r.recording, nil
}
