package service

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"

	"github.com/docket-queue/docket/internal/kube/auth"
	"github.com/docket-queue/docket/internal/kube/kubeconfig"
	"github.com/docket-queue/docket/internal/query"
)

// guard passes on a request only if the cluster allows it.
type guard struct {
	routes *http.ServeMux
	// local serves a caller on loopback who has no credentials. Behind a mesh's
	// sidecar that is any pod, so it must have nothing about a tenant.
	local *http.ServeMux
	// reviews is nil if there is no cluster to ask, as the scheduler may have none.
	reviews *auth.Reviewer
}

// newReviewer finds the cluster as kubectl does, but does not call it yet. It returns nil if there is none.
func newReviewer(cluster kubeconfig.Choice, logger *slog.Logger) (*auth.Reviewer, error) {
	config, err := cluster.Load()
	var reviews *auth.Reviewer
	if err == nil {
		config.UserAgent = "docket"
		reviews, err = auth.New(config, auth.CacheTTL{Allowed: time.Minute, Refused: 10 * time.Second}, logger)
	}
	if err != nil && cluster != (kubeconfig.Choice{}) {
		return nil, fmt.Errorf("cannot read the kubeconfig: %w; check --kubeconfig and --context", err)
	}
	return reviews, nil
}

// onLoopback trusts the peer's address alone, since anyone can write a header.
func onLoopback(r *http.Request) bool {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	return err == nil && peer.Addr().IsLoopback() && r.TLS == nil
}

func serves(mux *http.ServeMux, r *http.Request) bool {
	_, pattern := mux.Handler(r)
	return pattern != ""
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !serves(g.routes, r) {
		http.NotFound(w, r)
		return
	}
	if auth.Anonymous(r) && onLoopback(r) && serves(g.local, r) {
		g.local.ServeHTTP(w, r)
		return
	}
	err := g.review(r)
	if err == nil {
		g.routes.ServeHTTP(w, r)
		return
	}
	code := http.StatusServiceUnavailable
	if refusal, ok := errors.AsType[*query.Error](err); ok {
		code = refusal.Code
	}
	if code == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	http.Error(w, err.Error(), code)
}

func (g *guard) review(r *http.Request) error {
	if auth.Anonymous(r) {
		return auth.ErrAnonymous
	}
	if g.reviews == nil {
		return errors.New("there is no cluster to say who you are; start this service with --kubeconfig")
	}
	who, err := g.reviews.Identify(r)
	if err != nil {
		return err
	}
	return g.reviews.Require(r.Context(), who, auth.Action{Verb: strings.ToLower(r.Method), Path: r.URL.Path})
}

// withoutTenants leaves out each metric about queues or their work.
func withoutTenants(all prometheus.Gatherer) prometheus.Gatherer {
	names := func(label *dto.LabelPair) bool {
		return slices.Contains([]string{"namespace", "name", "cluster_queue", "local_queue", "cohort"}, label.GetName())
	}
	return prometheus.GathererFunc(func() ([]*dto.MetricFamily, error) {
		families, err := all.Gather()
		return slices.DeleteFunc(families, func(f *dto.MetricFamily) bool {
			const ofCycles = "kueue_admission_attempt" // the scheduler has these, and may have no cluster to ask
			return (strings.HasPrefix(f.GetName(), "kueue_") && !strings.HasPrefix(f.GetName(), ofCycles)) ||
				slices.ContainsFunc(f.GetMetric(), func(m *dto.Metric) bool { return slices.ContainsFunc(m.GetLabel(), names) })
		}), err
	})
}
