package events

// Config holds the settings that decisions and writes depend on.
type Config struct {
	Kinds        []Kind   `cbor:"1,keyasint,omitzero" json:"kinds,omitzero"`      // the job kinds that are queued
	Namespaces   Selector `cbor:"2,keyasint,omitzero" json:"namespaces,omitzero"` // where they are queued
	Unlabelled   bool     `cbor:"3,keyasint,omitzero" json:"unlabelled,omitzero"` // jobs are queued even without a queue's name
	LabelsToCopy []string `cbor:"4,keyasint,omitzero" json:"labelsToCopy,omitzero"`
	NoReclaim    bool     `cbor:"5,keyasint,omitzero" json:"noReclaim,omitzero"`    // pods that are done keep their quota
	ShortNames   bool     `cbor:"10,keyasint,omitzero" json:"shortNames,omitzero"`  // Workload names fit in a label
	IgnoreGates  bool     `cbor:"11,keyasint,omitzero" json:"ignoreGates,omitzero"` // the annotation admission-gated-by has no effect

	ExcludedPrefixes []string         `cbor:"6,keyasint,omitzero" json:"excludedPrefixes,omitzero"`
	IgnoreUncovered  bool             `cbor:"7,keyasint,omitzero" json:"ignoreUncovered,omitzero"`
	Transformations  []Transformation `cbor:"8,keyasint,omitzero" json:"transformations,omitzero"`

	// KueueLease is the lease whose holder means that Kueue still runs.
	KueueLease Lease `cbor:"9,keyasint,omitzero" json:"kueueLease,omitzero"`
	// QPS and Burst limit the writes to the cluster, if QPS is positive.
	QPS   float32 `cbor:"12,keyasint,omitzero" json:"qps,omitzero"`
	Burst int32   `cbor:"13,keyasint,omitzero" json:"burst,omitzero"`
}

// Transformation turns one requested resource into others.
type Transformation struct {
	Input      string     `cbor:"1,keyasint,omitzero" json:"input,omitzero"`
	Replace    bool       `cbor:"2,keyasint,omitzero" json:"replace,omitzero"`
	MultiplyBy string     `cbor:"3,keyasint,omitzero" json:"multiplyBy,omitzero"`
	Outputs    []Quantity `cbor:"4,keyasint,omitzero" json:"outputs,omitzero"` // for each whole unit of input
}

// Lease names a coordination Lease.
type Lease struct {
	Namespace string `cbor:"1,keyasint,omitzero" json:"namespace,omitzero"`
	Name      string `cbor:"2,keyasint,omitzero" json:"name,omitzero"`
}
