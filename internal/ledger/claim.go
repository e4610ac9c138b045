package ledger

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
)

// Party names the other side of a preemption, and outlasts that Workload.
type Party struct {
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
func (w *Workload) UIDs() (object, job events.UID) {
	if strings.Contains(string(w.JobUID), "/") {
		return w.ObjectUID, ""
	}
	return w.ObjectUID, w.JobUID
}

func (s *State) party(w *Workload) Party {
	p := Party{Namespace: w.Namespace, Name: w.Name}
	if s.Format >= events.Format2 {
		p.UID, p.JobUID = w.UIDs()
	}
	if w.Reservation != nil {
		p.ClusterQueue = w.Reservation.ClusterQueue
	} else if w.Claim != nil {
		p.ClusterQueue = w.Claim.Reserve.ClusterQueue
	}
	return p
}

func (p Party) namesakeOf(other Party) bool {
	return p.Namespace == other.Namespace && p.Name == other.Name && p.ClusterQueue == other.ClusterQueue
}

// Looping reports whether a Workload seems caught in a loop of preemptions. The
// rules allow one: a small job reclaims its queue's quota, a large one of that
// queue preempts it and borrows, and the lender preempts that. Each loop has a
// step that does not go down in priority, so only those steps are counted.
func (w *Workload) Looping() bool { return w.looping }

func (s *State) upsets(preemptor, victim *Workload) int32 {
	if victim.Priority < preemptor.Priority {
		return preemptor.Upsets
	}
	return min(preemptor.Upsets+1, s.rules().maxUpsets)
}

func (s *State) unclaim(w *Workload, d *events.Unclaim) {
	s.endClaim(w)
	if by := s.Workloads[d.By]; by != nil {
		w.Outbid, w.Upsets = true, max(w.Upsets, s.upsets(by, w))
	}
}

// Awaited yields the victims of a Workload's claim that still hold quota.
func (s *State) Awaited(w *Workload) iter.Seq[*Workload] {
	claim := w.Claim
	return func(yield func(*Workload) bool) {
		for _, group := range claim.Victims {
			for _, id := range group.IDs {
				if v := s.Workloads[id]; v != nil && v.ClaimedBy == w.ID && !yield(v) {
					return
				}
			}
		}
	}
}

// Preemption returns the eviction that a claim calls for, or nil.
func (w *Workload) Preemption() *events.Decision {
	if w.ClaimedBy == 0 || w.Draining() {
		return nil
	}
	return &events.Decision{Workload: w.ID, Evict: &events.Evict{Reason: events.EvictedPreempted, By: w.ClaimedBy, Rule: w.ClaimRule}}
}

func (s *State) claim(w *Workload, d *events.Preempt) error {
	if w.Line == nil || w.Claim != nil {
		return errors.New("only a queued Workload without a claim can make one")
	}
	w.Claim = d
	for _, group := range d.Victims {
		for _, id := range group.IDs {
			v := s.Workloads[id]
			if v == nil || !v.Charged() || v.ClaimedBy != 0 {
				return fmt.Errorf("the victim %d holds no quota to claim", id)
			}
			v.ClaimedBy, v.ClaimRule = w.ID, group.Rule
			if v.Preempted.True { // for another, whose claim has ended
				v.Preemptor = s.party(w)
			}
			s.settle(v)
			if party := s.party(v); len(w.Victims) < s.rules().maxNamed && (group.Rule != "" || v.Preempted.True) && !slices.ContainsFunc(w.Victims, party.namesakeOf) {
				w.Victims = append(w.Victims, party)
			}
		}
	}
	return nil
}

func (s *State) endClaim(w *Workload) {
	if w.Claim == nil {
		return
	}
	for v := range s.Awaited(w) {
		v.ClaimedBy, v.ClaimRule = 0, ""
		s.settle(v)
	}
	w.Claim = nil
}
