package query

import "github.com/docket-queue/docket/events"

// Booking is quota that is kept for a waiting job.
type Booking struct {
	// Job is nil if the viewer may not see it.
	Job          *Ref     `json:"job,omitempty"`
	ClusterQueue string   `json:"clusterQueue"`
	Quota        []Amount `json:"quota"`
	// Start is the latest, if running jobs keep their time limits. It is 0 if the job needs what work with no limit holds.
	Start events.Time `json:"start,omitzero"`
	// End is when the job would reach its own time limit, or 0.
	End events.Time `json:"end,omitzero"`
}

// Reservation is a Reservation. One whose spec is invalid has only a name and a message.
type Reservation struct {
	Name string `json:"name"`
	// It has a Cohort in place of a ClusterQueue if it keeps the quota empty.
	ClusterQueue string      `json:"clusterQueue,omitzero"`
	Cohort       string      `json:"cohort,omitzero"`
	Quota        []Amount    `json:"quota,omitempty"`
	Start        events.Time `json:"start,omitzero"`
	End          events.Time `json:"end,omitzero"`
	InForce      bool        `json:"inForce"`
	// Shortfall is what other work holds of it: now, or at its start if that work runs to its limits.
	Shortfall []Amount `json:"shortfall,omitempty"`
	Message   string   `json:"message"`
}

// Schedule is the quota that is kept for somebody, now or later. Each list is in the order of the starts.
type Schedule struct {
	Bookings     []Booking     `json:"bookings,omitempty"`
	Reservations []Reservation `json:"reservations,omitempty"`
}

// Confidence says how far an estimated start can be trusted.
type Confidence string

// The confidences.
const (
	High   Confidence = "High"   // it rests on time limits alone
	Medium Confidence = "Medium" // it rests on learned run times that agree
	Low    Confidence = "Low"    // they are few or far apart, or later jobs pass this one
)

// Estimate says what an estimated start rests on.
type Estimate struct {
	Confidence Confidence `json:"confidence"`
	// Learned is how many of the jobs that end before the start have a learned run time in place of a limit.
	Learned int `json:"learned,omitzero"`
	// Earliest and Latest are the starts if each such job is as short, or as long, as any that its run time was learned from.
	// Latest is 0 if one of them has already run for longer than that. Both are 0 if too much work is involved to try them.
	Earliest events.Time `json:"earliest,omitzero"`
	Latest   events.Time `json:"latest,omitzero"`
	Message  string      `json:"message"`
}

// Passing is the work that came after a waiting job, has no higher priority, and holds what that job is short of.
type Passing struct {
	Workloads int      `json:"workloads"`
	Quota     []Amount `json:"quota"`
	// Message also names the policy that would end it.
	Message string `json:"message"`
}
