package sim

import (
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/test/sim/reference"
)

// capsChance makes the choices about caps on users. It is nil in two of three seeds.
func capsChance(seed uint64) *clock {
	if seed%3 != 0 {
		return nil
	}
	return &clock{Rand: rand.New(rand.NewPCG(seed, 277))}
}

// perUser returns a section, or with a chance of one in n nil.
func (w *world) perUser(n int) *v1alpha1.PerUser {
	caps := w.timing.caps
	if caps == nil || caps.oneIn(n) {
		return nil
	}
	section := &v1alpha1.PerUser{Resources: corev1.ResourceList{}}
	for i, name := range w.traits.resources {
		if i == 0 || caps.oneIn(3) {
			section.Resources[name] = *resource.NewQuantity(pick[int64](caps, 2, 3, 4, 4, 6, 8), resource.DecimalSI)
		}
	}
	return section
}

// userOf tells the user by the facts. Work without one goes by its namespace.
func userOf(w *ledger.Workload) string {
	user := w.Spec.User
	if job := w.Principal().Job; job != nil && job.Job.Spec != nil && (w.Generated || user == "") {
		user = job.Job.Spec.User
	}
	if user == "" {
		return "of " + w.Namespace
	}
	return user
}

// takenByUser lists what counts against the cap for a Workload in a queue: its user's quota, other claims and senior bookings.
func (m *model) takenByUser(s *ledger.State, w *ledger.Workload, queue string) (taken []reference.Amounts) {
	for id, other := range s.Workloads {
		var admission *events.Admission
		switch {
		case userOf(other) != userOf(w):
		case other.Admission() != nil && !other.Freed():
			admission = other.Admission()
		case other == w:
		case other.QuotaClaim() != nil:
			admission = &other.QuotaClaim().Admission
		case m.works[id].Booking != nil && m.works[id].Binds(m.works[w.ID]):
			admission = &other.Booking().Admission
		}
		if admission != nil && admission.ClusterQueue == queue {
			taken = append(taken, usageOf(m.works[id], admission))
		}
	}
	return taken
}

// addCaps comes once the model has all Workloads. One that is over the cap even with its fewest pods leaves the line.
func (m *model) addCaps(s *ledger.State) {
	for id, work := range m.works {
		if work.Queue == nil || m.Caps(work.Queue) == nil {
			continue
		}
		work.Room = map[string]int64{}
		taken := m.takenByUser(s, s.Workloads[id], work.Queue.Name)
		for _, limit := range m.Caps(work.Queue) {
			work.Room[limit.Resource] = limit.Value
			for _, amounts := range taken {
				work.Room[limit.Resource] -= amounts.Of(limit.Resource)
			}
		}
		if work.Replaces == nil && work.OverCap(leastRequest(work)) {
			work.Queue.Waiting = slices.DeleteFunc(work.Queue.Waiting, func(other *reference.Work) bool { return other == work })
		}
	}
}

// leastRequest is in no flavor. It is nil if the queue does not cover all of it.
func leastRequest(work *reference.Work) reference.Amounts {
	least := reference.Amounts{}
	for i, count := range fewestPods(work.PodSets) {
		for name, amount := range reference.Requests(work.PodSets[i], count) {
			covers := func(g events.ResourceGroup) bool { return slices.Contains(g.Resources, name) }
			if amount > 0 && !slices.ContainsFunc(work.Queue.Groups, covers) {
				return nil
			}
			least[reference.Pair{Resource: name}] += amount
		}
	}
	return least
}

// checkCap wants no admission, claim, booking or growth to take a user past a cap.
func (a *audit) checkCap(w *ledger.Workload, d *events.Decision) {
	s := a.fold.State
	if a.timing == nil || a.timing.caps == nil {
		return
	}
	admission := d.Reserve
	switch {
	case d.Wait != nil && (d.Wait.Cause == events.WaitUserAtCap || d.Wait.Cause == events.WaitOverUserCap):
		a.seen["wait for the cap on a user"]++
	case d.Preempt != nil:
		admission = &d.Preempt.Admission
	case d.Book != nil:
		admission = &d.Book.Admission
	case d.Grow != nil && !d.Grow.LargerPods:
		admission = &d.Grow.Admission
	}
	if admission == nil {
		return
	}
	m := modelOf(s, false)
	work := m.works[w.ID]
	request := usageOf(work, admission)
	if d.Grow != nil {
		request = addedByGrowth(work, d.Grow)
	}
	if work.OverCap(request) {
		a.fail("%s gets %v, though the cap leaves its user only %v", w.Name, request, work.Room)
	}
}

func addedByGrowth(work *reference.Work, d *events.Grow) reference.Amounts {
	grown := &reference.Work{PodSets: slices.Clone(work.PodSets)}
	for i := range grown.PodSets {
		grown.PodSets[i].Count = d.Admission.PodSets[i].Count
		if i < len(d.Counts) {
			grown.PodSets[i].Count = d.Counts[i]
		}
		if i < len(d.Reclaimable) {
			grown.PodSets[i].Count -= d.Reclaimable[i]
		}
	}
	added := usageOf(grown, &d.Admission)
	for p := range added {
		added[p] -= work.Usage[p]
	}
	return added
}

// growthWaitsForCap reports whether the pods that a job is to get are more than the cap leaves its user.
func growthWaitsForCap(s *ledger.State, w *ledger.Workload) bool {
	work, added := modelOf(s, false).works[w.ID], reference.Amounts{}
	for i, podSet := range work.PodSets {
		for name, amount := range reference.Requests(podSet, w.Job.Job.Growth.Needed[i]) {
			added[reference.Pair{Resource: name}] += amount
		}
	}
	for p := range added {
		added[p] -= work.Usage.Of(p.Resource)
	}
	return work.OverCap(added)
}
