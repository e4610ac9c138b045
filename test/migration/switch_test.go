package migration

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/cli/migrate"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/certs"
	"github.com/docket-queue/docket/internal/kube/install"
	"github.com/docket-queue/docket/internal/kube/lease"
	"github.com/docket-queue/docket/test/e2e/story"
)

// TestSwitch is one story, since each switch has the API server compile the CRDs again.
func TestSwitch(t *testing.T) {
	s := story.Alone(t, story.Options{Config: withPods, Split: true})
	s.Docket.Kill()
	docket(s, 0, uninstall("--webhooks-only"))
	unhooked(s)
	w := &switching{Story: s, kueue: installStandIn(t, s.Client), cut: map[string]bool{}}
	w.open()
	w.kueueHasIt()
	w.observe()
	w.plans()
	w.noticesGitOps()

	pods, history := s.Pods("train"), s.History()
	stop := submit(t.Context(), s.Client, s.Namespace)
	w.fails((*migrate.Cluster).FromKueue, "Wait until you have started", "no Docket with --install", "Kueue has the cluster")
	w.kueueHasIt()

	w.startsDocket = true
	s.Docket.Scheduler.Kill()
	w.fails((*migrate.Cluster).FromKueue, "Wait until Docket has replaced", "a status", "Kueue has the cluster")
	w.kueueHasIt()

	s.Must(s.Docket.Scheduler.Launch())
	w.interrupted((*migrate.Cluster).FromKueue)
	w.docketHasIt("first")
	docket(s, 0, fromKueue(), "Docket already has the cluster")
	s.Must(story.Contains(s.ReadLog("replay"), "job-observed"))

	w.kueue.broken.Store(true)
	w.fails((*migrate.Cluster).ToKueue, "Scale Deployment", "no pod", "Docket has the cluster")
	w.docketHasIt("second")

	w.kueue.broken.Store(false)
	w.interrupted((*migrate.Cluster).ToKueue)
	w.kueueHasIt()
	s.Must(story.Want(s.Job("first").Annotations[jobs.StampAnnotation] == "", "a Job keeps Docket's stamp"))
	docket(s, 0, []string{"migrate", "to-kueue"}, "Kueue already has the cluster")

	// A Docket that was left running does not take a restart of Kueue for its turn.
	// Nor does it make its Secret again, which Helm would then refuse to install.
	own := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "kueue-system", Name: certs.OwnSecret}}
	s.Delete(own)
	w.kueue.broken.Store(true)
	s.Eventually("Kueue is down", func() error { return story.Want(!w.kueue.up.Load(), "it is up") })
	s.Stays("Docket installs nothing", func() error { return cmp.Or(w.noDocketWebhooks(), w.absent(own)) })
	w.kueue.broken.Store(false)
	w.kueueHasIt()

	docket(s, 0, fromKueue("--yes"), "[6/6]", "Docket has the cluster")
	w.docketHasIt("third")
	seen := stop()
	s.Must(story.Want(seen.sent > seen.refused && seen.unqueued == 0, "of the submissions, some were not queued: %+v", seen))
	s.Must(story.Equal("the UID of the running pod", s.Pods("train")[0].UID, pods[0].UID))
	for _, event := range history.Switches() {
		s.Must(story.Want(!strings.HasPrefix(event, "stop"), "a switch has stopped a job: %s", event))
	}
	secret := &corev1.Secret{}
	s.Must(s.Client.Get(s.Context(), client.ObjectKeyFromObject(w.kueue.secret), secret))
	s.Must(story.Equal("the version of Kueue's Secret", secret.ResourceVersion, w.kueue.secret.ResourceVersion))
}

func fromKueue(flags ...string) []string {
	return append([]string{"migrate", "from-kueue", "--no-helm"}, flags...)
}

// switching runs switches in this process, where it can time their faults.
type switching struct {
	*story.Story
	kueue   *standIn
	cluster *migrate.Cluster
	// startsDocket plays the user who starts it when told to.
	startsDocket bool
	// interrupt, if set, is called after each write that is not yet in cut.
	interrupt context.CancelFunc
	cut       map[string]bool
}

type direction func(*migrate.Cluster, context.Context, migrate.SwitchOptions, io.Writer) (*migrate.Switch, error)

var switchOptions = migrate.SwitchOptions{RecordNamespace: metav1.NamespaceSystem, Timeout: 2 * time.Minute, Helm: migrate.Helm{Off: true}}

type (
	roundTripFunc func(*http.Request) (*http.Response, error)
	lineFunc      func(string)
)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func (f lineFunc) Write(line []byte) (int, error) {
	f(string(line))
	return len(line), nil
}

