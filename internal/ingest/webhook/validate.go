package webhook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/decode"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/api/validation"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
)

// validators has an entry for each kind of Docket's that has rules or warnings.
var validators = map[string]func(*request, validation.Features) *response{
	"ClusterQueue":      validator(validation.ClusterQueue),
	"Cohort":            validator(validation.CohortUpdate),
	"ResourceFlavor":    validator(validation.ResourceFlavorUpdate),
	"Workload":          validator(validation.Workload),
	"LocalQueue":        validator(noRules[v1beta2.LocalQueue]),
	"AdmissionCheck":    validator(noRules[v1beta2.AdmissionCheck]),
	"MultiKueueConfig":  validator(noRules[v1beta2.MultiKueueConfig]),
	"MultiKueueCluster": validator(noRules[v1beta2.MultiKueueCluster]),
}

func noRules[T any](_, _ *T) field.ErrorList { return nil }

func (h *handlers) validate(ctx context.Context, req *request) (*response, error) {
	asChild, err := validateOtherChild(req, h.around(ctx, req))
	if err != nil || !asChild.Allowed {
		return asChild, err
	}
	_, queuesSets := h.rules.Integration(api.StatefulSetFramework)
	if req.SubResource == "scale" && req.Resource.Resource == "statefulsets" && queuesSets {
		return validateScale(req, h.around(ctx, req))
	}
	if req.SubResource == "scale" {
		return validateFrameworkScale(req, h.around(ctx, req))
	}
	if req.SubResource == "resize" {
		return validateResize(req, h.around(ctx, req))
	}
	if handler := h.handlerFor(req); handler != nil {
		return handler.validate(req, h.around(ctx, req))
	}
	if check, ok := validators[req.Kind.Kind]; ok && req.Kind.Group == api.Group {
		if req.Kind.Kind == "ClusterQueue" && h.config.Gate("RejectUpdatesToCQWithInvalidOnFlavors") {
			check = validator(validation.StrictClusterQueue)
		}
		if req.Kind.Kind == "Workload" {
			check = h.validateWorkload
		}
		answer := check(req, h.features())
		if answer.Allowed && req.Kind.Kind == "Workload" && req.Operation == admissionv1.Create {
			answer = cmp.Or(h.limitWorkload(ctx, req, ""), answer)
		}
		if answer.Allowed && req.SubResource == "" {
			answer.Warnings = append(answer.Warnings, h.advise(ctx, req)...)
		}
		return answer, nil
	}
	if req.Kind.Group == v1alpha1.GroupVersion.Group {
		return h.validatePolicy(req), nil
	}
	if warning := api.AlphaKindWarning(req.Kind.Group, req.Kind.Kind); warning != "" {
		return verdict(req, nil, []string{"kind: " + warning}), nil
	}
	return allowed(), nil
}

func (h *handlers) features() validation.Features {
	return validation.FeaturesOf(func(gate string) bool { return h.config.Gate(gate) && !h.rules.Format1 })
}

// validateWorkload applies the feature gates, and warns of a new boost that has no effect.
func (h *handlers) validateWorkload(req *request, on validation.Features) *response {
	answer := validator(h.rules.Workloads.Validate)(req, on)
	if !answer.Allowed || req.SubResource != "" || !bytes.Contains(req.Object.Raw, []byte(api.PriorityBoostAnnotation)) {
		return answer
	}
	const key = api.PriorityBoostAnnotation
	obj, old, refusal := decodePair[metav1.PartialObjectMetadata](req)
	if refusal == nil && (old == nil || old.Annotations[key] != obj.Annotations[key]) {
		answer.Warnings = append(answer.Warnings, h.rules.Workloads.BoostWarnings(obj.Annotations, h.rules.Format1)...)
	}
	return answer
}

func (h *handlers) limitWorkload(ctx context.Context, req *request, user string) *response {
	if _, full := h.limiter.arrive(); !full && !h.limiter.limitsUsers() { // spares the decoding
		return nil
	}
	workload, _, refusal := decodePair[mutable](req)
	if refusal != nil {
		return refusal
	}
	s := h.around(ctx, req)
	return h.limiter.refusal(req, s, jobrules.WorkloadArrival(&workload.Metadata, workload.Spec.QueueName, user, s))
}

func validator[T any, P interface {
	*T
	runtime.Object
}](rules func(obj, old *T) field.ErrorList) func(*request, validation.Features) *response {
	return func(req *request, on validation.Features) *response {
		obj, fault := decode.JSON[T](req.Object.Raw)
		if fault != nil {
			return verdict(req, newDecodeFault[T](req, fault), nil)
		}
		var old *T
		if req.OldObject.Raw != nil {
			old, _ = decode.JSON[T](req.OldObject.Raw) // a repair is judged like a new object
		}
		var warnings []string
		if req.SubResource == "" {
			warnings = validation.Unhonoured(P(obj), on)
		}
		if len(warnings) > 0 && old != nil && sameSpec(req) {
			known := validation.Unhonoured(P(old), on)
			warnings = slices.DeleteFunc(warnings, func(w string) bool { return slices.Contains(known, w) })
		}
		return verdict(req, rules(obj, old), warnings)
	}
}

// sections splits an object into metadata, spec and status. The API server
// sorts keys, so equal sections are equal bytes.
func sections(raw []byte) map[string]json.RawMessage {
	var parts map[string]json.RawMessage
	_ = json.Unmarshal(raw, &parts) // what is no object has no sections
	return parts
}

func sameSpec(req *request) bool {
	return bytes.Equal(sections(req.Object.Raw)["spec"], sections(req.OldObject.Raw)["spec"])
}

// newDecodeFault forgives a fault in a section that an update leaves alone. An
// object that got in unchecked must still take a status and lose its finalizers.
func newDecodeFault[T any](req *request, fault *field.Error) field.ErrorList {
	changed, old := sections(req.Object.Raw), sections(req.OldObject.Raw)
	if changed == nil || old == nil {
		return field.ErrorList{fault}
	}
	for name, part := range changed {
		if bytes.Equal(part, old[name]) {
			delete(changed, name)
		}
	}
	raw, _ := json.Marshal(changed) // it was JSON a moment ago
	if _, fault := decode.JSON[T](raw); fault != nil {
		return field.ErrorList{fault}
	}
	return nil
}
