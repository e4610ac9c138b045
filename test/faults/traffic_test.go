//go:build unix

package faults

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/test/e2e/story"
)

const (
	queue = "team"
	// quota is in Jobs. One more than fits is kept in the queue.
	quota = 5
	// startedOnce is the generation of a Job that was resumed, and not stopped since.
	startedOnce = 2
	prefix      = "job-"
	pace        = 200 * time.Millisecond
)

// traffic is a user who submits Jobs and lets them succeed, and who tries again
// whatever fails. It notes each time that it sees Docket do harm.
type traffic struct {
	s *story.Story
	// turn is held during a step, and by whoever needs the cluster to be quiet.
	turn sync.Mutex

	mu                 sync.Mutex
	submitted, started int // the highest numbers
	harm               error
}

func startTraffic(s *story.Story) (t *traffic, stop func()) {
	t = &traffic{s: s}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(pace) {
			t.step(ctx)
		}
	})
	return t, func() {
		cancel()
		running.Wait()
	}
}

func (t *traffic) step(ctx context.Context) {
	t.turn.Lock()
	defer t.turn.Unlock()
	c, here := t.s.Client, client.InNamespace(t.s.Namespace)
	var jobs batchv1.JobList
	var pods corev1.PodList
	if c.List(ctx, &jobs, here) != nil || c.List(ctx, &pods, here) != nil {
		return
	}
	if t.look(jobs.Items) <= quota {
		t.mu.Lock()
		t.submitted++
		job := t.s.NewJob(prefix+strconv.Itoa(t.submitted), queue, 1)
		t.mu.Unlock()
		_ = c.Create(ctx, job)
	}
	for _, pod := range pods.Items {
		if strings.HasPrefix(pod.Name, prefix) && pod.Status.Phase == corev1.PodRunning {
			_ = c.Status().Patch(ctx, &pod, client.RawPatch(types.MergePatchType, []byte(`{"status": {"phase": "Succeeded"}}`)))
		}
	}
	for _, job := range jobs.Items {
		if story.Ended(&job) {
			_ = c.Delete(ctx, &job, client.PropagationPolicy(metav1.DeletePropagationBackground))
		}
	}
}

// look checks a consistent list, and returns how many Jobs are not done.
func (t *traffic) look(jobs []batchv1.Job) (open int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	running := 0
	for _, job := range jobs {
		if job.Generation > startedOnce && t.harm == nil {
			t.harm = fmt.Errorf("the Job %s was stopped after it had started", job.Name)
		}
		if number, err := strconv.Atoi(strings.TrimPrefix(job.Name, prefix)); err == nil && !story.Suspended(&job) {
			t.started = max(t.started, number)
		}
		if job.Status.Succeeded > 0 || story.Ended(&job) {
			continue
		}
		open++
		if !story.Suspended(&job) {
			running++
		}
	}
	if running > quota && t.harm == nil {
		t.harm = fmt.Errorf("%d Jobs ran on a quota of %d", running, quota)
	}
	return open
}

// flows waits until a Job that is yet to be submitted has started.
func (t *traffic) flows(s *story.Story) {
	s.Helper()
	t.mu.Lock()
	before := t.submitted
	t.mu.Unlock()
	s.Eventually("a new Job starts", func() error {
		t.mu.Lock()
		defer t.mu.Unlock()
		return story.Want(t.started > before, "the last to start was number %d, and %d are submitted", t.started, t.submitted)
	})
}

// quietly runs do while the user does nothing.
func (t *traffic) quietly(do func()) {
	t.turn.Lock()
	defer t.turn.Unlock()
	do()
}

// settled returns nil if no Job will start or end until the user acts again.
func (t *traffic) settled() error {
	var jobs batchv1.JobList
	t.s.List(&jobs)
	running, waiting := 0, 0
	for _, job := range jobs.Items {
		switch {
		case story.Ended(&job):
		case story.Suspended(&job):
			waiting++
		case len(t.s.Pods(job.Name)) == 0:
			return fmt.Errorf("the Job %s is starting or ending", job.Name)
		default:
			running++
		}
	}
	return story.Want(waiting == 0 || running == quota, "%d Jobs wait while %d run", waiting, running)
}

func (t *traffic) harmless() error {
	var jobs batchv1.JobList
	err := t.s.Client.List(context.Background(), &jobs, client.InNamespace(t.s.Namespace))
	t.look(jobs.Items)
	t.mu.Lock()
	defer t.mu.Unlock()
	return errors.Join(err, t.harm)
}
