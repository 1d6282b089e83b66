package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/foredrain/foredrain/internal/cli/kustomize"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/kube"
	"github.com/foredrain/foredrain/sched/plan"
)

// maxSettingsBytes bounds a patch, a scheduler's configuration or a list of IDs.
const maxSettingsBytes = 8 << 20

// fileError is a file that cannot be read, which is not a usage error.
type fileError struct{ error }

func (e fileError) Unwrap() error { return e.error }

// readError returns a fileError without the system call's name, which says nothing to a user.
func readError(path string, err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		path = failed.Path
		err = failed.Err
	}
	return fileError{fmt.Errorf("cannot read %s: %w", inputName(path), err)}
}

func inputName(path string) string {
	if path == fromStdin {
		return "standard input"
	}
	return path
}

// takeStdin hands out standard input once, since a second reader would find it empty.
func (a *app) takeStdin() (io.Reader, error) {
	if a.stdinTaken || a.source.readsStdin() {
		return nil, usagef("only one input can be - (standard input); name a file for the other")
	}
	a.stdinTaken = true
	a.progress.awaitInput()
	return a.in, nil
}

func (a *app) openInput(path string) (io.ReadCloser, error) {
	if path == fromStdin {
		in, err := a.takeStdin()
		return io.NopCloser(in), err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, readError(path, err)
	}
	return file, nil
}

// readInput reads a whole file, or standard input, of at most limit bytes.
func (a *app) readInput(path string, limit int64) ([]byte, error) {
	file, err := a.openInput(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := text.ReadAll(file, limit)
	if err != nil {
		return nil, readError(path, err)
	}
	return data, nil
}

func (a *app) readSmallFile(path string) ([]byte, error) { return a.readInput(path, maxSettingsBytes) }

// readText reads a small file as UTF-8, however it was saved.
func (a *app) readText(path string) ([]byte, error) {
	data, err := a.readSmallFile(path)
	return []byte(text.Decode(data)), err
}

// parser reads steps as kubectl would, from the working directory.
func (a *app) parser() plan.Parser {
	return plan.Parser{
		Namespace: a.namespace(),
		Manifests: a.manifests,
		ReadFile:  a.readSmallFile,
		Decode:    decodeManifests,
		Kustomize: buildKustomization,
		Kuberc:    a.kuberc.Data,
	}
}

func decodeManifests(name string, data []byte) (plan.Apply, error) {
	set, err := kube.DecodeManifests(name, bytes.NewReader(data))
	return plan.Apply(set), err
}

func buildKustomization(folder string) (plan.Apply, error) {
	data, err := kustomize.Build(folder)
	if err != nil {
		return plan.Apply{}, fileError{err}
	}
	apply, err := decodeManifests("the output of kubectl kustomize "+folder, data)
	if err != nil {
		return plan.Apply{}, fileError{err}
	}
	return apply, nil
}

func (a *app) manifests(path string, recursive bool) (all plan.Apply, _ error) {
	paths, err := manifestFiles(path, recursive)
	if err != nil {
		return all, readError(path, err)
	}
	for _, path := range paths {
		set, err := a.manifestsIn(path)
		if err != nil {
			return all, err
		}
		all.Objects = append(all.Objects, set.Objects...)
		all.Skipped = append(all.Skipped, set.Skipped...)
		all.Unmodelled = append(all.Unmodelled, set.Unmodelled...)
	}
	return all, nil
}

func (a *app) manifestsIn(path string) (kube.Manifests, error) {
	file, err := a.openInput(path)
	if err != nil {
		return kube.Manifests{}, err
	}
	defer file.Close()
	set, err := kube.DecodeManifests(inputName(path), file)
	if err != nil {
		return set, fileError{err}
	}
	return set, nil
}

// manifestFiles picks a folder's files by their extensions, as kubectl does.
func manifestFiles(root string, recursive bool) (paths []string, err error) {
	if info, err := os.Stat(root); root == fromStdin || err != nil || !info.IsDir() {
		return []string{root}, nil //nolint:nilerr // opening it reports the error
	}
	entries, err := os.ReadDir(root)
	for _, entry := range entries {
		path := filepath.Join(root, entry.Name())
		switch {
		case entry.Name() == "Chart.yaml":
			return nil, fmt.Errorf("it has a chart; pipe helm template %s to apply -f -", text.Quote(root))
		case entry.Name() == "kustomization.yaml":
			return nil, fmt.Errorf("it has a kustomization; use -k %s", text.Quote(root))
		case entry.IsDir() && recursive:
			below, err := manifestFiles(path, true)
			if err != nil {
				return nil, err
			}
			paths = append(paths, below...)
		case !entry.IsDir() && slices.Contains([]string{".json", ".yaml", ".yml"}, filepath.Ext(path)):
			paths = append(paths, path)
		}
	}
	return paths, err
}
