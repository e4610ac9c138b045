package ledger

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Section is one section of the QueuePolicy that applies somewhere.
type Section[T any] struct {
	Spec   *T     // nil if no policy has the section
	Policy string // the policy's name
	Cohort string // the cohort that the policy names, or "" if it names the queue
}

// Policies has the section of each sort that applies to a ClusterQueue. Each may be another policy's.
type Policies struct {
	RunTime    Section[events.RunTimePolicy]
	Backfill   Section[events.BackfillPolicy]
	Preemption Section[events.PreemptionPolicy]
	PerUser    Section[events.PerUserPolicy]
	Budget     Section[events.BudgetPolicy]
}

// SectionsOf returns a valid policy's sections as they apply through a cohort, or with "" to a queue that it names.
func SectionsOf(policy *Object, cohort string) Policies {
	spec := policy.QueuePolicy
	return Policies{
		RunTime:    sectionOf(spec.RunTime, policy, cohort),
		Backfill:   sectionOf(spec.Backfill, policy, cohort),
		Preemption: sectionOf(spec.Preemption, policy, cohort),
		PerUser:    sectionOf(spec.PerUser, policy, cohort),
		Budget:     sectionOf(spec.Budget, policy, cohort),
	}
}

func sectionOf[T any](spec *T, policy *Object, cohort string) Section[T] {
	if spec == nil {
		return Section[T]{}
	}
	return Section[T]{Spec: spec, Policy: policy.Name, Cohort: cohort}
}

// or fills in the sections that are missing.
func (p Policies) or(next Policies) Policies {
	return Policies{
		RunTime:    cmp.Or(p.RunTime, next.RunTime),
		Backfill:   cmp.Or(p.Backfill, next.Backfill),
		Preemption: cmp.Or(p.Preemption, next.Preemption),
		PerUser:    cmp.Or(p.PerUser, next.PerUser),
		Budget:     cmp.Or(p.Budget, next.Budget),
	}
}

// policyIndex is derived from the QueuePolicies and Reservations.
type policyIndex struct {
	// ofCohorts has, for each cohort that a policy names, the oldest section of each sort. It is nil while there is no policy.
	ofCohorts map[string]Policies
	// stale means that the next cycle has to resolve the policies.
	stale        bool
	reservations []*Object
}

// HasPolicies reports whether some QueuePolicy exists, as of the last cycle's beginning.
func (s *State) HasPolicies() bool { return s.policies.ofCohorts != nil }

// CohortPolicies returns the sections that apply to a cohort, which may be nil: its own, or else those from above it.
func (s *State) CohortPolicies(cohort *quota.Node) (p Policies) {
	for n := cohort; n != nil && s.HasPolicies(); n = n.Parent {
		p = p.or(s.policies.ofCohorts[n.Name])
	}
	return p
}

// PreemptionAgainst returns the section that protects one queue's Workloads from another queue's. Between
// two queues only a policy on a cohort that holds both counts, so that a team cannot shield what it has borrowed.
func (s *State) PreemptionAgainst(victim, preemptor *ClusterQueue) Section[events.PreemptionPolicy] {
	if victim == preemptor || victim.Policies.Preemption.Spec == nil {
		return victim.Policies.Preemption
	}
	return s.CohortPolicies(commonCohort(&victim.Node, &preemptor.Node)).Preemption
}

// oldestFirst returns the objects of a kind. Within one second of the API server's, the log's order tells their age.
func (s *State) oldestFirst(kind events.Kind) []*Object {
	return slices.SortedFunc(maps.Keys(s.members[scope{kind: kind}]), func(a, b *Object) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), byArrival(a, b))
	})
}

// QueuePolicies returns all, valid or not, oldest first.
func (s *State) QueuePolicies() []*Object { return s.oldestFirst(events.KindQueuePolicy) }

// resolvePolicies finds the sections that apply to each queue, after a change of a policy or a tree.
func (s *State) resolvePolicies() {
	if !s.policies.stale {
		return
	}
	s.policies.stale = false
	s.reserved.stale = true
	defer s.markBudgets()
	for o := range s.members[scope{kind: events.KindReservation}] {
		s.markObject(o) // what it names may have come or gone
	}
	all := s.QueuePolicies()
	if len(all) == 0 && !s.HasPolicies() {
		return
	}
	ofQueues, ofCohorts := map[string]Policies{}, map[string]Policies{}
	for _, policy := range all {
		s.markObject(policy)
		if policy.QueuePolicy == nil {
			continue
		}
		for _, name := range policy.QueuePolicy.ClusterQueues {
			ofQueues[name] = ofQueues[name].or(SectionsOf(policy, ""))
		}
		for _, name := range policy.QueuePolicy.Cohorts {
			ofCohorts[name] = ofCohorts[name].or(SectionsOf(policy, name))
		}
	}
	s.policies.ofCohorts = nil
	if len(all) > 0 {
		s.policies.ofCohorts = ofCohorts
	}
	var changed []*ClusterQueue
	for _, cq := range s.ClusterQueues {
		var applies Policies
		if cq.Object != nil {
			applies = ofQueues[cq.Name].or(s.CohortPolicies(cq.Parent))
		}
		if cq.Policies != applies {
			cq.Policies, changed = applies, append(changed, cq)
		}
	}
	slices.SortFunc(changed, func(a, b *ClusterQueue) int { return cmp.Compare(a.Name, b.Name) })
	for _, cq := range changed {
		s.policiesApplied(cq)
	}
}

// policiesApplied derives anew what follows from a queue's Policies.
func (s *State) policiesApplied(cq *ClusterQueue) {
	s.SpecVersion++
	s.markQueue(cq)
	for lq := range cq.locals {
		s.reindexMembers(lq)
	}
	s.recountUsers(cq)
}

func (s *State) reindexMembers(lq *LocalQueue) {
	for w := range lq.members {
		s.reindex(w)
	}
}

// policyChanged marks all trees, since a section on a cohort may count between queues that each have a nearer one.
func (s *State) policyChanged() {
	s.policies.stale = true
	s.SpecVersion++
	s.markQueues()
}

// HasReservations reports whether some valid Reservation exists.
func (s *State) HasReservations() bool { return len(s.policies.reservations) > 0 }

// Reservations returns those with a valid spec, oldest first, whether they are in force or not. The caller must not change the slice.
func (s *State) Reservations() []*Object { return s.policies.reservations }

// ReservationNode returns the ClusterQueue or cohort that a Reservation names, or nil if that does not exist.
func (s *State) ReservationNode(r *events.Reservation) *quota.Node {
	if r.ClusterQueue == "" {
		return s.Quota.Cohorts[r.Cohort]
	}
	if cq := s.ClusterQueues[r.ClusterQueue]; cq != nil && cq.Object != nil {
		return &cq.Node
	}
	return nil
}

// reservationChanged looks at all Reservations, since each has to fit beside the earlier ones.
func (s *State) reservationChanged() {
	s.reserved.stale = true
	s.policies.reservations = slices.DeleteFunc(s.oldestFirst(events.KindReservation), func(o *Object) bool { return o.Reservation == nil })
	for _, o := range s.policies.reservations {
		s.markObject(o)
	}
	s.SpecVersion++
	s.markQueues()
}
