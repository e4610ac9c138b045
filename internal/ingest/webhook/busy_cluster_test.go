package webhook

import (
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/api"
)

// busyServer fails the first requests of each sort that installing makes.
type busyServer struct {
	mu sync.Mutex
	// failures are the statuses still to give, by method and resource. 0 is no answer.
	failures map[string][]int
}

func (c *cluster) busy(t *testing.T) {
	c.stop(t)
	const name = "topologies." + api.Group
	if err := c.crds.Delete(t.Context(), name, metav1.DeleteOptions{}); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the CRD is gone", func() bool {
		_, err := c.crds.Get(t.Context(), name, metav1.GetOptions{})
		return apierrors.IsNotFound(err)
	})
	server := &busyServer{failures: map[string][]int{
		"GET leases":                     {http.StatusInternalServerError},
		"GET secrets":                    {http.StatusServiceUnavailable},
		"GET customresourcedefinitions":  {http.StatusTooManyRequests},
		"POST customresourcedefinitions": {http.StatusGatewayTimeout, 0},
	}}
	calm := c.rest
	defer func() { c.rest = calm }()
	c.rest = rest.CopyConfig(calm)
	c.rest.Wrap(func(next http.RoundTripper) http.RoundTripper { return busyTransport{server, next} })
	c.start(t, true)
	c.must(t)(c.create(`{kind: Topology, metadata: {name: racks}, spec: {levels: [{nodeLabel: rack}]}}`))
	server.mu.Lock()
	defer server.mu.Unlock()
	if len(server.failures) > 0 {
		t.Errorf("these failures were never met: %v", server.failures)
	}
}

func (b *busyServer) next(r *http.Request) (status int, fails bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for sort, statuses := range b.failures {
		if method, resource, _ := strings.Cut(sort, " "); r.Method == method && strings.Contains(r.URL.Path, "/"+resource) {
			b.failures[sort] = statuses[1:]
			if len(statuses) == 1 {
				delete(b.failures, sort)
			}
			return statuses[0], true
		}
	}
	return 0, false
}

type busyTransport struct {
	*busyServer
	real http.RoundTripper
}

func (t busyTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	switch status, fails := t.next(r); {
	case !fails:
		return t.real.RoundTrip(r)
	case status == 0:
		return nil, os.ErrDeadlineExceeded
	default:
		return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader("busy")), Request: r}, nil
	}
}
