package transcripts

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/datadriven"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/conversion"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// askForSlices makes a Job elastic, and gates it as the webhook would.
func (st *statement) askForSlices(job *batchv1.Job) {
	if st.take("elastic") != "" {
		job.Annotations[api.ElasticJobAnnotation] = "true"
		job.Spec.Template.Spec.SchedulingGates = append(job.Spec.Template.Spec.SchedulingGates, jobs.ElasticGate)
	}
	if st.take("indexed") != "" {
		job.Spec.CompletionMode = new(batchv1.IndexedCompletion)
	}
	if least := st.take("shrinksTo"); least != "" {
		job.Annotations[api.PartialPreemptionAnnotation], job.Annotations[api.MinParallelismAnnotation] = "true", least
	}
}

// slicesOf returns a Job's Workloads, the oldest first.
func (s *story) slicesOf(job *batchv1.Job) []*v1beta2.Workload {
	all := slices.DeleteFunc(slices.Clone(cluster.List[*v1beta2.Workload](s.api, events.KindWorkload)), func(w *v1beta2.Workload) bool {
		return !metav1.IsControlledBy(w, job)
	})
	slices.SortStableFunc(all, func(a, b *v1beta2.Workload) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	return all
}

// showSlices shows an elastic Job's pods and Workloads. Those go by their numbers.
func (s *story) showSlices(name string) {
	job := s.job(name)
	running, gated := 0, 0
	for _, pod := range cluster.List[*corev1.Pod](s.api, apiwrite.KindJobPod) {
		switch {
		case pod.Annotations[cluster.JobAnnotation] != string(job.UID) || pod.DeletionTimestamp != nil || cluster.Done(pod):
		case jobs.HasElasticGate(&pod.Spec):
			gated++
		default:
			running++
		}
	}
	s.say("suspend=%t, %d pods ungated, %d gated", cluster.Suspended(job), running, gated)
	all := s.slicesOf(job)
	number := func(name string) string {
		return "#" + strconv.Itoa(1+slices.IndexFunc(all, func(w *v1beta2.Workload) bool { return w.Name == name }))
	}
	for _, w := range all {
		words := []string{number(w.Name), fmt.Sprint("count=", w.Spec.PodSets[0].Count)}
		if a := w.Status.Admission; a != nil {
			words = append(words, fmt.Sprint("admission=", *a.PodSetAssignments[0].Count))
		}
		if a := w.Status.Admission; a != nil && a.PodSetAssignments[0].TopologyAssignment != nil {
			words = append(
				words,
				"on="+explain.Domains(conversion.ReadTopologyAssignment(a.PodSetAssignments[0].TopologyAssignment).Domains),
			)
		}
		for _, r := range w.Status.ReclaimablePods {
			words = append(words, fmt.Sprint("reclaimable=", r.Count))
		}
		if first := w.Annotations[api.SliceNameAnnotation]; first != "" {
			words = append(words, "first="+number(first))
		}
		if old := w.Annotations[api.SliceReplacementForAnnotation]; old != "" {
			words = append(words, "replaces="+number(strings.TrimPrefix(old, namespace+"/")))
		}
		end := meta.FindStatusCondition(w.Status.Conditions, api.ConditionFinished)
		for _, c := range w.Status.Conditions {
			outdated := c.Type == api.ConditionPodsReady && end != nil && end.Reason == events.SliceReplaced
			if c.Status == metav1.ConditionTrue && c.Type != api.ConditionFinished && !outdated {
				words = append(words, c.Type)
			}
		}
		if end != nil {
			words = append(words, "Finished/"+end.Reason)
		}
		s.say("%s", strings.Join(words, " "))
	}
}

// dropTopologyGate suspends a Job for a moment, since only then can its template be edited.
func (s *story) dropTopologyGate(name string) {
	for _, edit := range []func(*batchv1.Job){
		func(job *batchv1.Job) { job.Spec.Suspend = new(true) },
		func(job *batchv1.Job) { job.Status.StartTime = nil },
		func(job *batchv1.Job) {
			job.Spec.Template.Spec.SchedulingGates = []corev1.PodSchedulingGate{jobs.ElasticGate}
		},
		func(job *batchv1.Job) { job.Spec.Suspend = new(false) },
	} {
		s.must(cluster.Edit(s.api, jobs.BatchJob, s.job(name), edit))
		s.stage.Pass(time.Second)
	}
}

// growAsKueue does, as far as the last argument says, what Kueue does for a Job that has grown.
func (s *story) growAsKueue(args []datadriven.CmdArg) {
	job, until := s.job(args[0].Key), args[1].Key
	old := s.workload(job)
	next := &v1beta2.Workload{Spec: *old.Spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
		Namespace: namespace, Name: jobs.SliceName(jobs.Of(job), jobs.Of(job).Progress().Elastic, false),
		Labels: old.Labels, OwnerReferences: old.OwnerReferences, Finalizers: old.Finalizers,
		Annotations: map[string]string{
			api.ElasticJobAnnotation: "true", api.SliceNameAnnotation: old.Annotations[api.SliceNameAnnotation],
			api.SliceReplacementForAnnotation: namespace + "/" + old.Name,
		},
	}}
	next.Spec.PodSets = jobs.Of(job).PodSets()
	s.must(s.api.Create(events.KindWorkload, next))
	if until == "pending" {
		return
	}
	s.must(cluster.Edit(s.api, events.KindWorkload, s.workload(job), func(w *v1beta2.Workload) {
		s.admitAsKueue(w)
		s.api.Set(w, api.ConditionAdmitted, until != "reserved", "Admitted")
	}))
	if until != "admitted" {
		s.must(cluster.Edit(s.api, events.KindWorkload, old, func(w *v1beta2.Workload) {
			s.api.Set(w, api.ConditionFinished, true, events.SliceReplaced)
		}))
	}
}
