package deploy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/docket-queue/docket/internal/cli/dashboard/login/logintest"
	"github.com/docket-queue/docket/internal/kube/localcluster"
	"github.com/docket-queue/docket/test/e2e/story"
)

// A cluster is a control plane whose kubelet, DNS and Service proxy the test plays.
type cluster struct {
	*machine
	plane  *localcluster.ControlPlane
	helm   string
	issuer *logintest.Issuer
	dir    string
	// home is the release's namespace.
	home string

	podsMu sync.Mutex
	pods   []*pod
}

// The API server dials Services through this socket, where a node would have kube-proxy.
const egress = `
apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections: [{name: cluster, connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %q}}}}]
`

const auditPolicy = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules: [{level: Metadata, userGroups: ["system:serviceaccounts"]}]
`

func newCluster(t *testing.T) *cluster {
	c := &cluster{helm: tool(t, "helm", "kubernetes-helm"), dir: must(os.MkdirTemp(bin, "cluster-"))}
	c.machine = newMachine(&story.Story{T: t}, c.lookUp)
	c.issuer = logintest.NewIssuer(t, time.Now)
	socket := filepath.Join(c.dir, "proxy")
	proxy, listener := &http.Server{Handler: http.HandlerFunc(c.proxy)}, must(net.Listen("unix", socket))
	plane, err := localcluster.Start(t.Context(), localcluster.Options{APIServerFlags: map[string]string{
		"egress-selector-config-file": write(c.dir+"/egress.yaml", fmt.Sprintf(egress, socket)),
		"enable-admission-plugins":    "OwnerReferencesPermissionEnforcement",
		"audit-policy-file":           write(c.dir+"/audit.yaml", auditPolicy),
		"audit-log-path":              c.dir + "/audit.log",
		"oidc-issuer-url":             c.issuer.URL,
		"oidc-client-id":              logintest.ClientID,
		"oidc-ca-file":                c.issuer.CAFile,
		"oidc-signing-algs":           "ES256",
		"oidc-username-prefix":        "sso:",
		"oidc-required-claim":         "trusted=yes",
	}})
	c.Must(err)
	c.plane, c.Client = plane, clientFor(plane.Config)
	c.addresses["api.test:6443"] = must(url.Parse(plane.Config.Host)).Host
	go func() { _ = proxy.Serve(listener) }() // it fails only by being closed
	go plane.RunNodes(t.Context())
	t.Cleanup(func() {
		c.checkAudit()
		c.Must(errors.Join(proxy.Close(), plane.Stop()))
	})
	return c
}

// checkAudit also finds the refusals that a service does not log.
func (c *cluster) checkAudit() {
	seen := map[string]bool{}
	for line := range strings.Lines(read(c.dir + "/audit.log")) {
		var event struct{ ResponseStatus metav1.Status }
		if json.Unmarshal([]byte(line), &event) != nil { // the last may be half written
			continue
		}
		status := event.ResponseStatus
		// The webhooks' probe is meant to be refused.
		probe := strings.Contains(status.Message, `"docket-probe-`) && strings.Contains(status.Message, " is invalid: ")
		if status.Code == http.StatusForbidden && !probe && !seen[status.Message] {
			seen[status.Message] = true
			c.Errorf("the API server refused a ServiceAccount: %s", status.Message)
		}
	}
}

func (c *cluster) runHelm(args ...string) error {
	_, err := runTool(c.helm, nil, append(args, "--kubeconfig", c.plane.Kubeconfig, "--namespace", c.home)...)
	return err
}

// backends returns the pods to which a Service sends.
func (c *cluster) backends(service *corev1.Service) []*pod {
	c.podsMu.Lock()
	pods := slices.Clone(c.pods)
	c.podsMu.Unlock()
	return slices.DeleteFunc(pods, func(p *pod) bool {
		return p.Namespace != service.Namespace || !labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(p.Labels)) ||
			(!service.Spec.PublishNotReadyAddresses && c.passes(p, p.Spec.Containers[0].ReadinessProbe) != nil)
	})
}

