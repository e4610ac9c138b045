package webhook

import (
	"encoding/json"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
)

// trustedWriter stands for whoever named a controller that an update leaves as it is.
type trustedWriter struct{}

func (trustedWriter) WriterControls(jobrules.Kind) bool { return true }

func editedBatchJob(req *request, s requestLookups) (*response, error) {
	job, old, refusal := decodePair[batchv1.Job](req)
	if refusal != nil {
		return refusal, nil
	}
	kept, err := s.rules.KeepElasticJob(job, old, s)
	if err != nil {
		return nil, err
	}
	return editedJob(req, s, jobHandler{}, &job.ObjectMeta, jobs.Of(job), jobs.Of(old), jobrules.Verdict{Patch: kept})
}

// editedFramework judges an update as it is once the object has what its start had added.
func editedFramework(req *request, s requestLookups, h frameworkHandler, obj, old *framework.Object) (*response, error) {
	var first jobrules.Verdict
	var err error
	repair := func(p jobrules.Patch, failure error) {
		first.Patch, err = append(first.Patch, p...), failure
		if err == nil && len(p) > 0 {
			req, obj, err = h.repaired(req, p)
		}
	}
	repair(s.rules.KeepStart(obj, old, s))
	if err == nil {
		repair(s.rules.KeepElastic(obj, old, s))
	}
	if err == nil {
		first.Errors, err = s.rules.ValidateCountable(obj, old, s)
	}
	if err != nil {
		return nil, err
	}
	return editedJob(req, s, h, &obj.ObjectMeta, obj, old, first)
}

// repaired returns a request and its object after a patch.
func (h frameworkHandler) repaired(req *request, p jobrules.Patch) (*request, *framework.Object, error) {
	after, err := afterPatch(req, p)
	if err != nil {
		return nil, nil, err
	}
	obj, err := h.kind.Decode(after.Object.Raw)
	return after, obj, err
}

func afterPatch(req *request, p jobrules.Patch) (*request, error) {
	text, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	ops, err := jsonpatch.DecodePatch(text)
	if err != nil {
		return nil, err
	}
	after := *req
	after.Object.Raw, err = ops.Apply(req.Object.Raw)
	return &after, err
}

// editedJob answers an update. meta is the job's own, and first is what has been found so far.
func editedJob(
	req *request, s requestLookups, handler kindHandler, meta *metav1.ObjectMeta, job, old jobs.Job, first jobrules.Verdict,
) (*response, error) {
	served, err := s.serves(meta)
	if !served {
		return allowed(), err
	}
	var writer jobrules.Writer = s
	if ref, had := metav1.GetControllerOfNoCopy(job), metav1.GetControllerOfNoCopy(old); ref != nil && had != nil && ref.UID == had.UID {
		writer = trustedWriter{}
	}
	child := jobrules.Child{Kind: s.rules.Kind(req.Kind.Group, req.Kind.Kind), Meta: meta, Plausible: true}
	disowned, err := s.rules.Disown(child, s, writer)
	if err != nil {
		return nil, err
	}
	guarded, err := s.rules.GuardJob(job, old, s)
	if err != nil {
		return nil, err
	}
	return amended(req, s, handler, first, disowned, guarded, jobrules.GuardDeadline(job, old))
}

func editedPod(req *request, s requestLookups, pod, old *corev1.Pod) (*response, error) {
	guarded, err := jobrules.GuardPod(pod, old, s)
	if err != nil {
		return nil, err
	}
	return amended(req, s, podHandler{}, guarded)
}

// amended validates an update as it was sent, since holding the job back would
// excuse changes that only a suspended job may have.
func amended(req *request, s requestLookups, handler kindHandler, verdicts ...jobrules.Verdict) (*response, error) {
	var all jobrules.Verdict
	for _, v := range verdicts {
		all.Patch, all.Errors = append(all.Patch, v.Patch...), append(all.Errors, v.Errors...)
		all.Warnings = append(all.Warnings, v.Warnings...)
	}
	if len(all.Patch) > 0 {
		answer, err := handler.validate(req, s)
		if err != nil || !answer.Allowed {
			return answer, err
		}
	}
	answer, err := patched(req, all.Patch, all.Errors, nil)
	answer.Warnings = all.Warnings
	return answer, err
}

func validateResize(req *request, s requestLookups) (*response, error) {
	pod, old, refusal := decodePair[corev1.Pod](req)
	if refusal != nil {
		return refusal, nil
	}
	errs, err := s.rules.ValidateResize(pod, old, s, s)
	return verdict(req, errs, nil), err
}

// validateFrameworkScale is called only for a rise.
func validateFrameworkScale(req *request, s requestLookups) (*response, error) {
	for _, kind := range s.rules.Kinds {
		if kind.Described != nil && kind.GVK.Group == req.Resource.Group && kind.Plural == req.Resource.Resource {
			errs, err := s.rules.ValidateScaleUp(kind, req.Name, s)
			return verdict(req, errs, nil), err
		}
	}
	return allowed(), nil
}
