package service

import (
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/client-go/util/cert"
)

var quiet = slog.New(slog.DiscardHandler)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func noCluster(t *testing.T) {
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "absent"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
}

// The reviews themselves are tested on a real API server, in test/monitoring.
func TestOnlyHealthAndOwnMetricsAreOpen(t *testing.T) {
	noCluster(t)
	process := NewProcess(quiet)
	for name, label := range map[string]string{"kueue_any": "result", "docket_idle": "cluster_queue", "docket_other": "namespace"} {
		process.Metrics.MustRegister(prometheus.NewGauge(prometheus.GaugeOpts{Name: name, ConstLabels: prometheus.Labels{label: "secret"}}))
	}
	routes, err := process.Handler(new(Endpoints).Cluster())
	must(t, err)
	const afar = "192.0.2.7:1"
	for _, c := range []struct {
		peer, url, header string
		want              int
	}{
		{"127.0.0.1:1", "/metrics", "", 200},
		{"[::1]:1", "/metrics", "", 200},
		{"[::ffff:127.0.0.1]:1", "/metrics", "", 200},
		{"127.0.0.1:1", "https://docket/metrics", "", 401},
		{afar, "/healthz", "", 200},
		{afar, "/readyz", "", 200},
		{afar, "/metrics", "", 401},
		{afar, "/other", "", 404},
		{afar, "/healthz/metrics", "", 404},
		{"@", "/metrics", "", 401},
		{afar, "/metrics", "X-Forwarded-For: 127.0.0.1", 401},
		{"127.0.0.1:1", "/metrics", "Authorization: Bearer token", 503},
		{afar, "/metrics", "Authorization: Bearer token", 503}, // there is no cluster to ask
	} {
		request, response := httptest.NewRequest(http.MethodGet, c.url, nil), httptest.NewRecorder()
		request.RemoteAddr = c.peer
		if name, value, ok := strings.Cut(c.header, ": "); ok {
			request.Header.Set(name, value)
		}
		routes.ServeHTTP(response, request)
		if response.Code != c.want || strings.Contains(response.Body.String(), "secret") {
			t.Errorf("%+v: got %d: %s", c, response.Code, response.Body)
		}
	}
}

func TestBadEndpointsNameTheFlag(t *testing.T) {
	noCluster(t)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer taken.Close()
	empty := t.TempDir()
	for e, flag := range map[*Endpoints]string{
		{HTTPAddr: taken.Addr().String()}:                           "--http-addr",
		{HTTPAddr: off, MetricsAddr: taken.Addr().String()}:         "--metrics-addr",
		{HTTPAddr: off, CertDir: empty}:                             "--metrics-addr",
		{HTTPAddr: off, MetricsAddr: "127.0.0.1:0", CertDir: empty}: "--metrics-cert-dir",
		{HTTPAddr: off, Kubeconfig: filepath.Join(empty, "absent")}: "--kubeconfig",
	} {
		if _, err := NewProcess(quiet).Serve(t.Context(), *e); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%+v: got %v, want an error that names %s", e, err, flag)
		}
	}
}

func TestRenewedCertificateIsServed(t *testing.T) {
	dir := t.TempDir()
	write := func(chain, key []byte) {
		must(t, os.WriteFile(filepath.Join(dir, "tls.crt"), chain, 0o600))
		must(t, os.WriteFile(filepath.Join(dir, "tls.key"), key, 0o600))
	}
	oldChain, oldKey, err := cert.GenerateSelfSignedCertKey("old", nil, nil)
	must(t, err)
	newChain, newKey, err := cert.GenerateSelfSignedCertKey("new", nil, nil)
	must(t, err)
	write(oldChain, oldKey)
	get, err := Certificate(dir, quiet)
	must(t, err)
	expect := func(host string) {
		t.Helper()
		time.Sleep(rereadAfter + time.Millisecond)
		pair, err := get(&tls.ClientHelloInfo{})
		must(t, err)
		must(t, pair.Leaf.VerifyHostname(host))
	}
	write(newChain, oldKey) // half done
	expect("old")
	write(newChain, newKey)
	expect("new")
}
