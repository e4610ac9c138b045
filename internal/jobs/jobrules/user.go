package jobrules

import (
	"cmp"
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
	user, owned := creator.OwnersUser(job)
	if !owned {
		user = r.ownUser(job, creator)
	}
	return SetUser(job, user)
}

// MarkPodUser is MarkUser for a new pod. Anyone can name an owner, so a pod that is queued by itself
// has its owner's user only if that owner or its controller creates it. A set's pods go by the set anyway.
func (r Rules) MarkPodUser(pod *corev1.Pod, creator Creator) Patch {
	if !managed(pod) {
		return nil
	}
	kind, ref := r.controller(&pod.ObjectMeta)
	if ref != nil && !ofSet(pod) && !creator.WriterIsPod(ref.UID) && !creator.WriterControls(kind) {
		return SetUser(&pod.ObjectMeta, r.ownUser(&pod.ObjectMeta, creator))
	}
	return r.MarkUser(&pod.ObjectMeta, creator)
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

// KeepUser judges an update of a job. A user that is merely missing is put back, since tools that write whole manifests leave it out.
func (r Rules) KeepUser(job, old *metav1.ObjectMeta, creator Creator) Verdict {
	if !r.hasUser(old) && r.queued(job) {
		return Verdict{Patch: r.MarkUser(job, creator)}
	}
	if !r.hasUser(old) {
		return Verdict{}
	}
	user := cmp.Or(job.Annotations[api.UserAnnotation], old.Annotations[api.UserAnnotation])
	if user != old.Annotations[api.UserAnnotation] {
		return Verdict{Errors: r.userErrors(job, old)}
	}
	return Verdict{Patch: SetUser(job, user)}
}

func (r Rules) userErrors(job, old *metav1.ObjectMeta) field.ErrorList {
	if !r.hasUser(old) {
		return nil
	}
	return validation.User(job.Annotations, old.Annotations)
}

// FindOwnersUser returns the user of an object's topmost queued owner, and whether it has such an owner.
// An owner that is older than Docket has no user, and neither has one that cannot be read.
func (r Rules) FindOwnersUser(obj *metav1.ObjectMeta, read OwnerReader) (user string, owned bool, _ error) {
	for range maxDepth {
		kind, ref := r.controller(obj)
		if ref == nil {
			break
		}
		owner, err := readController(kind, ref, read)
		if err != nil {
			return user, true, err
		} else if owner == nil {
			break
		}
		if kind.Enabled && r.hasUser(owner) && (kind.name() != podgroup.Pod || owner.Labels[api.ManagedKey] == "true") {
			user, owned = owner.Annotations[api.UserAnnotation], true
		}
		obj = owner
	}
	return user, owned, nil
}
