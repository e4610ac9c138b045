package metrics

import (
	"strconv"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

var (
	bookedWorkloads = family(Gauge, "docket_booked_workloads", "Waiting Workloads that have a booking.", queueLabel, "has_time")
	bookingLate     = family(Gauge, "docket_booking_late_seconds", "The longest that a booked Workload is past its time.", queueLabel)
	bookingChanges  = family(Counter, "docket_booking_changes_total", "Bookings that were made, moved or given up.", queueLabel, "change")
)

func (s *scrape) bookings(now events.Time) {
	for _, cq := range s.state.ClusterQueues {
		if !cq.Backfills() {
			continue
		}
		counts, late := map[bool]float64{}, 0.0
		for _, w := range cq.Booked {
			start := w.Booking().Start
			counts[start != 0]++
			if start != 0 && start < now {
				late = max(late, seconds(start, now))
			}
		}
		for _, timed := range []bool{false, true} {
			s.set(bookedWorkloads, counts[timed], cq.Name, strconv.FormatBool(timed))
		}
		s.set(bookingLate, late, cq.Name)
	}
}

// book takes nil for an Unbook.
func (r *Recorder) book(w *ledger.Workload, next *events.Booking) {
	var change string
	switch old := w.Booking(); {
	case next == nil:
		change = "Unbooked"
	case old == nil:
		change = "Booked"
	case next.Start == old.Start:
		change = "Reassigned"
	case old.Start == 0 || (next.Start != 0 && next.Start < old.Start):
		change = "Sooner"
	default:
		change = "Later"
	}
	r.clusterQueueSeries(w.Queue.ClusterQueue).count(bookingChanges, change)
}
