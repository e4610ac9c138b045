package workers

import (
	"context"
	"net"
	"net/http"
	"sync"
	"syscall"
	"time"

	"github.com/docket-queue/docket/internal/kube"
)

// connection is a client whose sockets can all be closed. The transports of
// client-go are cached for ever, and close only what is idle.
type connection struct {
	client *kube.Client
	dialer net.Dialer
	ctx    context.Context
	cancel func()

	mu      sync.Mutex
	sockets map[*socket]bool
}

func (f *Pool) connect(t *target) (*connection, *fault) {
	c := &connection{sockets: map[*socket]bool{}, dialer: net.Dialer{
		Timeout: silence,
		// Over HTTP/1.1, each watch has a socket that the probe never uses.
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 2 * probeEvery, Interval: probeEvery, Count: 3},
		Control:         func(_, address string, _ syscall.RawConn) error { return f.policy.checkDial(address) },
	}}
	proxy := t.proxy
	if proxy == nil {
		proxy, _ = http.ProxyFromEnvironment(&http.Request{URL: t.server})
		if proxy != nil {
			c.dialer.Control = nil // this one is the administrator's choice, and may be a sidecar
		}
	}
	config := t.config
	config.Transport = &http.Transport{
		DialContext: c.dial, Proxy: http.ProxyURL(proxy), TLSClientConfig: t.tls.Clone(), TLSHandshakeTimeout: 2 * silence,
		ForceAttemptHTTP2: true, HTTP2: &http.HTTP2Config{SendPingTimeout: 2 * probeEvery, PingTimeout: silence - probeEvery},
		MaxIdleConnsPerHost: 25, IdleConnTimeout: 90 * time.Second, DisableCompression: true,
	}
	var err error
	if c.client, err = kube.ForWorker(&config, f.described, f.opts.Config.MultiKueue.Origin); err != nil {
		return nil, errNotHTTPS // only the URL is left to be refused
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	return c, nil
}

// dial ignores the request's context, as other requests may wait for the socket.
func (c *connection) dial(_ context.Context, network, address string) (net.Conn, error) {
	conn, err := c.dialer.DialContext(c.ctx, network, address)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		_ = conn.Close()
		return nil, net.ErrClosed
	}
	s := &socket{conn, c}
	c.sockets[s] = true
	return s, nil
}

// close fails the client's present and future requests.
func (c *connection) close() {
	if c == nil {
		return
	}
	c.cancel()
	c.mu.Lock()
	defer c.mu.Unlock()
	for s := range c.sockets {
		_ = s.Conn.Close()
	}
	clear(c.sockets)
}

type socket struct {
	net.Conn
	owner *connection
}

func (s *socket) Close() error {
	s.owner.mu.Lock()
	delete(s.owner.sockets, s)
	s.owner.mu.Unlock()
	return s.Conn.Close()
}
