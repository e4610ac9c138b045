package e2e

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/test/e2e/story"
)

// The head and its autoscaler request two CPUs, and each worker one.
const autoscalingRayJob = `
apiVersion: ray.io/v1
kind: RayJob
metadata: {name: tune, labels: {kueue.x-k8s.io/queue-name: q}, annotations: {kueue.x-k8s.io/elastic-job: "true"}}
spec:
  shutdownAfterJobFinishes: true
  submissionMode: HTTPMode
  rayClusterSpec:
    enableInTreeAutoscaling: true
    headGroupSpec: {template: {spec: {containers: [{name: c, image: i, resources: {requests: {cpu: 1500m}}}]}}}
    workerGroupSpecs: [{groupName: workers, replicas: 1, template: POD}]`

// rayModel plays KubeRay and the autoscaler for one RayJob.
type rayModel struct {
	*story.Story
	cluster *unstructured.Unstructured
}

// createCluster makes the RayCluster of a job that has started.
func (m *rayModel) createCluster(job *unstructured.Unstructured) {
	m.Helper()
	m.cluster.Object["spec"], _, _ = unstructured.NestedMap(job.Object, "spec", "rayClusterSpec")
	m.cluster.SetLabels(job.GetLabels())
	m.cluster.SetAnnotations(job.GetAnnotations())
	m.cluster.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(job, job.GroupVersionKind())})
	submitCustom(m.Story, m.cluster)
	m.PatchStatus(job, fmt.Sprintf(`{"status": {"jobDeploymentStatus": "Running", "rayClusterName": %q}}`, m.cluster.GetName()))
}

func (m *rayModel) edit(field, value string) error {
	body := fmt.Appendf(nil, `[{"op": "add", "path": "/spec/workerGroupSpecs/0/%s", "value": %s}]`, field, value)
	return m.Client.Patch(m.Context(), m.cluster, client.RawPatch(types.JSONPatchType, body))
}

func (m *rayModel) createWorker(name string) *corev1.Pod {
	m.Helper()
	groups, _, _ := unstructured.NestedSlice(m.cluster.Object, "spec", "workerGroupSpecs")
	var group struct {
		Template corev1.PodTemplateSpec `json:"template"`
	}
	m.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(groups[0].(map[string]any), &group))
	pod := &corev1.Pod{ObjectMeta: m.Meta(name), Spec: story.Template().Spec}
	pod.Labels, pod.Annotations = group.Template.Labels, group.Template.Annotations
	pod.Spec.SchedulingGates = group.Template.Spec.SchedulingGates
	pod.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(m.cluster, m.cluster.GroupVersionKind())}
	m.Create(pod)
	return pod
}

func TestRayJobFollowsItsAutoscaler(t *testing.T) {
	s := story.Alone(t, story.Options{Config: "integrations: {frameworks: [batch/job, ray.io/rayjob]}\n"})
	job := customObject(s, podShorthand.Replace(autoscalingRayJob))
	ray := &rayModel{s, customObject(s, "{apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: tune-cluster}}")}
	installKind(s, job.GroupVersionKind())
	installKind(s, ray.cluster.GroupVersionKind())
	pooledQueue(s, "q", 4)
	submitCustom(s, job)
	awaitCustom(s, job, true)
	ray.createCluster(job)
	first := ray.createWorker("worker-1")
	s.PodsRun(first)
	s.Uses("q", 3)

	// One of the two new workers fits, and neither the pod nor its template can lose the gate.
	s.Must(ray.edit("replicas", "3"))
	second, third := ray.createWorker("worker-2"), ray.createWorker("worker-3")
	s.PodsRun(second)
	s.Uses("q", 4)
	s.Patch(third, `{"spec": {"schedulingGates": null}}`)
	s.StayGated(third)
	s.Must(story.Contains(fmt.Sprint(ray.edit("template/spec/schedulingGates", "[]")), "could no longer be counted"))
	awaitCustom(s, job, true)
	sizes := job.GetAnnotations()[api.RayClusterSizesAnnotation]
	s.Must(story.Equal("the copied counts", sizes, `[{"name":"head","count":1},{"name":"workers","count":3}]`))

	// The quota comes back with the pods, and not with the count.
	s.Must(ray.edit("replicas", "1"))
	s.Submit("next", "q", 1)
	s.Waits("next", "insufficient unused quota")
	s.Stays("next waits", func() error { return story.Want(story.Suspended(s.Job("next")), "it has started") })
	s.Delete(third)
	s.Delete(second)
	s.Runs("next")
	s.PodsRun(first)

	s.Delete(first)
	s.Delete(job)
	s.Uses("q", 1)
}
