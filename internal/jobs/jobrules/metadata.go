// Package jobrules defaults and validates jobs as they are written.
//
// Meta holds the rules for labels and annotations that every kind of job
// shares. Jobs, pods, the serving kinds and the frameworks each add their own.
// The package does no I/O: it asks a Cluster, and only when the answer matters.
//
// An update is judged by what it changes. A value that is already invalid
// passes while it is left alone, or its job could never be stopped or cleaned up.
package jobrules

import (
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilvalidation "k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/validation"
)

// The keys that a rule or a warning reads. The API server skips the webhook
// for writes that touch none of them, so a new rule must add its key here.
var (
	CheckedLabels      = []string{api.QueueLabel, api.PriorityClassLabel, api.MaxExecTimeLabel, api.PrebuiltWorkloadKey}
	CheckedAnnotations = []string{
		api.PrebuiltWorkloadKey, api.AdmissionGatedByAnnotation, api.ElasticJobAnnotation,
		api.MinParallelismAnnotation, api.CompletionsEqualParallelismAnnotation, api.AncestorAnnotation,
		api.WaitForPodsReadyAnnotation, api.PartialPreemptionAnnotation, api.UserAnnotation,
	}
)

const frozenWhileRunning = "cannot change while the job runs; suspend it in the same update, or set spec.active to false on its Workload first"

// Meta is what the shared rules need of a job of any kind.
type Meta struct {
	*metav1.ObjectMeta
	Suspended bool
	// idle says what counts as suspended for a kind that has no such field.
	idle string
	// mayBeElastic means that its kind can be.
	mayBeElastic bool
}

// frozen words a refusal so that it never advises a suspension that cannot be.
func (m Meta) frozen(verb, forJobs string) string {
	if m.idle == "" {
		return forJobs
	}
	return "can " + verb + " only while " + m.idle
}

func labelPath(key string) *field.Path      { return field.NewPath("metadata", "labels").Key(key) }
func annotationPath(key string) *field.Path { return field.NewPath("metadata", "annotations").Key(key) }

// prebuilt returns the prebuilt Workload's name, and where it is given.
func (m Meta) prebuilt() (string, *field.Path) {
	if name := m.Annotations[api.PrebuiltWorkloadKey]; name != "" {
		return name, annotationPath(api.PrebuiltWorkloadKey)
	}
	return m.Labels[api.PrebuiltWorkloadKey], labelPath(api.PrebuiltWorkloadKey)
}

// ValidateMeta checks the shared rules. old is nil on create.
func (r Rules) ValidateMeta(job Meta, old *Meta, cluster Queues) (field.ErrorList, error) {
	errs := job.valueErrors()
	var oldGates string
	if old != nil {
		oldGates = old.Annotations[api.AdmissionGatedByAnnotation]
		errs = append(newErrors(errs, old.valueErrors()), r.changeErrors(job, *old)...)
		removal, err := queueRemovalErrors(job, *old, cluster)
		if err != nil {
			return nil, err
		}
		errs = append(errs, removal...)
	} else {
		errs = append(errs, r.elasticKindErrors(job)...)
	}
	if r.AdmissionGatedBy {
		const key = api.AdmissionGatedByAnnotation
		errs = append(errs, validation.AdmissionGatedBy(job.Annotations[key], oldGates, old != nil, annotationPath(key))...)
	}
	return errs, nil
}

func (m Meta) valueErrors() field.ErrorList {
	errs := m.partialPreemptionErrors()
	if queue, ok := m.Labels[api.QueueLabel]; ok {
		errs = append(errs, nameErrors(queue, labelPath(api.QueueLabel), "LocalQueue")...)
	}
	if name, path := m.prebuilt(); name != "" {
		errs = append(errs, nameErrors(name, path, "Workload")...)
	}
	if text, ok := m.Labels[api.MaxExecTimeLabel]; ok {
		if seconds, err := strconv.ParseInt(text, 10, 32); err != nil || seconds <= 0 {
			errs = append(
				errs,
				field.Invalid(labelPath(api.MaxExecTimeLabel), text, "must be a whole number of seconds from 1 to 2147483647"),
			)
		}
	}
	return errs
}

func nameErrors(name string, path *field.Path, kind string) field.ErrorList {
	if problems := utilvalidation.IsDNS1123Subdomain(name); len(problems) > 0 {
		return field.ErrorList{field.Invalid(path, name, "no "+kind+" can have this name: "+strings.Join(problems, "; "))}
	}
	return nil
}

func (r Rules) changeErrors(job, old Meta) field.ErrorList {
	errs := append(ancestorErrors(job.ObjectMeta, old.ObjectMeta), r.userErrors(job.ObjectMeta, old.ObjectMeta)...)
	forbid := func(path *field.Path, why string) { errs = append(errs, field.Forbidden(path, why)) }
	changed := func(label string) bool { return job.Labels[label] != old.Labels[label] }

	if changed(api.QueueLabel) && !job.Suspended {
		forbid(labelPath(api.QueueLabel), job.frozen("change", frozenWhileRunning))
	}
	name, path := job.prebuilt()
	nextSlice := old.mayBeElastic && r.isElastic(old)
	if oldName, oldPath := old.prebuilt(); name != oldName && !job.Suspended && !nextSlice {
		if name == "" {
			path = oldPath
		}
		forbid(path, job.frozen("change", frozenWhileRunning))
	}
	if changed(api.MaxExecTimeLabel) && (!job.Suspended || !old.Suspended) {
		forbid(labelPath(api.MaxExecTimeLabel), job.frozen("change", "can change only while the job is suspended and stays so"))
	}
	switch {
	case !changed(api.PriorityClassLabel):
	case job.Labels[api.PriorityClassLabel] == "":
		forbid(labelPath(api.PriorityClassLabel), "cannot be removed; name another class instead")
	case old.Labels[api.PriorityClassLabel] == "" && !job.Suspended:
		forbid(labelPath(api.PriorityClassLabel), job.frozen("be added", "can be added only while the job is suspended"))
	}
	if r.isElastic(job) != r.isElastic(old) {
		forbid(elasticPath, "cannot change; create the job again")
	}
	return errs
}

func ancestorErrors(job, old *metav1.ObjectMeta) field.ErrorList {
	const key = api.AncestorAnnotation
	if uid := job.Annotations[key]; uid == "" || uid == old.Annotations[key] {
		return nil
	}
	return field.ErrorList{
		field.Forbidden(annotationPath(key), "is set only by Docket, on a new job whose owner is queued; leave it as it was"),
	}
}

func queueRemovalErrors(job, old Meta, cluster Queues) (field.ErrorList, error) {
	if job.Labels[api.QueueLabel] != "" || old.Labels[api.QueueLabel] == "" {
		return nil, nil
	}
	if job.idle != "" { // its gated pods would be left behind
		return field.ErrorList{
			field.Forbidden(labelPath(api.QueueLabel), "cannot be removed; name another queue, or create the object again without it"),
		}, nil
	}
	if exists, err := cluster.HasDefaultQueue(); err != nil || !exists {
		return nil, err
	}
	return field.ErrorList{field.Forbidden(labelPath(api.QueueLabel),
		`cannot be removed in a namespace that has a LocalQueue "default"; name another queue instead`)}, nil
}

// newErrors drops the errors that the old object had too, value and all.
func newErrors(errs, old field.ErrorList) field.ErrorList {
	return errs.Filter(func(err error) bool {
		for _, known := range old {
			if known.Error() == err.Error() {
				return true
			}
		}
		return false
	})
}
