package deploy

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs/framework"
	"github.com/docket-queue/docket/test/e2e/story"
)

// TestChart is one story, as a control plane is slow to start. Throughout, no
// service may be denied anything by the API server or by NATS.
func TestChart(t *testing.T) {
	story.Parallel(t)
	c := newCluster(t)
	for _, kind := range []string{
		"jobset.x-k8s.io v1alpha2 JobSet jobsets", "trainer.kubeflow.org v1alpha1 TrainJob trainjobs",
		"trainer.kubeflow.org v1alpha1 TrainingRuntime trainingruntimes", "autoscaling.x-k8s.io v1 ProvisioningRequest provisioningrequests",
		"example.com v1 Simulation simulations", "example.com v1 Matrix matrices",
		"monitoring.coreos.com v1 ServiceMonitor servicemonitors", "monitoring.coreos.com v1 PrometheusRule prometheusrules",
	} {
		words := strings.Fields(kind)
		c.StandIn(schema.GroupVersionKind{Group: words[0], Version: words[1], Kind: words[2]}, words[3])
	}
	c.installDefaults()
	c.checkDashboard()
	c.upgradeToEverything()
	c.uninstallKeepsQueues()
	c.installBesideKueue()
	c.moveToOwnServer()
}

func configuration(t *testing.T, body string) string {
	const head = "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n"
	return "--set-file=managerConfig.controllerManagerConfigYaml=" + write(t.TempDir()+"/config.yaml", head+body)
}

// The Secrets that the NATS pods fill.
const passwords, certificate = "docket-nats-passwords", "docket-nats-certificate"

// fillSecrets runs only the init container of NATS.
func (c *cluster) fillSecrets() {
	servers, _ := c.wantedPods()
	c.initialize(servers[0])
}

// lean saves starting the standbys again and again.
const lean = "--set=logLevel=debug,ingest.replicas=1,scheduler.replicas=1,actuator.replicas=1"

func (c *cluster) enter(namespace string) {
	c.home = namespace
	c.Create(
		&corev1.Namespace{
			ObjectMeta: metav1.ObjectMeta{Name: namespace, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}},
		},
	)
}

func (c *cluster) installDefaults() {
	c.enter("kueue-system")
	c.Must(c.runHelm("install", "docket", chart))
	c.startPods()
	if controllers, err := c.plane.StartControllers(c.Context()); !controllers {
		c.Must(err)
		c.Skip("needs kube-controller-manager; install micromamba, or put it in KUBEBUILDER_ASSETS")
	}
	seeJobsThrough(c.Story, "defaults")

	for service, requests := range map[string][]string{
		"scheduler": {"list jobs batch", "get workloads kueue.x-k8s.io"},
		"ingest":    {"patch jobs batch", "patch pods core", "get secrets core " + passwords, "update mutatingwebhookconfigurations admissionregistration.k8s.io other"},
		"actuator":  {"create jobs batch", "create pods core", "watch secrets core " + passwords, "delete clusterqueues kueue.x-k8s.io"},
	} {
		c.expectRights("system:serviceaccount:kueue-system:docket-"+service, false, requests...)
	}
	c.checkBatchRoles()
	c.checkQuestions()
	server := c.pod("docket-nats-0")
	for _, p := range c.pods {
		c.Must(cmp.Or(story.Equal(p.Name+" reaches the clients' port", c.reaches(p.Labels, server, "4222"), p != server),
			story.Equal(p.Name+" reaches the servers' port", c.reaches(p.Labels, server, "6222"), p == server)))
	}
	c.Must(story.Want(!c.reaches(nil, server, "4222") && !c.reaches(nil, server, "8222"), "any pod can connect to NATS"))
	c.checkNATSUsers(c.address(server.Name, "4222"))
}

func (c *cluster) expectRights(user string, want bool, requests ...string) {
	c.Helper()
	for _, request := range requests {
		if c.may(user, request) != want {
			c.Errorf("whether %s may %s should be %t", user, request, want)
		}
	}
}

