// Package dump builds a snapshot from whatever files people have: kubectl's
// output, folders, archives, support bundles and recordings. It also takes client-go objects.
package dump

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/kube/internal/recording"
)

// Input is a file or folder to read or, if Data is set, a stream by that name.
type Input struct {
	Name string
	Data io.Reader
}

// Options adjust Load.
type Options struct {
	// AssumeNone lists kinds of which the cluster has no objects beyond those in the dump.
	AssumeNone []cluster.Kind
	// AssumeComplete accepts a dump that seems to hold only some namespaces as the whole cluster.
	AssumeComplete bool
	// Progress is called often, with the bytes read so far before any expansion.
	Progress func(bytes int64, objects int)
}

type loader struct {
	*limiter
	*collection
	recordings []*recording.Recording
	// walked holds the real paths of the folders read, since links can lead in a circle.
	walked map[string]bool
}

// Load reads its inputs as one cluster. A recording that is the only input
// keeps its moments; beside other inputs, only its last is used.
func Load(ctx context.Context, inputs []Input, options Options) (*recording.Recording, error) {
	return load(ctx, inputs, options, defaultLimits)
}

func load(ctx context.Context, inputs []Input, options Options, most limits) (*recording.Recording, error) {
	l := &loader{collection: newCollection(most), walked: map[string]bool{}}
	l.limiter = &limiter{ctx: ctx, maxFiles: most.files, progress: func(bytes int64) {
		if options.Progress != nil {
			options.Progress(bytes, len(l.versions))
		}
	}}
	for _, input := range inputs {
		if err := l.input(input); err != nil {
			return nil, err
		}
	}
	loaded, err := l.result(inputs)
	if err != nil {
		return nil, err
	}
	if len(options.AssumeNone) > 0 {
		if err := AssumeNone(loaded.At(loaded.End()).Edit(), options.AssumeNone); err != nil {
			return nil, err
		}
	}
	return recording.Amended(loaded, func(builder *cluster.Builder) {
		_ = AssumeNone(builder, options.AssumeNone) // at a moment that contradicts it, the kind stays unseen
		if options.AssumeComplete {
			assumeComplete(builder)
		}
	}), nil
}

func (l *loader) result(inputs []Input) (*recording.Recording, error) {
	if len(l.recordings) > 1 { // their objects have no versions by which to tell the newest
		return nil, fmt.Errorf("there are %d recordings in the input, which cannot be merged; name one",
			len(l.recordings))
	}
	if len(l.recordings) == 1 && len(l.versions)+len(l.readings) == 0 {
		return l.recordings[0], nil
	}
	for _, r := range l.recordings {
		l.addSnapshot(r.At(r.End()))
	}
	var paths, names []string
	for _, input := range inputs {
		paths = append(paths, input.Name)
		names = append(names, filepath.Base(input.Name))
	}
	if l.builder.Nodes().Len() == 0 {
		return nil, l.noNodes(text.List(paths, 3))
	}
	slices.Sort(names)
	return recording.FromSnapshot(l.snapshot(strings.Join(slices.Compact(names), "+"))), nil
}

func (l *loader) noNodes(where string) error {
	found := "no Kubernetes objects that affect scheduling"
	if len(l.versions) > 0 {
		found = text.Count(len(l.versions), "other object")
	}
	if len(l.skipped) > 0 {
		found += ", and skipped " + slices.Min(l.skipped)
	}
	return fmt.Errorf("no nodes in %s (found %s); add the output of kubectl get nodes -o json with another --from",
		where, found)
}
