package kube

import (
	"context"
	"io"
	"net"
	"net/http"
	"time"

	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/events"
)

// silence ends a watch that is not even sent a bookmark, as most are every minute.
const silence = 75 * time.Second

// streamClients returns clients that give each watch of the busy kinds an
// HTTP/1.1 connection of its own. Over HTTP/2, a loaded API server passes each
// event through several goroutines, and such a watch falls seconds behind.
//
// Without HTTP/2's pings, a dead connection shows through TCP's, or by its silence.
func (c *Client) streamClients() (map[events.Kind]*rest.RESTClient, error) {
	config := rest.CopyConfig(c.Config)
	config.NextProtos = []string{"http/1.1"}
	probes := net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 2 * time.Second, Count: 5}
	config.Dial = (&net.Dialer{Timeout: 30 * time.Second, KeepAliveConfig: probes}).DialContext
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return watchdog{next} })
	streams, err := newClient(config)
	if err != nil {
		return nil, err
	}
	clients := map[events.Kind]*rest.RESTClient{}
	for kind := range c.shared {
		clients[kind] = streams.clients[kind]
	}
	return clients, nil
}

// watchdog cancels a request for which nothing arrives.
type watchdog struct{ next http.RoundTripper }

func (w watchdog) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(r.Context())
	timer := time.AfterFunc(silence, cancel)
	reply, err := w.next.RoundTrip(r.WithContext(ctx))
	timer.Stop()
	if err != nil {
		cancel()
		return nil, err
	}
	reply.Body = watchedBody{reply.Body, timer, cancel}
	return reply, nil
}

type watchedBody struct {
	io.ReadCloser
	timer  *time.Timer
	cancel context.CancelFunc
}

func (b watchedBody) Read(p []byte) (int, error) {
	b.timer.Reset(silence)
	n, err := b.ReadCloser.Read(p)
	if !b.timer.Stop() && err != nil {
		err = io.EOF // it may only be idle, and goes on from its version
	}
	return n, err
}

func (b watchedBody) Close() error {
	b.cancel()
	return b.ReadCloser.Close()
}
