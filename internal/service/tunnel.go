package service

import (
	"io"
	"net"
	"net/http"
	"sync"

	"github.com/docket-queue/docket/internal/query/httpapi"
)

// tunnels is a listener of the connections that callers have upgraded. So TLS, and with it
// their credentials, passes through an API server's proxy. It opens nothing that the port itself does not.
type tunnels struct {
	addr   net.Addr
	opened chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func newTunnels() *tunnels {
	return &tunnels{addr: &net.TCPAddr{}, opened: make(chan net.Conn), closed: make(chan struct{})}
}

// before takes the requests for a tunnel, and leaves the others to rest.
func (t *tunnels) before(rest http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != httpapi.TunnelPath || r.Header.Get("Upgrade") != httpapi.TunnelProtocol || r.TLS != nil {
			rest.ServeHTTP(w, r)
			return
		}
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			http.Error(w, "this connection cannot be upgraded", http.StatusBadRequest)
			return
		}
		// If this fails, so does the handshake.
		_, _ = io.WriteString(
			conn,
			"HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: "+httpapi.TunnelProtocol+"\r\n\r\n",
		)
		select {
		case t.opened <- conn:
		case <-t.closed:
			_ = conn.Close()
		}
	})
}

func (t *tunnels) Accept() (net.Conn, error) {
	select {
	case conn := <-t.opened:
		return conn, nil
	case <-t.closed:
		return nil, net.ErrClosed
	}
}

func (t *tunnels) Close() error {
	t.once.Do(func() { close(t.closed) })
	return nil
}

func (t *tunnels) Addr() net.Addr { return t.addr }
