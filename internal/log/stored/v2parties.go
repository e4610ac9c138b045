package stored

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// PartiesV2 is what format 2 adds to the parties of a WorkloadStatus. It shares the keys of CourseV2.
type PartiesV2 struct {
	PreemptorUIDs UIDsV2 `cbor:"100,keyasint,omitzero"`
	// VictimUIDs is in the order of the victims.
	VictimUIDs []UIDsV2 `cbor:"101,keyasint,omitzero"`
}

// UIDsV2 is what format 2 adds to one party.
type UIDsV2 struct {
	UID    events.UID `cbor:"1,keyasint,omitzero"`
	JobUID events.UID `cbor:"2,keyasint,omitzero"`
}

func uidsV2(p ledger.WorkloadRef) UIDsV2 { return UIDsV2{UID: p.UID, JobUID: p.JobUID} }

func partiesV2(c *ledger.WorkloadStatus) PartiesV2 {
	return PartiesV2{PreemptorUIDs: uidsV2(c.Preemptor), VictimUIDs: each(c.Victims, uidsV2)}
}

func (p *PartiesV2) addUIDs(c *ledger.WorkloadStatus) {
	c.Preemptor.UID, c.Preemptor.JobUID = p.PreemptorUIDs.UID, p.PreemptorUIDs.JobUID
	for i, uids := range p.VictimUIDs[:min(len(p.VictimUIDs), len(c.Victims))] {
		c.Victims[i].UID, c.Victims[i].JobUID = uids.UID, uids.JobUID
	}
}
