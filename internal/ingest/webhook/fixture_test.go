package webhook

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/kube/certs"
	"github.com/docket-queue/docket/internal/kube/localcluster"
)

// cluster is an API server, a user's clients, and at most one webhook server.
type cluster struct {
	clients
	root             *testing.T
	rest             *rest.Config
	config           *config.Configuration
	addr             string
	limit            Limit
	writes, warnings recorder
	shutdown         func() error
	metrics          *prometheus.Registry
	notReady         atomic.Value
	held             atomic.Bool
}

var errHeld = errors.New("another Docket holds the cluster")

func (c *cluster) mayInstall(context.Context) error {
	if c.held.Load() {
		return errHeld
	}
	return nil
}

func newCluster(t *testing.T) *cluster {
	plane, err := localcluster.Start(t.Context(), localcluster.Options{Progress: t.Output()})
	if err != nil {
		t.Fatal(err)
	}
	c := &cluster{root: t, rest: plane.Config, config: config.Default(""), addr: "127.0.0.1:0"}
	t.Cleanup(func() {
		c.stop(t)
		if err := plane.Stop(); err != nil {
			t.Error(err)
		}
	})
	if c.clients, err = newClients(plane.Config); err != nil {
		t.Fatal(err)
	}
	user := rest.CopyConfig(plane.Config)
	user.WarningHandler = &c.warnings
	c.dynamic = dynamic.NewForConfigOrDie(user)
	return c
}

func (c *cluster) options(withInstall bool) Options {
	cfg := rest.CopyConfig(c.rest)
	cfg.Wrap(func(next http.RoundTripper) http.RoundTripper { return writeRecorder{next, &c.writes} })
	return Options{
		REST:       cfg,
		Config:     c.config,
		Addr:       c.addr,
		Install:    withInstall,
		Limit:      c.limit,
		Logger:     slog.New(slog.NewTextHandler(c.root.Output(), nil)),
		MayInstall: c.mayInstall,
		NotReady:   func(why string) { c.notReady.Store(why) },
	}
}

func (c *cluster) start(t *testing.T, withInstall bool) {
	t.Helper()
	ctx, cancel := context.WithCancel(c.root.Context())
	opts := c.options(withInstall)
	c.metrics = prometheus.NewRegistry()
	opts.Metrics = c.metrics
	server, err := Start(ctx, opts)
	if err != nil {
		cancel()
		t.Fatal(err)
	}
	c.shutdown = func() error { cancel(); return server.Wait() }
}

func (c *cluster) stop(t *testing.T) {
	if c.shutdown != nil {
		if err := c.shutdown(); err != nil {
			t.Error(err)
		}
	}
	c.shutdown = nil
}

// toJSON reads YAML in which @ stands for "kueue.x-k8s.io/".
func toJSON(text string) []byte {
	data, err := yaml.YAMLToJSON([]byte(strings.NewReplacer("@", api.Prefix, "\t", " ").Replace(text)))
	if err != nil {
		panic(fmt.Sprintf("%v in %s", err, text))
	}
	return data
}

func (c *cluster) create(format string, args ...any) (*unstructured.Unstructured, error) {
	obj := &unstructured.Unstructured{}
	if err := obj.UnmarshalJSON(toJSON(fmt.Sprintf(format, args...))); err != nil {
		return nil, err
	}
	if obj.GetAPIVersion() == "" {
		obj.SetAPIVersion(api.Prefix + "v1beta2")
	}
	return c.resource(obj).Create(c.root.Context(), obj, metav1.CreateOptions{})
}

func (c *cluster) patch(obj *unstructured.Unstructured, patch string, subresources ...string) (*unstructured.Unstructured, error) {
	return c.resource(
		obj,
	).Patch(
		c.root.Context(),
		obj.GetName(),
		types.MergePatchType,
		toJSON(patch),
		metav1.PatchOptions{},
		subresources...)
}

func (c *cluster) resource(obj *unstructured.Unstructured) dynamic.ResourceInterface {
	plural, _ := meta.UnsafeGuessKindToResource(obj.GroupVersionKind())
	return c.dynamic.Resource(plural).Namespace(obj.GetNamespace())
}

func (*cluster) must(t *testing.T) func(*unstructured.Unstructured, error) *unstructured.Unstructured {
	return func(obj *unstructured.Unstructured, err error) *unstructured.Unstructured {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return obj
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("want an error with %q, got %v", part, err)
		}
	}
}

func eventually(t *testing.T, what string, probe func() bool) {
	t.Helper()
	err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, 2*time.Minute, true,
		func(context.Context) (bool, error) { return probe(), nil })
	if err != nil {
		t.Fatalf("never happened: %s", what)
	}
}

func freeAddr(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().String()
}

// presents reports whether a new connection gets this certificate.
func presents(addr string, want certs.Material) bool {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(want.CABundle)
	conn, err := tls.Dial("tcp", addr, &tls.Config{RootCAs: roots})
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close() }()
	return conn.ConnectionState().PeerCertificates[0].Equal(want.Serving.Leaf)
}

type recorder struct {
	mu    sync.Mutex
	lines []string
}

func (r *recorder) add(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lines = append(r.lines, line)
}

func (r *recorder) take() (lines []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	lines, r.lines = r.lines, nil
	return lines
}

func (r *recorder) HandleWarningHeader(_ int, _, text string) { r.add(text) }

type writeRecorder struct {
	next   http.RoundTripper
	writes *recorder
}

func (w writeRecorder) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") {
		w.writes.add(r.Method + " " + r.URL.Path)
	}
	return w.next.RoundTrip(r)
}
