package actuator

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/plan/writequeue"
)

// unconfirmed returns the outcome of a write that must not be sent, or nil. The confirmation may be nil.
func unconfirmed(ctx context.Context, client *kube.Client, c *apiwrite.Confirmation) *writequeue.Outcome {
	if c == nil {
		return nil
	}
	if outcome := tooEarly(ctx, client, c.Due); outcome != nil {
		return outcome
	}
	switch seen, err := client.Get(ctx, c.Object); {
	case apierrors.IsNotFound(err) || (err == nil && !c.Holds(seen.Object)):
		return &writequeue.Outcome{Err: c.Object.Name + " is no longer as it was last seen", Conflict: true}
	case err != nil:
		return &writequeue.Outcome{Err: err.Error()}
	}
	return nil
}

func tooEarly(ctx context.Context, client *kube.Client, due func(events.Time) bool) *writequeue.Outcome {
	if due == nil {
		return nil
	}
	switch date, err := client.Date(ctx); {
	case err != nil:
		return &writequeue.Outcome{Err: err.Error()}
	case date.IsZero():
		return &writequeue.Outcome{Err: "the API server's answers have no Date header to tell the time by; let the proxy pass it on"}
	case !due(events.TimeOf(date)):
		return &writequeue.Outcome{Err: "it is too early by the API server's clock", Conflict: true}
	}
	return nil
}
