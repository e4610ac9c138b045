package dashboard_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/cli/dashboard/login"
	"github.com/docket-queue/docket/internal/cli/dashboard/login/logintest"
	"github.com/docket-queue/docket/internal/query"
)

// signIn is what of a sign-in needs a real browser: its cookies, its policy, and the part of the address after #.
func signIn(t *testing.T, b browser, a query.Answerer) {
	var ahead atomic.Int64
	now := func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	issuer := logintest.NewIssuer(t, now)
	issuer.Expect(logintest.Claims{})
	cluster := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer wrong" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"apiVersion": "authentication.k8s.io/v1", "kind": "SelfSubjectReview",
			"status": {"userInfo": {"username": "ada@lab"}}}`)
	}))
	t.Cleanup(cluster.Close)
	server := httptest.NewUnstartedServer(nil)
	address := "http://" + server.Listener.Addr().String()
	handler, err := login.New(login.Options{
		URL: address, Cluster: &rest.Config{Host: cluster.URL}, Tokens: true, Lifetime: time.Hour, Now: now,
		Connect: func(*rest.Config) (query.Answerer, error) { return a, nil },
		Key:     func() []byte { return []byte(strings.Repeat("k", 32)) }, Logger: slog.New(slog.DiscardHandler),
		OIDC: login.OIDC{Issuer: issuer.URL, ClientID: logintest.ClientID, ClientSecretFile: issuer.SecretFile, CAFile: issuer.CAFile},
	})
	check(t, err)
	server.Config.Handler = handler
	server.Start()
	t.Cleanup(server.Close)

	b.t = t // not visit, since a sign-in leaves the page's origin
	defer b.do("/url", object{"url": "about:blank"}, nil)
	b.devtools("Security.setIgnoreCertificateErrors", object{"ignore": true}, nil) // the issuer's
	b.do("/url", object{"url": address + "/#queue=research"}, nil)
	b.sees("main", "Sign in with 127.0.0.1")
	b.picture("sign-in")
	b.click("#oidc", "")
	b.sees("#viewer", "ada@lab")
	b.sees("#scope h1", "research")
	b.holds(`document.cookie === ''`)
	b.picture("signed-in")

	ahead.Add(int64(logintest.TokenLifetime)) // it is renewed, with no word
	b.click("#tree a", "ads")
	b.sees("#scope h1", "ads")

	ahead.Add(int64(time.Hour))
	b.sees("#message", "Your sign-in has expired")
	b.fill("#token", "wrong"+enter)
	b.sees("#message", "does not accept this token")
	b.fill("#token", "right"+enter)
	b.sees("#scope h1", "ads")

	b.click("#viewer button", "Sign out")
	b.sees("#message", "You have signed out")
	b.do("/url", object{"url": address}, nil)
	b.sees("h1", "Sign in to Docket")
}
