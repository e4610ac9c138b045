// Package ledger holds Docket's state, and evolve: how a fact or a decision
// changes it.
//
// Only [State.Raise], [State.Observe], [State.SetClock], [State.Begin], [State.Apply] and [State.End]
// change the state; other packages read its fields.
// Equal inputs give equal states on any machine. No
// fact is refused. A decision is refused only if it cannot have been made from
// this state, which means a damaged log: discard the state then.
//
// Old logs are evolved by new code, so what it does with a released fact or
// decision must not change, unless that hangs on the state's Format or Policy.
// Package stored holds the forms in which the state is written.
//
// Three parts of the state are packages of their own, which this one keeps up to
// date: quota (the cohort trees), nodes (the topology trees) and requests (what
// pods ask for).
package ledger

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/nodes"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// Header is the part of the state that belongs to no object.
type Header struct {
	Log       string
	Cycle     uint64
	Now       events.Time
	Watermark events.Time
	LastID    events.WorkloadID
	Arrivals  uint64
	Config    events.Config
	Unserved  []events.Kind // sorted
	// Lagged is when a write with a deadline last landed only after slowWrite.
	Lagged events.Time

	// Stepped is the sum of all corrections of the log's time; see [events.Clock].
	Stepped events.Duration
	// Doubted, unless 0, is where a Gap begins that has yet to be compared with the API server's clock.
	Doubted events.Time
	Gap     events.Duration
	// Skew is how far the log's time is ahead of the API server's, once they have been Compared.
	Skew          events.Duration
	Compared      bool
	LastWatermark events.Watermark

	// Format is the log's level: the highest format of the records evolved so far.
	Format events.Format
	// Policy is the version of the rules that evolve follows: the last cycle's, or 1 at level 1.
	Policy uint32

	// Diverged, unless it is empty, is why the cluster has to be adopted again.
	Diverged events.Divergence
	// ListingSince is the last cycle before the lists that are under way.
	ListingSince uint64
	// AdoptingCycle is the last cycle that was too short for its adoptions.
	AdoptingCycle uint64
	// DequeuedKinds are the kinds of job whose Workloads do not queue, as they are Unserved.
	DequeuedKinds []events.Kind
	// PodsWatchedSince is when the timeouts for ready pods were last changed, or the cluster
	// was adopted. None of them begins earlier. It is 0 until the next cycle.
	PodsWatchedSince events.Time
	// BackSince is when the latest ingest had first listed everything. It is 0 until then.
	BackSince events.Time

	// Metering means that the Meters run. They begin once what runs is adopted.
	Metering bool
	// Leap is how far the API server's clock has been set, lately and in all. LeaptAt is the meterTime of the last time.
	Leap    events.Duration
	LeaptAt events.Time
}

