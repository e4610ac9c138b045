package explain

import (
	"cmp"
	"fmt"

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
	return "a Workload of ClusterQueue " + ref.ClusterQueue + uids(ref)
}

// uids has the form that tools parse in Kueue's messages. It is empty in a log of format 1.
func uids(ref ledger.WorkloadRef) string {
	if ref.UID == "" && ref.JobUID == "" {
		return ""
	}
	const unknown = "UNKNOWN"
	return fmt.Sprintf(" (UID: %s, JobUID: %s)", cmp.Or(ref.UID, unknown), cmp.Or(ref.JobUID, unknown))
}

// WorkloadName names the other Workload of a preemption.
func (v Visibility) WorkloadName(ref ledger.WorkloadRef) string {
	if ref.Name == "" || v.hides(ref.Namespace) {
		return redacted(ref)
	}
	return fmt.Sprintf("Workload %s/%s of ClusterQueue %s%s", ref.Namespace, ref.Name, ref.ClusterQueue, uids(ref))
}

// WorkloadNames names several, or the first few of many.
func (v Visibility) WorkloadNames(refs []ledger.WorkloadRef) string {
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = v.WorkloadName(ref)
	}
	return list(names, "; ")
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
func Reason(s *ledger.State, w *ledger.Workload, r *events.Reason) Wait {
	return OwnNamespace(w).reason(s, w, r, recordedFigures)
}
