package policies

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/validation"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/patch"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

type reservationStatus struct {
	verdict
	phase     string
	shortfall corev1.ResourceList
}

func reservationGeneration(o *ledger.Object, live *v1alpha1.Reservation) (int64, field.ErrorList) {
	if o.Reservation == nil {
		return 0, validation.Reservation(live)
	}
	return o.Reservation.Generation, nil
}

func reservationWrite(env *reconcile.Env, live *cache.Object, s reservationStatus) *apiwrite.Write {
	type status struct { // with no omitempty, so that a merge patch clears the fields
		Conditions []metav1.Condition                         `json:"conditions"`
		Phase      string                                     `json:"phase"`
		Shortfall  map[corev1.ResourceName]*resource.Quantity `json:"shortfall"`
	}
	before := &live.Object.(*v1alpha1.Reservation).Status
	// A merge patch removes an entry only by a null.
	entries := func(shortfall corev1.ResourceList) map[corev1.ResourceName]*resource.Quantity {
		if len(shortfall) == 0 {
			return nil
		}
		all := map[corev1.ResourceName]*resource.Quantity{}
		for name := range before.Shortfall {
			all[name] = nil
		}
		for name, amount := range shortfall {
			all[name] = &amount
		}
		return all
	}
	of := func(l observe.Seen) *status {
		have := &l.Object.(*v1alpha1.Reservation).Status
		return &status{have.Conditions, have.Phase, entries(have.Shortfall)}
	}
	conditions := env.WithActiveCondition(before.Conditions, live.Object.GetGeneration(), s.active, s.reason, s.message)
	return patch.StatusIfChanged(live, &status{conditions, s.phase, entries(s.shortfall)}, of)
}

func reservationStatusOf(s *ledger.State, o *ledger.Object) reservationStatus {
	r := s.Reservation(o.UID)
	status := reservationStatus{verdict: verdict{reason: string(r.Phase), message: explain.Reservation(s, r)}}
	switch {
	case r.InForce():
		status.active, status.reason, status.phase = true, inForce, string(r.Phase)
	case r.Phase == ledger.ReservationEnded:
		status.phase = string(r.Phase)
	case r.Phase == ledger.ReservationNotCovered && s.Flavor(r.Spec.Flavor) == nil:
		status.reason, status.message = notFound, "ResourceFlavor "+r.Spec.Flavor+" does not exist; create it, or name another"
	}
	status.shortfall = corev1.ResourceList{}
	for _, q := range s.Shortfall(r) {
		status.shortfall[corev1.ResourceName(q.Resource)] = explain.Quantity(q.Resource, quota.AmountOf(q.Value))
	}
	return status
}
