package story

import (
	"context"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// WatchForDouble looks out for a Job that runs on both workers. The function that
// it returns gives the time when it was first seen to, or zero.
//
// Two clusters' watches have no common order. So each sight of the Job running
// leads to a read of the other worker, and then of this one again: if it has not
// changed meanwhile, both ran at once.
func (f *Fleet) WatchForDouble(name string) func() time.Time {
	f.Helper()
	var (
		mu    sync.Mutex
		first time.Time
	)
	ctx := f.T.Context()
	runs := func(job *batchv1.Job) bool {
		return job.Name == name && !Suspended(job) && job.DeletionTimestamp == nil
	}
	runsOn := func(w *Worker, job *batchv1.Job) bool {
		return w.Client.Get(ctx, client.ObjectKey{Namespace: f.Namespace, Name: name}, job) == nil && runs(job)
	}
	for here, there := range map[*Worker]*Worker{f.East: f.West, f.West: f.East} {
		var jobs batchv1.JobList
		here.List(&jobs)
		stream, err := watchtools.NewRetryWatcherWithContext(ctx, jobs.ResourceVersion, &cache.ListWatch{
			WatchFuncWithContext: func(ctx context.Context, opts metav1.ListOptions) (watch.Interface, error) {
				return here.Client.Watch(ctx, &batchv1.JobList{}, &client.ListOptions{Namespace: f.Namespace, Raw: &opts})
			},
		})
		f.Must(err)
		go func() {
			for event := range stream.ResultChan() {
				var other, again batchv1.Job
				job, ok := event.Object.(*batchv1.Job)
				if !ok || !runs(job) || !runsOn(there, &other) || !runsOn(here, &again) || again.UID != job.UID ||
					again.Generation != job.Generation {
					continue
				}
				mu.Lock()
				if first.IsZero() {
					first = time.Now()
				}
				mu.Unlock()
			}
		}()
	}
	return func() time.Time {
		mu.Lock()
		defer mu.Unlock()
		return first
	}
}
