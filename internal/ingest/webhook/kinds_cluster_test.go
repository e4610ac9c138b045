package webhook

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/kube/install"
)

type object = unstructured.Unstructured

// The steps share one API server, and build on each other. The namespace
// "team" has a default queue, and "default" has none.
func TestKindsOnCluster(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a control plane")
	}
	t.Parallel()
	c := newCluster(t)
	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"install before the CRDs of the kinds", c.installKinds},
		{"pods", c.gatesPods},
		{"pod updates", c.checksPods},
		{"children", c.sparesChildren},
		{"serving kinds", c.marksServers},
		{"scaling", c.checksScale},
		{"frameworks", c.suspendsFrameworks},
		{"no edit starts a pod", c.guardsEdits},
		{"a user cannot name a controller", c.disowns},
		{"work keeps its creator as its user", c.users},
		{"what a pod makes queues by itself", c.queuesWhatPodsMake},
		{"a label from a later webhook", c.seesLateLabel},
		{"a Spark driver cannot add executors", c.limitsExecutors},
		{"work that drains", c.guardsDraining},
		{"children name their ancestor", c.namesAncestors},
		{"jobs are handed to MultiKueue", c.delegates},
		{"checks that cannot go together", c.warnsOfChecks},
		{"full queues refuse only new work", c.limits},
		{"an outage blocks only queued work", c.outageOfKinds},
		{"an outage spares admitted frameworks", c.outageOfFrameworks},
		{"everything is managed", c.managesAllKinds},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
}

