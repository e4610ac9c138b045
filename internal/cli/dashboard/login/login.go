// Package login serves the dashboard to many viewers, each of whom signs in.
//
// Every question goes to the API server with the credentials of the viewer who
// asks, and no answer is kept, so the cluster's RBAC alone decides what each sees.
// A session is a sealed cookie. Replicas share nothing but the key that seals it.
//
// The routes that change a session are POSTs, and refuse other origins. The OIDC
// callback is bound to the browser that began the sign-in. A redirect leads only
// to a fixed path or to the issuer.
package login

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/cli/dashboard"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/httpapi"
)

const (
	// signInsPerSecond bounds what strangers can make the dashboard ask of the API server and the issuer.
	signInsPerSecond = 20
	// callTimeout bounds one step of a sign-in.
	callTimeout = 15 * time.Second
)

// Options configures New.
type Options struct {
	// URL is where browsers find the dashboard.
	URL string
	// Cluster leads to the API server. Its credentials are used only to impersonate.
	Cluster *rest.Config
	// Connect returns what answers a viewer's questions. It is called for each.
	Connect func(*rest.Config) (query.Answerer, error)
	// Key returns the secret that seals cookies. All replicas must have the same.
	Key func() []byte
	// Lifetime ends a session, however often its token was renewed.
	Lifetime time.Duration
	// Tokens lets viewers sign in with a Kubernetes token.
	Tokens bool
	// OIDC has no Issuer if there is no such sign-in.
	OIDC   OIDC
	Logger *slog.Logger
	// Now is time.Now, but in tests.
	Now func() time.Time
}

type server struct {
	Options
	origin  string
	cookies sealer
	cluster cluster
	issuer  *issuer // nil without OIDC
	signIns *rate.Limiter
}

// New sends no request, so the dashboard starts while the issuer is down.
func New(opts Options) (http.Handler, error) {
	address, err := publicURL(opts.URL)
	if err != nil {
		return nil, err
	}
	if err := opts.check(); err != nil {
		return nil, err
	}
	s := &server{Options: opts, origin: address.String(), signIns: rate.NewLimiter(signInsPerSecond, 5*signInsPerSecond)}
	// A session must not outlive the way of signing in that made it.
	setting := fmt.Sprintln(s.origin, s.Tokens, s.OIDC.Issuer, s.OIDC.ClientID, s.OIDC.Impersonate.claims())
	s.cookies = sealer{key: s.Key, setting: setting, now: s.Now}
	if s.cluster, err = newCluster(s.Cluster, s.OIDC.Impersonate); err != nil {
		return nil, err
	}
	if s.OIDC.Issuer != "" {
		if s.issuer, err = newIssuer(s.OIDC, s.origin+callbackPath, s.Now); err != nil {
			return nil, err
		}
	}
	return s.guard(s.routes(dashboard.Page(s, dashboard.Source{Name: address.Host, Live: true, Hosted: true}))), nil
}

func (o Options) check() error {
	switch {
	case !o.Tokens && o.OIDC.Issuer == "":
		return errors.New("nobody could sign in; give --oidc-issuer, or leave --token-login on")
	case o.Lifetime < time.Minute:
		return fmt.Errorf("--session-lifetime is %v; give at least 1m", o.Lifetime)
	}
	return o.OIDC.check()
}

// publicURL refuses a path: whatever else is served from the same host could read a viewer's answers.
func publicURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSuffix(text, "/"))
	switch {
	case err != nil || u.Host == "" || u.User != nil:
		return nil, errors.New("--url must be the address that browsers open, such as https://docket.example.com")
	case u.Scheme != "https" && (u.Scheme != "http" || !httpapi.NamesLoopback(&http.Request{Host: u.Host})):
		return nil, fmt.Errorf("--url is %s, where viewers' tokens would travel unencrypted; give an https:// address", u)
	case u.Path != "" || u.RawQuery != "" || u.Fragment != "":
		return nil, fmt.Errorf("--url is %s, but the dashboard needs a host name to itself; give one with no path", u)
	}
	return u, nil
}

const (
	signInPath   = "/auth/sign-in"
	callbackPath = "/auth/callback"
)

func (s *server) routes(page http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+signInPath, s.showSignIn)
	mux.HandleFunc("POST /auth/sign-out", s.signOut)
	mux.HandleFunc("POST /auth/renew", s.renew)
	mux.Handle("GET /auth/viewer", s.signedIn(http.HandlerFunc(showViewer)))
	if s.Tokens {
		mux.HandleFunc("POST /auth/token", s.takeToken)
	}
	if s.issuer != nil {
		mux.HandleFunc("GET /auth/oidc", s.beginOIDC)
		mux.HandleFunc("GET "+callbackPath, s.finishOIDC)
	}
	mux.Handle("GET "+query.Path, s.signedIn(page))
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		if _, found := s.session(r); found {
			page.ServeHTTP(w, r)
		} else {
			http.Redirect(w, r, signInPath, http.StatusFound) // the browser keeps what follows #
		}
	})
	mux.Handle("GET /", page) // scripts and styles are no secret
	return mux
}

func (s *server) guard(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(next)
	secure := strings.HasPrefix(s.origin, "https:")
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		dashboard.SetHeaders(w.Header())
		if secure {
			w.Header().Set("Strict-Transport-Security", "max-age=31536000")
		}
		next.ServeHTTP(w, r)
	})
}

type sessionKey struct{}

func sessionOf(ctx context.Context) session { return ctx.Value(sessionKey{}).(session) }

var errSignedOut = &query.Error{Code: http.StatusUnauthorized, Message: "you are not signed in, or your sign-in has expired"}

func (s *server) signedIn(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who, found := s.session(r)
		if !found || !s.Now().Before(who.Expires) {
			httpapi.Refuse(w, errSignedOut)
			return
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), sessionKey{}, who)))
	})
}

// Answer implements query.Answerer, as the viewer whose request the context belongs to.
func (s *server) Answer(ctx context.Context, v query.Viewer, r query.Request, w io.Writer) error {
	who := sessionOf(ctx)
	config, err := s.cluster.as(who)
	if err != nil {
		return err
	}
	a, err := s.Connect(config)
	if err != nil {
		return err
	}
	err = a.Answer(ctx, v, r, w)
	if refusal, ok := errors.AsType[*query.Error](err); ok && refusal.Code == http.StatusUnauthorized {
		if _, own := s.cluster.nameOf(ctx, who); !errors.Is(own, errNotAccepted) { // signing in again would not help
			return query.Unavailable("your sign-in is valid, but the question was refused on its way to Docket: %v", err)
		}
	}
	return err
}

func showViewer(w http.ResponseWriter, r *http.Request) {
	who := sessionOf(r.Context())
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(struct { // the browser may be gone
		Name string `json:"name"`
	}{who.Name})
}
