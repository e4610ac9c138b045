package auth

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/authenticator"
	"k8s.io/apiserver/pkg/authentication/authenticatorfactory"
	"k8s.io/apiserver/pkg/authentication/request/headerrequest"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/server/dynamiccertificates"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
)

// ConfigMap is in kube-system, and says how to recognize users' certificates, and
// the API server when it passes a request on.
const ConfigMap = "extension-apiserver-authentication"

// The ConfigMap is read again once it is keepTrust old, or rereadTrust if it
// refuses a certificate, which may be of a new authority.
const keepTrust, rereadTrust = 30 * time.Second, time.Second

// authorities reads the ConfigMap only when a certificate comes. The library's
// controllers would watch it three times over, in services that may not read it.
type authorities struct {
	client core.ConfigMapsGetter

	mu   sync.Mutex
	read time.Time
	last *trusted // nil if it was never read
	err  error
}

// trusted has an authenticator for each sort of certificate, or nil.
type trusted struct {
	users, proxy authenticator.Request
	// obstacle says why there is no proxy.
	obstacle string
}

func parse(data map[string]string) *trusted {
	t := &trusted{}
	// These fail only without an authority, and leave the authenticator nil.
	if ca, err := dynamiccertificates.NewStaticCAContent("client-ca", []byte(data["client-ca-file"])); err == nil {
		t.users, _, _ = authenticatorfactory.DelegatingAuthenticatorConfig{ClientCertificateCAContentProvider: ca}.New()
	}
	list := func(key string) (values headerrequest.StaticStringSlice) {
		if err := json.Unmarshal([]byte(cmp.Or(data[key], "[]")), &values); err != nil {
			t.obstacle = fmt.Sprintf("%s in the ConfigMap kube-system/%s is no JSON list", key, ConfigMap)
		}
		return values
	}
	ca, err := dynamiccertificates.NewStaticCAContent("front-proxy", []byte(data["requestheader-client-ca-file"]))
	headers := &authenticatorfactory.RequestHeaderConfig{
		CAContentProvider: ca, AllowedClientNames: list("requestheader-allowed-names"),
		UsernameHeaders: list("requestheader-username-headers"), UIDHeaders: list("requestheader-uid-headers"),
		GroupHeaders: list("requestheader-group-headers"), ExtraHeaderPrefixes: list("requestheader-extra-headers-prefix"),
	}
	if err != nil || len(headers.UsernameHeaders.Value()) == 0 {
		t.obstacle = "the API server has no front-proxy authority (its flags --requestheader-client-ca-file and --requestheader-username-headers)"
	}
	if t.obstacle == "" {
		t.proxy, _, _ = authenticatorfactory.DelegatingAuthenticatorConfig{RequestHeaderConfig: headers}.New()
	}
	return t
}

// current returns what it last read, if anything, beside an error.
func (a *authorities) current(ctx context.Context, maxAge time.Duration) (*trusted, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if time.Since(a.read) < maxAge {
		return a.last, a.err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reviewTimeout) // others wait for it
	defer cancel()
	found, err := a.client.ConfigMaps(metav1.NamespaceSystem).Get(ctx, ConfigMap, metav1.GetOptions{})
	a.read, a.err = time.Now(), nil
	switch {
	case apierrors.IsNotFound(err):
		a.last = parse(nil)
	case err != nil:
		a.err = fmt.Errorf("cannot learn which certificates the cluster trusts: %w; "+
			"bind Docket to the Role kube-system/extension-apiserver-authentication-reader", err)
	default:
		a.last = parse(found.Data)
	}
	return a.last, a.err
}

// Obstacle says why Proxied could believe nobody, or returns "".
func (rv *Reviewer) Obstacle(ctx context.Context) (string, error) {
	t, err := rv.authorities.current(ctx, 0)
	if err != nil {
		return "", err
	}
	return t.obstacle, nil
}

// verify returns nil if a request's certificate is not of one sort.
func (rv *Reviewer) verify(r *http.Request, sort func(*trusted) authenticator.Request) (user.Info, error) {
	var failure error
	for _, maxAge := range []time.Duration{keepTrust, rereadTrust} {
		t, err := rv.authorities.current(r.Context(), maxAge)
		failure = err
		if t == nil || sort(t) == nil {
			continue
		}
		response, known, _ := sort(t).AuthenticateRequest(r) // the error only says why not
		if known {
			return response.User, nil
		}
	}
	if failure != nil {
		return nil, rv.unavailable(failure)
	}
	return nil, nil
}
