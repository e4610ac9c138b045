package ledger

import (
	"math/bits"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// A job that is expected to be short has a head start over a long one. A user could have that for all work, by cutting
// it into pieces, or by running a few short jobs before each long one. So a user's jobs are set back by the mean head start
// of that user's recent work, weighed by the quota and time that it really took. A heavy user's short jobs still
// go before that user's long ones, but the work as a whole has no head start, however it is cut or described.

const (
	wholeQueue = 1_000_000 // a share of a queue is in millionths
	day        = 24 * events.Hour
	// heavyWork is from how much recent work the whole head start is taken back: a day of the whole queue.
	heavyWork = wholeQueue * int64(day/events.Second)
	// maxWork keeps the sums from overflowing. It is ten years of the whole queue.
	maxWork = 3650 * heavyWork
	// handicapStep is the least change of a Handicap. Each one moves some of a user's lanes.
	handicapStep = 60
)

// Balance is a Submitter's recent work in a queue with backfill. The sums halve in a week.
type Balance struct {
	Day int64 // of the last run's end, by the steady clock
	// Work is the sum of each run's seconds times its share of the queue, and Gained that of its work times its head start.
	Work, Gained int64
	// Handicap is by how many minutes the Submitter's jobs are set back.
	Handicap int32
}

// charge adds a run, whose head start is in minutes. It reports whether the Handicap has changed.
func (b *Balance) charge(now events.Time, ran events.Duration, share int64, headStart int32) bool {
	today := int64(now) / int64(day)
	for ; b.Day < today && b.Work+b.Gained > 0; b.Day++ {
		b.Work, b.Gained = b.Work/32*29, b.Gained/32*29
	}
	b.Day = today
	work := min(int64(ran/events.Second)*share, maxWork)
	b.Work, b.Gained = b.Work+work, b.Gained+work*int64(headStart)
	if b.Work > maxWork {
		b.Work, b.Gained = b.Work/2, b.Gained/2
	}
	due := clamped(b.Gained / max(b.Work, heavyWork))
	if max(due-b.Handicap, b.Handicap-due) < handicapStep {
		return false
	}
	b.Handicap = due
	return true
}

// Handicap returns by how much a Workload is set back in a queue with backfill, for its user's recent head starts.
func (s *State) Handicap(w *Workload) events.Duration { return s.handicap(w.Submitter()) }

func (s *State) handicap(by Submitter) events.Duration {
	if h := s.histories[by]; h != nil {
		return events.Duration(h.Balance.Handicap) * events.Minute
	}
	return 0
}

// headStart returns by how many minutes a waiting request is ahead of a long one, for being expected to be short.
func (r *Request) headStart() int32 {
	if !r.Backfilled() {
		return 0
	}
	return int32((longDelay - delayFor(r.place.lane.expected)) / events.Minute)
}

// shareOfQueue returns the largest part that the Workload holds of anything that its queue could get.
func (w *Workload) shareOfQueue() (share int64) {
	c := &w.Status.admissionCharge
	for _, use := range c.uses {
		var held quota.Amount
		for _, other := range c.uses {
			if other.FlavorResource == use.FlavorResource {
				held = held.Add(other.Amount)
			}
		}
		if account := c.cq.Account(use.FlavorResource); account != nil && account.Capacity.Int64() > 0 {
			capacity := uint64(account.Capacity.Int64())
			hi, lo := bits.Mul64(min(uint64(held.Positive().Int64()), capacity), wholeQueue)
			part, _ := bits.Div64(hi, lo, capacity)
			share = max(share, int64(part))
		}
	}
	return share
}
