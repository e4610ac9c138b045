package kueuectl

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
)

// creationTime is how long a new job may lack the object of its Workload before a listing says so.
const creationTime = 5 * time.Second

// addJobs adds to a table of Workloads the jobs that the scheduler knows, and of which the cluster had none.
// The scheduler names a job's Workload before the object exists, whose creation may be refused.
func (l *listing) addJobs(f Filter, known []query.Workload, listed map[query.Ref]bool, now time.Time) {
	kind, name, _ := strings.Cut(f.For, "/")
	for _, w := range known {
		ended := w.Status == query.Finished || w.Status == query.Stopping
		if listed[workloadRef(w.Namespace, w.Workload)] || w.Kind == events.KindWorkload || ended {
			continue
		}
		if w.Workload != "" {
			if now.Sub(w.Created.Std()) < creationTime {
				continue
			}
			w.Workload, w.Message = "", "Its Workload has not been created; if that lasts, the job's Events say why. "+w.Message
		}
		if f.takes(w) && matches(name, w.Name) && query.Means(kind, w.Kind) {
			l.rows = append(l.rows, workloadRow(w, now, l.wide()))
		}
	}
}

func workloadRef(namespace, name string) query.Ref {
	return query.Ref{Kind: events.KindWorkload, Namespace: namespace, Name: name}
}

// maxReasons keeps the notes from pushing the table off the screen.
const maxReasons = 5

// noteWithoutWorkload gives the reasons that only -o wide has a column for.
func (s *Session) noteWithoutWorkload(l *listing, rows []row) {
	if l.wide() || l.names() || l.encoder != nil {
		return
	}
	without := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.name != "" || r.job.Name == "" })
	for _, r := range without[:min(len(without), maxReasons)] {
		s.note("%s in namespace %s has no Workload yet: %s", r.job, r.namespace, cmp.Or(r.message, "see docket explain"))
	}
	if more := len(without) - maxReasons; more > 0 {
		s.note("More jobs with no Workload: %d; -o wide gives each one's reason.", more)
	}
}
