package document

import (
	"errors"
	"fmt"

	"github.com/foredrain/foredrain/internal/text"
)

// Errors for a stream that holds no usable data.
var (
	ErrEmpty   = errors.New("is empty; run the command that made it again, and check for errors")
	ErrNotData = errors.New("this is not JSON or YAML; remove the line if it is a shell's prompt, " +
		"or save the output of kubectl get with -o json")
	ErrTable = errors.New("this is kubectl's table output; run kubectl get again with -o json")
	// ErrDescribe is for text that looks like YAML.
	ErrDescribe = errors.New("this is kubectl describe's output; use kubectl get with -o json")
	ErrCutShort = errors.New("the data is cut short; copy or collect it again")
	ErrLoneCR   = errors.New("a line ends in CR alone; save the file with LF or CRLF line ends")
)

// ErrListsTooDeep is for lists inside lists, beyond MaxListDepth.
var ErrListsTooDeep = fmt.Errorf("lists are nested more than %d deep", MaxListDepth)

var (
	errObjectTooBig = fmt.Errorf("one object is larger than the limit of %d MiB", MaxObjectSize>>20)
	errNoObject     = fmt.Errorf("there is no object within the limit of %s lines or %d MiB",
		text.Number(maxLinesWithoutObject), maxBytesWithoutObject>>20)
	errPlainValue = errors.New("expected a Kubernetes object, but found a plain value")
)

// Error is an error at a line of the text.
type Error struct {
	Line  int
	Cause error
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Cause) }

func (e *Error) Unwrap() error { return e.Cause }

func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Cause: fmt.Errorf(format, args...)}
}

// InFile puts a file's name before an error from Read.
func InFile(name string, err error) error {
	if errors.Is(err, ErrEmpty) {
		return fmt.Errorf("%s %w", name, err)
	}
	return fmt.Errorf("%s: %w", name, err)
}
