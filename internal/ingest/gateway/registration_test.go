package gateway

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	certutil "k8s.io/client-go/util/cert"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/cli/migrate"
	"github.com/docket-queue/docket/internal/ingest/webhook"
	"github.com/docket-queue/docket/internal/kube/certs"
	"github.com/docket-queue/docket/internal/kube/install"
	"github.com/docket-queue/docket/internal/query"
)

const (
	questions, beta1, beta2 = "v1.query.docket-queue.github.io", "v1beta1.visibility.kueue.x-k8s.io", "v1beta2.visibility.kueue.x-k8s.io"
	all                     = questions + " " + beta1 + " " + beta2
)

// registers returns nil if just these APIServices are Docket's.
func (c *cluster) registers(want string) error {
	list, err := c.objects.Resource(install.APIServiceResource).List(context.Background(), metav1.ListOptions{})
	if err != nil {
		return err
	}
	var names []string
	for _, o := range list.Items {
		if install.OwnsAPIService(&o) {
			names = append(names, o.GetName())
		}
	}
	return holds(fmt.Sprint(names), "["+want+"]")
}

func (c *cluster) fault(a install.APIService) (string, error) {
	return (&install.Installer{Core: c.core, Objects: c.objects}).APIServiceFault(context.Background(), a)
}

func (c *cluster) awaitServed(t *testing.T) {
	t.Helper()
	for _, a := range install.APIServices {
		eventually(t, a.Name()+" is offered", func() error { return holds(fmt.Sprintf("[%s]", fmt.Sprint(c.fault(a))), "[<nil>]") })
	}
	must(t, failure(c.core.Discovery().ServerPreferredResources()))
	eventually(
		t,
		"a question is answered",
		func() error { return holds(get(t, c.as("nobody"), query.Path+"queues"), "may not read Workloads") },
	)
}

func (c *cluster) patch(t *testing.T, name, patch string) {
	t.Helper()
	must(
		t,
		failure(
			c.objects.Resource(
				install.APIServiceResource,
			).Patch(
				t.Context(),
				name,
				types.MergePatchType,
				[]byte(patch),
				metav1.PatchOptions{},
			),
		),
	)
}

func (c *cluster) restart(t *testing.T) {
	c.stop()
	c.patch(t, questions, `{"metadata": {"labels": {"look": "now"}}}`)
	eventually(
		t,
		"the API server misses Docket",
		func() error { return holds(fmt.Sprint(c.fault(install.APIServices[0])), "failing or missing response") },
	)
	c.start(t, func(o *webhook.Options) { o.Install = false })
	c.awaitServed(t)

	c.start(t, nil)
	// The API server may have looked just while Docket was away.
	if writes := c.writes.take(); strings.Count(writes, "\n") != strings.Count(writes, "PUT /apis/apiregistration") {
		t.Errorf("a restart wrote:\n%s", writes)
	}
	c.awaitServed(t)

	// Another replica starts while this one serves.
	stopFirst, addr := c.stop, c.addr
	defer stopFirst()
	c.stop = func() {}
	c.start(t, func(o *webhook.Options) { o.Addr, o.URL = "127.0.0.1:0", "https://"+addr })
	if writes := c.writes.take(); writes != "" {
		t.Errorf("a second replica wrote:\n%s", writes)
	}
	c.addr = addr
}

func (c *cluster) renewal(t *testing.T) {
	c.start(t, nil)
	cfg := config.Default("")
	secret := certs.Secret{
		Client:    c.core.CoreV1(),
		Namespace: cfg.Namespace,
		Name:      cfg.InternalCertManagement.WebhookSecretName,
		Logger:    c.gateway.Logger,
	}
	secret.Hosts = []string{"another.test"} // so it makes a new one, as for a replica at another address
	material, err := secret.Refresh(t.Context(), time.Now())
	must(t, err)
	for _, a := range install.APIServices {
		eventually(t, a.Name()+" has the new bundle", func() error {
			live, err := c.objects.Resource(install.APIServiceResource).Get(t.Context(), a.Name(), metav1.GetOptions{})
			must(t, err)
			return holds(fmt.Sprint(live.Object["spec"]), base64.StdEncoding.EncodeToString(material.CABundle))
		})
	}
	c.awaitServed(t)
}

func (c *cluster) turnedOff(t *testing.T) {
	c.start(t, func(o *webhook.Options) { o.Config.FeatureGates = map[string]bool{api.VisibilityGate: false} })
	must(t, c.registers(questions))
	c.start(t, func(o *webhook.Options) { o.API.Unregistered = true })
	must(t, c.registers(""))
	expect(t, c.log.take(), "removed kind=Service name=docket-api")
	c.start(t, func(o *webhook.Options) { o.Install = false })
	must(t, c.registers(""))
	expect(t, c.log.take(), "no APIService "+questions+"; start Docket once with --install")
}

