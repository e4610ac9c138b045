package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/conversion"
	"github.com/docket-queue/docket/internal/api/v1beta1"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

// inOneRack is an edit for Submit.
func inOneRack(job *batchv1.Job) {
	job.Spec.CompletionMode, job.Spec.BackoffLimit = new(batchv1.IndexedCompletion), new(int32(6))
	job.Spec.Template.Annotations = map[string]string{api.RequiredTopologyAnnotation: story.Rack}
}

// runOn waits until the running pods that have a label are on these hosts, in the order of its values.
func runOn(s *story.Story, label, want string) {
	s.Helper()
	s.Eventually("the pods run in their places", func() error {
		var pods corev1.PodList
		s.List(&pods)
		var hosts []string
		slices.SortFunc(pods.Items, func(a, b corev1.Pod) int { return cmp.Compare(a.Labels[label], b.Labels[label]) })
		for _, pod := range pods.Items {
			if pod.Labels[label] != "" && pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil {
				hosts = append(hosts, s.Host(&pod))
			}
		}
		return story.Equal("the list of hosts", strings.Join(hosts, " "), want)
	})
}

const jobIndex = batchv1.JobCompletionIndexAnnotation

func TestRackInRankOrder(t *testing.T) {
	s := story.Shared(t)
	s.Node("b1/r1/small", 3)
	s.Node("b1/r2/n2", 1)
	s.PlacingQueue("q")
	job := s.Submit("train", "q", 4, inOneRack)
	s.Waits("train", story.Rack)
	s.Node("b1/r2/n1", 3)
	s.Placed("train", "n1:3 n2:1")
	runOn(s, jobIndex, "n1 n1 n1 n2")

	s.Submit("plain", "q", 1)
	s.Runs("plain")
	pod := s.Pods("plain")[0]
	s.Must(
		cmp.Or(
			story.Equal("the host", s.Host(&pod), "small"),
			story.Equal("the mode", pod.Annotations[api.UnconstrainedTopologyAnnotation], "true"),
		),
	)

	s.SetStopPolicy("q", v1beta2.StopPolicyHoldAndDrain)
	s.Waits("train")
	s.Waits("plain")
	s.Eventually("the templates are restored", func() error {
		train, plain := s.Job("train").Spec.Template, s.Job("plain").Spec.Template
		return story.Want(len(train.Spec.SchedulingGates)+len(plain.Spec.SchedulingGates)+len(plain.Annotations) == 0 &&
			maps.Equal(train.Annotations, job.Spec.Template.Annotations), "they are %v and %v", train, plain)
	})
	s.Delete(s.Job("plain"))
	s.SetStopPolicy("q", v1beta2.StopPolicyNone)
	runOn(s, jobIndex, "n1 n1 n1 n2")
}

func TestGroupAndSetArePlaced(t *testing.T) {
	s := story.Shared(t)
	s.Node("b1/r1/n1", 1)
	s.Node("b1/r1/n2", 2)
	s.PlacingQueue("q")
	recording := story.Record[*corev1.Pod](s, &corev1.PodList{})
	join := func(name string, rank int) *corev1.Pod {
		pod := story.Group{Name: "ring", Queue: "q", Size: 3}.Pod(s.Meta(name))
		pod.Labels[api.PodIndexLabel], pod.Annotations[api.RequiredTopologyAnnotation] = strconv.Itoa(rank), story.Rack
		s.Create(pod)
		return pod
	}
	join("a", 2)
	join("b", 1)
	first := join("c", 0)
	runOn(s, api.PodIndexLabel, "n1 n2 n2")
	s.EndPods([]corev1.Pod{*first}, corev1.PodFailed)
	s.PodsRun(join("d", 0))
	runOn(s, api.PodIndexLabel, "n1 n2 n2")

	s.Node("b1/r2/n3", 1)
	s.Node("b1/r2/n4", 1)
	submitSet(s, "web", "q", 2).runs(2)
	s.Placed("web", "n3:1 n4:1")
	runOn(s, appsv1.PodIndexLabel, "n3 n4")
	for _, pod := range recording.Versions() {
		s.Must(story.Want(story.Gated(pod) == (s.Host(pod) == ""), "pod %s was not admitted and placed in one patch", pod.Name))
	}
}