func (c *cluster) installKinds(t *testing.T) {
	must := c.must(t)
	c.addr = freeAddr(t)
	c.config.Integrations.Frameworks = []string{"batch/job", "deployment", "statefulset", api.LeaderWorkerSetFramework,
		"ray.io/rayjob", "ray.io/raycluster", "kubeflow.org/tfjob"} // the last never gets its CRD
	c.config.Manage("sparkoperator.k8s.io/sparkapplication")
	c.config.Integrations.CustomKinds = []config.KindDescription{{
		APIVersion: "example.com/v1", Kind: "Job", Plural: "jobs", Suspend: "spec.policy.hold",
		PodSets: []config.PodSetDescription{{Name: "main", Template: "spec.pod"}},
	}}
	c.config.Integrations.UserLabel = "example.com/by"
	c.config.Integrations.ExternalFrameworks = []string{"Flow.v1.example.com", "Missing.v1.example.org"}
	c.start(t, true)
	must(c.create(`{apiVersion: v1, kind: Namespace, metadata: {name: team}}`))
	must(c.create(`{kind: LocalQueue, metadata: {name: default, namespace: team}, spec: {clusterQueue: q}}`))
	for _, name := range []string{"LeaderWorkerSet.v1.leaderworkerset.x-k8s.io", "Flow.v1.example.com",
		"Job.v1.example.com", "RayJob.v1.ray.io", "RayCluster.v1.ray.io", "SparkApplication.v1beta2.sparkoperator.k8s.io"} {
		parts := strings.SplitN(name, ".", 3)
		must(c.create(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,
			metadata: {name: %[4]s.%[3]s, annotations: {api-approved.kubernetes.io: unapproved}},
			spec: {group: %[3]s, scope: Namespaced, names: {kind: %[1]s, plural: %[4]s}, versions: [{name: %[2]s, served: true, storage: true,
				schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`,
			parts[0], parts[1], parts[2], strings.ToLower(parts[0])+"s"))
		eventually(t, name+" is served", func() bool {
			_, err := c.create(`{apiVersion: %s/%s, kind: %s, metadata: {name: empty, namespace: default}}`, parts[2], parts[1], parts[0])
			return err == nil
		})
	}
	eventually(t, "the namespace with a default queue is listed", func() bool {
		return marks(c.must(t)(c.pod("team", started, ""))) == gatedInDefault
	})
}

const (
	started    = `labels: {@podset: main}`
	containers = `containers: [{name: main, image: busybox}]`

	gatedAlone     = "queue=q managed finalizer gates=2 hash"
	gatedInDefault = "queue=default managed finalizer gates=2 hash"
)

func (c *cluster) pod(namespace, metadata, spec string) (*object, error) {
	return c.create(
		`{apiVersion: v1, kind: Pod, metadata: {generateName: p-, namespace: %s, %s}, spec: {%s, %s}}`,
		namespace,
		metadata,
		containers,
		spec,
	)
}

// server makes a Deployment or StatefulSet. template is its template's annotations.
func (c *cluster) server(kind, namespace, metadata, template string) (*object, error) {
	return c.create(`{apiVersion: apps/v1, kind: %s, metadata: {generateName: s-, namespace: %s, %s}, spec: {replicas: 2,
		selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}, annotations: {%s}}, spec: {%s}}}}`,
		kind, namespace, metadata, template, containers)
}

func (c *cluster) leaderWorkerSet(metadata string) (*object, error) {
	return c.create(`{apiVersion: leaderworkerset.x-k8s.io/v1, kind: LeaderWorkerSet, metadata: {generateName: l-, namespace: default, %s},
		spec: {leaderWorkerTemplate: {size: 2, leaderTemplate: {spec: {%[2]s}}, workerTemplate: {metadata: null, spec: {%[2]s}}}}}`, metadata, containers)
}

func ownedBy(owner *object) string {
	return fmt.Sprintf(`ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: "%s", controller: true}]`,
		owner.GetAPIVersion(), owner.GetKind(), owner.GetName(), owner.GetUID())
}

// marks sums up what the webhook does to a pod.
func marks(pod *object) string {
	gates, _, _ := unstructured.NestedSlice(pod.Object, "spec", "schedulingGates")
	var found []string
	note := func(present bool, text string) {
		if present {
			found = append(found, text)
		}
	}
	queue := pod.GetLabels()[api.QueueLabel]
	note(queue != "", "queue="+queue)
	note(pod.GetLabels()[api.ManagedKey] != "", "managed")
	note(len(pod.GetFinalizers()) > 0, "finalizer")
	note(len(gates) > 0, fmt.Sprint("gates=", len(gates)))
	note(pod.GetAnnotations()[api.RoleHashAnnotation] != "", "hash")
	return strings.Join(found, " ")
}

func parentIn(obj *object, template string) string {
	name, _, _ := unstructured.NestedString(
		obj.Object,
		append(strings.Split(template, "."), "metadata", "annotations", api.SuspendingParentAnnotation)...)
	return name
}

func want(t *testing.T, got, wanted string) {
	t.Helper()
	if got != wanted {
		t.Errorf("got %q, want %q", got, wanted)
	}
}

// calls returns a check that a write has passed, after so many webhook calls.
func (c *cluster) calls(t *testing.T, n uint64) func(*object, error) *object {
	count := func() (total uint64) {
		families, err := c.metrics.Gather()
		if err != nil {
			t.Fatal(err)
		}
		for _, family := range families {
			for _, metric := range family.GetMetric() {
				total += metric.GetHistogram().GetSampleCount()
			}
		}
		return total
	}
	before := count()
	return func(obj *object, err error) *object {
		t.Helper()
		c.must(t)(obj, err)
		if got := count() - before; got != n {
			t.Errorf("got %d calls, want %d", got, n)
		}
		return obj
	}
}

func refusedAt(t *testing.T, path string) func(*object, error) {
	return func(_ *object, err error) {
		t.Helper()
		wantError(t, err, install.NameSuffix+`" denied`, strings.ReplaceAll(path, "@", api.Prefix))
	}
}

func (c *cluster) warnedAt(t *testing.T, path string) func(*object, error) {
	c.warnings.take()
	return func(_ *object, err error) {
		t.Helper()
		got := strings.Join(c.warnings.take(), "\n")
		if err != nil || !strings.Contains(got, strings.ReplaceAll(path, "@", api.Prefix)) {
			t.Errorf("want a warning for %s, got %q, %v", path, got, err)
		}
	}
}

