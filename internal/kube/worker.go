package kube

import (
	"net/http"
	"slices"

	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
)

// ForWorker returns a Client for a MultiKueue worker, without contacting it.
// Its lists and watches show its queues and started pods, and of other kinds only what has this origin.
// The config has to bring a Transport of its own.
func ForWorker(config *rest.Config, kinds []*framework.Kind, origin string) (*Client, error) {
	c, err := newClient(config)
	if err != nil {
		return nil, err
	}
	// The token would go along to wherever a redirect leads.
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	if c, err = c.With(kinds); err != nil {
		return nil, err
	}
	for kind, r := range c.resources {
		if !slices.Contains(ledger.WorkerQueueKinds, kind) && kind != apiwrite.KindWorkerPod {
			r.selector = api.OriginLabel + "=" + origin
			c.resources[kind] = r
		}
	}
	return c, nil
}
