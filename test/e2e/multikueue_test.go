package e2e

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestMultiKueueManual(t *testing.T) {
	f := story.SharedFleet(t)
	for name, w := range map[string]*story.Worker{"east": f.East, "west": f.West} {
		w.Apply(f.Listing("queues.yaml"))
		f.Store(name, w.Access())
		w.Link = &v1beta2.MultiKueueCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}
	}
	f.Apply(f.Listing("manager.yaml"))
	f.Active(f.East.Link, "True/Active")
	f.Active(f.West.Link, "True/Active")
	f.Apply(f.Listing("job.yaml"))
	f.SucceedOn(f.Placed("hello"), "hello")
	f.East.Vacated()
	f.West.Vacated()
}

// In Kueue nothing ever ran in such a queue, and nothing said why.
func TestMultiKueueBesideProvisioning(t *testing.T) {
	f := story.SharedFleet(t)
	installKind(f.Story, requestKind)
	f.Connect(1)
	f.Active(provisioningCheck(f.Story, v1beta2.ProvisioningRequestConfigSpec{}), "True/Active")
	words := []string{
		"MultiKueue check " + f.Global(story.DispatchCheck), "ProvisioningRequest check " + f.Global(nodesCheck),
		"provisioning belongs on the workers' ClusterQueues",
	}

	f.Must(story.Contains(f.Warnings(func() { f.Queue("q", 1, f.Checked(story.DispatchCheck, nodesCheck)) }), words...))
	f.Active(f.ClusterQueue("q"), "False/MultiKueueWithProvisioningRequest", words...)
	f.Submit("train", "q", 1)
	f.Shows("train", "QuotaReserved=False/Inadmissible", words...)
	f.Held("train", words...)

	cure := `{"spec": {"admissionChecksStrategy": {"admissionChecks": [{"name": "` + f.Global(story.DispatchCheck) + `"}]}}}`
	f.Must(story.Equal("the warning", f.Warnings(func() { f.Patch(f.ClusterQueue("q"), cure) }), ""))
	f.RunsOn(f.Placed("train"), "train")
}

func TestKubeconfigsStaySecret(t *testing.T) {
	f := story.SharedFleet(t)
	const wrongToken, file = "hunter3-token", "/no/such/hunter3-file"
	links := story.Record[*v1beta2.MultiKueueCluster](f.Story, &v1beta2.MultiKueueClusterList{})
	workloads := story.Record[*v1beta2.Workload](f.Story, &v1beta2.WorkloadList{})
	f.Connect(1)
	f.Queue("q", 2, f.Checked(story.DispatchCheck))
	good := f.West.Access()
	f.Active(
		f.Link("rejected", strings.Replace(good, f.West.Token, wrongToken, 1)),
		"False/ClientConnectionFailed",
		"rejects the credentials",
	)
	f.Active(
		f.Link("local", strings.Replace(good, "token: "+f.West.Token, "tokenFile: "+file, 1)),
		"False/InsecureKubeConfig",
		"local file",
	)
	f.Active(f.Link("garbled", "users: "+f.West.Token), "False/InsecureKubeConfig", "not a kubeconfig")

	f.Steer(f.East)
	f.Submit("train", "q", 1)
	f.RunsOn(f.East, "train")
	f.West.Relay.Cut()
	f.Submit("next", "q", 1)
	f.Entry("next", v1beta2.CheckStatePending, f.West.Link.Name+": not connected")
	f.Event(f.Job("next"), "UpdatedAdmissionCheck", "not connected")
	f.West.Relay.Mend()
	f.Active(f.West.Link, "True/Active")

	var (
		notices corev1.EventList
		checks  v1beta2.AdmissionCheckList
	)
	f.Must(cmp.Or(f.Client.List(f.Context(), &notices), f.Client.List(f.Context(), &checks)))
	shown, err := json.Marshal([]any{links.Versions(), workloads.Versions(), notices, checks, f.ClusterQueue("q")})
	f.Must(err)
	places := map[string]string{"the log": rawLog(f.Story), "a status or an Event": string(shown)}
	for _, p := range f.Docket.Processes() {
		places["the output of "+p.Program] = strings.Join(p.Logged(), "")
	}
	f.Must(story.Contains(places["the log"], f.West.Link.Name, "rejects the credentials"))
	signature := func(token string) string { return token[len(token)-24:] }
	for place, text := range places {
		for _, secret := range []string{
			signature(f.East.Token), signature(f.West.Token), f.East.Relay.Address, f.West.Relay.Address, wrongToken, file,
			base64.StdEncoding.EncodeToString([]byte(good))[:60], "LS0tLS1CRUdJTi", "-----BEGIN",
		} {
			if at := strings.Index(text, secret); at >= 0 {
				t.Errorf("%s holds %.200q", place, text[max(0, at-100):])
			}
		}
	}
}

