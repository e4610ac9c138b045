package policies_test

import (
	"encoding/json"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/writequeue"
)

func TestAtFormatLevel1TheStatusSaysHowToRaiseIt(t *testing.T) {
	meta := metav1.ObjectMeta{Name: "a", UID: "uid", ResourceVersion: "1", Generation: 1}
	for _, seen := range []observe.Seen{
		{Kind: events.KindQueuePolicy, Object: &v1alpha1.QueuePolicy{ObjectMeta: meta}},
		{Kind: events.KindReservation, Object: &v1alpha1.Reservation{ObjectMeta: meta}},
	} {
		for level, writes := range map[events.Format]bool{events.Format1: true, events.Format2: false} {
			state := ledger.New()
			state.Format = level
			queue := writequeue.New(state, cache.New())
			queue.Watched(cache.NewObject(seen), false)
			queue.Changed(1000)
			request := queue.Next(1000)
			if (request != nil) != writes {
				t.Fatalf("%s at level %d, before the log has it: got the write %v", seen.Kind, level, request)
			}
			if !writes {
				continue
			}
			if body, err := json.Marshal(request.Body); err != nil || !strings.Contains(string(body), "--raise-format=2") {
				t.Errorf("%s: got %s and error %v", seen.Kind, body, err)
			}
		}
	}
}
