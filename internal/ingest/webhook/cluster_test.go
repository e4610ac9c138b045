package webhook

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/kube/certs"
	"github.com/docket-queue/docket/internal/kube/install"
)

// The steps share one API server, and build on each other.
func TestOnCluster(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a control plane")
	}
	t.Parallel()
	c := newCluster(t)
	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"missing CRDs name the cure", c.missingCRDs},
		{"install waits for Kueue to stop", c.kueueRunning},
		{"install", c.install},
		{"a restart writes nothing", c.restart},
		{"Docket's own kinds may be missing", c.lacksOwnKinds},
		{"install outlasts a busy API server", c.busy},
		{"refusals name the field", c.refusals},
		{"warnings", c.warns},
		{"conversion", c.converts},
		{"Jobs get their defaults", c.defaultsJobs},
		{"an outage blocks only queued work", c.outage},
		{"the writes that are spared the webhook", c.spares},
		{"renewal", c.renews},
		{"damage is repaired", c.repairs},
		{"what was installed is put back", c.putsBack},
		{"nothing is installed while another holds the cluster", c.holdsBack},
		{"the replica that started last prevails while it answers", c.laterPrevails},
		{"every Job is managed", c.managesAll},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

func (c *cluster) missingCRDs(t *testing.T) {
	_, err := Start(t.Context(), c.options(false))
	wantError(t, err, "CustomResourceDefinition", "--install")
}

func (c *cluster) kueueRunning(t *testing.T) {
	c.must(t)(c.create(`{apiVersion: v1, kind: Namespace, metadata: {name: old}}`))
	c.config.LeaderElection.ResourceNamespace = "old"
	lease := c.must(t)(c.create(`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: %s, namespace: old},
		spec: {holderIdentity: kueue-0, leaseDurationSeconds: 86400, renewTime: "%s"}}`,
		c.config.LeaderElection.ResourceName, time.Now().UTC().Format(metav1.RFC3339Micro)))
	_, err := Start(t.Context(), c.options(true))
	wantError(t, err, "Kueue is running", "kueue-0")
	if writes := c.writes.take(); len(writes) > 0 {
		t.Errorf("wrote %v", writes)
	}
	c.must(t)(c.patch(lease, `spec: {holderIdentity: ""}`))
}

// Two replicas race, behind the address of one.
func (c *cluster) install(t *testing.T) {
	c.addr = freeAddr(t)
	other := c.options(true)
	other.Addr, other.URL = "127.0.0.1:0", "https://"+c.addr
	var started sync.WaitGroup
	started.Go(func() {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		server, err := Start(ctx, other)
		cancel()
		if err != nil || server.Wait() != nil {
			t.Errorf("second replica: %v", err)
		}
	})
	defer started.Wait()
	c.start(t, true)
	c.must(t)(c.create(`{apiVersion: v1, kind: Namespace, metadata: {name: team}}`))
	queue := c.must(t)(c.create(`{kind: ClusterQueue, metadata: {name: q, finalizers: [example.com/mine]}}`))
	if got := queue.GetFinalizers(); !slices.Equal(got, []string{"example.com/mine", api.InUseFinalizer}) {
		t.Errorf("finalizers: %v", got)
	}
}

func (c *cluster) restart(t *testing.T) {
	for _, withInstall := range []bool{true, false} {
		c.stop(t)
		c.writes.take()
		c.start(t, withInstall)
		if writes := c.writes.take(); len(writes) > 0 {
			t.Errorf("install=%t wrote %v", withInstall, writes)
		}
	}
}

func (c *cluster) lacksOwnKinds(t *testing.T) {
	const name = "queuepolicies.docket-queue.github.io"
	exists := func() bool { return failure(c.crds.Get(t.Context(), name, metav1.GetOptions{})) == nil }
	c.stop(t)
	check(t, c.crds.Delete(t.Context(), name, metav1.DeleteOptions{}))
	eventually(t, "the CRD is gone", func() bool { return !exists() })
	c.start(t, false)
	c.stop(t)
	c.start(t, true)
	if !exists() {
		t.Error("--install did not bring the CRD back")
	}
}

const pod = `template: {spec: {restartPolicy: Never, containers: [{name: main, image: busybox}]}}`

func (c *cluster) job(namespace, metadata, spec string) (*unstructured.Unstructured, error) {
	return c.create(
		`{apiVersion: batch/v1, kind: Job, metadata: {generateName: j-, namespace: %s, %s}, spec: {%s, %s}}`,
		namespace,
		metadata,
		pod,
		spec,
	)
}

