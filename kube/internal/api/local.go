package api

import (
	"context"
	"net"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

// localRoundTrip tells a server on this machine from a tunnel to a distant one, which has a loopback address too.
const localRoundTrip = 10 * time.Millisecond

// noticeIfLocal times a request, to learn whether the server is on this machine, as those of kind and minikube are.
// There, compressing a list takes longer than sending it whole.
func (c *Client) noticeIfLocal(ctx context.Context) context.Context {
	if host := c.base.Hostname(); host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return ctx
	}
	var asked atomic.Pointer[time.Time]
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { asked.Store(new(time.Now())) },
		GotFirstResponseByte: func() {
			if at := asked.Load(); at != nil && time.Since(*at) < localRoundTrip {
				c.local.Store(true)
			}
		},
	})
}
