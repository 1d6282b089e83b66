package dump

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/foredrain/foredrain/internal/text"
)

// The limits of one Load. A dump of 150,000 pods is about 2 GiB of JSON, and
// compresses about 30-fold.
const (
	maxBytes     = 32 << 30
	maxExpansion = 500
	// freeExpansion is how much may be expanded before the ratio counts.
	freeExpansion = 64 << 20
	maxNesting    = 6
	// These end an endless stream long before maxBytes would. A bundle can hold an object a few times,
	// so maxRepeats is for each object, and freeRepeats is how many may come before that counts.
	maxRepeats  = 10
	freeRepeats = 50_000
)

// limits holds the rest, which take long to reach. Tests lower them.
type limits struct {
	files, objects int
	// unusedInARow bounds the objects of other kinds in a file that the user has named.
	unusedInARow int
	// zipInMemory bounds a zip that is not a file, because its index is at its end.
	zipInMemory int
}

var defaultLimits = limits{files: 2_000_000, objects: 3_000_000, unusedInARow: 1_000_000, zipInMemory: 1 << 30}

var errLimit = errors.New("over the limit")

func overLimit(format string, args ...any) error {
	return fmt.Errorf("%w of %s", errLimit, fmt.Sprintf(format, args...))
}

// limiter counts what a Load has read, and ends it at a limit or with its context.
type limiter struct {
	ctx      context.Context
	progress func(stored int64)
	// stored counts the bytes read from files, and expanded those that come out of decompressors.
	stored, expanded int64
	files, maxFiles  int
}

func (l *limiter) check() error {
	switch {
	case max(l.stored, l.expanded) > maxBytes:
		return overLimit("%d GiB of input", maxBytes>>30)
	case l.expanded > freeExpansion+maxExpansion*l.stored:
		return overLimit("%d-fold expansion; if the archive is sound, unpack it first", maxExpansion)
	case l.files > l.maxFiles:
		return overLimit("%s files", text.Number(l.maxFiles))
	default:
		return l.ctx.Err()
	}
}

// limitedReader is a stream whose bytes count towards the limits.
type limitedReader struct {
	io.Reader
	limiter *limiter
	count   *int64
}

func (l *limiter) countStored(stream io.Reader) io.Reader {
	return limitedReader{Reader: stream, limiter: l, count: &l.stored}
}

func (l *limiter) countExpanded(stream io.Reader) io.Reader {
	return limitedReader{Reader: stream, limiter: l, count: &l.expanded}
}

func (r limitedReader) Read(buffer []byte) (int, error) {
	if err := r.limiter.check(); err != nil {
		return 0, err
	}
	n, err := r.Reader.Read(buffer)
	*r.count += int64(n)
	r.limiter.progress(r.limiter.stored)
	return n, err
}
