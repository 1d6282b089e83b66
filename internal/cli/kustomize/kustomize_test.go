package kustomize

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestNothingIsFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		t.Errorf("%s was fetched", request.URL)
	}))
	defer server.Close()
	const plugin = "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: 'URL'}"
	for kustomization, refused := range map[string]bool{
		"resources: ['URL']":                                true,
		"Resources: ['URL']":                                true,
		"resources: [base]":                                 true,
		"components: ['git::URL']":                          true,
		"patches: [{path: 'URL'}]":                          true,
		"configMapGenerator: [{name: c, files: ['a=URL']}]": true,
		"transformers: [plugin.yaml]":                       true,
		`transformers: ["` + plugin + `"]`:                  true,
		// An address that is only a value is fine.
		"configMapGenerator: [{name: c, literals: ['a=URL']}]\ncommonAnnotations: {docs: 'URL'}": false,
	} {
		file := func(text string) *fstest.MapFile {
			return &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, "URL", server.URL+"/a/b"))}
		}
		folder := t.TempDir()
		if err := os.CopyFS(folder, fstest.MapFS{
			"kustomization.yaml":      file(kustomization),
			"base/kustomization.yaml": file("resources: ['URL']"),
			"plugin.yaml":             file(plugin),
		}); err != nil {
			t.Fatal(err)
		}
		_, err := Build(folder)
		if strings.Contains(fmt.Sprint(err), "is not fetched") != refused || (!refused && err != nil) {
			t.Errorf("%s: got %v", kustomization, err)
		}
	}
}

func TestAHugeFileIsRefused(t *testing.T) {
	folder := t.TempDir()
	err := os.CopyFS(folder, fstest.MapFS{"kustomization.yaml": {Data: []byte("resources: [a.yaml]")}, "a.yaml": {}})
	if err := errors.Join(err, os.Truncate(filepath.Join(folder, "a.yaml"), 257<<20)); err != nil {
		t.Fatal(err)
	}
	if _, err := Build(folder); !strings.Contains(fmt.Sprint(err), "a.yaml: it is larger than the limit of 256Mi") {
		t.Errorf("got %v", err)
	}
}
