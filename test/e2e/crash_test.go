package e2e

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/test/e2e/story"
)

// Jobs arrive, start and end all the while. Each process is killed just after
// a wave has begun to start, and is away while the next arrives.
func TestKillEachProcessInMidBurst(t *testing.T) {
	const quota, wave = 6, 8
	s := story.Alone(t, story.Options{Split: true})
	d, history := s.Docket, s.History()
	s.Queue("q", quota)

	ctx, cancel := context.WithCancel(t.Context())
	var tasks sync.WaitGroup
	defer tasks.Wait()
	defer cancel()
	tasks.Go(func() { endEveryPod(ctx, s) })
	total := 0
	submitWave := func() {
		for range wave {
			job := s.NewJob(fmt.Sprint("job-", total), "q", int32(1+total%2))
			total++
			// Without ingest's webhooks it is refused, and its user tries again.
			tasks.Go(func() {
				for ctx.Err() == nil && client.IgnoreAlreadyExists(s.Client.Create(ctx, job.DeepCopy())) != nil {
					time.Sleep(200 * time.Millisecond)
				}
			})
		}
	}
	for _, victim := range []*story.Process{d.Scheduler, d.NATS, d.Actuator, d.Ingest} {
		earlier := total
		submitWave()
		s.Eventually("the wave begins to start", func() error {
			return story.Want(len(history.Switches()) > earlier, "%d Jobs have started", len(history.Switches()))
		})
		victim.Kill()
		submitWave()
		time.Sleep(time.Second) // the outage; any length will do
		s.Must(victim.Start())
	}

	s.Eventually("every Job has succeeded", func() error {
		var jobs batchv1.JobList
		s.List(&jobs)
		done := slices.DeleteFunc(jobs.Items, func(job batchv1.Job) bool { return !story.Ended(&job) || job.Status.Failed > 0 })
		return story.Equal("their number", len(done), total)
	})
	s.Must(story.Equal("the number of starts and stops", len(history.Switches()), total))
	s.Must(story.Equal("the number of Workloads", len(s.Workloads()), total))
	s.Must(story.Equal("the most pods that were let run at once", peak(history.Versions()), quota))
}

func endEveryPod(ctx context.Context, s *story.Story) {
	succeeded := client.RawPatch(types.MergePatchType, []byte(`{"status": {"phase": "Succeeded"}}`))
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		var pods corev1.PodList
		// A pod that is missed is ended the next time round.
		_ = s.Client.List(ctx, &pods, client.InNamespace(s.Namespace), client.MatchingFields{"status.phase": "Running"})
		for _, pod := range pods.Items {
			_ = s.Client.Status().Patch(ctx, &pod, succeeded)
		}
	}
}

// peak is the most pods that resumed Jobs had yet to finish at any one time.
func peak(versions []*batchv1.Job) (most int32) {
	var sum int32
	pods := map[string]int32{}
	for _, job := range versions {
		sum -= pods[job.Name]
		pods[job.Name] = 0
		if !story.Suspended(job) && !story.Ended(job) {
			pods[job.Name] = *job.Spec.Completions - job.Status.Succeeded
		}
		sum += pods[job.Name]
		most = max(most, sum)
	}
	return most
}