func (w *switching) open() {
	config, err := clientcmd.BuildConfigFromFlags("", w.Kubeconfig())
	w.Must(err)
	config.QPS = -1
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripFunc(func(r *http.Request) (*http.Response, error) {
			reply, err := next.RoundTrip(r)
			if r.Method == http.MethodGet || r.URL.Query().Has("dryRun") || strings.HasSuffix(r.URL.Path, "reviews") || w.interrupt == nil {
				return reply, err
			}
			write := fmt.Sprint(r.Method, r.URL.Path, w.kueue.stage(w.Context()))
			if strings.Contains(r.URL.Path, "customresourcedefinitions") { // one of them will do
				write = path.Dir(r.URL.Path)
			}
			if !w.cut[write] {
				w.cut[write] = true
				w.interrupt()
			}
			return reply, err
		})
	})
	w.cluster, err = migrate.Open(config)
	w.Must(err)
}

// run calls step with each line of the output, before the step that it names.
func (w *switching) run(ctx context.Context, to direction, step func(*migrate.Switch, string)) error {
	var planned *migrate.Switch
	planned, err := to(w.cluster, ctx, switchOptions, lineFunc(func(line string) {
		w.Log(strings.TrimSpace(line))
		if w.startsDocket && strings.Contains(line, "Start Docket now") {
			w.Must(cmp.Or(w.Docket.Ingest.Launch(), w.Docket.Actuator.Launch()))
		}
		step(planned, line)
	}))
	w.Must(err)
	w.Must(story.Want(len(planned.Report.Blockers) == 0, "there are blockers: %+v", planned.Report.Blockers))
	if planned.Done != "" {
		return nil
	}
	return planned.Run(ctx)
}

// interrupted cuts a switch off after each of its writes in turn, and runs it again.
func (w *switching) interrupted(to direction) {
	clear(w.cut)
	for done := false; !done; {
		ctx, cancel := context.WithCancel(w.Context())
		w.interrupt = cancel
		err := w.run(ctx, to, func(*migrate.Switch, string) {})
		w.Must(story.Want(err == nil || ctx.Err() != nil, "it failed: %v", err))
		done, w.interrupt = err == nil, nil
		cancel()
		w.Eventually("Jobs are taken", func() error { return w.Client.Create(w.Context(), w.NewJob("probe", "main", 1), client.DryRunAll) })
	}
	w.Must(story.Want(len(w.cut) >= 8, "it was interrupted only after %v", w.cut))
}

// fails gives one step no time for what will not happen.
func (w *switching) fails(to direction, step string, words ...string) {
	err := w.run(w.Context(), to, func(planned *migrate.Switch, line string) {
		if strings.HasPrefix(line, "[undo]") {
			planned.Timeout = switchOptions.Timeout
		} else if strings.Contains(line, "] "+step) {
			if strings.Contains(step, "replaced") {
				w.Eventually(
					"Docket has written the CRDs",
					func() error { return story.Equal("the conversion", w.conversion(), "Webhook") },
				)
			}
			planned.Timeout = time.Second
		}
	})
	w.Must(story.Contains(fmt.Sprint(err), append(words, "the switch was undone")...))
}

func (w *switching) conversion() string {
	strategy, _, _ := unstructured.NestedString(definition(w.Story, "clusterqueues").Object, "spec", "conversion", "strategy")
	return strategy
}

func (w *switching) absent(o client.Object) error {
	err := w.Client.Get(w.Context(), client.ObjectKeyFromObject(o), o.DeepCopyObject().(client.Object))
	return story.Want(apierrors.IsNotFound(err), "%s is there, or %v", o.GetName(), err)
}

func (w *switching) noDocketWebhooks() error {
	return cmp.Or(w.absent(&admissionv1.MutatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: install.MutatingName}}),
		w.absent(&admissionv1.ValidatingWebhookConfiguration{ObjectMeta: metav1.ObjectMeta{Name: install.ValidatingName}}))
}

func (w *switching) kueueHasIt() {
	w.Helper()
	k := w.kueue
	w.Eventually("Kueue leads", func() error {
		held := k.lease.DeepCopy()
		w.Must(w.Client.Get(w.Context(), client.ObjectKeyFromObject(held), held))
		return story.Want(install.KueueRunning(held, time.Now()), "its Lease is free")
	})
	mutating, deployment, visibility := &admissionv1.MutatingWebhookConfiguration{}, k.deployment.DeepCopy(), localAPIService()
	w.Must(cmp.Or(w.Client.Get(w.Context(), client.ObjectKeyFromObject(k.mutating), mutating),
		w.Client.Get(w.Context(), client.ObjectKeyFromObject(deployment), deployment),
		w.Client.Get(w.Context(), client.ObjectKeyFromObject(visibility), visibility)))
	w.Must(cmp.Or(story.Want(reflect.DeepEqual(mutating.Webhooks, k.mutating.Webhooks), "Kueue's webhooks are now %+v", mutating.Webhooks),
		story.Want(reflect.DeepEqual(visibility.Object["spec"], k.visibility.Object["spec"]), "its APIService is now %v", visibility),
		story.Equal("its replicas", *deployment.Spec.Replicas, 2), story.Equal("the conversion", w.conversion(), "None"),
		w.noDocketWebhooks(), w.absent(&corev1.ConfigMap{ObjectMeta: recordMeta})))
}

