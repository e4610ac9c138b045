package ledger

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
)

// What is learned of run times is part of the stored state, so these numbers are as fixed as those in rules.go.
const (
	// runsKept is how many runs an expectation rests on. People change what they run, so more predict no better.
	runsKept = 3
	// maxSorts and maxHistories bound the state to about 15 MB. What was added to longest ago is forgotten.
	maxSorts     = 48
	maxHistories = 4096
	// catchingUp is how long after an outage the ends of jobs are taken for ones that were missed.
	catchingUp = 10 * events.Second
)

// Submitter is whose runs count as alike: one user's in one namespace and ClusterQueue. The user may be unknown.
// The namespace keeps teams apart whose jobs one account creates, as that of CronJobs or of a pipeline does.
type Submitter struct {
	ClusterQueue string
	User         string
	Namespace    string
}

// History is what has been learned from a Submitter's runs.
type History struct {
	// Cycle and Workload are those of the last run that ended.
	Cycle    uint64
	Workload events.WorkloadID
	// Sorts has the one that was added to last at its end.
	Sorts   []RunTimes
	Balance Balance
}

// RunTimes are the last runs of one sort of job.
type RunTimes struct {
	Limit   int32       // the declared one in seconds, or 0
	Shape   events.Hash // the SchedulingHash, or zero for the runs of all shapes
	Seconds []int32     // oldest first
}

// Expectation is how long a Workload's run is likely to last.
type Expectation struct {
	// RunTime is the mean of the last Runs, or the time limit if that is lower or there are none. It is 0 if there is neither.
	RunTime events.Duration
	// Runs is how many runs of the same user, with the same declared limit, it rests on.
	Runs              int
	Shortest, Longest events.Duration
	// SameSize means that those runs also asked for the same.
	SameSize bool
}

// likeness is all that an Expectation depends on, other than the History.
type likeness struct {
	Submitter
	declared int32
	shape    events.Hash
	limit    events.Duration
}

// noSuchLimit keeps work that has no end from being like any that has ended.
const noSuchLimit = -1

func likenessOf(w *Workload) likeness {
	l := likeness{Submitter: w.Submitter(), declared: wholeSeconds(w.DeclaredLimit()), limit: w.RunLimit()}
	if w.Serving() {
		l.declared = noSuchLimit
	}
	if w.Elastic() == nil { // or its shape changes as it runs
		l.shape = w.Spec.SchedulingHash
	}
	return l
}

func wholeSeconds(d events.Duration) int32 { return clamped(int64(d / events.Second)) }

// Submitter returns whose History the Workload adds to.
func (w *Workload) Submitter() Submitter {
	return Submitter{ClusterQueue: w.Queue.ClusterQueue.Name, User: w.User(), Namespace: w.Namespace}
}

// Expected returns how long a Workload's present or next run is likely to last, in a queue with or without backfill.
func (s *State) Expected(w *Workload) Expectation {
	return s.expected(likenessOf(w))
}

func (s *State) expected(l likeness) Expectation {
	h := s.histories[l.Submitter]
	own := h.find(l.declared, l.shape)
	at := own
	if at < 0 {
		at = h.find(l.declared, events.Hash{})
	}
	if at < 0 || len(h.Sorts[at].Seconds) == 0 {
		return Expectation{RunTime: l.limit}
	}
	runs := h.Sorts[at].Seconds
	var sum events.Duration
	for _, n := range runs {
		sum += seconds(n)
	}
	return Expectation{
		RunTime:  least(sum/events.Duration(len(runs)), l.limit),
		Runs:     len(runs),
		Shortest: seconds(slices.Min(runs)),
		Longest:  seconds(slices.Max(runs)),
		SameSize: own >= 0 && l.shape != events.Hash{},
	}
}

// find returns the index of a sort, or -1. The History may be nil.
func (h *History) find(limit int32, shape events.Hash) int {
	if h == nil {
		return -1
	}
	for i := len(h.Sorts) - 1; i >= 0; i-- {
		if h.Sorts[i].Limit == limit && h.Sorts[i].Shape == shape {
			return i
		}
	}
	return -1
}

// add notes a run. It returns the limits of the sorts that have changed, with any that had to make room.
func (h *History) add(limit int32, shape events.Hash, ran int32) (changed []int32) {
	sort := RunTimes{Limit: limit, Shape: shape}
	changed = []int32{limit}
	if at := h.find(limit, shape); at >= 0 {
		sort = h.Sorts[at]
		h.Sorts = slices.Delete(h.Sorts, at, at+1)
	} else if len(h.Sorts) >= maxSorts {
		changed = append(changed, h.Sorts[0].Limit)
		h.Sorts = slices.Delete(h.Sorts, 0, 1)
	}
	// A copy of the state may share the old slice.
	sort.Seconds = slices.Concat(sort.Seconds[max(len(sort.Seconds)-runsKept+1, 0):], []int32{ran})
	h.Sorts = append(h.Sorts, sort)
	return changed
}

