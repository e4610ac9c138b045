package jobrules

import (
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/framework"
)

// An elastic job may ask for any number of pods, since each waits behind a gate until Docket has counted it.
// Docket finds those pods by their slice's name and their pod set's. So no edit may remove one of the three.
// These rules go by what a job has, since its pods are gated also after the feature gate has been turned off.

// counted reports whether the pods of a started template wait for their quota.
func counted(template *corev1.PodTemplateSpec) bool {
	return jobs.HasElasticGate(&template.Spec) && sliceOf(template) != ""
}

func countedAlike(now, before *corev1.PodTemplateSpec) bool {
	return counted(now) && sliceOf(now) == sliceOf(before) && now.Labels[api.PodSetLabel] == before.Labels[api.PodSetLabel]
}

// onlyResized reports whether a pod set of a running elastic job has the pods that it had, in any number.
func (r Rules) onlyResized(set v1beta2.PodSet, old jobs.Job) bool {
	had := old.PodSets()
	at := podSetNamed(had, set.Name)
	return jobs.MarkedElastic(old) && at >= 0 && counted(&had[at].Template) && countedAlike(&set.Template, &had[at].Template) &&
		!r.asksMore(&set.Template.Spec, &had[at].Template.Spec)
}

// resizesFreely reports whether that holds for all pod sets, whatever their counts become.
func (r Rules) resizesFreely(job jobs.Job) bool {
	return !slices.ContainsFunc(job.PodSets(), func(set v1beta2.PodSet) bool { return !r.onlyResized(set, job) })
}

// KeepElastic returns the patch that gives an edited Ray object back its gates, the marks by which its
// pods are counted, and the counts of its clusters. Like KeepStart, it is mostly for kubectl apply and replace.
func (r Rules) KeepElastic(obj, old *framework.Object, around Surroundings) (Patch, error) {
	if !jobs.MayBeElastic(jobs.KindOf(obj.GVK())) {
		return nil, nil
	}
	if r.leavesQueue(obj, old) {
		return obj.WithoutElasticGates(), nil
	}
	had, now := old.PodSets(), obj.PodSets()
	if !counted(&had[0].Template) && (!jobs.MarkedElastic(old) || !r.queued(&obj.ObjectMeta)) {
		return nil, nil
	}
	p := Patch(obj.Extend(func(i int) jobs.Addition {
		if at := podSetNamed(had, now[i].Name); at >= 0 {
			return elasticMarks(&had[at].Template)
		}
		return jobs.Addition{Gates: elasticMarks(&had[0].Template).Gates} // a new group is gated if the head is
	}))
	if jobs.OwnsRayClusters(jobs.KindOf(obj.GVK())) && jobs.MarkedElastic(obj) {
		meta := p.edit("", obj.DeepCopy())
		for _, key := range framework.ClusterAnnotations {
			if old.Annotations[key] == "" && obj.Annotations[key] != "" {
				meta.unannotate(key)
			}
			meta.annotate(key, old.Annotations[key])
		}
	}
	v, err := unlessKueueRuns(Verdict{Patch: p}, nil, around)
	return v.Patch, err
}

// KeepElasticJob is KeepElastic for a Job. Its template can be edited while its user has suspended it, and
// Docket then resumes it as it is.
func (r Rules) KeepElasticJob(job, old *batchv1.Job, around Surroundings) (Patch, error) {
	var p Patch
	pod := &job.Spec.Template.Spec
	if r.leavesQueue(jobs.Of(job), jobs.Of(old)) && old.Status.StartTime == nil && jobs.HasElasticGate(pod) {
		p.put("/spec/template/spec/schedulingGates", jobs.WithoutElasticGate(pod))
	}
	if !jobs.MarkedElastic(old) || !r.queued(&job.ObjectMeta) {
		return p, nil
	}
	template, add := job.Spec.Template.DeepCopy(), elasticMarks(&old.Spec.Template)
	meta := p.edit("/spec/template", &template.ObjectMeta)
	meta.label(api.PodSetLabel, add.Labels[api.PodSetLabel])
	meta.annotate(api.SliceNameAnnotation, add.Annotations[api.SliceNameAnnotation])
	if add.Gates != nil && !jobs.HasElasticGate(&template.Spec) {
		p.put("/spec/template/spec/schedulingGates", append(template.Spec.SchedulingGates, add.Gates...))
	}
	v, err := unlessKueueRuns(Verdict{Patch: p}, nil, around)
	return v.Patch, err
}

