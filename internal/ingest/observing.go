package ingest

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"k8s.io/client-go/kubernetes"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/ingest/gateway"
	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/kube/kueue"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/store"
)

// kueuesConfiguration is for an observer that was given none.
func kueuesConfiguration(ctx context.Context, cluster *kube.Client, logger *slog.Logger) (*config.Configuration, error) {
	client, err := kubernetes.NewForConfig(cluster.Config)
	if err != nil {
		return nil, err
	}
	found, err := kueue.Find(ctx, client)
	switch {
	case errors.Is(err, kueue.ErrNotFound):
		logger.Warn("observing with Kueue's default configuration; if Kueue has another, give it with --config", "cause", err)
		return config.Default(""), nil
	case err != nil:
		return nil, fmt.Errorf("%w; give Kueue's Configuration with --config", err)
	}
	logger.Info("observing with Kueue's own configuration", "deployment", found.Deployment.Namespace+"/"+found.Deployment.Name)
	return found.Config, nil
}

// showMode lets the alerts know that no actuator is missing.
func showMode(metrics prometheus.Registerer, observing bool) {
	gauge := promauto.With(metrics).NewGauge(prometheus.GaugeOpts{Name: "docket_observing", Help: "1 if Docket only observes Kueue."})
	if observing {
		gauge.Set(1)
	}
}

// serveQuestions is serveWebhooks for an observer, which registers nothing with the API server.
func (in *ingest) serveQuestions(ctx context.Context, _ Options, way *gateway.Gateway) (wait func() error, err error) {
	selfSigned, err := service.Certificate("", in.Logger)
	if err != nil {
		return nil, err
	}
	in.ServeAPIs(way.Direct(), func() *tls.Certificate {
		certificate, _ := selfSigned(nil) // it keeps the last one
		return certificate
	})
	return func() error {
		<-ctx.Done()
		return nil
	}, nil
}

// beginObserving is takeCluster for a term that leaves the cluster to Kueue. It needs no Lease and no key.
func (t *term) beginObserving(ctx context.Context, log *store.Log) error {
	opening := observe.Open(log.ID().String(), t.config, t.written, "")
	t.config = opening.Config
	t.unlisted.Store(1) // until all watches have begun
	return t.append(ctx, log, opening.Facts)
}

// awaitList keeps an observer unready until a source has listed its kind. Nothing that happens after that is missed.
func (t *term) awaitList(s *source) {
	t.unlisted.Add(1)
	listed, done := s.listed, sync.OnceFunc(t.oneListed)
	s.listed = func(items []observe.Seen, resourceVersion string) {
		listed(items, resourceVersion)
		done()
	}
}

func (t *term) oneListed() {
	if t.unlisted.Add(-1) == 0 {
		t.Obstacle(leaseObstacle, "")
	}
}

// ignores reports whether a kind is logged as having no objects. Kueue knows none of Docket's policies.
func (t *term) ignores(kind events.Kind) bool {
	return t.config.Observing && slices.Contains(events.PolicyKinds, kind)
}