func (w *switching) docketHasIt(job string) {
	w.Helper()
	w.Must(cmp.Or(w.absent(w.kueue.mutating), w.absent(w.kueue.validating), story.Want(!w.kueue.up.Load(), "Kueue runs"),
		story.Equal("the stage", w.kueue.stage(w.Context()), lease.Stage("")), story.Equal("the conversion", w.conversion(), "Webhook")))
	w.Submit(job, "main", 1)
	w.Runs(job)
}

// observe leaves a log with a Job that has come and gone under Kueue, and a Job that Kueue has started since.
func (w *switching) observe() {
	d, k := w.Docket, kueue{w.Story}
	w.Must(os.RemoveAll(d.DataDir))
	observer := &story.Process{Program: "ingest", HTTP: story.Address()}
	observer.Args = []string{"--observe", "--nats-url", d.NATSURL, "--kubeconfig", w.Kubeconfig(), "--http-addr", observer.HTTP}
	w.Must(cmp.Or(d.NATS.Start(), d.Scheduler.Launch(), observer.Launch()))
	defer observer.Kill()
	k.queue("main", 4)
	job, workload := k.job("observed", "main", 1, 0, 0)
	k.run(job, workload, 1)
	w.Eventually("the log has the Job", func() error { return story.Contains(w.ReadLog("replay"), "job-observed") })
	w.Patch(workload, `{"metadata": {"finalizers": null}}`)
	w.Delete(job)
	w.Gone(workload)
	w.Must(observer.Stop())
	job, workload = k.job("train", "main", 1, 0, 0)
	k.run(job, workload, 1)
}

// plans runs what must change nothing.
func (w *switching) plans() {
	s := w.Story
	docket(s, 0, []string{"check"}, "Nothing stands in the way", "honours all", "controller is not honoured", "Kueue is running")
	docket(s, 1, []string{"check", "--context", "elsewhere"}, `context "elsewhere" does not exist`)
	docket(
		s,
		0,
		fromKueue("--dry-run"),
		"Cluster: ",
		"https://127.0.0.1",
		"The plan:",
		"kueue-controller-manager to 0",
		"Nothing was changed",
	)
	docket(s, 1, fromKueue(), "no terminal", "--yes")
	docket(s, 1, fromKueue("--set", "logLevel=debug"), "does not run Helm")

	stray := &corev1.Pod{ObjectMeta: s.Meta("stray"), Spec: story.Template().Spec}
	stray.Spec.SchedulingGates = slices.Clone(gates)
	s.Create(stray)
	docket(s, 4, fromKueue("--dry-run"), "In the way", "would never start it")
	docket(s, 4, fromKueue("--yes"), "Nothing was changed")
	s.Delete(stray)
	s.Gone(stray)
	s.Must(story.Equal("the stage", w.kueue.stage(w.Context()), lease.Stage("")))
}

func (w *switching) noticesGitOps() {
	s, deployment, dryRun := w.Story, w.kueue.deployment.DeepCopy(), fromKueue("--dry-run")
	s.Patch(deployment, `{"metadata": {"labels": {"helm.toolkit.fluxcd.io/name": "kueue", "helm.toolkit.fluxcd.io/namespace": "flux"}}}`)
	docket(s, 4, dryRun, "Flux's HelmRelease flux/kueue", "spec.suspend", "--ignore-gitops")
	docket(s, 0, append(dryRun, "--ignore-gitops"), "Take care", "Flux's HelmRelease")
	s.Patch(deployment, `{"metadata": {"labels": {"helm.toolkit.fluxcd.io/name": null}}}`)

	kind := schema.GroupVersionKind{Group: "argoproj.io", Version: "v1alpha1", Kind: "Application"}
	defer s.Delete(s.StandIn(kind, "applications"))
	application := &unstructured.Unstructured{Object: map[string]any{
		"spec": map[string]any{"syncPolicy": map[string]any{"automated": map[string]any{}}},
	}}
	application.SetGroupVersionKind(kind)
	application.SetNamespace(s.Namespace)
	application.SetName("queues")
	s.Insist(application)
	cohorts := definition(s, "cohorts")
	s.Patch(cohorts, `{"metadata": {"annotations": {"argocd.argoproj.io/tracking-id": "queues:apiextensions.k8s.io/CRD:/cohorts"}}}`)
	docket(s, 4, dryRun, "Argo CD's Application queues would put it back", "Prune=false,Delete=false")
	s.Patch(application, `{"spec": {"syncPolicy": null}}`)
	docket(s, 4, dryRun, "would delete it")
	s.Patch(cohorts, `{"metadata": {"annotations": {"argocd.argoproj.io/sync-options": "Prune=false,Delete=false"}}}`)
	docket(s, 0, dryRun, "a sync of Argo CD's Application queues would bring Kueue back")
	s.Patch(cohorts, `{"metadata": {"annotations": {"argocd.argoproj.io/sync-options": null, "argocd.argoproj.io/tracking-id": null}}}`)
}