// State is everything that the log says.
type State struct {
	Header

	Objects       map[events.UID]*Object
	Workloads     map[events.WorkloadID]*Workload
	ClusterQueues map[string]*ClusterQueue
	LocalQueues   map[QueueKey]*LocalQueue
	Quota         quota.Forest
	Nodes         nodes.Index
	Requests      requests.Calculator
	// Unready counts the Workloads that hold quota and lack ready pods.
	Unready int
	// Shrinkable counts the Workloads that are.
	Shrinkable int
	// Noticed counts the Workloads that are to be stopped or shrunk once their notice ends.
	Noticed int
	// Scavenging counts the Workloads that are.
	Scavenging int

	// Listener is told what may now be decided differently. It is nil unless someone decides.
	Listener Listener
	// Reindexed, unless it is nil, is told of each Workload that a fact or a decision may have changed, and whether that was
	// Pending just before. It must not change the state.
	Reindexed func(w *Workload, wasPending bool)
	// Changes is what has changed since they were last taken. It is nil unless
	// someone takes them.
	Changes *Changes
	// SpecVersion rises whenever something changes that requests are computed from or
	// judged by, other than usage and claim templates.
	SpecVersion uint64
	// UsageVersion rises whenever a Workload's quota, places or rank as a victim change.
	UsageVersion uint64
	// OrderVersion rises whenever what is learned moves some waiting requests.
	OrderVersion uint64

	named    map[scope]map[string]*Object
	owned    index[events.UID] // by controller
	members  index[scope]      // by kind, and by kind and namespace
	prebuilt index[objectName] // jobs, by the Workload that they ask for
	// listing holds, for each kind whose list has not ended, the objects that
	// the list has not named so far.
	listing map[events.Kind]set[events.UID]
	// awaitingJob holds, by the job's UID, the Workloads whose job may come back.
	awaitingJob map[events.UID]*Workload
	siblings    index[events.UID]     // pod groups, by their parent
	copies      map[events.UID]copies // by worker
	// remote has, by name, the Workloads that have been placed on a worker. Their objects may be gone.
	remote map[objectName]set[*Workload]
	aside  set[*Workload]
	// templateUsers has the Workloads with resource claims that have not ended.
	templateUsers templateUsers
	// booked has the queue that lists each booked Workload.
	booked map[*Workload]*ClusterQueue
	// growing has the Workloads whose jobs are to grow in a queue that CapsUsers.
	growing map[*Workload]*ClusterQueue
	// tracksEnds means that the accounts know when their usage ends.
	tracksEnds bool
	// justStopped are the jobs whose QuietSince the next cycle sets.
	justStopped []*Object
	// automatedVersion is the SpecVersion at which the queues with automated quota were last marked.
	automatedVersion uint64

	policies policyIndex

	histories map[Submitter]*History
	lanes     laneIndex
	due       dueList

	placing  set[*ClusterQueue] // those with a flavor that has a Topology
	assigned set[*Workload]     // those with a topology assignment
	unplaced set[*Workload]     // those whose delayed placement has failed so far

	reserved reservationIndex
	meters   meters
}

// New returns the state of an empty log.
func New() *State {
	return &State{
		Header:        Header{Format: events.NewestFormat, Policy: firstPolicy},
		Objects:       map[events.UID]*Object{},
		Workloads:     map[events.WorkloadID]*Workload{},
		ClusterQueues: map[string]*ClusterQueue{},
		LocalQueues:   map[QueueKey]*LocalQueue{},
		Quota:         quota.NewForest(),
		Nodes:         nodes.NewIndex(),
		Requests:      requests.NewCalculator(),
		awaitingJob:   map[events.UID]*Workload{},
		siblings:      index[events.UID]{},
		copies:        map[events.UID]copies{},
		remote:        map[objectName]set[*Workload]{},
		aside:         set[*Workload]{},
		templateUsers: newTemplateUsers(),
		booked:        map[*Workload]*ClusterQueue{},
		named:         map[scope]map[string]*Object{},
		owned:         index[events.UID]{},
		members:       index[scope]{},
		prebuilt:      index[objectName]{},
		listing:       map[events.Kind]set[events.UID]{},
		histories:     map[Submitter]*History{},
		lanes:         laneIndex{},
		due:           newDueList(),
		meters:        newMeters(),
		placing:       set[*ClusterQueue]{},
		assigned:      set[*Workload]{},
		unplaced:      set[*Workload]{},
	}
}

// Synced reports whether every kind has been listed since the last gap.
func (s *State) Synced() bool { return s.Log != "" && len(s.listing) == 0 }

// Blocked reports whether nothing may be admitted until others' pods are ready.
func (s *State) Blocked() bool { return s.OneAtATime() && s.Unready > 0 }

// OneAtATime reports whether each admission blocks the next.
func (s *State) OneAtATime() bool { return s.Config.PodsReady != nil && s.Config.PodsReady.Block }

// Object is the last fact about an object, and what the log adds to it.
type Object struct {
	*events.Object
	Arrival uint64 // rises in the order in which objects were first seen

	Aside events.AsideCause // nothing is decided about it

	// For jobs:
	Fresh     bool // it has been queued since its creation, and has had no Workload
	Known     bool // it has had a Workload in this log
	Hold      events.JobHold
	HoldCycle uint64
	Recorded  bool         // it has had the record of a start since it was last suspended
	Stopped   events.Stamp // the stop that it was seen to bear, which ends all earlier records
	// QuietSince is when it was stopped, if it has shown no active pods from before that until now.
	QuietSince events.Time

	// For LocalQueues:
	Past events.PastUsage

	// For MultiKueueClusters:
	Connection *events.Connection // nil until it has been tried
	Lagged     events.Time        // as the Header's, for writes to it
	// These two are set only under AutomateQuota. LostAt is when the timeout of its quota began.
	Queues WorkerQueues
	LostAt events.Time

	// Bound is the Workload of a job or of a Workload object.
	Bound *Workload `ledger:"derived"`
	// Supposed is nil outside an imagined cluster.
	Supposed *Supposed `ledger:"derived"`
}

