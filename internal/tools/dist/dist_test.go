package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"
)

// The end-to-end tests unpack and run the archive of their own platform.

func TestWindowsGetsAReproducibleZip(t *testing.T) {
	windows := platform{os: "windows", arch: "arm64"}
	files := []file{{name: windows.programName(), mode: 0o755, data: []byte("MZ")}}
	committed := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	first, err := pack(windows, files, committed)
	if err != nil {
		t.Fatal(err)
	}
	if second, _ := pack(windows, files, committed); !bytes.Equal(first, second) {
		t.Error("the same files gave another archive")
	}
	archive, err := zip.NewReader(bytes.NewReader(first), int64(len(first)))
	if err != nil {
		t.Fatal(err)
	}
	if data, err := fs.ReadFile(archive, "foredrain.exe"); string(data) != "MZ" {
		t.Errorf("foredrain.exe holds %q (%v)", data, err)
	}
}

func TestKrewManifestPointsAtEachArchive(t *testing.T) {
	digits := strings.Repeat("1", 64) // YAML would read it as a number
	manifest := krewManifest([]asset{
		{platform: platform{os: "darwin", arch: "arm64"}, version: "v1.2.3", checksum: digits},
		{platform: platform{os: "windows", arch: "amd64"}, version: "v1.2.3", checksum: digits},
	})
	var plugin struct {
		Spec struct {
			Version   string
			Platforms []struct {
				Selector         struct{ MatchLabels map[string]string }
				URI, SHA256, Bin string
			}
		}
	}
	if err := yaml.Unmarshal([]byte(manifest), &plugin); err != nil || len(plugin.Spec.Platforms) != 2 {
		t.Fatalf("%v in:\n%s", err, manifest)
	}
	windows := plugin.Spec.Platforms[1]
	labels := windows.Selector.MatchLabels
	got := []string{plugin.Spec.Version, labels["os"], labels["arch"], windows.URI, windows.SHA256, windows.Bin}
	uri := homepage + "/releases/download/v1.2.3/foredrain_windows_amd64.zip"
	want := []string{"v1.2.3", "windows", "amd64", uri, digits, "foredrain.exe"}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestTheManualKeepsThePathsThatTheReadmeLinksTo(t *testing.T) {
	t.Chdir("../../..")
	files, err := readManual()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"docs/board.svg", "docs/guides/patch-a-pool.md"} {
		if !slices.ContainsFunc(files, func(f file) bool { return f.name == name && len(f.data) > 0 }) {
			t.Errorf("the manual lacks %s", name)
		}
	}
}
