package jobrules

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/validation"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
)

// NameUserVerb is the right on workloads to say whose work one creates. A MultiKueue manager needs it on its workers.
const NameUserVerb = "name-user"

// Creator is whoever writes an object.
type Creator interface {
	Writer
	// WriterName is the name by which the API server knows the writer.
	WriterName() string
	// WriterIsPod reports whether the writer has the token of this pod.
	WriterIsPod(uid types.UID) bool
	// WriterNamesUsers reports whether the writer has the right NameUserVerb.
	WriterNamesUsers() bool
	// OwnersUser answers as Rules.FindOwnersUser does.
	OwnersUser(obj *metav1.ObjectMeta) (user string, owned bool)
}

// hasUser reports whether an object is queued, or is a part of one that is.
func (r Rules) hasUser(obj *metav1.ObjectMeta) bool {
	return r.queued(obj) || obj.Annotations[api.AncestorAnnotation] != "" || obj.Labels[api.ManagedKey] == "true"
}

// MarkUser returns the patch that gives a job, which has its defaults, its user. A job that is
// not queued is left alone, and gets its user if it joins a queue later.
func (r Rules) MarkUser(job *metav1.ObjectMeta, creator Creator) Patch {
	if !r.hasUser(job) {
		return nil
	}
	owner, _ := r.controller(job)
	leadersWorkers := owner.name() == podgroup.Pod && job.Labels[podgroup.LWSNameLabel] != ""
	return r.markUser(job, leadersWorkers || job.Annotations[api.AncestorAnnotation] != "", creator)
}

// MarkPodUser is MarkUser for a new pod.
func (r Rules) MarkPodUser(pod *corev1.Pod, creator Creator) Patch {
	if !managed(pod) {
		return nil
	}
	return r.markUser(&pod.ObjectMeta, ofSet(pod), creator)
}

// markUser gives a part of queued work its owner's user. Anyone can name an owner, so work
// that is queued by itself has that user only if the owner or its controller creates it.
func (r Rules) markUser(obj *metav1.ObjectMeta, part bool, creator Creator) Patch {
	if kind, ref := r.controller(obj); ref != nil {
		user, owned := creator.OwnersUser(obj)
		if owned && (part || creator.WriterIsPod(ref.UID) || creator.WriterControls(kind)) {
			return SetUser(obj, user)
		}
	}
	return SetUser(obj, r.ownUser(obj, creator))
}

// MarkWorkloadUser is MarkUser for a new Workload. One that Docket makes for a job has the job's user.
func (r Rules) MarkWorkloadUser(workload *metav1.ObjectMeta, creator Creator) Patch {
	if workload.Labels[api.JobUIDLabel] != "" && creator.WriterNamesUsers() {
		return nil
	}
	return SetUser(workload, r.ownUser(workload, creator))
}

// ownUser is the user of work that has no queued owner. A person is always the user, whatever the label says.
func (r Rules) ownUser(obj *metav1.ObjectMeta, creator Creator) string {
	name := creator.WriterName()
	if sent := obj.Annotations[api.UserAnnotation]; sent != "" && fromManager(obj) && creator.WriterNamesUsers() {
		return sent
	}
	if labelled := obj.Labels[r.UserLabel]; labelled != "" && (strings.HasPrefix(name, "system:") || creator.WriterNamesUsers()) {
		return labelled
	}
	return name
}

// SetUser returns the patch that sets an object's user, or with "" removes it.
func SetUser(obj *metav1.ObjectMeta, user string) (p Patch) {
	meta := p.edit("", obj)
	if user == "" {
		meta.unannotate(api.UserAnnotation)
	}
	meta.annotate(api.UserAnnotation, user)
	return p
}

func (r Rules) joinsQueue(job, old *metav1.ObjectMeta) bool { return !r.queued(old) && r.queued(job) }

// KeepUser judges an update of a job, which may also change its spec.
func (r Rules) KeepUser(job, old *metav1.ObjectMeta, specChanged bool, creator Creator) Verdict {
	switch {
	case r.joinsQueue(job, old):
		return Verdict{Patch: r.MarkUser(job, creator)}
	case !r.hasUser(old):
		return Verdict{}
	}
	return RestoreUser(job, old, specChanged)
}

// RestoreUser refuses only an edit of the user by hand. A whole manifest may leave the annotation
// out or, if it was saved from another object, have that one's. The rest of it must still apply.
func RestoreUser(obj, old *metav1.ObjectMeta, specChanged bool) Verdict {
	var v Verdict
	user := old.Annotations[api.UserAnnotation]
	if given := obj.Annotations[api.UserAnnotation]; given != "" && given != user {
		if !specChanged && !appliesUser(obj) {
			return Verdict{Errors: validation.User(obj.Annotations, old.Annotations)}
		}
		v.Warnings = []string{annotationPath(api.UserAnnotation).String() + ": stays as Docket has set it; remove it from the manifest"}
	}
	v.Patch = SetUser(obj, user)
	return v
}

// appliesUser reports whether a manifest that was applied, on the client or the server, has the annotation.
func appliesUser(obj *metav1.ObjectMeta) bool {
	return strings.Contains(obj.Annotations[corev1.LastAppliedConfigAnnotation], api.UserAnnotation) ||
		slices.ContainsFunc(obj.ManagedFields, func(e metav1.ManagedFieldsEntry) bool {
			return e.Operation == metav1.ManagedFieldsOperationApply && e.FieldsV1 != nil &&
				strings.Contains(e.FieldsV1.GetRawString(), api.UserAnnotation)
		})
}

func (r Rules) userErrors(job, old *metav1.ObjectMeta) field.ErrorList {
	if !r.hasUser(old) || r.joinsQueue(job, old) {
		return nil
	}
	return validation.User(job.Annotations, old.Annotations)
}

// FindOwnersUser returns the user of an object's nearest queued owner that has one, and whether it has a queued owner.
// An owner that is older than Docket has no user, and neither has one that cannot be read.
func (r Rules) FindOwnersUser(obj *metav1.ObjectMeta, read OwnerReader) (user string, owned bool, _ error) {
	var below Kind
	for depth := 0; depth < maxDepth && user == ""; depth++ {
		kind, ref := r.controller(obj)
		if ref == nil || (depth > 0 && !kind.makes(below.name())) {
			break
		}
		owner, err := readController(kind, ref, read)
		if err != nil {
			return "", true, err
		} else if owner == nil {
			break
		}
		if kind.Enabled && r.hasUser(owner) && (kind.name() != podgroup.Pod || owner.Labels[api.ManagedKey] == "true") {
			user, owned = owner.Annotations[api.UserAnnotation], true
		}
		obj, below = owner, kind
	}
	return user, owned, nil
}