func TestOthersObjectsOnAWorkerAreLeftAlone(t *testing.T) {
	f := story.SharedFleet(t)
	f.Connect(2)
	f.Queue("q", 2, f.Checked(story.DispatchCheck))
	f.Steer(f.East)
	f.SetStopPolicy("q", v1beta2.StopPolicyHold)
	clashing := f.Submit("same-job", "q", 1)
	f.Submit("same-workload", "q", 1)

	job, workload := f.East.NewJob(clashing.Name, "", 1), newWorkload(f.East.Story, f.Workload("same-workload").Name, 1)
	job.Labels, job.Spec.ManagedBy, workload.Spec.QueueName = nil, new("example.com/nobody"), "nowhere"
	f.East.Create(job, workload)
	workload = f.East.Shows(workload.Name, "QuotaReserved=False", "LocalQueue nowhere does not exist")

	f.SetStopPolicy("q", v1beta2.StopPolicyNone)
	f.Entry("same-job", v1beta2.CheckStatePending, "create the Job.batch on the worker", "exists")
	f.Entry("same-workload", v1beta2.CheckStatePending, "create the Workload on the worker", "exists")

	// Neither a deletion nor an end on the manager cleans them up.
	f.Delete(clashing)
	f.Steer(f.West)
	f.SucceedOn(f.West, "same-workload")
	f.East.Vacated()
	f.West.Vacated()
	f.Stays("they are as they were", func() error {
		return cmp.Or(story.Equal("the Job's version", f.East.Job(job.Name).ResourceVersion, job.ResourceVersion),
			story.Equal("the Workload's version", f.East.Workload(workload.Name).ResourceVersion, workload.ResourceVersion))
	})
}

// podsRunThere waits until pods of these names run on a worker.
func podsRunThere(w *story.Worker, names ...string) (pods []corev1.Pod) {
	w.Helper()
	for _, name := range names {
		var pod corev1.Pod
		w.Eventually("pod "+name+" runs on the worker", func() error {
			return cmp.Or(
				w.Client.Get(w.Context(), client.ObjectKey{Namespace: w.Namespace, Name: name}, &pod),
				story.Equal("its phase", pod.Status.Phase, corev1.PodRunning),
			)
		})
		pods = append(pods, pod)
	}
	return pods
}

func TestPodGroupIsDispatched(t *testing.T) {
	f := story.SharedFleet(t)
	f.Connect(2)
	f.Queue("q", 2, f.Checked(story.DispatchCheck))
	recording := story.Record[*corev1.Pod](f.Story, &corev1.PodList{})
	originals := f.Join(story.Group{Name: "train", Queue: "q", Size: 2}, "train-0", "train-1")
	worker := f.Placed("train")
	clones := podsRunThere(worker, "train-0", "train-1")
	f.PodsRun(originals...) // so their mirrored status says
	worker.Uses("q", 2)

	worker.EndPods(clones, corev1.PodSucceeded)
	f.Shows("train", "Finished=True/Succeeded")
	worker.Vacated()
	f.Uses("q", 0)
	for _, pod := range originals {
		f.Must(story.Equal("the phase of "+pod.Name, f.Pod(pod.Name).Status.Phase, corev1.PodSucceeded))
	}
	for _, pod := range recording.Versions() {
		f.Must(story.Want(story.Gated(pod), "pod %s was ungated on the manager", pod.Name))
	}
}

func TestStatefulSetIsDispatched(t *testing.T) {
	f := story.SharedFleet(t)
	f.Connect(2)
	f.Queue("q", 2, f.Checked(story.DispatchCheck))
	recording := story.Record[*corev1.Pod](f.Story, &corev1.PodList{})
	set := submitSet(f.Story, "web", "q", 2)
	worker := f.Placed("web")
	clone := statefulSet{worker.Story, &appsv1.StatefulSet{ObjectMeta: worker.Meta("web")}}
	clone.runs(2)
	worker.Uses("q", 2)

	set.restart("now")
	f.Eventually("the rollout reaches the worker", func() error {
		pods := podsRunThere(worker, "web-0", "web-1")
		return story.Equal("the last pod's annotation", pods[0].Annotations["kubectl.kubernetes.io/restartedAt"], "now")
	})
	clone.runs(2)

	set.scale(0)
	f.Shows("web", "QuotaReserved=False/OnHold")
	worker.Vacated()
	worker.Uses("q", 0)
	for _, pod := range recording.Versions() {
		f.Must(story.Want(story.Gated(pod), "pod %s was ungated on the manager", pod.Name))
	}
}
