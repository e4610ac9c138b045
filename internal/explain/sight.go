package explain

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// Visibility reports whether a reader may see the names in a namespace. Nil sees all.
//
// The functions that take no Visibility are for what is written in a Workload's own
// namespace, such as conditions and Events, and name nothing of another.
type Visibility func(namespace string) bool

func (sight Visibility) hides(namespace string) bool { return sight != nil && !sight(namespace) }

// Beside returns the sight of those who may read only a Workload's own namespace.
func Beside(w *ledger.Workload) Visibility {
	return func(namespace string) bool { return namespace == w.Namespace }
}

// Evicted says why a Workload was last evicted.
func Evicted(w *ledger.Workload) string { return Beside(w).Evicted(w) }

// Preempted says for whom a Workload was last preempted.
func Preempted(w *ledger.Workload) string { return Beside(w).preempted(w) }

// Victims names those whom a Workload has preempted.
func Victims(w *ledger.Workload) string { return Beside(w).victims(w) }

// Reserved says where a Workload has quota, and at whose expense.
func Reserved(w *ledger.Workload) string { return Beside(w).Reserved(w) }

// Waiting says why a Workload without a reservation has none.
func Waiting(s *ledger.State, w *ledger.Workload) Wait { return Beside(w).Waiting(s, w) }

// Reason puts a recorded reason into words.
func Reason(w *ledger.Workload, r *events.Reason) Wait { return Beside(w).reason(w, r) }
