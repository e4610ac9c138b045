package ledger

import (
	"strings"

	"github.com/docket-queue/docket/events"
)

// Phase is where a Workload is in its life. It follows from the stored fields.
//
//	             Preempt                Reserve                  Admit
//	  Pending ───────────► Preempting ───────────► QuotaReserved ──────► Admitted
//	   ▲ ▲ │                                          ▲    │ Evict          │ Evict
//	   │ │ └──────────────────────────────────────────┘    ▼                │
//	   │ └───────────────────────────────────────────── Evicting ◄──────────┘
//	   │ Reactivate              Release                   │
//	Deactivated ◄──────────────────────────────────────────┘
//	                         Release, after Deactivate
//
// Finish and Discard end any of these, and Close then forgets the Workload. Adopt and
// Recover go straight to the phase that the cluster shows. [legalIn] has every step.
type Phase uint8

// The phases.
const (
	// Pending has no quota. It is in its queue, unless [State.NotQueued] says why not.
	Pending Phase = iota
	// Preempting has a quota claim, and waits for its victims to stop.
	Preempting
	// QuotaReserved has quota, and waits for admission checks or for nodes.
	QuotaReserved
	// Admitted has quota, and its job is to run.
	Admitted
	// Evicting keeps its admission until its job has stopped.
	Evicting
	// Deactivated has no quota, and stays out of its queue until it is reactivated.
	Deactivated
	// Finished has ended for good, and counts against no quota.
	Finished
	// Discarded is to be deleted. It may keep its quota until its job has stopped.
	Discarded
)

var phaseNames = [...]string{"Pending", "Preempting", "QuotaReserved", "Admitted", "Evicting", "Deactivated", "Finished", "Discarded"}

// PhaseCount is the number of phases.
const PhaseCount = len(phaseNames)

func (p Phase) String() string { return phaseNames[p] }

// Phase returns the Workload's phase.
func (w *Workload) Phase() Phase {
	switch {
	case w.Discarded() != "":
		return Discarded
	case w.Finished().True:
		return Finished
	case w.Admission() != nil && w.Evicted().True:
		return Evicting
	case w.Admission() != nil && w.Admitted().True:
		return Admitted
	case w.Admission() != nil:
		return QuotaReserved
	case w.Inactive():
		return Deactivated
	case w.QuotaClaim() != nil:
		return Preempting
	}
	return Pending
}

// phases is a set of phases.
type phases uint8

const (
	waiting      phases = 1<<Pending | 1<<Preempting
	keepingQuota phases = 1<<QuotaReserved | 1<<Admitted
	withQuota           = keepingQuota | 1<<Evicting
	active              = waiting | withQuota
	live                = active | 1<<Deactivated
	ended        phases = 1<<Finished | 1<<Discarded
)

// legalIn has the phases in which each step may be taken. Evolve refuses any other, so a
// row may only grow: released logs have taken what it allows. A kind with no row is no
// step of an open Workload.
var legalIn = [events.DecisionKinds]phases{
	// Its job, its object and its spec:
	events.DecideBind:            live | ended,
	events.DecideUpdateSpec:      live,
	events.DecidePrioritize:      live,
	events.DecideReclaimablePods: live,
	events.DecideResize:          live,

	// In its queue:
	events.DecideWait:           waiting,
	events.DecideBlock:          waiting,
	events.DecideUncreated:      waiting,
	events.DecidePreempt:        1 << Pending,
	events.DecideDropQuotaClaim: waiting,
	events.DecideReserve:        waiting,
	events.DecideBook:           waiting,
	events.DecideUnbook:         waiting,
	events.DecideEndBy:          1<<Preempting | 1<<QuotaReserved,

	// With quota:
	events.DecideOpenPreemptionGate:   keepingQuota,
	events.DecideSetCheckState:        keepingQuota,
	events.DecideRelocate:             keepingQuota,
	events.DecideTopologyFailure:      keepingQuota,
	events.DecideAdmit:                1 << QuotaReserved,
	events.DecideGrow:                 1 << Admitted,
	events.DecideShrink:               1 << Admitted,
	events.DecideNotify:               1 << Admitted,
	events.DecideSpare:                1 << Admitted,
	events.DecidePodsReady:            1 << Admitted,
	events.DecideResetPreemptionChain: 1 << Admitted,

	// On a worker cluster, where its objects may outlast its end:
	events.DecideNominateWorkers: withQuota,
	events.DecideAssignWorker:    withQuota | ended,
	events.DecideWorkerContact:   withQuota | ended,
	events.DecideDeleteRemote:    withQuota | ended,

	// Giving quota back. A Workload that is deactivated is evicted even if it has none.
	events.DecideEvict:      keepingQuota | 1<<Deactivated,
	events.DecideOverdue:    1<<Evicting | 1<<Discarded,
	events.DecideRelease:    withQuota | 1<<Discarded,
	events.DecideRequeue:    1 << Pending,
	events.DecideDeactivate: active,
	events.DecideReactivate: 1<<Evicting | 1<<Deactivated,
	events.DecideExpire:     1<<Evicting | 1<<Deactivated,

	// Its end:
	events.DecideFinish:  live,
	events.DecideDiscard: live | 1<<Finished,
	events.DecideClose:   ended,

	// Giving way to the cluster:
	events.DecideAdopt:   1 << Pending,
	events.DecideRecover: active,
	events.DecideReadopt: live | ended,
}

// Allows reports whether a step may be taken in a phase.
func (p Phase) Allows(step events.DecisionKind) bool { return legalIn[step]&(1<<p) != 0 }

func (set phases) String() string {
	var names []string
	for p := range Phase(PhaseCount) {
		if set&(1<<p) != 0 {
			names = append(names, p.String())
		}
	}
	return strings.Join(names, ", ")
}