func (c *cluster) cannotWork(t *testing.T) {
	c.start(t, nil)
	must(t, c.registers(all))
	c.start(t, func(o *webhook.Options) {
		o.API.Obstacle = func(context.Context) (string, error) { return "the API server has no front-proxy authority", nil }
	})
	must(t, c.registers(""))
	expect(t, c.log.take(), "WARN", "no front-proxy authority")

	for _, names := range [][]string{nil, {"docket-api.kueue-system.svc"}} {
		chain, key, err := certutil.GenerateSelfSignedCertKey("127.0.0.1", nil, names)
		dir := t.TempDir()
		must(t, err, os.WriteFile(filepath.Join(dir, "tls.crt"), chain, 0o600), os.WriteFile(filepath.Join(dir, "ca.crt"), chain, 0o600),
			os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600))
		c.start(t, func(o *webhook.Options) {
			o.Config.InternalCertManagement.Enable, o.Config.Webhook.CertDir = false, dir
		})
		if names == nil {
			must(t, c.registers(""))
			expect(t, c.log.take(), "WARN", "lacks the name docket-api.kueue-system.svc")
		}
	}
	c.awaitServed(t)
}

// kueues is as if Kueue's manifests were applied over Docket's object.
const kueues = `{"spec": {"caBundle": null, "insecureSkipTLSVerify": true, "service": {"name": "kueue-visibility-server"}}}`

func (c *cluster) besideKueue(t *testing.T) {
	c.patch(t, beta2, kueues)
	c.start(t, nil)
	must(t, c.registers(questions+" "+beta1))
	expect(t, c.log.take(), "WARN", beta2+": it is not Docket's")
	mover, err := migrate.Open(c.rest)
	must(t, err)
	report, err := mover.Check(t.Context(), config.Default(""))
	must(t, err)
	if len(report.Blockers) > 0 || !slices.ContainsFunc(report.Notes, func(f migrate.Finding) bool { return f.Name == beta2 }) {
		t.Errorf("the blockers are %v, and the notes %v", report.Blockers, report.Notes)
	}
	must(t, c.objects.Resource(install.APIServiceResource).Delete(t.Context(), beta2, metav1.DeleteOptions{}))
	eventually(t, "Docket makes its own", func() error { return c.registers(all) })
	c.awaitServed(t)
}

func (c *cluster) repair(t *testing.T) {
	c.patch(t, beta1, kueues)
	must(t, c.objects.Resource(install.APIServiceResource).Delete(t.Context(), beta2, metav1.DeleteOptions{}))
	eventually(t, "Docket puts them back", func() error { return c.registers(all) })
	services := c.core.CoreV1().Services("kueue-system")
	must(t, services.Delete(t.Context(), "docket-api", metav1.DeleteOptions{}))
	eventually(
		t,
		"Docket puts their Service back",
		func() error { return failure(services.Get(t.Context(), "docket-api", metav1.GetOptions{})) },
	)
	c.awaitServed(t)
}

func (c *cluster) transient(t *testing.T) {
	c.start(t, func(o *webhook.Options) { o.API.Transient = true })
	c.stop()
	must(t, c.registers(""))
	c.start(t, func(o *webhook.Options) { o.API.Transient, o.Install = true, false })
	must(t, c.registers(all))

	// They stay if they have come to lead to another Docket.
	stopFirst := c.stop
	c.stop = func() {}
	c.start(t, func(o *webhook.Options) { o.Addr = "127.0.0.1:0" })
	c.awaitServed(t)
	stopFirst()
	if log := c.log.take(); strings.Contains(log, "removed") {
		t.Errorf("the first Docket removed the second's:\n%s", log)
	}
	must(t, c.registers(all))
}

func (c *cluster) uninstall(t *testing.T) {
	mover, err := migrate.Open(c.rest)
	must(t, err)
	run := func(opts migrate.UninstallOptions) string {
		var out strings.Builder
		must(t, mover.Uninstall(t.Context(), config.Default(""), opts, &out))
		return out.String()
	}
	expect(t, run(migrate.UninstallOptions{WebhooksOnly: true}), "puts these back")
	eventually(t, "Docket puts them back", func() error { return c.registers(all) })
	c.awaitServed(t)
	c.stop()
	c.patch(t, beta1, kueues)
	expect(t, run(migrate.UninstallOptions{DryRun: true}), "Would remove APIService "+beta2, "Would remove ClusterRole docket:query")
	must(t, c.registers(questions+" "+beta2))
	expect(t, run(migrate.UninstallOptions{WebhooksOnly: true}), "Removed APIService "+questions, "Removed Service docket-api")
	must(t, c.registers(""))
	expect(t, run(migrate.UninstallOptions{ForKueue: true}), "Removed ClusterRoleBinding docket:query", "Removed ClusterRole docket:query")
	var kept *unstructured.Unstructured
	kept, err = c.objects.Resource(install.APIServiceResource).Get(t.Context(), beta1, metav1.GetOptions{})
	must(t, err)
	expect(t, fmt.Sprint(kept.Object["spec"]), "kueue-visibility-server")
}
