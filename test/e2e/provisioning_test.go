package e2e

import (
	"cmp"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/autoscaling"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

const nodesCheck = "nodes"

var requestKind = autoscaling.GroupVersion.WithKind("ProvisioningRequest")

func provisioningCheck(s *story.Story, spec v1beta2.ProvisioningRequestConfigSpec) *v1beta2.AdmissionCheck {
	s.Helper()
	spec.ProvisioningClassName = "queued.example.com"
	s.Create(&v1beta2.ProvisioningRequestConfig{ObjectMeta: s.GlobalMeta(nodesCheck), Spec: spec})
	return s.Check(nodesCheck, events.ProvisioningController, string(events.KindProvisioningConfig))
}

// firstRequest waits for the ProvisioningRequest of a Workload's first attempt.
func firstRequest(s *story.Story, name string) *unstructured.Unstructured {
	s.Helper()
	request, key := &unstructured.Unstructured{}, client.ObjectKey{
		Namespace: s.Namespace,
		Name:      s.Workload(name).Name + "-" + s.Global(nodesCheck) + "-1",
	}
	request.SetGroupVersionKind(requestKind)
	s.Eventually(key.Name+" exists", func() error { return s.Client.Get(s.Context(), key, request) })
	return request
}

// answer plays the autoscaler, whose nodes are in the pool "fresh".
func answer(s *story.Story, request *unstructured.Unstructured, condition string) {
	s.Helper()
	s.PatchStatus(request, fmt.Sprintf(`{"status": {"provisioningClassDetails": {"Pool": "fresh"}, "conditions": [
		{"type": %[1]q, "status": "True", "reason": %[1]q, "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"}]}}`, condition))
}

// One story, since the CRD is the whole cluster's.
func TestProvisioning(t *testing.T) {
	s := story.Shared(t)
	check := provisioningCheck(s, v1beta2.ProvisioningRequestConfigSpec{
		PodSetMergePolicy: v1beta2.IdenticalPodTemplates,
		PodSetUpdates: &v1beta2.ProvisioningPodSetUpdates{
			NodeSelector: []v1beta2.ProvisioningNodeSelector{{Key: poolLabel, ValueFromProvisioningClassDetail: "Pool"}},
		},
	})
	s.Active(check, "False/ProvisioningRequestsNotServed", "install the cluster autoscaler's CRD")
	s.Queue("q", 8, s.Checked(nodesCheck))
	job := s.Submit("train", "q", 1)
	s.Waits("train", check.Name)

	installKind(s, requestKind)
	request := firstRequest(s, "train")
	s.Entry("train", v1beta2.CheckStatePending, "Waiting for the autoscaler")
	s.Must(story.Want(story.Suspended(s.Job("train")), "the Job runs before it has nodes"))
	answer(s, request, "Provisioned")
	s.Runs("train")
	pod := s.Pods("train")[0]
	s.Must(cmp.Or(story.Equal("the pod's pool", pod.Spec.NodeSelector[poolLabel], "fresh"),
		story.Equal("the pod's request", pod.Annotations[api.ConsumeRequestAnnotation], request.GetName())))

	mergedPodSetsAreAllSteered(s)

	answer(s, request, "CapacityRevoked")
	s.Shows("train", "Evicted=True/DeactivatedDueToAdmissionCheck")
	s.Event(s.Workload("train"), "AdmissionCheckRejected", check.Name)
	s.Waits("train", "deactivated")
	s.Gone(request)
	s.Uses("q", 5)
	s.Must(story.Equal("the number of the Job's selectors", len(s.Job(job.Name).Spec.Template.Spec.NodeSelector), 0))
}

// Kueue gives podSetUpdates only to the first of the pod sets that it has merged.
func mergedPodSetsAreAllSteered(s *story.Story) {
	s.Helper()
	w, large := newWorkload(s, "roles", 1), story.Template()
	large.Spec.Containers[0].Resources.Requests[corev1.ResourceCPU] = resource.MustParse("2")
	w.Spec.PodSets = append(
		w.Spec.PodSets,
		v1beta2.PodSet{Name: "large", Count: 1, Template: large},
		v1beta2.PodSet{Name: "twin", Count: 2, Template: story.Template()},
	)
	s.Create(w)
	request := firstRequest(s, w.Name)
	var typed autoscaling.ProvisioningRequest
	s.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(request.Object, &typed))
	s.Must(
		story.Equal(
			"the request's pod sets",
			fmt.Sprint(typed.Spec.PodSets),
			fmt.Sprintf("[{{ppt-%[1]s-main} 3} {{ppt-%[1]s-large} 1}]", typed.Name),
		),
	)

	answer(s, request, "Provisioned")
	s.Shows(w.Name, "Admitted=True")
	pools := map[string]string{}
	for _, update := range s.Entry(w.Name, v1beta2.CheckStateReady).PodSetUpdates {
		pools[update.Name] = update.NodeSelector[poolLabel]
	}
	s.Must(story.Equal("the pod sets' pools", fmt.Sprint(pools), "map[large:fresh main:fresh twin:fresh]"))
}
