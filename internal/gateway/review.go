package gateway

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"log/slog"
	"path"
	"time"

	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/kubernetes"

	"github.com/docket-queue/docket/internal/query"
)

const (
	// keepVerdict is how long a change to a token or a binding may go unnoticed.
	keepVerdict = 30 * time.Second
	// Beyond these, the least recently used is reviewed again. maxVerdicts is
	// about as many as can be made in keepVerdict.
	maxTokens, maxVerdicts = 1024, 16384
	// These bound what callers can make Docket ask of the API server. A review
	// that cannot go out within reviewTimeout fails.
	tokenQPS, accessQPS = 20, 500
	reviewTimeout       = 10 * time.Second
)

type action = authorizationv1.ResourceAttributes

// reviewer asks the cluster who a caller is, and what they may do.
type reviewer struct {
	tokens, access  kubernetes.Interface
	users, verdicts *cache.LRUExpireCache
	flights         singleflight.Group
	logger          *slog.Logger
	failures        rate.Sometimes // keeps callers from filling the log
}

func newReviewer(tokens, access kubernetes.Interface, logger *slog.Logger) *reviewer {
	return &reviewer{
		tokens: tokens, access: access, logger: logger, failures: rate.Sometimes{Interval: time.Minute},
		users: cache.NewLRUExpireCache(maxTokens), verdicts: cache.NewLRUExpireCache(maxVerdicts),
	}
}

// remembered calls ask unless it was lately, or is being, called for the same spec.
func remembered[S, T any](ctx context.Context, r *reviewer, kept *cache.LRUExpireCache, spec S, ask func(context.Context) (T, error)) (result T, err error) {
	text, _ := json.Marshal(spec) // it cannot fail
	key := sha256.Sum256(text)    // no token is kept
	if value, found := kept.Get(key); found {
		return value.(T), nil
	} else if ctx.Err() != nil {
		return result, context.Cause(ctx)
	}
	value, err, _ := r.flights.Do(string(key[:]), func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reviewTimeout) // others may wait for it
		defer cancel()
		value, err := ask(ctx)
		if err == nil {
			kept.Add(key, value, keepVerdict)
		}
		return value, err
	})
	if err != nil {
		r.failures.Do(func() {
			r.logger.Warn("refusing callers whose rights cannot be reviewed; check that the cluster answers, and lets Docket create tokenreviews and subjectaccessreviews", "cause", err)
		})
		return result, query.Unavailable("your rights cannot be reviewed now; ask again, or see the log of Docket's ingest")
	}
	return value.(T), nil
}

func (r *reviewer) bearer(ctx context.Context, token string) (caller, error) {
	review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
	status, err := remembered(ctx, r, r.users, review.Spec, func(ctx context.Context) (status authenticationv1.TokenReviewStatus, err error) {
		if review, err = r.tokens.AuthenticationV1().TokenReviews().Create(ctx, review, metav1.CreateOptions{}); err != nil {
			return status, err
		}
		return authenticationv1.TokenReviewStatus{Authenticated: review.Status.Authenticated, User: review.Status.User}, nil
	})
	if err == nil && !status.Authenticated {
		err = unauthorized("the cluster does not accept the token; get a new one")
	}
	return caller{UserInfo: status.User}, err
}

func (r *reviewer) may(ctx context.Context, who caller, a action) (bool, error) {
	if who.local {
		return true, nil
	}
	spec := authorizationv1.SubjectAccessReviewSpec{
		User: who.Username, UID: who.UID, Groups: who.Groups, Extra: map[string]authorizationv1.ExtraValue{}, ResourceAttributes: &a,
	}
	for name, values := range who.Extra {
		spec.Extra[name] = authorizationv1.ExtraValue(values)
	}
	return remembered(ctx, r, r.verdicts, spec, func(ctx context.Context) (bool, error) {
		review, err := r.access.AuthorizationV1().SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{Spec: spec}, metav1.CreateOptions{})
		return err == nil && review.Status.Allowed && !review.Status.Denied, err
	})
}

func (r *reviewer) require(ctx context.Context, who caller, a action) error {
	if may, err := r.may(ctx, who, a); may || err != nil {
		return err
	}
	return query.Forbidden("%s may not %s the resource %q of the API group %s; ask for a role that may", who.Username, a.Verb, path.Join(a.Resource, a.Subresource), a.Group)
}
