package webhook

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
)

// mutable holds what the mutations read of one of Docket's kinds.
type mutable struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		QueueName string `json:"queueName"`
		PodSets   []struct {
			MinCount json.RawMessage `json:"minCount"`
		} `json:"podSets"`
	} `json:"spec"`
	Status *struct{} `json:"status"`
}

func (h *handlers) mutate(ctx context.Context, req *request) (*response, error) {
	if handler := h.handlerFor(req); handler != nil {
		if req.OldObject.Raw != nil {
			return keepingUser(req, h.around(ctx, req), handler)
		}
		return handler.mutate(req, h.around(ctx, req))
	}
	if req.Kind.Group == api.Group && req.Kind.Kind == "Workload" && req.OldObject.Raw != nil {
		return restoreWorkloadUser(req)
	}
	if req.Operation != admissionv1.Create || req.Kind.Group != api.Group {
		return allowed(), nil
	}
	obj, _, refusal := decodePair[mutable](req)
	if refusal != nil {
		return refusal, nil
	}
	var p jobrules.Patch
	switch req.Kind.Kind {
	case "ClusterQueue", "ResourceFlavor":
		p = protect(&obj.Metadata)
	case "Workload":
		if !h.config.Gate("PartialAdmission") {
			p = dropMinCounts(obj)
		}
		return h.newWorkload(ctx, req, obj, p)
	}
	return patched(req, p, nil, nil)
}

// patched answers with a patch, unless there are errors of either sort.
func patched(req *request, p jobrules.Patch, errs field.ErrorList, err error) (*response, error) {
	answer := verdict(req, errs, nil)
	if err == nil && answer.Allowed && len(p) > 0 {
		answer.PatchType = new(admissionv1.PatchTypeJSONPatch)
		answer.Patch, err = json.Marshal(p)
	}
	return answer, err
}

// created is patched for a new object, which the limit may refuse.
func (s requestLookups) created(req *request, a jobrules.Arrival, p jobrules.Patch, errs field.ErrorList, err error) (*response, error) {
	if err == nil && len(errs) == 0 {
		if refusal := s.limiter.refusal(req, s, a); refusal != nil {
			return refusal, nil
		}
	}
	return patched(req, p, errs, err)
}

func protect(meta *metav1.ObjectMeta) jobrules.Patch {
	if slices.Contains(meta.Finalizers, api.InUseFinalizer) {
		return nil
	}
	return jobrules.Patch{{Op: "add", Path: "/metadata/finalizers", Value: append(meta.Finalizers, api.InUseFinalizer)}}
}

func dropMinCounts(workload *mutable) (p jobrules.Patch) {
	for i, set := range workload.Spec.PodSets {
		if set.MinCount != nil {
			p = append(p, jobs.Op{Op: "remove", Path: fmt.Sprintf("/spec/podSets/%d/minCount", i)})
		}
	}
	return p
}
