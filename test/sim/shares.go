package sim

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/test/sim/cluster"
	"github.com/docket-queue/docket/test/sim/reference"
)

// checkShares wants no claim at rest that a waiting Workload has a better right to, by its share.
func (w *world) checkShares(s *ledger.State) {
	if s.Config.FairSharing == nil || s.Blocked() || w.racked {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(s.Workloads)) {
		claimant := s.Workloads[id]
		if claimant.QuotaClaim() == nil {
			continue
		}
		m := modelOf(s, true)
		claim := m.works[id]
		if m.holdBack(claim.Queue) || !m.timeless(claim.Queue.Root()) {
			continue
		}
		for _, queue := range claim.Queue.Root().Queues() {
			// With several flavors, the search may settle for another than the claim's.
			if queue == claim.Queue || queue.Spec.Strict || len(w.traits.flavors) > 1 {
				continue
			}
			for _, work := range queue.Waiting {
				if !work.Unborn && !work.Gated && !work.Looping && !work.Scavenges && couldPreemptVictims(s, work, claimant) &&
					m.fairerInPlaceOf(work, claim) {
					w.fail("%s keeps its claim, though %s has the lower share", claimant.Name, s.Workloads[work.ID].Name)
				}
			}
		}
	}
}

func couldPreemptVictims(s *ledger.State, work *reference.Work, claimant *ledger.Workload) bool {
	policy, victims := work.Queue.Spec.Preemption.Reclaim, slices.Collect(s.Awaited(claimant))
	protected := func(v *ledger.Workload) bool {
		return policy != events.AnyPriority && priorityOf(s, v) >= work.Priority
	}
	return policy != "" && len(victims) > 0 && !slices.ContainsFunc(victims, protected)
}

// fairerInPlaceOf reports whether a waiting Workload needs only a holder's quota, and would even the shares with it.
func (m *model) fairerInPlaceOf(work, holder *reference.Work) bool {
	holder.Remove()
	plan := m.Try(work, false)
	holder.Add()
	return plan != nil && m.Try(work, false) == nil && reference.Fairer(work.Queue, plan.Request, holder)
}

// RunBurst simulates weighted teams that submit urgent work at once, in some order, while
// the work that fills their cohort tree is slow to stop. All Workloads are of one size, so
// the shares at rest must be as even as they can be.
func RunBurst(seed uint64, trace io.Writer) Result {
	w := newWorld(seed, trace)
	return w.attempt(func() {
		capacity := 6 + w.IntN(10)
		w.provideTeams(capacity)
		w.startServices()
		incumbents := 1 + w.IntN(w.traits.queues)
		for range capacity {
			w.submitUnit(fmt.Sprint("q", w.IntN(incumbents)), 0)
		}
		w.pass(quiet)
		for range 2 * capacity {
			w.submitUnit(w.queueName(), 1+w.Int32N(2))
			w.pass(w.upTo(time.Second))
		}
		w.checkBurst()
	})
}

func (w *world) provideTeams(capacity int) {
	w.traits = traits{queues: 2 + w.IntN(4), cohorts: 1 + w.IntN(4), flavors: []string{"a"}, resources: []corev1.ResourceName{gpu}}
	c := config.Default("kueue-system")
	both := []config.PreemptionStrategy{config.LessThanOrEqualToFinalShare, config.LessThanInitialShare}
	c.FairSharing = &config.FairSharing{PreemptionStrategies: pick(w.clock, both, both[1:])}
	w.config = observe.Config(c)
	quota := func(nominal int) []v1beta2.ResourceGroup {
		resources := []v1beta2.ResourceQuota{{Name: gpu, NominalQuota: *resource.NewQuantity(int64(nominal), resource.DecimalSI)}}
		return []v1beta2.ResourceGroup{
			{CoveredResources: w.traits.resources, Flavors: []v1beta2.FlavorQuotas{{Name: "a", Resources: resources}}},
		}
	}
	weight := func() *v1beta2.FairSharing {
		return &v1beta2.FairSharing{Weight: new(resource.MustParse(pick(w.clock, "0.5", "1", "1", "2", "3")))}
	}
	w.create(events.KindNamespace, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespaces[0]}})
	for i := range w.traits.cohorts {
		spec := v1beta2.CohortSpec{ResourceGroups: quota(capacity)}
		if i > 0 {
			spec = v1beta2.CohortSpec{ParentName: fmt.Sprint("c", w.IntN(i)), FairSharing: weight()}
		}
		w.create(events.KindCohort, &v1beta2.Cohort{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("c", i)}, Spec: spec})
	}
	for i := range w.traits.queues {
		spec := v1beta2.ClusterQueueSpec{
			CohortName: fmt.Sprint("c", w.IntN(w.traits.cohorts)), FairSharing: weight(), ResourceGroups: quota(0),
			NamespaceSelector: &metav1.LabelSelector{},
			Preemption:        &v1beta2.ClusterQueuePreemption{WithinClusterQueue: "Never", ReclaimWithinCohort: "LowerPriority"},
		}
		w.create(events.KindClusterQueue, &v1beta2.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("q", i)}, Spec: spec})
	}
	w.provide()
}

func (w *world) submitUnit(queue string, priority int32) {
	wl := &v1beta2.Workload{ObjectMeta: w.newMeta(), Spec: v1beta2.WorkloadSpec{QueueName: queue, Priority: &priority}}
	wl.Namespace = namespaces[0]
	wl.Annotations[cluster.Bare] = "true"
	wl.Annotations[cluster.SlowToStop] = "2m"
	wl.Spec.PodSets = []v1beta2.PodSet{{Name: "main", Count: 1}}
	wl.Spec.PodSets[0].Template.Spec.Containers = []corev1.Container{
		{Name: "c", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{gpu: resource.MustParse("1")}}},
	}
	w.create(events.KindWorkload, wl)
}

// checkBurst wants even shares once the victims have stopped, and no team to have lost
// running work only to be given quota again.
func (w *world) checkBurst() {
	w.pass(3 * time.Minute)
	w.settle()
	w.checkIdle()
	s := w.log.audit.fold.State
	m := modelOf(s, false)
	// LessThanOrEqualToFinalShare may pass over the highest share, and take from a team that then takes from that.
	takesFromHighest := !slices.Contains(m.Config.FairSharing.Strategies, events.AtMostFinalShare)
	for _, name := range slices.Sorted(maps.Keys(m.queues)) {
		queue := m.queues[name]
		urgent := func(work *reference.Work) bool { return work.Priority > 0 }
		evicted := func(work *reference.Work) bool { return s.Workloads[work.ID].Evictions() != nil }
		if takesFromHighest && slices.ContainsFunc(queue.Waiting, evicted) && slices.ContainsFunc(queue.Holders, urgent) {
			w.fail("%s has lost running work, and got other work admitted in its place", name)
		}
		i := slices.IndexFunc(queue.Waiting, urgent)
		for _, other := range queue.Root().Queues() {
			if i >= 0 && other != queue && len(other.Holders) > 0 && m.fairerInPlaceOf(queue.Waiting[i], other.Holders[0]) {
				w.fail("%s waits with %d GPUs, unfairly beside the %d of %s", name, len(queue.Holders), len(other.Holders), other.Name)
			}
		}
	}
}
