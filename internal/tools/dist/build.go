package main

import (
	"bytes"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

type platform struct{ os, arch string }

func parsePlatform(name string) (platform, error) {
	system, arch, ok := strings.Cut(name, "/")
	if !ok {
		return platform{}, fmt.Errorf("write a platform as OS/ARCH, such as %s", allPlatforms[0])
	}
	return platform{os: system, arch: arch}, nil
}

func (p platform) isWindows() bool { return p.os == "windows" }

func (p platform) programName() string {
	if p.isWindows() {
		return "foredrain.exe"
	}
	return "foredrain"
}

func (p platform) archiveName() string {
	if p.isWindows() {
		return "foredrain_windows_" + p.arch + ".zip"
	}
	return "foredrain_" + p.os + "_" + p.arch + ".tar.gz"
}

// goTool runs the go command for a platform. Without cgo the program is static.
func (p platform) goTool(args ...string) ([]byte, error) {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+p.os, "GOARCH="+p.arch)
	command.Stderr = os.Stderr
	return command.Output()
}

// bundle is what goes into one archive.
type bundle struct {
	files     []file
	version   string
	committed time.Time
}

// extraFiles are the files of the repository that go beside the program.
var extraFiles = []string{"LICENSE", "README.md", "docs/k9s-plugin.yaml"}

func build(target platform) (bundle, error) {
	program, err := compile(target)
	if err != nil {
		return bundle{}, err
	}
	info, err := buildinfo.Read(bytes.NewReader(program))
	if err != nil {
		return bundle{}, err
	}
	notices, err := licenses(target, info)
	if err != nil {
		return bundle{}, err
	}
	b := bundle{
		files: []file{
			{name: target.programName(), mode: 0o755, data: program},
			{name: "THIRD_PARTY_LICENSES", mode: 0o644, data: notices},
		},
		version:   versionOf(info),
		committed: commitTime(info),
	}
	for _, path := range extraFiles {
		data, err := os.ReadFile(path)
		if err != nil {
			return bundle{}, err
		}
		b.files = append(b.files, file{name: filepath.Base(path), mode: 0o644, data: data})
	}
	manual, err := readManual()
	b.files = append(b.files, manual...)
	return b, err
}

// readManual returns the files under docs, to which the README links.
func readManual() (files []file, err error) {
	err = fs.WalkDir(os.DirFS("."), "docs", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		files = append(files, file{name: path, mode: 0o644, data: data})
		return err
	})
	return files, err
}

func compile(target platform) ([]byte, error) {
	folder, err := os.MkdirTemp("", "foredrain-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, target.programName())
	if _, err := target.goTool("build", "-trimpath", "-ldflags=-s -w", "-o", path, "."); err != nil {
		return nil, fmt.Errorf("go build: %w", err)
	}
	return os.ReadFile(path)
}

// versionOf returns a semantic version, which krew requires, even for a build outside a git checkout.
func versionOf(info *buildinfo.BuildInfo) string {
	if !strings.HasPrefix(info.Main.Version, "v") {
		return "v0.0.0-devel"
	}
	return info.Main.Version
}

// commitTime dates an archive's files, so that one commit always gives the same bytes.
func commitTime(info *buildinfo.BuildInfo) time.Time {
	for _, setting := range info.Settings {
		if at, err := time.Parse(time.RFC3339, setting.Value); err == nil && setting.Key == "vcs.time" {
			return at
		}
	}
	return time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC) // the earliest date that zip can store
}
