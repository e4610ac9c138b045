package httpapi

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/query"
)

// Client asks a Docket, through its cluster's API server or at its own address.
// If the API server serves none, it asks the cluster's observer.
type Client struct {
	http *http.Client
	base *url.URL
	// config is nil in a client of an observer.
	config *rest.Config
}

// NewClient does not connect yet.
func NewClient(config *rest.Config) (*Client, error) {
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, fmt.Errorf("%w; check --server", err)
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("%w; check the kubeconfig", err)
	}
	return &Client{http: client, base: base, config: config}, nil
}

// Answer implements query.Answerer. The server decides what the caller sees.
func (c *Client) Answer(ctx context.Context, v query.Viewer, r query.Request, w io.Writer) error {
	address, values := c.base.JoinPath(query.Path, string(r.Topic)), r.Values()
	if r.Topic.Streams() {
		values.Set("watch", "true") // or the API server would end it after a minute
	}
	address.RawQuery = values.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return query.Unavailable("cannot reach Docket: %v; check the kubeconfig or --server, or read a file with --log", err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusNotFound && response.Header.Get(ownHeader) == "" && c.config != nil {
		if address := c.findObserver(ctx); address != nil {
			observer, err := c.through(address)
			if err != nil {
				return fmt.Errorf("%w; check the kubeconfig", err)
			}
			return observer.Answer(ctx, v, r, w)
		}
	}
	if response.StatusCode != http.StatusOK {
		return c.refusal(response)
	}
	if _, err := io.Copy(w, response.Body); err != nil {
		return fmt.Errorf("the answer broke off: %w", err)
	}
	if failure := response.Trailer.Get(failureTrailer); failure != "" {
		return query.Unavailable("%s", explain.Clean(failure, maxRefusal))
	}
	return nil
}

// AsksWho reports whether a response is Docket's refusal of a caller without credentials, or seems so.
func AsksWho(response *http.Response) bool {
	return response.StatusCode == http.StatusUnauthorized && response.Header.Get(ownHeader) != ""
}

const maxRefusal = 4096

func messageOf(response *http.Response) string {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusal)) // the status says enough
	var status metav1.Status
	if json.Unmarshal(body, &status) == nil && status.Message != "" {
		return status.Message
	}
	return strings.TrimSpace(string(body))
}

func (c *Client) refusal(response *http.Response) error {
	message := messageOf(response)
	switch ours := response.Header.Get(ownHeader) != ""; {
	case ours:
	case response.StatusCode == http.StatusNotFound:
		return query.Unavailable(
			"%s does not serve the API group %s; is Docket installed there? Or give --server the --http-addr of its ingest",
			c.base.Redacted(),
			query.Group,
		)
	case response.StatusCode == http.StatusServiceUnavailable:
		message += "; is Docket's ingest running? See: kubectl describe apiservice " + query.Version + "." + query.Group
	}
	return &query.Error{Code: response.StatusCode, Message: explain.Clean(message, maxRefusal)}
}
