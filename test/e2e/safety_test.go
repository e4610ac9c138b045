package e2e

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"testing"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/test/e2e/story"
)

const podKinds = "integrations: {frameworks: [batch/job, pod, statefulset]}\n"

// workOfEachKind runs a Job, a pod, a group of two and a set of two on all of a queue's
// 6 CPUs, before the Job "next". It returns a check that those very pods still run.
func workOfEachKind(s *story.Story) (set statefulSet, untouched func() error) {
	s.Helper()
	s.Queue("q", 6)
	s.Submit("train", "q", 1)
	solo := &corev1.Pod{ObjectMeta: s.Meta("solo"), Spec: story.Template().Spec}
	solo.Labels = map[string]string{api.QueueLabel: "q"}
	s.Create(solo)
	s.PodsRun(append(s.Join(story.Group{Name: "group", Queue: "q", Size: 2}, "a", "b"), solo)...)
	set = submitSet(s, "db", "q", 2)
	set.runs(2)
	s.Runs("train")
	s.Submit("next", "q", 1)
	s.Waits("next")
	running := func() map[types.UID]bool {
		var pods corev1.PodList
		s.List(&pods)
		uids := map[types.UID]bool{}
		for _, pod := range pods.Items {
			if pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil {
				uids[pod.UID] = true
			}
		}
		return uids
	}
	before := running()
	return set, func() error {
		now := running()
		return story.Want(len(before) == 6 && maps.Equal(before, now), "the running pods were %v, and are %v", before, now)
	}
}

func TestRunningWorkOutlivesItsLogAndItsWorkloads(t *testing.T) {
	s := story.Alone(t, story.Options{Config: podKinds})
	_, untouched := workOfEachKind(s)
	record := s.Job("train").Annotations[jobs.RecordAnnotation]
	s.Submit("forged", "q", 1)
	s.Waits("forged")

	s.Docket.Kill()
	s.Must(os.RemoveAll(s.Docket.DataDir))
	for _, w := range s.Workloads() {
		s.Patch(&w, `{"metadata": {"finalizers": null}}`)
		s.Delete(&w)
	}
	s.Patch(s.Job("forged"), `{"metadata": {"annotations": {"`+jobs.RecordAnnotation+`": "`+record+`"}}, "spec": {"suspend": false}}`)
	s.Must(s.Docket.Start())

	s.Waits("forged")
	s.Waits("next")
	for _, name := range []string{"train", "solo", "group", "db"} {
		s.Shows(name, "Admitted=True")
	}
	s.Uses("q", 6)
	s.Stays("the same pods run", untouched)

	s.Succeed("train")
	s.Runs("next")
}

func TestARestartWithoutItsConfigurationStopsNothing(t *testing.T) {
	s := story.Alone(t, story.Options{Config: podKinds})
	set, untouched := workOfEachKind(s)
	restart := func(args []string) {
		s.Docket.Kill()
		s.Docket.Ingest.Args = args
		s.Must(s.Docket.Start())
		s.Eventually("Docket has caught up", s.Docket.Idle)
		s.Stays("the same pods run, and no others", untouched)
		s.Uses("q", 6)
	}
	args := s.Docket.Ingest.Args
	at := slices.Index(args, "--config")
	restart(slices.Delete(slices.Clone(args), at, at+2))
	s.Must(
		story.Want(
			len(s.Docket.Ingest.Logged("is not configured, but has live work", "StatefulSet")) > 0,
			"it does not say that StatefulSets drain",
		),
	)
	restart(args)

	// The webhook would refuse this.
	s.Docket.Kill()
	s.Must(
		s.Client.SubResource(
			"scale",
		).Patch(
			s.Context(),
			set.StatefulSet,
			client.RawPatch(types.MergePatchType, []byte(`{"spec": {"replicas": 3}}`)),
			client.WithSubResourceBody(&autoscalingv1.Scale{}),
		),
	)
	s.Must(s.Docket.Start())
	s.Eventually("the third pod says why it waits", func() error {
		var pods corev1.PodList
		s.List(&pods)
		i := slices.IndexFunc(pods.Items, func(pod corev1.Pod) bool { return pod.Name == "db-2" })
		return cmp.Or(story.Want(i >= 0 && story.Gated(&pods.Items[i]), "there is no such gated pod"), untouched())
	})
	s.Event(s.Pod("db-2"), "ErrWorkloadCompose", "enlarged while it ran")
	s.Stays("the same pods run, and no others", untouched)
}

func TestOneClusterHasOneDocket(t *testing.T) {
	s := story.Alone(t, story.Options{})
	fullQueue(s)
	history := s.History()
	first, second := s.Docket, s.OtherDocket()
	s.Must(second.Ingest.Launch())
	s.Eventually("the second says why it is not ready", func() error {
		return story.Want(len(second.Ingest.Logged("another Docket holds")) > 0, "it has logged no such line")
	})
	s.Submit("third", "q", 2) // through the webhooks of the first
	s.Waits("third")

	first.Kill()
	s.Docket = second
	s.Must(second.Start())
	s.Succeed("first")
	s.Runs("second")

	// The first log still has "first" running and "second" waiting.
	second.Kill()
	s.Docket = first
	s.Must(first.Start())
	s.Eventually("it adopts the cluster again", func() error {
		return cmp.Or(
			story.Want(len(first.Ingest.Logged("adopting all that runs", "OtherLogActed")) > 0, "it has logged no such line"),
			first.Idle(),
		)
	})
	s.Waits("third")
	s.Succeed("second")
	s.Runs("third")
	s.Must(story.Equal("the number of starts and stops", len(history.Switches()), 2))
}
