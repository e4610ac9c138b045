package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"

	"github.com/docket-queue/docket/internal/kube/install"
	"github.com/docket-queue/docket/internal/query/httpapi"
)

// credentialed is the transport to an http:// --server, to which client-go sends
// no credentials. If that server is Docket and asks for them, they go to the same
// port over TLS, and only to the holder of the certificate that the kubeconfig's
// cluster trusts for Docket's webhooks.
type credentialed struct {
	plain http.RoundTripper
	// cluster loads the kubeconfig's cluster, without --server.
	cluster func() (*rest.Config, error)
	token   string // of --token

	mu     sync.Mutex
	secure http.RoundTripper // nil until Docket has asked
}

func (c *credentialed) RoundTrip(r *http.Request) (*http.Response, error) {
	if secure := c.known(); secure != nil {
		return c.send(secure, r)
	}
	response, err := c.plain.RoundTrip(r)
	if err != nil || r.Method != http.MethodGet || !httpapi.AsksWho(response) {
		return response, err
	}
	_ = response.Body.Close() // nothing of it is needed

	config, err := c.cluster()
	if errors.Is(err, errNoCluster) && c.token != "" && httpapi.NamesLoopback(r) {
		// Nothing can verify the server, but the user has named both it and the token.
		return transport.NewBearerAuthRoundTripper(c.token, c.plain).RoundTrip(r)
	}
	if errors.Is(err, errNoCluster) {
		return nil, errors.New(
			"it asks who you are, and there is no kubeconfig; give --kubeconfig for its cluster, or --token with the https:// of its --metrics-addr",
		)
	}
	if err != nil {
		return nil, err
	}
	secure, err := transportToDocket(r.Context(), config)
	if err != nil {
		return nil, err
	}
	return c.send(secure, r)
}

func (c *credentialed) known() http.RoundTripper {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.secure
}

func (c *credentialed) send(secure http.RoundTripper, r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	if r.URL.Port() == "" {
		r.URL.Host += ":80"
	}
	r.URL.Scheme = "https"
	response, err := secure.RoundTrip(r)
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		c.secure = nil // the certificate may have been renewed
		return nil, fmt.Errorf("it asks who you are, but has not shown over TLS that it is the Docket of the kubeconfig's cluster: %w", err)
	}
	c.secure = secure
	return response, nil
}

// transportToDocket has a cluster's credentials, and trusts only that cluster's Docket.
func transportToDocket(ctx context.Context, cluster *rest.Config) (http.RoundTripper, error) {
	host, caBundle, err := install.Identity(ctx, cluster)
	if err != nil {
		return nil, err
	}
	config := rest.CopyConfig(cluster)
	config.Insecure = false
	config.ServerName = host
	config.CAFile, config.CAData = "", caBundle
	return rest.TransportFor(config)
}
