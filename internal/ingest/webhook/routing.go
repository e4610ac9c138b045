package webhook

import "context"

// Routing is told of the start of a server that the API server calls through a Service.
type Routing interface {
	// Routed is called first. unanswered reports whether the API server reaches no replica.
	Routed(ctx context.Context, unanswered func(context.Context) bool)
	// Installed is called once the server should be sent requests. Start then waits for the Service to have a replica.
	Installed()
}
