package answer

import (
	"cmp"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query"
)

// subject is a Workload, or a job that has none.
type subject struct {
	*ledger.Workload
	job *ledger.Object
}

// NeedsName refuses a question that does not say which job it is about.
func NeedsName(v query.Viewer, q query.Request) error {
	if q.Namespace == "" || q.Name == "" {
		return query.BadRequest("say which job, with a namespace and a name")
	}
	return v.MayAskAbout(q.Namespace)
}

func (r Reader) find(q query.Request) (subject, error) {
	if err := NeedsName(r.Viewer, q); err != nil {
		return subject{}, err
	}
	s := r.State
	for _, kind := range s.Config.Kinds {
		if job := s.Named(kind, q.Namespace, q.Name); job != nil && job.Job != nil && query.Means(q.Kind, kind) {
			return subject{job.Bound, job}, nil
		}
	}
	if query.Means(q.Kind, events.KindWorkload) {
		if o := s.Named(events.KindWorkload, q.Namespace, q.Name); o != nil && o.Bound != nil {
			return subject{o.Bound, o.Bound.Job}, nil
		}
	}
	if q.At != (query.Moment{}) {
		return subject{}, NotFound(q, "it may not have existed at "+q.At.String()+", so give --at a record from its history")
	}
	return subject{}, NotFound(q, "if it was deleted, see its history, or ask about an earlier time with --at")
}

// NotFound says that the log knows no such job, and what may be the matter.
func NotFound(q query.Request, hint string) error {
	switch {
	case q.Kind == "":
	case query.Means(q.Kind, "Pod"):
		hint = "a log has no pods of jobs, groups or sets, so ask about job/NAME, podgroup/NAME or statefulset/NAME; " + hint
	case query.Means(q.Kind, "Deployment.apps"):
		hint = "a Deployment's pods are queued one by one, so ask about pod/NAME"
	case query.Means(q.Kind, "LeaderWorkerSet.leaderworkerset.x-k8s.io"):
		hint = "its replicas are queued one by one, as NAME-0, NAME-1 and so on; " + hint
	}
	return query.NotFound(
		"Docket knows no %s %q in namespace %q; check -n, and that its kind is queued; %s",
		cmp.Or(q.Kind, "job"),
		q.Name,
		q.Namespace,
		hint,
	)
}
