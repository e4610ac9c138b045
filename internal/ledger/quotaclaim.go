package ledger

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/docket-queue/docket/events"
)

// WorkloadRef names the other side of a preemption, and outlasts that Workload.
type WorkloadRef struct {
	Namespace    string
	Name         string
	ClusterQueue string
	// UID is that of the Workload's object. Both are empty in a log of format 1.
	UID, JobUID events.UID
}

// MaxNamed is where today's rules cut a list of names, such as that of a preemptor's victims.
const MaxNamed = 100

// UIDs returns those of a Workload's object and of its job, where the cluster has
// given them one. That of a group of pods is made of its names, and would tell them.
// A StatefulSet or LeaderWorkerSet has that of the set, like its label job-uid.
func (w *Workload) UIDs() (object, job events.UID) {
	if podGroup := w.PodGroup(); podGroup != nil && podGroup.FromParent {
		return w.ObjectUID, podGroup.Parent
	}
	if strings.Contains(string(w.JobUID), "/") {
		return w.ObjectUID, ""
	}
	return w.ObjectUID, w.JobUID
}

func (s *State) refTo(w *Workload) WorkloadRef {
	p := WorkloadRef{Namespace: w.Namespace, Name: w.Name}
	if s.Format >= events.Format2 {
		p.UID, p.JobUID = w.UIDs()
	}
	if w.Admission() != nil {
		p.ClusterQueue = w.Admission().ClusterQueue
	} else if w.QuotaClaim() != nil {
		p.ClusterQueue = w.QuotaClaim().Admission.ClusterQueue
	}
	return p
}

func (p WorkloadRef) namesakeOf(other WorkloadRef) bool {
	return p.Namespace == other.Namespace && p.Name == other.Name && p.ClusterQueue == other.ClusterQueue
}

// InPreemptionLoop reports whether a Workload seems caught in a loop of preemptions. The
// rules allow one: a small job reclaims its queue's quota, a large one of that
// queue preempts it and borrows, and the lender preempts that. Each loop has a
// step that does not go down in priority, so only those steps are counted.
func (w *Workload) InPreemptionLoop() bool { return w.looping }

func (s *State) chainLength(preemptor, victim *Workload) int32 {
	if victim.EffectivePriority() < preemptor.EffectivePriority() || victim.Scavenging() {
		return preemptor.PreemptionChain()
	}
	return min(preemptor.PreemptionChain()+1, s.rules().maxChainLength)
}

func (s *State) dropQuotaClaim(w *Workload, d *events.DropQuotaClaim) {
	s.endQuotaClaim(w)
	if by := s.Workloads[d.By]; by != nil {
		w.Status.LostQuotaClaim, w.Status.PreemptionChain = true, max(w.PreemptionChain(), s.chainLength(by, w))
	}
}

// Awaited yields the victims of a Workload's claim that still hold quota.
func (s *State) Awaited(w *Workload) iter.Seq[*Workload] {
	claim := w.QuotaClaim()
	return func(yield func(*Workload) bool) {
		for _, group := range claim.Victims {
			for _, id := range group.IDs {
				if v := s.Workloads[id]; v != nil && v.ClaimedBy() == w.ID && !yield(v) {
					return
				}
			}
		}
	}
}

func (s *State) claimQuota(w *Workload, d *events.Preempt) error {
	if w.Bucket == nil || w.QuotaClaim() != nil {
		return errors.New("only a queued Workload without a claim can make one")
	}
	w.Status.QuotaClaim = d
	for _, group := range d.Victims {
		for _, id := range group.IDs {
			v := s.Workloads[id]
			if v == nil || !v.Charged() || v.ClaimedBy() != 0 {
				return fmt.Errorf("the victim %d holds no quota to claim", id)
			}
			v.Status.ClaimedBy, v.Status.ClaimRule = w.ID, group.Rule
			if v.Preempted().True { // for another, whose claim has ended
				v.Status.Preemptor = s.refTo(w)
			}
			s.reindex(v)
			if (group.Rule != "" || v.Preempted().True) && !v.UnderNotice() {
				s.noteVictim(w, v)
			}
		}
	}
	return nil
}

func (s *State) endQuotaClaim(w *Workload) {
	if w.QuotaClaim() == nil {
		return
	}
	for v := range s.Awaited(w) {
		v.Status.ClaimedBy, v.Status.ClaimRule = 0, ""
		s.reindex(v)
	}
	w.Status.QuotaClaim = nil
}
