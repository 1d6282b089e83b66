//go:build unix

package cli

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/spf13/cobra"

	"github.com/foredrain/foredrain/internal/testing/terminal"
)

func TestWhereProgressIsShown(t *testing.T) {
	keys, screen, err := pty.Open()
	check(t, err)
	reader, pipe, err := os.Pipe()
	check(t, err)
	file, err := os.Create(filepath.Join(t.TempDir(), "output"))
	check(t, err)
	for _, opened := range []*os.File{keys, screen, reader, pipe, file} {
		t.Cleanup(func() { opened.Close() })
	}
	for name, c := range map[string]struct {
		out, errOut  *os.File
		format, term string
		shown        bool
	}{
		"a terminal":             {out: screen, errOut: screen, format: "text", term: "xterm", shown: true},
		"an answer to a file":    {out: file, errOut: screen, format: "markdown", term: "xterm", shown: true},
		"an answer to a pipe":    {out: pipe, errOut: screen, format: "text", term: "xterm"},
		"standard error to file": {out: screen, errOut: file, format: "text", term: "xterm"},
		"JSON":                   {out: screen, errOut: screen, format: "json", term: "xterm"},
		"a dumb terminal":        {out: screen, errOut: screen, format: "text", term: "dumb"},
	} {
		t.Setenv("TERM", c.term)
		command := &cobra.Command{}
		command.Flags().String("output", c.format, "")
		a := &app{out: c.out, errOut: c.errOut}
		if shown := a.progressScreen(command) != nil; shown != c.shown {
			t.Errorf("%s: progress is shown: %v", name, shown)
		}
	}
}

func TestAStalledListShowsWhatItWaitsFor(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/version":
			_, _ = io.WriteString(w, `{"gitVersion": "v1.34.3"}`)
		case "/api/v1/pods":
			<-r.Context().Done()
		case "/api/v1/nodes":
			_, _ = io.WriteString(w, `{"kind": "NodeList", "items": [{"metadata": {"name": "n1"}}]}`)
		default:
			_, _ = io.WriteString(w, `{"kind": "List", "items": []}`)
		}
	}))
	t.Cleanup(server.Close)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	check(t, os.WriteFile(kubeconfig, fmt.Appendf(nil, `
current-context: test
contexts: [{name: test, context: {cluster: test}}]
clusters: [{name: test, cluster: {server: %q}}]`, server.URL), 0o600))
	screen := terminal.Start(t, exec.Command("foredrain", "nodes", "--kubeconfig", kubeconfig))
	code, output := screen.Await("Listing… 1 object, waiting for pods").Type("\x03").End()
	if code != int(exitInterrupted) || !strings.HasSuffix(output, eraseLine) {
		t.Errorf("it exits %d, after %q", code, output)
	}
}

func TestAPreviewOnATerminalHasEachPartOnce(t *testing.T) {
	command := exec.Command("foredrain", "drain", "worker-a1", "--ignore-daemonsets", "--from", "demo:flagship")
	code, output := terminal.Start(t, command).End()
	for _, part := range []string{"UNSAFE", "Pods from worker-a1", "Fixes", "Nothing was changed"} {
		if count := strings.Count(output, part); count != 1 || code != int(exitUnsafe) {
			t.Errorf("it exits %d, and prints %q %d times:\n%s", code, part, count, output)
		}
	}
}
