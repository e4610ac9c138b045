package webhook

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
	"github.com/docket-queue/docket/internal/kube/auth"
)

// userKnownFor can be long, since a user never changes.
const userKnownFor = time.Minute

func (s requestLookups) WriterName() string { return s.writer.Username }

func (s requestLookups) WriterIsPod(uid types.UID) bool {
	return slices.Contains(s.writer.Extra[serviceaccount.PodUIDKey], string(uid))
}

// WriterNamesUsers says no in doubt. The work is then the writer's own.
func (s requestLookups) WriterNamesUsers() bool {
	may, err := s.access.May(s.ctx, s.writerInfo(), auth.Action{
		Verb: jobrules.NameUserVerb, Namespace: s.namespace, APIGroup: api.Group, Resource: workloads.Resource,
	})
	return may && err == nil
}

// OwnersUser remembers a no only briefly, since the owner may yet join a queue. A user is not
// worth a refusal, so an object whose owner cannot be read gets none.
func (s requestLookups) OwnersUser(obj *metav1.ObjectMeta) (user string, owned bool) {
	type answer struct {
		user  string
		owned bool
	}
	ref := metav1.GetControllerOfNoCopy(obj)
	if ref == nil {
		return "", false
	}
	key := controllerKey{s.namespace, ref.Kind, ref.Name, ref.UID}
	if known, found := s.users.Get(key); found {
		return known.(answer).user, known.(answer).owned
	}
	user, owned, err := s.rules.FindOwnersUser(obj, s.readOwner)
	if err == nil && owned {
		s.users.Add(key, answer{user, owned}, userKnownFor)
	} else if err == nil {
		s.users.Add(key, answer{}, coveredFor)
	}
	return user, owned
}

// keepingUser answers an update of a job. The handler sees the job as it is once it has its user.
func keepingUser(req *request, s requestLookups, handler kindHandler) (*response, error) {
	job, old, refusal := decodePair[metav1.PartialObjectMetadata](req)
	if refusal != nil {
		return refusal, nil
	}
	kept := s.rules.KeepUser(&job.ObjectMeta, &old.ObjectMeta, !sameSpec(req), s)
	if len(kept.Patch) == 0 && len(kept.Errors) == 0 {
		return handler.mutate(req, s)
	}
	switch served, err := s.serves(&job.ObjectMeta); {
	case err != nil:
		return nil, err
	case !served:
		return handler.mutate(req, s)
	case len(kept.Errors) > 0:
		return verdict(req, kept.Errors, nil), nil
	}
	req, err := afterPatch(req, kept.Patch)
	if err != nil {
		return nil, err
	}
	answer, err := handler.mutate(req, s)
	if err != nil || !answer.Allowed {
		return answer, err
	}
	var rest jobrules.Patch
	if answer.Patch != nil {
		if err := json.Unmarshal(answer.Patch, &rest); err != nil {
			return nil, err
		}
	}
	both, err := patched(req, append(kept.Patch, rest...), nil, nil)
	both.Warnings = slices.Concat(kept.Warnings, answer.Warnings)
	return both, err
}

// newWorkload gives a Workload its user, and also checks it, so that a creation costs one call. The validating
// webhook sees only those with no user. One with a fault is left to it, since the schema's own refusals come first.
func (h *handlers) newWorkload(ctx context.Context, req *request, obj *mutable, p jobrules.Patch) (*response, error) {
	checked, meta, stored := req, &obj.Metadata, slices.Clone(p)
	if obj.Status != nil { // the API server drops it after this webhook
		stored = append(stored, jobs.Op{Op: "remove", Path: "/status"})
	}
	if len(stored) > 0 {
		var err error
		if checked, err = afterPatch(req, stored); err != nil {
			return nil, err
		}
	}
	found := h.validateWorkload(checked, h.features())
	if !found.Allowed {
		return patched(req, append(p, jobrules.SetUser(meta, "")...), nil, nil)
	}
	p = append(p, h.rules.MarkWorkloadUser(meta, h.around(ctx, req))...)
	if refusal := h.limitWorkload(ctx, req, meta.Annotations[api.UserAnnotation]); refusal != nil {
		return refusal, nil
	}
	answer, err := patched(req, p, nil, nil)
	answer.Warnings = found.Warnings
	return answer, err
}

func restoreWorkloadUser(req *request) (*response, error) {
	workload, old, refusal := decodePair[metav1.PartialObjectMetadata](req)
	if refusal != nil {
		return allowed(), nil
	}
	kept := jobrules.RestoreUser(&workload.ObjectMeta, &old.ObjectMeta, !sameSpec(req))
	answer, err := patched(req, kept.Patch, kept.Errors, nil)
	answer.Warnings = kept.Warnings
	return answer, err
}
