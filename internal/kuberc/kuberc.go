// Package kuberc reads kubectl's preferences file: default flags, aliases, and
// the policy for credential plugins.
package kuberc

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/client-go/util/homedir"

	"github.com/foredrain/foredrain/internal/text"
)

// The environment variables that kubectl reads.
const (
	// PathVariable names the file, or is "off".
	PathVariable = "KUBERC"
	// GateVariable turns the file off if it is "false".
	GateVariable = "KUBECTL_KUBERC"
)

// File is a kuberc. Its zero value has no preferences.
type File struct {
	Preferences
	Path string
	// Data is the text that Preferences was parsed from.
	Data []byte
	// Warning is a fault that kubectl prints, but goes on after.
	Warning error
}

// Locate returns the path that --kuberc or the environment names, or "" for the default path.
func Locate(flag string, getenv func(name string) string) (path string, enabled bool, err error) {
	variable := getenv(PathVariable)
	gateIsOff := strings.EqualFold(getenv(GateVariable), "false")
	switch {
	case flag != "" && gateIsOff:
		return "", false, errors.New("--kuberc cannot be used with KUBECTL_KUBERC=false; drop one of them")
	case flag != "" && variable == "off":
		return "", false, errors.New("--kuberc cannot be used with KUBERC=off; drop one of them")
	case gateIsOff || variable == "off":
		return "", false, nil
	default:
		return cmp.Or(flag, variable), true, nil
	}
}

// Load reads the file that kubectl would, given the value of --kuberc. As for
// kubectl, a file that cannot be read is an error only if the user has named it.
func Load(flag string) (File, error) {
	named, enabled, err := Locate(flag, os.Getenv)
	if !enabled {
		return File{}, err
	}
	file := File{Path: cmp.Or(named, filepath.Join(homedir.HomeDir(), ".kube", "kuberc"))}
	err = file.read()
	switch {
	case err != nil && named != "":
		return File{}, fmt.Errorf("cannot read the kuberc %s: %w", file.Path, err)
	case errors.Is(err, fs.ErrNotExist):
		return File{}, nil
	case err != nil:
		return File{Warning: fmt.Errorf("the kuberc %s is not used, as by kubectl: %w", file.Path, err)}, nil
	}
	if err := file.validate(); err != nil {
		return File{}, fmt.Errorf("the kuberc %s cannot be used: %w", file.Path, err)
	}
	if file.unknownField != nil {
		file.Warning = fmt.Errorf("the kuberc %s: %w, which is ignored", file.Path, file.unknownField)
	}
	return file, nil
}

func (f *File) read() (err error) {
	f.Data, err = readFile(f.Path)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	if err == nil {
		f.Preferences, err = Parse(f.Data)
	}
	return err
}

func readFile(path string) ([]byte, error) {
	const maxBytes = 8 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return text.ReadAll(file, maxBytes)
}