// lookUp knows POD.SERVICE.NAMESPACE.svc, and the hosts under .test that a test runs itself.
func (c *cluster) lookUp(host string) string {
	if strings.HasSuffix(host, ".test") {
		return host
	}
	if parts := strings.Split(host, "."); len(parts) == 4 && parts[3] == "svc" {
		service := get[corev1.Service](c.Story, parts[2], parts[1])
		for _, p := range c.backends(service) {
			if p.Name == parts[0] && p.Spec.Subdomain == service.Name && service.Spec.ClusterIP == corev1.ClusterIPNone {
				return p.Name
			}
		}
	}
	return ""
}

func (c *cluster) proxy(w http.ResponseWriter, r *http.Request) {
	far, err := c.dialService(r.Context(), r.RequestURI)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(far, near) }()
	_, _ = io.Copy(near, far)
}

func (c *cluster) dialService(ctx context.Context, address string) (net.Conn, error) {
	var services corev1.ServiceList
	err := c.Client.List(ctx, &services)
	for _, service := range services.Items {
		for _, port := range service.Spec.Ports {
			proxied := address == observerEndpoint && service.Name == "docket-observer" && service.Namespace == c.home
			if address != fmt.Sprintf("%s:%d", service.Spec.ClusterIP, port.Port) && !proxied {
				continue
			}
			for _, p := range c.backends(&service) {
				if conn, err := net.Dial("tcp", c.address(p.Name, p.port(port.TargetPort))); err == nil {
					return conn, nil
				}
			}
		}
	}
	return nil, cmp.Or(err, fmt.Errorf("no pod answers at %s", address))
}

func (c *cluster) token(namespace, account string) string {
	request := &authenticationv1.TokenRequest{}
	c.Must(c.Client.SubResource("token").Create(c.Context(), get[corev1.ServiceAccount](c.Story, namespace, account), request))
	return request.Status.Token
}

// kubeconfig stands in for the files by which a pod finds its cluster.
func (c *cluster) kubeconfig(server, token string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c, user: c}}],\n"+
		"clusters: [{name: c, cluster: {server: %q, certificate-authority-data: %s}}], users: [{name: c, user: {token: %q}}]}",
		server, must(json.Marshal(c.plane.Config.CAData)), token)
}

// may takes "VERB RESOURCE[/SUBRESOURCE] GROUP [NAME]", with "core" for no group.
func (c *cluster) may(user, request string) bool {
	words := append(strings.Fields(request), "")
	resource, subresource, _ := strings.Cut(words[1], "/")
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user, ResourceAttributes: &authorizationv1.ResourceAttributes{
			Namespace:   c.home,
			Verb:        words[0],
			Resource:    resource,
			Subresource: subresource,
			Group:       strings.TrimPrefix(words[2], "core"),
			Name:        words[3],
		},
	}}
	c.Create(review)
	return review.Status.Allowed
}

// settleRights returns once the authorizer has seen each role and binding made so far.
func (c *cluster) settleRights() {
	name := fmt.Sprint("settled-", len(must(os.ReadDir(c.dir))))
	write(filepath.Join(c.dir, name), "")
	for _, kind := range []string{"Role", "ClusterRole"} {
		apply(c.Story, fmt.Sprintf(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: %[1]s, metadata: {name: %[2]s, namespace: %[3]s}, rules: [{apiGroups: [test], resources: [%[1]s], verbs: [get]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: %[1]sBinding, metadata: {name: %[2]s, namespace: %[3]s}, roleRef: {kind: %[1]s, name: %[2]s}, subjects: [{kind: User, name: %[2]s}]}
`, kind, name, c.home))
		c.Eventually("the authorizer catches up", func() error { return story.Want(c.may(name, "get "+kind+" test"), "it has not") })
	}
}
