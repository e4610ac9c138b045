package sim

import (
	"fmt"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// userActions begins with those that every seed has.
var userActions = []action{
	{"submit a Job", 12, func(w *world) { w.create(jobs.BatchJob, w.newJob()) }},
	{"let pods end", 4, (*world).endPods},
	{"submit a bare Workload", 6, (*world).submitBare},
	{"submit a Job with a prebuilt Workload", 1, (*world).submitPrebuilt},
	{"delete a Job", 2, func(w *world) { w.deleteAny(jobs.BatchJob, w.propagation()) }},
	{"replace a Job by one of the same name", 1, (*world).replaceJob},
	{"delete a Workload", 1, func(w *world) { w.deleteAny(events.KindWorkload, metav1.DeletePropagationBackground) }},
	{"deactivate or reactivate a Workload", 3, func(w *world) {
		editAny(w, events.KindWorkload, func(wl *v1beta2.Workload) { wl.Spec.Active = new(!ptr.Deref(wl.Spec.Active, true)) })
	}},
	{"change a Workload's priority", 2, func(w *world) {
		editAny(w, events.KindWorkload, func(wl *v1beta2.Workload) { wl.Spec.Priority = new(w.Int32N(4)) })
	}},
	{
		"change a Job's class",
		1,
		editJob(func(w *world, job *batchv1.Job) { job.Labels[api.PriorityClassLabel] = pick(w.clock, classes...) }),
	},
	{"move a Job", 1, editJob(func(w *world, job *batchv1.Job) { job.Labels[api.QueueLabel] = w.queueName() })},
	{"resize a Job", 1, editJob(func(w *world, job *batchv1.Job) { job.Spec.Parallelism = new(1 + w.Int32N(4)) })},
	{"resize a running Job", 8, (*world).resizeRunningJob},
	{"suspend or resume a Job by hand", 1, editJob(func(_ *world, job *batchv1.Job) { job.Spec.Suspend = new(!cluster.Suspended(job)) })},
	{"make pods unready or ready", 1, editJob(func(w *world, job *batchv1.Job) {
		metav1.SetMetaDataAnnotation(&job.ObjectMeta, cluster.NeverReady, pick(w.clock, "", "true"))
	})},
}

func editJob(edit func(*world, *batchv1.Job)) func(*world) {
	return func(w *world) { editAny(w, jobs.BatchJob, func(job *batchv1.Job) { edit(w, job) }) }
}

func (w *world) propagation() metav1.DeletionPropagation {
	return pick(w.clock, metav1.DeletePropagationBackground, metav1.DeletePropagationForeground, metav1.DeletePropagationOrphan)
}

func (w *world) queueName() string { return fmt.Sprint("q", w.IntN(w.traits.queues)) }

func (w *world) newMeta() metav1.ObjectMeta {
	w.submitted++
	meta := metav1.ObjectMeta{
		Namespace: pick(
			w.clock,
			namespaces...),
		Name:        fmt.Sprint("w", w.submitted),
		Labels:      map[string]string{},
		Annotations: map[string]string{},
	}
	if w.traits.odd && w.oneIn(5) {
		meta.Annotations[cluster.NeverReady] = "true"
	}
	if w.traits.odd && w.oneIn(3) {
		meta.Annotations[cluster.SlowToStop] = pick(w.clock, "5s", "40s", "15m", "15m")
	}
	w.askForTime(&meta)
	return meta
}

func (w *world) newTemplate() corev1.PodTemplateSpec {
	requests := corev1.ResourceList{}
	for i, name := range w.traits.resources {
		if i == 0 || !w.oneIn(4) {
			requests[name] = *resource.NewQuantity(pick[int64](w.clock, 1, 1, 1, 2, 3), resource.DecimalSI)
		}
	}
	spec := corev1.PodSpec{Containers: []corev1.Container{{Name: "c", Resources: corev1.ResourceRequirements{Requests: requests}}}}
	if w.oneIn(2) && len(w.traits.flavors) > 2 {
		spec.Tolerations = []corev1.Toleration{{Key: "spot", Operator: corev1.TolerationOpExists}}
	}
	if w.oneIn(8) {
		spec.NodeSelector = map[string]string{"pool-" + pick(w.clock, w.traits.flavors...): "no"}
	}
	w.askForDevices(&spec)
	template := corev1.PodTemplateSpec{Spec: spec}
	w.askForPlaces(&template.ObjectMeta)
	return template
}

func (w *world) newJob() *batchv1.Job {
	pods := 1 + w.Int32N(4)
	job := &batchv1.Job{ObjectMeta: w.newMeta(), Spec: batchv1.JobSpec{
		Suspend: new(true), Parallelism: &pods, Completions: new(pods + pick[int32](w.clock, 0, 0, 2)), Template: w.newTemplate(),
	}}
	job.Labels[api.QueueLabel] = w.queueName()
	if !w.oneIn(5) {
		job.Labels[api.PriorityClassLabel] = pick(w.clock, classes...)
	}
	if pods > 1 && w.oneIn(6) {
		job.Annotations[api.MinParallelismAnnotation] = strconv.Itoa(1 + w.IntN(int(pods-1)))
	}
	if w.traits.odd && w.oneIn(5) {
		job.Labels[api.MaxExecTimeLabel] = pick(w.clock, "3", "50")
	}
	if w.traits.odd && w.oneIn(15) {
		job.Annotations[frozen] = "true"
	}
	if len(w.workers) > 0 && !w.oneIn(15) {
		job.Spec.ManagedBy = new(api.MultiKueueManager)
	}
	w.askForRanks(job)
	w.askForSlices(job)
	w.declareDeadline(job)
	return job
}

func (w *world) replaceJob() {
	if found := cluster.List[*batchv1.Job](w.api, jobs.BatchJob); len(found) > 0 {
		old, job := pick(w.clock, found...), w.newJob()
		w.api.Delete(jobs.BatchJob, old, metav1.DeletePropagationBackground)
		job.Namespace, job.Name = old.Namespace, old.Name
		w.create(jobs.BatchJob, job)
	}
}

func (w *world) submitBare() { w.create(events.KindWorkload, w.newBare()) }

func (w *world) newBare() *v1beta2.Workload {
	wl := &v1beta2.Workload{ObjectMeta: w.newMeta(), Spec: v1beta2.WorkloadSpec{QueueName: w.queueName(), Priority: new(w.Int32N(3))}}
	wl.Annotations[cluster.Bare] = "true"
	declareLimit(wl)
	for i := range pick(w.clock, 1, 1, 2) {
		wl.Spec.PodSets = append(
			wl.Spec.PodSets,
			v1beta2.PodSet{Name: fmt.Sprint("set", i), Count: 1 + w.Int32N(3), Template: w.newTemplate()},
		)
		wl.Spec.PodSets[i].TopologyRequest = requestOf(&wl.Spec.PodSets[i].Template)
	}
	if last := &wl.Spec.PodSets[len(wl.Spec.PodSets)-1]; w.oneIn(6) {
		last.MinCount = new(1 + w.Int32N(last.Count))
	}
	return wl
}

func (w *world) submitPrebuilt() {
	job := w.newJob()
	delete(job.Annotations, api.MinParallelismAnnotation)
	job.Labels = map[string]string{api.QueueLabel: job.Labels[api.QueueLabel], api.PrebuiltWorkloadKey: job.Name + "-prebuilt"}
	w.create(events.KindWorkload, &v1beta2.Workload{
		ObjectMeta: metav1.ObjectMeta{Namespace: job.Namespace, Name: job.Labels[api.PrebuiltWorkloadKey]},
		Spec: v1beta2.WorkloadSpec{
			QueueName: job.Labels[api.QueueLabel],
			Priority:  new(w.Int32N(3)),
			PodSets: []v1beta2.PodSet{
				{Name: "main", Count: *job.Spec.Parallelism, Template: job.Spec.Template, TopologyRequest: requestOf(&job.Spec.Template)},
			},
		},
	})
	w.create(jobs.BatchJob, job)
}

// endPods has some pods of a running Job or bare Workload end.
func (w *world) endPods() {
	found := slices.DeleteFunc(
		cluster.List[*batchv1.Job](w.api, jobs.BatchJob),
		func(job *batchv1.Job) bool { return job.Status.Active == 0 || cluster.Delegated(job) },
	)
	bare := slices.DeleteFunc(cluster.List[*v1beta2.Workload](w.api, events.KindWorkload), func(wl *v1beta2.Workload) bool {
		return wl.Annotations[cluster.Bare] == "" || !cluster.Is(wl, api.ConditionAdmitted) || cluster.Is(wl, api.ConditionFinished)
	})
	if len(found)+len(bare) == 0 {
		return
	}
	if i := w.IntN(len(found) + len(bare)); i >= len(found) {
		w.must(cluster.Edit(w.api, events.KindWorkload, bare[i-len(found)], func(wl *v1beta2.Workload) {
			w.api.Set(wl, api.ConditionFinished, true, "Succeeded")
		}))
	} else {
		w.must(cluster.Edit(w.api, jobs.BatchJob, found[i], func(job *batchv1.Job) {
			job.Status.Succeeded = min(job.Status.Succeeded+pick[int32](w.clock, 1, 2, 100), *job.Spec.Completions)
			job.Status.Failed = pick[int32](w.clock, 0, 0, 0, 0, 1)
		}))
	}
}

// cleanUp deletes found that users and administrators have made.
func (w *world) cleanUp() {
	w.trace("== clean up")
	for _, kind := range cluster.JobKinds {
		for _, job := range cluster.List[cluster.Object](w.api, kind) {
			w.api.Delete(kind, job, w.propagation())
		}
	}
	for _, kind := range deletedAtEnd {
		for _, o := range cluster.List[cluster.Object](w.api, kind) {
			w.api.Delete(kind, o, metav1.DeletePropagationBackground)
		}
	}
}

var deletedAtEnd = []events.Kind{
	events.KindWorkload, events.KindLocalQueue, events.KindClusterQueue, events.KindCohort, events.KindResourceFlavor,
	events.KindTopology, events.KindAdmissionCheck, events.KindProvisioningRequest, apiwrite.KindPodTemplate,
	events.KindQueuePolicy, events.KindReservation,
}
