package events

import "slices"

// Job holds what Docket needs of a job of any kind.
type Job struct {
	// Spec is nil for a job that is not queued and never was, which spares
	// the log other people's jobs.
	Spec *Spec `cbor:"1,keyasint,omitzero" json:"spec,omitzero"`

	WorkloadName string `cbor:"2,keyasint,omitzero" json:"workloadName,omitzero"` // the name for a Workload built from it
	Prebuilt     string `cbor:"3,keyasint,omitzero" json:"prebuilt,omitzero"`     // the existing Workload that it asks for instead
	Class        string `cbor:"4,keyasint,omitzero" json:"class,omitzero"`        // its WorkloadPriorityClass
	PodClass     string `cbor:"5,keyasint,omitzero" json:"podClass,omitzero"`     // its pods' PriorityClass

	Suspended bool         `cbor:"6,keyasint,omitzero" json:"suspended,omitzero"`
	Stopping  bool         `cbor:"7,keyasint,omitzero" json:"stopping,omitzero"` // a stop is half done
	Stamp     Stamp        `cbor:"8,keyasint,omitzero" json:"stamp,omitzero"`
	Active    bool         `cbor:"9,keyasint,omitzero" json:"active,omitzero"` // it has pods that a release must wait for
	Ready     bool         `cbor:"10,keyasint,omitzero" json:"ready,omitzero"`
	Outcome   FinishReason `cbor:"11,keyasint,omitzero" json:"outcome,omitzero"`
	// Needed is how many pods of each pod set can still be at work. It is nil
	// while all can.
	Needed []int32 `cbor:"12,keyasint,omitzero" json:"needed,omitzero"`
	// Paused means that it will not run as it is, so it needs no quota for now.
	Paused   bool      `cbor:"13,keyasint,omitzero" json:"paused,omitzero"`
	PodGroup *PodGroup `cbor:"14,keyasint,omitzero" json:"crew,omitzero"`
	// Portable means that its kind can run on a worker cluster, and Delegated that
	// it has been left to MultiKueue. Its status is then a mirror, and it is never Active.
	Portable  bool `cbor:"15,keyasint,omitzero" json:"portable,omitzero"`
	Delegated bool `cbor:"16,keyasint,omitzero" json:"delegated,omitzero"`
	// Ancestor is the queued object that the webhook has found above it.
	Ancestor UID `cbor:"17,keyasint,omitzero" json:"ancestor,omitzero"`
	// Start is the record that it runs under, if that is signed for it.
	Start *Start `cbor:"18,keyasint,omitzero" json:"start,omitzero" since:"2"`
	// Lingering means that it has an Outcome, and its operator has left pods running. The
	// operator removes them at LingersUntil. If that is zero, only a stop does.
	Lingering    bool `cbor:"19,keyasint,omitzero" json:"lingering,omitzero" since:"2"`
	LingersUntil Time `cbor:"20,keyasint,omitzero" json:"lingersUntil,omitzero" since:"2"`
	// PodsIn is the kind of its children that outrank its own Active, if the log has any.
	PodsIn Kind `cbor:"21,keyasint,omitzero" json:"podsIn,omitzero" since:"2"`
	// Cleanup means that its owner's deletion waits for it to run.
	Cleanup bool `cbor:"22,keyasint,omitzero" json:"cleanup,omitzero" since:"2"`
	// Growth is an edit that waits for quota while it runs. Spec and Needed are as before that edit.
	Growth *Growth `cbor:"30,keyasint,omitzero" json:"growth,omitzero" since:"2"`
	// LargerPods has the pod sets and resources in which a LimitRange or RuntimeClass has made its pods larger than Start says.
	LargerPods []PodSetUsage `cbor:"31,keyasint,omitzero" json:"largerPods,omitzero" since:"2"`
	// Elastic is nil unless its counts may change while it runs.
	Elastic *Elastic `cbor:"70,keyasint,omitzero" json:"elastic,omitzero" since:"2"`
	// Injected has, for each pod set, what a start by topology has added outside its template.
	Injected []PodSetLabels `cbor:"192,keyasint,omitzero" json:"injected,omitzero" since:"2"`
}

