package logtest

import (
	"crypto/sha256"
	"fmt"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
)

// What Begin creates.
const (
	Namespace    = "lab"
	LocalQueue   = "team"
	ClusterQueue = "research"
	Flavor       = "a100"
	GPU          = "nvidia.com/gpu"
)

// Begin observes a cluster with one queue of 8 GPUs.
func (l *Log) Begin() *Log {
	l.t.Helper()
	l.Observe(Opening(l.ID().String(), 8)...)
	return l
}

// Opening is a log's first facts, of a cluster with one queue.
func Opening(log string, gpus int64) []events.Fact {
	return []events.Fact{
		{IngestStarted: &events.IngestStarted{Log: log}},
		{Config: &events.Config{Kinds: []events.Kind{jobs.BatchJob}}},
		object(events.Object{Kind: events.KindNamespace, Name: Namespace}),
		object(events.Object{Kind: events.KindResourceFlavor, Name: Flavor, Flavor: &events.Flavor{}}),
		Queue(gpus, ""),
		object(
			events.Object{
				Kind:       events.KindLocalQueue,
				Namespace:  Namespace,
				Name:       LocalQueue,
				LocalQueue: &events.LocalQueue{ClusterQueue: ClusterQueue},
			},
		),
	}
}

// Story begins a log in which the Jobs first and second are admitted, third
// waits until first has succeeded, and giant can never fit.
func (l *Log) Story() *Log {
	l.t.Helper()
	l.Begin()
	l.Observe(Job("first", 4), Job("second", 4))
	l.Observe(Job("third", 4), Job("giant", 16))
	l.Observe(Succeeded(Job("first", 4)))
	return l
}

// Queue is the ClusterQueue.
func Queue(gpus int64, stop events.StopPolicy) events.Fact {
	return object(events.Object{Kind: events.KindClusterQueue, Name: ClusterQueue, ClusterQueue: &events.ClusterQueue{
		Namespaces: &events.Selector{}, Stop: stop,
		Groups: []events.ResourceGroup{{
			Resources: []string{GPU},
			Flavors:   []events.FlavorQuota{{Flavor: Flavor, Quotas: []events.Quota{{Resource: GPU, Nominal: gpus}}}},
		}},
	}})
}

// Job is a suspended Job of one pod, in the LocalQueue.
func Job(name string, gpus int64) events.Fact {
	shape := sha256.Sum256(fmt.Append(nil, gpus))
	pod := events.Pod{Containers: []events.Container{{Requests: []events.Quantity{{Resource: GPU, Value: gpus}}}}}
	return object(events.Object{Kind: jobs.BatchJob, Namespace: Namespace, Name: name, Job: &events.Job{
		WorkloadName: "job-" + name,
		Suspended:    true,
		Spec: &events.Spec{
			Queue:          LocalQueue,
			SchedulingHash: events.Hash(shape[:]),
			PodSets:        []events.PodSet{{Name: "main", Count: 1, Pod: pod}},
		},
	}})
}

// Succeeded marks a Job as done.
func Succeeded(job events.Fact) events.Fact {
	job.Object.Job.Suspended, job.Object.Job.Outcome = false, events.Succeeded
	return job
}

func object(o events.Object) events.Fact {
	o.UID, o.Created = events.UID(string(o.Kind)+"/"+o.Name), Start
	return events.Fact{Object: &o}
}
