package answers

import (
	"strings"
	"testing"

	"github.com/docket-queue/docket/internal/query/whatif"
)

// The incident's log has no users, so each team counts as one.
func TestWhatIfCapsUsers(t *testing.T) {
	policy := file(t, `{apiVersion: docket-queue.github.io/v1alpha1, kind: QueuePolicy, metadata: {name: fair},
  spec: {clusterQueues: [vision], perUser: {resources: {nvidia.com/gpu: 8}}}}`)
	r := asJSON[whatif.Report](t, "whatif", "--log", incident, "-f", policy)
	if before, after := r.Total.Before.Started, r.Total.After.Started; after == 0 || after >= before {
		t.Errorf("%d jobs start under the cap, and %d without", after, before)
	}
	if said := strings.Join(r.Assumptions, "\n"); !strings.Contains(said, "each namespace counts as one user") {
		t.Errorf("the assumptions are:\n%s", said)
	}
}