// Workload holds a Workload object's fields.
type Workload struct {
	Spec     *Spec `cbor:"1,keyasint,omitzero" json:"spec,omitzero"` // nil if the object has a flaw
	Priority int32 `cbor:"2,keyasint,omitzero" json:"priority,omitzero"`
	Class    Class `cbor:"3,keyasint,omitzero" json:"class,omitzero"`
	Inactive bool  `cbor:"4,keyasint,omitzero" json:"inactive,omitzero"`
	// Orphaned means that it was made for a job and has lost its owners.
	Orphaned bool   `cbor:"5,keyasint,omitzero" json:"orphaned,omitzero"`
	Status   Status `cbor:"6,keyasint,omitzero" json:"status,omitzero"`
	// MultiPod means that it is for a MultiPod pod group, which its fact has as its Owner.
	MultiPod bool `cbor:"7,keyasint,omitzero" json:"shared,omitzero"`
	Parent   UID  `cbor:"8,keyasint,omitzero" json:"parent,omitzero"` // the pod group's, when it was last marked
	// PreemptionGates are set only under OrchestratePreemption.
	PreemptionGates []PreemptionGate `cbor:"125,keyasint,omitzero" json:"preemptionGates,omitzero" since:"2"`
	// Boost counts only under Config.PriorityBoost.
	Boost int32 `cbor:"135,keyasint,omitzero" json:"boost,omitzero" since:"2"`
	// Replaces names the slice that it was made to replace.
	Replaces string `cbor:"70,keyasint,omitzero" json:"replaces,omitzero" since:"2"`
	// TakesPart means that it is a replacement from a manager that makes do with fewer pods, and asks for the rest again.
	TakesPart bool `cbor:"191,keyasint,omitzero" json:"takesPart,omitzero" since:"2"`
	// ShrunkFor has the log and cycle of the last Shrink whose surplus pods were all seen stopping.
	ShrunkFor Stamp `cbor:"155,keyasint,omitzero" json:"shrunkFor,omitzero" since:"2"`
	// ExcessPods means that pods of its elastic job were ungated by hand, and have got no quota in time.
	ExcessPods bool `cbor:"186,keyasint,omitzero" json:"excessPods,omitzero" since:"2"`
	// Noticed means that it shows a notice of a preemption, so the actuator has told its job.
	Noticed bool `cbor:"272,keyasint,omitzero" json:"noticed,omitzero" since:"2"`
	// Preemptor is the Workload that its condition Preempted names. It is left out unless Config.Observing.
	Preemptor UID `cbor:"274,keyasint,omitzero" json:"preemptor,omitzero" since:"2"`
}

// Class refers to a PriorityClass or a WorkloadPriorityClass.
type Class struct {
	Kind Kind   `cbor:"1,keyasint,omitzero" json:"kind,omitzero"`
	Name string `cbor:"2,keyasint,omitzero" json:"name,omitzero"`
}

