// Package logintest has an OIDC issuer and a browser for tests, both on loopback.
package logintest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"
)

// The only client that an Issuer knows, and how long its ID tokens last.
const (
	ClientID      = "docket"
	ClientSecret  = "client-secret"
	TokenLifetime = 5 * time.Minute
)

// Claims are added to an ID token, and replace those that the Issuer would give.
type Claims map[string]any

// Issuer signs in whoever comes, at once. It insists on PKCE, and takes each code and refresh token once.
type Issuer struct {
	*httptest.Server
	CAFile, SecretFile string

	key *ecdsa.PrivateKey
	now func() time.Time

	mu      sync.Mutex
	next    Claims
	down    bool
	grants  map[string]grant // by code or refresh token
	secrets []string
}

type grant struct {
	claims           Claims
	nonce, challenge string
}

// NewIssuer serves HTTPS with a CA of its own, until the test ends.
func NewIssuer(t *testing.T, now func() time.Time) *Issuer {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	i := &Issuer{key: key, now: now, grants: map[string]grant{}}
	discovery := &oidctest.Server{
		PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "key", Algorithm: oidc.ES256}}, Algorithms: []string{oidc.ES256},
	}
	mux := http.NewServeMux()
	mux.Handle("/", discovery)
	mux.HandleFunc("GET /auth", i.authorize)
	mux.HandleFunc("POST /token", i.token)
	i.Server = httptest.NewTLSServer(mux)
	t.Cleanup(i.Close)
	discovery.SetIssuer(i.URL)
	i.CAFile = File(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.Certificate().Raw})))
	i.SecretFile = File(t, ClientSecret+"\n")
	return i
}

// File returns the path of a new file with a text in it.
func File(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Expect says who signs in from now on. With nil, the issuer denies access.
func (i *Issuer) Expect(claims Claims) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.next = claims
}

// SetDown makes the token endpoint fail, or work again.
func (i *Issuer) SetDown(down bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.down = down
}

// Revoke forgets all refresh tokens.
func (i *Issuer) Revoke() {
	i.mu.Lock()
	defer i.mu.Unlock()
	clear(i.grants)
}

// Secrets returns the client's secret and every token that was given out.
func (i *Issuer) Secrets() []string {
	i.mu.Lock()
	defer i.mu.Unlock()
	return append([]string{ClientSecret}, i.secrets...)
}

func (i *Issuer) authorize(w http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	answer := url.Values{"state": {r.FormValue("state")}}
	if i.next == nil || r.FormValue("code_challenge_method") != "S256" || r.FormValue("nonce") == "" {
		answer.Set("error", "access_denied")
	} else {
		answer.Set("code", rand.Text())
		i.grants[answer.Get("code")] = grant{i.next, r.FormValue("nonce"), r.FormValue("code_challenge")}
	}
	http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+answer.Encode(), http.StatusFound)
}

func (i *Issuer) token(w http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	refuse := func(status int, code string) {
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, `{"error": %q, "error_description": %q}`, code, r.Form.Encode()) // as careless as a real one may be
	}
	given := r.FormValue("code") + r.FormValue("refresh_token")
	g, known := i.grants[given]
	id, secret, basic := r.BasicAuth()
	if !basic {
		id, secret = r.FormValue("client_id"), r.FormValue("client_secret")
	}
	switch {
	case i.down:
		refuse(http.StatusServiceUnavailable, "temporarily_unavailable")
		return
	case id != ClientID || secret != ClientSecret:
		refuse(http.StatusUnauthorized, "invalid_client")
		return
	case !known || (g.challenge != "" && g.challenge != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier"))):
		refuse(http.StatusBadRequest, "invalid_grant")
		return
	}
	delete(i.grants, given)
	claims := Claims{"iss": i.URL, "aud": ClientID, "sub": "subject", "nonce": g.nonce, "exp": i.now().Add(TokenLifetime).Unix()}
	maps.Copy(claims, g.claims)
	text, _ := json.Marshal(claims) // a test's plain values
	idToken, refresh := oidctest.SignIDToken(i.key, "key", oidc.ES256, string(text)), rand.Text()
	i.grants[refresh], i.secrets = grant{claims: g.claims}, append(i.secrets, idToken, refresh)
	_, _ = fmt.Fprintf(w, `{"access_token": "unused", "token_type": "Bearer", "id_token": %q, "refresh_token": %q}`, idToken, refresh)
}