// The story plays JobSet's controller, and makes the pods in no order.
func TestRanksOfAJobSet(t *testing.T) {
	s := story.Alone(t, story.Options{Config: "integrations: {frameworks: [batch/job, jobset.x-k8s.io/jobset]}\n"})
	set := customObject(s, podShorthand.Replace(`
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: set, labels: {kueue.x-k8s.io/queue-name: q}}
spec: {replicatedJobs: [{name: workers, replicas: 2, template: {spec: {parallelism: 2, completions: 2, template: POD}}}]}`))
	installKind(s, set.GroupVersionKind())
	for i := range 4 {
		s.Node(fmt.Sprint("b1/r1/n", i), 1)
	}
	s.PlacingQueue("q")
	submitCustom(s, set)
	s.Placed("set", "n0:1 n1:1 n2:1 n3:1")
	var template corev1.PodTemplateSpec
	s.Eventually("its template is gated", func() error {
		s.Patch(set, "{}")
		jobs, _, _ := unstructured.NestedSlice(set.Object, "spec", "replicatedJobs")
		fields, _, _ := unstructured.NestedMap(jobs[0].(map[string]any), "template", "spec", "template")
		s.Must(runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &template))
		return story.Equal("the number of gates", len(template.Spec.SchedulingGates), 1)
	})
	for _, rank := range []int{3, 0, 2, 1} {
		pod := &corev1.Pod{ObjectMeta: s.Meta(fmt.Sprint("pod-", 9-rank)), Spec: template.Spec}
		pod.Labels, pod.Annotations, pod.Spec.Containers = maps.Clone(
			template.Labels,
		), template.Annotations, story.Template().Spec.Containers
		pod.Labels["jobset.sigs.k8s.io/job-index"], pod.Labels[jobIndex], pod.Labels["rank"] = strconv.Itoa(
			rank/2,
		), strconv.Itoa(
			rank%2,
		), strconv.Itoa(
			rank,
		)
		s.Create(pod.DeepCopy())
	}
	runOn(s, "rank", "n0 n1 n2 n3")
	s.Delete(set)
}

// heldBack keeps a pod from being bound, as a node that fails in time would.
var heldBack = []corev1.PodSchedulingGate{{Name: "example.com/held"}}

func awaitStranded(s *story.Story, pod *corev1.Pod) {
	s.Helper()
	s.Eventually("pod "+pod.Name+" is ended", func() error {
		status := s.Pod(pod.Name).Status
		return story.Want(status.Phase == corev1.PodFailed && slices.ContainsFunc(status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == "TerminatedByKueue" && c.Reason == "UnschedulableOnAssignedNode"
		}), "its status is %+v", status)
	})
}

func TestLostNode(t *testing.T) {
	s := story.Shared(t)
	s.Node("b1/r1/n1", 1)
	lost := s.Node("b1/r1/n2", 1)
	s.PlacingQueue("q")
	join := func(name string, gates ...corev1.PodSchedulingGate) *corev1.Pod {
		pod := story.Group{Name: "pair", Queue: "q", Size: 2}.Pod(s.Meta(name))
		pod.Annotations[api.RequiredTopologyAnnotation], pod.Spec.SchedulingGates = story.Rack, slices.Clone(gates)
		s.Create(pod)
		return pod
	}
	survivor, unbound := join("a"), join("b", heldBack...)
	s.PodsRun(survivor)
	s.Eventually("b is placed", func() error { return story.Equal("its host", s.Host(s.Pod("b")), "n2") })
	s.Node("b1/r0/elsewhere", 1)
	spare := s.Node("b1/r1/spare", 1)

	s.Delete(lost)
	s.Event(s.Placed("pair", "n1:1 spare:1"), "NodeReplaced", "n2:1", "spare:1")
	awaitStranded(s, unbound)
	s.PodsRun(join("c"), survivor)
	s.Must(story.Equal("the new pod's host", s.Host(s.Pod("c")), "spare"))

	s.Delete(spare)
	s.Event(s.Shows("pair", "Evicted=True/NodeFailures", spare.Name), "EvictedDueToNodeFailures")
	s.Gone(survivor)
	s.Node("b1/r0/beside", 1)
	s.PodsRun(join("d"), join("e"))
	s.Placed("pair", "beside:1 elsewhere:1")
}

