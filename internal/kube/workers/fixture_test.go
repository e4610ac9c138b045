package workers

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	clientapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/docket-queue/docket/deploy/crds"
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/kube/localcluster"
	"github.com/docket-queue/docket/internal/observe"
)

const eventuallyWithin = time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(eventuallyWithin); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never: %s", what)
		}
	}
}

// world is one API server, which is both the manager and, through relays, each worker.
type world struct {
	plane *localcluster.ControlPlane
	local *kube.Client
	admin kubernetes.Interface
}

func newWorld(t *testing.T) *world {
	plane, err := localcluster.Start(t.Context(), localcluster.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, plane.Stop()) })
	w := &world{plane: plane, admin: kubernetes.NewForConfigOrDie(plane.Config)}
	all, err := crds.All()
	must(t, err)
	for _, crd := range all {
		if crd.Spec.Names.Kind == "Workload" {
			crd.Spec.Conversion = nil
			w.install(t, crd)
		}
	}
	w.local, err = kube.Connect(t.Context(), plane.Kubeconfig)
	must(t, err)
	return w
}

func (w *world) install(t *testing.T, crd *apiextensionsv1.CustomResourceDefinition) {
	ctrllog.SetLogger(ctrllog.Log.WithSink(ctrllog.NullLogSink{})) // or envtest prints a stack trace
	_, err := envtest.InstallCRDs(
		w.plane.Config,
		envtest.CRDInstallOptions{CRDs: []*apiextensionsv1.CustomResourceDefinition{crd}, MaxTime: eventuallyWithin},
	)
	must(t, err)
}

// story is a Fleet with an origin of its own, and the Sink of its workers.
type story struct {
	*world
	t      *testing.T
	name   string
	pool   *Pool
	calls  chan string
	items  chan observe.Seen
	linked latest[*kube.Client]
}

func (w *world) story(t *testing.T, config events.Config) *story {
	_, name, _ := strings.Cut(t.Name(), "/")
	s := &story{
		world:  w,
		t:      t,
		name:   name,
		calls:  make(chan string, 100),
		items:  make(chan observe.Seen, 100),
		linked: newLatest[*kube.Client](),
	}
	config.MultiKueue = events.MultiKueue{Origin: name, Namespace: "default"}
	config.Kinds = append(config.Kinds, jobs.BatchJob)
	ctx, cancel := context.WithCancel(t.Context())
	s.pool = New(
		ctx,
		Options{Local: w.local, Config: &config, Logger: slog.New(slog.DiscardHandler), Sink: func(_ string, uid events.UID) Sink {
			s.calls <- "sink " + string(uid)
			return s
		}},
	)
	t.Cleanup(func() {
		cancel()
		s.pool.Wait()
	})
	return s
}

func (s *story) Listed(kind events.Kind, items []observe.Seen, _ string) {
	s.calls <- fmt.Sprintf("listed %d %s", len(items), kind)
}

func (s *story) Changed(item observe.Seen, deleted bool) {
	s.items <- item
	s.calls <- fmt.Sprintf("changed %s deleted=%v", item.Object.GetName(), deleted)
}

func (s *story) Linked(link events.Connection, client *kube.Client) {
	if (client == nil) == (link.Problem == "") {
		s.t.Errorf("%v came with the client %p", link, client)
	}
	if link.Problem != "" {
		s.calls <- link.Detail
		return
	}
	s.linked.set(client)
	s.calls <- fmt.Sprint("linked, lacks ", link.Lacks)
}

func (s *story) Closed() { s.calls <- "closed" }

func (s *story) next() string {
	s.t.Helper()
	select {
	case call := <-s.calls:
		return call
	case <-time.After(eventuallyWithin):
		s.t.Fatal("the Sink is not called")
		return ""
	}
}

// expect takes exactly these calls.
func (s *story) expect(calls ...string) {
	s.t.Helper()
	for _, want := range calls {
		if got := s.next(); got != want {
			s.t.Fatalf("got %q, want %q", got, want)
		}
	}
}

// await skips to a call.
func (s *story) await(want string) {
	s.t.Helper()
	for got := s.next(); got != want; got = s.next() {
		s.t.Log(got)
	}
}

func (s *story) relay() *relay {
	server, err := url.Parse(s.plane.Config.Host)
	must(s.t, err)
	return newRelay(s.t, server.Host)
}

func (s *story) kubeconfig(through *relay, edits ...func(*clientapi.Cluster, *clientapi.AuthInfo)) []byte {
	file, err := clientcmd.LoadFromFile(s.plane.Kubeconfig)
	must(s.t, err)
	current := file.Contexts[file.CurrentContext]
	file.Clusters[current.Cluster].Server = "https://" + through.address
	for _, edit := range edits {
		edit(file.Clusters[current.Cluster], file.AuthInfos[current.AuthInfo])
	}
	text, err := clientcmd.Write(*file)
	must(s.t, err)
	return text
}

func (s *story) setSecret(text []byte) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: s.name}, Data: map[string][]byte{"kubeconfig": text}}
	secrets := s.admin.CoreV1().Secrets("default")
	_, err := secrets.Update(s.t.Context(), secret, metav1.UpdateOptions{})
	if apierrors.IsNotFound(err) {
		_, err = secrets.Create(s.t.Context(), secret, metav1.CreateOptions{})
	}
	must(s.t, err)
}

func cluster(name, uid string, source v1beta2.ClusterSource) observe.Seen {
	return observe.Seen{Kind: events.KindMultiKueueCluster, Object: &v1beta2.MultiKueueCluster{
		ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(uid)}, Spec: v1beta2.MultiKueueClusterSpec{ClusterSource: source},
	}}
}

func (s *story) fromSecret() observe.Seen {
	return cluster("worker", "1", v1beta2.ClusterSource{KubeConfig: &v1beta2.KubeConfig{Location: s.name}})
}

func (s *story) join(text []byte) {
	s.setSecret(text)
	s.pool.Changed(s.fromSecret(), false)
	s.expect("sink 1")
}

func (s *story) create(client *kube.Client, kind events.Kind, head, name, origin, spec string) error {
	_, err := client.Send(s.t.Context(), &apiwrite.Write{
		Verb:   apiwrite.Create,
		Target: apiwrite.Ref{Kind: kind, Namespace: "default", Name: name},
		Body: json.RawMessage(
			fmt.Sprintf(`{%s, "metadata": {"name": %q, "labels": {%q: %q}}, "spec": %s}`, head, name, api.OriginLabel, origin, spec),
		),
	})
	return err
}

func (s *story) createJob(client *kube.Client, name, origin string) error {
	return s.create(client, jobs.BatchJob, `"apiVersion": "batch/v1", "kind": "Job"`, name, origin,
		`{"template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "c", "image": "i"}]}}}`)
}
