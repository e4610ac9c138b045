// Package webhook serves Docket's admission and conversion webhooks.
//
// Every ingest replica calls Start. The server needs only the API server: no
// log, no lease and no other replica. Package install says which writes reach
// it, and package certs where its certificate comes from.
package webhook

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	apiextensionsclient "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset/typed/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/kube/certs"
	"github.com/docket-queue/docket/internal/kube/install"
)

const (
	// requestTimeout is the longest that an API server waits for a webhook.
	requestTimeout = 30 * time.Second
	// idleTimeout exceeds the API server's 90 seconds, so that it closes first
	// and never sends a request down a connection that we are closing.
	idleTimeout = 2 * time.Minute
	// shutdownTimeout fits within a pod's default grace period.
	shutdownTimeout = 10 * time.Second
)

// Options configures Start. REST and Config are required.
type Options struct {
	REST   *rest.Config
	Config *config.Configuration
	// Addr is the address to listen on. If empty, Config.Webhook gives it.
	Addr string
	// URL is how the API server reaches this server. If empty, it is
	// https://Addr when Addr names a host, and else port 443 of the Service in
	// Config.InternalCertManagement.
	URL string
	// Names outrank those in Config.
	Names Names
	// Install creates or updates the CRDs and webhook configurations first, and
	// repairs them from then on.
	Install bool
	// MayInstall, if set, is asked before the installation begins and before each
	// write to what is installed, from several goroutines at once. While it returns
	// an error, Start waits, nothing is repaired, and NotReady is told that error.
	MayInstall func(context.Context) error
	// NotReady, if set, is told why the installation is not as it should be, and "" once it is.
	NotReady func(why string)
	// Unprepared, if set, says why Docket could not take over from Kueue now, or returns "".
	Unprepared func() string
	// Routing, if set, is used if the API server calls a Service.
	Routing Routing
	// Format1, if set, reports whether the log is at format level 1.
	Format1 func() bool
	// API, if set, is served too, and registered with the API server.
	API     *API
	Limit   Limit
	Logger  *slog.Logger
	Metrics prometheus.Registerer
}

// Server is a running webhook server.
type Server struct {
	addr   net.Addr
	keeper *maintainer
	tasks  sync.WaitGroup
	err    error
}

// Start returns once the API server is seen to call the webhooks, so that
// queues and Jobs can be created. During a switch from Kueue it returns once it
// listens, and installs the rest when its turn comes. The server runs until ctx ends.
func Start(ctx context.Context, opts Options) (*Server, error) {
	if err := cmp.Or(opts.Names.check(opts), opts.Limit.check()); err != nil {
		return nil, err
	}
	opts.Logger = cmp.Or(opts.Logger, slog.Default())
	if opts.NotReady == nil {
		opts.NotReady = func(string) {}
	}
	opts.Addr = cmp.Or(opts.Addr, net.JoinHostPort(opts.Config.Webhook.Host, strconv.Itoa(opts.Config.Webhook.Port)))
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", opts.Addr)
	if err != nil {
		return nil, fmt.Errorf("the webhooks cannot listen: %w; free that address or choose another with --webhook-addr", err)
	}
	s := &Server{addr: listener.Addr()}
	ctx, cancel := context.WithCancel(ctx)
	if err := s.start(ctx, cancel, listener, opts); err != nil {
		cancel()
		_ = listener.Close() // already closed if serving had begun
		s.tasks.Wait()
		return nil, err
	}
	return s, nil
}

// Addr returns the address that the server listens on.
func (s *Server) Addr() net.Addr { return s.addr }

// Certificate returns the one that it serves now.
func (s *Server) Certificate() *tls.Certificate { return s.keeper.serving.Load() }

// Wait returns once ctx has ended and the requests in flight are answered, or
// the listener has failed.
func (s *Server) Wait() error {
	s.tasks.Wait()
	return s.err
}

