// Package auth asks the cluster who a caller is, and what they may do.
//
// The rules are those of k8s.io/apiserver's delegating authenticator and
// authorizer, as in any aggregated API. A caller's address counts for nothing,
// since a mesh's sidecar passes every pod on from loopback. Each error is a
// query.Error, and fit for the caller to read.
package auth

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apiserver/pkg/authentication/authenticator"
	"k8s.io/apiserver/pkg/authentication/authenticatorfactory"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/authorization/authorizerfactory"
	authentication "k8s.io/client-go/kubernetes/typed/authentication/v1"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/query"
)

const (
	// These bound what callers can make Docket ask of the API server. They are
	// apart, so that strangers' tokens hold up nobody who is known.
	tokenQPS, accessQPS = 20, 500
	// reviewTimeout includes the wait for a turn.
	reviewTimeout = 10 * time.Second
)

// CacheTTL is how long a revoked token or binding works on, and how long a new binding may go unnoticed.
type CacheTTL struct{ Allowed, Refused time.Duration }

// Action is what a caller wants to do. Its User is ignored.
type Action = authorizer.AttributesRecord

// Reviewer asks one cluster.
type Reviewer struct {
	tokens      authenticator.Request
	access      func() (authorizer.Authorizer, error)
	authorities authorities
	logger      *slog.Logger

	failures rate.Sometimes // keeps callers from filling the log
	inClear  sync.Once
}

// New sends no request.
func New(config *rest.Config, keep CacheTTL, logger *slog.Logger) (*Reviewer, error) {
	who, whoErr := authentication.NewForConfig(limited(config, tokenQPS))
	may, mayErr := authorization.NewForConfig(limited(config, accessQPS))
	maps, mapsErr := core.NewForConfig(limited(config, accessQPS))
	if err := errors.Join(whoErr, mayErr, mapsErr); err != nil {
		return nil, fmt.Errorf("cannot make a Kubernetes client: %w", err)
	}
	retries := &wait.Backoff{Duration: 200 * time.Millisecond, Steps: 2}
	tokens, _, err := authenticatorfactory.DelegatingAuthenticatorConfig{
		TokenAccessReviewClient: who, TokenAccessReviewTimeout: reviewTimeout, WebhookRetryBackoff: retries, CacheTTL: keep.Allowed,
	}.New()
	return &Reviewer{
		tokens: tokens, authorities: authorities{client: maps}, logger: logger, failures: rate.Sometimes{Interval: time.Minute},
		// Not before the first caller, since it sets up a CEL compiler.
		access: sync.OnceValues(authorizerfactory.DelegatingAuthorizerConfig{
			SubjectAccessReviewClient: may, AllowCacheTTL: keep.Allowed, DenyCacheTTL: keep.Refused, WebhookRetryBackoff: retries,
		}.New),
	}, err
}

func limited(base *rest.Config, qps int) *rest.Config {
	config := rest.CopyConfig(base)
	config.QPS, config.Burst, config.RateLimiter = float32(qps), 2*qps, nil
	return config
}

func unauthorized(why string) error { return &query.Error{Code: http.StatusUnauthorized, Message: why} }

// ErrAnonymous refuses a request that has no credentials.
var ErrAnonymous = unauthorized(
	"say who you are: send a Kubernetes token in the header Authorization: Bearer TOKEN, or a client certificate over HTTPS",
)

// Anonymous reports whether a request has no credentials.
func Anonymous(r *http.Request) bool {
	return !hasCertificate(r) && r.Header.Get("Authorization") == ""
}

func hasCertificate(r *http.Request) bool { return r.TLS != nil && len(r.TLS.PeerCertificates) > 0 }

func (rv *Reviewer) unavailable(cause error) error {
	rv.failures.Do(func() {
		rv.logger.Warn(
			"refusing callers who cannot be reviewed; check that the cluster answers, and lets Docket create tokenreviews and subjectaccessreviews",
			"cause",
			cause,
		)
	})
	return query.Unavailable("your rights cannot be reviewed now; ask again, or see Docket's log")
}

