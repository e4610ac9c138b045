package service

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/cache"
	authentication "k8s.io/client-go/kubernetes/typed/authentication/v1"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	// A revoked token or binding works for keepAllowed more, and a new binding
	// takes up to keepRefused.
	keepAllowed, keepRefused = time.Minute, 10 * time.Second
	// maxVerdicts is far above any number of scrapers. Beyond it, the least
	// recently used is reviewed again.
	maxVerdicts = 1024
	// reviewQPS and reviewBurst bound what strangers can make Docket ask of the
	// API server. A review that cannot go out within reviewTimeout fails.
	reviewQPS, reviewBurst = 20, 40
	reviewTimeout          = 10 * time.Second
)

// reviewer asks the cluster who a caller is and what they may do.
//
// k8s.io/apiserver has the same, but brings CEL, gRPC and OpenTelemetry into
// every binary for two calls.
type reviewer struct {
	tokens authentication.TokenReviewInterface
	access authorization.SubjectAccessReviewInterface
	// absent says why there is no cluster to ask. The scheduler may have none.
	absent error
	// They are apart so that strangers cannot push a scraper out.
	allowed, refused *cache.LRUExpireCache
}

type verdict struct {
	user           string
	known, allowed bool
}

// newReviewer finds the cluster as kubectl does, but does not call it yet.
func newReviewer(kubeconfig string) (*reviewer, error) {
	r := &reviewer{allowed: cache.NewLRUExpireCache(maxVerdicts), refused: cache.NewLRUExpireCache(maxVerdicts)}
	if err := r.connect(kubeconfig); err != nil && kubeconfig != "" {
		return nil, fmt.Errorf("cannot read the kubeconfig: %w; pass a valid one with --kubeconfig", err)
	} else if err != nil {
		r.absent = fmt.Errorf("there is no cluster to ask: %w; pass --kubeconfig", err)
	}
	return r, nil
}

func (r *reviewer) connect(kubeconfig string) error {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if err != nil {
		return err
	}
	config.QPS, config.Burst, config.UserAgent = reviewQPS, reviewBurst, "docket"
	who, err := authentication.NewForConfig(config)
	if err != nil {
		return err
	}
	may, err := authorization.NewForConfig(config)
	if err != nil {
		return err
	}
	r.tokens, r.access = who.TokenReviews(), may.SubjectAccessReviews()
	return nil
}

func (r *reviewer) review(ctx context.Context, token, verb, path string) (verdict, error) {
	if r.absent != nil {
		return verdict{}, r.absent
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", token, verb, path)) // no token is kept
	for _, kept := range []*cache.LRUExpireCache{r.allowed, r.refused} {
		if v, found := kept.Get(key); found {
			return v.(verdict), nil
		}
	}
	v, err := r.ask(ctx, token, verb, path)
	switch {
	case err != nil:
		return verdict{}, fmt.Errorf("%w; check that the cluster answers, and lets Docket create tokenreviews and subjectaccessreviews", err)
	case v.allowed:
		r.allowed.Add(key, v, keepAllowed)
	default:
		r.refused.Add(key, v, keepRefused)
	}
	return v, nil
}

func (r *reviewer) ask(ctx context.Context, token, verb, path string) (verdict, error) {
	ctx, cancel := context.WithTimeout(ctx, reviewTimeout)
	defer cancel()
	who, err := r.tokens.Create(ctx, &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}, metav1.CreateOptions{})
	if err != nil || !who.Status.Authenticated {
		return verdict{}, err
	}
	user := who.Status.User
	spec := authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		NonResourceAttributes: &authorizationv1.NonResourceAttributes{Verb: verb, Path: path},
	}
	for name, values := range user.Extra {
		spec.Extra[name] = authorizationv1.ExtraValue(values)
	}
	may, err := r.access.Create(ctx, &authorizationv1.SubjectAccessReview{Spec: spec}, metav1.CreateOptions{})
	if err != nil {
		return verdict{}, err
	}
	return verdict{user: user.Username, known: true, allowed: may.Status.Allowed && !may.Status.Denied}, nil
}