func (c *cluster) workload(cpu string) (*unstructured.Unstructured, error) {
	return c.create(`{kind: Workload, metadata: {generateName: w-, namespace: default, finalizers: [example.com/a]}, spec: {podSets: [
		{template: {spec: {containers: [{name: main, env: [{name: COMMIT, value: "1e23456"}], resources: {requests: {cpu: "%s"}}}]}}}]}}`, cpu)
}

const queued = `labels: {@queue-name: q}`

func (c *cluster) refusals(t *testing.T) {
	refused := func(path string) func(*unstructured.Unstructured, error) {
		return func(_ *unstructured.Unstructured, err error) {
			t.Helper()
			wantError(t, err, install.NameSuffix+`" denied`, strings.ReplaceAll(path, "@", api.Prefix))
		}
	}
	const sliced = `{apiVersion: batch/v1, kind: Job, metadata: {generateName: j-, namespace: default, ` + queued + `}, spec: {parallelism: %d, template: {
		metadata: {annotations: {@podset-slice-required-topology: rack, @podset-slice-size: "2"}}, spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}`
	refused("annotations[@podset-slice-size]")(c.create(sliced, 1))
	even := c.must(t)(c.create(sliced, 4))
	refused("annotations[@podset-slice-size]")(c.patch(even, `spec: {parallelism: 1}`))
	refused("annotations[@podset-slice-size]")(c.patch(even, `spec: {template: {metadata: {annotations: {@podset-slice-size: "5"}}}}`))
	c.calls(t, 0)(c.actuate(even, `{metadata: {annotations: {docket-queue.github.io/stamp: log/1/start}},
		spec: {suspend: false, template: {metadata: {annotations: {@workload: w, @podset-unconstrained-topology: "true"}}}}}`))

	const quota = `{apiVersion: @%s, kind: %s, metadata: {name: bad}, spec: {resourceGroups: [
		{coveredResources: [cpu], flavors: [{name: f, resources: [{name: cpu, nominalQuota: "%s"}]}]}]}}`
	for _, amount := range []string{"-1", "1e-999999999", "1e1.5"} {
		for _, version := range []string{"v1beta2", "v1beta1"} {
			refused("spec.resourceGroups[0].flavors[0].resources[0].nominalQuota")(c.create(quota, version, "ClusterQueue", amount))
			refused("spec.resourceGroups[0].flavors[0].resources[0].nominalQuota")(c.create(quota, version, "Cohort", amount))
		}
		refused("spec.podSets[0].template.spec.containers[0].resources.requests[cpu]")(c.workload(amount))
	}
	refused("spec.nodeLabels")(c.create(`{kind: ResourceFlavor, metadata: {name: bad}, spec: {nodeLabels: {a: b c}}}`))
	refused("status.reclaimablePods")(c.patch(c.must(t)(c.workload("1")), `status: {reclaimablePods: [{name: none, count: 1}]}`, "status"))

	// One case for each term of the Job webhook's match condition.
	for path, metadata := range map[string]string{
		"labels[@queue-name]":                  `labels: {@queue-name: Team_A}`,
		"labels[@max-exec-time-seconds]":       `labels: {@queue-name: q, @max-exec-time-seconds: "0"}`,
		"labels[@prebuilt-workload-name]":      `labels: {@queue-name: q, @prebuilt-workload-name: A}`,
		"annotations[@job-min-parallelism]":    queued + `, annotations: {@job-min-parallelism: half}`,
		"annotations[@prebuilt-workload-name]": queued + `, annotations: {@prebuilt-workload-name: A}`,
	} {
		refused(path)(c.job("default", metadata, ""))
	}
	running := c.must(
		t,
	)(
		c.job("default", `labels: {@queue-name: q, @priority-class: p}, annotations: {@job-min-parallelism: "1"}`, "parallelism: 3"),
	)
	c.must(t)(c.actuate(running, `spec: {suspend: false}`))
	for path, patch := range map[string]string{
		"labels[@queue-name]":                             `metadata: {labels: {@queue-name: null}}`,
		"labels[@priority-class]":                         `metadata: {labels: {@priority-class: null}}`,
		"labels[@max-exec-time-seconds]":                  `metadata: {labels: {@max-exec-time-seconds: "9"}}`,
		"labels[@prebuilt-workload-name]":                 `metadata: {labels: {@prebuilt-workload-name: w}}`,
		"annotations[@prebuilt-workload-name]":            `metadata: {annotations: {@prebuilt-workload-name: w}}`,
		"annotations[@admission-gated-by]":                `metadata: {annotations: {@admission-gated-by: a.io/b}}`,
		"annotations[@elastic-job]":                       `metadata: {annotations: {@elastic-job: "true"}}`,
		"annotations[@job-min-parallelism]":               `metadata: {annotations: {@job-min-parallelism: "3"}}`,
		"annotations[@job-completions-equal-parallelism]": `metadata: {annotations: {@job-completions-equal-parallelism: "true"}}`,
		"spec.parallelism":                                `spec: {parallelism: 4}`,
	} {
		refused(path)(c.patch(running, patch))
	}
}

