package story

import (
	"context"
	"fmt"
	"slices"
	"sync"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// History is every version of a story's Jobs, in the API server's order. It
// shows what polling would miss.
type History struct {
	s        *Story
	mu       sync.Mutex
	versions []*batchv1.Job
}

// History begins one, with the Jobs as they are now.
func (s *Story) History() *History {
	s.Helper()
	var jobs batchv1.JobList
	s.List(&jobs)
	h := &History{s: s}
	for i := range jobs.Items {
		h.versions = append(h.versions, &jobs.Items[i])
	}
	stream, err := watchtools.NewRetryWatcherWithContext(s.T.Context(), jobs.ResourceVersion, &cache.ListWatch{
		WatchFuncWithContext: func(ctx context.Context, opts metav1.ListOptions) (watch.Interface, error) {
			return s.Client.Watch(ctx, &batchv1.JobList{}, &client.ListOptions{Namespace: s.Namespace, Raw: &opts})
		},
	})
	s.Must(err)
	go func() {
		for event := range stream.ResultChan() {
			if job, ok := event.Object.(*batchv1.Job); ok {
				h.mu.Lock()
				h.versions = append(h.versions, job)
				h.mu.Unlock()
			}
		}
	}()
	return h
}

// Versions returns the history up to the present.
func (h *History) Versions() (versions []*batchv1.Job) {
	h.s.Helper()
	var jobs batchv1.JobList
	h.s.List(&jobs)
	h.s.Eventually("the watch of Jobs has caught up", func() error {
		h.mu.Lock()
		defer h.mu.Unlock()
		versions = slices.Clone(h.versions)
		for _, job := range jobs.Items {
			if !slices.ContainsFunc(versions, func(v *batchv1.Job) bool { return v.ResourceVersion == job.ResourceVersion }) {
				return fmt.Errorf("it lacks version %s of %s", job.ResourceVersion, job.Name)
			}
		}
		return nil
	})
	return versions
}

// Switches lists each "start NAME" and "stop NAME", in order.
func (h *History) Switches() (switches []string) {
	h.s.Helper()
	suspended := map[string]bool{}
	for _, job := range h.Versions() {
		switch was, known := suspended[job.Name]; {
		case known && was && !Suspended(job):
			switches = append(switches, "start "+job.Name)
		case known && !was && Suspended(job):
			switches = append(switches, "stop "+job.Name)
		}
		suspended[job.Name] = Suspended(job)
	}
	return switches
}

// Expect ends the story unless Switches are exactly these.
func (h *History) Expect(switches ...string) {
	h.s.Helper()
	if got := h.Switches(); !slices.Equal(got, switches) {
		h.s.Fatalf("the Jobs' starts and stops were\n%q, want\n%q", got, switches)
	}
}
