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
	if w.Admission() != nil {
		cq = s.ClusterQueues[w.Admission().ClusterQueue]
		if cq == nil {
			return nil
		}
	}
	for _, rule := range cq.Spec.Checks {
		if coversAll(cq.Spec, rule) || (w.Admission() != nil && coversAny(w.Admission(), rule)) {
			names = append(names, rule.Name)
		}
	}
	if running := w.Principal(); running.Remote() { // even if the queue has dropped it
		names = append(names, running.Dispatch().Check)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func coversAll(spec *events.ClusterQueue, rule events.CheckRule) bool {
	return len(rule.Flavors) == 0 || !slices.ContainsFunc(flavorsOf(spec), func(f string) bool { return !slices.Contains(rule.Flavors, f) })
}

func coversAny(r *events.Admission, rule events.CheckRule) bool {
	return slices.ContainsFunc(r.PodSets, func(a events.PodSetAssignment) bool {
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

// RunsCheck reports whether it is Docket that gives a check's check state on a Workload.
func (s *State) RunsCheck(w *Workload, check string) bool {
	if s.Config.Observing {
		return false
	}
	controller := s.Controller(check)
	return controller == events.ProvisioningController || controller == events.MultiKueueController || check == w.Dispatch().Check
}

// FindCheckState returns a check's check state, which is Pending if there is none.
func FindCheckState(checkStates []events.AdmissionCheckState, check string) events.AdmissionCheckState {
	if i := slices.IndexFunc(checkStates, func(v events.AdmissionCheckState) bool { return v.Check == check }); i >= 0 {
		return checkStates[i]
	}
	return events.AdmissionCheckState{Check: check}
}

// ShowsAttempt reports whether a status shows the Workload's present attempt. The
// writes that begin and end an attempt reset the entries, so only then are they
// about this one.
func (w *Workload) ShowsAttempt(status *events.Status) bool {
	return w.Shown() && w.hasAttemptOf(status)
}

func (w *Workload) hasAttemptOf(status *events.Status) bool {
	return w.Admission() != nil && status.Admission != nil &&
		w.HasAdmission(status.Admission) && slices.Equal(status.Evictions, w.Evictions())
}

// AsksForEviction reports whether another controller has set Evicted on a status that shows the Workload's present attempt.
// Docket's own writes cannot look like that: each eviction of Docket's is counted in the same write.
func (w *Workload) AsksForEviction(status *events.Status) bool {
	return w.KeepsQuota() && status.Evicted.True && w.hasAttemptOf(status)
}

// SameAdmission reports whether two reservations are of the same quota.
func SameAdmission(a, b *events.Admission) bool {
	return a.ClusterQueue == b.ClusterQueue && slices.EqualFunc(a.PodSets, b.PodSets, func(a, b events.PodSetAssignment) bool {
		return a.Name == b.Name && a.Count == b.Count && slices.Equal(a.Charges, b.Charges)
	})
}

// ShownCheckStates returns what the Workload's object shows of its present attempt.
func (w *Workload) ShownCheckStates() []events.AdmissionCheckState {
	if w.Object == nil || len(w.Object.Workload.Status.Checks) == 0 || !w.ShowsAttempt(&w.Object.Workload.Status) {
		return nil
	}
	return w.Object.Workload.Status.Checks
}

// CheckState returns what a check says of a Workload's present attempt.
func (s *State) CheckState(w *Workload, check string) events.AdmissionCheckState {
	switch {
	case !s.RunsCheck(w, check):
		return FindCheckState(w.ShownCheckStates(), check)
	case w.Admission() == nil || w.Evicted().True:
		return events.AdmissionCheckState{Check: check}
	}
	return FindCheckState(w.CheckStates(), check)
}

// Passed reports whether a check is Ready, and the object shows that. A start
// takes the podSetUpdates from there.
func (s *State) Passed(w *Workload, check string) bool {
	return s.CheckState(w, check).State == events.CheckReady && FindCheckState(w.ShownCheckStates(), check).State == events.CheckReady
}

// BlockingCheck returns the entry that keeps a Workload without quota from queueing, or nil.
func (w *Workload) BlockingCheck() *events.AdmissionCheckState {
	if w.Object == nil || w.Admission() != nil || w.Releasing() {
		return nil
	}
	entries := w.Object.Workload.Status.Checks
	if i := slices.IndexFunc(entries, func(v events.AdmissionCheckState) bool {
		return v.State == events.CheckRetry || v.State == events.CheckRejected
	}); i >= 0 {
		return &entries[i]
	}
	return nil
}

func (s *State) setCheckState(w *Workload, d *events.AdmissionCheckState) {
	w.Status.CheckStates = replaced(w.CheckStates(), *d, true)
	switch d.Cause {
	case events.JobNotCreated:
		w.Status.LastFailedWorker = d.Name
	case events.Dispatched:
		s.noteWriteLandedOn(w.Dispatch().Worker, w.Dispatch().AssignedAt)
	}
}

// Retries returns how many attempts in a row a check has ended.
func (w *Workload) Retries(check string) int32 { return FindCheckState(w.Retried(), check).Retries }

// countRetries keeps the counts in the ledger, since the entry of a check on one
// flavor is removed between attempts.
func (s *State) countRetries(w *Workload, d *events.Evict) {
	for _, check := range slices.Concat(s.Checks(w), d.Checks) {
		if s.CheckState(w, check).State != "" && !slices.Contains(d.Checks, check) {
			w.Status.Retried = replaced(w.Retried(), events.AdmissionCheckState{Check: check}, false)
		}
	}
	for _, check := range d.Checks {
		w.Status.Retried = replaced(
			w.Retried(),
			events.AdmissionCheckState{Check: check, Retries: min(w.Retries(check), math.MaxInt32-2) + 1},
			true,
		)
	}
}

func replaced(list []events.AdmissionCheckState, v events.AdmissionCheckState, present bool) []events.AdmissionCheckState {
	var next []events.AdmissionCheckState
	for _, other := range list {
		if other.Check != v.Check {
			next = append(next, other)
		}
	}
	if present {
		next = append(next, v)
	}
	slices.SortFunc(next, func(a, b events.AdmissionCheckState) int { return cmp.Compare(a.Check, b.Check) })
	return next
}

func (s *State) adoptChecks(w *Workload, status *events.Status) {
	for _, entry := range status.Checks {
		if entry.Retries > 0 {
			w.Status.Retried = append(w.Retried(), events.AdmissionCheckState{Check: entry.Check, Retries: entry.Retries})
		}
		if w.Admission() == nil || !s.RunsCheck(w, entry.Check) {
			continue
		}
		if entry.State == events.CheckReady {
			w.Status.CheckStates = append(w.CheckStates(), events.AdmissionCheckState{Check: entry.Check, State: events.CheckReady})
		}
		if s.Controller(entry.Check) == events.MultiKueueController {
			s.adoptDispatch(w, entry.Check, status)
		}
	}
}

// AttemptStamp returns the stamp of the objects that are made for a Workload's reservation.
func (s *State) AttemptStamp(w *Workload) events.Stamp {
	return events.Stamp{Log: s.Log, Cycle: w.ReservedCycle(), Start: true}
}

// OfAttempt reports whether an object was made for a Workload's reservation.
func (s *State) OfAttempt(w *Workload, stamp events.Stamp) bool {
	return w.Admission() != nil && (stamp == s.AttemptStamp(w) || s.Inherits(w, stamp))
}
