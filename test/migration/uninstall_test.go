package migration

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestUninstall(t *testing.T) {
	s := story.Alone(t, story.Options{Config: withPods})
	s.Queue("q", 2)
	s.Submit("runs", "q", 1)
	s.Runs("runs")
	runningPod := s.Join(story.Group{Name: "lives", Queue: "q", Size: 1}, "lives-0")[0]
	s.PodsRun(runningPod)
	s.Submit("waits", "q", 1)
	gatedPod := s.Join(story.Group{Name: "gated", Queue: "q", Size: 1}, "gated-0")[0]
	s.Waits("waits")
	s.Shows("gated", "QuotaReserved=False")
	s.Patch(s.ClusterQueue("q"), `{"metadata": {"finalizers": ["example.com/other", "kueue.x-k8s.io/resource-in-use"]}}`)
	s.CheckInvariants()

	docket(s, 1, uninstall(), "not uninstalling while Docket runs", "--force")
	docket(s, 0, uninstall("--dry-run"), "Docket is still running", "Would remove MutatingWebhookConfiguration")
	s.Docket.Kill()
	lease := kueue{s}.lease()
	docket(s, 1, uninstall(), "Kueue holds Lease", "--for-kueue")
	s.Delete(lease)

	outlook := []string{"from 4 Workloads", "from 2 Pods", "Running: 2 Workloads", "Waiting: 2 Workloads", "Gated: 1 pod"}
	before := footprint(s)
	docket(s, 0, uninstall("--dry-run"), outlook...)
	s.Must(story.Want(maps.Equal(before, footprint(s)), "a dry run changed the cluster"))
	docket(s, 0, uninstall(), outlook...)
	docket(s, 0, uninstall(), "There is nothing to remove")

	var mutating admissionv1.MutatingWebhookConfigurationList
	var validating admissionv1.ValidatingWebhookConfigurationList
	s.Must(cmp.Or(s.Client.List(s.Context(), &mutating), s.Client.List(s.Context(), &validating)))
	s.Must(story.Equal("the number of webhook configurations", len(mutating.Items)+len(validating.Items), 0))
	strategy, _, _ := unstructured.NestedString(definition(s, "workloads").Object, "spec", "conversion", "strategy")
	s.Must(story.Equal("the Workloads' conversion", strategy, "None"))
	s.Must(
		story.Want(
			slices.Equal(s.ClusterQueue("q").Finalizers, []string{"example.com/other"}),
			"the queue has the finalizers %q",
			s.ClusterQueue("q").Finalizers,
		),
	)
	for _, w := range s.Workloads() {
		s.Must(story.Want(len(w.Finalizers) == 0, "%s keeps its finalizer", w.Name))
	}
	s.Must(
		story.Want(
			!story.Suspended(s.Job("runs")) && story.Suspended(s.Job("waits")) && story.Gated(s.Pod(gatedPod.Name)),
			"work was started or stopped",
		),
	)

	// What it says of waiting and new work is true.
	unhooked(s)
	s.Patch(s.Job("waits"), `{"spec": {"suspend": false}}`)
	s.Patch(gatedPod, `{"spec": {"schedulingGates": null}}`)
	s.PodsRun(runningPod, gatedPod)
	s.Must(story.Want(!story.Suspended(s.Submit("new", "q", 1)), "a new Job is suspended"))
	s.Delete(runningPod)
	s.Gone(runningPod)

	s.Patch(s.ClusterQueue("q"), `{"metadata": {"finalizers": null}}`)
	startAfresh(s)
}

func TestGoingBackWaitsForStatus(t *testing.T) {
	s := story.Alone(t, story.Options{})
	s.Queue("q", 1)
	s.Submit("train", "q", 1)
	s.Runs("train")
	s.Docket.Kill()
	docket(s, 0, uninstall("--webhooks-only"))
	unhooked(s)

	// As if Docket had stopped between the start and its status.
	k, w := kueue{s}, s.Workload("train")
	k.release(w)
	docket(s, 1, uninstall("--for-kueue", "--dry-run"), "not handing over yet", "Job "+s.Namespace+"/train")
	k.admit(w, 1)

	// As if Kueue had since started a Job that Docket had stopped.
	const stopped = `{"metadata": {"annotations": {"docket-queue.github.io/stamp": "earlier/7/stop"}}}`
	s.Patch(s.Job("train"), stopped)
	docket(s, 0, []string{"check"})
	docket(s, 0, uninstall("--for-kueue"), "stamp from 1 Job")
	s.Must(story.Equal("the stamp", s.Job("train").Annotations[jobs.StampAnnotation], ""))

	// A Docket that comes back keeps the Job running, even with that stamp.
	s.Patch(s.Job("train"), stopped)
	history := s.History()
	startAfresh(s)
	s.Submit("next", "q", 1)
	s.Waits("next")
	history.Expect()
}

