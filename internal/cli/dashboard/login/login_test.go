package login_test

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/docket-queue/docket/internal/cli/dashboard/login"
	"github.com/docket-queue/docket/internal/cli/dashboard/login/logintest"
	"github.com/docket-queue/docket/internal/query"
)

func TestNoAnswerWithoutASignIn(t *testing.T) {
	s := newSite(t)
	b := s.browser()
	page := b.Get("/")
	s.shows(page, http.StatusOK, "Sign in with 127.0.0.1", "paste a Kubernetes token")
	for _, part := range []string{"default-src 'none'", "frame-ancestors 'none'", "form-action 'self'"} {
		if policy := page.Header.Get("Content-Security-Policy"); !strings.Contains(policy, part) {
			t.Errorf("the policy %q lacks %s", policy, part)
		}
	}
	for _, path := range []string{question, "/auth/viewer", "/x/.." + question} {
		s.shows(b.Get(path), http.StatusUnauthorized, "not signed in")
	}
	s.shows(b.Post("/auth/renew", nil), http.StatusUnauthorized)
}

func TestEachViewerAsksWithTheirOwnToken(t *testing.T) {
	s := newSite(t)
	ada, bob, eve := s.withToken("token-of-ada"), s.withToken(" Bearer token-of-bob\n"), s.withOIDC(logintest.Claims{})
	for range 2 {
		s.shows(ada.Get(question), http.StatusOK, "asked by ada as [] []")
		s.shows(bob.Get(question), http.StatusOK, "asked by bob as [] []")
		s.shows(eve.Get(question), http.StatusOK, "asked by id-token as [] []")
	}
	s.shows(ada.Send("GET", question, nil, http.Header{"Impersonate-User": {"root"}}), http.StatusOK, "asked by ada as [] []")
	s.shows(ada.Get("/auth/viewer"), http.StatusOK, `{"name":"ada"}`)
	s.shows(ada.Get(query.Path+"log"), http.StatusForbidden)

	s.shows(ada.Post("/auth/sign-out", nil), http.StatusNoContent)
	s.shows(ada.Get(question), http.StatusUnauthorized)
	s.misrouted.Store(true)
	s.shows(bob.Get(question), http.StatusServiceUnavailable, "your sign-in is valid")
	s.revoked.Store(true)
	s.shows(bob.Get(question), http.StatusUnauthorized)
}

func TestBadTokensGetWords(t *testing.T) {
	s := newSite(t)
	var long strings.Builder
	for long.Len() < 40_000 {
		long.WriteString(rand.Text())
	}
	for token, want := range map[string]struct {
		code  int
		words string
	}{
		"":                          {http.StatusBadRequest, "not a token"},
		"token-of-\nada":            {http.StatusBadRequest, "not a token"},
		"unknown":                   {http.StatusUnauthorized, "does not accept this token"},
		"token-of-" + long.String(): {http.StatusBadRequest, "too long"},
	} {
		b := s.browser()
		s.shows(b.Post("/auth/token", url.Values{"token": {token}, "view": {"queue=a"}}), want.code, want.words, `value="queue=a"`)
		s.shows(b.Get(question), http.StatusUnauthorized)
	}

	// One that takes several cookies works, and leaves nothing behind for a shorter one.
	b := s.withToken("token-of-" + long.String()[:9000])
	s.shows(b.Get(question), http.StatusOK, "asked by "+long.String()[:20])
	b.Post("/auth/token", url.Values{"token": {"token-of-ada"}})
	s.shows(b.Get(question), http.StatusOK, "asked by ada")

	s = newSite(t, func(o *login.Options) { o.Tokens = false })
	s.shows(s.browser().Post("/auth/token", url.Values{"token": {"token-of-ada"}}), http.StatusMethodNotAllowed)
}

