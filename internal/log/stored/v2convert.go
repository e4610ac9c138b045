package stored

import "github.com/docket-queue/docket/internal/ledger"

func headerV2(h *ledger.Header) HeaderV2 {
	return HeaderV2{
		Format:           h.Format,
		Policy:           h.Policy,
		Stepped:          h.Stepped,
		Doubted:          h.Doubted,
		Gap:              h.Gap,
		Skew:             h.Skew,
		Compared:         h.Compared,
		LastVouch:        h.LastWatermark,
		Diverged:         h.Diverged,
		ListingSince:     h.ListingSince,
		AdoptingCycle:    h.AdoptingCycle,
		HeldKinds:        h.DequeuedKinds,
		PodsWatchedSince: h.PodsWatchedSince,
		BackSince:        h.BackSince,
		Metering:         h.Metering,
		Leap:             h.Leap,
		LeaptAt:          h.LeaptAt,
	}
}

func (v *HeaderV2) addTo(h *ledger.Header) {
	h.Format = v.Format
	h.Policy = v.Policy
	h.Stepped = v.Stepped
	h.Doubted = v.Doubted
	h.Gap = v.Gap
	h.Skew = v.Skew
	h.Compared = v.Compared
	h.LastWatermark = v.LastVouch
	h.Diverged = v.Diverged
	h.ListingSince = v.ListingSince
	h.AdoptingCycle = v.AdoptingCycle
	h.DequeuedKinds = v.HeldKinds
	h.PodsWatchedSince = v.PodsWatchedSince
	h.BackSince = v.BackSince
	h.Metering = v.Metering
	h.Leap = v.Leap
	h.LeaptAt = v.LeaptAt
}

func objectV2(o *ledger.Object) ObjectV2 {
	return ObjectV2{
		Recorded: o.Recorded,
		Stopped:  o.Stopped,
		Aside:    o.Aside,

		QuietSince: o.QuietSince,

		Queues: uint8(o.Queues),
		LostAt: o.LostAt,
	}
}

func (v *ObjectV2) addTo(o *ledger.Object) {
	o.Recorded = v.Recorded
	o.Stopped = v.Stopped
	o.Aside = v.Aside
	o.QuietSince = v.QuietSince
	o.Queues = ledger.WorkerQueues(v.Queues)
	o.LostAt = v.LostAt
}

func courseV2(c *ledger.WorkloadStatus) CourseV2 {
	return CourseV2{
		Aside:     c.Aside,
		AwaitedAt: c.AwaitedAt,
		Uncreated: c.Uncreated,
		Revoked:   c.Revoked,
		Limit:     c.Limit,

		FormerFlavors: c.FormerFlavors,

		HeadStart:  c.HeadStart,
		GrownCycle: c.GrownCycle,
		Replaces:   c.Replaces,
		Unproven:   c.Unproven,
		Shrink:     shrinkV2(c.Shrink),
		RanBefore:  c.RanBefore,
		Notice:     noticeV2(c.Notice),
		Scavenges:  c.Scavenges,

		OpenGates:    c.OpenGates,
		GateOpenedAt: c.GateOpenedAt,

		Booking:  c.Booking,
		BookedAt: c.BookedAt,
		EndsBy:   c.EndsBy,
	}
}

func (v *CourseV2) addTo(c *ledger.WorkloadStatus) {
	c.Aside = v.Aside
	c.AwaitedAt = v.AwaitedAt
	c.Uncreated = v.Uncreated
	c.Revoked = v.Revoked
	c.Limit = v.Limit
	c.FormerFlavors = v.FormerFlavors
	c.HeadStart = v.HeadStart
	c.GrownCycle = v.GrownCycle
	c.Replaces = v.Replaces
	c.Unproven = v.Unproven
	c.Shrink = v.Shrink.shrink()
	c.RanBefore = v.RanBefore
	c.Notice = v.Notice.notice()
	c.Scavenges = v.Scavenges
	c.OpenGates = v.OpenGates
	c.GateOpenedAt = v.GateOpenedAt
	c.Booking = v.Booking
	c.BookedAt = v.BookedAt
	c.EndsBy = v.EndsBy
}
