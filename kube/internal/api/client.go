// Package api reads from a Kubernetes API server. Credentials, TLS and proxies
// are client-go's; lists and watches are decoded here, an object at a time.
package api

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/version"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // the auth providers that kubectl has
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"

	"github.com/foredrain/foredrain/kube/internal/decode"
	"github.com/foredrain/foredrain/kube/internal/document"
)

// How long the server may be silent.
const (
	// shortTimeout is for requests that cost the server nothing.
	shortTimeout = 10 * time.Second
	// listTimeout is longer than the server's own timeout of a minute.
	listTimeout = 70 * time.Second
)

const (
	mediaJSON      = "application/json"
	mediaProtobuf  = "application/vnd.kubernetes.protobuf"
	preferProtobuf = mediaProtobuf + ", " + mediaJSON
)

// Client is a connection that can only read.
type Client struct {
	http   *http.Client
	base   *url.URL
	dialer *connrotation.Dialer
	login  *login
	// timeout is --request-timeout, which replaces the idle timeout of every request but a watch.
	timeout time.Duration
	// lastHeard is in Unix nanoseconds.
	lastHeard atomic.Int64
	version   atomic.Value
	// betaKinds has the kinds that this server only has at v1beta1.
	betaKinds sync.Map
	// fieldNames caches the results of nameFields.
	fieldNames sync.Map
}

// New prepares a client, without contacting the server or changing original.
func New(original *rest.Config) (*Client, error) {
	config := new(*original) // rest.CopyConfig would write to the original's ExecProvider
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	dial := config.Dial
	if dial == nil {
		dial = (&net.Dialer{Timeout: shortTimeout, KeepAlive: 30 * time.Second}).DialContext
	}
	c := &Client{base: base, dialer: connrotation.NewDialer(dial), timeout: config.Timeout}
	config.Dial = c.dialer.DialContext
	config.UserAgent = cmp.Or(config.UserAgent, "foredrain")
	// Ours are the last wrappers that a request passes. No other wrapper can then turn it
	// into a write, and time spent logging in does not count as the server's silence.
	config.WrapTransport = func(next http.RoundTripper) http.RoundTripper {
		return readOnly{next: idleTransport{next: next, onData: c.markHeard}}
	}
	config.Wrap(original.WrapTransport)
	var transport http.RoundTripper
	if config.ExecProvider != nil {
		c.login = &login{}
		transport, err = c.login.transportFor(config)
	} else {
		transport, err = rest.TransportFor(config)
	}
	c.http = &http.Client{Transport: transport}
	return c, err
}

// Server returns the server's address, without any password.
func (c *Client) Server() string { return c.base.Redacted() }

func (c *Client) markHeard() { c.lastHeard.Store(time.Now().UnixNano()) }

// LastHeard is when the server last sent anything.
func (c *Client) LastHeard() time.Time { return time.Unix(0, c.lastHeard.Load()) }

// CloseConnections closes every connection, which fails the requests that hang on one.
func (c *Client) CloseConnections() { c.dialer.CloseAll() }

// Version returns what the last Ping learned, such as "v1.34.3", or "".
func (c *Client) Version() string {
	known, _ := c.version.Load().(string)
	return known
}

// Ping asks for the server's version.
func (c *Client) Ping(ctx context.Context) error {
	data, err := c.getJSON(ctx, "/version")
	if apierrors.IsForbidden(err) {
		return nil // it is there, and nothing depends on its version
	}
	if apierrors.IsNotFound(err) {
		return errNotKubernetes
	}
	if err != nil {
		return err
	}
	var info version.Info
	if decode.JSON(data, &info) != nil || info.GitVersion == "" {
		return errNotKubernetes
	}
	c.version.Store(info.GitVersion)
	return nil
}

func (c *Client) getJSON(ctx context.Context, path string) ([]byte, error) {
	response, err := c.get(ctx, request{path: path, accept: mediaJSON, timeout: c.timeoutOr(shortTimeout)})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(io.LimitReader(response.Body, document.MaxObjectSize))
}

// timeoutOr returns --request-timeout if it was given.
func (c *Client) timeoutOr(usual time.Duration) idleTimeout {
	limit := cmp.Or(c.timeout, usual)
	return idleTimeout{header: limit, body: limit}
}

type request struct {
	path    string
	query   url.Values
	accept  string
	timeout idleTimeout
}

// get returns a response with status 200, or an error.
func (c *Client) get(ctx context.Context, r request) (*http.Response, error) {
	address := c.base.JoinPath(r.path)
	address.RawQuery = r.query.Encode()
	outgoing, err := http.NewRequestWithContext(withIdleTimeout(ctx, r.timeout), http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, fmt.Errorf("the address of %s is not valid", c.Server())
	}
	outgoing.Header.Set("Accept", r.accept)
	response, err := c.http.Do(outgoing)
	if err != nil {
		return nil, c.login.explain(withoutURL(err))
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		return nil, errorFromResponse(response)
	}
	return response, nil
}
