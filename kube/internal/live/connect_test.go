package live

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spf13/pflag"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"github.com/foredrain/foredrain/internal/cluster"
)

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got the error %q, want one line with %q", fmt.Sprint(err), part)
		}
	}
}

func withFlags(t *testing.T, args ...string) Kubeconfig {
	var k Kubeconfig
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	k.AddFlags(flags)
	check(t, flags.Parse(args))
	return k
}

func TestBadConnectionsSayWhatToDo(t *testing.T) {
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "none"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	s := newServer(t)
	closed := newServer(t)
	closed.Close()
	website := httptest.NewServer(http.NotFoundHandler())
	defer website.Close()
	misspelt := withFlags(t, "--kubeconfig", s.kubeconfig(t, "{}").Path, "--context", "tset")
	noCurrent := kubeconfigOf(t, "contexts: [{name: prod, context: {cluster: c}}]")
	for want, kubeconfig := range map[string]Kubeconfig{
		`no kubeconfig found; set KUBECONFIG or --kubeconfig, open a dump with --from, or try "foredrain demo"`: {},

		"there is no kubeconfig at nope":                       {Path: "nope"},
		"the kubeconfig cannot be read":                        kubeconfigOf(t, "{"),
		"no current context; choose one, as in --context prod": noCurrent,
		`no context "tset"; did you mean "test"?`:              misspelt,
		"cannot reach " + closed.URL:                           closed.kubeconfig(t, "{}"),
		"cannot trust " + s.URL:                                withFlags(t, "--server", s.URL, "--token", "t"),
		"does not answer like a Kubernetes API server":         withFlags(t, "--server", website.URL),
		"credential plugin no-such-plugin":                     s.kubeconfig(t, plugin("no-such-plugin")),
	} {
		_, err := connect(t.Context(), kubeconfig, Options{}, fastTiming)
		wantError(t, err, want)
	}
}

func TestKubeconfigListsMergeAsInKubectl(t *testing.T) {
	first := kubeconfigOf(t, `
current-context: other
contexts: [{name: other, context: {cluster: c, user: u, namespace: ops}}]`)
	t.Setenv("KUBECONFIG", first.Path+string(os.PathListSeparator)+newServer(t).kubeconfig(t, "{}").Path)
	c, err := connect(t.Context(), Kubeconfig{}, Options{}, fastTiming)
	check(t, err)
	switched, err := c.Switch(t.Context(), "test")
	check(t, err)
	got := fmt.Sprintln(c.Context(), switched.Context(), c.Contexts(),
		Kubeconfig{}.Namespace(), withFlags(t, "--context", "test").Namespace(),
		withFlags(t, "-n", "x").Namespace(), Kubeconfig{}.NamespaceFlag())
	if want := "other test [other test] ops shop x default\n"; got != want {
		t.Errorf("got %s want %s", got, want)
	}
}

func TestCommandNeverAnswersFromPartOfTheCluster(t *testing.T) {
	s := newServer(t)
	c := s.connect(t, Options{AssumeNone: []cluster.Kind{cluster.KindPVC}})
	s.refuse("poddisruptionbudgets", http.StatusServiceUnavailable)
	s.refuse("persistentvolumeclaims", http.StatusForbidden)
	snapshot, err := c.Snapshot(t.Context())
	check(t, err)
	got := fmt.Sprintf("%v %v %v %v", snapshot.Unseen(), snapshot.Coverage(cluster.KindPDB),
		snapshot.Coverage(cluster.KindPVC), snapshot.Origin.Notes)
	want := "[PodDisruptionBudget] unreadable assumed none [usage is n/a: the cluster has no metrics-server]"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	s.refuse("pods", http.StatusServiceUnavailable)
	_, err = c.Snapshot(t.Context())
	wantError(t, err, "cannot list pods", s.URL, "503")
	s.refuse("nodes", http.StatusForbidden)
	s.refuse("pods", 0)
	_, err = c.Snapshot(t.Context())
	wantError(t, err, "403", "ClusterRole")
}

func TestBackoffGrowsAndObeysRetryAfter(t *testing.T) {
	delays := defaultTiming.newBackoff()
	longest := time.Second
	for failures := 1; failures <= 500; failures++ {
		got := delays.next(nil)
		if got > longest || got < longest*3/4 {
			t.Fatalf("after %d failures: %v, want a little under %v", failures, got, longest)
		}
		longest = min(2*longest, 30*time.Second)
	}
	delays = defaultTiming.newBackoff()
	if got := delays.next(apierrors.NewTooManyRequests("busy", 7)); got != 7*time.Second {
		t.Errorf("got %v, want the server's 7s", got)
	}
}

func TestConnectConfigUsesTheConfigAndLeavesItAlone(t *testing.T) {
	s := newServer(t)
	s.put(node("n1"))
	var dials atomic.Int32
	config := &rest.Config{
		Host:            s.URL,
		TLSClientConfig: rest.TLSClientConfig{Insecure: true},
		Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
			dials.Add(1)
			return new(net.Dialer).DialContext(ctx, network, address)
		},
	}
	before := config.String()
	c, err := ConnectConfig(t.Context(), config, Options{})
	check(t, err)
	snapshot, err := c.Snapshot(t.Context())
	check(t, err)
	if snapshot.Node("n1") == nil || snapshot.Origin.Name != s.URL || dials.Load() == 0 {
		t.Errorf("got %d nodes from %q in %d dials", snapshot.Nodes().Len(), snapshot.Origin.Name, dials.Load())
	}
	if config.String() != before {
		t.Errorf("the config became %s", config)
	}
	_, err = c.Switch(t.Context(), "other")
	wantError(t, err, "without a kubeconfig")
	_, err = ConnectConfig(t.Context(), nil, Options{})
	wantError(t, err, "set its Host")
}

func plugin(command string, args ...string) string {
	var quoted string
	for _, arg := range args {
		quoted += fmt.Sprintf("%q, ", arg)
	}
	const settings = "apiVersion: client.authentication.k8s.io/v1, interactiveMode: IfAvailable"
	return fmt.Sprintf("{exec: {%s, command: %s, args: [%s]}}", settings, command, quoted)
}

func TestThePathMayBeAListAsInKUBECONFIG(t *testing.T) {
	kubeconfig := newServer(t).kubeconfig(t, "{}")
	kubeconfig.Path = kubeconfigOf(t, "").Path + string(os.PathListSeparator) + kubeconfig.Path
	connected, err := Connect(t.Context(), kubeconfig, Options{})
	check(t, err)
	if connected.Context() != "test" {
		t.Errorf("the context is %q", connected.Context())
	}
}

func TestAHugeKubeconfigIsRefusedUnread(t *testing.T) {
	kubeconfig := kubeconfigOf(t, "")
	check(t, os.Truncate(kubeconfig.Path, 65<<20))
	_, err := Connect(t.Context(), kubeconfig, Options{})
	if err == nil || !strings.Contains(err.Error(), "larger than the limit of 64Mi") {
		t.Errorf("got %v", err)
	}
}
