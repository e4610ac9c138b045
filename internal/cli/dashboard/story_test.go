package dashboard_test

import (
	"fmt"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/logsource"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/projections"
	"github.com/docket-queue/docket/store"
)

// hostile is a name that no API server would take, but a log from a stranger may hold.
const hostile = `<img src=x onerror=alert(1)>"'&at=1#`

// crowd is how many jobs wait in the queue batch: more than two pages.
const crowd = 45

// story records a log with the scheduler's own rules, one step a second from 09:00:00.
// The cohort company has the cohort lab, with research (8 GPUs) and ads (2).
func story(t *testing.T) *logtest.Log {
	t.Helper()
	log := logtest.New(t)
	research := logtest.Queue(8, "")
	research.Object.ClusterQueue.Cohort = "lab"
	research.Object.ClusterQueue.Preemption.Reclaim = events.AnyPriority
	opening := append(logtest.Opening(log.ID().String(), 8), research,
		fact(events.Object{Kind: events.KindCohort, Name: "lab", Cohort: &events.Cohort{Parent: "company"}}))
	opening = append(opening, team("ads", "lab", 2)...)
	opening = append(opening, team("batch", "", 1)...)
	log.Observe(append(opening, team(hostile, hostile, 1)...)...)

	sweep := job("ads", "sweep", 8)
	log.Observe(sweep...)                       // :01, it borrows
	log.Observe(job("lab", "train", 6)...)      // :02, it preempts
	log.Observe(gone(sweep[0]), gone(sweep[1])) // :03, train gets in
	later := append(job("lab", "tune", 8), job("lab", "giant", 64)...)
	later = append(later, job(hostile, hostile, 1)...)
	later = append(later, job(hostile, hostile+"2", 1)...)
	for i := range crowd + 1 {
		later = append(later, job("batch", fmt.Sprintf("item-%02d", i), 1)...)
	}
	log.Observe(later...) // :04
	return log
}

// engine answers as docket ui --log does.
func engine(t *testing.T, records []store.Record) query.Answerer {
	return projections.NewAnswerer(t.Context(), logsource.Ended(logtest.Each(records)), nil)
}

func fact(o events.Object) events.Fact {
	o.UID, o.Created = events.UID(string(o.Kind)+"/"+o.Namespace+"/"+o.Name), logtest.Start
	return events.Fact{Object: &o}
}

func gone(f events.Fact) events.Fact { return events.Fact{Deleted: &events.Deleted{UID: f.Object.UID}} }

// team is a ClusterQueue, and a namespace of the same name that leads to it.
func team(name, cohort string, gpus int64) []events.Fact {
	queue := logtest.Queue(gpus, "").Object.ClusterQueue
	queue.Cohort = cohort
	return []events.Fact{
		fact(events.Object{Kind: events.KindNamespace, Name: name}),
		fact(events.Object{Kind: events.KindClusterQueue, Name: name, ClusterQueue: queue}),
		fact(
			events.Object{
				Kind:       events.KindLocalQueue,
				Namespace:  name,
				Name:       logtest.LocalQueue,
				LocalQueue: &events.LocalQueue{ClusterQueue: name},
			},
		),
	}
}

// job is a Job and its Workload, without which it could not preempt.
func job(namespace, name string, gpus int64) []events.Fact {
	owner := logtest.Job(name, gpus)
	o := owner.Object
	o.Namespace, o.Job.Spec.MaxSeconds = namespace, 3600
	return []events.Fact{owner, fact(events.Object{
		Kind: events.KindWorkload, Namespace: namespace, Name: o.Job.WorkloadName,
		Owner: &events.Owner{Kind: o.Kind, UID: o.UID}, Workload: &events.Workload{Spec: o.Job.Spec},
	})}
}
