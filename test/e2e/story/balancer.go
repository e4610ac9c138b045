package story

import (
	"io"
	"net"
	"sync"
)

// balancer stands in for a Service: it passes each connection to the first
// address that is ready and takes it.
type balancer struct {
	net.Listener
	addresses []string

	mu      sync.Mutex
	unready map[string]bool
	open    map[net.Conn]string
}

func newBalancer(listen string, addresses []string) (*balancer, error) {
	listener, err := net.Listen("tcp", listen)
	if err != nil {
		return nil, err
	}
	b := &balancer{Listener: listener, addresses: addresses, unready: map[string]bool{}, open: map[net.Conn]string{}}
	go func() {
		for client, err := b.Accept(); err == nil; client, err = b.Accept() {
			go b.pass(client)
		}
	}()
	return b, nil
}

func (b *balancer) pass(client net.Conn) {
	defer client.Close()
	server := b.dial()
	if server == nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client) // either end's failure closes both
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.open, server)
}

func (b *balancer) dial() net.Conn {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, address := range b.addresses {
		if b.unready[address] {
			continue
		}
		if server, err := net.Dial("tcp", address); err == nil {
			b.open[server] = address
			return server
		}
	}
	return nil
}

// setReady does what a readiness probe and the API server's pings do in time.
func (b *balancer) setReady(address string, ready bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unready[address] = !ready
	for server, its := range b.open {
		if its == address && !ready {
			_ = server.Close()
		}
	}
}
