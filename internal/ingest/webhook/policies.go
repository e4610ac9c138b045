package webhook

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/decode"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/validation"
)

// validatePolicy tells whoever applies a QueuePolicy or Reservation at once what its status will say of its spec. It refuses
// to spoil a valid one: the slip would lift every limit, and the jobs that then start are not stopped once it is corrected.
func (h *handlers) validatePolicy(req *request) *response {
	faults, limitsWaiting := policyFaults(req.Kind.Kind, req.Object.Raw)
	if len(faults) > 0 && req.OldObject.Raw != nil {
		if before, _ := policyFaults(req.Kind.Kind, req.OldObject.Raw); len(before) == 0 {
			return verdict(req, faults, nil)
		}
	}
	if limitsWaiting {
		h.limiter.expectPolicy()
	}
	var warnings []string
	for _, fault := range faults {
		warnings = append(warnings, fault.Error()+". As it is, the "+req.Kind.Kind+" is not in force")
	}
	if h.rules.Format1 {
		warnings = append(warnings, "kind: has no effect yet; "+api.RaiseFormat)
	}
	return verdict(req, nil, warnings)
}

func policyFaults(kind string, raw []byte) (faults field.ErrorList, limitsWaiting bool) {
	if kind == "Reservation" {
		reservation, fault := decode.JSON[v1alpha1.Reservation](raw)
		if fault != nil {
			return field.ErrorList{fault}, false
		}
		return validation.Reservation(reservation), false
	}
	policy, fault := decode.JSON[v1alpha1.QueuePolicy](raw)
	if fault != nil {
		return field.ErrorList{fault}, false
	}
	return validation.QueuePolicy(policy), policy.Spec.PerUser != nil && policy.Spec.PerUser.Waiting != nil
}
