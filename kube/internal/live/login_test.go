//go:build unix

package live

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/foredrain/foredrain/internal/progress"
)

const printCredential = `echo '{"apiVersion": "client.authentication.k8s.io/v1", ` +
	`"kind": "ExecCredential", "status": {"token": "t"}}'`

// terminal answers the plugin's prompt once it has been asked to step aside.
type terminal struct {
	keyboard string
	released func()
	restored chan struct{}
}

func (t *terminal) ReleaseTerminal() error {
	t.released()
	return os.WriteFile(t.keyboard, []byte("123456\n"), 0)
}

func (t *terminal) RestoreTerminal() error {
	close(t.restored)
	return nil
}

// redirectStderr makes os.Stderr a regular file for the rest of the test.
func redirectStderr(t *testing.T) *os.File {
	file, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	check(t, err)
	original := os.Stderr
	os.Stderr = file
	t.Cleanup(func() {
		os.Stderr = original
		file.Close()
	})
	return file
}

func contentsOf(t *testing.T, file *os.File) string {
	data, err := os.ReadFile(file.Name())
	check(t, err)
	return string(data)
}

// client-go gives a plugin what os.Stderr was while Connect ran, so the plugin would see any swap.
func TestConnectLeavesStderrAlone(t *testing.T) {
	stderr := redirectStderr(t)
	// client-go keeps a plugin's stderr by its arguments, so they must differ on each run.
	user := plugin("sh", "-c", "test -f /dev/fd/2 && echo direct >&2; "+printCredential, stderr.Name())
	_, err := Connect(t.Context(), newServer(t).kubeconfig(t, user), Options{})
	check(t, err)
	if got := contentsOf(t, stderr); got != "direct\n" {
		t.Errorf("the plugin's stderr was not the program's own; that got %q", got)
	}
}

func TestCapturedPluginThatPromptsIsLentTheTerminal(t *testing.T) {
	stderr := redirectStderr(t)
	screen := &terminal{
		keyboard: filepath.Join(t.TempDir(), "keyboard"),
		released: func() {
			if got := contentsOf(t, stderr); got != "" {
				t.Errorf("the plugin wrote %q over the board", got)
			}
		},
		restored: make(chan struct{}),
	}
	check(t, syscall.Mkfifo(screen.keyboard, 0o600))
	prompting := plugin("sh", "-c", `echo "One-time code:" >&2; read code < "$0"; `+printCredential, screen.keyboard)
	kubeconfig := kubeconfigOf(t, fmt.Sprintf(`
current-context: first
contexts: [{name: first, context: {cluster: c}}, {name: second, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {server: %q, insecure-skip-tls-verify: true}}]
users: [{name: u, user: %s}]`, newServer(t).URL, prompting))

	check(t, CapturePluginOutput(kubeconfig))
	if os.Stderr != stderr {
		t.Fatal("os.Stderr was not restored")
	}
	c, err := Connect(t.Context(), kubeconfig, Options{})
	check(t, err)
	c.ShareTerminal(screen)
	defer c.ShareTerminal(nil)
	_, err = c.Switch(t.Context(), "second")
	check(t, err)
	<-screen.restored
	if got := contentsOf(t, stderr); got != "One-time code:\n" {
		t.Errorf("the user was shown %q, want the prompt", got)
	}
}

func TestPluginsBadOutputIsNotQuoted(t *testing.T) {
	user := plugin("echo", `{"status": {"token": "hunter2"}}`)
	_, err := connect(t.Context(), newServer(t).kubeconfig(t, user), Options{}, fastTiming)
	wantError(t, err, "credential plugin echo")
	if err != nil && strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the error shows the token: %v", err)
	}
}

func TestProgressStandsBackWhileAPluginRuns(t *testing.T) {
	keyboard := filepath.Join(t.TempDir(), "keyboard")
	check(t, syscall.Mkfifo(keyboard, 0o600))
	kubeconfig := newServer(t).kubeconfig(t, plugin("sh", "-c", "read code < $0; "+printCredential, keyboard))
	var meter progress.Meter
	connected := make(chan error)
	go func() {
		_, err := Connect(progress.With(t.Context(), &meter), kubeconfig, Options{})
		connected <- err
	}()
	keys, err := os.OpenFile(keyboard, os.O_WRONLY, 0) // it opens once the plugin reads
	check(t, err)
	_, during := meter.Read()
	check(t, keys.Close())
	check(t, <-connected)
	if _, after := meter.Read(); !during || after {
		t.Errorf("a prompt is reported while the plugin runs: %v; afterwards: %v", during, after)
	}
}