// checkBatchRoles binds the parts itself, as no controller aggregates them here.
func (c *cluster) checkBatchRoles() {
	for _, who := range []string{"user", "admin"} {
		var parts rbacv1.ClusterRoleList
		whole := get[rbacv1.ClusterRole](c.Story, "", "kueue-batch-"+who+"-role")
		c.Must(c.Client.List(c.Context(), &parts, client.MatchingLabels(whole.AggregationRule.ClusterRoleSelectors[0].MatchLabels)))
		for _, part := range parts.Items {
			c.Create(&rbacv1.ClusterRoleBinding{
				ObjectMeta: metav1.ObjectMeta{GenerateName: who},
				RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: part.Name}, Subjects: []rbacv1.Subject{{Kind: "User", Name: who}},
			})
		}
		c.settleRights()
		c.expectRights(
			who,
			true,
			"create jobs batch",
			"delete rayjobs ray.io",
			"list workloads kueue.x-k8s.io",
			"get localqueues/pendingworkloads visibility.kueue.x-k8s.io",
		)
		c.expectRights(
			who,
			who == "admin",
			"patch workloads kueue.x-k8s.io",
			"create clusterqueues kueue.x-k8s.io",
			"get clusterqueues/pendingworkloads visibility.kueue.x-k8s.io",
		)
		c.expectRights(
			who,
			false,
			"patch workloads/status kueue.x-k8s.io",
			"create pods core",
			"create appwrappers workload.codeflare.dev",
			"create admissionchecks kueue.x-k8s.io",
		)
	}
}

func (c *cluster) upgradeToEverything() {
	frameworks := []string{"batch/job", "deployment", "statefulset", "leaderworkerset.x-k8s.io/leaderworkerset"}
	for _, kind := range framework.Known() {
		frameworks = append(frameworks, kind.Framework)
	}
	upgrade := []string{
		"upgrade",
		"docket",
		chart,
		lean,
		"--set=nats.tls.enabled=true,enablePrometheus=true,history.keep=1s,multiKueue.kubeconfigSecrets={worker-login}",
		"--set=metrics.prometheusNamespace=default",
		"--set-file=metrics.alertRules=" + root + "/deploy/monitoring/alerts.yaml",
		configuration(c.T, fmt.Sprintf(`
featureGates: {SparkApplicationIntegration: true}
fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare]}
objectRetentionPolicies: {workloads: {afterDeactivatedByKueue: 0s}}
webhook: {port: 10250}
health: {healthProbeBindAddress: ":9081"}
multiKueue: {externalFrameworks: [{name: Matrix.v1.example.com}]}
integrations:
  frameworks: %s
  customKinds: [{apiVersion: example.com/v1, kind: Simulation, plural: simulations, suspend: spec.paused, podSets: [{name: main, template: spec.pod}]}]
`, must(json.Marshal(frameworks)))),
	}
	kept := map[string]map[string]string{passwords: c.secret(passwords), "docket-webhook-cert": c.secret("docket-webhook-cert")}
	running := c.Job("second")
	c.stopPods()
	c.Must(c.runHelm(upgrade...))
	c.fillSecrets()
	kept[certificate] = c.secret(certificate)
	c.Must(c.runHelm(upgrade...))
	c.Must(refused(c.runHelm(append(upgrade, "--set=nats.replicas=3")...), "the log is on 1"))
	c.fillSecrets()
	for name, data := range kept {
		c.Must(story.Want(len(data) > 0 && maps.Equal(data, c.secret(name)), "an upgrade changed the Secret %s", name))
	}
	c.startPods()
	leftOver := c.useEveryRight()
	c.Must(story.Equal("the generation of the Job that ran through the upgrade", c.Job("second").Generation, running.Generation))
	c.checkScraping()

	// The history is so short that there are snapshots, and the log is trimmed.
	c.awaitTrimmed(c.address("docket-nats-0", "8222"))
	c.stop(c.pod("docket-scheduler-0").process) // or it could trim what is being read
	c.run(&container{
		name: "reader",
		argv: strings.Fields(
			"docket replay --nats-url=nats://docket-nats-0.docket-nats.kueue-system.svc:4222 --nats-user=reader --nats-password-file=/etc/password --nats-ca=/etc/ca",
		),
		files: map[string]string{"/etc/password": kept[passwords]["reader"], "/etc/ca": kept[certificate]["ca.crt"]},
	})
	c.stopPods()
	c.startPods() // from a snapshot
	c.Succeed("second")

	// The next installation has no rights to these kinds, and would be refused while they drain.
	for _, o := range leftOver {
		c.Delete(o)
		c.Eventually(o.GetName()+" has no Workload", func() error {
			var all v1beta2.WorkloadList
			c.List(&all)
			return story.Want(!slices.ContainsFunc(all.Items, func(w v1beta2.Workload) bool {
				return slices.ContainsFunc(w.OwnerReferences, func(r metav1.OwnerReference) bool { return r.UID == o.GetUID() })
			}), "it has")
		})
	}
}

