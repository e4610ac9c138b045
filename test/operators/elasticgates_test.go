package operators

import (
	"slices"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestElasticGateOfARayJobsCluster(t *testing.T) {
	s := begin(t, withoutChildKinds, elasticJob)
	original := s.startsBesideRivals()
	cluster := func() *unstructured.Unstructured {
		clusters := &unstructured.UnstructuredList{Object: map[string]any{"apiVersion": "ray.io/v1", "kind": "RayClusterList"}}
		s.List(clusters)
		return &clusters.Items[0]
	}

	// The webhook leaves out the actuator's writes, so this one goes through as if Docket were down.
	edited, removal := cluster(), `[{"op": "remove", "path": "/spec/workerGroupSpecs/0/template/spec/schedulingGates"}]`
	s.Must(s.Client.Patch(s.Context(), edited, client.RawPatch(types.JSONPatchType, []byte(removal)),
		client.FieldOwner(api.FieldManager), client.FieldValidation(metav1.FieldValidationIgnore)))
	s.Eventually("the cluster is edited again", func() error {
		return story.Want(cluster().GetGeneration() > edited.GetGeneration(), "it is not")
	})
	s.autoscale(4)
	s.hasPods(5, 1)
	s.keeps(original)

	s.meter.ended.Store(true) // what is orphaned needs no quota
	s.Delete(s.job, metav1.DeletePropagationOrphan)
	s.Eventually("all workers run", func() error {
		var workers corev1.PodList
		s.List(&workers, client.MatchingLabels{"ray.io/node-type": "worker"})
		running := slices.DeleteFunc(workers.Items, func(pod corev1.Pod) bool { return pod.Status.Phase != corev1.PodRunning })
		return story.Equal("their number", len(running), 4)
	})
	s.keeps(original)

	submitters := client.HasLabels{batchv1.JobNameLabel}
	failed := s.pods(submitters)
	s.Must(story.Equal("the submitter's pods", len(failed), 1))
	s.EndPods(failed, corev1.PodFailed)
	s.Eventually("the submitter's next pod runs", func() error {
		runs := func(pod corev1.Pod) bool { return pod.UID != failed[0].UID && pod.Status.Phase == corev1.PodRunning }
		return story.Want(slices.ContainsFunc(s.pods(submitters), runs), "it does not")
	})
}
