package events

import (
	"encoding/hex"
	"time"
)

// UID is a Kubernetes object's UID. A name that comes back is another object.
type UID string

// WorkloadID names a Workload within one log. It exists before the Workload's
// object does, and rises in order of arrival.
type WorkloadID uint64

// Time is milliseconds since the Unix epoch. Zero means never.
type Time int64

// TimeOf converts a wall-clock time.
func TimeOf(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.UnixMilli())
}

// Std converts to a wall-clock time, in UTC.
func (t Time) Std() time.Time { return time.UnixMilli(int64(t)).UTC() }

// MarshalText renders the time as RFC 3339 in JSON.
func (t Time) MarshalText() ([]byte, error) {
	return t.Std().AppendFormat(nil, "2006-01-02T15:04:05.000Z"), nil
}

// UnmarshalText reads what MarshalText wrote.
func (t *Time) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.RFC3339, string(text))
	*t = TimeOf(parsed)
	return err
}

// Duration is a number of milliseconds.
type Duration int64

// The common durations.
const (
	Millisecond Duration = 1
	Second               = 1000 * Millisecond
	Minute               = 60 * Second
	Hour                 = 60 * Minute
)

// DurationOf converts a duration, and drops what is less than a millisecond.
func DurationOf(d time.Duration) Duration { return Duration(d.Milliseconds()) }

// Std converts to a time.Duration.
func (d Duration) Std() time.Duration { return time.Duration(d) * time.Millisecond }

// Sub returns how much later t is than u.
func (t Time) Sub(u Time) Duration { return Duration(t - u) }

// Add returns the time that comes d later.
func (t Time) Add(d Duration) Time { return t + Time(d) }

// Hash stands in for content of which only a change matters.
type Hash [16]byte

// MarshalText renders the hash as hex in JSON.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText reads what MarshalText wrote.
func (h *Hash) UnmarshalText(text []byte) error {
	raw, err := hex.DecodeString(string(text))
	copy(h[:], raw)
	return err
}

// Quantity is an amount of a resource: millicores for cpu, else whole units.
// An amount too large for Value has math.MaxInt64, and never fits.
type Quantity struct {
	Resource string `cbor:"1,keyasint,omitzero" json:"resource,omitzero"`
	Value    int64  `cbor:"2,keyasint,omitzero" json:"value,omitzero"`
	// Nanos are billionths of a unit above Value. They are kept because
	// requests are rounded up per pod, not per container.
	Nanos int32 `cbor:"3,keyasint,omitzero" json:"nanos,omitzero"`
}

// Label is one entry of a label set. Sets are sorted by key.
type Label struct {
	Key   string `cbor:"1,keyasint,omitzero" json:"key,omitzero"`
	Value string `cbor:"2,keyasint,omitzero" json:"value,omitzero"`
}

// Requirement is one expression of a label or node selector, with Kubernetes'
// operators: In, NotIn, Exists, DoesNotExist, Gt and Lt.
type Requirement struct {
	Key      string   `cbor:"1,keyasint,omitzero" json:"key,omitzero"`
	Operator string   `cbor:"2,keyasint,omitzero" json:"operator,omitzero"`
	Values   []string `cbor:"3,keyasint,omitzero" json:"values,omitzero"`
}

// Selector matches label sets that meet all its requirements.
type Selector struct {
	Requirements []Requirement `cbor:"1,keyasint,omitzero" json:"requirements,omitzero"`
}

// Taint is a node taint.
type Taint struct {
	Key    string `cbor:"1,keyasint,omitzero" json:"key,omitzero"`
	Value  string `cbor:"2,keyasint,omitzero" json:"value,omitzero"`
	Effect string `cbor:"3,keyasint,omitzero" json:"effect,omitzero"`
}

// Toleration is a pod's toleration of taints.
type Toleration struct {
	Key      string `cbor:"1,keyasint,omitzero" json:"key,omitzero"`
	Operator string `cbor:"2,keyasint,omitzero" json:"operator,omitzero"`
	Value    string `cbor:"3,keyasint,omitzero" json:"value,omitzero"`
	Effect   string `cbor:"4,keyasint,omitzero" json:"effect,omitzero"`
	Seconds  *int64 `cbor:"5,keyasint,omitzero" json:"seconds,omitzero"`
}

// Stamp is the mark that each start and stop leaves on a job.
type Stamp struct {
	Log   string `cbor:"1,keyasint,omitzero" json:"log,omitzero"`
	Cycle uint64 `cbor:"2,keyasint,omitzero" json:"cycle,omitzero"`
	Start bool   `cbor:"3,keyasint,omitzero" json:"start,omitzero"`
}