// run is what a step that ends a Workload's run would erase.
type run struct {
	since     events.Time
	headStart int32
}

func (w *Workload) run() run {
	if w.Status == nil {
		return run{}
	}
	return run{since: w.Admitted().Since, headStart: w.Status.HeadStart}
}

// learn takes note of a run that a step has just ended. It comes before the Workload is indexed anew.
func (s *State) learn(w *Workload, r run) {
	if !s.tellsSomething(w, r) {
		return
	}
	l := likenessOf(w)
	ran := max(s.Now.Sub(r.since), events.Second)
	var changed []int32
	if total, tells := s.runTime(w, l, ran); tells {
		h := s.history(l.Submitter, w)
		changed = h.add(l.declared, events.Hash{}, wholeSeconds(total))
		if l.shape != (events.Hash{}) {
			changed = append(changed, h.add(l.declared, l.shape, wholeSeconds(total))...)
		}
	}
	if w.Queue.ClusterQueue.Backfills() && s.history(l.Submitter, w).Balance.charge(s.Steady(), ran, w.shareOfQueue(), r.headStart) {
		s.followHandicap(l.Submitter)
	}
	for _, limit := range slices.Compact(changed) {
		s.reorderLimit(l.Submitter, limit)
	}
}

func (s *State) tellsSomething(w *Workload, r run) bool {
	// The time of an end that ingest has not watched is not known.
	missed := s.Doubted != 0 || (r.since < s.BackSince && s.Now.Sub(s.BackSince) < catchingUp)
	wanted := w.User() != "" || w.Queue.ClusterQueue.Backfills()
	return s.Format >= events.Format2 && wanted && !missed && r.since != 0 && !w.Serving() && w.Replaced() == nil
}

// runTime returns how long a job ran, and whether that says how long such jobs take. A run that failed, was stopped
// or was a second try shows only that they can take so long. That counts if it is longer than expected, or else
// a user could stay unknown by deleting each job just before its end.
func (s *State) runTime(w *Workload, l likeness, ran events.Duration) (total events.Duration, tells bool) {
	reason := events.FinishReason(w.Finished().Reason)
	if reason == events.SliceReplaced {
		return 0, false // the run goes on
	}
	whole := w.RunSeconds() == 0
	if w.Elastic() != nil {
		ran, whole = ran+seconds(w.RunSeconds()), true
	}
	l.limit = seconds(l.declared)
	return ran, (whole && reason == events.Succeeded) || ran > cmp.Or(s.expected(l).RunTime, unknownRunTime)
}

// history returns a History that is about to change, at the end of a Workload's run.
func (s *State) history(by Submitter, w *Workload) *History {
	h := s.histories[by]
	if h == nil {
		if len(s.histories) >= maxHistories {
			s.forgetOldest()
		}
		h = &History{}
		s.histories[by] = h
	}
	h.Cycle, h.Workload = s.Cycle, w.ID
	s.markHistory(by)
	return h
}

func (s *State) forgetOldest() {
	var oldest Submitter
	var its *History
	for by, h := range s.histories {
		if its == nil || h.Cycle < its.Cycle || (h.Cycle == its.Cycle && h.Workload < its.Workload) {
			oldest, its = by, h
		}
	}
	delete(s.histories, oldest)
	s.markHistory(oldest)
	s.followHandicap(oldest)
	for _, sort := range its.Sorts {
		s.reorderLimit(oldest, sort.Limit)
	}
}

func (s *State) markHistory(by Submitter) {
	if s.Changes != nil {
		s.Changes.Histories.add(by)
	}
}

func submitterOrder(a, b Submitter) int {
	return cmp.Or(cmp.Compare(a.ClusterQueue, b.ClusterQueue), cmp.Compare(a.User, b.User), cmp.Compare(a.Namespace, b.Namespace))
}

// HistoryEntries returns copies of the Histories that bear on some Workloads, for another state.
func (s *State) HistoryEntries(work []*Workload) (entries []Stored) {
	seen := map[*History]bool{nil: true}
	for _, w := range work {
		by := w.Submitter()
		if h := s.histories[by]; !seen[h] {
			seen[h] = true
			entries = append(entries, Stored{Key: EntryKey{History: by}, Entry: Entry{History: h.clone()}})
		}
	}
	return entries
}

// LearnFrom gives a new state, which has no Workloads yet, what another has learned.
func (s *State) LearnFrom(other *State) {
	for by, h := range other.histories {
		s.histories[by] = h.clone()
		s.histories[by].Cycle = 0 // the other's cycles say nothing here
	}
}

func (h *History) clone() *History {
	c := *h
	c.Sorts = slices.Clone(h.Sorts)
	return &c
}
