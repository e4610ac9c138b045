package service

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// guard passes on a request only if it is local or the cluster allows it.
type guard struct {
	next    http.Handler
	reviews *reviewer
	logger  *slog.Logger

	inClear sync.Once
}

// failures keeps strangers from filling the log.
var failures = rate.Sometimes{Interval: time.Minute}

// Local trusts the peer's address alone, since anyone can write a header. HTTPS
// has no such exception: it is the port to use behind a proxy on the same host.
func Local(r *http.Request) bool {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	return err == nil && peer.Addr().IsLoopback() && r.TLS == nil
}

// BearerToken returns the request's, or "".
func BearerToken(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if Local(r) {
		g.next.ServeHTTP(w, r)
		return
	}
	token := BearerToken(r)
	if token == "" {
		unauthorized(w, "send a Kubernetes token in the header Authorization: Bearer TOKEN")
		return
	}
	verb := strings.ToLower(r.Method)
	v, err := g.reviews.review(r.Context(), token, verb, r.URL.Path)
	switch {
	case err != nil:
		failures.Do(func() { g.logger.Warn("refusing callers whose tokens cannot be reviewed", "cause", err) })
		http.Error(w, "the token cannot be reviewed now; Docket's log says why", http.StatusServiceUnavailable)
	case !v.known:
		unauthorized(w, "the cluster does not accept the token")
	case !v.allowed:
		http.Error(w, fmt.Sprintf("%s may not %s the nonResourceURL %q; bind it to a ClusterRole that may", v.user, verb, r.URL.Path), http.StatusForbidden)
	default:
		if r.TLS == nil {
			// Refusing would not unsend it, and a mesh may have encrypted it.
			g.inClear.Do(func() { g.logger.Warn("a token came over plain HTTP; scrape --metrics-addr instead", "user", v.user) })
		}
		g.next.ServeHTTP(w, r)
	}
}

func unauthorized(w http.ResponseWriter, why string) {
	w.Header().Set("WWW-Authenticate", "Bearer")
	http.Error(w, why, http.StatusUnauthorized)
}
