package metrics

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

var (
	noticesTotal = family(Counter, "docket_preemption_notices_total", "Victims that were given notice.", queueLabel, "reason")
	sparedTotal  = family(Counter, "docket_spared_workloads_total", "Victims whose notice was withdrawn.", queueLabel)
	underNotice  = family(Gauge, "docket_workloads_under_notice", "Workloads that run on until their notice ends.", queueLabel)

	awaitProtection = family(Gauge, "docket_requests_awaiting_min_run_time",
		"Different requests that could preempt, but for their victims' minimum run time.", queueLabel)

	reservationStatus = family(Gauge, "docket_reservation_status",
		"1 for a Reservation's phase, or for why it is not in force.", "reservation", "reason")
	reservationShort = family(Gauge, "docket_reservation_shortfall",
		"Reserved quota that other work holds, or may hold at the start.", "reservation", "flavor", "resource")
)

// notice counts the steps of a notice, just before they are applied.
func (r *Recorder) notice(w *ledger.Workload, d *events.Decision) {
	switch series := r.clusterQueueSeries(r.queueOf(w)); {
	case d.Notify != nil && w.Notice() == nil:
		series.count(noticesTotal, string(d.Notify.Rule))
	case d.Shrink != nil && d.Shrink.StopAt != 0 && !w.AwaitsShrink():
		series.count(noticesTotal, string(d.Shrink.Rule))
	case d.Spare != nil, d.Shrink != nil && d.Shrink.Outcome == events.ShrinkSpared:
		series.count(sparedTotal)
	}
}

// shrink counts a partial preemption when it begins to take pods.
func (r *Recorder) shrink(w *ledger.Workload, d *events.Shrink) {
	by, rule := d.By, d.Rule
	if d.Outcome == events.ShrinkBegun {
		by, rule = w.Shrink().By, w.Shrink().Rule
	}
	if preemptor := r.state.Workloads[by]; preemptor != nil && d.StopAt == 0 {
		r.clusterQueueSeries(r.queueOf(preemptor)).count(shrunk, string(rule))
	}
}

func (s *scrape) protections() {
	for _, cq := range s.state.ClusterQueues {
		if cq.Object == nil || !s.state.HasPolicies() {
			continue
		}
		waiting := 0
		for bucket := range cq.Buckets {
			if bucket.Wait != nil && bucket.Wait.Protection != nil && bucket.Wait.Cause == events.WaitNoFit {
				waiting++
			}
		}
		s.set(underNotice, float64(len(cq.Noticed)), cq.Name)
		s.set(awaitProtection, float64(waiting), cq.Name)
	}
}

func (s *scrape) reservations() {
	for _, o := range s.state.Reservations() {
		r := s.state.Reservation(o.UID)
		if r == nil {
			continue
		}
		s.set(reservationStatus, 1, r.Name, string(r.Phase))
		short := map[string]int64{}
		for _, q := range s.state.Shortfall(r) {
			short[q.Resource] = q.Value
		}
		for _, kept := range r.Quota {
			resource := kept.Account.Resource
			s.set(reservationShort, quota.Units(resource, float64(short[resource])), r.Name, r.Spec.Flavor, resource)
		}
	}
}