// checkScraping goes the way that the ServiceMonitor sends Prometheus.
func (c *cluster) checkScraping() {
	c.Create(&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "prometheus-k8s"}})
	monitor := parse("{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor}")[0]
	c.Must(c.Client.Get(c.Context(), client.ObjectKey{Namespace: c.home, Name: "docket-metrics"}, monitor))
	selector, _, _ := unstructured.NestedStringMap(monitor.Object, "spec", "selector", "matchLabels")
	var services corev1.ServiceList
	c.Must(c.Client.List(c.Context(), &services, client.MatchingLabels(selector)))
	c.Must(story.Equal("the number of Services to scrape", len(services.Items), 3))
	scraper := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}
	for _, service := range services.Items {
		p := c.backends(&service)[0]
		for token, want := range map[string]int{"": http.StatusUnauthorized, c.token("default", "prometheus-k8s"): http.StatusOK} {
			request := must(
				http.NewRequest(http.MethodGet, "https://"+c.address(p.Name, p.port(service.Spec.Ports[0].TargetPort))+"/metrics", nil),
			)
			request.Header.Set("Authorization", "Bearer "+token)
			response, err := scraper.Do(request)
			c.Must(err)
			c.Must(cmp.Or(response.Body.Close(), story.Equal("the status of "+p.Name+"'s metrics", response.StatusCode, want)))
		}
	}
}

