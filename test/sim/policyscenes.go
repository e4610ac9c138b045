package sim

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// Chance alone seldom makes a gap that only some of a bucket fit in, or a Reservation that has to preempt.
// These actions look at the queues first.

// anyAccount returns a queue, and its account of the first resource in some flavor. Both may be nil.
func (w *world) anyAccount(wanted func(*ledger.ClusterQueue, *quota.Account) bool) (*ledger.ClusterQueue, *quota.Account) {
	s := w.log.audit.fold.State
	var found []*quota.Account
	for _, name := range slices.Sorted(maps.Keys(s.ClusterQueues)) {
		for _, flavor := range w.traits.flavors {
			cq := s.ClusterQueues[name]
			if a := cq.Account(quota.FlavorResource{Flavor: flavor, Resource: string(w.traits.resources[0])}); a != nil && wanted(cq, a) {
				found = append(found, a)
			}
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	account := pick(w.timing.clock, found...)
	return ledger.QueueAt(account.Node), account
}

// submitPlain submits a bare Workload of one pod, which can run only in an account's flavor and ends after a tenth of its limit.
func (w *world) submitPlain(namespace string, a *quota.Account, amount int64, priority int32, limit int) {
	wl := &v1beta2.Workload{ObjectMeta: w.newMeta(), Spec: v1beta2.WorkloadSpec{QueueName: a.Node.Name, Priority: &priority}}
	wl.Namespace, wl.Annotations[cluster.Bare] = namespace, "true"
	wl.Labels[api.MaxExecTimeLabel], wl.Annotations[runsFor] = strconv.Itoa(limit), (time.Duration(limit) * time.Second / 10).String()
	declareLimit(wl)
	spec := corev1.PodSpec{
		Containers:   []corev1.Container{{Name: "c", Resources: corev1.ResourceRequirements{Requests: amountOf(a, amount)}}},
		Tolerations:  []corev1.Toleration{{Key: "spot", Operator: corev1.TolerationOpExists}},
		NodeSelector: map[string]string{},
	}
	for _, other := range w.traits.flavors {
		if other != a.Flavor {
			spec.NodeSelector["pool-"+other] = "no"
		}
	}
	wl.Spec.PodSets = []v1beta2.PodSet{{Name: "set0", Count: 1, Template: corev1.PodTemplateSpec{Spec: spec}}}
	w.create(events.KindWorkload, wl)
}

func amountOf(a *quota.Account, amount int64) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceName(a.Resource): *resource.NewQuantity(amount, resource.DecimalSI)}
}

// openGap has quota kept from some time on, for a large job or a Reservation. Then come small jobs that differ only
// in their limits and priorities, of which the first is too long for the gap.
func (w *world) openGap() {
	t := w.timing
	cq, a := w.anyAccount(func(_ *ledger.ClusterQueue, a *quota.Account) bool { return new(quota.View).Free(a).Int64() >= 2 })
	if a == nil {
		return
	}
	namespace := pick(t.clock, namespaces...)
	if t.reservations && cq.Parent != nil {
		w.reserveAll(a, 45*time.Second, false)
	} else {
		w.submitPlain(namespace, a, 1, 3, 60)
		w.pass(time.Second)
		w.submitPlain(namespace, a, a.Capacity.Int64(), 3, 15)
	}
	w.pass(time.Second)
	w.submitPlain(namespace, a, 1, 1, 200)
	w.submitPlain(namespace, a, 1, 0, pick(t.clock, 8, 15))
}

// reserveWhatRuns makes a Reservation that running work is in the way of.
func (w *world) reserveWhatRuns() {
	_, a := w.anyAccount(func(cq *ledger.ClusterQueue, a *quota.Account) bool {
		return cq.Parent != nil && new(quota.View).Used(a).Int64() > 0
	})
	if a != nil {
		w.reserveAll(a, pick[time.Duration](w.timing.clock, 0, 2, 8)*time.Second, !w.timing.oneIn(4))
	}
}

// reserveAll keeps all or nearly all of an account's FlavorResource in its tree, for maintenance or for one of the queues.
func (w *world) reserveAll(a *quota.Account, after time.Duration, preempt bool) {
	t, root := w.timing, a.Node.Root
	start := w.now.Add(after).Truncate(time.Second)
	spec := v1alpha1.ReservationSpec{
		Cohort: root.Name, Flavor: a.Flavor, Preempt: preempt,
		Resources: amountOf(a, max(root.Account(a.FlavorResource).Total().Int64()-pick[int64](t.clock, 0, 0, 1), 1)),
		Start:     metav1.NewTime(start), End: metav1.NewTime(start.Add(pick[time.Duration](t.clock, 15, 40) * time.Second)),
	}
	if other := pick(t.clock, root.Queues...); other != a.Node {
		spec.Cohort, spec.ClusterQueue = "", other.Name
	}
	r := &v1alpha1.Reservation{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("r", t.IntN(4))}, Spec: spec}
	put(w, events.KindReservation, r, func(old *v1alpha1.Reservation) { old.Spec = spec })
}

// repeatJob has a user run one job several times, far below its limit, while the queue is full. So what is learned changes the order.
func (w *world) repeatJob() {
	_, a := w.anyAccount(func(cq *ledger.ClusterQueue, a *quota.Account) bool {
		return cq.Backfills() && new(quota.View).Free(a).Int64() > 0
	})
	if a == nil {
		return
	}
	namespace, free := pick(w.timing.clock, namespaces...), new(quota.View).Free(a).Int64()
	for _, limit := range []int{15, 8, 15, 15, 8, 15} {
		w.submitPlain(namespace, a, free, 0, limit)
	}
}
