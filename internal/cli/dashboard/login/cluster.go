package login

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authentication "k8s.io/client-go/kubernetes/typed/authentication/v1"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/query"
)

// cluster is the API server. Viewers share its connections, and nothing else.
type cluster struct {
	host string
	// bare has no credentials, and own has the dashboard's.
	bare, own   http.RoundTripper
	impersonate Impersonate
	// token and tokenFile are the dashboard's own again, for an observer, which own does not reach.
	token, tokenFile string
}

func newCluster(config *rest.Config, impersonate Impersonate) (cluster, error) {
	config = rest.CopyConfig(config)
	config.NextProtos = []string{"http/1.1"} // the way to an observer is an upgrade, which HTTP/2 lacks
	base, _, urlErr := rest.DefaultServerUrlFor(config)
	bare, bareErr := rest.TransportFor(rest.AnonymousClientConfig(config))
	own, ownErr := rest.TransportFor(config)
	if err := errors.Join(urlErr, bareErr, ownErr); err != nil {
		return cluster{}, fmt.Errorf("cannot make a Kubernetes client: %w; check the kubeconfig", err)
	}
	return cluster{
		host: base.String(), bare: bare, own: own, impersonate: impersonate, token: config.BearerToken, tokenFile: config.BearerTokenFile,
	}, nil
}

// as has a viewer's rights, and no others.
func (c cluster) as(who session) (config *rest.Config, err error) {
	config = &rest.Config{Host: c.host, UserAgent: "docket-dashboard", Transport: c.bare, BearerToken: who.Token}
	if who.Token == "" {
		config.Transport, config.BearerToken, config.BearerTokenFile = c.own, c.token, c.tokenFile
		if config.Impersonate, err = c.impersonate.as(who); err != nil {
			return nil, err
		}
	}
	return config, nil
}

var errNotAccepted = &query.Error{
	Code:    http.StatusUnauthorized,
	Message: "The cluster does not accept this token. It may have expired, or be for another cluster. Get a new one.",
}

// nameOf asks the API server who a viewer is, which takes no rights.
func (c cluster) nameOf(ctx context.Context, who session) (string, error) {
	config, err := c.as(who)
	if err != nil {
		return "", err
	}
	client, err := authentication.NewForConfig(config)
	if err != nil {
		return "", err
	}
	review, err := client.SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	switch {
	case err == nil:
		return review.Status.UserInfo.Username, nil
	case who.Token == "" && (apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)):
		return "", faultOf(http.StatusForbidden, err, "The cluster does not let the dashboard act for you. An administrator must let "+
			"its ServiceAccount impersonate the users and groups that it lists; the dashboard's log names the one that was refused.")
	case apierrors.IsUnauthorized(err):
		return "", errNotAccepted
	case apierrors.IsForbidden(err):
		return "", faultOf(http.StatusForbidden, err, "The cluster does not let you ask who you are. "+
			"An administrator must let you create selfsubjectreviews, as the ClusterRole system:basic-user does.")
	}
	return "", faultOf(http.StatusServiceUnavailable, err, "The cluster's API server does not answer. Try again in a moment.")
}
