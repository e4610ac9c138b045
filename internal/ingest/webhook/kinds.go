package webhook

import (
	"context"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/decode"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
)

// A kindHandler hands the requests for one kind of work to its rules.
type kindHandler interface {
	mutate(*request, requestLookups) (*response, error)
	validate(*request, requestLookups) (*response, error)
}

// handlerFor returns nil unless Docket queues the request's kind.
func (h *handlers) handlerFor(req *request) kindHandler {
	kind := h.rules.Kind(req.Kind.Group, req.Kind.Kind)
	if !kind.Enabled {
		return nil
	}
	if kind.Described != nil {
		return frameworkHandler{kind.Described}
	}
	switch kind.Framework {
	case jobrules.JobFramework:
		return jobHandler{}
	case api.PodFramework:
		return podHandler{}
	case api.DeploymentFramework, api.StatefulSetFramework, api.LeaderWorkerSetFramework:
		return serverHandler(kind.Framework)
	}
	return nil
}

// decodePair returns a nil old on create.
func decodePair[T any](req *request) (obj, old *T, refusal *response) {
	obj = new(T)
	err := kubejson.Unmarshal(req.Object.Raw, obj)
	if err == nil && req.OldObject.Raw != nil {
		err = kubejson.Unmarshal(req.OldObject.Raw, &old)
	}
	if err != nil {
		return nil, nil, verdict(req, field.ErrorList{decode.Unreadable(err)}, nil)
	}
	return obj, old, nil
}

type jobHandler struct{}

func (jobHandler) mutate(req *request, s requestLookups) (*response, error) {
	if req.OldObject.Raw != nil {
		return editedBatchJob(req, s)
	}
	job, _, refusal := decodePair[jobrules.Job](req)
	if refusal != nil {
		return refusal, nil
	}
	plausible := job.Spec.Suspend || job.Spec.Template.Metadata.Labels[api.PodSetLabel] != ""
	return s.disowning(req, &job.Metadata, plausible, func(first jobrules.Patch) (*response, error) {
		p, err := s.rules.DefaultJob(job, s)
		p = append(p, s.rules.MarkUser(&job.Metadata, s)...)
		return s.created(req, s.rules.JobArrival(job, s), append(first, p...), nil, err)
	})
}

func (jobHandler) validate(req *request, s requestLookups) (*response, error) {
	job, old, refusal := decodePair[jobrules.Job](req)
	if refusal != nil {
		return refusal, nil
	}
	errs, err := s.rules.ValidateJob(job, old, s)
	return verdict(req, errs, s.rules.JobWarnings(job, old)), err
}

type podHandler struct{}

func (podHandler) mutate(req *request, s requestLookups) (*response, error) {
	pod, old, refusal := decodePair[corev1.Pod](req)
	if refusal != nil {
		return refusal, nil
	}
	if old != nil {
		return editedPod(req, s, pod, old)
	}
	p, errs, err := s.rules.DefaultPod(pod, podLookups{s})
	p = slices.Concat(p, s.rules.MarkDeployment(pod, s.readOwner), s.rules.MarkPodUser(pod, s))
	return s.created(req, s.rules.PodArrival(pod, s), p, errs, err)
}

func (podHandler) validate(req *request, s requestLookups) (*response, error) {
	pod, old, refusal := decodePair[corev1.Pod](req)
	if refusal != nil {
		return refusal, nil
	}
	if old == nil && pod.Labels[api.ManagedKey] == "" {
		errs, err := s.rules.ValidateUngated(pod, podLookups{s})
		return verdict(req, errs, nil), err
	}
	errs, err := s.rules.ValidatePod(pod, old, s)
	return verdict(req, errs, s.rules.PodWarnings(pod, old)), err
}

// strip also sees the namespaces that are not managed.
func strip(_ context.Context, req *request) (*response, error) {
	pod, old, refusal := decodePair[corev1.Pod](req)
	if refusal != nil || old != nil {
		return allowed(), nil
	}
	return patched(req, jobrules.StripPod(pod), nil, nil)
}

// drain sees the pods of groups and sets that are not gated, whatever the configuration says of them.
func (h *handlers) drain(ctx context.Context, req *request) (*response, error) {
	pod, old, refusal := decodePair[corev1.Pod](req)
	if refusal != nil || old != nil {
		return allowed(), nil
	}
	s := h.around(ctx, req)
	p, err := h.rules.DefaultDrainingPod(pod, s)
	return patched(req, append(p, h.rules.MarkPodUser(pod, s)...), nil, err)
}

