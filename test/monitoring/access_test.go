package monitoring

import (
	"crypto/tls"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/docket-queue/docket/internal/kube/kubeconfig"
	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/test/e2e/story"
)

// account returns the token of a new ServiceAccount.
func account(s *story.Story, name string, rules ...rbacv1.PolicyRule) string {
	s.Helper()
	sa := &corev1.ServiceAccount{ObjectMeta: s.Meta(name)}
	s.Create(sa, &rbacv1.ClusterRole{ObjectMeta: s.GlobalMeta(name), Rules: rules}, &rbacv1.ClusterRoleBinding{
		ObjectMeta: s.GlobalMeta(name), RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: s.Global(name)},
		Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: s.Namespace, Name: name}},
	})
	request := &authenticationv1.TokenRequest{}
	s.Must(s.Client.SubResource("token").Create(s.Context(), sa, request))
	return request.Status.Token
}

// routesAs returns the routes of a process that reviews tokens with one of its own.
func routesAs(s *story.Story, token string) http.Handler {
	s.Helper()
	path := s.KubeconfigOf(&clientcmdapi.AuthInfo{Token: token})
	routes, err := service.NewProcess(slog.New(slog.DiscardHandler)).Handler(kubeconfig.Choice{File: path})
	s.Must(err)
	return routes
}

// fromAfar calls the routes as a peer beyond loopback would, with no socket.
func fromAfar(routes http.Handler, path, token string) int {
	request, response := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	request.RemoteAddr = "192.0.2.7:40000"
	request.Header.Set("Authorization", "Bearer "+token)
	routes.ServeHTTP(response, request)
	return response.Code
}

func checkAccess(s *story.Story, secure string) {
	s.Helper()
	scraper := account(s, "scraper", rbacv1.PolicyRule{NonResourceURLs: []string{"/metrics"}, Verbs: []string{"get"}})
	nobody := account(s, "nobody")
	tokens := rbacv1.PolicyRule{
		APIGroups: []string{"authentication.k8s.io"},
		Resources: []string{"tokenreviews"},
		Verbs:     []string{"create"},
	}
	access := rbacv1.PolicyRule{
		APIGroups: []string{"authorization.k8s.io"},
		Resources: []string{"subjectaccessreviews"},
		Verbs:     []string{"create"},
	}
	routes, halfBlind := routesAs(s, account(s, "docket", tokens, access)), routesAs(s, account(s, "half-blind", tokens))

	s.Eventually("the scraper gets in", func() error { return story.Equal("the status", fromAfar(routes, "/metrics", scraper), 200) })
	before := reviews(s)
	const scrapes = 20
	for range scrapes {
		s.Must(story.Equal("the status of a later scrape", fromAfar(routes, "/metrics", scraper), 200))
	}
	s.Must(story.Want(before > 0 && reviews(s)-before < scrapes/2, "reviews went from %v to %v", before, reviews(s)))

	s.Must(story.Equal("the status for an account with no role", fromAfar(routes, "/metrics", nobody), 403))
	s.Must(story.Equal("the status for the scraper on another path", fromAfar(routes, "/debug", scraper), 404))
	s.Must(story.Equal("the status for a token that is none", fromAfar(routes, "/metrics", "mistyped"), 401))
	s.Must(story.Equal("the status if tokens cannot be reviewed", fromAfar(routesAs(s, nobody), "/metrics", scraper), 503))
	s.Must(story.Equal("the status if access cannot be reviewed", fromAfar(halfBlind, "/metrics", scraper), 503))

	// As Kueue's ServiceMonitor does it, against the running ingest.
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}
	for token, want := range map[string]int{scraper: 200, nobody: 403, "": 401} {
		request, err := http.NewRequestWithContext(s.Context(), http.MethodGet, "https://"+secure+"/metrics", nil)
		s.Must(err)
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := client.Do(request)
		s.Must(err)
		body, err := io.ReadAll(response.Body)
		s.Must(err)
		s.Must(response.Body.Close())
		s.Must(story.Equal("the status over HTTPS", response.StatusCode, want))
		s.Must(story.Equal("whether the answer has metrics", strings.Contains(string(body), "docket_leader"), want == 200))
	}
}

func reviews(s *story.Story) (n float64) {
	for labels, count := range s.Writes() {
		if strings.Contains(labels, `resource="tokenreviews"`) {
			n += count
		}
	}
	return n
}
