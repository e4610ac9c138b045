package webhook

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/decode"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/validation"
)

// policyWarnings tells whoever applies a QueuePolicy or Reservation at once what its status will say of its spec.
func (h *handlers) policyWarnings(req *request) (warnings []string) {
	var faults field.ErrorList
	if req.Kind.Kind == "QueuePolicy" {
		if policy, fault := decode.JSON[v1alpha1.QueuePolicy](req.Object.Raw); fault != nil {
			faults = append(faults, fault)
		} else {
			faults = validation.QueuePolicy(policy)
			if section := policy.Spec.PerUser; section != nil && section.Waiting != nil {
				h.limiter.expectPolicy()
			}
		}
	} else if reservation, fault := decode.JSON[v1alpha1.Reservation](req.Object.Raw); fault != nil {
		faults = append(faults, fault)
	} else {
		faults = validation.Reservation(reservation)
	}
	for _, fault := range faults {
		warnings = append(warnings, fault.Error()+". As it is, the "+req.Kind.Kind+" is not in force")
	}
	if h.rules.Format1 {
		warnings = append(warnings, "kind: has no effect yet; "+api.RaiseFormat)
	}
	return warnings
}
