package query

import "github.com/docket-queue/docket/events"

// Preemptions are those in which a ClusterQueue or a cohort lost quota or gained it, the latest first.
type Preemptions struct {
	Items []Preemption `json:"items"`
	// Total is how many match, before offset and limit.
	Total int `json:"total"`
	// Trimmed means that the log has earlier ones, which are too many to keep at hand.
	Trimmed bool `json:"trimmed,omitzero"`
}

// Preemption is one job's loss of quota to another, or to a Reservation.
type Preemption struct {
	Moment
	// Job and By are absent if the viewer may not read their namespaces.
	Job            *Ref        `json:"job,omitempty"`
	ClusterQueue   string      `json:"clusterQueue"`
	By             *Ref        `json:"by,omitempty"`
	ByClusterQueue string      `json:"byClusterQueue,omitzero"`
	Reservation    string      `json:"reservation,omitzero"`
	Rule           events.Rule `json:"rule,omitzero"`
	// Quota is what the job has lost.
	Quota []Amount `json:"quota,omitempty"`
	// Partial means that an elastic job gave up some of its pods, and the others ran on.
	Partial bool `json:"partial,omitzero"`
	// RunSeconds is how long ago the job had been admitted.
	RunSeconds int64 `json:"runSeconds,omitzero"`
}
