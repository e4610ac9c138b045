package kube

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"

	"github.com/docket-queue/docket/internal/kube/kubeconfig"
)

// reviews are created, but only to ask who a caller is and what they may do. Nothing is stored.
var reviews = []string{"tokenreviews", "subjectaccessreviews"}

// ConnectReadOnly is Connect for a client that sends no write, whatever its rights. Nor do those made from its Config.
func ConnectReadOnly(ctx context.Context, cluster kubeconfig.Choice) (*Client, error) {
	return connect(ctx, cluster, func(next http.RoundTripper) http.RoundTripper { return readOnly{next} })
}

type readOnly struct{ next http.RoundTripper }

func (t readOnly) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method != http.MethodGet && (r.Method != http.MethodPost || !slices.Contains(reviews, path.Base(r.URL.Path))) {
		return nil, fmt.Errorf("an observer sends no %s to %s", r.Method, r.URL.Path)
	}
	return t.next.RoundTrip(r)
}