func TestCookiesAreSealed(t *testing.T) {
	s := newSite(t)
	page := stay(s.browser()).Post("/auth/token", url.Values{"token": {"token-of-ada"}})
	c, err := http.ParseSetCookie(page.Header.Get("Set-Cookie"))
	if err != nil || !strings.HasPrefix(c.Name, "__Host-") || !c.Secure || !c.HttpOnly ||
		c.SameSite != http.SameSiteLaxMode || c.Path != "/" {
		t.Fatalf("got the cookie %v, %v", c, err)
	}
	with := func(s *site, value string) logintest.Page {
		return s.browser().Send("GET", question, nil, http.Header{"Cookie": {c.Name + "=" + value}})
	}
	s.shows(with(s, c.Value), http.StatusOK)
	s.shows(with(s, c.Value[:len(c.Value)-30]+c.Value[len(c.Value)-26:]), http.StatusUnauthorized)
	s.shows(with(newSite(t), c.Value), http.StatusUnauthorized) // another dashboard with the same key

	s.pass(time.Hour)
	s.shows(with(s, c.Value), http.StatusUnauthorized)
	b := s.withToken("token-of-ada")
	s.key.Store(strings.Repeat("n", 32))
	s.shows(b.Get(question), http.StatusUnauthorized)
}

func TestOtherSitesCannotChangeASession(t *testing.T) {
	s := newSite(t)
	b := s.withToken("token-of-ada")
	for _, from := range []http.Header{
		{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"https://a.invalid"}},
	} {
		for _, path := range []string{"/auth/token", "/auth/sign-out", "/auth/renew"} {
			s.shows(b.Send("POST", path, url.Values{"token": {"token-of-bob"}}, from), http.StatusForbidden)
		}
	}
	b.Get("/auth/sign-out")
	s.shows(b.Get(question), http.StatusOK, "asked by ada")
}

func TestASignInReturnsToTheViewAndNowhereElse(t *testing.T) {
	s := newSite(t)
	for view, want := range map[string]string{
		"queue=vision&name=a%2Fb": "/#name=a%2Fb&queue=vision",
		"//a.invalid/../..":       "/#%2F%2Fa.invalid%2F..%2F..=",
		"\r\nLocation: x":         "/#%0D%0ALocation%3A+x=",
		strings.Repeat("a", 5000): "/#",
	} {
		page := stay(s.browser()).Post("/auth/token", url.Values{"token": {"token-of-ada"}, "view": {view}})
		if got := page.Header.Get("Location"); got != want {
			t.Errorf("%q leads to %q, want %q", view, got, want)
		}
	}
	if page := s.browser().Get("/auth/oidc?view=queue%3Dvision"); page.URL != "/#queue=vision" {
		t.Errorf("the issuer leads back to %s", page.URL)
	}
}

func TestBadOptionsNameTheCure(t *testing.T) {
	s := newSite(t)
	as := func(prefix string, users ...string) func(*login.Options) {
		return func(o *login.Options) { o.OIDC.Impersonate.Prefix, o.OIDC.Impersonate.Users = prefix, users }
	}
	for want, edit := range map[string]func(*login.Options){
		"address that browsers open":   func(o *login.Options) { o.URL = "" },
		"would travel unencrypted":     func(o *login.Options) { o.URL = "http://docket.invalid" },
		"with no path":                 func(o *login.Options) { o.URL = "https://tools.invalid/docket" },
		"nobody could sign in":         func(o *login.Options) { o.Tokens, o.OIDC = false, login.OIDC{} },
		"at least 1m":                  func(o *login.Options) { o.Lifetime = 0 },
		"no use without --oidc-issuer": func(o *login.Options) { o.OIDC.Issuer = "" },
		"needs --oidc-client-id":       func(o *login.Options) { o.OIDC.ClientID = "" },
		"must be the https://":         func(o *login.Options) { o.OIDC.Issuer = "http://127.0.0.1" },
		"has no certificate":           func(o *login.Options) { o.OIDC.CAFile = s.issuer.SecretFile },
		"--oidc-client-secret-file":    func(o *login.Options) { o.OIDC.ClientSecretFile += "-missing" },
		`prefix is ""`:                 as("", "ada"),
		`prefix is "sys"`:              as("sys", "tem:admin"),
		`prefix is "system:"`:          as("system:", "admin"),
		`prefix is "system:node:"`:     as("system:node:", "a"),
		"who are not listed":           as("oidc:", "dashboard-viewer"),
	} {
		opts := s.options()
		edit(&opts)
		if _, err := login.New(opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := login.KeyInFile(logintest.File(t, "short")).Follow(t.Context(), nil)
	if err == nil || !strings.Contains(err.Error(), "needs 32") {
		t.Errorf("a short key gave %v", err)
	}
}