// A pod by itself gets no other place, so it must not wait for one.
func TestLostNodeOfASinglePod(t *testing.T) {
	s := story.Shared(t)
	node := s.Node("b1/r1/n1", 1)
	s.PlacingQueue("q")
	pod := &corev1.Pod{ObjectMeta: s.Meta("solo"), Spec: story.Template().Spec}
	pod.Labels, pod.Spec.SchedulingGates = map[string]string{api.QueueLabel: "q"}, slices.Clone(heldBack)
	s.Create(pod)
	s.Eventually("it is placed", func() error { return story.Equal("its host", s.Host(s.Pod("solo")), "n1") })
	s.PatchStatus(node, `{"status": {"conditions": [{"type": "Ready", "status": "False"}]}}`)
	awaitStranded(s, pod)
	s.Shows("solo", "Finished=True/Failed")
	s.Uses("q", 0)
}

// It runs alone, since the CRD is the whole cluster's.
func TestDelayedPlacement(t *testing.T) {
	s := story.Alone(t, story.Options{})
	installKind(s, requestKind)
	provisioningCheck(s, v1beta2.ProvisioningRequestConfigSpec{
		PodSetUpdates: &v1beta2.ProvisioningPodSetUpdates{
			NodeSelector: []v1beta2.ProvisioningNodeSelector{{Key: poolLabel, ValueFromProvisioningClassDetail: "Pool"}},
		},
	})
	s.Node("b1/r1/old", 2)
	s.PlacingQueue("q", s.Checked(nodesCheck))
	s.Submit("train", "q", 2, inOneRack)
	state := func(w *v1beta2.Workload) v1beta2.DelayedTopologyRequestState {
		return w.Status.Admission.PodSetAssignments[0].DelayedTopologyRequest
	}
	s.Must(story.Equal("the request", state(s.Shows("train", "QuotaReserved=True")), v1beta2.DelayedTopologyRequestPending))

	answer(s, firstRequest(s, "train"), "Provisioned")
	s.Event(s.Shows("train", "WaitingForPlacement=True/SecondPassFailed", "keeps its quota"), "SecondPassFailed")
	s.Held("train", "keeps its quota")

	s.Node("b1/r2/fresh", 2, poolLabel, "fresh")
	w := s.Placed("train", "fresh:2")
	s.Must(
		cmp.Or(
			story.Equal("the request", state(w), v1beta2.DelayedTopologyRequestReady),
			story.Want(!story.Is(w, "WaitingForPlacement"), "it still waits"),
		),
	)
	runOn(s, jobIndex, "fresh fresh")

	restartWritesNothing(s, func() {})
	restartWritesNothing(s, func() { s.Must(os.RemoveAll(s.Docket.DataDir)) })
}

