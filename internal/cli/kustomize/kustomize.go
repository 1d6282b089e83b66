// Package kustomize builds a kustomization as kubectl apply -k does, but only from local files.
package kustomize

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/kio"

	"github.com/foredrain/foredrain/internal/text"
)

// Build returns the manifests of a folder. As with kubectl, no plugin and no Helm is run.
func Build(folder string) ([]byte, error) {
	files := &localFiles{FileSystem: filesys.MakeFsOnDisk()}
	if remote.MatchString(folder) {
		return nil, notFetched(folder)
	}
	if !files.IsDir(folder) {
		return nil, fmt.Errorf("%s is not a folder; -k takes the one that holds kustomization.yaml", folder)
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionLegacy
	built, err := krusty.MakeKustomizer(options).Run(files, folder)
	switch {
	case files.refused != nil: // kustomize reports such a file as missing
		return nil, files.refused
	case err != nil:
		return nil, fmt.Errorf("cannot build %s: %s", folder, text.WithoutGoTypes(err.Error()))
	default:
		return built.AsYaml()
	}
}

// remote matches what kustomize would download, or clone with git.
var remote = regexp.MustCompile(`(?i)^([\w.-]+=)?(git::|(https?|ssh|file):/|[a-z][a-z0-9-]*@|github\.com[/:])`)

func notFetched(address string) error {
	return fmt.Errorf("%s is not fetched; save the output of kubectl kustomize, and name that file with -f", address)
}

// localFiles withholds a file that names a remote one. kustomize has no option that keeps it off the network.
type localFiles struct {
	filesys.FileSystem
	refused error
}

func (f *localFiles) ReadFile(path string) ([]byte, error) {
	const maxBytes = 256 << 20 // as for apply -f
	file, err := f.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := text.ReadAll(file, maxBytes)
	if err != nil {
		err = fmt.Errorf("cannot read %s: %w", path, err)
		if errors.As(err, new(text.TooLargeError)) {
			f.refused = err
		}
		return nil, err
	}
	isKustomization := slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path))
	if address := remoteIn(data, isKustomization); address != "" {
		f.refused = fmt.Errorf("%s: %w", path, notFetched(address))
		return nil, f.refused
	}
	return data, nil
}

// remoteIn returns a remote file that a kustomization or a built-in plugin's configuration names.
func remoteIn(data []byte, isKustomization bool) string {
	documents, _ := kio.FromBytes(data) // kustomize reports what is wrong
	for _, document := range documents {
		if !isKustomization && document.GetApiVersion() != konfig.BuiltinPluginApiVersion {
			continue
		}
		fields, _ := document.Map()
		if address := remoteAmong(fields, false); address != "" {
			return address
		}
	}
	return ""
}

// pathFields are those from which kustomize loads files. It ignores their case.
var pathFields = regexp.MustCompile(`(?i)^(resources|bases|components|crds|configurations|generators|transformers|` +
	`validators|patchesStrategicMerge|patches|paths?|files|envs?|targetFilePath)$`)

func remoteAmong(value any, isPath bool) string {
	var found []string
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			found = append(found, remoteAmong(inner, pathFields.MatchString(name)))
		}
	case []any:
		for _, item := range value {
			found = append(found, remoteAmong(item, isPath))
		}
	case string:
		if isPath && remote.MatchString(value) {
			return value
		} else if isPath {
			return remoteIn([]byte(value), false) // a plugin's configuration can stand in place of its path
		}
	}
	return slices.Max(append(found, ""))
}
