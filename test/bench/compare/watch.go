package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// sightings holds when each Job was first seen to reach one state.
type sightings struct {
	state string
	mu    sync.Mutex
	times map[string]map[string]time.Time // by namespace and name
}

func newSightings(state string) *sightings {
	return &sightings{state: state, times: map[string]map[string]time.Time{}}
}

func (s *sightings) mark(namespace, job string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.times[namespace] == nil {
		s.times[namespace] = map[string]time.Time{}
	}
	if _, seen := s.times[namespace][job]; !seen {
		s.times[namespace][job] = time.Now()
	}
}

func (s *sightings) count(t team) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.times[t.name])
}

// await returns the times by name, once that many of the team's Jobs have one.
func (s *sightings) await(ctx context.Context, t team, jobs int) (map[string]time.Time, error) {
	for seen := s.count(t); seen < jobs; seen = s.count(t) {
		what := fmt.Sprintf("more than %d of the %d Jobs in %s to be %s", seen, jobs, t.name, s.state)
		if err := poll(ctx, what, 10*time.Millisecond, func() (bool, error) { return s.count(t) > seen, nil }); err != nil {
			return nil, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.times[t.name]), nil
}

// anyVersion starts a watch with all that the API server has cached.
const anyVersion = "0"

// keepWatching resumes a watch that ends, as one that falls behind does. watch
// takes a resource version, and returns the one to go on from.
func keepWatching(ctx context.Context, watch func(context.Context, string) (string, error)) (err error) {
	for version := anyVersion; err == nil; {
		version, err = watch(ctx, version)
		if err == nil {
			err = sleep(ctx, 10*time.Millisecond)
		}
	}
	return err
}

func (t *trial) watchJobs(ctx context.Context, version string) (string, error) {
	w, err := t.batch.Jobs("").Watch(ctx, metav1.ListOptions{ResourceVersion: version})
	if err != nil {
		return "", fmt.Errorf("cannot watch Jobs: %w", err)
	}
	defer w.Stop()
	for event := range w.ResultChan() {
		job, ok := event.Object.(*batchv1.Job)
		if !ok {
			return anyVersion, nil
		}
		version = job.ResourceVersion
		if job.Spec.Suspend != nil && !*job.Spec.Suspend {
			t.resumed.mark(job.Namespace, job.Name)
		}
	}
	return version, nil
}

// A glimpse is the little that is decoded of a Workload or a queue.
type glimpse struct {
	Metadata struct {
		Namespace, ResourceVersion string
		OwnerReferences            []struct{ Name string }
	}
	Status struct{ Conditions []metav1.Condition }
}

func (t *trial) watchWorkloads(ctx context.Context, version string) (string, error) {
	stream, err := t.request(http.MethodGet, kueueAPI+"/workloads").Param("watch", "true").Param("resourceVersion", version).Stream(ctx)
	if err != nil {
		return "", fmt.Errorf("cannot watch Workloads: %w", err)
	}
	defer stream.Close()
	for decoder := json.NewDecoder(stream); ; {
		var event struct {
			Type   string
			Object glimpse
		}
		err := decoder.Decode(&event)
		if event.Type == "ERROR" {
			return anyVersion, nil
		} else if err != nil {
			return version, nil
		}
		workload := event.Object.Metadata
		version = workload.ResourceVersion
		for _, job := range workload.OwnerReferences {
			t.queued.mark(workload.Namespace, job.Name)
			if meta.IsStatusConditionTrue(event.Object.Status.Conditions, "Admitted") {
				t.admitted.mark(workload.Namespace, job.Name)
			}
		}
	}
}
