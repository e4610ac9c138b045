package deploy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/internal/cli/dashboard/login/logintest"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/test/e2e/story"
)

// viewers may read Workloads in one namespace each. The API server puts sso: before the issuer's names.
const viewers = `
{apiVersion: v1, kind: Namespace, metadata: {name: speech}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: queue, namespace: speech}, spec: {clusterQueue: defaults-q}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: guest, namespace: speech}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: viewer},
 rules: [{apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: viewer}, roleRef: {kind: ClusterRole, name: viewer},
 subjects: [{kind: User, name: "sso:ada"}, {kind: User, name: "sso:grace"}, {kind: Group, name: "oidc:vision"}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: pods},
 rules: [{apiGroups: ["", batch], resources: [pods, events, jobs], verbs: [get, list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: pods}, roleRef: {kind: Role, name: pods},
 subjects: [{kind: User, name: "sso:grace"}, {kind: Group, name: "oidc:vision"}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: viewer, namespace: speech},
 roleRef: {kind: ClusterRole, name: viewer},
 subjects: [{kind: User, name: "sso:bob"}, {kind: User, name: "oidc:bob@lab"}, {kind: ServiceAccount, name: guest}]}
`

// checkDashboard runs two replicas behind a proxy that plays the Ingress, beside the pods of installDefaults.
func (c *cluster) checkDashboard() {
	defer c.Delete(apply(c.Story, viewers)["queue"])
	client := &corev1.Secret{StringData: map[string]string{"clientSecret": logintest.ClientSecret}}
	client.Namespace, client.Name = c.home, "client"
	c.Create(client)
	defer c.Delete(client)
	var turn atomic.Int64
	ingress := httptest.NewTLSServer(&httputil.ReverseProxy{Transport: direct.Transport, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: c.address(fmt.Sprint("docket-dashboard-", turn.Add(1)%2), "8080")})
	}})
	defer ingress.Close()
	c.mu.Lock()
	c.addresses["docket.test:8443"], c.addresses["issuer.test:8443"] = ingress.Listener.Addr().String(), c.issuer.Listener.Addr().String()
	c.mu.Unlock()

	signIn := func(claims logintest.Claims) (*logintest.Browser, logintest.Page) {
		c.issuer.Expect(claims)
		b := logintest.NewBrowser(c.T, ingress)
		return b, b.Get("/auth/oidc")
	}
	// The only job is in the story's namespace.
	sees := func(b *logintest.Browser, name string, job bool) {
		c.Helper()
		c.Must(story.Contains(b.Get("/auth/viewer").Text, name))
		c.Eventually(name+" gets an answer", func() error {
			page := b.Get(query.Path + "workloads")
			return story.Want(page.Code == http.StatusOK && strings.Contains(page.Text, `"second"`) == job, "it is %+v", page)
		})
	}
	seesPods := func(b *logintest.Browser, want bool) {
		c.Helper()
		text := b.Get(query.Path + "explanation?kind=job&name=second&namespace=" + c.Namespace).Text
		c.Must(cmp.Or(story.Contains(text, `"pods":{`), story.Want(strings.Contains(text, `"ready":1`) == want, "it explains: %s", text)))
	}
	const account = "system:serviceaccount:kueue-system:docket-dashboard"
	never := []string{
		"list workloads kueue.x-k8s.io", "list pods core", "create secrets core", "get secrets core " + passwords,
		"impersonate groups core system:masters", "impersonate users core system:admin", "impersonate users core sso:ada",
	}

	stop := c.startDashboard()
	c.expectRights(account, false, append(never, "impersonate groups core oidc:vision")...)
	var ada *logintest.Browser
	c.Eventually("the API server has the issuer's keys", func() error {
		var page logintest.Page
		ada, page = signIn(logintest.Claims{"sub": "ada", "trusted": "yes"})
		return story.Want(page.Code == http.StatusOK, "the sign-in ends at %+v", page)
	})
	bob, _ := signIn(logintest.Claims{"sub": "bob", "trusted": "yes"})
	guest := logintest.NewBrowser(c.T, ingress)
	guest.Post("/auth/token", url.Values{"token": {c.token("speech", "guest")}})
	for range 2 {
		sees(ada, "sso:ada", true)
		sees(bob, "sso:bob", false)
		sees(guest, "system:serviceaccount:speech:guest", false)
	}
	grace, _ := signIn(logintest.Claims{"sub": "grace", "trusted": "yes"})
	seesPods(grace, true)
	seesPods(ada, false)
	// This API server takes no token without the claim "trusted", so it can also play one that does not know the issuer.
	_, refusal := signIn(logintest.Claims{"sub": "ada"})
	c.Must(story.Contains(refusal.Text, "does not accept its tokens", "dashboard.oidc.impersonate"))
	key := c.secret("docket-dashboard-session")["key"]
	stop()

	defer c.startDashboard("--set=dashboard.oidc.impersonate.groups={vision},dashboard.oidc.impersonate.users={bob@lab}")()
	c.Must(story.Want(key != "" && key == c.secret("docket-dashboard-session")["key"], "an upgrade changed the session key"))
	c.expectRights(account, false, never...)
	ada, _ = signIn(logintest.Claims{"email": "ada@lab", "groups": []string{"vision", "system:masters"}})
	bob, _ = signIn(logintest.Claims{"email": "bob@lab", "groups": []string{"system:masters"}})
	sees(ada, "ada@lab", true)
	sees(bob, "bob@lab", false)
	seesPods(ada, true)
}

