package inspect

import (
	"context"
	"errors"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/podcause"
)

const deployment events.Kind = "Deployment.apps"

func unknown(err error) bool {
	refusal, refused := errors.AsType[*query.Error](err)
	return refused && refusal.Code == http.StatusNotFound
}

func refOf(ref metav1.OwnerReference, namespace string) query.Ref {
	return query.Ref{Kind: jobs.KindOf(schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)), Namespace: namespace, Name: ref.Name}
}

func (q question) about(job query.Ref) query.Request {
	return query.Request{Topic: q.Topic, Namespace: q.Namespace, Kind: string(job.Kind), Name: job.Name}
}

func (q question) explanation(ctx context.Context) (query.Explanation, error) {
	e, err := query.Ask[query.Explanation](ctx, q.log, q.viewer, q.Request)
	if unknown(err) && q.Kind != "" && query.Means(q.Kind, deployment) && q.cluster != nil {
		return e, q.withRefusal(ctx, err)
	}
	l, err := q.lineage(ctx, err)
	if l == nil {
		return e, err
	}
	unqueued := query.Explanation{Workload: query.Workload{
		Ref: query.Ref{Kind: podgroup.Pod, Namespace: q.Namespace, Name: q.Name}, Status: query.NotQueued, Message: l.whyNoJob(),
	}}
	for _, job := range l.jobs {
		e, err := query.Ask[query.Explanation](ctx, q.log, q.viewer, q.about(job))
		e.ViaPod = q.Name
		switch {
		case unknown(err):
		case err != nil || e.Status != query.NotQueued:
			return e, err
		case unqueued.ViaPod == "":
			unqueued = e
		}
	}
	return unqueued, nil
}

func (q question) history(ctx context.Context) (query.History, error) {
	h, err := query.Ask[query.History](ctx, q.log, q.viewer, q.Request)
	l, err := q.lineage(ctx, err)
	if l == nil {
		return h, err
	}
	for _, job := range l.jobs {
		if h, err = query.Ask[query.History](ctx, q.log, q.viewer, q.about(job)); !unknown(err) {
			h.ViaPod = q.Name
			return h, err
		}
	}
	return h, query.NotFound("pod %q has no history. %s", q.Name, l.whyNoJob())
}

// withRefusal adds to the log's refusal why a Deployment has no pods, which alone would be queued.
func (q question) withRefusal(ctx context.Context, err error) error {
	ctx, cancel := context.WithTimeout(ctx, eventsTimeout)
	defer cancel()
	q.cluster.refusals(ctx, query.Ref{Kind: deployment, Namespace: q.Namespace, Name: q.Name}, 0, func(e *corev1.Event) {
		c := podcause.Refusal(e)
		err = query.NotFound("%v. As of %s, %s: %s. %s", err, c.LastSeen.Std().Format("15:04:05 UTC"), c.Message, c.Detail, c.Advice)
	})
	return err
}

// lineage is a pod, and the jobs that it may belong to, the likeliest first.
type lineage struct {
	pod  *corev1.Pod
	jobs []query.Ref
	// unread is the owner whose own owners are not known.
	unread *query.Ref
}

// lineage reads the pod that a question may name, if the log has failed to find it. Without one, it returns the error to give.
func (q question) lineage(ctx context.Context, fromLog error) (*lineage, error) {
	if !unknown(fromLog) || q.cluster == nil || !query.Means(q.Kind, podgroup.Pod) {
		return nil, fromLog
	}
	ctx, cancel := context.WithTimeout(ctx, podsTimeout)
	defer cancel()
	pod, err := q.cluster.core.Pods(q.Namespace).Get(ctx, q.Name, metav1.GetOptions{})
	switch {
	case err == nil:
	case q.Kind == "" || unserved(err):
		return nil, fromLog
	case apierrors.IsNotFound(err):
		return nil, query.NotFound("there is no pod %q in namespace %q; if it was deleted, ask about its job, or see its history",
			q.Name, q.Namespace)
	case apierrors.IsForbidden(err):
		return nil, query.Forbidden("you may not read pod %q in namespace %q, so its job is not known; name the job, as in job/NAME",
			q.Name, q.Namespace)
	default:
		return nil, query.Unavailable("%s; name the pod's job, as in job/NAME", q.cluster.unread("pods", err))
	}
	l := &lineage{pod: pod}
	if group := groupOf(pod); group.Name != "" {
		l.jobs = append(l.jobs, group)
	}
	// Of several queued owners, the highest has the Workload.
	chain, err := q.cluster.chain(ctx, ownerOf(pod), func(metav1.OwnerReference) bool { return false })
	for _, owner := range slices.Backward(chain) {
		l.jobs = append(l.jobs, refOf(owner, q.Namespace))
	}
	if err != nil {
		l.unread = new(refOf(chain[len(chain)-1], q.Namespace))
	}
	// This needs no right to read the owners.
	if name := pod.Annotations[api.WorkloadAnnotation]; name != "" {
		l.jobs = append(l.jobs, query.Ref{Kind: events.KindWorkload, Namespace: q.Namespace, Name: name})
	}
	return l, nil
}

func (l *lineage) whyNoJob() string {
	switch {
	case l.pod.Labels[api.ManagedKey] == "true" || l.pod.Labels[api.PodSetLabel] != "":
		return "The pod has Docket's labels, but the log has no job for it: the job is either very new, or gone"
	case l.unread != nil:
		return "Docket has not started the pod, and its owner " + l.unread.String() + " is not queued, and could not be read"
	case len(l.jobs) > 0:
		return "Docket queues neither the pod nor its owner " + l.jobs[0].String() +
			", so the pod needs no quota; for its state, describe it with kubectl"
	}
	return "Docket does not queue the pod, so it needs no quota: it lacks the label " + api.QueueLabel +
		", or pods are not queued in its namespace; for its state, describe it with kubectl"
}