// Spec is what a job or a Workload asks for.
type Spec struct {
	Queue      string   `cbor:"1,keyasint,omitzero" json:"queue,omitzero"`
	PodSets    []PodSet `cbor:"2,keyasint,omitzero" json:"podSets,omitzero"`
	MaxSeconds int32    `cbor:"3,keyasint,omitzero" json:"maxSeconds,omitzero"`
	GatedBy    string   `cbor:"4,keyasint,omitzero" json:"gatedBy,omitzero"`
	// SchedulingHash is equal for specs that fit, or fail to fit, alike.
	SchedulingHash Hash `cbor:"5,keyasint,omitzero" json:"shape,omitzero"`
	// InvalidField is the path of a field of the job that keeps it from being charged.
	// Unless it is ClaimsField, it cannot be read, and the pod sets say nothing about what runs.
	InvalidField string `cbor:"6,keyasint,omitzero" json:"misshapen,omitzero"`
	// HashVersion is that of SchedulingHash and of the pod sets' hashes, and 0 for the first,
	// which is the only one so far. Another needs a new format, so that ingest and
	// the actuator take it up together.
	HashVersion uint32 `cbor:"7,keyasint,omitzero" json:"hashVersion,omitzero" since:"2"`
	// PreferenceHash covers SchedulingHash and the pods' Preferred. It is zero if they have none.
	PreferenceHash Hash `cbor:"105,keyasint,omitzero" json:"preferenceHash,omitzero" since:"2"`

	// User is whoever created the job or Workload, if the webhook has seen that.
	User string `cbor:"195,keyasint,omitzero" json:"user,omitzero" since:"2"`
	// DeadlineSeconds is a Job's activeDeadlineSeconds, and Serving means that a job has no end. A Workload's fact has neither.
	DeadlineSeconds int32 `cbor:"196,keyasint,omitzero" json:"deadlineSeconds,omitzero" since:"2"`
	Serving         bool  `cbor:"197,keyasint,omitzero" json:"serving,omitzero" since:"2"`
}

// ClaimsField is the InvalidField of a spec whose pods claim devices, in a log of format 1.
// That cannot say which devices, so it holds such work back.
const ClaimsField = "resourceClaims"

// ClaimsDevices reports whether some of the spec's pods have resource claims. The spec may be nil.
func (s *Spec) ClaimsDevices() bool {
	return s != nil && (s.InvalidField == ClaimsField || slices.ContainsFunc(s.PodSets, func(p PodSet) bool { return p.Pod.Claims != nil }))
}

// Misshapen reports whether the pod sets say nothing about what runs.
func (s *Spec) Misshapen() bool { return s.InvalidField != "" && s.InvalidField != ClaimsField }

// PodSet is a number of equal pods.
type PodSet struct {
	Name      string           `cbor:"1,keyasint,omitzero" json:"name,omitzero"`
	Count     int32            `cbor:"2,keyasint,omitzero" json:"count,omitzero"`
	MinCount  int32            `cbor:"3,keyasint,omitzero" json:"minCount,omitzero"`
	Group     string           `cbor:"4,keyasint,omitzero" json:"group,omitzero"` // pod sets of one group get the same flavors
	Pod       Pod              `cbor:"5,keyasint,omitzero" json:"pod,omitzero"`
	Content   Hash             `cbor:"6,keyasint,omitzero" json:"content,omitzero"`   // of the whole containers
	Placement Hash             `cbor:"7,keyasint,omitzero" json:"placement,omitzero"` // of what a start adds to, and the affinity
	Topology  *TopologyRequest `cbor:"8,keyasint,omitzero" json:"topology,omitzero"`  // nil unless it asks to be placed
}

// Pod holds the parts of a pod template that decide its charge and its flavor.
type Pod struct {
	Containers     []Container  `cbor:"1,keyasint,omitzero" json:"containers,omitzero"`
	InitContainers []Container  `cbor:"2,keyasint,omitzero" json:"initContainers,omitzero"`
	Resources      *Container   `cbor:"3,keyasint,omitzero" json:"resources,omitzero"` // pod-level resources
	Overhead       []Quantity   `cbor:"4,keyasint,omitzero" json:"overhead,omitzero"`
	RuntimeClass   string       `cbor:"5,keyasint,omitzero" json:"runtimeClass,omitzero"`
	NodeSelector   []Label      `cbor:"6,keyasint,omitzero" json:"nodeSelector,omitzero"`
	Affinity       []Selector   `cbor:"7,keyasint,omitzero" json:"affinity,omitzero"` // required node affinity: any one term must match
	Tolerations    []Toleration `cbor:"8,keyasint,omitzero" json:"tolerations,omitzero"`
	// Preferred is its preferred node affinity. It is left out unless TopologyPolicy.Preferences.
	Preferred []PreferredTerm `cbor:"105,keyasint,omitzero" json:"preferred,omitzero" since:"2"`
	// Claims has the ResourceClaimTemplate of each of its resourceClaims, or "" for one that names a ResourceClaim.
	Claims []string `cbor:"85,keyasint,omitzero" json:"claims,omitzero" since:"2"`
}

