package kube

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/docket-queue/docket/events"
)

// discovered holds the plural that a cluster last gave for a kind.
type discovered struct {
	kind   string
	plural atomic.Value // a string
}

// name returns the plural, or nothing while that is unknown.
func (r resource) name() string {
	if r.discovered == nil {
		return r.plural
	}
	plural, _ := r.discovered.plural.Load().(string)
	return plural
}

// discover asks for a plural that the configuration does not give. Like any
// request for an unserved kind, it fails with NotFound.
func (c *Client) discover(ctx context.Context, kind events.Kind) error {
	r := c.resources[kind]
	if r.discovered == nil {
		return nil
	}
	result := c.clients[kind].Get().MaxRetries(0).Timeout(listTimeout).Do(ctx) // its base path is the group's version
	if err := result.Error(); err != nil {
		return err
	}
	raw, _ := result.Raw() // its error was checked above
	var list metav1.APIResourceList
	if err := json.Unmarshal(raw, &list); err != nil {
		return err
	}
	for _, served := range list.APIResources {
		if served.Kind == r.discovered.kind && !strings.Contains(served.Name, "/") {
			r.discovered.plural.Store(served.Name)
			return nil
		}
	}
	return apierrors.NewNotFound(schema.GroupResource{Group: r.version.Group, Resource: "kinds"}, r.discovered.kind)
}