func (c *cluster) uninstallKeepsQueues() {
	c.Submit("survivor", "q", 1)
	c.Runs("survivor")
	c.Must(story.Equal("the number of hooks that ran", c.uninstall(), 2))
	var mutating admissionv1.MutatingWebhookConfigurationList
	var validating admissionv1.ValidatingWebhookConfigurationList
	var secrets corev1.SecretList
	var roles rbacv1.ClusterRoleList
	c.Must(cmp.Or(
		c.Client.List(c.Context(), &mutating),
		c.Client.List(c.Context(), &validating),
		c.Client.List(
			c.Context(),
			&secrets,
			client.InNamespace(c.home),
		),
		c.Client.List(c.Context(), &roles, client.MatchingLabels{"app.kubernetes.io/name": "docket"}),
	))
	c.Must(cmp.Or(story.Equal("the number of webhook configurations", len(mutating.Items)+len(validating.Items), 0),
		story.Equal("the number of APIServices", c.apiServices(), 0), story.Equal("the number of the chart's roles", len(roles.Items), 0),
		story.Equal("the number of Secrets, which are the worker's and the signing key", len(secrets.Items), 2)))
	crds := &unstructured.UnstructuredList{
		Object: map[string]any{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinitionList"},
	}
	c.Must(c.Client.List(c.Context(), crds))
	for _, crd := range crds.Items {
		strategy, _, _ := unstructured.NestedString(crd.Object, "spec", "conversion", "strategy")
		c.Must(story.Equal("the conversion of "+crd.GetName(), strategy, "None"))
	}
	c.Must(story.Equal("the queue's ClusterQueue", c.LocalQueue("q").Spec.ClusterQueue, c.ClusterQueue("q").Name))
	c.Runs("survivor")
	c.Eventually("a queue can be written", func() error {
		return c.Client.Create(c.Context(), &v1beta2.ResourceFlavor{ObjectMeta: c.GlobalMeta("unchecked")}, client.DryRunAll)
	})
}

const besideKueue = `
namespace: docket
leaderElection: {resourceNamespace: kueue-system}
internalCertManagement: {enable: false}
webhook: {certDir: /etc/webhook}
`

// installBesideKueue has three NATS servers, and a certificate that is not Docket's own.
func (c *cluster) installBesideKueue() {
	c.Create(&coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.home, Name: "c1f6bfd2.kueue.x-k8s.io"},
		Spec:       coordinationv1.LeaseSpec{RenewTime: new(metav1.NowMicro())},
	})
	c.enter("docket")
	apply(c.Story, `
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: kueue-batch-user-role}}
---
{apiVersion: v1, kind: Secret, metadata: {namespace: docket, name: logins}, stringData: {ingest: 1k1, scheduler: "2e2", actuator: "true", reader: "44", route: 5g}}
`)
	chain, key, err := cert.GenerateSelfSignedCertKey("docket-webhook.docket.svc", nil, nil)
	c.Must(err)
	c.Create(&corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: c.home, Name: "docket-webhook-cert"},
		Data:       map[string][]byte{"tls.crt": chain, "tls.key": key, "ca.crt": chain},
	})
	install := []string{"install", "docket", chart, lean, "--set=nats.replicas=3,nats.tls.enabled=true,nats.existingSecret=logins"}
	c.Must(refused(c.runHelm(install...), "Kueue's lease is in kueue-system"))
	install = append(install, configuration(c.T, besideKueue))
	c.Must(refused(c.runHelm(install...), "add its Secret worker-login"))
	c.Must(c.runHelm(append(install, "--set=multiKueue.kubeconfigSecrets={*}")...))

	running := c.Job("survivor")
	c.startPods()
	c.Submit("after", "q", 1)
	c.Waits("after")
	c.Must(story.Equal("the generation of the Job that ran meanwhile", c.Job("survivor").Generation, running.Generation))
	server := must(cert.ParseCertsPEM([]byte(c.secret(certificate)["tls.crt"])))[0]
	c.Must(server.VerifyHostname("docket-nats-2.docket-nats.docket.svc"))

	// The log is on all three, so it outlives any one.
	lost := c.pod("docket-nats-0").process
	lost.kill()
	c.running = slices.DeleteFunc(c.running, func(other *container) bool { return other == lost })
	c.Succeed("survivor")
	c.Runs("after")
}

// moveToOwnServer uses one that asks for a client certificate as well.
func (c *cluster) moveToOwnServer() {
	c.stopPods()
	pair := c.secret(certificate)
	c.Create(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: c.home, Name: "own-tls"}, StringData: pair})
	c.Must(story.Equal("the number of APIServices", c.apiServices(), 3))
	c.Must(
		c.runHelm(
			"upgrade",
			"docket",
			chart,
			lean,
			configuration(c.T, besideKueue),
			"--set=apiServices=false,multiKueue.kubeconfigSecrets={*},nats.existingSecret=logins",
			"--set=nats.url=tls://nats.test:4222,nats.tls.enabled=true,nats.tls.existingSecret=own-tls,nats.tls.clientSecret=own-tls",
		),
	)
	server := &container{
		name:    "nats.test",
		argv:    []string{"nats-server", "--config", "/etc/nats.conf"},
		volumes: map[string]string{"/var/nats": c.TempDir()},
		files: map[string]string{"/etc/ca": pair["ca.crt"], "/etc/cert": pair["tls.crt"], "/etc/key": pair["tls.key"], "/etc/nats.conf": `
listen: ":4222", http: ":8222", jetstream { store_dir: "/var/nats" }
tls { cert_file: "/etc/cert", key_file: "/etc/key", ca_file: "/etc/ca", verify: true, timeout: 10 }
` + read(chart+"/files/nats-users.conf")},
	}
	for user, password := range c.secret("logins") {
		server.env = append(server.env, fmt.Sprintf("%s_PASSWORD=%q", strings.ToUpper(user), password))
	}
	c.start(server, "")
	c.await(server, func() error { return c.probe(server, "8222", "/healthz") })
	c.startPods()
	c.Must(story.Equal("the number of APIServices", c.apiServices(), 0))
	c.Succeed("after")
	c.stopPods()
}