type objectName struct {
	kind            events.Kind
	namespace, name string
}

// scope is the objects of a kind in one namespace, or in all if that is empty.
type scope struct {
	kind      events.Kind
	namespace string
}

// anyJob is the scope's kind for jobs of every kind.
const anyJob events.Kind = "*"

// Named returns the object that has a name now, or nil.
func (s *State) Named(kind events.Kind, namespace, name string) *Object {
	return s.named[scope{kind, namespace}][name]
}

// All returns the objects of a kind by name: of one namespace, or all if it is empty.
func (s *State) All(kind events.Kind, namespace string) []*Object {
	return slices.SortedFunc(maps.Keys(s.members[scope{kind, namespace}]), func(a, b *Object) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), byArrival(a, b))
	})
}

// Owned returns the objects that a job controls, in order of arrival.
func (s *State) Owned(job events.UID) []*Object {
	return slices.SortedFunc(maps.Keys(s.owned[job]), byArrival)
}

// Expects reports whether a job or pod group asks for the Workload of this name.
func (s *State) Expects(namespace, workload string) bool {
	return len(s.prebuilt[objectName{events.KindWorkload, namespace, workload}]) > 0
}

// Flavor returns a ResourceFlavor's spec, or nil.
func (s *State) Flavor(name string) *events.Flavor {
	if o := s.Named(events.KindResourceFlavor, "", name); o != nil {
		return o.Flavor
	}
	return nil
}

// Class returns a priority class, or nil.
func (s *State) Class(class events.Class) *events.PriorityClass {
	if o := s.Named(class.Kind, "", class.Name); o != nil {
		return o.Priority
	}
	return nil
}

// OwnedByQueuedKind reports whether an object's controller is of a kind that Docket queues.
func (s *State) OwnedByQueuedKind(o *Object) bool {
	return o.Owner != nil && slices.Contains(s.Config.Kinds, o.Owner.Kind)
}

// Manages reports whether the configuration has a job queued.
func (s *State) Manages(job *Object) bool {
	spec := job.Job.Spec
	// While its parent is missing, a pod group's queue is not known.
	sized := job.Job.PodGroup != nil && job.Job.PodGroup.FromParent
	if spec == nil || (spec.Queue == "" && !s.Config.Unlabelled && !sized) || !slices.Contains(s.Config.Kinds, job.Kind) {
		return false
	}
	// What was taken is served to its end, also after its namespace is deselected.
	podGroup := job.Job.PodGroup
	taken := job.Known || job.Job.Start != nil || (podGroup != nil && podGroup.Gated)
	return taken || s.Selects(&s.Config.Namespaces, job.Namespace)
}

// Selects reports whether a namespace is known and matches the selector.
func (s *State) Selects(selector *events.Selector, namespace string) bool {
	ns := s.Named(events.KindNamespace, "", namespace)
	return selector != nil && ns != nil && requests.Matches(selector.Requirements, ns.Labels)
}

func byArrival(a, b *Object) int { return cmp.Compare(a.Arrival, b.Arrival) }

type set[T comparable] map[T]struct{}

func (s set[T]) add(v T) { s[v] = struct{}{} }

type index[K comparable] map[K]set[*Object]

// mark adds or removes an object, and leaves no empty set behind.
func (x index[K]) mark(key K, o *Object, present bool) {
	if !present {
		delete(x[key], o)
		if len(x[key]) == 0 {
			delete(x, key)
		}
		return
	}
	if x[key] == nil {
		x[key] = set[*Object]{}
	}
	x[key].add(o)
}
