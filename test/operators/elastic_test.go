package operators

import (
	"encoding/json"
	"slices"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/test/e2e/story"
)

// Each begins with three CPUs, of which one is a worker's, in a flavor of six.
var (
	elasticCluster = subject{file: "raycluster-elastic", needs: needsKubeRay, cpu: 6, end: deleted}
	elasticJob     = subject{file: "rayjob-elastic", needs: needsKubeRay, cpu: 6, end: submitterSucceeds, parent: true}
	elasticService = subject{file: "rayservice-elastic", needs: needsKubeRay, cpu: 6, started: serves, end: deleted, parent: true}
)

func forEachElasticSubject(t *testing.T, run func(*scene)) {
	t.Parallel()
	for _, sub := range []subject{elasticCluster, elasticJob, elasticService} {
		t.Run(sub.file, func(t *testing.T) {
			if sub.parent {
				forBothConfigurations(t, sub, run)
			} else {
				run(begin(t, withChildKinds, sub))
			}
		})
	}
}

func TestAutoscaling(t *testing.T) {
	forEachElasticSubject(t, func(s *scene) {
		original := s.startsBesideRivals()
		s.autoscale(6)
		s.hasPods(5, 3)
		s.Uses(queue, 12)
		s.Succeed("small")
		s.hasPods(6, 2)
		s.keeps(original)

		// KubeRay leaves it to the autoscaler to name the workers that go.
		s.smallRival("next")
		s.autoscale(1)
		s.Waits("next", "insufficient unused quota")
		s.stillWaits()
		s.autoscale(1, s.workersBut(original)...)
		s.Runs("next")
		s.hasPods(3, 0)
		s.Uses(queue, 10)
		s.keeps(original)

		s.end(s)
		s.hasNoPods()
		s.Uses(queue, 7)
	})
}

// A RayCluster keeps the size that its autoscaler gave it. The other two get a new cluster.
func TestPreemptionWhileGrowing(t *testing.T) {
	forEachElasticSubject(t, func(s *scene) {
		s.startsBesideRivals()
		s.autoscale(4)
		s.hasPods(5, 1)
		s.preempt()
		s.Succeed("filler")
		s.Succeed("preemptor")
		s.Succeed("small")
		want := int64(3)
		if !s.parent {
			want = 6
		}
		s.hasPods(want, 0)
		s.Uses(queue, want)
	})
}

// The second cluster's pods wait for quota of their own, while the first goes on serving.
func TestElasticRayServiceUpgrade(t *testing.T) {
	forBothConfigurations(t, elasticService, func(s *scene) {
		original := s.startsBesideRivals()
		s.autoscale(3)
		s.hasPods(5, 0)
		s.Must(s.Client.Patch(s.Context(), s.job, client.RawPatch(types.JSONPatchType, []byte(`[
			{"op": "add", "path": "/spec/rayClusterConfig/headGroupSpec/template/spec/containers/0/image", "value": "newer"}]`))))
		s.hasPods(5, 2)
		s.keeps(original)

		s.autoscale(1, s.workersBut(original)...)
		s.Succeed("small")
		s.replaces(original)
		s.hasPods(3, 0)
		s.Uses(queue, 9)
	})
}

// The second cluster waits until all pods of both have quota at the larger size.
func TestElasticRayServiceUpgradeToLargerPods(t *testing.T) {
	roomy := elasticService
	roomy.cpu = 8
	forBothConfigurations(t, roomy, func(s *scene) {
		original := s.startsBesideRivals()
		s.Submit("rest", queue, 4, func(job *batchv1.Job) { job.Spec.Template.Labels = map[string]string{rivalLabel: "rest"} })
		s.Runs("rest")
		s.Must(s.Client.Patch(s.Context(), s.job, client.RawPatch(types.JSONPatchType, []byte(`[
			{"op": "add", "path": "/spec/rayClusterConfig/workerGroupSpecs/0/template/spec/containers/0/resources/requests/cpu",
			 "value": "2"}]`))))
		s.hasPods(3, 2)
		s.keeps(original)

		// The room of a small worker is for its like, though the large one has waited longer.
		s.Delete(&original[slices.IndexFunc(original, func(p corev1.Pod) bool { return p.Labels["ray.io/node-type"] == "worker" })])
		s.hasPods(3, 2)

		s.Succeed("small")
		s.Succeed("rest")
		s.replaces(original)
		s.hasPods(4, 0)
		s.Uses(queue, 12)
	})
}

