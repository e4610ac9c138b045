package manifests

import (
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/decode"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/internal/jobs/jobrules"
)

const (
	ownedByWork = "part of a queued job in the files"
	notQueued   = "not queued without the label " + api.QueueLabel + " or a LocalQueue named " + jobrules.DefaultName
)

// An arrival is a job, a pod or a serving object on its way through the webhooks.
type arrival struct {
	surroundings
	*entry
}

// work returns a job's fact, or the pod groups that an object has a part in.
func (c *cluster) work(e *entry) (job *events.Object, podGroups []events.UID) {
	a := arrival{surroundings{c, e.meta.Namespace}, e}
	if ancestor, _ := a.QueuedAncestor(e.meta); ancestor != "" || a.madeByServer() {
		c.queued[e.meta.UID] = true
		c.leaveOut(e.document, ownedByWork)
		return nil, nil
	}
	if a.occupies() {
		return nil, nil
	}
	if !c.manages(e.meta.Namespace) {
		leaveOut := c.leaveOut
		if e.meta.Labels[api.QueueLabel] != "" {
			leaveOut = c.ignore
		}
		leaveOut(e.document, "managedJobsNamespaceSelector does not select the namespace "+e.meta.Namespace)
		return nil, nil
	}
	before := c.count()
	switch k := c.rules.Kind(e.kind.Group, e.kind.Kind); {
	case k.Described != nil:
		job = a.framework(k.Described)
	case k.Framework == jobrules.JobFramework:
		job = a.job()
	case k.Framework == api.PodFramework:
		podGroups = a.pod()
	default:
		podGroups = a.server(k.Framework)
	}
	if job != nil && job.Job.Spec == nil && c.count() == before {
		c.leaveOut(e.document, notQueued)
		return nil, nil
	}
	c.queued[e.meta.UID] = c.queued[e.meta.UID] || job != nil || len(podGroups) > 0
	return job, podGroups
}

// refused reports whether there was an error.
func (a arrival) refused(errs ...*field.Error) bool {
	return a.refuseAll(a.document, slices.DeleteFunc(errs, func(err *field.Error) bool { return err == nil }))
}

// charge counts against maxBytes what an object unpacks to, or takes from another.
func (a arrival) charge(path string, bytes int64) bool {
	if bytes > int64(maxBytes-a.budget.Bytes) {
		a.refuse(a.document, path, "%v", errTooLarge)
		return false
	}
	a.budget.Bytes += int(bytes)
	return true
}

// original returns the pod sets of its Workload, if that is in the files.
func (a arrival) original() []v1beta2.PodSet {
	if built, found := a.built[a.meta.UID]; found && a.charge("metadata.name", built.bytes) {
		return built.podSets
	}
	return nil
}

// runtimes charges for a runtime once, however often the job is read.
func (a arrival) runtimes() framework.Runtimes {
	var asked bool
	var found *framework.Runtime
	return func(namespace, name string) *framework.Runtime {
		kind := framework.TrainingRuntime
		if namespace == "" {
			kind = framework.ClusterTrainingRuntime
		}
		if e := a.entries[uidOf(kind.GroupKind(), namespace, name)]; !asked && e != nil && a.charge("spec.runtimeRef", int64(len(e.raw))) {
			found = as[*framework.Runtime](e.object)
		}
		asked = true
		return found
	}
}

// read returns the object as it is now, or nil after a mistake.
func read[T any](a arrival) *T {
	obj, fault := decode.JSON[T](a.raw)
	a.refused(fault)
	return obj
}

// patch reports whether it could be applied. Nobody else writes, so a patch's
// tests are left out.
func (a arrival) patch(ops []jobs.Op) bool {
	ops = slices.DeleteFunc(ops, func(op jobs.Op) bool { return op.Op == "test" })
	if len(ops) == 0 {
		return true
	}
	patch, err := jsonpatch.DecodePatch(encode(ops))
	if err == nil {
		a.raw, err = patch.Apply(a.raw)
	}
	if err != nil {
		a.refuse(a.document, "spec", "is not as a %s has it: %v; add what is missing", a.kind.Kind, err)
	}
	return err == nil
}

