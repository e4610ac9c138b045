package login_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/docket-queue/docket/internal/cli/dashboard/login"
	"github.com/docket-queue/docket/internal/cli/dashboard/login/logintest"
)

// callback takes a browser that stays as far as the issuer's answer, and returns that.
func (s *site) callback(b *logintest.Browser) string {
	s.t.Helper()
	response, err := b.Client.Get(b.Get("/auth/oidc").Header.Get("Location"))
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	return strings.TrimPrefix(response.Header.Get("Location"), s.front.URL)
}

func TestTheCallbackIsBoundToItsBrowser(t *testing.T) {
	s := newSite(t)
	b, other := stay(s.browser()), stay(s.browser())
	first, second, foreign := s.callback(b), s.callback(b), s.callback(other)
	s.shows(b.Get(foreign), http.StatusBadRequest, "another browser")
	// Another's code, with the browser's own state, fails for its PKCE verifier.
	code, _, _ := strings.Cut(foreign, "&")
	_, state, _ := strings.Cut(second, "&")
	s.shows(b.Get(code+"&"+state), http.StatusBadRequest, "Sign in again")
	s.shows(b.Get(question), http.StatusUnauthorized)

	s.shows(b.Get(first), http.StatusSeeOther) // in spite of the second tab
	s.shows(b.Get(question), http.StatusOK)
	s.shows(b.Get(first), http.StatusBadRequest, "used already")
	s.pass(time.Hour)
	s.shows(other.Get(foreign), http.StatusBadRequest, "took too long")
}

func TestFailedSignInsNameCauseAndCure(t *testing.T) {
	const forbidden, unavailable = http.StatusForbidden, http.StatusServiceUnavailable
	for name, c := range map[string]struct {
		edit   func(*login.Options)
		before func(*site)
		code   int
		words  string
	}{
		"denied":   {nil, func(s *site) { s.issuer.Expect(nil) }, forbidden, "did not sign you in: access_denied"},
		"nonce":    {nil, func(s *site) { s.issuer.Expect(logintest.Claims{"nonce": "old"}) }, forbidden, "no valid ID token"},
		"audience": {nil, func(s *site) { s.issuer.Expect(logintest.Claims{"aud": "other"}) }, forbidden, "no valid ID token"},
		"expired":  {nil, func(s *site) { s.issuer.Expect(logintest.Claims{"exp": 1}) }, forbidden, "no valid ID token"},
		"down":     {nil, func(s *site) { s.issuer.SetDown(true) }, unavailable, "gets no answer from 127.0.0.1"},
		"distrust": {nil, func(s *site) { s.distrust.Store(true) }, forbidden, `with the audience "docket". If that cannot be done`},
		"CA":       {func(o *login.Options) { o.OIDC.CAFile = "" }, nil, unavailable, "dashboard.oidc.ca"},
		"slash":    {func(o *login.Options) { o.OIDC.Issuer += "/" }, nil, unavailable, "calls itself"},
		"secret":   {func(o *login.Options) { o.OIDC.ClientSecretFile = "" }, nil, forbidden, "refuses the dashboard (invalid_client)"},
	} {
		t.Run(name, func(t *testing.T) {
			if c.edit == nil {
				c.edit = func(*login.Options) {}
			}
			s := newSite(t, c.edit)
			if c.before != nil {
				c.before(s)
			}
			b := s.browser()
			s.shows(b.Get("/auth/oidc?view=queue%3Da"), c.code, c.words, `value="queue=a"`)
			s.shows(b.Get(question), http.StatusUnauthorized)
		})
	}
}

func TestASessionIsRenewedUntilItEnds(t *testing.T) {
	s := newSite(t)
	b := s.withOIDC(logintest.Claims{})
	for range 3 {
		s.pass(logintest.TokenLifetime)
		s.shows(b.Get(question), http.StatusUnauthorized)
		s.issuer.SetDown(true)
		s.shows(b.Post("/auth/renew", nil), http.StatusServiceUnavailable, "gets no answer")
		s.issuer.SetDown(false)
		s.shows(b.Post("/auth/renew", nil), http.StatusNoContent)
		given := len(s.issuer.Secrets())
		s.shows(b.Post("/auth/renew", nil), http.StatusNoContent) // a second tab
		if len(s.issuer.Secrets()) != given {
			t.Error("a fresh session was renewed")
		}
		s.shows(b.Get(question), http.StatusOK)
		s.shows(b.Get("/auth/viewer"), http.StatusOK, "id-token")
	}
	s.pass(time.Hour - 3*logintest.TokenLifetime)
	s.shows(b.Post("/auth/renew", nil), http.StatusUnauthorized)

	b = s.withOIDC(logintest.Claims{})
	s.issuer.Revoke()
	s.pass(logintest.TokenLifetime)
	s.shows(b.Post("/auth/renew", nil), http.StatusUnauthorized)
	s.shows(b.Get("/"), http.StatusOK, "Sign in to Docket")
}

func TestOnlyListedNamesAreImpersonated(t *testing.T) {
	s := newSite(t, func(o *login.Options) {
		o.OIDC.Impersonate.Users, o.OIDC.Impersonate.Groups = []string{"ada@lab", "system:admin"}, []string{"vision", "system:masters"}
	})
	s.distrust.Store(true)
	for want, claims := range map[string]logintest.Claims{
		"[oidc:ada@lab] []":                         {"email": "ada@lab", "email_verified": true},
		"[oidc:ada@lab] [oidc:vision]":              {"email": "ada@lab", "groups": "vision"},
		"[oidc:dashboard-viewer] [oidc:vision]":     {"email": "bob@lab", "groups": []string{"vision", "admins"}},
		"[oidc:system:admin] [oidc:system:masters]": {"email": "system:admin", "groups": []string{"system:masters"}},
	} {
		b := s.withOIDC(claims)
		s.pass(logintest.TokenLifetime)
		s.shows(b.Post("/auth/renew", nil), http.StatusNoContent)
		s.shows(b.Get(question), http.StatusOK, "asked by the-dashboard as "+want)
		s.shows(b.Get("/auth/viewer"), http.StatusOK, claims["email"].(string))
	}
	for want, claims := range map[string]logintest.Claims{
		"add you or your group":   {"email": "eve@lab", "groups": []string{"admins"}},
		"is not verified":         {"email": "ada@lab", "email_verified": false},
		`lacks the claim "email"`: {"groups": "vision"},
	} {
		s.issuer.Expect(claims)
		b := s.browser()
		s.shows(b.Get("/auth/oidc"), http.StatusForbidden, want)
		s.shows(b.Get(question), http.StatusUnauthorized)
	}
	s.shows(s.withToken("token-of-ada").Get(question), http.StatusOK, "asked by ada as [] []")
}