func (c *cluster) startDashboard(values ...string) (stop func()) {
	c.Must(c.runHelm(append([]string{
		"upgrade", "docket", chart, "--set-file=dashboard.oidc.ca=" + c.issuer.CAFile,
		"--set=dashboard.enabled=true,dashboard.url=https://docket.test:8443,dashboard.oidc.issuer=https://issuer.test:8443",
		"--set=dashboard.oidc.existingSecret=client,dashboard.oidc.clientID=" + logintest.ClientID,
	}, values...)...))
	c.settleRights()
	template := get[appsv1.Deployment](c.Story, c.home, "docket-dashboard").Spec.Template
	pods := []*pod{podOf(c.home, "docket-dashboard-0", template), podOf(c.home, "docket-dashboard-1", template)}
	c.launch(pods)
	c.Must(story.Want(!c.reaches(template.Labels, c.pod("docket-nats-0"), "4222"), "the dashboard can connect to NATS"))
	return func() {
		for _, p := range pods {
			c.stop(p.process)
			leaked := slices.ContainsFunc(c.issuer.Secrets(), func(secret string) bool { return strings.Contains(p.process.log(), secret) })
			c.Must(story.Want(!leaked, "%s logged a secret:\n%s", p.Name, p.process.log()))
		}
	}
}

const withDashboard = "--set=dashboard.enabled=true,dashboard.url=https://docket.example.com"

func dashboardObjects(t *testing.T, args ...string) map[string]string {
	out, err := render(t, args...)
	if err != nil {
		t.Fatal(err)
	}
	objects := map[string]string{}
	for _, o := range parse(out) {
		if o.GetLabels()["app.kubernetes.io/component"] == "dashboard" {
			objects[o.GetKind()] = string(must(json.Marshal(o)))
		}
	}
	return objects
}

func TestDashboardValuesReachTheirObjects(t *testing.T) {
	t.Parallel()
	s := &story.Story{T: t}
	s.Must(cmp.Or(
		story.Equal("the number of objects by default", len(dashboardObjects(t)), 0),
		story.Equal("the number with an older release's values", len(dashboardObjects(t, "--set=dashboard=null")), 0),
		story.Equal("a second rendering", fmt.Sprint(dashboardObjects(t, withDashboard)), fmt.Sprint(dashboardObjects(t, withDashboard))),
	))
	objects := dashboardObjects(t, withDashboard,
		"--set=dashboard.ingress.enabled=true,dashboard.ingress.className=public,dashboard.ingress.tlsSecret=front",
		"--set=dashboard.tlsSecret=back",
		"--set=dashboard.session.existingSecret=mine,dashboard.allowFrom[0].podSelector.matchLabels.app=proxy,dashboard.tokenLogin=false",
		"--set=dashboard.oidc.issuer=https://sso.example.com,dashboard.oidc.clientID=docket,dashboard.oidc.impersonate.users={ada}",
	)
	for kind, words := range map[string][]string{
		"Ingress":             {`"hosts":["docket.example.com"],"secretName":"front"`, `"public"`, `"port":{"name":"https"}`},
		"Service":             {`"name":"https","port":443`},
		"Deployment":          {"--tls-cert-dir", `"scheme":"HTTPS"`, "--session-key-file", `"secretName":"mine"`, "--token-login=false"},
		"NetworkPolicy":       {`"app":"proxy"`, `"port":8080`},
		"ClusterRole":         {`"resourceNames":["oidc:ada","oidc:dashboard-viewer"]`},
		"PodDisruptionBudget": {`"maxUnavailable":1`},
	} {
		s.Must(story.Contains(objects[kind], words...))
	}
	s.Must(story.Want(objects["Role"]+objects["Secret"] == "", "with a key of the site's, it has a Secret or a right to one"))
	s.Must(story.Want(!strings.Contains(objects["ClusterRole"], `"groups"`), "with no groups listed, it has a rule for groups"))
}

func TestBadDashboardValuesNameTheCure(t *testing.T) {
	t.Parallel()
	s := &story.Story{T: t}
	const oidc = "dashboard.oidc.issuer=https://sso.example.com,dashboard.oidc.clientID=docket,dashboard.oidc."
	for value, want := range map[string]string{
		"dashboard.url=": "needs dashboard.url",
		"dashboard.url=http://docket.example.com":       "unencrypted",
		"dashboard.url=https://example.com/docket":      "a host name to itself",
		"dashboard.oidc=null":                           "--reset-then-reuse-values",
		"dashboard.ingress.className=public":            "dashboard.ingress.enabled",
		"apiServices=false":                             "needs apiServices",
		"dashboard.tokenLogin=false":                    "nobody could sign in",
		"dashboard.oidc.impersonate.groups={a}":         "without dashboard.oidc.issuer",
		"dashboard.oidc.issuer=https://sso.example.com": "https://docket.example.com/auth/callback",
		oidc + "ca=ca.crt":                              "--set-file",
		oidc + "impersonate.prefix=system:":             "give a word and a colon",
		oidc + "impersonate.prefix=":                    "give a word and a colon",
		oidc + "impersonate.groups={*}":                 "list each name",
	} {
		_, err := render(t, withDashboard, "--set="+value)
		s.Must(story.Want(err != nil, "%s was accepted", value))
		s.Must(story.Contains(strings.SplitN(err.Error(), "\n", 2)[1], want)) // without the command line
	}
}