func (a arrival) job() *events.Object {
	readJob := func() jobs.Job {
		if job := read[batchv1.Job](a); job != nil && !a.refused(jobFaults(&job.Spec)...) {
			return jobs.Of(job)
		}
		return nil
	}
	if !a.restore(readJob) {
		return nil
	}
	patch, _ := a.rules.DefaultJob(read[jobrules.Job](a), a)
	if !a.patch(patch) {
		return nil
	}
	job := read[jobrules.Job](a)
	if errs, _ := a.rules.ValidateJob(job, nil, a); a.refused(errs...) {
		return nil
	}
	a.warn(a.document, a.rules.JobWarnings(job, nil)...)
	return a.observe(jobs.BatchJob, read[batchv1.Job](a))
}

// jobFaults are the API server's refusals of what would give a senseless fact.
func jobFaults(spec *batchv1.JobSpec) field.ErrorList {
	path := field.NewPath("spec")
	return field.ErrorList{
		negative(spec.Parallelism, path.Child("parallelism")), negative(spec.Completions, path.Child("completions")),
		noContainers(&spec.Template.Spec, path.Child("template", "spec")),
	}
}

func negative(count *int32, path *field.Path) *field.Error {
	if count != nil && *count < 0 {
		return field.Invalid(path, *count, "must not be negative")
	}
	return nil
}

func noContainers(spec *corev1.PodSpec, path *field.Path) *field.Error {
	if len(spec.Containers) == 0 {
		return field.Required(path.Child("containers"), "a pod needs a container")
	}
	return nil
}

func (a arrival) framework(k *framework.Kind) *events.Object {
	var obj *framework.Object
	runtimes := a.runtimes()
	reread := func() jobs.Job {
		var err error
		if obj, err = k.DecodeWith(a.raw, runtimes); err != nil {
			a.refused(decode.Unreadable(err))
			return nil
		}
		return obj
	}
	if !a.restore(reread) {
		return nil
	}
	if patch, _ := a.rules.DefaultFramework(obj, a); !a.patch(patch) || reread() == nil {
		return nil
	}
	errs, warnings, _ := a.rules.ValidateFramework(obj, nil, a)
	if a.refused(errs...) {
		return nil
	}
	if k.GVK == framework.TrainJob && obj.Progress().InvalidField == "spec.runtimeRef" {
		warnings = append(warnings, "spec.runtimeRef: names no usable runtime in the files, so it is never admitted; add the runtime")
	}
	a.warn(a.document, warnings...)
	return a.observe(k.Name(), obj)
}

const mayKeepFlavor = "has been started, so its node selector and tolerations may include those of its flavor; add its Workload to the files to have them taken off"

// restore undoes a start, by the writes that stop a job. It reports whether
// the job can be read.
func (a arrival) restore(read func() jobs.Job) bool {
	job := read()
	if job == nil {
		return false
	}
	var original []v1beta2.PodSet
	if !job.Progress().Suspended {
		original = a.original()
	}
	switch {
	case original != nil:
	case !slices.ContainsFunc(job.PodSets(), started):
		return true
	case slices.ContainsFunc(job.PodSets(), func(p v1beta2.PodSet) bool { return placed(&p.Template.Spec) }):
		a.warn(a.document, mayKeepFlavor)
	}
	var write jobs.Patch
	write.Stamp(job, events.Stamp{Cycle: 1, Start: true})
	const maxWrites = 4 // the stamp above, and a stop's three
	for i, more := 0, true; more && i < maxWrites; i++ {
		if !a.patch(write.Ops) {
			return false
		}
		job = read()
		if job == nil {
			return false
		}
		write, more = job.Stop(events.Stamp{Cycle: 2}, original)
	}
	return a.patch([]jobs.Op{{Op: "remove", Path: jobs.KeyPath("/metadata/annotations", jobs.StampAnnotation)}}) && read() != nil
}

func started(p v1beta2.PodSet) bool {
	return p.Template.Labels[api.PodSetLabel] != "" || p.Template.Annotations[api.WorkloadAnnotation] != ""
}

func placed(spec *corev1.PodSpec) bool { return len(spec.NodeSelector)+len(spec.Tolerations) > 0 }
