package webhook

import (
	"strings"
	"testing"
)

// test/deploy runs the webhooks under good names.
func TestBadNamesStopTheStart(t *testing.T) {
	for want, opts := range map[string]Options{
		"only one of":          {Names: Names{service: "hooks"}, URL: "https://hooks.test"},
		"--webhook-service is": {Names: Names{service: "hooks.queues.svc"}},
		"--webhook-secret is":  {Names: Names{secret: "queues/cert"}},
	} {
		if _, err := Start(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}
