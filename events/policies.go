package events

// QueuePolicy holds a valid QueuePolicy's spec. A section that it lacks is nil.
type QueuePolicy struct {
	Generation    int64             `cbor:"1,keyasint,omitzero" json:"generation,omitzero"`
	ClusterQueues []string          `cbor:"2,keyasint,omitzero" json:"clusterQueues,omitzero"`
	Cohorts       []string          `cbor:"3,keyasint,omitzero" json:"cohorts,omitzero"`
	RunTime       *RunTimePolicy    `cbor:"4,keyasint,omitzero" json:"runTime,omitzero"`
	Backfill      *BackfillPolicy   `cbor:"5,keyasint,omitzero" json:"backfill,omitzero"`
	Preemption    *PreemptionPolicy `cbor:"6,keyasint,omitzero" json:"preemption,omitzero"`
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
