package e2e

import (
	"cmp"
	"testing"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestLenderReclaims(t *testing.T) {
	s := story.Alone(t, story.Options{Record: "reclaim", Config: "fairSharing: {preemptionStrategies: [LessThanInitialShare]}\n"})
	history := s.History()
	s.Flavor("gpu", v1beta2.ResourceFlavorSpec{})
	for name, quota := range map[string]int64{"owner": 4, "guest": 0} {
		s.QueueOf(name, []v1beta2.FlavorQuotas{s.Quota("gpu", quota)}, func(spec *v1beta2.ClusterQueueSpec) {
			spec.CohortName, spec.Preemption = "lab", &v1beta2.ClusterQueuePreemption{ReclaimWithinCohort: "Any"}
		})
	}
	s.Submit("sweep", "guest", 3)
	s.Runs("sweep")
	s.Eventually("the guest shows its share", func() error {
		share := s.ClusterQueue("guest").Status.FairSharing
		return story.Want(share != nil && share.WeightedShare == 750, "it shows %v", share)
	})

	s.Submit("train", "owner", 2)
	s.Runs("train")
	train, sweep := s.Workload("train"), s.Workload("sweep")
	s.Shows("sweep", "Preempted=True/InCohortReclamation", train.Name)
	s.Shows("train", "QuotaReserved=True", sweep.Name)
	s.Event(sweep, "Preempted", train.Name)
	s.Event(train, "PreemptedWorkload", sweep.Name)

	s.Succeed("train")
	s.Runs("sweep")
	s.Shows("sweep", "PodsReady=True/Started")
	history.Expect("start sweep", "stop sweep", "start train", "start sweep")
}

// Kubernetes lets completions change only along with parallelism.
func TestPartialAdmissionOfAnIndexedJob(t *testing.T) {
	s := story.Shared(t)
	s.Queue("q", 3)
	s.Submit("train", "q", 5, func(job *batchv1.Job) {
		job.Spec.CompletionMode = new(batchv1.IndexedCompletion)
		job.Annotations = map[string]string{api.MinParallelismAnnotation: "2", api.CompletionsEqualParallelismAnnotation: "true"}
	})
	hasSize := func(want int32) func() error {
		return func() error {
			spec := s.Job("train").Spec
			return cmp.Or(story.Equal("parallelism", *spec.Parallelism, want), story.Equal("completions", *spec.Completions, want))
		}
	}
	s.Runs("train")
	s.Must(hasSize(3)())
	s.Uses("q", 3)

	s.Patch(s.Workload("train"), `{"spec": {"active": false}}`)
	s.Eventually("the Job is restored", hasSize(5))
}

func TestTimeLimitAndRetention(t *testing.T) {
	s := story.Alone(
		t,
		story.Options{Record: "limits", Config: "objectRetentionPolicies: {workloads: {afterFinished: 0s, afterDeactivatedByKueue: 0s}}\n"},
	)
	s.Queue("q", 2)
	s.Gone(s.Submit("endless", "q", 1, story.Label(api.MaxExecTimeLabel, "1")))

	s.Submit("brief", "q", 2)
	s.Runs("brief")
	workload := s.Workload("brief")
	s.EndPods(s.Pods("brief"), "Succeeded")
	s.Gone(workload)
	s.Must(story.Want(story.Ended(s.Job("brief")), "the Job has not ended"))
}
