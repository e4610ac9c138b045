package query

import (
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/events"
)

// Ref names a job, or a Workload that has none.
type Ref struct {
	Kind      events.Kind `json:"kind"` // such as Job.batch, Pod or Workload
	Namespace string      `json:"namespace"`
	Name      string      `json:"name"`
}

// Status is where a job stands, in one word. Later releases may add more.
type Status string

// The statuses.
const (
	Waiting       Status = "Waiting"       // for quota, or for its turn
	Preempting    Status = "Preempting"    // it has a claim, and waits for its victims to stop
	NeverFits     Status = "NeverFits"     // not even if nothing else ran
	Blocked       Status = "Blocked"       // its queue is missing, stopped or inactive, or does not take its namespace
	Held          Status = "Held"          // it is not in line: gated, paused, backing off, or without a Workload
	Deactivated   Status = "Deactivated"   // spec.active is false
	QuotaReserved Status = "QuotaReserved" // it waits for admission checks
	Starting      Status = "Starting"      // it is admitted, and its pods are not ready yet
	Stuck         Status = "Stuck"         // it is admitted, and has not been running for too long
	Running       Status = "Running"
	Stopping      Status = "Stopping" // it is evicted, and still holds quota
	Finished      Status = "Finished"
	NotQueued     Status = "NotQueued" // only in an Explanation: Docket leaves the job alone
	Deleted       Status = "Deleted"   // only in a search: nothing is left but its history
	Absent        Status = "Absent"    // only in a search in the past: it came later, or was gone by then
)

// Amount is some of a resource in a flavor.
type Amount struct {
	Flavor   string            `json:"flavor,omitzero"`
	Resource string            `json:"resource"`
	Quantity resource.Quantity `json:"quantity"`
}

// Workload is a job's present state. Its Ref is the job's.
type Workload struct {
	Ref
	// Workload is the name of its Workload, and empty while it has none.
	Workload     string      `json:"workload,omitzero"`
	Created      events.Time `json:"created,omitzero"`
	LocalQueue   string      `json:"localQueue"`
	ClusterQueue string      `json:"clusterQueue,omitzero"`
	Priority     int32       `json:"priority"`
	Boost        int32       `json:"priorityBoost,omitzero"` // added to Priority
	Status       Status      `json:"status"`
	Message      string      `json:"message,omitzero"`
	// Position is set while it waits in a ClusterQueue.
	Position *Position `json:"position,omitempty"`
	// Requests is what it asks for in all, and Quota what it holds.
	Requests []Amount `json:"requests,omitempty"`
	Quota    []Amount `json:"quota,omitempty"`
	// Nodes says where its pods are placed, if that is by topology.
	Nodes string `json:"nodes,omitzero"`
	// RunSeconds is how long it has been admitted, in all.
	RunSeconds int64 `json:"runSeconds,omitzero"`
	// Owners are those of its Workload that the log knows. Only a request for Pending ones has them.
	Owners []Owner `json:"owners,omitempty"`
}

// Owner is an entry of a Workload's ownerReferences.
type Owner struct {
	APIVersion string     `json:"apiVersion"`
	Kind       string     `json:"kind"`
	Name       string     `json:"name"`
	UID        events.UID `json:"uid"`
}

// Position is how many are ahead of a Workload.
type Position struct {
	InClusterQueue int `json:"inClusterQueue"`
	InLocalQueue   int `json:"inLocalQueue"`
}

// Place is the number that people are shown: 1 for the first in its ClusterQueue.
func (p Position) Place() int { return p.InClusterQueue + 1 }

// Workloads lists those that hold quota, then those in line by their position, then the rest.
type Workloads struct {
	At    Moment     `json:"at"`
	Items []Workload `json:"items"`
	// Total is how many match and may be seen, before offset and limit.
	Total int `json:"total"`
	// Hidden is how many more match, in namespaces that the viewer may not read.
	Hidden int `json:"hidden,omitzero"`
	// Reserving is how many of Total hold quota, which is the offset at which the line begins.
	Reserving int `json:"reserving,omitzero"`
}

// Queues is everything that holds quota or leads to it, each list by name.
type Queues struct {
	At            Moment         `json:"at"`
	Cohorts       []Cohort       `json:"cohorts"`
	ClusterQueues []ClusterQueue `json:"clusterQueues"`
	LocalQueues   []LocalQueue   `json:"localQueues"` // those that the viewer may see
	Flavors       []Flavor       `json:"flavors"`
	// HiddenLocalQueues is how many more there are, in namespaces that the viewer may not read.
	HiddenLocalQueues int `json:"hiddenLocalQueues,omitzero"`
	// Blocked is how many Workloads wait in no line, as their LocalQueue is stopped or missing, or their ClusterQueue is missing.
	Blocked int `json:"blocked,omitzero"`
	Schedule
}

// Quota is the quota and use of one resource in one flavor. A cohort's counts all below it.
type Quota struct {
	Flavor   string            `json:"flavor"`
	Resource string            `json:"resource"`
	Nominal  resource.Quantity `json:"nominal"`
	Used     resource.Quantity `json:"used"`
	Borrowed resource.Quantity `json:"borrowed"` // the part of Used that is beyond Nominal
	// Lent is the part of Nominal that others borrow. For a cohort, those are outside it.
	Lent resource.Quantity `json:"lent,omitzero"`
	// Shared is the part of a Cohort's own quota, which is no member's, that is borrowed.
	Shared resource.Quantity `json:"shared,omitzero"`
	// Idle is the part of Used that is held by work that does not run.
	Idle resource.Quantity `json:"idle,omitzero"`
	// Most is the most that it could use if nothing else ran.
	Most resource.Quantity `json:"most"`
}

