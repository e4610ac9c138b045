package deploy

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/docket-queue/docket/test/e2e/story"
)

// TestGitOps goes from an observer to a manager with "helm template" alone.
func TestGitOps(t *testing.T) {
	story.Parallel(t)
	c := newCluster(t)
	c.upgradeFromRelease()
	c.enter("kueue-system")
	c.observe()
	kept := c.secret(passwords)
	c.stopPods()

	c.sync(configuration(t, "integrations: {frameworks: [batch/job, pod, statefulset]}")) // as Kueue had
	c.startPods()
	c.Must(story.Want(maps.Equal(kept, c.secret(passwords)), "a sync changed the passwords"))
	c.says(c.plane.Kubeconfig, "history job/train -n vision", "Kueue has run the cluster")
	c.runHookAsPlainJob()
	c.refusedIngestStandsBack()
	c.sync("--set=image.tag=next") // the hook's Job cannot be changed
	c.stopPods()
}

// sync applies all that the chart renders, hooks too, as a tool would that knows nothing of Helm.
func (c *cluster) sync(values ...string) {
	c.Helper()
	out, err := render(c.T, append([]string{"--namespace=" + c.home, lean}, values...)...)
	c.Must(err)
	for _, o := range parse(out) {
		c.Must(c.Client.Apply(c.Context(), client.ApplyConfigurationFromUnstructured(o), client.FieldOwner("sync"), client.ForceOwnership))
	}
}

func (c *cluster) upgradeFromRelease() {
	source, err := story.ReleasedSource(root, "deploy/helm/docket")
	if err != nil {
		c.Log("not upgrading from the last release:", err)
		return
	}
	dir := c.TempDir()
	c.Must(os.CopyFS(dir, source))
	c.enter("released")
	const values = "--set=nats.tls.enabled=true"
	c.Must(c.runHelm("install", "docket", dir+"/deploy/helm/docket", values))
	logins, pair := c.secret("docket-nats"), c.secret("docket-nats-tls")
	server := get[appsv1.StatefulSet](c.Story, c.home, "docket-nats")
	keeps := func(step, passwords, certificate string) {
		c.Helper()
		c.Must(cmp.Or(
			story.Want(len(logins) == 5 && maps.Equal(logins, c.secret(passwords)), "%s changed the passwords", step),
			story.Want(len(pair) == 3 && maps.Equal(pair, c.secret(certificate)), "%s changed the certificate", step),
			story.Equal("the owner of the log's volume", get[appsv1.StatefulSet](c.Story, c.home, server.Name).UID, server.UID),
		))
	}
	c.Must(c.runHelm("upgrade", "docket", chart, values))
	c.fillSecrets()
	keeps("the upgrade", passwords, certificate)
	c.Must(c.runHelm("rollback", "docket", "1"))
	keeps("the rollback", "docket-nats", "docket-nats-tls")
	account := get[appsv1.StatefulSet](c.Story, c.home, server.Name).Spec.Template.Spec.ServiceAccountName
	c.Must(story.Equal("the account of NATS after the rollback", account, ""))
	c.Must(c.runHelm("uninstall", "docket", "--no-hooks"))
}

func (c *cluster) hasWebhooks() {
	c.Helper()
	get[admissionv1.MutatingWebhookConfiguration](c.Story, "", "docket-mutating")
	get[admissionv1.ValidatingWebhookConfiguration](c.Story, "", "docket-validating")
}

func (c *cluster) runHookAsPlainJob() {
	before := get[admissionv1.MutatingWebhookConfiguration](c.Story, "", "docket-mutating").UID
	var jobs batchv1.JobList
	c.Must(c.Client.List(c.Context(), &jobs, client.InNamespace(c.home)))
	c.Must(story.Equal("the number of Jobs", len(jobs.Items), 1))
	c.Must(story.Contains(c.run(c.containerOf(podOf(c.home, "hook", jobs.Items[0].Spec.Template))), "Nothing is removed"))
	c.Must(story.Equal("the webhooks' UID", get[admissionv1.MutatingWebhookConfiguration](c.Story, "", "docket-mutating").UID, before))
}

// refusedIngestStandsBack starts a second replica with a wrong password, as a rollout might.
func (c *cluster) refusedIngestStandsBack() {
	working := c.pod("docket-ingest-0")
	refused := podOf(c.home, "docket-ingest-1", get[appsv1.Deployment](c.Story, c.home, "docket-ingest").Spec.Template)
	process := c.containerOf(refused)
	process.files["/etc/docket/nats-login/password"] = "outdated"
	process.provoked, c.pod("docket-nats-0").process.provoked = true, true
	c.setPods(append(slices.Clone(c.pods), refused))
	c.start(process, "")
	c.await(process, func() error { return story.Contains(process.log(), "serving webhooks", "check the credentials") })
	served := func() string {
		var names []string
		for _, p := range c.backends(get[corev1.Service](c.Story, c.home, "docket-webhook")) {
			names = append(names, p.Name)
		}
		return strings.Join(names, " ")
	}
	c.Must(story.Equal("the pods of the Service", served(), working.Name))

	// Without it, no job could be submitted.
	c.stop(working.process)
	c.Eventually("it steps in", func() error { return story.Equal("the pods of the Service", served(), refused.Name) })
}
