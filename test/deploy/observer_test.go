package deploy

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/docket-queue/docket/deploy/crds"
	"github.com/docket-queue/docket/internal/cli/dashboard/login/logintest"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/test/e2e/story"
)

// observerEndpoint is where the API server's proxy finds the observer's Service. The test's own proxy takes that call.
const (
	observerIP       = "192.0.2.2"
	observerEndpoint = observerIP + ":8081"
)

// observe installs an observer beside the objects of a Kueue, and asks it as several users.
func (c *cluster) observe() {
	for _, crd := range must(crds.Shared()) {
		crd.Spec.Conversion = nil
		o := &unstructured.Unstructured{Object: must(runtime.DefaultUnstructuredConverter.ToUnstructured(crd))}
		o.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
		c.Create(o)
	}
	c.Namespace = "vision"
	objects := apply(c.Story, read("testdata/kueue.yaml"))
	workload := apply(c.Story, strings.ReplaceAll(read("testdata/kueue-workload.yaml"), "UID", string(objects["train"].GetUID())))["job-train"]
	kubeconfigOf := func(namespace string) string {
		return write(c.TempDir()+"/kubeconfig", c.kubeconfig(c.plane.Config.Host, c.token(namespace, "member")))
	}
	member, stranger := kubeconfigOf("vision"), kubeconfigOf("speech")
	c.says(c.plane.Kubeconfig, "explain job/train -n vision", "does not serve the API group") // though a tenant has a look-alike

	front := httptest.NewTLSServer(&httputil.ReverseProxy{Transport: direct.Transport, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: c.address("docket-dashboard-0", "8080")})
	}})
	defer front.Close()
	c.mu.Lock()
	c.addresses["docket.test:8443"], c.addresses["issuer.test:8443"] = front.Listener.Addr().String(), c.issuer.Listener.Addr().String()
	c.mu.Unlock()
	c.Create(&corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: c.home,
			Name:      "client",
		},
		StringData: map[string]string{"clientSecret": logintest.ClientSecret},
	})
	c.sync(
		"--set=mode=observe,dashboard.enabled=true,dashboard.replicas=1,dashboard.url=https://docket.test:8443",
		"--set=dashboard.oidc.issuer=https://issuer.test:8443,dashboard.oidc.existingSecret=client,dashboard.oidc.clientID="+logintest.ClientID,
		"--set=dashboard.oidc.impersonate.groups={vision}",
		"--set-file=dashboard.oidc.ca="+c.issuer.CAFile,
	)
	c.startPods()
	c.Must(story.Contains(c.pod("docket-ingest-0").process.log(), "observing with Kueue's own configuration"))
	c.says(member, "explain job/train -n vision", "does not reach the observer")
	c.publishObserver()

	const fits = "Kueue has yet to admit it"
	c.says(c.plane.Kubeconfig, "explain job/train -n vision", fits) // with a client certificate
	c.says(member, "explain job/train -n vision", fits)
	c.says(stranger, "explain job/train -n vision", "may not read Workloads")
	c.says(c.plane.Kubeconfig, "compare -o json", `"admissions"`)
	c.says(c.plane.Kubeconfig, "compare --as=ada", "forbidden")
	c.expectRights(
		"system:serviceaccount:vision:member",
		false,
		"create pods/portforward core",
		"get services/proxy core docket-nats:client",
	)

	c.issuer.Expect(logintest.Claims{"email": "ada@lab", "groups": []string{"vision"}})
	ada, guest := logintest.NewBrowser(c.T, front), logintest.NewBrowser(c.T, front)
	ada.Get("/auth/oidc")
	guest.Post("/auth/token", url.Values{"token": {c.token("speech", "member")}})
	c.Must(cmp.Or(
		story.Contains(ada.Get(query.Path+"workloads").Text, "train"),
		story.Contains(guest.Get(query.Path+"workloads").Text, "may not read Workloads"),
	))

	// An admission is what a scheduler would count in Kueue's metric.
	c.PatchStatus(workload, fmt.Sprintf(admitted, time.Now().Format(time.RFC3339)))
	c.says(member, "history job/train -n vision", "Quota reserved")
	c.Must(story.Contains(c.metricsOf("docket-ingest-0"), "\ndocket_observing 1"))
	for _, pod := range []string{"docket-ingest-0", "docket-scheduler-0"} {
		c.Must(story.Want(!strings.Contains(c.metricsOf(pod), "\nkueue_"), "%s has Kueue's metrics", pod))
	}
	c.Delete(objects["kueue-controller-manager"])
	c.Delete(parse("{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: kueue-system, name: docket-dashboard}}")[0])
}

const admitted = `{"status": {
"admission": {"clusterQueue": "research",
  "podSetAssignments": [{"name": "main", "count": 1, "flavors": {"cpu": "plain"}, "resourceUsage": {"cpu": "1"}}]},
"conditions": [{"type": "QuotaReserved", "status": "True", "reason": "QuotaReserved", "message": "",
  "lastTransitionTime": %q}]}}`

// publishObserver stands in for the controller of Endpoints, which the API server's proxy checks against their pod.
func (c *cluster) publishObserver() {
	objects := apply(c.Story, strings.ReplaceAll(`
{apiVersion: v1, kind: Pod, metadata: {namespace: kueue-system, name: observer}, spec: {serviceAccountName: docket-ingest,
 securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
 containers: [{name: c, image: i, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}
---
{apiVersion: v1, kind: Endpoints, metadata: {namespace: kueue-system, name: docket-observer}, subsets: [{ports: [{name: http, port: 8081}],
 addresses: [{ip: ADDRESS, targetRef: {kind: Pod, namespace: kueue-system, name: observer}}]}]}`, "ADDRESS", observerIP))
	c.PatchStatus(objects["observer"], `{"status": {"podIP": "`+observerIP+`", "podIPs": [{"ip": "`+observerIP+`"}]}}`)
}

// says waits until a command that has only a kubeconfig prints the words, or fails with them.
func (c *cluster) says(kubeconfig, command string, words ...string) {
	c.Helper()
	c.Eventually("docket "+command+" has the words", func() error {
		out, err := runTool(filepath.Join(bin, "docket"), []string{"KUBECONFIG=" + kubeconfig}, strings.Fields(command)...)
		if err != nil {
			out = err.Error()
		}
		return story.Contains(out, words...)
	})
}

func (c *cluster) metricsOf(pod string) string {
	scraper := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}
	request := must(http.NewRequest(http.MethodGet, "https://"+c.address(pod, "8443")+"/metrics", nil))
	request.Header.Set("Authorization", "Bearer "+c.token("vision", "member"))
	response, err := scraper.Do(request)
	c.Must(err)
	defer response.Body.Close()
	c.Must(story.Equal("the status of "+pod+"'s metrics", response.StatusCode, http.StatusOK))
	return string(must(io.ReadAll(response.Body)))
}