// A serverHandler is the name of a serving framework.
type serverHandler string

// decode has an answer if the object cannot be read. A repair is judged like a new object.
func (h serverHandler) decode(req *request, s requestLookups) (obj, old *jobrules.Server, answer *response) {
	obj, fault := jobrules.DecodeServer(string(h), req.Object.Raw)
	if fault != nil {
		return nil, nil, unreadable(req, s, fault)
	}
	if req.OldObject.Raw != nil {
		old, _ = jobrules.DecodeServer(string(h), req.OldObject.Raw)
	}
	return obj, old, nil
}

// unreadable refuses only work that would be queued.
func unreadable(req *request, s requestLookups, fault *field.Error) *response {
	obj, _, refusal := decodePair[metav1.PartialObjectMetadata](req)
	if refusal != nil {
		return refusal
	}
	if d, err := s.rules.Default(jobrules.Meta{ObjectMeta: &obj.ObjectMeta}, s); err == nil && !d.Suspend {
		return allowed()
	}
	return verdict(req, field.ErrorList{fault}, nil)
}

func (h serverHandler) mutate(req *request, s requestLookups) (*response, error) {
	obj, old, answer := h.decode(req, s)
	if answer != nil {
		return answer, nil
	}
	if req.Operation != admissionv1.Create {
		p, errs, err := s.rules.DefaultServer(obj, old, s)
		return patched(req, p, errs, err)
	}
	return s.disowning(req, obj.Metadata(), true, func(first jobrules.Patch) (*response, error) {
		p, errs, err := s.rules.DefaultServer(obj, old, s)
		p = append(p, s.rules.MarkUser(obj.Metadata(), s)...)
		return s.created(req, s.rules.ServerArrival(obj, s), append(first, p...), errs, err)
	})
}

func (h serverHandler) validate(req *request, s requestLookups) (*response, error) {
	obj, old, answer := h.decode(req, s)
	if answer != nil {
		return answer, nil
	}
	errs, err := s.rules.ValidateServer(obj, old, s)
	return verdict(req, errs, s.rules.ServerWarnings(obj, old)), err
}

type frameworkHandler struct{ kind *framework.Kind }

func (h frameworkHandler) decode(req *request) (obj, old *framework.Object, refusal *response) {
	obj, err := h.kind.Decode(req.Object.Raw)
	if err == nil && req.OldObject.Raw != nil {
		old, err = h.kind.Decode(req.OldObject.Raw)
	}
	if err != nil {
		return nil, nil, verdict(req, field.ErrorList{decode.Unreadable(err)}, nil)
	}
	return obj, old, nil
}

func (h frameworkHandler) mutate(req *request, s requestLookups) (*response, error) {
	obj, old, refusal := h.decode(req)
	if refusal != nil {
		return refusal, nil
	}
	if old != nil {
		return editedFramework(req, s, h, obj, old)
	}
	return s.disowning(req, &obj.ObjectMeta, true, func(first jobrules.Patch) (*response, error) {
		p, err := s.rules.DefaultFramework(obj, s)
		p = append(p, s.rules.MarkUser(&obj.ObjectMeta, s)...)
		return s.created(req, s.rules.FrameworkArrival(obj, s), append(first, p...), nil, err)
	})
}

func (h frameworkHandler) validate(req *request, s requestLookups) (*response, error) {
	obj, old, refusal := h.decode(req)
	if refusal != nil {
		return refusal, nil
	}
	errs, warnings, err := s.rules.ValidateFramework(obj, old, s)
	return verdict(req, errs, warnings), err
}

// validateScale reads the StatefulSet, since a Scale has nothing to tell a queued one by.
func validateScale(req *request, s requestLookups) (*response, error) {
	scale, _, refusal := decodePair[autoscalingv1.Scale](req)
	if refusal != nil {
		return refusal, nil
	}
	set, err := s.core.AppsV1().StatefulSets(req.Namespace).Get(s.ctx, req.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return allowed(), nil
	} else if err != nil {
		return nil, err
	}
	return verdict(req, s.rules.ValidateScale(set, scale.Spec.Replicas), nil), nil
}