// Counts are numbers of Workloads. Admitted ones are among the reserving.
type Counts struct {
	Pending   int `json:"pending"`
	Reserving int `json:"reserving"`
	Admitted  int `json:"admitted"`
	// Idle ones are among the reserving, and do not run. Blocked ones wait in a stopped LocalQueue, and are
	// not among the pending. A LocalQueue has neither count.
	Idle    int `json:"idle,omitzero"`
	Blocked int `json:"blocked,omitzero"`
}

// Cohort is a Cohort that exists, or that something names.
type Cohort struct {
	Name   string  `json:"name"`
	Parent string  `json:"parent,omitzero"` // empty for a root, and in a cycle
	Quotas []Quota `json:"quotas"`
	Counts
}

// ClusterQueue is a ClusterQueue.
type ClusterQueue struct {
	Name    string      `json:"name"`
	Cohort  string      `json:"cohort,omitzero"`
	Created events.Time `json:"created,omitzero"`
	Active  bool        `json:"active"`
	Message string      `json:"message,omitzero"` // why it is not active
	Quotas  []Quota     `json:"quotas"`
	Budget  *Budget     `json:"budget,omitzero"`
	Counts
}

// LocalQueue is a LocalQueue.
type LocalQueue struct {
	Namespace    string      `json:"namespace"`
	Name         string      `json:"name"`
	ClusterQueue string      `json:"clusterQueue"`
	Created      events.Time `json:"created,omitzero"`
	Stopped      bool        `json:"stopped,omitzero"`
	Counts
}

// Flavor is a ResourceFlavor.
type Flavor struct {
	Name       string         `json:"name"`
	Created    events.Time    `json:"created,omitzero"`
	NodeLabels []events.Label `json:"nodeLabels,omitempty"`
	Topology   string         `json:"topology,omitzero"`
}

// Domains are the usable nodes of the flavors that have a Topology.
type Domains struct {
	At      Moment         `json:"at"`
	Flavors []TopologyTree `json:"flavors"`
}

// TopologyTree is one flavor's leaves, by their paths.
type TopologyTree struct {
	Flavor string   `json:"flavor"`
	Levels []string `json:"levels"`
	// Resource is what the leaves' figures are of, in cores or units.
	Resource string `json:"resource"`
	Leaves   []Leaf `json:"leaves"`
	// Unlabelled is how many nodes are left out for lack of a level's label.
	Unlabelled int `json:"unlabelled,omitzero"`
}

// Leaf is a domain of the lowest level.
type Leaf struct {
	Path        string  `json:"path"` // its value of each level, joined by "/"
	Allocatable float64 `json:"allocatable"`
	Placed      float64 `json:"placed"`
	Unqueued    float64 `json:"unqueued"` // taken by pods that Docket has not placed
}

// Namespaces are those with a LocalQueue or a Workload that the viewer may see, sorted.
type Namespaces struct {
	Items []string `json:"items"`
}

// Backlog is what the limit on waiting Workloads is judged by. A request that
// names a Workload gets only Expected, one that names a LocalQueue only User, and any other the rest.
type Backlog struct {
	// Waiting counts the pending Workloads, also of LocalQueues that are missing or stopped.
	Waiting int `json:"waiting"`
	// Namespaces divides Waiting, once that has reached the request's Limit.
	Namespaces map[string]int `json:"namespaces,omitempty"`
	// Expected is whether a job or pod group asks for that Workload.
	Expected bool `json:"expected,omitzero"`
	// LimitsUsers is whether some QueuePolicy limits how many Workloads a user has waiting.
	LimitsUsers bool `json:"limitsUsers,omitzero"`
	// User is nil unless there is such a limit on the LocalQueue's ClusterQueue.
	User *UserBacklog `json:"user,omitempty"`
}

// UserBacklog is what the request's User has waiting in a ClusterQueue.
type UserBacklog struct {
	ClusterQueue string `json:"clusterQueue"`
	Policy       string `json:"policy"`
	Limit        int    `json:"limit"`
	Waiting      int    `json:"waiting"`
	// Arrivals rises with each new Workload of the user's, also one that starts at once. Only its rise means anything.
	Arrivals uint32 `json:"arrivals"`
}

// Timeline samples a ClusterQueue, a cohort or the whole cluster at even steps,
// over all that the log still has. Each list has one value for each of Times,
// whose first and last are the log's own.
type Timeline struct {
	Times     []events.Time `json:"times"`
	Pending   []int         `json:"pending"`
	Reserving []int         `json:"reserving"`
	Blocked   []int         `json:"blocked"`
	Usage     []Series      `json:"usage"`
	// Preemptions counts those since the time before, in which it lost quota or gained it.
	Preemptions []int `json:"preemptions"`
}

// Series is one resource of one flavor over time, in cores, bytes or units.
type Series struct {
	Flavor   string    `json:"flavor"`
	Resource string    `json:"resource"`
	Nominal  []float64 `json:"nominal"`
	Used     []float64 `json:"used"`
	Lent     []float64 `json:"lent"`
	// Preemptions counts those of the Timeline that freed some of it.
	Preemptions []int `json:"preemptions"`
}
