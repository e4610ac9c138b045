// Package compare goes through the log of an observer. It finds where Docket would have
// decided otherwise than Kueue did, and what Kueue's faults have cost.
package compare

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
)

// Report is the result of docket compare. Its JSON names are a promise to users.
type Report struct {
	From  events.Time `json:"from"`
	Until events.Time `json:"until"`
	// Admissions and Preemptions are Kueue's that were compared.
	Admissions  int `json:"admissions"`
	Preemptions int `json:"preemptions"`
	// TooClose counts those that came so close to other changes that it is not known what Kueue had seen.
	TooClose int `json:"tooClose"`

	// DifferenceCounts counts all differences. Differences has the first maxDifferences.
	DifferenceCounts map[Kind]int `json:"differenceCounts"`
	Differences      []Difference `json:"differences"`
	// IntendedCounts counts those of them that are known to be intended.
	IntendedCounts map[Intent]int `json:"intendedCounts"`

	Costs Costs `json:"costs"`
}

const (
	maxDifferences = 1000
	maxWorst       = 5
)

// Kind is a way in which two decisions differ.
type Kind string

// The kinds.
const (
	Admitted     Kind = "Admitted"     // Docket would have had it wait
	Order        Kind = "Order"        // Docket would have served another first
	Flavor       Kind = "Flavor"       // or another number of pods
	Nodes        Kind = "Nodes"        // the same quota, in other places
	Victim       Kind = "Victim"       // Docket would have spared it
	NotAdmitted  Kind = "NotAdmitted"  // it fitted, and Kueue left it waiting
	NotPreempted Kind = "NotPreempted" // it could preempt, and Kueue did not
)

// Difference is one decision that Docket would have made otherwise.
type Difference struct {
	Time         events.Time `json:"time"`
	Record       uint64      `json:"record"`
	Kind         Kind        `json:"kind"`
	Job          query.Ref   `json:"job"`
	ClusterQueue string      `json:"clusterQueue"`
	Kueue        string      `json:"kueue"`
	Docket       string      `json:"docket"`
	// Intended is empty unless one of the manual's differences from Kueue accounts for it.
	Intended Intent `json:"intended,omitempty"`
}

// Costs are the times for which quota did no work.
type Costs struct {
	// Unused is quota that a waiting job fitted into. Each cohort tree counts one job at a time, so it is a lower bound.
	Unused Cost `json:"unused"`
	// HeldAfterEnd is quota that was held for a job that had ended or was gone.
	HeldAfterEnd Cost `json:"heldAfterEnd"`
	// NeverStarted is quota of admitted jobs that stayed suspended.
	NeverStarted Cost `json:"neverStarted"`
	// HungPreemptions is quota that victims kept after their eviction.
	HungPreemptions Cost `json:"hungPreemptions"`
	// BetweenJobs is the time from a job's end to the start of one that had waited for its quota.
	BetweenJobs Gaps `json:"betweenJobs"`
}

// Cost sums the cases of one fault.
type Cost struct {
	Count int     `json:"count"`
	Hours []Hours `json:"hours"` // by resource
	// Worst are the longest cases.
	Worst []Case `json:"worst"`
}

// Hours is an amount of a resource over time.
type Hours struct {
	Resource string `json:"resource"`
	// Unit is GiB for memory and storage. Otherwise it is empty, for cores or whole units.
	Unit  string  `json:"unit,omitempty"`
	Hours float64 `json:"hours"`
}

// Case is one job's part in a Cost.
type Case struct {
	Job     query.Ref   `json:"job"`
	From    events.Time `json:"from"`
	Seconds float64     `json:"seconds"`
	// Lasts means that it had not ended when the log did.
	Lasts bool `json:"lasts,omitempty"`
}

// Gaps sums up some lengths of time.
type Gaps struct {
	Count          int     `json:"count"`
	MedianSeconds  float64 `json:"medianSeconds"`
	P95Seconds     float64 `json:"p95Seconds"`
	LongestSeconds float64 `json:"longestSeconds"`
	// Hours is what the jobs that waited then got, over those times.
	Hours []Hours `json:"hours"`
}

func seconds(d events.Duration) float64 { return float64(d) / float64(events.Second) }