func TestPlacesOutlastTheLog(t *testing.T) {
	s := story.Alone(t, story.Options{})
	s.Node("b1/r1/n1", 1)
	s.Node("b1/r1/n2", 1)
	s.PlacingQueue("q")
	s.Submit("train", "q", 2, inOneRack)
	runOn(s, jobIndex, "n1 n2")
	s.Node("b1/r0/better", 2)
	s.Submit("large", "q", 3, inOneRack)
	s.Waits("large", story.Rack)

	// Another encoding of the same places is left as it is.
	other := `{"levels": ["kubernetes.io/hostname"], "slices": [
		{"domainCount": 1, "valuesPerLevel": [{"universal": %q}], "podCounts": {"universal": 1}},
		{"domainCount": 1, "valuesPerLevel": [{"universal": %q}], "podCounts": {"individual": [1]}}]}`
	admission := s.Placed("train", "n1:1 n2:1").Status.Admission
	admission.PodSetAssignments[0].TopologyAssignment = nil
	s.Must(json.Unmarshal(fmt.Appendf(nil, other, s.Global("n1"), s.Global("n2")), &admission.PodSetAssignments[0].TopologyAssignment))
	s.PatchStatus(s.Workload("train"), admissionPatch(s, admission))

	restartWritesNothing(s, func() {})
	restartWritesNothing(s, func() { s.Must(os.RemoveAll(s.Docket.DataDir)) })
	shown := s.Placed("train", "n1:1 n2:1").Status.Admission.PodSetAssignments[0].TopologyAssignment
	s.Must(story.Equal("the number of slices", len(shown.Slices), 2))

	// The adopted places still count, and a new pod takes its rank's.
	s.Submit("next", "q", 1)
	s.Placed("next", "better:1")
	for _, pod := range s.Pods("train") {
		if pod.Labels[jobIndex] == "1" {
			s.Delete(&pod)
			s.Gone(&pod)
		}
	}
	runOn(s, jobIndex, "n1 n2")
}

func admissionPatch(s *story.Story, admission any) string {
	text, err := json.Marshal(admission)
	s.Must(err)
	return fmt.Sprintf(`{"status": {"admission": %s}}`, text)
}

// The story writes the status, since 10,000 Nodes would take minutes to make.
func TestLayoutOverTenThousandNodes(t *testing.T) {
	const nodes = 10_000
	s := story.Shared(t)
	layout := &events.TopologyAssignment{Levels: []string{corev1.LabelHostname}}
	old := &v1beta1.TopologyAssignment{Levels: layout.Levels}
	for i := range uint32(nodes) {
		name := fmt.Sprintf("gke-training-us-central1-a3-pool-%d-%08x-%04x", i/1000, i/250*2654435761, i*40503%65536)
		layout.Domains = append(layout.Domains, events.Domain{Path: name, Count: 1})
		old.Domains = append(old.Domains, v1beta1.TopologyDomainAssignment{Values: []string{name}, Count: 1})
	}
	const admission = `{"status": {"admission": {"clusterQueue": "none", "podSetAssignments": [{"name": "main", "count": %d, "topologyAssignment": %s}]}}}`
	for version, assignment := range map[string]any{"v1beta2": conversion.TopologyAssignment(layout), "v1beta1": old} {
		w := newWorkload(s, version, nodes)
		s.Create(w)
		text, err := json.Marshal(assignment)
		s.Must(err)
		o := customObject(
			s,
			fmt.Sprintf("{apiVersion: %s/%s, kind: Workload, metadata: {namespace: %s, name: %[2]s}}", api.Group, version, s.Namespace),
		)
		// The API server takes seconds to validate this, and gives up on it if other tests have the cores.
		patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, admission, nodes, text))
		s.Eventually("the status is written", func() error { return s.Client.Status().Patch(s.Context(), o, patch) })

		var want any
		s.Must(json.Unmarshal(text, &want))
		podSets, _, _ := unstructured.NestedSlice(o.Object, "status", "admission", "podSetAssignments")
		stored, err := json.Marshal(podSets[0].(map[string]any)["topologyAssignment"])
		s.Must(err)
		text, err = json.Marshal(want) // with its keys sorted too
		s.Must(cmp.Or(err, story.Want(string(stored) == string(text), "%s gives back other places", version)))
		s.Delete(w)
		s.Gone(w)
	}
}