// leavesQueue reports whether an elastic job that waits loses its queue. Nothing would ungate its pods any more.
func (r Rules) leavesQueue(job, old jobs.Job) bool {
	left := old.GetLabels()[api.QueueLabel] != "" && !r.queued(&metav1.ObjectMeta{Labels: job.GetLabels()})
	return left && jobs.MarkedElastic(old) && old.Progress().Suspended && sliceOf(&old.PodSets()[0].Template) == ""
}

// elasticMarks returns those of the three that a template has.
func elasticMarks(template *corev1.PodTemplateSpec) (add jobs.Addition) {
	if jobs.HasElasticGate(&template.Spec) {
		add.Gates = []corev1.PodSchedulingGate{jobs.ElasticGate}
	}
	if counted(template) {
		add.Labels = map[string]string{api.PodSetLabel: template.Labels[api.PodSetLabel]}
		add.Annotations = map[string]string{api.SliceNameAnnotation: sliceOf(template)}
	}
	return add
}

// anySlice returns one of a job's slices, or nil. The one that its templates name may have been deleted.
func anySlice(job jobs.Job, workloads GroupWorkloads) (*v1beta2.Workload, error) {
	all, err := workloads.WorkloadsOfJobs()
	for _, workload := range all {
		if workload.Labels[api.JobUIDLabel] == string(job.GetUID()) {
			return workloads.Workload(workload.Name)
		}
	}
	return nil, err
}

// uncountedErrors refuses what KeepElastic would repair. It is for a child whose kind is not enabled.
func uncountedErrors(job, old jobs.Job) field.ErrorList {
	if job.Progress().InvalidField != "" {
		return nil
	}
	had := old.PodSets()
	for _, set := range job.PodSets() {
		if at := podSetNamed(had, set.Name); at >= 0 && counted(&had[at].Template) && !countedAlike(&set.Template, &had[at].Template) {
			return field.ErrorList{field.Forbidden(field.NewPath("spec"), fmt.Sprintf(
				"the pods of pod set %s could no longer be counted; "+
					"leave its scheduling gate %s, its label %s and its annotation %s as they are",
				set.Name, api.ElasticGate, api.PodSetLabel, api.SliceNameAnnotation))}
		}
	}
	return nil
}

// resizesUnder reports whether a child's pod set takes its room from its namesake in an elastic parent.
func (r Rules) resizesUnder(parent *framework.Object, set v1beta2.PodSet) bool {
	own := parent.PodSets()
	at := podSetNamed(own, set.Name)
	return jobs.MarkedElastic(parent) && jobs.OwnsRayClusters(jobs.KindOf(parent.GVK())) && at >= 0 &&
		countedAlike(&set.Template, &own[at].Template) && !r.asksMore(&set.Template.Spec, &own[at].Template.Spec)
}

const staysGatedElastic = "spec.schedulingGates: the pod stays gated, since only Docket starts an elastic job's pod; " +
	"it starts once the job has quota for it"

// GuardElasticPod judges an update of a pod that names a slice, whether or not pods are queued.
// A pod that was no longer counted would make room for another.
func GuardElasticPod(pod, old *corev1.Pod, around Surroundings) (Verdict, error) {
	var v Verdict
	if old.Annotations[api.SliceNameAnnotation] == "" || old.Labels[api.PodSetLabel] == "" {
		return v, nil
	}
	const frozen = "cannot change on an elastic job's pod, since Docket counts the pods by it; delete the pod instead"
	if pod.Labels[api.PodSetLabel] != old.Labels[api.PodSetLabel] {
		v.Errors = append(v.Errors, field.Forbidden(labelPath(api.PodSetLabel), frozen))
	}
	if pod.Annotations[api.SliceNameAnnotation] != old.Annotations[api.SliceNameAnnotation] {
		v.Errors = append(v.Errors, field.Forbidden(annotationPath(api.SliceNameAnnotation), frozen))
	}
	if jobs.HasElasticGate(&old.Spec) && !jobs.HasElasticGate(&pod.Spec) {
		v.Warnings = []string{staysGatedElastic}
		v.Patch.keepGates(pod, old, api.ElasticGate, api.TopologyGate)
	}
	return unlessKueueRuns(v, nil, around)
}
