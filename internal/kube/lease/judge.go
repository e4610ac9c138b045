package lease

import (
	"time"

	"github.com/docket-queue/docket/events"
)

// Reading is the two Leases, as they were read at one time.
type Reading struct {
	Docket *Lease // nil if there is none
	// Own means that it names the reader's log, and a cycle which that log has.
	Own   bool
	Kueue Kueue
	At    time.Time
}

// Log is what an ingest knows of its log.
type Log struct {
	ID    string
	Empty bool
	// Renewals is the highest that it has written to the Lease, as far as is known.
	Renewals uint64
	// SawKueue means that Kueue has run since the log was last held.
	SawKueue bool
}

// Judge returns why a log has to adopt the cluster again, or "" if it may go on.
func Judge(log Log, r Reading) events.Divergence {
	found := r.Docket
	switch {
	case log.Empty:
		return "" // it adopts the cluster anyway
	case log.SawKueue || (found != nil && r.Kueue.ActedSince(found)):
		return events.KueueActed
	case found == nil && log.Renewals == 0:
		return "" // it comes from a release that had no Lease
	case found == nil:
		return events.ClusterRestored
	case found.Log != log.ID:
		return events.OtherLogActed
	case !r.Own:
		return events.LogBehind
	case found.Renewals < log.Renewals:
		return events.ClusterRestored
	}
	return ""
}

// Lapse follows the readings of a Lease, to tell when its holder is gone.
type Lapse struct {
	last  *Lease
	since time.Time
}

// Lapsed takes the next reading. The holder's clock may be wrong, so the time in
// the Lease only shortens the wait, to one missed renewal.
func (p *Lapse) Lapsed(found *Lease, now time.Time) bool {
	if found == nil {
		return true
	}
	if !same(p.last, found) {
		p.last, p.since = found, now
	}
	unchanged := now.Sub(p.since)
	return unchanged >= Duration || (unchanged >= Period*3/2 && now.Sub(found.Renewed) >= Duration)
}