func (c *cluster) gatesPods(t *testing.T) {
	want(t, marks(c.calls(t, 1)(c.pod("default", queued, ""))), gatedAlone)
	want(t, marks(c.calls(t, 1)(c.pod("team", "", ""))), gatedInDefault)
	want(t, marks(c.calls(t, 1)(c.pod("default", "", ""))), "")
	want(t, marks(c.calls(t, 0)(c.pod("kube-system", queued, ""))), "queue=q")
	want(t, marks(c.calls(t, 1)(c.pod("default", `labels: {@queue-name: q, @podset: forged}`, ""))), gatedAlone)

	const copied, gates = `labels: {@managed: "true"}, finalizers: [@managed]`, `schedulingGates: [{name: @admission}, {name: @topology}]`
	for namespace, wanted := range map[string]string{"default": "", "kube-system": "", "team": gatedInDefault} {
		want(t, marks(c.must(t)(c.pod(namespace, copied, gates))), wanted)
	}
	refusedAt(t, "spec.nodeName")(c.pod("default", queued, "nodeName: a"))
	placed := c.must(t)(c.pod("default", queued+`, annotations: {@podset-required-topology: rack}`, ""))
	refusedAt(t, "annotations[@podset-preferred-topology]")(c.patch(placed, `metadata: {annotations: {@podset-preferred-topology: rack}}`))
	refusedAt(t, "labels[@queue-name]")(c.pod("default", `labels: {@queue-name: Team_A}`, ""))
	refusedAt(t, "annotations[@pod-group-total-count]")(c.pod("default", `labels: {@queue-name: q, @pod-group-name: g}`, ""))
	refusedAt(t, "labels[@pod-group-name]")(c.pod("default", queued+`, annotations: {@pod-group-total-count: "2"}`, ""))
	c.warnedAt(t, "spec.resourceClaims")(c.pod("default", queued, `resourceClaims: [{name: gpu, resourceClaimName: gpu}]`))
}

const ungate = `{metadata: {labels: {@podset: main, @local-queue-name: q, @cluster-queue-name: q}, annotations: {@workload: w, docket-queue.github.io/stamp: a}},
	spec: {schedulingGates: null, nodeSelector: {pool: a}}}`

func (c *cluster) checksPods(t *testing.T) {
	pod := c.must(
		t,
	)(
		c.pod(
			"default",
			`labels: {@queue-name: q, @pod-group-name: g}, annotations: {@pod-group-total-count: "2", @retriable-in-group: "false"}`,
			"",
		),
	)
	c.calls(t, 1)(c.patch(pod, `metadata: {labels: {@queue-name: other}}`))
	c.calls(t, 0)(c.actuate(pod, ungate))
	c.calls(t, 0)(c.patch(pod, `status: {conditions: [{type: TerminationTarget, status: "True"}]}`, "status"))
	c.calls(t, 0)(c.patch(pod, `metadata: {finalizers: null, labels: {team: vision}}`))
	for _, key := range []string{"managed", "queue-name", "pod-group-name"} {
		refusedAt(t, "labels[@"+key)(c.patch(pod, `metadata: {labels: {@`+key+`: null}}`))
	}
	for _, key := range []string{
		"pod-group-name", "pod-group-total-count", "role-hash", "pod-group-serving", "pod-group-fast-admission",
		"pod-suspending-parent", "retriable-in-group",
	} {
		refusedAt(t, "annotations[@"+key)(c.patch(pod, `metadata: {annotations: {@`+key+`: "3"}}`))
	}
	unqueued := c.must(t)(c.pod("default", "", ""))
	c.calls(t, 0)(c.patch(unqueued, `metadata: {labels: {@queue-name: q}}`))
	refusedAt(t, "labels[@managed]")(c.patch(unqueued, `metadata: {labels: {@managed: "true"}}`))
}

func (c *cluster) flow(namespace string) (*object, error) {
	return c.create(`{apiVersion: example.com/v1, kind: Flow, metadata: {generateName: f-, namespace: %s, %s}}`, namespace, queued)
}

func (c *cluster) startedJob(namespace, metadata string) (*object, error) {
	return c.create(`{apiVersion: batch/v1, kind: Job, metadata: {generateName: j-, namespace: %s, %s}, spec: {template: {
		metadata: {%s, annotations: {@workload: w}}, spec: {restartPolicy: Never, %s}}}}`, namespace, metadata, started, containers)
}

