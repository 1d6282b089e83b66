package api

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"

	"github.com/foredrain/foredrain/internal/cluster"
)

// answerAfter serves one connection in memory, and notes the encoding that the last request accepted.
func answerAfter(delay time.Duration, connection net.Conn, encoding *string) {
	const body = `{"gitVersion": "v1.34.3", "kind": "List", "items": []}`
	for requests := bufio.NewReader(connection); ; {
		request, err := http.ReadRequest(requests)
		if err != nil {
			return
		}
		*encoding = request.Header.Get("Accept-Encoding")
		time.Sleep(delay)
		fmt.Fprintf(connection, "HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s", len(body), body)
	}
}

func TestOnlyAServerOnThisMachineIsSparedCompression(t *testing.T) {
	for name, c := range map[string]struct {
		server string
		delay  time.Duration
		want   string
	}{
		"this machine":  {server: "http://127.0.0.1:6443", delay: time.Millisecond, want: "identity"},
		"a tunnel":      {server: "http://127.0.0.1:6443", delay: 30 * time.Millisecond, want: "gzip"},
		"a near server": {server: "http://cluster.example:6443", delay: time.Millisecond, want: "gzip"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var encoding string
			dial := func(context.Context, string, string) (net.Conn, error) {
				near, far := net.Pipe()
				go answerAfter(c.delay, far, &encoding)
				return near, nil
			}
			client, err := New(&rest.Config{Host: c.server, Dial: dial})
			if err != nil {
				t.Fatal(err)
			}
			defer client.CloseConnections()
			pingErr := client.Ping(t.Context())
			_, _, err = client.List(t.Context(), cluster.KindPod)
			if pingErr != nil || err != nil || encoding != c.want {
				t.Errorf("%s: the list accepts %q, want %q; errors: %v, %v", name, encoding, c.want, pingErr, err)
			}
		})
	}
}
