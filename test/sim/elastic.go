package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// hasElasticJobs is true of two seeds in eleven.
func hasElasticJobs(seed uint64) bool { return seed%11 == 5 || seed%11 == 7 }

// elasticChance returns the source of all choices about elastic Jobs, or nil if a seed has none.
func elasticChance(seed uint64) *clock {
	if !hasElasticJobs(seed) {
		return nil
	}
	return &clock{Rand: rand.New(rand.NewPCG(seed, 1))}
}

var elasticActions = []action{
	{"resize an elastic Job", 24, (*world).resizeElasticJob},
	{"resize an elastic Job in mid-growth", 6, func(w *world) {
		if job := w.anyElasticJob(); job != nil {
			w.setParallelism(job, min(*job.Spec.Parallelism, *job.Spec.Completions)+2)
			w.pass(w.elastic.Lag() + w.elastic.Lag() + w.elastic.Lag())
			w.setParallelism(job, 1+w.elastic.Int32N(6))
		}
	}},
	{"keep an elastic Job's further pods from getting ready", 1, func(w *world) {
		if job := w.anyElasticJob(); job != nil {
			w.must(cluster.Edit(w.api, jobs.BatchJob, job, func(job *batchv1.Job) {
				metav1.SetMetaDataAnnotation(&job.ObjectMeta, cluster.MostReady, strconv.Itoa(1+w.elastic.IntN(3)))
			}))
		}
	}},
	{"delete an elastic Job's pod", 2, func(w *world) {
		if job := w.anyElasticJob(); job != nil {
			if pods := w.api.PodsOf(job); len(pods) > 0 {
				pod := pick(w.elastic, pods...)
				w.api.Delete(w.api.KindOf(pod), pod, metav1.DeletePropagationBackground)
			}
		}
	}},
}

func (w *world) addElasticJobs() {
	if w.elastic != nil {
		w.enable(elasticActions, 1)
		w.enable(lateElasticActions, 2)
		w.shrinks = w.elastic.oneIn(2)
	}
}

// askForSlices makes most of a seed's Jobs elastic, and gates them as the webhook would.
func (w *world) askForSlices(job *batchv1.Job) {
	if w.elastic == nil || w.elastic.oneIn(3) {
		return
	}
	delete(job.Annotations, api.MinParallelismAnnotation)
	job.Annotations[api.ElasticJobAnnotation] = "true"
	job.Spec.Parallelism, job.Spec.Completions = new(pick[int32](w.elastic, 0, 1, 1, 1, 1, 2, 2, 3)), new(pick[int32](w.elastic, 4, 8))
	job.Spec.Template.Spec.SchedulingGates = append(job.Spec.Template.Spec.SchedulingGates, jobs.ElasticGate)
	if template := &job.Spec.Template; len(template.Annotations) > 0 { // it may ask for no level
		template.Annotations = map[string]string{api.UnconstrainedTopologyAnnotation: "true"}
	}
	if w.shrinks && !w.elastic.oneIn(4) {
		job.Annotations[api.PartialPreemptionAnnotation] = "true"
	}
	if w.elastic.oneIn(6) {
		job.Labels[api.MaxExecTimeLabel] = pick(w.elastic, "20", "50")
	}
}

// anyElasticJob mostly returns one that runs. It returns nil if there is none at all.
func (w *world) anyElasticJob() *batchv1.Job {
	found := slices.DeleteFunc(w.elasticJobs(), over)
	if started := slices.DeleteFunc(slices.Clone(found), cluster.Suspended); len(started) > 0 && !w.elastic.oneIn(6) {
		found = started
	}
	if len(found) == 0 {
		return nil
	}
	return pick(w.elastic, found...)
}

func (w *world) elasticJobs() []*batchv1.Job {
	return slices.DeleteFunc(cluster.List[*batchv1.Job](w.api, jobs.BatchJob), func(job *batchv1.Job) bool {
		return !jobs.MarkedElastic(job)
	})
}

// gatesPods reports whether an object is an elastic Job whose pods are in this cluster.
func gatesPods(o cluster.Object) bool {
	job, isJob := o.(*batchv1.Job)
	return isJob && jobs.MarkedElastic(job) && !cluster.Delegated(job)
}

func (w *world) resizeElasticJob() {
	job := w.anyElasticJob()
	if job == nil || (cluster.Suspended(job) && w.elastic.oneIn(2)) {
		w.create(jobs.BatchJob, w.newJob())
		return
	}
	now := min(*job.Spec.Parallelism, *job.Spec.Completions)
	w.setParallelism(job, pick(w.elastic, now+1, now+1, now+1, now+2, now+3, max(now-1, 0), 1, 1, 0, math.MaxInt32))
}

func (w *world) setParallelism(job *batchv1.Job, pods int32) {
	if job, found := w.api.Get(cluster.RefOf(jobs.BatchJob, job)).(*batchv1.Job); found && jobs.MarkedElastic(job) {
		w.must(cluster.Edit(w.api, jobs.BatchJob, job, func(job *batchv1.Job) { job.Spec.Parallelism = &pods }))
	}
}

// unfinishedSlices returns those of a Job's Workloads.
func (w *world) unfinishedSlices(job *batchv1.Job) []*v1beta2.Workload {
	return slices.DeleteFunc(cluster.List[*v1beta2.Workload](w.api, events.KindWorkload), func(wl *v1beta2.Workload) bool {
		return !metav1.IsControlledBy(wl, job) || cluster.Is(wl, api.ConditionFinished) || wl.DeletionTimestamp != nil
	})
}
