package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/podcause"
)

// Each step of a question has its own time, so that a slow list of pods leaves some for the Events.
const (
	podsTimeout   = 5 * time.Second
	eventsTimeout = 3 * time.Second
)

func note(format string, args ...any) *query.Pods {
	return &query.Pods{Notes: []string{fmt.Sprintf(format, args...)}}
}

// pods returns nil for a job that should have none.
func (q question) pods(ctx context.Context, e *query.Explanation) *query.Pods {
	admitted := slices.Contains([]query.Status{query.Starting, query.Stuck, query.Running, query.Stopping}, e.Status)
	switch {
	case !admitted && (e.Status != query.Deactivated || len(e.Quota) == 0):
		return nil
	case e.Worker != "":
		return note("Its pods are on the worker cluster %s; for their causes, ask about %s in namespace %s there",
			e.Worker, e.Ref, e.Namespace)
	case q.cluster != nil:
		return q.cluster.survey(ctx, e)
	case e.Status == query.Running:
		return nil
	case q.At != (query.Moment{}):
		return note("This answer has no pods' causes: the log does not keep them, so they are known only for the present")
	}
	return note("This answer has no pods' causes: the log does not keep them, and no cluster was asked")
}

func (c *cluster) survey(ctx context.Context, e *query.Explanation) *query.Pods {
	s := podcause.NewSurvey(e)
	var notes []string
	add := func(text string) {
		if text != "" && !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	if err := c.podsOf(ctx, e, s.AddPod); unserved(err) {
		return note("%s", c.unread("pods", err))
	} else if err != nil {
		s.Partial()
		add(c.unread("pods", err))
	}
	if e.Kind == events.KindWorkload { // its controller need not mark its pods
		s.Partial()
		if e.Status != query.Running {
			add("Docket does not start this Workload's pods, and finds only those with the annotation " + api.WorkloadAnnotation)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, eventsTimeout)
	defer cancel()
	if s.WantsRefusals() {
		add(c.refusals(ctx, e.Ref, e.Created, s.AddRefusal))
	}
	if s.WantsPodEvents() {
		// The statuses have what these reasons say, and a large job has thousands of them.
		const others = "involvedObject.kind=Pod,reason!=FailedScheduling,reason!=BackOff,reason!=Failed"
		if err := c.eachWarning(ctx, others, s.AddPodEvent); err != nil {
			add(c.unread("Events", err))
		}
	}
	pods := s.Result()
	pods.Notes = append(notes, pods.Notes...)
	return &pods
}

// nameLabels are the labels in which operators put a job's name on its pods.
var nameLabels = map[events.Kind]string{
	"Job.batch":                             batchv1.JobNameLabel,
	"JobSet.jobset.x-k8s.io":                "jobset.sigs.k8s.io/jobset-name",
	"TrainJob.trainer.kubeflow.org":         "jobset.sigs.k8s.io/jobset-name",
	"RayCluster.ray.io":                     "ray.io/cluster",
	"SparkApplication.sparkoperator.k8s.io": "sparkoperator.k8s.io/app-name",
	"AppWrapper.workload.codeflare.dev":     "workload.codeflare.dev/appwrapper",
	podgroup.Replica:                        podgroup.LWSNameLabel,
}

// NameLabel returns the label that has the name of an object of this kind on its pods, or "".
func NameLabel(kind events.Kind) string { return nameLabels[kind] }

// objectOf names the object behind a job. A LeaderWorkerSet's replica is called SET-INDEX.
func objectOf(job query.Ref) query.Ref {
	if dash := strings.LastIndexByte(job.Name, '-'); job.Kind == podgroup.Replica && dash > 0 {
		job.Name = job.Name[:dash]
	}
	return job
}

// podsOf finds the pods of any kind of job by the marks that Docket gives them. Where the
// operator has a label for the job's name, that spares reading the namespace's other pods.
func (c *cluster) podsOf(ctx context.Context, e *query.Explanation, visit func(*corev1.Pod)) error {
	ctx, cancel := context.WithTimeout(ctx, podsTimeout)
	defer cancel()
	chain := sync.OnceValue(func() string { return c.firstSlice(ctx, e.Workload.Workload) })
	marked := metav1.ListOptions{LabelSelector: api.PodSetLabel}
	belongs := func(pod *corev1.Pod) bool {
		slice := pod.Annotations[api.SliceNameAnnotation]
		return pod.Annotations[api.WorkloadAnnotation] == e.Workload.Workload || (slice != "" && slice == chain())
	}
	if slices.Contains(podgroup.Kinds, e.Kind) { // gated pods have no marks of a start
		marked.LabelSelector = api.ManagedKey + "=true"
		belongs = func(pod *corev1.Pod) bool { return groupOf(pod) == e.Ref }
	}
	if e.Kind == podgroup.Pod {
		marked.FieldSelector = fields.OneTermEqualSelector("metadata.name", e.Name).String()
	}
	found := false
	if label, name := nameLabels[e.Kind], objectOf(e.Ref).Name; label != "" && validation.IsValidLabelValue(name) == nil {
		err := c.eachPod(ctx, metav1.ListOptions{LabelSelector: label + "=" + name}, func(pod *corev1.Pod) {
			// A job that was adopted while it ran may have pods with no marks.
			if belongs(pod) || (e.Kind != podgroup.Replica && jobs.ChainOf(pod.Annotations) == "") {
				found = true
				visit(pod)
			}
		})
		if err != nil || found {
			return err
		}
	}
	return c.eachPod(ctx, marked, func(pod *corev1.Pod) {
		if belongs(pod) {
			visit(pod)
		}
	})
}

// groupOf names the job of a pod that Docket gates, and is zero for any other.
func groupOf(pod *corev1.Pod) query.Ref {
	m := podgroup.MemberOf(&corev1.Pod{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}) // a pod that has ended would be no member
	if m == nil {
		return query.Ref{}
	}
	return query.Ref{Kind: m.Key.Kind, Namespace: m.Key.Namespace, Name: m.Key.Name}
}

// firstSlice returns the name by which an elastic job's pods know its Workload, or "". An asker may either get or list Workloads.
func (c *cluster) firstSlice(ctx context.Context, workload string) string {
	workloads := c.metadata.Resource(v1beta2.GroupVersion.WithResource("workloads")).Namespace(c.namespace)
	o, err := workloads.Get(ctx, workload, metav1.GetOptions{})
	if err == nil {
		return o.Annotations[api.SliceNameAnnotation]
	}
	if apierrors.IsForbidden(err) {
		list, err := workloads.List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", workload).String()})
		if err == nil && len(list.Items) == 1 {
			return list.Items[0].Annotations[api.SliceNameAnnotation]
		}
	}
	return ""
}
