package api

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/foredrain/foredrain/internal/progress"
)

// A plugin that has written something and still runs is taken to be prompting. A silent one
// may be prompting on /dev/tty, but more likely is just slow, so it gets longer.
const (
	promptWait = 500 * time.Millisecond
	silentWait = 8 * time.Second
)

// login notices when client-go runs a credential plugin. client-go gives no sign of that, so login
// counts the requests that have entered the authenticating transport but have not left it.
type login struct {
	command string

	mu      sync.Mutex
	waiting int
	// done is closed when no request is waiting any more.
	done chan struct{}
}

func (l *login) transportFor(config *rest.Config) (http.RoundTripper, error) {
	l.command = config.ExecProvider.Command
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return countingTransport{next: next, login: l, step: -1}
	})
	transport, err := rest.TransportFor(config)
	return countingTransport{next: transport, login: l, step: +1}, err
}

// countingTransport adds step to the number of waiting requests, for as long as a request is in it.
type countingTransport struct {
	next  http.RoundTripper
	login *login
	step  int
}

func (t countingTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.login.count(t.step)
	defer t.login.count(-t.step)
	progress.AddPrompts(request.Context(), t.step)
	defer progress.AddPrompts(request.Context(), -t.step)
	return t.next.RoundTrip(request)
}

func (l *login) count(step int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting == 0 {
		l.done = make(chan struct{})
		go lendTerminalIfPrompting(time.Now(), l.done)
	}
	l.waiting += step
	if l.waiting == 0 {
		close(l.done)
	}
}

// lendTerminalIfPrompting is told when the plugin started, as the plugin may write before this gets to run.
func lendTerminalIfPrompting(started time.Time, done <-chan struct{}) {
	for !pluginOutput.hidOutputSince(started) && time.Since(started) < silentWait {
		if endsWithin(done, promptWait) {
			return
		}
	}
	if !endsWithin(done, promptWait) {
		pluginOutput.lendTerminal(started, done)
	}
}

func endsWithin(done <-chan struct{}, wait time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(wait):
		return false
	}
}

// loginError is a credential plugin's failure.
type loginError struct {
	command string
	cause   string
}

// deniedByPolicy matches client-go's refusals to run a plugin.
var deniedByPolicy = regexp.MustCompile(`not allowed: policy set to|not permitted by the credential plugin`)

func (e *loginError) Error() string {
	if deniedByPolicy.MatchString(e.cause) {
		return fmt.Sprintf("the credentialPluginPolicy of your kuberc forbids the kubeconfig's credential plugin %s; "+
			"allow it there, or use another context", e.command)
	}
	return fmt.Sprintf("cannot log in with the kubeconfig's credential plugin %s (%s); "+
		"check that kubectl get nodes works", e.command, e.cause)
}

// explain shortens client-go's paragraphs about a plugin. It accepts a nil login.
func (l *login) explain(err error) error {
	cause, isLogin := strings.CutPrefix(err.Error(), "getting credentials: ")
	if l == nil || !isLogin {
		return err
	}
	cause, _, _ = strings.Cut(strings.TrimPrefix(cause, "exec: "), "\n")
	if strings.HasPrefix(cause, "decoding stdout") { // client-go goes on to quote it, token and all
		cause = "its output is not an ExecCredential"
	}
	if line := pluginOutput.lastHiddenLine(); line != "" {
		cause = line
	}
	return &loginError{command: l.command, cause: cause}
}
