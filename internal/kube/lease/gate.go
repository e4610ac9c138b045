package lease

import (
	"time"

	"github.com/docket-queue/docket/events"
)

// Gate says whether the actuator may write. The zero Gate is closed.
type Gate struct {
	last Reading
	read bool
	// confirmed means that an ingest has renewed the Lease since the readings last
	// had a gap. Until then, the cluster may be a restored one.
	confirmed bool
	// unchanged is how long the Lease has been as it is.
	unchanged time.Duration
}

// Take takes the next reading.
func (g *Gate) Take(r Reading) {
	before, found := g.last.Docket, r.Docket
	switch {
	case !r.Own:
		g.confirmed, g.unchanged = false, 0
	case g.read && same(before, found):
		g.unchanged += r.At.Sub(g.last.At)
	case g.read && (before == nil || before.Log != found.Log || before.Renewals < found.Renewals || before.Term < found.Term):
		g.confirmed, g.unchanged = true, 0
	default: // the first reading, or one that has gone back
		g.confirmed, g.unchanged = !g.read && r.At.Sub(found.Renewed).Abs() < Period*3/2, 0
	}
	g.last, g.read = r, true
}

// Lose notes that the Leases could not be read.
func (g *Gate) Lose() { *g = Gate{} }

// Why a Gate is closed.
const (
	KueueRuns  = "Kueue holds its Lease; scale Kueue's Deployment to 0"
	OtherHolds = "another Docket holds the cluster's Lease, or did a few seconds ago; stop one of the two"
	// Pending is over once ingest has taken the Lease.
	Pending = "waiting for ingest to take the cluster's Lease"
)

// Closed returns why nothing may be written, or "". covers reports whether the
// actuator's state has the facts up to a sequence.
func (g *Gate) Closed(level events.Format, covers func(sequence uint64) bool) string {
	r := &g.last
	// An ingest of the release that wrote format 1 knows no Lease.
	unleased := level < events.Format2 && (r.Docket == nil || g.unchanged >= Duration)
	switch {
	case !g.read:
		return Pending
	case r.Kueue.Running:
		return KueueRuns
	case r.Docket != nil && !r.Own:
		return OtherHolds
	case unleased:
		return ""
	case !g.confirmed || r.Kueue.ActedSince(r.Docket) || !covers(r.Docket.Term):
		return Pending
	}
	return ""
}
