package gateway

import (
	"cmp"
	"context"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/docket-queue/docket/internal/install"
	"github.com/docket-queue/docket/internal/query"
)

// The settings are read again once they are keepSettings old, or rereadSettings
// if they refuse a certificate, which may be of a new authority.
const keepSettings, rereadSettings = 30 * time.Second, time.Second

// frontProxy believes the headers that name a user only from the API server,
// which it knows by its client certificate.
type frontProxy struct {
	client   corev1.ConfigMapsGetter
	logger   *slog.Logger
	failures rate.Sometimes // keeps strangers from filling the log

	mu       sync.Mutex
	read     time.Time
	settings *proxySettings // nil if they were never read
}

// proxySettings are the API server's flags --requestheader-*.
type proxySettings struct {
	// obstacle says why there are none. Then nobody is believed.
	obstacle                           string
	authorities                        *x509.CertPool
	names                              []string // any, if empty
	users, uids, groups, extraPrefixes []string
}

func parseSettings(data map[string]string) *proxySettings {
	s := &proxySettings{authorities: x509.NewCertPool()}
	list := func(key string, into *[]string) {
		if err := json.Unmarshal([]byte(cmp.Or(data[key], "[]")), into); err != nil {
			s.obstacle = fmt.Sprintf("%s in the ConfigMap kube-system/%s is no JSON list", key, install.FrontProxyConfigMap)
		}
	}
	list("requestheader-allowed-names", &s.names)
	list("requestheader-username-headers", &s.users)
	list("requestheader-uid-headers", &s.uids)
	list("requestheader-group-headers", &s.groups)
	list("requestheader-extra-headers-prefix", &s.extraPrefixes)
	if !s.authorities.AppendCertsFromPEM([]byte(data["requestheader-client-ca-file"])) || len(s.users) == 0 {
		s.obstacle = "the API server has no front-proxy authority (its flags --requestheader-client-ca-file and --requestheader-username-headers)"
	}
	return s
}

// Obstacle says why the API server could not call Aggregated, or returns "".
func (g *Gateway) Obstacle(ctx context.Context) (string, error) {
	s, err := g.proxy.current(ctx, 0)
	if err != nil {
		return "", err
	}
	return s.obstacle, nil
}

// current returns the last settings, if any, beside an error.
func (p *frontProxy) current(ctx context.Context, maxAge time.Duration) (*proxySettings, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.read) < maxAge {
		return p.settings, nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reviewTimeout) // others wait for it
	defer cancel()
	found, err := p.client.ConfigMaps(metav1.NamespaceSystem).Get(ctx, install.FrontProxyConfigMap, metav1.GetOptions{})
	switch p.read = time.Now(); {
	case apierrors.IsNotFound(err):
		p.settings = parseSettings(nil)
	case err != nil:
		return p.settings, fmt.Errorf("cannot learn how to recognize the API server: %w; "+
			"bind ingest to the Role kube-system/extension-apiserver-authentication-reader", err)
	default:
		p.settings = parseSettings(found.Data)
	}
	return p.settings, nil
}

var errNotProxy = unauthorized("only the API server may ask at this address; ask it, or give --server the --metrics-addr of ingest")

func (p *frontProxy) caller(r *http.Request) (caller, error) {
	if r.TLS == nil || len(r.TLS.PeerCertificates) == 0 {
		return caller{}, errNotProxy
	}
	var s *proxySettings
	for _, maxAge := range []time.Duration{keepSettings, rereadSettings} {
		var err error
		if s, err = p.current(r.Context(), maxAge); err != nil {
			p.failures.Do(func() { p.logger.Warn("cannot read the front proxy's settings", "cause", err) })
		}
		if s != nil && s.trusts(r.TLS.PeerCertificates) {
			return s.caller(r.Header)
		}
	}
	if s == nil {
		return caller{}, query.Unavailable("Docket cannot tell whether this is the API server; the log of its ingest says why")
	}
	return caller{}, errNotProxy
}

func (s *proxySettings) trusts(chain []*x509.Certificate) bool {
	options := x509.VerifyOptions{Roots: s.authorities, Intermediates: x509.NewCertPool(), KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	_, err := chain[0].Verify(options)
	return s.obstacle == "" && err == nil && (len(s.names) == 0 || slices.Contains(s.names, chain[0].Subject.CommonName))
}

func (s *proxySettings) caller(header http.Header) (caller, error) {
	first := func(names []string) (value string) {
		for _, name := range names {
			value = cmp.Or(value, header.Get(name))
		}
		return value
	}
	user := authenticationv1.UserInfo{Username: first(s.users), UID: first(s.uids), Extra: map[string]authenticationv1.ExtraValue{}}
	if user.Username == "" {
		return caller{}, unauthorized("the API server named no user in " + strings.Join(s.users, " or ") + "; add X-Remote-User to its --requestheader-username-headers")
	}
	for _, name := range s.groups {
		user.Groups = append(user.Groups, header.Values(name)...)
	}
	for _, prefix := range s.extraPrefixes {
		for name, values := range header {
			if key, found := strings.CutPrefix(strings.ToLower(name), strings.ToLower(prefix)); found {
				if unescaped, err := url.PathUnescape(key); err == nil {
					key = unescaped
				}
				user.Extra[key] = append(user.Extra[key], values...)
			}
		}
	}
	return caller{UserInfo: user}, nil
}
