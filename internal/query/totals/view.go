package totals

import (
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// View is a Book as if all that goes on had ended at one time. It shares nothing that changes with the Book or the state.
type View struct {
	book *Book
	end  events.Time
	// waiting has a mark for each job that still waits.
	waiting   *day
	labelKeys []string
	format1   bool
}

// View returns the totals up to now, which is not before the state's last cycle. The state is nil unless the Book follows it.
// Without withWaiting it leaves out the jobs that still wait, which may be a million.
func (b *Book) View(s *ledger.State, now events.Time, withWaiting bool) *View {
	v := &View{book: b.Clone(), end: b.through, waiting: &day{}}
	if s == nil {
		return v
	}
	v.labelKeys, v.format1 = s.Config.LabelsToCopy, s.Format == events.Format1
	if s.Doubted == 0 || s.Gap <= 0 { // or else the time since the last cycle may not have passed
		v.end = max(v.end, now.Add(-b.shift))
	}
	if withWaiting {
		v.noteWaiting(s)
	}
	return v
}

func (v *View) noteWaiting(s *ledger.State) {
	d := v.waiting
	d.number = dayOf(v.end)
	shapes := map[*requests.Demand]shape{}
	for _, w := range s.Workloads {
		if !waits(w) {
			continue
		}
		m := v.book.meters[w.ID]
		if m == nil {
			m = &meter{waitingSince: v.book.queuedAt(s, w)}
		}
		asked := m.shape
		if m.holding == noQuota {
			demand := s.Demand(w)
			if _, found := shapes[demand]; !found {
				shapes[demand] = askedFor(demand)
			}
			asked = shapes[demand]
		}
		o := ownerOf(s, w, &m.owner)
		d.marks = append(d.marks, mark{
			at: v.end.Sub(d.number.start()), subject: d.subject(&o, asked), kind: waited, length: v.end.Sub(m.waitingSince), count: 1,
		})
	}
}

// close ends what goes on. It is left to whoever makes the report, as the cycles wait while a View is taken.
func (v *View) close() {
	b := v.book
	b.noteUntil(v.end)
	for _, id := range slices.Sorted(maps.Keys(b.meters)) {
		b.endRun(b.meters[id], v.end)
	}
	for _, d := range b.days {
		d.sort()
	}
}

// End returns the View's last moment, by the present clock.
func (v *View) End() events.Time { return v.end.Add(v.book.shift) }
