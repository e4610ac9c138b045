package events

// DecisionKind says which pointer of a Decision is set. Its numbers are not stored.
type DecisionKind uint8

// The kinds, named for the fields of Decision.
const (
	NoDecision DecisionKind = iota
	DecideOpen
	DecideAdopt
	DecideBind
	DecideUpdateSpec
	DecidePrioritize
	DecideWait
	DecideBlock
	DecideReserve
	DecideAdmit
	DecideReclaimablePods
	DecideDeactivate
	DecideReactivate
	DecideEvict
	DecideRelease
	DecideRequeue
	DecideFinish
	DecideDiscard
	DecideClose
	DecideHold
	DecidePreempt
	DecideDropQuotaClaim
	DecideOverdue
	DecidePodsReady
	DecideExpire
	DecideSample
	DecideResetPreemptionChain
	DecideSetCheckState
	DecideNominateWorkers
	DecideAssignWorker
	DecideWorkerContact
	DecideDeleteRemote
	DecideRelocate
	DecideTopologyFailure
	DecideReadopt
	DecideRecover
	DecideAdopting
	DecideAside
	DecideUncreated
	DecideGrow
	DecideResize
	DecideShrink
	DecideOpenPreemptionGate
	DecideBook
	DecideUnbook
	DecideEndBy
	DecideNotify
	DecideSpare
	DecideBudget
)

// DecisionKinds is the number of kinds, with NoDecision.
const DecisionKinds = len(decisionNames)

var decisionNames = [...]string{
	NoDecision:                 "no decision",
	DecideOpen:                 "Open",
	DecideAdopt:                "Adopt",
	DecideBind:                 "Bind",
	DecideUpdateSpec:           "UpdateSpec",
	DecidePrioritize:           "Prioritize",
	DecideWait:                 "Wait",
	DecideBlock:                "Block",
	DecideReserve:              "Reserve",
	DecideAdmit:                "Admit",
	DecideReclaimablePods:      "ReclaimablePods",
	DecideDeactivate:           "Deactivate",
	DecideReactivate:           "Reactivate",
	DecideEvict:                "Evict",
	DecideRelease:              "Release",
	DecideRequeue:              "Requeue",
	DecideFinish:               "Finish",
	DecideDiscard:              "Discard",
	DecideClose:                "Close",
	DecideHold:                 "Hold",
	DecidePreempt:              "Preempt",
	DecideDropQuotaClaim:       "DropQuotaClaim",
	DecideOverdue:              "Overdue",
	DecidePodsReady:            "PodsReady",
	DecideExpire:               "Expire",
	DecideSample:               "Sample",
	DecideResetPreemptionChain: "ResetPreemptionChain",
	DecideSetCheckState:        "SetCheckState",
	DecideNominateWorkers:      "NominateWorkers",
	DecideAssignWorker:         "AssignWorker",
	DecideWorkerContact:        "WorkerContact",
	DecideDeleteRemote:         "DeleteRemote",
	DecideRelocate:             "Relocate",
	DecideTopologyFailure:      "TopologyFailure",
	DecideReadopt:              "Readopt",
	DecideRecover:              "Recover",
	DecideAdopting:             "Adopting",
	DecideAside:                "Aside",
	DecideUncreated:            "Uncreated",
	DecideGrow:                 "Grow",
	DecideResize:               "Resize",
	DecideShrink:               "Shrink",
	DecideOpenPreemptionGate:   "OpenPreemptionGate",
	DecideBook:                 "Book",
	DecideUnbook:               "Unbook",
	DecideEndBy:                "EndBy",
	DecideNotify:               "Notify",
	DecideSpare:                "Spare",
	DecideBudget:               "Budget",
}

func (k DecisionKind) String() string { return decisionNames[k] }

// Kind returns which of the decision's pointers is set.
func (d *Decision) Kind() DecisionKind {
	switch {
	case d.Open != nil:
		return DecideOpen
	case d.Adopt != nil:
		return DecideAdopt
	case d.Bind != nil:
		return DecideBind
	case d.UpdateSpec != nil:
		return DecideUpdateSpec
	case d.Prioritize != nil:
		return DecidePrioritize
	case d.Wait != nil:
		return DecideWait
	case d.Block != nil:
		return DecideBlock
	case d.Reserve != nil:
		return DecideReserve
	case d.Admit != nil:
		return DecideAdmit
	case d.ReclaimablePods != nil:
		return DecideReclaimablePods
	case d.Deactivate != nil:
		return DecideDeactivate
	case d.Reactivate != nil:
		return DecideReactivate
	case d.Evict != nil:
		return DecideEvict
	case d.Release != nil:
		return DecideRelease
	case d.Requeue != nil:
		return DecideRequeue
	case d.Finish != nil:
		return DecideFinish
	case d.Discard != nil:
		return DecideDiscard
	case d.Close != nil:
		return DecideClose
	case d.Hold != nil:
		return DecideHold
	case d.Preempt != nil:
		return DecidePreempt
	case d.DropQuotaClaim != nil:
		return DecideDropQuotaClaim
	case d.Overdue != nil:
		return DecideOverdue
	case d.PodsReady != nil:
		return DecidePodsReady
	case d.Expire != nil:
		return DecideExpire
	case d.Sample != nil:
		return DecideSample
	case d.ResetPreemptionChain != nil:
		return DecideResetPreemptionChain
	case d.SetCheckState != nil:
		return DecideSetCheckState
	case d.NominateWorkers != nil:
		return DecideNominateWorkers
	case d.AssignWorker != nil:
		return DecideAssignWorker
	case d.WorkerContact != nil:
		return DecideWorkerContact
	case d.DeleteRemote != nil:
		return DecideDeleteRemote
	case d.Relocate != nil:
		return DecideRelocate
	case d.TopologyFailure != nil:
		return DecideTopologyFailure
	case d.Readopt != nil:
		return DecideReadopt
	case d.Recover != nil:
		return DecideRecover
	case d.Adopting != nil:
		return DecideAdopting
	case d.Aside != nil:
		return DecideAside
	case d.Uncreated != nil:
		return DecideUncreated
	case d.Grow != nil:
		return DecideGrow
	case d.Resize != nil:
		return DecideResize
	case d.Shrink != nil:
		return DecideShrink
	case d.OpenPreemptionGate != nil:
		return DecideOpenPreemptionGate
	case d.Book != nil:
		return DecideBook
	case d.Unbook != nil:
		return DecideUnbook
	case d.EndBy != nil:
		return DecideEndBy
	case d.Notify != nil:
		return DecideNotify
	case d.Spare != nil:
		return DecideSpare
	case d.Budget != nil:
		return DecideBudget
	}
	return NoDecision
}