func (c *cluster) warns(t *testing.T) {
	warned := func(path string) func(*unstructured.Unstructured, error) {
		c.warnings.take()
		return func(_ *unstructured.Unstructured, err error) {
			t.Helper()
			if got := c.warnings.take(); err != nil || len(got) != 1 || !strings.HasPrefix(got[0], path) {
				t.Errorf("want a warning for %s, got %q, %v", path, got, err)
			}
		}
	}
	const job = `{apiVersion: batch/v1, kind: Job, metadata: {generateName: j-, namespace: default, ` + queued + `}, spec: {template: {
		metadata: {%s}, spec: {restartPolicy: Never, containers: [{name: main, image: busybox}], %s}}}}`
	warned("spec.template.spec.resourceClaims")(c.create(job, "", `resourceClaims: [{name: gpu, resourceClaimName: gpu}]`))
	warned(
		"spec.quotaManagement",
	)(
		c.create(`{kind: MultiKueueConfig, metadata: {name: fleet}, spec: {clusters: [a], quotaManagement: Automated}}`),
	)
	const own = `{apiVersion: docket-queue.github.io/v1alpha1, kind: %s, metadata: {name: a}, spec: {%s}}`
	warned("spec.budget.timeZone")(c.create(own, "QueuePolicy", `budget: {period: Day, hours: {cpu: 1}, timeZone: Berlin}`))
	warned("spec.resources[cpu]")(c.create(own, "Reservation",
		`cohort: lab, flavor: a, resources: {cpu: 0}, start: "2030-01-01T00:00:00Z", end: "2030-01-02T00:00:00Z"`))
	// A slip in an edit must not lift the limits that are in force.
	const policy = `{apiVersion: docket-queue.github.io/v1alpha1, kind: QueuePolicy, metadata: {generateName: p-}, spec: {budget: %s}}`
	valid := c.must(t)(c.create(policy, `{period: Day, hours: {cpu: 1.5, memory: 1Gi, pods: 2}}`))
	wantError(t, failure(c.patch(valid, `spec: {budget: {timeZone: berlin}}`)), "spec.budget.timeZone", "Europe/Berlin")
	wantError(t, failure(c.patch(valid, `spec: {budget: {hours: {cpu: true}}}`)), "cannot be read")
	wantError(t, failure(c.create(policy, `{period: Day, hours: {cpu: 100h}}`)), "spec.budget.hours")
	invalid := c.must(t)(c.create(policy, `{period: Day, hours: {cpu: -1}, timeZone: berlin}`))
	warned("spec.budget.timeZone")(c.patch(invalid, `spec: {budget: {hours: {cpu: 1}}}`))
	const worker = `{kind: MultiKueueCluster, metadata: {generateName: w-}, spec: {clusterSource: {%s}}}`
	warned("spec.clusterSource.clusterProfileRef")(c.create(worker, `clusterProfileRef: {name: a}`))
	warned("spec.clusterSource.kubeConfig.locationType")(c.create(worker, `kubeConfig: {locationType: Path, location: /a}`))
}

func (c *cluster) converts(t *testing.T) {
	queue := c.must(t)(c.create(`{apiVersion: @v1beta1, kind: ClusterQueue, metadata: {name: old}, spec: {cohort: lab}}`))
	queue.SetAPIVersion(api.Prefix + "v1beta2")
	stored := c.must(t)(c.resource(queue).Get(t.Context(), "old", metav1.GetOptions{}))
	if got, _, _ := unstructured.NestedString(stored.Object, "spec", "cohortName"); got != "lab" {
		t.Errorf("stored %v", stored.Object["spec"])
	}
}