func TestObjectsStoredByAnOldKueueKeepTheirFields(t *testing.T) {
	s := story.Alone(t, story.Options{Split: true})
	s.Docket.Actuator.Kill() // its first write would store the queue anew
	installing := s.Docket.Ingest.Args
	s.Docket.Ingest.Kill()
	s.Docket.Ingest.Args = slices.DeleteFunc(
		slices.Clone(installing),
		func(arg string) bool { return arg == "--install" },
	) // or it would repair the CRD
	s.Must(s.Docket.Ingest.Start())
	storeAsV1beta1 := func(old bool) {
		patch := fmt.Sprintf(`[{"op": "test", "path": "/spec/versions/0/name", "value": "v1beta1"},
			{"op": "add", "path": "/spec/versions/0/storage", "value": %t}, {"op": "add", "path": "/spec/versions/1/storage", "value": %t}]`, old, !old)
		s.Must(s.Client.Patch(s.Context(), definition(s, "clusterqueues"), client.RawPatch(types.JSONPatchType, []byte(patch))))
		want := map[bool]string{true: "v1beta1", false: "v1beta2"}[old]
		s.Eventually("queues are stored as "+want, func() error { return story.Equal("the hash", storageHash(s), hashOf(want)) })
	}
	storeAsV1beta1(true)
	s.Create(&v1beta2.ClusterQueue{ObjectMeta: s.GlobalMeta("old"), Spec: v1beta2.ClusterQueueSpec{CohortName: "lab"}})
	storeAsV1beta1(false)

	docket(s, 0, uninstall("--webhooks-only"), "Removed the conversion webhook of clusterqueues")
	s.Docket.Ingest.Kill()
	s.Eventually("v1beta1 is not served unconverted", func() error {
		return story.Want(s.Client.Get(s.Context(), client.ObjectKey{Name: s.Global("old")}, oldQueue(s, "old")) != nil, "it is")
	})
	s.Must(story.Equal("the queue's cohort", s.ClusterQueue("old").Spec.CohortName, "lab"))

	s.PatchStatus(definition(s, "clusterqueues"), `{"status": {"storedVersions": ["v1beta2"]}}`)
	s.Docket.Ingest.Args = installing
	s.Must(s.Docket.Start())
}

// storageHash names the version that the API server stores ClusterQueues in.
func storageHash(s *story.Story) string {
	s.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", s.Kubeconfig())
	s.Must(err)
	served, err := discovery.NewDiscoveryClientForConfigOrDie(config).ServerResourcesForGroupVersion(v1beta2.GroupVersion.String())
	s.Must(err)
	i := slices.IndexFunc(served.APIResources, func(r metav1.APIResource) bool { return r.Name == "clusterqueues" })
	return served.APIResources[i].StorageVersionHash
}

func hashOf(version string) string {
	sum := sha256.Sum256([]byte(api.Group + "/" + version + "/ClusterQueue"))
	return base64.StdEncoding.EncodeToString(sum[:8])
}

func definition(s *story.Story, plural string) *unstructured.Unstructured {
	s.Helper()
	crd := &unstructured.Unstructured{}
	crd.SetAPIVersion("apiextensions.k8s.io/v1")
	crd.SetKind("CustomResourceDefinition")
	s.Must(s.Client.Get(s.Context(), client.ObjectKey{Name: plural + "." + api.Group}, crd))
	return crd
}

func oldQueue(s *story.Story, name string) *unstructured.Unstructured {
	queue := &unstructured.Unstructured{}
	queue.SetAPIVersion(api.Group + "/v1beta1")
	queue.SetKind("ClusterQueue")
	queue.SetName(s.Global(name))
	return queue
}

// footprint returns the versions of all that an uninstall writes to.
func footprint(s *story.Story) map[string]string {
	s.Helper()
	var hooks admissionv1.MutatingWebhookConfigurationList
	s.Must(s.Client.List(s.Context(), &hooks))
	objects := []metav1.Object{definition(s, "workloads"), s.ClusterQueue("q"), s.Pod("gated-0")}
	for _, w := range s.Workloads() {
		objects = append(objects, &w)
	}
	for _, h := range hooks.Items {
		objects = append(objects, &h)
	}
	found := map[string]string{}
	for _, o := range objects {
		found[o.GetName()] = o.GetResourceVersion()
	}
	return found
}
