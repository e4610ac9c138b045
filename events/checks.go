package events

// The controllers of the admission checks that Docket runs itself.
const (
	ProvisioningController = "kueue.x-k8s.io/provisioning-request"
	MultiKueueController   = "kueue.x-k8s.io/multikueue"
)

// Check holds an AdmissionCheck's spec, and whether it shows that it is active.
type Check struct {
	Controller string `cbor:"1,keyasint,omitzero" json:"controller,omitzero"`
	Active     bool   `cbor:"2,keyasint,omitzero" json:"active,omitzero"`
	// The object that its parameters name, if that is of Kueue's API group:
	ConfigKind Kind   `cbor:"3,keyasint,omitzero" json:"configKind,omitzero"`
	Config     string `cbor:"4,keyasint,omitzero" json:"config,omitzero"`
}

// CheckState is what a check says of a Workload. It is empty for Pending.
type CheckState string

// The states other than Pending.
const (
	CheckReady    CheckState = "Ready"
	CheckRetry    CheckState = "Retry"
	CheckRejected CheckState = "Rejected"
)

// AdmissionCheckState is a check's word on a Workload: an entry of its status or, as a
// decision, the word of a check that Docket runs.
type AdmissionCheckState struct {
	Check   string     `cbor:"1,keyasint,omitzero" json:"check,omitzero"`
	State   CheckState `cbor:"2,keyasint,omitzero" json:"state,omitzero"`
	Retries int32      `cbor:"3,keyasint,omitzero" json:"retries,omitzero"` // in an entry: the attempts that have ended in Retry
	// RetryAt is, for CheckRetry, when the Workload may queue again.
	RetryAt Time `cbor:"4,keyasint,omitzero" json:"retryAt,omitzero"`
	// NodeSelectors is, for CheckReady, the part of its podSetUpdates that bears on nodes.
	NodeSelectors []PodSetLabels `cbor:"5,keyasint,omitzero" json:"nodeSelectors,omitzero"`
	Cause         CheckCause     `cbor:"6,keyasint,omitzero" json:"cause,omitzero"` // in a decision
	Name          string         `cbor:"7,keyasint,omitzero" json:"name,omitzero"`  // the worker that Cause is about, or the provisioning class
}

// PodSetLabels are labels for one pod set, or for all that a ProvisioningRequest covers.
type PodSetLabels struct {
	PodSet      string       `cbor:"1,keyasint,omitzero" json:"podSet,omitzero"`
	Labels      []Label      `cbor:"2,keyasint,omitzero" json:"labels,omitzero"`
	Tolerations []Toleration `cbor:"3,keyasint,omitzero" json:"tolerations,omitzero"`
}

// CheckCause is the reason for the check state of a check that Docket runs.
type CheckCause string

// The causes in provisioning. All but the first are conditions of the request.
const (
	NothingToProvision CheckCause = "NothingToProvision"
	Provisioned        CheckCause = "Provisioned"
	ProvisioningFailed CheckCause = "Failed"
	BookingExpired     CheckCause = "BookingExpired"
	CapacityRevoked    CheckCause = "CapacityRevoked"
)

// Provisioning holds what decisions need of a ProvisioningRequestConfig.
type Provisioning struct {
	Resources   []string `cbor:"1,keyasint,omitzero" json:"resources,omitzero"` // only pod sets that use one are covered, or all if there is none
	MaxRetries  int32    `cbor:"2,keyasint,omitzero" json:"maxRetries,omitzero"`
	BackoffBase Duration `cbor:"3,keyasint,omitzero" json:"backoffBase,omitzero"`
	BackoffMax  Duration `cbor:"4,keyasint,omitzero" json:"backoffMax,omitzero"`
	// NodeSelector has, as each key's value, the name of a request's detail.
	NodeSelector []Label `cbor:"5,keyasint,omitzero" json:"nodeSelector,omitzero"`
}

// Request holds what a ProvisioningRequest says.
type Request struct {
	Stamp   Stamp      `cbor:"1,keyasint,omitzero" json:"stamp,omitzero"` // names the reservation that it was made for
	Class   string     `cbor:"2,keyasint,omitzero" json:"class,omitzero"`
	Answer  CheckCause `cbor:"3,keyasint,omitzero" json:"answer,omitzero"`  // its first true condition, if any
	Details []Label    `cbor:"4,keyasint,omitzero" json:"details,omitzero"` // those whose values could be a label's
}
