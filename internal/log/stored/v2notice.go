package stored

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// NoticeV2 is a ledger.Notice. The names are its preemptor's.
type NoticeV2 struct {
	Notice        events.Notice `cbor:"1,keyasint,omitzero"`
	Namespace     string        `cbor:"2,keyasint,omitzero"`
	Name          string        `cbor:"3,keyasint,omitzero"`
	ClusterQueue  string        `cbor:"4,keyasint,omitzero"`
	PreemptorUIDs UIDsV2        `cbor:"5,keyasint,omitzero"`
	Since         events.Time   `cbor:"6,keyasint,omitzero"`
}

func noticeV2(n *ledger.Notice) *NoticeV2 {
	if n == nil {
		return nil
	}
	return &NoticeV2{
		Notice: n.Notice, Since: n.Since, PreemptorUIDs: uidsV2(n.Preemptor),
		Namespace: n.Preemptor.Namespace, Name: n.Preemptor.Name, ClusterQueue: n.Preemptor.ClusterQueue,
	}
}

func (v *NoticeV2) notice() *ledger.Notice {
	if v == nil {
		return nil
	}
	by := ledger.WorkloadRef{Namespace: v.Namespace, Name: v.Name, ClusterQueue: v.ClusterQueue}
	by.UID, by.JobUID = v.PreemptorUIDs.UID, v.PreemptorUIDs.JobUID
	return &ledger.Notice{Notice: v.Notice, Preemptor: by, Since: v.Since}
}