// Container holds a container's resources, sorted by name.
type Container struct {
	Requests []Quantity `cbor:"1,keyasint,omitzero" json:"requests,omitzero"`
	Limits   []Quantity `cbor:"2,keyasint,omitzero" json:"limits,omitzero"`
	Sidecar  bool       `cbor:"3,keyasint,omitzero" json:"sidecar,omitzero"`
}

// Status is what a Workload object shows. The log owns most of it, so it is
// read only to adopt a Workload, to see that a write has landed, and for the
// inputs of a Workload that no job adapter owns.
type Status struct {
	Admission *Admission `cbor:"1,keyasint,omitzero" json:"reservation,omitzero"`
	Reserved  Condition  `cbor:"2,keyasint,omitzero" json:"reserved,omitzero"`
	Admitted  Condition  `cbor:"3,keyasint,omitzero" json:"admitted,omitzero"`
	Evicted   Condition  `cbor:"4,keyasint,omitzero" json:"evicted,omitzero"`
	Preempted Condition  `cbor:"5,keyasint,omitzero" json:"preempted,omitzero"`
	Requeued  Condition  `cbor:"6,keyasint,omitzero" json:"requeued,omitzero"`
	PodsReady Condition  `cbor:"7,keyasint,omitzero" json:"podsReady,omitzero"`
	Finished  Condition  `cbor:"8,keyasint,omitzero" json:"finished,omitzero"`

	Reclaimable []int32         `cbor:"9,keyasint,omitzero" json:"reclaimable,omitzero"` // for each pod set; nil if all are 0
	Evictions   []EvictionCount `cbor:"10,keyasint,omitzero" json:"evictions,omitzero"`
	RunSeconds  int32           `cbor:"11,keyasint,omitzero" json:"runSeconds,omitzero"` // admitted time before the present admission
	Requeues    int32           `cbor:"12,keyasint,omitzero" json:"requeues,omitzero"`
	RequeueAt   Time            `cbor:"13,keyasint,omitzero" json:"requeueAt,omitzero"`

	Checks []AdmissionCheckState `cbor:"14,keyasint,omitzero" json:"checks,omitzero"` // sorted by name
	// Clash is a key to which the Ready checks, or one and a template, give two values.
	Clash string `cbor:"15,keyasint,omitzero" json:"clash,omitzero"`
	// Deactivation is the cause for which another controller asks for one.
	Deactivation string   `cbor:"16,keyasint,omitzero" json:"deactivation,omitzero"`
	Nominated    []string `cbor:"17,keyasint,omitzero" json:"nominated,omitzero"`
	Worker       string   `cbor:"18,keyasint,omitzero" json:"worker,omitzero"`

	Limit TimeLimit `cbor:"195,keyasint,omitzero" json:"limit,omitzero" since:"2"` // of its Admission
	// Scavenges means that its Admission is beyond its queue's budget.
	Scavenges bool `cbor:"284,keyasint,omitzero" json:"scavenges,omitzero" since:"2"`
}

// Condition is a condition without its wording. An absent one has no Reason.
type Condition struct {
	True   bool   `cbor:"1,keyasint,omitzero" json:"true,omitzero"`
	Reason string `cbor:"2,keyasint,omitzero" json:"reason,omitzero"`
	Since  Time   `cbor:"3,keyasint,omitzero" json:"since,omitzero"`
}

// EvictionCount counts a Workload's evictions of one reason and cause.
type EvictionCount struct {
	Reason EvictReason `cbor:"1,keyasint,omitzero" json:"reason,omitzero"`
	Cause  string      `cbor:"2,keyasint,omitzero" json:"cause,omitzero"`
	Count  int32       `cbor:"3,keyasint,omitzero" json:"count,omitzero"`
}
