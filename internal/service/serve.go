package service

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/soheilhy/cmux"
	"github.com/spf13/cobra"

	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/kube/kubeconfig"
)

// off is the address that serves nothing.
const off = "0"

// maxScrapes bounds the memory and the time that scrapes take at once. Any more
// get a 503.
const maxScrapes = 4

// Endpoints says where a process serves its health and metrics.
type Endpoints struct {
	HTTPAddr    string
	MetricsAddr string // HTTPS; none if empty
	CertDir     string
	PprofAddr   string // none if empty
	// Kubeconfig and Context name the cluster, which also reviews the callers' tokens.
	Kubeconfig, Context string

	tls            config.TLSOptions
	health         config.Health
	visibilityAddr string // none if empty
}

// Register adds the flags to a command. With no httpAddr, the defaults come
// from Configure.
func (e *Endpoints) Register(cmd *cobra.Command, httpAddr string) {
	profiles := "none"
	plain, secure := "address for /healthz, /readyz and /metrics over HTTP", "address for /metrics over HTTPS, always with credentials"
	if httpAddr == "" {
		plain += " (default: from the configuration, else :8081)"
		secure += " (default: from the configuration, else none)"
		profiles = "from the configuration, else none"
	}
	cmd.Flags().StringVar(&e.HTTPAddr, "http-addr", httpAddr, plain)
	cmd.Flags().StringVar(&e.MetricsAddr, "metrics-addr", "", secure)
	cmd.Flags().StringVar(
		&e.CertDir,
		"metrics-cert-dir",
		"",
		"directory with tls.crt and tls.key for --metrics-addr (default: a self-signed certificate)",
	)
	cmd.Flags().StringVar(&e.PprofAddr, "pprof-addr", "", "loopback address for Go's profiles at /debug/pprof/ (default: "+profiles+")")
	ClusterFlags(cmd, &e.Kubeconfig, &e.Context)
}

// Cluster returns the cluster that the flags name.
func (e *Endpoints) Cluster() kubeconfig.Choice {
	return kubeconfig.Choice{File: e.Kubeconfig, Context: e.Context}
}

// Configure takes from a configuration what no flag has set.
func (e *Endpoints) Configure(c *config.Configuration) {
	e.HTTPAddr = cmp.Or(e.HTTPAddr, c.Health.HealthProbeBindAddress)
	e.MetricsAddr = cmp.Or(e.MetricsAddr, c.MetricsAddress())
	pprofAddr, _ := c.PprofAddress()
	e.PprofAddr = cmp.Or(e.PprofAddr, pprofAddr)
	e.tls, e.health, e.visibilityAddr = c.TLSOptions(), c.Health, c.VisibilityAddress()
}

// Serve serves /healthz, /readyz and /metrics until stop is called.
func (p *Process) Serve(ctx context.Context, e Endpoints) (stop func(), err error) {
	handler, err := p.Handler(e.Cluster())
	if err != nil {
		return nil, err
	}
	tunnels := newTunnels()
	server := &http.Server{
		Handler: tunnels.before(p.withNamedChecks(e.health, handler)), ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute,
		WriteTimeout: time.Minute, IdleTimeout: 5 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(p.Logger.Handler(), slog.LevelDebug), // anyone can fail a handshake
	}
	stopProfiles, err := serveProfiles(ctx, e.PprofAddr)
	if err != nil {
		return nil, err
	}
	end := func() {
		stopProfiles()
		_ = server.Close()
	}
	defer func() {
		if err != nil {
			end()
		}
	}()
	if cmp.Or(e.MetricsAddr, off) != off {
		listener, err := e.listenTLS(ctx, p.Logger)
		if err != nil {
			return nil, err
		}
		go func() { _ = server.Serve(listener) }() // it fails only by being closed
	} else if e.CertDir != "" {
		return nil, fmt.Errorf("--metrics-cert-dir has no use without HTTPS; set --metrics-addr too")
	}
	if e.visibilityAddr != "" {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", e.visibilityAddr)
		if err != nil {
			return nil, fmt.Errorf("cannot serve the visibility API: %w; free that address or change visibilityServer", err)
		}
		go func() { _ = server.Serve(tls.NewListener(listener, e.tlsConfig(p.certificate))) }()
	}
	if e.HTTPAddr != off {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", e.HTTPAddr)
		if err != nil {
			return nil, fmt.Errorf("cannot serve health and metrics: %w; free that address or choose another with --http-addr", err)
		}
		both := cmux.New(listener)
		both.SetReadTimeout(server.ReadHeaderTimeout)
		secure, plain := tls.NewListener(both.Match(cmux.TLS()), e.tlsConfig(p.certificate)), both.Match(cmux.Any())
		go func() { _ = server.Serve(secure) }()
		go func() { _ = server.Serve(plain) }()
		go func() { _ = server.Serve(tls.NewListener(tunnels, e.tlsConfig(p.certificate))) }()
		go func() { _ = both.Serve() }()
	}
	return end, nil
}

