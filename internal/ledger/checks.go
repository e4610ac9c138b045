package ledger

import (
	"cmp"
	"math"
	"slices"

	"github.com/docket-queue/docket/events"
)

// Checks returns the sorted names of the admission checks that apply to a Workload.
func (s *State) Checks(w *Workload) (names []string) {
	cq := w.Queue.ClusterQueue
	if w.Reservation != nil {
		if cq = s.ClusterQueues[w.Reservation.ClusterQueue]; cq == nil {
			return nil
		}
	}
	for _, rule := range cq.Spec.Checks {
		if coversAll(cq.Spec, rule) || (w.Reservation != nil && coversAny(w.Reservation, rule)) {
			names = append(names, rule.Name)
		}
	}
	if w.Remote() { // even if the queue has dropped it
		names = append(names, w.Dispatch.Check)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func coversAll(spec *events.ClusterQueue, rule events.CheckRule) bool {
	return len(rule.Flavors) == 0 || !slices.ContainsFunc(flavorsOf(spec), func(f string) bool { return !slices.Contains(rule.Flavors, f) })
}

func coversAny(r *events.Reserve, rule events.CheckRule) bool {
	return slices.ContainsFunc(r.PodSets, func(a events.Assignment) bool {
		return slices.ContainsFunc(a.Charges, func(c events.Charge) bool { return slices.Contains(rule.Flavors, c.Flavor) })
	})
}

// Controller returns the controller of a check, or "".
func (s *State) Controller(check string) string {
	if o := s.Named(events.KindAdmissionCheck, "", check); o != nil && o.Check != nil {
		return o.Check.Controller
	}
	return ""
}

// Runs reports whether it is Docket that gives a check's verdict on a Workload.
func (s *State) Runs(w *Workload, check string) bool {
	controller := s.Controller(check)
	return controller == events.ProvisioningController || controller == events.MultiKueueController || check == w.Dispatch.Check
}

// Find returns a check's verdict, which is Pending if there is none.
func Find(verdicts []events.Verdict, check string) events.Verdict {
	if i := slices.IndexFunc(verdicts, func(v events.Verdict) bool { return v.Check == check }); i >= 0 {
		return verdicts[i]
	}
	return events.Verdict{Check: check}
}

// Current reports whether a status shows the Workload's present attempt. The
// writes that begin and end an attempt reset the entries, so only then are they
// about this one.
func (w *Workload) Current(status *events.Status) bool {
	return w.Reservation != nil && w.Shown && status.Reservation != nil &&
		SameReservation(w.Reservation, status.Reservation) && slices.Equal(status.Evictions, w.Evictions)
}

// SameReservation reports whether two reservations are of the same quota.
func SameReservation(a, b *events.Reserve) bool {
	return a.ClusterQueue == b.ClusterQueue && slices.EqualFunc(a.PodSets, b.PodSets, func(a, b events.Assignment) bool {
		return a.Name == b.Name && a.Count == b.Count && slices.Equal(a.Charges, b.Charges)
	})
}

// Entries returns what the Workload's object shows of its present attempt.
func (w *Workload) Entries() []events.Verdict {
	if w.Object == nil || len(w.Object.Workload.Status.Checks) == 0 || !w.Current(&w.Object.Workload.Status) {
		return nil
	}
	return w.Object.Workload.Status.Checks
}

// Verdict returns what a check says of a Workload's present attempt.
func (s *State) Verdict(w *Workload, check string) events.Verdict {
	switch {
	case !s.Runs(w, check):
		return Find(w.Entries(), check)
	case w.Reservation == nil || w.Evicted.True:
		return events.Verdict{Check: check}
	}
	return Find(w.Verdicts, check)
}

// Passed reports whether a check is Ready, and the object shows that. A start
// takes the podSetUpdates from there.
func (s *State) Passed(w *Workload, check string) bool {
	return s.Verdict(w, check).State == events.CheckReady && Find(w.Entries(), check).State == events.CheckReady
}

// Bar returns the entry that keeps a Workload without quota from queueing, or nil.
func (w *Workload) Bar() *events.Verdict {
	if w.Object == nil || w.Reservation != nil || w.Releasing {
		return nil
	}
	entries := w.Object.Workload.Status.Checks
	if i := slices.IndexFunc(entries, func(v events.Verdict) bool { return v.State == events.CheckRetry || v.State == events.CheckRejected }); i >= 0 {
		return &entries[i]
	}
	return nil
}

// Retries returns how many attempts in a row a check has ended.
func (w *Workload) Retries(check string) int32 { return Find(w.Retried, check).Retries }

// countRetries keeps the counts in the ledger, since the entry of a check on one
// flavor is removed between attempts.
func (s *State) countRetries(w *Workload, d *events.Evict) {
	for _, check := range slices.Concat(s.Checks(w), d.Checks) {
		if s.Verdict(w, check).State != "" && !slices.Contains(d.Checks, check) {
			w.Retried = replaced(w.Retried, events.Verdict{Check: check}, false)
		}
	}
	for _, check := range d.Checks {
		w.Retried = replaced(w.Retried, events.Verdict{Check: check, Retries: min(w.Retries(check), math.MaxInt32-2) + 1}, true)
	}
}

func replaced(list []events.Verdict, v events.Verdict, present bool) []events.Verdict {
	var next []events.Verdict
	for _, other := range list {
		if other.Check != v.Check {
			next = append(next, other)
		}
	}
	if present {
		next = append(next, v)
	}
	slices.SortFunc(next, func(a, b events.Verdict) int { return cmp.Compare(a.Check, b.Check) })
	return next
}

func (s *State) adoptChecks(w *Workload, status *events.Status) {
	for _, entry := range status.Checks {
		if entry.Retries > 0 {
			w.Retried = append(w.Retried, events.Verdict{Check: entry.Check, Retries: entry.Retries})
		}
		if w.Reservation == nil || !s.Runs(w, entry.Check) {
			continue
		}
		if entry.State == events.CheckReady {
			w.Verdicts = append(w.Verdicts, events.Verdict{Check: entry.Check, State: events.CheckReady})
		}
		if s.Controller(entry.Check) == events.MultiKueueController {
			s.adoptDispatch(w, entry.Check, status)
		}
	}
}

// Attempt returns the stamp of the objects that are made for a Workload's reservation.
func (s *State) Attempt(w *Workload) events.Stamp {
	return events.Stamp{Log: s.Log, Cycle: w.ReservedCycle, Start: true}
}

// OfAttempt reports whether an object was made for a Workload's reservation.
func (s *State) OfAttempt(w *Workload, stamp events.Stamp) bool {
	return w.Reservation != nil && (stamp == s.Attempt(w) || s.Inherits(w, stamp))
}
