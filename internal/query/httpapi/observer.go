package httpapi

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// An observer registers no APIService, so it is asked through the API server's proxy to its
// Service. That proxy drops a caller's credentials, so they go in TLS within an upgraded connection.
// A port-forward would do too, but RBAC cannot keep that right from NATS and from Kueue's pods.
const (
	// TunnelPath is where a GET upgrades its connection to TunnelProtocol.
	TunnelPath     = "/tunnel"
	TunnelProtocol = "TLS/1.3"

	// observerRole says where the observer is. No tenant can write a ClusterRole, while any can label a Service.
	observerRole       = "/apis/rbac.authorization.k8s.io/v1/clusterroles/docket-observer"
	observerAnnotation = "docket-queue.github.io/observer"

	tunnelTimeout = 30 * time.Second
)

var namespaceAndService = regexp.MustCompile(`^([a-z0-9-]+)/([a-z0-9-]+)$`)

// findObserver returns the address of the tunnel to the cluster's observer, or nil if it has none.
func (c *Client) findObserver(ctx context.Context) *url.URL {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base.JoinPath(observerRole).String(), nil)
	if err != nil || c.base.Scheme != "https" {
		return nil
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil
	}
	defer func() { _ = response.Body.Close() }()
	var role metav1.PartialObjectMetadata
	if response.StatusCode != http.StatusOK || json.NewDecoder(response.Body).Decode(&role) != nil {
		return nil
	}
	names := namespaceAndService.FindStringSubmatch(role.Annotations[observerAnnotation])
	if names == nil {
		return nil
	}
	return c.base.JoinPath("/api/v1/namespaces", names[1], "services", names[2]+":http", "proxy", TunnelPath)
}

// through returns a client that has the same credentials, and can connect only through a tunnel.
func (c *Client) through(address *url.URL) (*Client, error) {
	outer := rest.CopyConfig(c.config)
	if outer.Transport == nil {
		outer.NextProtos = []string{"http/1.1"} // HTTP/2 has no upgrades
	}
	toAPIServer, err := rest.TransportFor(outer)
	if err != nil {
		return nil, err
	}
	// The API server vouches for the other end, whose certificate is its own work.
	inner := rest.CopyConfig(c.config)
	inner.Transport, inner.NextProtos = nil, nil
	inner.Insecure, inner.ServerName, inner.CAFile, inner.CAData = true, "", "", nil
	secure, err := rest.TLSConfigFor(inner)
	if err != nil {
		return nil, err
	}
	toObserver, err := rest.HTTPWrappersForConfig(inner, &http.Transport{
		TLSClientConfig: secure, TLSHandshakeTimeout: tunnelTimeout, DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return openTunnel(ctx, toAPIServer, address) },
	})
	client := &http.Client{Transport: toObserver, Timeout: c.config.Timeout}
	return &Client{http: client, base: &url.URL{Scheme: "https", Host: "docket-observer", Path: "/"}}, err
}

func openTunnel(ctx context.Context, toAPIServer http.RoundTripper, address *url.URL) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, tunnelTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Connection", "Upgrade")
	request.Header.Set("Upgrade", TunnelProtocol)
	response, err := toAPIServer.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if stream, ok := response.Body.(io.ReadWriteCloser); ok && response.StatusCode == http.StatusSwitchingProtocols {
		return tunnel{stream}, nil
	}
	defer func() { _ = response.Body.Close() }()
	return nil, fmt.Errorf(
		"the API server does not reach the observer: %s; see whether the pods of its ingest are ready",
		messageOf(response),
	)
}

// tunnel has no deadlines. A request's context ends it.
type tunnel struct{ io.ReadWriteCloser }

func (tunnel) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (tunnel) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (tunnel) SetDeadline(time.Time) error      { return nil }
func (tunnel) SetReadDeadline(time.Time) error  { return nil }
func (tunnel) SetWriteDeadline(time.Time) error { return nil }