// Identify returns the user of a request's own certificate or token, or the one
// whom that user may and does impersonate.
func (rv *Reviewer) Identify(r *http.Request) (user.Info, error) {
	who, err := rv.byCertificate(r)
	if who == nil && r.Header.Get("Authorization") != "" { // the certificate may be a mesh's
		who, err = rv.byToken(r)
	}
	if err != nil {
		return nil, err
	}
	return rv.impersonated(r, who)
}

func (rv *Reviewer) byCertificate(r *http.Request) (user.Info, error) {
	if !hasCertificate(r) {
		return nil, ErrAnonymous
	}
	who, err := rv.verify(r, func(t *trusted) authenticator.Request { return t.users })
	if who == nil && err == nil {
		return nil, unauthorized("the cluster's client-ca-file does not vouch for the certificate; get a new one, or use a token")
	}
	return who, err
}

func (rv *Reviewer) byToken(r *http.Request) (user.Info, error) {
	response, known, err := rv.tokens.AuthenticateRequest(r)
	switch {
	case known:
		if r.TLS == nil {
			// Refusing would not unsend it, and a mesh may have encrypted it.
			rv.inClear.Do(func() {
				rv.logger.Warn("a token came over plain HTTP; use HTTPS instead", "user", response.User.GetName())
			})
		}
		return response.User, nil
	case err == nil:
		return nil, ErrAnonymous
	case unanswered(err):
		return nil, rv.unavailable(err)
	}
	return nil, unauthorized("the cluster does not accept the token; get a new one")
}

// unanswered tells a review that failed from a token that was refused, which is an error too.
func unanswered(err error) bool {
	if several, ok := errors.AsType[utilerrors.Aggregate](err); ok {
		return slices.ContainsFunc(several.Errors(), unanswered)
	}
	_, refused := errors.AsType[*apierrors.StatusError](err)
	_, unreached := errors.AsType[*url.Error](err)
	return refused || unreached || errors.Is(err, context.DeadlineExceeded) || strings.Contains(err.Error(), "client rate limiter")
}

// Proxied returns the user whom the API server names. It believes nobody else.
func (rv *Reviewer) Proxied(r *http.Request) (who user.Info, err error) {
	if hasCertificate(r) {
		who, err = rv.verify(r, func(t *trusted) authenticator.Request { return t.proxy })
	}
	if who == nil && err == nil {
		return nil, unauthorized(
			"only the API server may ask at this address, and it must name a user in one of its --requestheader-username-headers; " +
				"ask it, or give --server the --http-addr of ingest",
		)
	}
	return who, err
}

// May reports whether a user may do something.
func (rv *Reviewer) May(ctx context.Context, who user.Info, a Action) (bool, error) {
	access, err := rv.access()
	if err != nil {
		return false, rv.unavailable(err)
	}
	review, cancel := context.WithTimeout(ctx, reviewTimeout)
	defer cancel()
	a.User, a.ResourceRequest = who, a.Path == ""
	decision, _, err := access.Authorize(review, a)
	switch {
	case ctx.Err() != nil:
		return false, context.Cause(ctx)
	case err != nil:
		return false, rv.unavailable(err)
	}
	return decision == authorizer.DecisionAllow, nil
}

// Require refuses a user who may not do something.
func (rv *Reviewer) Require(ctx context.Context, who user.Info, a Action) error {
	may, err := rv.May(ctx, who, a)
	if may || err != nil {
		return err
	}
	if a.Path != "" {
		return query.Forbidden("%s may not %s the nonResourceURL %q; bind it to a ClusterRole that may", who.GetName(), a.Verb, a.Path)
	}
	resource := strings.TrimSuffix(a.Resource+"/"+a.Subresource, "/")
	return query.Forbidden(
		"%s may not %s the resource %q of the API group %q; ask for a role that may",
		who.GetName(),
		a.Verb,
		resource,
		a.APIGroup,
	)
}
