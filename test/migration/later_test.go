package migration

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1alpha1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/test/e2e/story"
)

const withLaterGates = `integrations: {frameworks: [batch/job, deployment]}
featureGates: {RejectUpdatesToCQWithInvalidOnFlavors: true, DeploymentJobUIDLabel: true, PodGroupSchedulingShapeOrdering: true}
`

// Kueue v0.20 serves no v1beta1, and has fields and kinds that Docket does not act on.
func TestTakeOverFromALaterKueue(t *testing.T) {
	s := story.Alone(t, story.Options{Config: withLaterGates})
	s.Docket.Kill()
	docket(s, 0, uninstall("--webhooks-only"))
	unhooked(s)
	patchCRD := func(plural, patch string) {
		s.Must(s.Client.Patch(s.Context(), definition(s, plural), client.RawPatch(types.JSONPatchType, []byte(patch))))
	}
	for _, plural := range []string{"clusterqueues", "cohorts", "localqueues", "workloads"} {
		patchCRD(plural,
			`[{"op": "test", "path": "/spec/versions/0/name", "value": "v1beta1"}, {"op": "remove", "path": "/spec/versions/0"}]`)
	}
	patchCRD("cohorts",
		`[{"op": "add", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/later", "value": {"type": "string"}}]`)
	alphaKind := schema.GroupVersionKind{Group: api.Group, Version: api.AlphaVersion, Kind: "PreemptionConfig"}
	s.StandIn(alphaKind, "preemptionconfigs")

	k := kueue{s}
	k.queue("q", 8)
	k.queue("stale", 1, func(spec *v1beta2.ClusterQueueSpec) {
		rule := v1beta2.AdmissionCheckStrategyRule{Name: "funds", OnFlavors: []string{"gone"}}
		spec.AdmissionChecksStrategy = &v1beta2.AdmissionChecksStrategy{AdmissionChecks: []v1beta2.AdmissionCheckStrategyRule{rule}}
	})
	job, w := k.job("train", "q", 2, 0, 0)
	k.run(job, w, 2)
	s.PatchStatus(s.ClusterQueue("q"),
		`{"status": {"effectiveQuotas": {"orchestratorRef": {"kind": "DynamicQuotaOrchestrator", "name": "all"}, "resourceGroups": []}}}`)
	rules := &unstructured.Unstructured{}
	rules.SetGroupVersionKind(alphaKind)
	rules.SetNamespace(s.Namespace)
	rules.SetName("hero")
	s.Insist(rules)
	cohort := &unstructured.Unstructured{}
	cohort.SetGroupVersionKind(v1beta2.GroupVersion.WithKind("Cohort"))
	cohort.SetName(s.Global("lab"))
	s.Create(cohort)
	s.Eventually("the cohort has a field of a later release", func() error {
		s.Patch(cohort, `{"spec": {"later": "yes"}}`)
		later, _, _ := unstructured.NestedString(cohort.Object, "spec", "later")
		return story.Equal("the field", later, "yes")
	})

	policy := &v1alpha1.QueuePolicy{ObjectMeta: s.GlobalMeta("thrift")}
	policy.Spec.Budget = &v1alpha1.Budget{Period: "Day", TimeZone: "Berlin", Hours: corev1.ResourceList{"cpu": resource.MustParse("1")}}
	s.Create(policy)
	docket(s, 0, uninstall("--for-kueue", "--force", "--dry-run"), "Only Docket heeds QueuePolicy "+policy.Name)

	check := []string{"check", "--config", configFile(s, withLaterGates)}
	docket(s, 6, check, "spec.later: Docket's CRD lacks this field", "status.effectiveQuotas", "PreemptionConfig", "spec.budget")
	s.Patch(cohort, `{"spec": {"later": null}}`)
	docket(s, 2, check, "Nothing stands in the way", "turn on these featureGates", "WorkloadPriorityClassDefaulting")
	generation := s.Job("train").Generation
	startAfresh(s)

	s.Uses("q", 2)
	s.Must(cmp.Or(
		story.Equal("the running Job's generation", s.Job("train").Generation, generation),
		story.Want(s.ClusterQueue("q").Status.EffectiveQuotas != nil, "the queue has lost its effective quotas"),
	))
	s.Eventually("v1beta1 is served", func() error {
		return s.Client.Get(s.Context(), client.ObjectKey{Name: s.Global("q")}, oldQueue(s, "q"))
	})

	warnings := s.Warnings(func() {
		s.Patch(rules, `{"spec": {"rules": []}}`)
		s.Patch(s.ClusterQueue("q"), fmt.Sprintf(`{"metadata": {"annotations": {%q: "hero"}}}`, api.PreemptionConfigAnnotation))
		s.Submit("hasty", "q", 1, func(job *batchv1.Job) { job.Annotations = map[string]string{api.WaitForPodsReadyAnnotation: "{}"} })
	})
	s.Must(story.Contains(warnings, "does not read this kind", api.PreemptionConfigAnnotation, api.WaitForPodsReadyAnnotation))
	refusal := s.Client.Patch(s.Context(), s.ClusterQueue("stale"),
		client.RawPatch(types.MergePatchType, []byte(`{"spec": {"stopPolicy": "Hold"}}`)))
	s.Must(story.Contains(fmt.Sprint(refusal), "onFlavors[0]", "must be a flavor"))
	s.Delete(policy)
	s.Delete(rules) // or the next story on this cluster would be warned of these

	labelsWithTheDeployment(s)
	ordersByShape(s)
}

