package document

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"

	"github.com/foredrain/foredrain/internal/text"
)

const bufferSize = 64 << 10

// kubectl cluster-info dump puts each container's log between these.
var (
	logStart = []byte("==== START logs for ")
	logEnd   = []byte("==== END logs for ")
)

var (
	// diagnosticLine matches what kubectl writes to standard error, which 2>&1 mixes in.
	diagnosticLine = regexp.MustCompile(`^(Warning: |WARNING: |Error from server|error: |No resources found|` +
		`Cluster info dumped to |[IWEF]\d{4} \d\d:\d\d:\d\d)`)
	// ignoredLine matches comments, and what comes along when data is copied from a terminal or a page.
	ignoredLine   = regexp.MustCompile("^(#|%YAML |```|\x1a)")
	newline       = []byte("\n")
	byteOrderMark = []byte("\uFEFF")
)

// lines reads text line by line, and blanks the lines that are not data. A line
// longer than the buffer comes in parts.
type lines struct {
	source     *bufio.Reader
	diagnostic func(string)
	// rest is what has not been consumed of the present part.
	rest []byte
	// number is the line of the next byte. midLine is set unless that byte begins the line.
	number  int
	midLine bool
	inLog   bool
	// sinceObject is how much has been read since the last object, logs aside.
	sinceObject extent
	err         error
}

type extent struct{ lines, bytes int }

func newLines(stream io.Reader, number int, diagnostic func(string)) *lines {
	if diagnostic == nil {
		diagnostic = func(string) {}
	}
	return &lines{source: bufio.NewReaderSize(stream, bufferSize), number: number, diagnostic: diagnostic}
}

// peek returns the next bytes, up to the end of their line, and none at the end of the text.
func (l *lines) peek() []byte {
	if len(l.rest) == 0 && l.err == nil {
		l.rest = l.readPart()
		if !l.midLine && len(l.rest) > 0 && (l.inLog || (l.rest[0] != ' ' && l.rest[0] != '\n')) {
			l.dropNoise()
		}
	}
	return l.rest
}

func (l *lines) consume(n int) {
	l.midLine = l.rest[n-1] != '\n'
	if !l.midLine {
		l.number++
	}
	l.rest = l.rest[n:]
}

func (l *lines) readPart() []byte {
	part, err := l.source.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		l.err = err
	}
	if !l.inLog {
		l.sinceObject.bytes += len(part)
		if err == nil {
			l.sinceObject.lines++
		}
	}
	if l.sinceObject.lines > maxLinesWithoutObject || l.sinceObject.bytes > maxBytesWithoutObject {
		l.err = errNoObject
	}
	return part
}

func (l *lines) dropNoise() {
	l.rest = bytes.TrimPrefix(l.rest, byteOrderMark) // cat leaves one for each file
	switch {
	case l.inLog:
		l.inLog = !bytes.Contains(l.blankLine(), logEnd)
	case bytes.HasPrefix(l.rest, logStart):
		l.inLog = true
		l.blankLine()
	case diagnosticLine.Match(l.rest):
		l.diagnostic(string(bytes.TrimSpace(l.rest)))
		l.blankLine()
	case len(l.rest) == 0 || ignoredLine.Match(l.rest) || startsWithPrompt(l.rest):
		l.blankLine()
	}
}

func startsWithPrompt(line []byte) bool {
	const longestPrompt = 256
	if line[0] == '{' || line[0] == '-' { // most lines that come here
		return false
	}
	_, found := text.CutPrompt(string(line[:min(len(line), longestPrompt)]))
	return found
}

// blankLine drops the present line except for its line break, and returns its end.
func (l *lines) blankLine() []byte {
	const kept = 1 << 10
	tail := l.rest
	for l.err == nil && !bytes.HasSuffix(tail, newline) {
		tail = append(bytes.Clone(tail[max(0, len(tail)-kept):]), l.readPart()...)
	}
	l.rest = newline
	return tail
}

// appendLine consumes the rest of the line, unless text would grow too big.
func (l *lines) appendLine(text []byte) ([]byte, error) {
	for part := l.peek(); len(part) > 0; part = l.peek() {
		if len(text)+len(part) > MaxObjectSize {
			return nil, &Error{Line: l.number, Cause: errObjectTooBig}
		}
		text = append(text, part...)
		l.consume(len(part))
		if !l.midLine {
			break
		}
	}
	return text, nil
}

// ahead returns the next few hundred bytes, across lines, without consuming them.
func (l *lines) ahead() []byte {
	const enough = 256
	if len(l.peek()) >= enough || l.err != nil {
		return l.rest[:min(len(l.rest), enough)]
	}
	l.rest = bytes.Clone(l.rest) // Peek may move the buffer
	next, _ := l.source.Peek(enough)
	return append(l.rest[:len(l.rest):len(l.rest)], next...)
}

func (l *lines) skipBlank() {
	for part := l.peek(); len(part) > 0 && isBlank(part); part = l.peek() {
		l.consume(len(part))
	}
}

// atSeparator reports that the next line begins or ends a YAML document.
func (l *lines) atSeparator() bool {
	line := l.peek()
	marked := bytes.HasPrefix(line, []byte("---")) || bytes.HasPrefix(line, []byte("..."))
	return marked && !l.midLine && (len(line) == 3 || isBlank(line[3:4]))
}

func (l *lines) atSectionEnd() bool { return len(l.peek()) == 0 || l.atSeparator() }

// readError returns why the text ended early, if it did.
func (l *lines) readError() error {
	switch {
	case l.err == nil || (errors.Is(l.err, io.EOF) && !l.inLog):
		return nil
	case errors.Is(l.err, io.EOF) || errors.Is(l.err, io.ErrUnexpectedEOF):
		return &Error{Line: l.number, Cause: ErrCutShort}
	default:
		return &Error{Line: l.number, Cause: l.err}
	}
}

func isBlank(text []byte) bool { return len(bytes.TrimLeft(text, " \t\r\n")) == 0 }