func wantJob(t *testing.T, job *unstructured.Unstructured, queue string, suspended bool) {
	t.Helper()
	got, _, _ := unstructured.NestedBool(job.Object, "spec", "suspend")
	if label := job.GetLabels()[api.QueueLabel]; label != queue || got != suspended {
		t.Errorf("got queue %q and suspend %t, want %q and %t", label, got, queue, suspended)
	}
}

func (c *cluster) defaultsJobs(t *testing.T) {
	must := c.must(t)
	parent := must(c.job("team", queued, ""))
	wantJob(t, parent, "q", true)
	wantJob(t, must(c.job("team", "", "")), "", false)
	wantJob(t, must(c.job("kube-system", queued, "")), "q", false)
	must(c.create(`{kind: LocalQueue, metadata: {name: default, namespace: team}, spec: {clusterQueue: q}}`))
	wantJob(t, must(c.job("team", "", "")), "default", true)
	const owned = `ownerReferences: [{apiVersion: batch/v1, kind: Job, controller: true, name: %s, uid: "%s"}]`
	wantJob(t, must(c.job("team", queued+", "+fmt.Sprintf(owned, parent.GetName(), parent.GetUID()), "")), "q", true) // a Job makes none
	wantJob(t, must(c.job("team", queued+", "+fmt.Sprintf(owned, parent.GetName(), "other"), "")), "q", true)
	_, err := c.patch(parent, `metadata: {labels: {@queue-name: null}}`)
	wantError(t, err, `LocalQueue "default"`)
}

func (c *cluster) outage(t *testing.T) {
	must := c.must(t)
	job, workload := must(c.job("default", queued, "")), must(c.workload("1"))
	flavor := must(c.create(`{kind: ResourceFlavor, metadata: {name: f}}`))
	queue := must(c.create(`{kind: ClusterQueue, metadata: {name: outage}}`))
	eventually(t, "the namespace with a default queue is listed", func() bool {
		hooks, err := c.core.AdmissionregistrationV1().MutatingWebhookConfigurations().Get(
			t.Context(),
			install.MutatingName,
			metav1.GetOptions{},
		)
		return err == nil && strings.Contains(hooks.String(), "[team]")
	})
	c.stop(t)
	defer c.start(t, true)

	eventually(t, "an unlabelled Job beside a default queue is refused", func() bool {
		_, err := c.job("team", "", "")
		return err != nil && strings.Contains(err.Error(), "failed calling webhook")
	})
	_, err := c.job("default", queued, "")
	wantError(t, err, "failed calling webhook")
	_, err = c.create(`{kind: LocalQueue, metadata: {name: default, namespace: default}, spec: {clusterQueue: q}}`)
	wantError(t, err, "failed calling webhook")
	must(c.job("default", "", ""))
	must(c.job("kube-system", queued, ""))
	must(c.create(`{kind: LocalQueue, metadata: {name: q, namespace: default}, spec: {clusterQueue: q}}`))
	must(c.patch(job, `{metadata: {annotations: {docket-queue.github.io/stamp: a}}, spec: {suspend: false,
		template: {metadata: {labels: {@podset: main}, annotations: {@workload: w}}, spec: {nodeSelector: {pool: a}}}}}`))
	must(c.patch(job, `{metadata: {annotations: {docket-queue.github.io/stamp: b, @stopping: "true"}}, spec: {suspend: true}}`))
	must(c.patch(job, `{metadata: {labels: {team: vision}}, spec: {parallelism: 2}}`))
	for _, obj := range []*unstructured.Unstructured{job, workload, flavor, queue} {
		must(c.patch(obj, `metadata: {finalizers: [example.com/b], ownerReferences: [{apiVersion: v1, kind: Node, name: a, uid: b}]}`))
		must(c.patch(obj, `metadata: {finalizers: null, ownerReferences: null}`))
	}
}