// labelsWithTheDeployment plays the controllers of a Deployment and its ReplicaSet.
func labelsWithTheDeployment(s *story.Story) {
	s.Helper()
	template := story.Template()
	template.Labels, template.Spec.RestartPolicy = map[string]string{"app": "web"}, corev1.RestartPolicyAlways
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{"app": "web"}}
	deployment := &appsv1.Deployment{ObjectMeta: s.Meta("web"), Spec: appsv1.DeploymentSpec{Selector: selector, Template: template}}
	deployment.Labels = map[string]string{api.QueueLabel: "q"}
	s.Create(deployment)
	template = deployment.Spec.Template
	set := &appsv1.ReplicaSet{ObjectMeta: s.Meta("web-1"), Spec: appsv1.ReplicaSetSpec{Selector: selector, Template: template}}
	kind := appsv1.SchemeGroupVersion.WithKind
	set.OwnerReferences = append(set.OwnerReferences, *metav1.NewControllerRef(deployment, kind("Deployment")))
	s.Create(set)
	pod := &corev1.Pod{ObjectMeta: s.Meta("web-1-a"), Spec: template.Spec}
	pod.Labels, pod.Annotations = template.Labels, template.Annotations
	pod.OwnerReferences = append(pod.OwnerReferences, *metav1.NewControllerRef(set, kind("ReplicaSet")))
	s.Create(pod)
	s.PodsRun(pod)
	s.Must(story.Equal("the Workload's job-uid", s.Workload(pod.Name).Labels[api.JobUIDLabel], string(deployment.UID)))
}

// ordersByShape names a group's roles against the order of their shapes.
func ordersByShape(s *story.Story) {
	s.Helper()
	group := story.Group{Name: "pair", Queue: "q", Size: 2}
	pods := []*corev1.Pod{group.Pod(s.Meta("pair-0")), group.Pod(s.Meta("pair-1"))}
	pods[1].Spec.Containers[0].Resources.Requests = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("2")}
	shapes := map[*corev1.Pod]string{}
	for _, pod := range pods {
		defaulted := pod.DeepCopy()
		s.Must(s.Client.Create(s.Context(), defaulted, client.DryRunAll))
		shapes[pod] = podgroup.RoleHash(&defaulted.Spec)
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return cmp.Compare(shapes[a], shapes[b]) })
	pods[0].Annotations[api.RoleHashAnnotation], pods[1].Annotations[api.RoleHashAnnotation] = "zulu", "alpha"
	s.Create(pods[0], pods[1])
	s.PodsRun(pods...)
	s.Must(story.Equal("the first pod set", s.Workload("pair").Spec.PodSets[0].Name, "zulu"))
}