func (c *cluster) sparesChildren(t *testing.T) {
	must := c.must(t)
	job := c.calls(t, 1)(c.job("default", queued, ""))
	c.calls(t, 0)(c.actuate(job, `spec: {suspend: false}`))
	want(t, marks(c.calls(t, 0)(c.pod("default", started+", "+ownedBy(job), ""))), "")
	want(t, marks(must(c.pod("default", `labels: {@queue-name: q, @podset: main}, `+ownedBy(job), ""))), "queue=q")
	want(t, marks(must(c.pod("default", queued+", "+ownedBy(job), ""))), gatedAlone)

	flow := must(c.flow("team"))
	child := c.calls(t, 1)(c.startedJob("team", ownedBy(flow)))
	wantJob(t, child, "", false)
	wantJob(t, c.calls(t, 2)(c.startedJob("team", queued+", "+ownedBy(flow))), "q", false)
	want(t, marks(c.calls(t, 1)(c.pod("team", started+", "+ownedBy(child), ""))), "")

	flow.SetUID("other")
	wantJob(t, must(c.startedJob("team", queued+", "+ownedBy(flow))), "q", true)
	for _, ref := range []string{`apiVersion: example.org/v1, kind: Missing, name: a`, `apiVersion: batch/v1, kind: Job, name: a/b`} {
		want(t, marks(must(c.pod("team", `ownerReferences: [{uid: u, controller: true, `+ref+`}]`, ""))), gatedInDefault)
	}
}

const (
	lwsWorkers = "spec.leaderWorkerTemplate.workerTemplate"
	underLWS   = `@pod-suspending-parent: ` + api.LeaderWorkerSetFramework
)

func (c *cluster) marksServers(t *testing.T) {
	must := c.must(t)
	for _, kind := range []string{"Deployment", "StatefulSet"} {
		name := strings.ToLower(kind)
		want(t, parentIn(must(c.server(kind, "team", "", "")), "spec.template"), name)
		server := must(c.server(kind, "default", "", "@pod-suspending-parent: "+name))
		want(t, parentIn(server, "spec.template"), "")
		want(
			t,
			parentIn(
				must(c.patch(server, `spec: {template: {metadata: {annotations: {@pod-suspending-parent: `+name+`}}}}`)),
				"spec.template",
			),
			"",
		)
		want(t, parentIn(must(c.patch(server, `metadata: {`+queued+`}`)), "spec.template"), name)
		want(t, parentIn(must(c.patch(server, `spec: {template: {metadata: {annotations: null}}}`)), "spec.template"), name)
		c.calls(
			t,
			0,
		)(
			c.patch(server, `{metadata: {finalizers: [example.com/a]}, spec: {template: {metadata: {annotations: {restartedAt: now}}}}}`),
		)
		refusedAt(
			t,
			"spec.template.metadata.annotations",
		)(
			c.patch(server, `spec: {template: {metadata: {annotations: {@podset-slice-size: "2"}}}}`),
		)
		refusedAt(t, "spec.template.spec.nodeName")(c.patch(server, `spec: {template: {spec: {nodeName: a}}}`))
		refusedAt(t, "labels[@queue-name]")(c.patch(server, `metadata: {labels: {@queue-name: null}}`))
		must(c.patch(server, `status: {replicas: 1, readyReplicas: 1}`, "status"))
		refusedAt(t, "labels[@queue-name]")(c.patch(server, `metadata: {labels: {@queue-name: other}}`))
	}
	set := must(c.server("StatefulSet", "default", queued, ""))
	refusedAt(t, "spec.template.spec.nodeSelector")(c.patch(set, `spec: {template: {spec: {nodeSelector: {a: b}}}}`))
	want(
		t,
		marks(c.calls(t, 1)(c.pod("default", `annotations: {@pod-suspending-parent: statefulset}, `+ownedBy(set), ""))),
		"managed gates=2 hash",
	)

	lws := must(c.leaderWorkerSet(queued))
	want(t, parentIn(lws, lwsWorkers), api.LeaderWorkerSetFramework)
	refusedAt(t, "spec.leaderWorkerTemplate.size")(c.patch(lws, `spec: {leaderWorkerTemplate: {size: 3}}`))
	refusedAt(t, "spec.leaderWorkerTemplate.leaderTemplate")(c.patch(lws, `spec: {leaderWorkerTemplate: {leaderTemplate: null}}`))
	c.calls(t, 0)(c.patch(lws, `spec: {replicas: 3}`))
	leaders := must(c.server("StatefulSet", "default", queued+", "+ownedBy(lws), underLWS))
	want(t, parentIn(must(c.patch(leaders, `spec: {replicas: 3}`)), "spec.template"), api.LeaderWorkerSetFramework)
	must(c.patch(leaders, `spec: {replicas: 4}`, "scale"))
}

