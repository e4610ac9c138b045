package events

// QueuePolicy holds a valid QueuePolicy's spec. A section that it lacks is nil.
type QueuePolicy struct {
	Generation    int64             `cbor:"1,keyasint,omitzero" json:"generation,omitzero"`
	ClusterQueues []string          `cbor:"2,keyasint,omitzero" json:"clusterQueues,omitzero"`
	Cohorts       []string          `cbor:"3,keyasint,omitzero" json:"cohorts,omitzero"`
	RunTime       *RunTimePolicy    `cbor:"4,keyasint,omitzero" json:"runTime,omitzero"`
	Backfill      *BackfillPolicy   `cbor:"5,keyasint,omitzero" json:"backfill,omitzero"`
	Preemption    *PreemptionPolicy `cbor:"6,keyasint,omitzero" json:"preemption,omitzero"`
	PerUser       *PerUserPolicy    `cbor:"7,keyasint,omitzero" json:"perUser,omitzero"`
	Budget        *BudgetPolicy     `cbor:"8,keyasint,omitzero" json:"budget,omitzero"`
	// Readings are the hours that its status showed when its spec was read.
	Readings []BudgetReading `cbor:"284,keyasint,omitzero" json:"readings,omitzero"`
}

// RunTimePolicy bounds how long work is admitted, in whole seconds. Zero is no bound.
type RunTimePolicy struct {
	Default Duration `cbor:"1,keyasint,omitzero" json:"default,omitzero"`
	Max     Duration `cbor:"2,keyasint,omitzero" json:"max,omitzero"`
}

// BackfillPolicy replaces the order of a queueing strategy.
type BackfillPolicy struct {
	BookAfter *Duration `cbor:"1,keyasint,omitzero" json:"bookAfter,omitzero"` // nil for the default
}

// PreemptionPolicy protects running work.
type PreemptionPolicy struct {
	MinRunTime Duration `cbor:"1,keyasint,omitzero" json:"minRunTime,omitzero"`
	Notice     Duration `cbor:"2,keyasint,omitzero" json:"notice,omitzero"`
}

// PerUserPolicy limits each user of a queue.
type PerUserPolicy struct {
	Resources []Quantity `cbor:"1,keyasint,omitzero" json:"resources,omitzero"` // sorted, whole and not negative
	Waiting   int32      `cbor:"2,keyasint,omitzero" json:"waiting,omitzero"`   // 0 is no limit
}

// Causes that lie in the cap on a user. Resource is what is capped, and Limit is the cap.
const (
	WaitUserAtCap   Cause = "UserAtCap"      // it would fit under the cap if its user held less
	WaitOverUserCap Cause = "ExceedsUserCap" // it alone is more than the cap
)

// BudgetPolicy limits the resource-hours that a queue uses in a period.
type BudgetPolicy struct {
	Period   Period `cbor:"1,keyasint,omitzero" json:"period,omitzero"`
	TimeZone string `cbor:"2,keyasint,omitzero" json:"timeZone,omitzero"` // "" is UTC
	// Hours is sorted, and in the units of quota: for cpu, thousandths of a CPU for an hour.
	Hours    []Quantity `cbor:"3,keyasint,omitzero" json:"hours,omitzero"`
	Scavenge bool       `cbor:"4,keyasint,omitzero" json:"scavenge,omitzero"`
	// Offsets has the rules of the time zone, so that all readers of the log find the same periods.
	Offsets []ZoneOffset `cbor:"5,keyasint,omitzero" json:"offsets,omitzero"`
}

// ZoneOffset is how far a time zone is ahead of UTC, from a time on.
type ZoneOffset struct {
	From   Time     `cbor:"1,keyasint,omitzero" json:"from,omitzero"`
	Offset Duration `cbor:"2,keyasint,omitzero" json:"offset,omitzero"`
}

// Period is a part of the calendar.
type Period string

// The periods.
const (
	PeriodDay   Period = "Day"
	PeriodWeek  Period = "Week"
	PeriodMonth Period = "Month"
)

// Reservation holds a valid Reservation's spec. It names either a ClusterQueue or a cohort.
type Reservation struct {
	Generation   int64      `cbor:"1,keyasint,omitzero" json:"generation,omitzero"`
	ClusterQueue string     `cbor:"2,keyasint,omitzero" json:"clusterQueue,omitzero"`
	Cohort       string     `cbor:"3,keyasint,omitzero" json:"cohort,omitzero"`
	Flavor       string     `cbor:"4,keyasint,omitzero" json:"flavor,omitzero"`
	Resources    []Quantity `cbor:"5,keyasint,omitzero" json:"resources,omitzero"` // sorted, whole and above zero
	Start        Time       `cbor:"6,keyasint,omitzero" json:"start,omitzero"`
	End          Time       `cbor:"7,keyasint,omitzero" json:"end,omitzero"`
	Preempt      bool       `cbor:"8,keyasint,omitzero" json:"preempt,omitzero"`
}

// TimeLimit is what a QueuePolicy holds a Workload to, from its reservation on. It is zero if no
// policy does, or if the Workload's own maximum execution time is its only limit.
type TimeLimit struct {
	Seconds int32 `cbor:"1,keyasint,omitzero" json:"seconds,omitzero"`
	// Deadline means that it is the job's activeDeadlineSeconds, which counts only the present
	// run. Otherwise it is the queue's default, which counts all runs.
	Deadline bool `cbor:"2,keyasint,omitzero" json:"deadline,omitzero"`
}
