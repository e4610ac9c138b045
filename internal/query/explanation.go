package query

import (
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/events"
)

// Explanation says why a job stands where it does.
type Explanation struct {
	At Moment `json:"at"`
	Workload
	// ViaPod is the pod that was asked about, if the answer is about its job.
	ViaPod string `json:"viaPod,omitzero"`

	// For work that holds quota and does not run: what it waits for, and since when.
	WaitsFor string      `json:"waitsFor,omitzero"`
	Since    events.Time `json:"since,omitzero"`
	// PodCount is how many pods the quota that it holds is for, and Pods what they say.
	PodCount int   `json:"podCount,omitzero"`
	Pods     *Pods `json:"pods,omitempty"`
	// Worker is the cluster that it was dispatched to.
	Worker string `json:"worker,omitzero"`
	// Eviction is its last one, if it has had any.
	Eviction *Eviction `json:"eviction,omitempty"`

	// For work in line:
	InLine  int   `json:"inLine,omitzero"` // how many wait in its ClusterQueue
	Flavors []Fit `json:"flavors,omitempty"`
	// Placements say how it stands with the nodes of each flavor that has a Topology.
	Placements []Placement `json:"placements,omitempty"`
	// Holders have the quota that it is short of, or its user's cap, the largest first.
	Holders []Holder `json:"holders,omitempty"`
	// Borrowing and Preemption say why those do not get it in.
	Borrowing  []string `json:"borrowing,omitempty"`
	Preemption []string `json:"preemption,omitempty"`
	// Suggestions were each tried on a copy of the state, and each gets it quota by itself.
	Suggestions []Suggestion `json:"suggestions,omitempty"`
	// EstimatedStart supposes that nothing arrives, and that jobs use all their time limit or, if they declare none, a learned run time.
	EstimatedStart events.Time `json:"estimatedStart,omitzero"`
	Estimate       *Estimate   `json:"estimate,omitempty"`
	// Booking is its own, and KeptForOthers has the bookings and Reservations that it waits for.
	Booking       *Booking `json:"booking,omitempty"`
	KeptForOthers Schedule `json:"keptForOthers,omitzero"`
	PassedBy      *Passing `json:"passedBy,omitempty"`
	// Notes say what could not be worked out, and why.
	Notes []string `json:"notes,omitempty"`
}

// Eviction says why a Workload had to stop.
type Eviction struct {
	Reason  events.EvictReason `json:"reason"`
	Message string             `json:"message"`
	Rule    events.Rule        `json:"rule,omitzero"`
	// By is the preemptor, if the viewer may see it.
	By             *Ref   `json:"by,omitempty"`
	ByClusterQueue string `json:"byClusterQueue,omitzero"`
}

// Fit says how a pod set stands with one flavor.
type Fit struct {
	PodSet string `json:"podSet"`
	Flavor string `json:"flavor"`
	// Obstacle is a taint or a node label that rules the flavor out.
	Obstacle string `json:"obstacle,omitzero"`
	Needs    []Need `json:"needs,omitempty"`
}

// Need is what a pod set, with those before it, needs of one resource.
type Need struct {
	Resource string            `json:"resource"`
	Needed   resource.Quantity `json:"needed"`
	Free     resource.Quantity `json:"free"` // what it may borrow included
	Short    resource.Quantity `json:"short"`
	Most     resource.Quantity `json:"most"` // what would be free if nothing ran
}

// Placement is a pod set's best domain in one flavor.
type Placement struct {
	PodSet string `json:"podSet"`
	Flavor string `json:"flavor"`
	Pods   int64  `json:"pods"` // with its leader
	// Level is the one that it requires, and Domain a path of values joined by "/".
	// Both are empty if any nodes will do.
	Level  string `json:"level,omitzero"`
	Domain string `json:"domain,omitzero"`
	// Fits is how many of the pods fit there, in whole slices, and FitsAnywhere how many on all nodes.
	Fits         int64  `json:"fits"`
	FitsAnywhere int64  `json:"fitsAnywhere"`
	Message      string `json:"message"`
	// If it does not fit: what is placed there, and what pods take that Docket has not placed.
	Occupants []Holder `json:"occupants,omitempty"`
	Unqueued  []Amount `json:"unqueued,omitempty"`
}

// Holder is a job that holds or has claimed quota, or a total of several.
type Holder struct {
	// Job is nil for a total: of those that the viewer may not see, and of the smallest.
	Job          *Ref     `json:"job,omitempty"`
	Workloads    int      `json:"workloads"`
	ClusterQueue string   `json:"clusterQueue,omitzero"` // empty for a total of several
	Quota        []Amount `json:"quota"`
	// Only with Job:
	Priority int32       `json:"priority,omitzero"`
	Boost    int32       `json:"priorityBoost,omitzero"`
	Status   Status      `json:"status,omitzero"`
	EndsBy   events.Time `json:"endsBy,omitzero"` // by its maximum execution time
}

// Suggestion is some changes that together let a job in.
type Suggestion struct {
	Message string   `json:"message"`
	Changes []Change `json:"changes"`
	// Preempts is how many Workloads would be evicted.
	Preempts int `json:"preempts,omitzero"`
}

// Setting is what a Change sets.
type Setting string

// The settings.
const (
	SetActive         Setting = "active"                 // of the Workload, to true
	ResumeLocalQueue  Setting = "localQueueStopPolicy"   // to None
	ResumeQueue       Setting = "clusterQueueStopPolicy" // to None
	SetNominalQuota   Setting = "nominalQuota"           // of the ClusterQueue
	SetBorrowingLimit Setting = "borrowingLimit"
	SetWithinQueue    Setting = "withinClusterQueue"
	SetReclaim        Setting = "reclaimWithinCohort"
	SetPriority       Setting = "priority"           // of the Workload
	SetCount          Setting = "count"              // of a pod set
	AddToleration     Setting = "toleration"         // of the taint whose key is To
	SetUserCap        Setting = "perUser"            // a resource of the QueuePolicy's perUser.resources
	SetMaxExecTime    Setting = "maxExecTimeSeconds" // the job's label, or a Workload's maximumExecutionTimeSeconds
)

// Change sets one field.
type Change struct {
	Setting  Setting `json:"setting"`
	Flavor   string  `json:"flavor,omitzero"`
	Resource string  `json:"resource,omitzero"`
	PodSet   string  `json:"podSet,omitzero"`
	From     string  `json:"from,omitzero"`
	To       string  `json:"to"`
}

// History is the life of a job, or of all that have borne its name.
type History struct {
	Ref
	// ViaPod is as in an Explanation.
	ViaPod string  `json:"viaPod,omitzero"`
	Events []Event `json:"events"`
	// Trimmed means that the log no longer reaches back to the beginning.
	Trimmed bool `json:"trimmed,omitzero"`
}

// Event is one step in a job's life.
type Event struct {
	Moment
	Action  string `json:"action"`
	Message string `json:"message,omitzero"`
}

// Decision is a decision of the scheduler, with its wording.
type Decision struct {
	Time      events.Time       `json:"time"`
	Cycle     uint64            `json:"cycle"`
	Record    uint64            `json:"record"`
	Action    string            `json:"action"`
	Namespace string            `json:"namespace"`
	Name      string            `json:"name"`
	Workload  events.WorkloadID `json:"workloadID,omitzero"`
	Message   string            `json:"message"`
	Decision  events.Decision   `json:"decision"`
}
