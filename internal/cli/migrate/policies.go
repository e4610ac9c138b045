package migrate

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/validation"
)

// policyKinds are Docket's own kinds, which Kueue lacks.
var policyKinds = []struct {
	plural string
	decode func([]byte) (runtime.Object, error)
}{
	{"queuepolicies", decodeOwn[v1alpha1.QueuePolicy]},
	{"reservations", decodeOwn[v1alpha1.Reservation]},
}

// policies reports the QueuePolicies and Reservations whose spec keeps them out of force.
func (k *checker) policies(ctx context.Context) error {
	for _, kind := range policyKinds {
		err := k.each(ctx, v1alpha1.GroupVersion.WithResource(kind.plural), "", func(o *object) error {
			raw, err := o.MarshalJSON()
			if err != nil {
				return err
			}
			typed, fault := kind.decode(raw)
			var faults field.ErrorList
			switch typed := typed.(type) {
			case *v1alpha1.QueuePolicy:
				faults = validation.QueuePolicy(typed)
			case *v1alpha1.Reservation:
				faults = validation.Reservation(typed)
			default:
				k.warn(o, fault.Error())
			}
			for _, fault := range faults {
				k.warn(o, fault.Error())
			}
			return nil
		})
		if apierrors.IsForbidden(err) { // a role that was written for Kueue's kinds is enough for the rest
			k.Notes = append(k.Notes, Finding{Kind: "CustomResourceDefinition", Name: kind.plural + "." + v1alpha1.GroupVersion.Group,
				Message: "its objects were not checked, as you may not list them"})
		} else if err != nil {
			return err
		}
	}
	return nil
}

// sayPoliciesLapse names what has no effect without Docket. That is not worth a failure, once all is removed.
func (u *uninstaller) sayPoliciesLapse(ctx context.Context) {
	var names []string
	for _, kind := range policyKinds {
		_ = u.each(ctx, v1alpha1.GroupVersion.WithResource(kind.plural), "", func(o *object) error {
			names = append(names, o.GetKind()+" "+o.GetName())
			return nil
		})
	}
	if names != nil {
		u.say("Only Docket heeds %s. Its default time limits, also on running work, and its reserved quota no longer hold.", some(names))
	}
}
