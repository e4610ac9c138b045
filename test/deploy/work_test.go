package deploy

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

func parse(text string) (objects []*unstructured.Unstructured) {
	for document := range strings.SplitSeq(text, "\n---\n") {
		o := &unstructured.Unstructured{}
		check(yaml.Unmarshal([]byte(document), &o.Object))
		if o.Object != nil {
			objects = append(objects, o)
		}
	}
	return objects
}

// apply creates each object as soon as its kind is served, and returns them by name.
func apply(s *story.Story, text string) map[string]*unstructured.Unstructured {
	s.Helper()
	named := map[string]*unstructured.Unstructured{}
	for _, o := range parse(text) {
		o.SetNamespace(cmp.Or(o.GetNamespace(), s.Namespace))
		s.Insist(o)
		named[o.GetName()] = o
	}
	return named
}

func get[T any, P interface {
	*T
	client.Object
}](s *story.Story, namespace, name string) P {
	s.Helper()
	o := P(new(T))
	s.Must(s.Client.Get(s.Context(), client.ObjectKey{Namespace: namespace, Name: name}, o))
	return o
}

// seeJobsThrough makes a namespace in which one Job waits for another. It leaves the second running.
func seeJobsThrough(s *story.Story, namespace string) {
	s.Helper()
	s.Namespace = namespace
	s.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})
	s.Queue("q", 1)
	s.Must(story.Want(story.Suspended(s.Submit("first", "q", 1)), "the webhook did not suspend the Job"))
	s.Runs("first")
	s.Submit("second", "q", 1)
	s.Waits("second")
	s.Succeed("first")
	s.Runs("second")
}

// useEveryRight has Docket make each sort of request that it has.
func (c *cluster) useEveryRight() (leftOver []client.Object) {
	c.Queue("wide", 100, func(spec *v1beta2.ClusterQueueSpec) { spec.CohortName = "cohort" })
	objects := apply(c.Story, strings.NewReplacer(
		"QUEUED", "labels: {kueue.x-k8s.io/queue-name: wide}",
		"SPEC", "{containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}]}",
		"KUBECONFIG", fmt.Sprintf("%q", read(c.plane.Kubeconfig)),
	).Replace(read("testdata/work.yaml")))

	// The webhook reads a pod's owners.
	owned := &corev1.Pod{ObjectMeta: c.Meta("owned"), Spec: story.Template().Spec}
	owned.Labels = objects["pod"].GetLabels()
	owned.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(objects["replicas"], objects["replicas"].GroupVersionKind())}
	delete(owned.Labels, "kueue.x-k8s.io/managed")
	c.Create(owned)
	job := c.Submit("job", "wide", 1)
	c.Runs("job")
	c.PodsRun(c.Pod("pod"), owned)
	for _, name := range []string{"set", "train", "custom", "serving"} {
		c.Shows(name, "Admitted=True")
	}
	for _, name := range []string{"set", "train", "custom"} {
		c.Event(objects[name], "Started")
	}
	c.Eventually("the worker is reached", func() error {
		status := get[v1beta2.MultiKueueCluster](c.Story, "", "worker").Status
		return story.Want(meta.IsStatusConditionTrue(status.Conditions, "Active"), "its status is %v", status)
	})
	c.provision()

	// Stopping writes the status of Jobs and pods, and deletes pods.
	c.SetStopPolicy("wide", v1beta2.StopPolicyHoldAndDrain)
	c.Gone(objects["pod"])
	c.Held("job")
	c.Event(objects["custom"], "Stopped")
	c.SetStopPolicy("wide", v1beta2.StopPolicyNone)
	// Docket deactivates it, and the retention policy then deletes it.
	c.Gone(c.Submit("overdue", "wide", 1, story.Label("kueue.x-k8s.io/max-exec-time-seconds", "1")))
	workload := c.Workload("job")
	c.Delete(job)
	c.Gone(workload)
	for _, name := range []string{"topology", "unused-check"} {
		c.Eventually(name+" has its finalizer", func() error {
			return cmp.Or(
				c.Client.Get(c.Context(), client.ObjectKeyFromObject(objects[name]), objects[name]),
				story.Want(objects[name].GetFinalizers() != nil, "it has none"),
			)
		})
		c.Delete(objects[name])
		c.Gone(objects[name])
	}
	return []client.Object{objects["set"], objects["train"], objects["custom"], objects["serving"]}
}

// provision plays the cluster autoscaler for one Job.
func (c *cluster) provision() {
	c.Queue("scaled", 1, func(spec *v1beta2.ClusterQueueSpec) {
		spec.AdmissionChecksStrategy = &v1beta2.AdmissionChecksStrategy{
			AdmissionChecks: []v1beta2.AdmissionCheckStrategyRule{{Name: "scale-up"}},
		}
	})
	c.Submit("scaled", "scaled", 1)
	requests := &unstructured.UnstructuredList{
		Object: map[string]any{"apiVersion": "autoscaling.x-k8s.io/v1", "kind": "ProvisioningRequestList"},
	}
	var templates corev1.PodTemplateList
	c.Eventually("a ProvisioningRequest owns its template", func() error {
		c.List(requests)
		c.List(&templates)
		return story.Want(
			len(requests.Items) == 1 && len(templates.Items) == 1 && metav1.IsControlledBy(&templates.Items[0], &requests.Items[0]),
			"there are %d requests and %d templates",
			len(requests.Items),
			len(templates.Items),
		)
	})
	c.PatchStatus(
		&requests.Items[0],
		`{"status": {"conditions": [{"type": "Provisioned", "status": "True", "reason": "Test", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`,
	)
	c.Runs("scaled")
	c.SetStopPolicy("scaled", v1beta2.StopPolicyHoldAndDrain)
	c.Gone(&requests.Items[0])
}
