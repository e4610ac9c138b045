package login_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/cli/dashboard/login"
	"github.com/docket-queue/docket/internal/cli/dashboard/login/logintest"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/httpapi"
)

const (
	question = query.Path + "queues"
	ownToken = "token-of-the-dashboard"
)

// site is an issuer, an API server, and two replicas that take requests in turn.
type site struct {
	t      *testing.T
	issuer *logintest.Issuer
	front  *httptest.Server
	ahead  atomic.Int64 // of the clock
	key    atomic.Value
	// distrust makes the API server refuse ID tokens, revoked all tokens, and misrouted only questions.
	distrust, revoked, misrouted atomic.Bool

	mu  sync.Mutex
	log strings.Builder
}

func (s *site) now() time.Time       { return time.Now().Add(time.Duration(s.ahead.Load())) }
func (s *site) pass(d time.Duration) { s.ahead.Add(int64(d)) }

func (s *site) Write(line []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(line)
}

// serveAPI answers every question with the credentials that came with it.
func (s *site) serveAPI(w http.ResponseWriter, r *http.Request) {
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	name, pasted := strings.CutPrefix(token, "token-of-")
	if strings.Count(token, ".") == 2 && !s.distrust.Load() {
		name = "id-token"
	} else if !pasted {
		name = ""
	}
	w.Header().Set("Content-Type", "application/json")
	switch {
	case name == "" || s.revoked.Load() || (s.misrouted.Load() && r.Method == http.MethodGet):
		w.WriteHeader(http.StatusUnauthorized)
	case r.Method == http.MethodPost:
		fmt.Fprintf(w, `{"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview", "status": {"userInfo": {"username": %q}}}`,
			name[:min(len(name), 20)])
	default:
		as := fmt.Sprint(r.Header["Impersonate-User"], r.Header["Impersonate-Group"])
		_ = json.NewEncoder(w).Encode(fmt.Sprint("asked by ", name[:min(len(name), 20)], " as ", as))
	}
}

func (s *site) options() login.Options {
	api := httptest.NewServer(http.HandlerFunc(s.serveAPI))
	s.t.Cleanup(api.Close)
	return login.Options{
		URL: s.front.URL, Cluster: &rest.Config{Host: api.URL, BearerToken: ownToken}, Lifetime: time.Hour, Tokens: true,
		Connect: func(config *rest.Config) (query.Answerer, error) { return httpapi.NewClient(config) },
		Key:     func() []byte { return []byte(s.key.Load().(string)) },
		Logger:  slog.New(slog.NewTextHandler(s, nil)), Now: s.now,
		OIDC: login.OIDC{
			Issuer: s.issuer.URL, ClientID: logintest.ClientID, ClientSecretFile: s.issuer.SecretFile, CAFile: s.issuer.CAFile,
			Impersonate: login.Impersonate{Prefix: "oidc:", UserClaim: "email", GroupsClaim: "groups"},
		},
	}
}

func newSite(t *testing.T, edits ...func(*login.Options)) *site {
	s := &site{t: t}
	s.key.Store(strings.Repeat("k", 32))
	s.issuer = logintest.NewIssuer(t, s.now)
	s.issuer.Expect(logintest.Claims{})
	var replicas [2]http.Handler
	var turn atomic.Int64
	s.front = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(s, r.URL) // as a proxy logs it
		replicas[turn.Add(1)%2].ServeHTTP(w, r)
	}))
	opts := s.options()
	for _, edit := range edits {
		edit(&opts)
	}
	for i := range replicas {
		var err error
		if replicas[i], err = login.New(opts); err != nil {
			t.Fatal(err)
		}
	}
	t.Cleanup(func() {
		s.front.Close()
		for _, secret := range append(s.issuer.Secrets(), "token-of-") {
			if strings.Contains(s.log.String(), secret) {
				t.Errorf("a log or an address has the secret %s:\n%s", secret, &s.log)
			}
		}
	})
	return s
}

func (s *site) browser() *logintest.Browser { return logintest.NewBrowser(s.t, s.front) }

func (s *site) withToken(token string) *logintest.Browser {
	s.t.Helper()
	b := s.browser()
	s.shows(b.Post("/auth/token", url.Values{"token": {token}}), http.StatusOK, "<title>Docket</title>")
	return b
}

func (s *site) withOIDC(claims logintest.Claims) *logintest.Browser {
	s.t.Helper()
	s.issuer.Expect(claims)
	b := s.browser()
	s.shows(b.Get("/auth/oidc"), http.StatusOK, "<title>Docket</title>")
	return b
}

func (s *site) shows(page logintest.Page, code int, words ...string) {
	s.t.Helper()
	for _, word := range append(words, "") {
		if page.Code != code || !strings.Contains(page.Text, word) {
			s.t.Fatalf("%s: want %d and %q, got %d:\n%s", page.URL, code, word, page.Code, cmp.Or(page.Text, "nothing"))
		}
	}
}

// stay keeps a browser from following redirects.
func stay(b *logintest.Browser) *logintest.Browser {
	b.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return b
}
