package events

// Elastic is what the fact of a job adds whose new pods wait behind a gate until they have quota.
// The job's counts may then change while it runs. Each of its successive Workloads is a slice.
type Elastic struct {
	// ReadyPods counts those of all pod sets, while the job is not Ready.
	ReadyPods int32 `cbor:"1,keyasint,omitzero" json:"readyPods,omitzero"`
	// Units is, for each pod set, how many pods are of use only together. It is nil if that is 1 for all.
	Units []int32 `cbor:"2,keyasint,omitzero" json:"units,omitzero"`
	// Upgrades means that larger templates leave its pods alone, and are for those of a second cluster.
	Upgrades bool `cbor:"193,keyasint,omitzero" json:"upgrades,omitzero"`
	// MinCounts is, for each pod set, the fewest pods that a preemptor may leave it. It is nil unless the job asks to be shrunk.
	MinCounts []int32 `cbor:"155,keyasint,omitzero" json:"minCounts,omitzero"`
	// ShrinksFor has the log and cycle of the last Shrink that the actuator has noted on the job.
	ShrinksFor Stamp `cbor:"185,keyasint,omitzero" json:"shrinksFor,omitzero"`
}

// FixedSizeField is the InvalidField of an elastic job that runs while slices are off, or the log is of
// format 1. Its counts then say nothing about what runs, since the pods beyond its quota stay gated.
const FixedSizeField = "metadata.annotations[kueue.x-k8s.io/elastic-job]"

// GatesPods reports whether the job's pods have to be ungated one by one. A delegated job has none here.
func (j *Job) GatesPods() bool {
	return (j.Elastic != nil && !j.Delegated) || (j.Spec != nil && j.Spec.InvalidField == FixedSizeField)
}

// Resize changes the counts of a slice in place. It never takes more quota.
type Resize struct {
	Counts []int32 `cbor:"1,keyasint,omitzero" json:"counts,omitzero"`
	// Reclaimable replaces the counts of the pods that need no quota.
	Reclaimable []int32 `cbor:"2,keyasint,omitzero" json:"reclaimable,omitzero"`
}

// SliceReplaced is the FinishReason of a slice whose job runs on under another. If it has a replacement, that gets
// the job in the same step. It needs no later format, since format 1 takes any reason from a Workload's status.
const SliceReplaced = "WorkloadSliceReplaced"

// WaitCannotGrow is why a replacement is not tried. Its Resource is one of the words below.
const WaitCannotGrow Cause = "CannotGrow"

// What keeps a job from growing.
const (
	GrowthOfStopping   = "Stopping"
	GrowthOfPlaced     = "Topology"
	GrowthOfUnhealthy  = "NodeFailures"
	GrowthOfRemote     = "MultiKueue"
	GrowthInOtherQueue = "ClusterQueue"
)