// withNamedChecks also serves the health checks under the names that a configuration gives them.
func (p *Process) withNamedChecks(names config.Health, rest http.Handler) http.Handler {
	checks := map[string]http.Handler{names.LivenessPath(): p.health.check(hung), names.ReadinessPath(): p.health.check(blocking)}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if check := checks[r.URL.Path]; check != nil && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
			check.ServeHTTP(w, r)
		} else {
			rest.ServeHTTP(w, r)
		}
	})
}

func (p *Process) certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if apis := p.apis.Load(); apis != nil {
		return apis.certificate(), nil
	}
	return nil, errors.New("only an ingest that has started takes TLS at --http-addr")
}

// tlsConfig asks for a client certificate, which package access verifies.
func (e *Endpoints) tlsConfig(get func(*tls.ClientHelloInfo) (*tls.Certificate, error)) *tls.Config {
	return &tls.Config{
		GetCertificate: get, ClientAuth: tls.RequestClientCert, MinVersion: max(e.tls.MinVersion, tls.VersionTLS12),
		CipherSuites: e.tls.CipherSuites, CurvePreferences: e.tls.CurvePreferences,
	}
}

func (e *Endpoints) listenTLS(ctx context.Context, logger *slog.Logger) (net.Listener, error) {
	get, err := Certificate(e.CertDir, logger)
	if err != nil {
		return nil, fmt.Errorf("%w, or drop --metrics-cert-dir", err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", e.MetricsAddr)
	if err != nil {
		return nil, fmt.Errorf("cannot serve metrics over HTTPS: %w; free that address or choose another with --metrics-addr", err)
	}
	return tls.NewListener(listener, e.tlsConfig(get)), nil
}

// Handler returns the process's routes. All but the health checks and those of
// ServeAPIs are behind one guard, so a new route cannot be left open by mistake.
func (p *Process) Handler(cluster kubeconfig.Choice) (http.Handler, error) {
	reviews, err := newReviewer(cluster, p.Logger)
	if err != nil {
		return nil, err
	}
	metrics := func(from prometheus.Gatherer) http.Handler {
		return promhttp.HandlerFor(from, promhttp.HandlerOpts{
			MaxRequestsInFlight: maxScrapes,
			// One bad series must not hide the rest.
			ErrorHandling: promhttp.ContinueOnError, ErrorLog: slog.NewLogLogger(p.Logger.Handler(), slog.LevelWarn),
		})
	}
	rest := &guard{routes: http.NewServeMux(), local: http.NewServeMux(), reviews: reviews}
	rest.routes.Handle("GET /metrics", metrics(p.Metrics))
	rest.local.Handle("GET /metrics", metrics(withoutTenants(p.Metrics)))
	mux := http.NewServeMux()
	mux.Handle("/", rest)
	mux.HandleFunc("/apis/", func(w http.ResponseWriter, r *http.Request) {
		if apis := p.apis.Load(); apis != nil {
			apis.ServeHTTP(w, r)
		} else {
			http.Error(w, "only an ingest that has started answers questions", http.StatusServiceUnavailable)
		}
	})
	mux.HandleFunc("GET /healthz", p.health.check(hung))
	mux.HandleFunc("GET /readyz", p.health.check(blocking))
	return mux, nil
}
