package dump

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/kube/internal/document"
	"github.com/foredrain/foredrain/kube/internal/recording"
)

// headSize is how much of a file is looked at to tell what it is.
const headSize = 16 << 10

// file reads one file, of the type that its first bytes show. Archives are read as streams, never unpacked.
func (l *loader) file(f file) error {
	l.files++
	if f.nesting > maxNesting {
		return document.InFile(f.name, overLimit("%d archives, one inside another", maxNesting))
	}
	buffered := bufio.NewReaderSize(f.data, 4*headSize)
	head, err := buffered.Peek(headSize)
	f.data = buffered
	if err != nil && !errors.Is(err, io.EOF) {
		f.data = io.MultiReader(bytes.NewReader(head), failingReader{err}) // Peek swallows it
		// Too little of the file is left to tell that it does not matter.
		f.required = f.required || !isLog(f.name)
	}
	start := string(head[:min(len(head), 512)])
	switch {
	case strings.HasPrefix(start, "\x1f\x8b"):
		return l.gzip(f)
	case strings.HasPrefix(start, "BZh") && strings.Index(start, "1AY&SY") == 4:
		return l.expand(f, bzip2.NewReader(f.data))
	case strings.HasPrefix(start, "PK\x03\x04"), strings.HasPrefix(start, "PK\x05\x06"):
		return l.zip(f)
	case len(start) == 512 && start[257:262] == "ustar":
		return l.tar(f)
	case strings.HasPrefix(start, "\xfd7zXZ"):
		return l.xz(f)
	case strings.HasPrefix(start, "\x28\xb5\x2f\xfd"), strings.HasPrefix(start, "\x50\x2a\x4d\x18"): // pzstd's start
		return l.zstd(f)
	case strings.HasPrefix(start, "7z\xbc\xaf"):
		const unsupported = "%s is compressed with 7-Zip; unpack it first, or pipe it to --from -"
		return l.skipUnlessNeeded(f, fmt.Errorf(unsupported, f.name))
	case recording.HasHeader(text.Decode([]byte(start))):
		return l.recording(f)
	default:
		return l.text(f, bytes.Clone(head))
	}
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

func (l *loader) recording(f file) error {
	loaded, err := recording.Read(f.data)
	if err != nil {
		return document.InFile(f.name, err)
	}
	l.recordings = append(l.recordings, loaded)
	return nil
}

func (l *loader) gzip(f file) error {
	expanded, err := gzip.NewReader(f.data)
	if err != nil {
		return l.skipUnlessNeeded(f, brokenArchive(f, err))
	}
	return l.expand(f, expanded)
}

func (l *loader) xz(f file) error {
	expanded, err := xz.NewReader(f.data)
	if err != nil {
		return l.skipUnlessNeeded(f, brokenArchive(f, err))
	}
	return l.expand(f, expanded)
}

func (l *loader) zstd(f file) error {
	expanded, err := zstd.NewReader(f.data, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return l.skipUnlessNeeded(f, brokenArchive(f, err))
	}
	defer expanded.Close()
	return l.expand(f, expanded)
}

func (l *loader) expand(f file, expanded io.Reader) error {
	return l.file(file{name: f.name, data: l.countExpanded(expanded), required: f.required, nesting: f.nesting + 1})
}

func (l *loader) tar(f file) error {
	archive := tar.NewReader(f.data)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, f.data) // gzip checks its sum at the very end
			return brokenArchive(f, err)
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) { // nothing is written there
			return brokenArchive(f, err)
		}
		if header.Typeflag == tar.TypeReg {
			if err := l.member(f, header.Name, archive); err != nil {
				return err
			}
		}
	}
}

func (l *loader) zip(f file) error {
	archive, err := l.openZip(f)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return brokenArchive(f, err)
	}
	for _, entry := range archive.File {
		if entry.Mode().IsRegular() {
			if err := l.zipMember(f, entry); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *loader) openZip(f file) (*zip.Reader, error) {
	if f.onDisk != nil {
		info, err := f.onDisk.Stat()
		if err != nil {
			return nil, err
		}
		l.stored += max(0, info.Size()-headSize)
		return zip.NewReader(f.onDisk, info.Size())
	}
	data, err := io.ReadAll(io.LimitReader(f.data, int64(l.most.zipInMemory)+1))
	if err != nil {
		return nil, err
	}
	if len(data) > l.most.zipInMemory {
		return nil, overLimit("%d GiB for a zip in a pipe or another archive; save it as a file",
			l.most.zipInMemory>>30)
	}
	return zip.NewReader(bytes.NewReader(data), int64(len(data)))
}

func (l *loader) zipMember(archive file, entry *zip.File) error {
	data, err := entry.Open()
	if err != nil {
		return brokenArchive(archive, err)
	}
	defer data.Close()
	return l.member(archive, entry.Name, l.countExpanded(data))
}

func (l *loader) member(archive file, name string, data io.Reader) error {
	name = path.Clean("/" + strings.ReplaceAll(name, `\`, "/")) // PowerShell's zips use backslashes
	if isAppleDouble(path.Base(name)) {
		return nil
	}
	return l.file(file{name: archive.name + name, data: data, nesting: archive.nesting + 1})
}

func brokenArchive(f file, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errLimit):
		return document.InFile(f.name, err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return document.InFile(f.name, document.ErrCutShort)
	default:
		return fmt.Errorf("%s: the archive is damaged or cut short (%w); copy or collect it again", f.name, err)
	}
}
