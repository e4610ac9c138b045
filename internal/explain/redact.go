package explain

import (
	"fmt"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// Visibility reports whether a reader may see the names in a namespace. Nil sees
// all. A message that mentions another Workload is a method of Visibility, and
// redacts the name of a Workload that the reader may not see.
//
// An answer to a question uses the asker's query.Viewer. Conditions and Events
// use OwnNamespace, through the functions of this file that take no Visibility.
type Visibility func(namespace string) bool

// OwnNamespace returns the Visibility of those who may read only a Workload's own namespace.
func OwnNamespace(w *ledger.Workload) Visibility {
	return func(namespace string) bool { return namespace == w.Namespace }
}

func (v Visibility) hides(namespace string) bool { return v != nil && !v(namespace) }

// redacted identifies a Workload without its name. Its ClusterQueue and UIDs lead an administrator to it.
func redacted(ref ledger.WorkloadRef) string {
	var uids []string
	if ref.UID != "" {
		uids = append(uids, "UID: "+string(ref.UID))
	}
	if ref.JobUID != "" {
		uids = append(uids, "JobUID: "+string(ref.JobUID))
	}
	if len(uids) == 0 {
		return "a Workload of ClusterQueue " + ref.ClusterQueue
	}
	return fmt.Sprintf("a Workload of ClusterQueue %s (%s)", ref.ClusterQueue, strings.Join(uids, ", "))
}

// WorkloadName names the other Workload of a preemption.
func (v Visibility) WorkloadName(ref ledger.WorkloadRef) string {
	if ref.Name == "" || v.hides(ref.Namespace) {
		return redacted(ref)
	}
	return fmt.Sprintf("Workload %s/%s of ClusterQueue %s", ref.Namespace, ref.Name, ref.ClusterQueue)
}

// Victim names a Workload in a list of victims.
func (v Visibility) Victim(ref ledger.WorkloadRef) string {
	if ref.Name == "" || v.hides(ref.Namespace) {
		return redacted(ref)
	}
	return ref.Namespace + "/" + ref.Name
}

// nameOf names a Workload that a decision refers to.
func (v Visibility) nameOf(s *ledger.State, id events.WorkloadID) string {
	w := s.Workloads[id]
	switch {
	case w == nil:
		return fmt.Sprintf("#%d", id)
	case v.hides(w.Namespace):
		object, job := w.UIDs()
		return redacted(ledger.WorkloadRef{ClusterQueue: w.Queue.ClusterQueue.Name, UID: object, JobUID: job})
	}
	return Name(w)
}

// Evicted says why a Workload was last evicted.
func Evicted(w *ledger.Workload) string { return OwnNamespace(w).Evicted(w) }

// Preempted says for whom a Workload was last preempted.
func Preempted(w *ledger.Workload) string { return OwnNamespace(w).preempted(w) }

// Victims names those whom a Workload has preempted.
func Victims(w *ledger.Workload) string { return OwnNamespace(w).victims(w) }

// Reserved says where a Workload has quota, and at whose expense.
func Reserved(w *ledger.Workload) string { return OwnNamespace(w).Reserved(w) }

// Waiting says why a Workload without a reservation has none.
func Waiting(s *ledger.State, w *ledger.Workload) Wait { return OwnNamespace(w).Waiting(s, w) }

// Reason puts a recorded reason into words.
func Reason(w *ledger.Workload, r *events.Reason) Wait {
	return OwnNamespace(w).reason(w, r, recordedFigures)
}
