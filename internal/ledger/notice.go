package ledger

import (
	"errors"
	"slices"

	"github.com/docket-queue/docket/events"
)

// Notice says when a victim is to be stopped, and for whom. It is replaced, never changed.
type Notice struct {
	events.Notice
	Preemptor WorkloadRef // empty for a Reservation
	Since     events.Time
}

// Notice returns the notice that a Workload was given in its present Attempt, or nil. It outlasts the eviction.
func (w *Workload) Notice() *Notice {
	if w.Status == nil {
		return nil
	}
	return w.Status.Notice
}

// UnderNotice reports whether a Workload runs on until the time in its Notice.
func (w *Workload) UnderNotice() bool { return w.Notice() != nil && w.KeepsQuota() }

// AwaitsShrink reports whether a Workload keeps all its pods until the time in its Shrink.
func (w *Workload) AwaitsShrink() bool {
	return w.Shrinking() && w.Shrink().StopAt != 0 && w.KeepsQuota()
}

// NoticeOf returns the notice that a victim is owed. One on which nothing runs is owed none.
func NoticeOf(v *Workload) events.Duration {
	cq, _ := v.Usage()
	if !v.ShouldRun() || v.Replaced() != nil || cq.Policies.Preemption.Spec == nil {
		return 0
	}
	return cq.Policies.Preemption.Spec.Notice
}

// NoticeEnd returns when a victim that is told now may be stopped, in the whole seconds that objects show. It is 0 for at once.
func (s *State) NoticeEnd(v *Workload) events.Time {
	if NoticeOf(v) == 0 {
		return 0
	}
	return NextSecond(s.Now.Add(NoticeOf(v)))
}

// NextSecond rounds a time up to the whole seconds that are shown, so that it never seems earlier than it is.
func NextSecond(t events.Time) events.Time {
	const second = events.Time(events.Second)
	return (t + second - 1) / second * second
}

// Preemption returns the next step in preempting a victim, and the time before which it may not be taken. The step is its
// notice, which ends no sooner than the cause's StopAt, and then its eviction. Every preemption of a whole Workload begins here.
func (s *State) Preemption(v *Workload, cause events.Notice) (d *events.Decision, notBefore events.Time) {
	if given := v.Notice(); given != nil {
		notBefore = given.StopAt
	} else if cause.StopAt = max(cause.StopAt, s.NoticeEnd(v)); cause.StopAt > s.Now && v.ShouldRun() && v.Replaced() == nil {
		return &events.Decision{Workload: v.ID, Notify: new(cause)}, 0
	}
	evict := &events.Evict{Reason: events.EvictedPreempted, By: cause.By, Rule: cause.Rule, Reservation: cause.Reservation}
	return &events.Decision{Workload: v.ID, Evict: evict}, notBefore
}

// Renotify returns the step that has a victim's notice name another cause, or nil if it needs none. The victim loses no time by it.
func (w *Workload) Renotify(cause events.Notice) *events.Decision {
	given := w.Notice()
	if given == nil || (given.By == cause.By && given.Reservation == cause.Reservation && given.StopAt >= cause.StopAt) {
		return nil
	}
	cause.StopAt = max(cause.StopAt, given.StopAt)
	return &events.Decision{Workload: w.ID, Notify: new(cause)}
}

// ClaimedPreemption is Preemption for the claim that counts on a Workload. It returns nil if no step is left.
func (s *State) ClaimedPreemption(v *Workload, stopAt events.Time) (d *events.Decision, notBefore events.Time) {
	if v.ClaimedBy() == 0 || v.Stopping() {
		return nil, 0
	}
	cause := events.Notice{StopAt: stopAt, By: v.ClaimedBy(), Rule: v.ClaimRule()}
	if d := v.Renotify(cause); d != nil {
		return d, 0
	}
	return s.Preemption(v, cause)
}

// NoticeEndFor returns when the last of a claim's victims that still run is to be stopped or shrunk, or 0.
func (s *State) NoticeEndFor(w *Workload) (last events.Time) {
	for cq := range QueuesIn(w.Queue.ClusterQueue.Root) {
		for _, v := range cq.Noticed {
			if v.UnderNotice() && v.ClaimedBy() == w.ID {
				last = max(last, v.Notice().StopAt)
			}
			if v.AwaitsShrink() && v.Shrink().By == w.ID {
				last = max(last, v.Shrink().StopAt)
			}
		}
	}
	return last
}

func (s *State) notify(w *Workload, d *events.Notice) error {
	by := s.Workloads[d.By]
	if (by == nil) == (d.Reservation == "") {
		return errors.New("a notice needs either a preemptor or a Reservation")
	}
	next := &Notice{Notice: *d, Since: s.Now}
	if given := w.Notice(); given != nil {
		next.Since = given.Since
	}
	if by != nil {
		next.Preemptor = s.refTo(by)
		by.ensureStatus()
		by.Status.Victims = slices.DeleteFunc(slices.Clone(by.Victims()), s.refTo(w).namesakeOf) // until it is evicted
		if len(by.Victims()) == 0 {
			by.Status.Victims = nil
		}
		s.markWorkload(by)
	}
	w.Status.Notice = next
	s.markAdmittingQueue(w)
	return nil
}

// beginShrink ends the notice of a shrink. Its timeout begins now.
func (s *State) beginShrink(w *Workload) error {
	if !w.AwaitsShrink() {
		return errors.New("there is no shrink under notice")
	}
	next := *w.Shrink()
	next.StopAt, next.Since = 0, s.Now
	w.Status.Shrink = &next
	if by := s.Workloads[next.By]; by != nil && by.QuotaClaim() != nil {
		s.noteVictim(by, w)
	}
	return nil
}

// spare takes a victim out of any claim, too.
func (s *State) spare(w *Workload) {
	w.Status.Notice, w.Status.ClaimedBy, w.Status.ClaimRule = nil, 0, ""
	s.markAdmittingQueue(w)
}

// noteVictim lists a victim with its preemptor, unless that has too many.
func (s *State) noteVictim(by, v *Workload) {
	if party := s.refTo(v); len(by.Victims()) < s.rules().maxNamed && !slices.ContainsFunc(by.Victims(), party.namesakeOf) {
		by.Status.Victims = append(by.Victims(), party)
		s.markWorkload(by)
	}
}

// notices moves the ends of notices with the times at which they were given.
func (x shift) notices(c *WorkloadStatus) {
	if c.Notice != nil {
		next := *c.Notice
		x.move(&next.Since)
		next.StopAt = moved(next.StopAt, next.Since.Sub(c.Notice.Since))
		c.Notice = &next
	}
	if c.Shrink != nil && c.Shrink.StopAt != 0 {
		next := *c.Shrink
		x.move(&next.Since)
		next.StopAt = moved(next.StopAt, next.Since.Sub(c.Shrink.Since))
		c.Shrink = &next
	}
}
