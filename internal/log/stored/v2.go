package stored

import "github.com/docket-queue/docket/events"

// Format 2 is format 1 and these fields. Each must be
// zero while the log's level is 1, and needs a key that format 1 does not use.

// HeaderV2 is what format 2 adds to the header. Its keys begin at 10.
type HeaderV2 struct {
	Format events.Format `cbor:"10,keyasint,omitzero"`
	Policy uint32        `cbor:"11,keyasint,omitzero"`

	Stepped   events.Duration  `cbor:"20,keyasint,omitzero"`
	Doubted   events.Time      `cbor:"21,keyasint,omitzero"`
	Gap       events.Duration  `cbor:"22,keyasint,omitzero"`
	Skew      events.Duration  `cbor:"23,keyasint,omitzero"`
	Compared  bool             `cbor:"24,keyasint,omitzero"`
	LastVouch events.Watermark `cbor:"25,keyasint,omitzero"`

	Diverged      events.Divergence `cbor:"40,keyasint,omitzero"`
	ListingSince  uint64            `cbor:"41,keyasint,omitzero"`
	AdoptingCycle uint64            `cbor:"42,keyasint,omitzero"`
	HeldKinds     []events.Kind     `cbor:"43,keyasint,omitzero"`

	PodsWatchedSince events.Time `cbor:"44,keyasint,omitzero"`
	BackSince        events.Time `cbor:"45,keyasint,omitzero"`

	Metering bool            `cbor:"284,keyasint,omitzero"`
	Leap     events.Duration `cbor:"285,keyasint,omitzero"`
	LeaptAt  events.Time     `cbor:"286,keyasint,omitzero"`
}

// ObjectV2 is what format 2 adds to an object. Its keys begin at 10.
type ObjectV2 struct {
	Recorded bool              `cbor:"10,keyasint,omitzero"`
	Stopped  events.Stamp      `cbor:"11,keyasint,omitzero"`
	Aside    events.AsideCause `cbor:"20,keyasint,omitzero"`

	QuietSince events.Time `cbor:"30,keyasint,omitzero"`

	Queues uint8       `cbor:"125,keyasint,omitzero"`
	LostAt events.Time `cbor:"126,keyasint,omitzero"`
}

// CourseV2 is what format 2 adds to a WorkloadStatus. Its keys begin at 80.
type CourseV2 struct {
	Aside         events.AsideCause `cbor:"90,keyasint,omitzero"`
	AwaitedAt     events.Time       `cbor:"91,keyasint,omitzero"`
	Uncreated     bool              `cbor:"92,keyasint,omitzero"`
	FormerFlavors []events.Object   `cbor:"105,keyasint,omitzero"`
	Revoked       bool              `cbor:"110,keyasint,omitzero"`

	HeadStart int32 `cbor:"210,keyasint,omitzero"`

	GrownCycle uint64 `cbor:"130,keyasint,omitzero"`

	OpenGates    []string    `cbor:"125,keyasint,omitzero"`
	GateOpenedAt events.Time `cbor:"126,keyasint,omitzero"`

	Replaces events.WorkloadID `cbor:"170,keyasint,omitzero"`
	Unproven int32             `cbor:"171,keyasint,omitzero"`
	Shrink   *ShrinkV2         `cbor:"155,keyasint,omitzero"`

	Booking  *events.Booking `cbor:"218,keyasint,omitzero"`
	BookedAt events.Time     `cbor:"219,keyasint,omitzero"`
	EndsBy   events.Time     `cbor:"220,keyasint,omitzero"`

	Limit events.TimeLimit `cbor:"195,keyasint,omitzero"`

	RanBefore events.Duration `cbor:"228,keyasint,omitzero"`
	Notice    *NoticeV2       `cbor:"229,keyasint,omitzero"`

	Scavenges bool `cbor:"284,keyasint,omitzero"`
}