func (s *Server) start(ctx context.Context, cancel context.CancelFunc, listener net.Listener, opts Options) error {
	endpoint, err := endpointOf(opts, s.addr)
	if err != nil {
		return err
	}
	c, err := newClients(opts.REST)
	if err != nil {
		return err
	}
	routed := endpoint.IsService() && opts.Routing != nil
	if routed {
		opts.Routing.Routed(ctx, prober{client: c.dynamic}.unreachable)
	}
	installer := &install.Installer{
		Core: c.core, CRDs: c.crds, Objects: c.dynamic, Config: opts.Config, Endpoint: endpoint, Logger: opts.Logger,
		Owns: opts.Install, MayInstall: opts.MayInstall, APIServices: opts.API.services(opts.Config),
	}
	persist := func(step func(context.Context) error) error { return installer.Persist(ctx, step, opts.NotReady) }
	cluster := newLookups(c.metadata, c.core, c.dynamic)
	if err := cluster.configure(opts); err != nil {
		return err
	}
	k := newMaintainer(installer, c, cluster, opts)
	s.keeper = k
	limiter, err := newLimiter(opts)
	if err != nil {
		return err
	}
	routes, err := newHandlers(opts, cluster, limiter)
	if err != nil {
		return err
	}

	prepare, publish := installer.Check, k.publish
	if opts.Install {
		prepare, publish = installer.Prepare, k.install
	}
	if err := persist(prepare); err != nil {
		return err
	}
	var material certs.Material
	if err := persist(func(ctx context.Context) (err error) {
		material, err = k.source.Refresh(ctx, time.Now())
		return err
	}); err != nil {
		return err
	}
	k.serving.Store(&material.Serving)
	k.watchSecret(c)
	_ = k.register(ctx, material) // it does nothing before it has begun
	s.tasks.Go(func() {
		defer cancel()
		s.err = serve(ctx, httpServer(routes, k, opts), listener)
	})
	if err := persist(func(ctx context.Context) error { return publish(ctx, material.CABundle) }); err != nil {
		return err
	}
	opts.NotReady("")
	if routed {
		opts.Routing.Installed()
	}
	k.crdBundle = material.CABundle
	changed, standsBy := installer.Wrote(), k.stage != ""
	s.tasks.Go(func() {
		k.run(ctx)
		if k.registrar != nil {
			k.registrar.end(ctx)
		}
	})
	s.tasks.Go(func() { limiter.run(ctx) })
	if standsBy {
		return nil
	}
	if err := (prober{c.dynamic, endpoint, opts.Logger}).await(ctx, changed); err != nil {
		return err
	}
	if k.registrar != nil {
		k.registrar.begin(ctx)
	}
	opts.Logger.Info("serving webhooks", "address", s.addr.String(), "endpoint", endpoint.String())
	return nil
}

func endpointOf(opts Options, bound net.Addr) (install.Endpoint, error) {
	if opts.URL != "" {
		return install.AtURL(opts.URL)
	}
	// Both parse, or listening would have failed.
	host, _, _ := net.SplitHostPort(opts.Addr)
	_, port, _ := net.SplitHostPort(bound.String())
	if opts.Names.service != "" || host == "" || net.ParseIP(host).IsUnspecified() {
		return install.AtService(
			opts.Config.Namespace,
			cmp.Or(opts.Names.service, opts.Config.InternalCertManagement.WebhookServiceName),
		), nil
	}
	return install.AtURL("https://" + net.JoinHostPort(host, port))
}

type clients struct {
	core     kubernetes.Interface
	crds     apiextensionsclient.CustomResourceDefinitionInterface
	dynamic  dynamic.Interface
	metadata metadata.Interface
}

func newClients(base *rest.Config) (clients, error) {
	cfg := rest.CopyConfig(base)
	// A user's write waits on each lookup, and the API server has already
	// limited the rate of those writes.
	cfg.QPS, cfg.RateLimiter = -1, nil
	cfg.WarningHandler, cfg.WarningHandlerWithContext = rest.NoWarnings{}, nil // the probe uses v1beta1 on purpose
	cfg.ContentType, cfg.AcceptContentTypes = runtime.ContentTypeProtobuf, ""
	core, coreErr := kubernetes.NewForConfig(cfg)
	extensions, extensionsErr := apiextensionsclient.NewForConfig(cfg)
	dyn, dynamicErr := dynamic.NewForConfig(cfg)
	meta, metadataErr := metadata.NewForConfig(cfg)
	if err := cmp.Or(coreErr, extensionsErr, dynamicErr, metadataErr); err != nil {
		return clients{}, fmt.Errorf("cannot make a Kubernetes client: %w", err)
	}
	return clients{core, extensions.CustomResourceDefinitions(), dyn, meta}, nil
}

// certSource is a certs.Secret or a certs.Folder.
type certSource interface {
	Refresh(ctx context.Context, now time.Time) (certs.Material, error)
}

func httpServer(routes http.Handler, k *maintainer, opts Options) *http.Server {
	limits := opts.Config.TLSOptions()
	server := &http.Server{
		Handler:      routes,
		ReadTimeout:  requestTimeout,
		WriteTimeout: requestTimeout,
		IdleTimeout:  idleTimeout,
		// Port checks and API servers with a stale CA fail handshakes noisily.
		ErrorLog: slog.NewLogLogger(opts.Logger.Handler(), slog.LevelDebug),
		TLSConfig: &tls.Config{
			MinVersion:       limits.MinVersion,
			CipherSuites:     limits.CipherSuites,
			CurvePreferences: limits.CurvePreferences,
			GetCertificate:   func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return k.serving.Load(), nil },
		},
		Protocols: new(http.Protocols),
	}
	if opts.API != nil {
		server.TLSConfig.ClientAuth = tls.RequestClientCert
	}
	// Not HTTP/2, which costs more for each call, and refuses some choices of cipher suites.
	server.Protocols.SetHTTP1(true)
	return server
}

func serve(ctx context.Context, server *http.Server, listener net.Listener) error {
	failed := make(chan error, 1)
	go func() { failed <- server.ServeTLS(listener, "", "") }()
	select {
	case err := <-failed:
		return fmt.Errorf("the webhook server stopped: %w", err)
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	err := server.Shutdown(grace)
	<-failed //nolint:errcheck // it only says that the server was closed
	if errors.Is(err, context.DeadlineExceeded) {
		return server.Close()
	}
	return nil
}