// served reports whether every webhook and conversion trusts just this bundle,
// and the server presents this certificate.
func (c *cluster) served(t *testing.T, want certs.Material) bool {
	hooks, err := c.core.AdmissionregistrationV1().ValidatingWebhookConfigurations().Get(
		t.Context(),
		install.ValidatingName,
		metav1.GetOptions{},
	)
	if err != nil || !bytes.Equal(hooks.Webhooks[0].ClientConfig.CABundle, want.CABundle) {
		return false
	}
	crd, err := c.crds.Get(t.Context(), "clusterqueues."+api.Group, metav1.GetOptions{})
	if err != nil || !bytes.Equal(crd.Spec.Conversion.Webhook.ClientConfig.CABundle, want.CABundle) {
		return false
	}
	return presents(c.addr, want) && c.probe(t) == nil
}

func (c *cluster) probe(t *testing.T) error {
	return prober{client: c.dynamic}.mutatesAndConverts(t.Context())
}

func (c *cluster) secret() *certs.Secret {
	return &certs.Secret{
		Client: c.core.CoreV1(), Namespace: c.config.Namespace, Name: certs.OwnSecret,
		Hosts: []string{"127.0.0.1"}, Logger: slog.New(slog.DiscardHandler),
	}
}

// The Secret is swapped for one that is ten months old, and then another
// replica, two hours ahead, finishes the renewal that the server begins.
func (c *cluster) renews(t *testing.T) {
	refresh := func(offset time.Duration) certs.Material {
		material, err := c.secret().Refresh(t.Context(), time.Now().Add(offset))
		if err != nil {
			t.Fatal(err)
		}
		return material
	}
	c.stop(t)
	old := refresh(-300 * 24 * time.Hour)
	c.start(t, false)
	staged := refresh(0)
	if bytes.Equal(staged.CABundle, old.CABundle) || !staged.Serving.Leaf.Equal(old.Serving.Leaf) {
		t.Fatal("the first step must add a CA and keep the certificate")
	}
	eventually(t, "the new CA is published", func() bool { return c.served(t, staged) })
	renewed := refresh(2 * time.Hour)
	if renewed.Serving.Leaf.Equal(old.Serving.Leaf) {
		t.Fatal("the second step must replace the certificate")
	}
	eventually(t, "the new certificate is served", func() bool {
		if err := c.probe(t); err != nil {
			t.Errorf("outage during renewal: %v", err)
		}
		return c.served(t, renewed)
	})
}

func (c *cluster) repairs(t *testing.T) {
	secrets, name := c.core.CoreV1().Secrets(c.config.Namespace), c.secret().Name
	if _, err := secrets.Patch(
		t.Context(),
		name,
		types.MergePatchType,
		[]byte(`{"data":{"tls.key":"eA==","ca.crt":null}}`),
		metav1.PatchOptions{},
	); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the Secret is repaired", func() bool {
		secret, err := secrets.Get(t.Context(), name, metav1.GetOptions{})
		return err == nil && len(secret.Data[corev1.TLSPrivateKeyKey]) > 1
	})
	material, err := c.secret().Refresh(t.Context(), time.Now())
	if err != nil {
		t.Fatal(err)
	}
	eventually(t, "the new certificate is served", func() bool { return c.served(t, material) })
	_, err = c.crds.Patch(t.Context(), "clusterqueues."+api.Group, types.MergePatchType,
		[]byte(`{"spec":{"conversion":{"webhook":{"clientConfig":{"caBundle":null}}}}}`), metav1.PatchOptions{})
	if err != nil {
		t.Fatal(err)
	}
	eventually(t, "the CRD has its bundle again", func() bool { return c.served(t, material) })
}

func (c *cluster) managesAll(t *testing.T) {
	c.stop(t)
	c.config.ManageJobsWithoutQueueName = true
	c.config.FeatureGates = map[string]bool{"WorkloadPriorityClassDefaulting": true, "PartialAdmission": false}
	c.start(t, true)
	must := c.must(t)
	must(c.create(`{kind: WorkloadPriorityClass, metadata: {name: default}, value: 1}`))
	eventually(t, "a Workload loses its minCount", func() bool {
		workload := must(
			c.create(
				`{kind: Workload, metadata: {generateName: w-, namespace: default}, spec: {podSets: [{count: 2, minCount: 1, ` + pod + `}]}}`,
			),
		)
		return !strings.Contains(fmt.Sprint(workload.Object["spec"]), "minCount")
	})
	job := must(c.job("default", "", ""))
	wantJob(t, job, "", true)
	if got := job.GetLabels()[api.PriorityClassLabel]; got != "default" {
		t.Errorf("priority class %q", got)
	}
	c.stop(t)
	_, err := c.job("default", "", "")
	wantError(t, err, "failed calling webhook")
}