func (c *cluster) checksScale(t *testing.T) {
	must := c.must(t)
	for _, through := range [][]string{nil, {"scale"}} {
		set := must(c.server("StatefulSet", "default", queued, ""))
		must(c.patch(set, `status: {replicas: 2}`, "status"))
		refusedAt(t, "spec.replicas")(c.patch(set, `spec: {replicas: 3}`, through...))
		c.calls(t, 0)(c.patch(set, `spec: {replicas: 0}`, through...))
		refusedAt(t, "status.replicas")(c.patch(set, `spec: {replicas: 3}`, through...))
		must(c.patch(set, `status: {replicas: 0}`, "status"))
		must(c.patch(set, `spec: {replicas: 3}`, through...))
		must(c.patch(must(c.server("StatefulSet", "default", "", "")), `spec: {replicas: 3}`, through...))
	}
}

func blocked(t *testing.T) func(*object, error) {
	return func(_ *object, err error) {
		t.Helper()
		wantError(t, err, "failed calling webhook")
	}
}

func (c *cluster) outageOfKinds(t *testing.T) {
	must := c.must(t)
	pod, flow, lws := must(c.pod("default", queued, "")), must(c.flow("team")), must(c.leaderWorkerSet(queued))
	deployment, set := must(c.server("Deployment", "default", queued, "")), must(c.server("StatefulSet", "default", queued, ""))
	c.stop(t)
	defer c.start(t, true)

	blocked(t)(c.pod("default", queued, ""))
	blocked(t)(c.pod("team", "", ""))
	blocked(t)(c.pod("default", `annotations: {@pod-suspending-parent: statefulset}, `+ownedBy(set), ""))
	blocked(t)(c.patch(pod, `metadata: {labels: {@managed: null}}`))
	blocked(t)(c.server("Deployment", "team", "", ""))
	blocked(t)(c.leaderWorkerSet(queued))
	blocked(t)(c.patch(set, `spec: {replicas: 3}`))
	blocked(t)(c.job("team", "", ""))

	must(c.pod("default", "", ""))
	must(c.pod("default", `labels: {@managed: "true"}, annotations: {@workload: w}`, ""))
	must(c.pod("kube-system", queued, ""))
	must(c.pod("team", started, ""))
	must(c.pod("team", `labels: {@queue-name: q, @podset: main}`, ""))
	must(c.startedJob("team", ownedBy(flow)))
	must(c.startedJob("team", queued+", "+ownedBy(flow)))
	must(c.server("StatefulSet", "team", ownedBy(lws), underLWS))
	must(c.leaderWorkerSet(""))
	must(c.patch(pod, ungate))
	must(c.patch(pod, `metadata: {finalizers: null}`))
	must(c.patch(deployment, `spec: {replicas: 5, template: {spec: {containers: [{name: main, image: newer}]}}}`))
	must(c.patch(set, `spec: {replicas: 0}`))
	unqueued := must(c.server("StatefulSet", "default", "", ""))
	must(c.patch(unqueued, `spec: {replicas: 3, template: {spec: {nodeSelector: {a: b}}}}`))
	must(c.patch(unqueued, `spec: {replicas: 4}`, "scale"))
	if err := c.resource(pod).Delete(t.Context(), pod.GetName(), metav1.DeleteOptions{}); err != nil {
		t.Error(err)
	}
}

func (c *cluster) managesAllKinds(t *testing.T) {
	must := c.must(t)
	older := must(c.server("Deployment", "default", "", ""))
	c.stop(t)
	c.config.ManageJobsWithoutQueueName = true
	c.start(t, true)
	eventually(t, "the new webhooks are loaded", func() bool { return marks(must(c.pod("default", started, ""))) != "" })
	want(t, marks(c.calls(t, 1)(c.pod("default", "", ""))), "managed finalizer gates=2 hash")
	job := must(c.job("default", "", ""))
	want(t, marks(c.calls(t, 1)(c.pod("default", started+", "+ownedBy(job), ""))), "")
	want(t, parentIn(must(c.leaderWorkerSet("")), lwsWorkers), api.LeaderWorkerSetFramework)
	want(t, parentIn(must(c.patch(older, `spec: {replicas: 3}`)), "spec.template"), "deployment")
	c.stop(t)
	blocked(t)(c.pod("default", "", ""))
	must(c.pod("default", started+", "+ownedBy(job), ""))
	must(c.pod("kube-system", "", ""))
}