// startsBesideRivals returns the subject's first pods, once two CPUs are all that is free.
func (s *scene) startsBesideRivals() []corev1.Pod {
	s.Helper()
	s.hasPods(3, 0)
	if s.started != nil {
		s.started(s)
		s.reports("Running", "serviceStatus")
	}
	s.rival("filler", s.urgent())
	s.Runs("filler")
	s.smallRival("small")
	s.Runs("small")
	return s.pods()
}

func (s *scene) smallRival(name string) {
	s.Helper()
	s.Submit(name, queue, 1, func(job *batchv1.Job) { job.Spec.Template.Labels = map[string]string{rivalLabel: name} })
}

// autoscale makes the edit that Ray's autoscaler makes, to the cluster that was edited most.
func (s *scene) autoscale(replicas int, workersToDelete ...string) {
	s.Helper()
	clusters := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "ray.io/v1", "kind": "RayClusterList"}}
	s.List(clusters)
	byEdits := func(a, b unstructured.Unstructured) int { return int(a.GetGeneration() - b.GetGeneration()) }
	cluster := slices.MaxFunc(clusters.Items, byEdits)
	body, err := json.Marshal([]jobs.Op{
		{Op: "add", Path: "/spec/workerGroupSpecs/0/replicas", Value: replicas},
		{Op: "add", Path: "/spec/workerGroupSpecs/0/scaleStrategy", Value: map[string][]string{"workersToDelete": workersToDelete}},
	})
	s.Must(err)
	s.Must(s.Client.Patch(s.Context(), &cluster, client.RawPatch(types.JSONPatchType, body)))
}

// workersBut returns the names of the other workers in the cluster of some pods, gated or not.
func (s *scene) workersBut(kept []corev1.Pod) (names []string) {
	s.Helper()
	const clusterLabel = "ray.io/cluster"
	member := kept[slices.IndexFunc(kept, func(pod corev1.Pod) bool { return pod.Labels[clusterLabel] != "" })]
	var pods corev1.PodList
	s.List(&pods, client.MatchingLabels{"ray.io/node-type": "worker", clusterLabel: member.Labels[clusterLabel]})
	for _, pod := range pods.Items {
		if !slices.ContainsFunc(kept, func(k corev1.Pod) bool { return k.UID == pod.UID }) {
			names = append(names, pod.Name)
		}
	}
	return names
}

// hasPods waits until the subject's running pods request so many CPUs, and so many others are gated.
func (s *scene) hasPods(cpu int64, gated int) {
	s.Helper()
	s.Eventually("the job has its pods", func() error {
		var pods corev1.PodList
		s.List(&pods)
		var sum int64
		waiting := 0
		for _, pod := range pods.Items {
			switch {
			case pod.Labels[rivalLabel] != "" || pod.DeletionTimestamp != nil:
			case jobs.HasElasticGate(&pod.Spec):
				waiting++
			case pod.Status.Phase == corev1.PodRunning:
				sum += milliCPU(&pod)
			}
		}
		return story.Want(sum == 1000*cpu && waiting == gated,
			"%dm CPU run and %d pods are gated; want %d and %d", sum, waiting, cpu, gated)
	})
}

// keeps checks that none of these pods has been stopped.
func (s *scene) keeps(original []corev1.Pod) {
	s.Helper()
	now := s.pods()
	for _, pod := range original {
		s.Must(story.Want(slices.ContainsFunc(now, func(p corev1.Pod) bool { return p.UID == pod.UID }), "pod %s was stopped", pod.Name))
	}
}

// submitterSucceeds is rayJobSucceeds for a job that has had several Workloads.
func submitterSucceeds(s *scene) {
	s.meter.ended.Store(true)
	dashboards.setJobStatus(s.Namespace, "SUCCEEDED")
	s.EndPods(s.pods(client.HasLabels{batchv1.JobNameLabel}), corev1.PodSucceeded)
}
