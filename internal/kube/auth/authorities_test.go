package auth

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"
	"testing"

	certutil "k8s.io/client-go/util/cert"

	"github.com/docket-queue/docket/internal/kube/certs"
)

// The reviews are tested on a real API server, in package gateway and in test/monitoring.
func TestTheFrontProxyIsAsTheClusterSays(t *testing.T) {
	authority, cert, _, err := certs.FrontProxy()
	if err != nil {
		t.Fatal(err)
	}
	chain, err := certutil.ParseCertsPEM(cert)
	if err != nil {
		t.Fatal(err)
	}
	const ann = "&{ann 1 [a b c system:authenticated] map[example.com/scope:[read]]}"
	for _, c := range []struct{ key, value, want string }{
		{"requestheader-allowed-names", "", ann},
		{"requestheader-allowed-names", `["other", "front-proxy-client"]`, ann},
		{"requestheader-allowed-names", `["other"]`, "nobody"},
		{"requestheader-allowed-names", "front-proxy-client", "is no JSON list"},
		{"requestheader-username-headers", `["A"]`, "nobody"},
		{"requestheader-client-ca-file", "", "no front-proxy authority"},
	} {
		data := map[string]string{
			"requestheader-client-ca-file": string(
				authority,
			),
			"requestheader-username-headers":     `["A", "B"]`,
			"requestheader-uid-headers":          `["U"]`,
			"requestheader-group-headers":        `["G", "H"]`,
			"requestheader-extra-headers-prefix": `["X-"]`,
		}
		data[c.key] = c.value
		trusted := parse(data)
		got := trusted.obstacle
		if trusted.proxy != nil {
			got = "nobody"
			response, known, _ := trusted.proxy.AuthenticateRequest(&http.Request{
				TLS:    &tls.ConnectionState{PeerCertificates: chain},
				Header: http.Header{"B": {"ann"}, "U": {"1"}, "G": {"a", "b"}, "H": {"c"}, "X-Example.com%2fscope": {"read"}},
			})
			if known {
				got = fmt.Sprint(response.User)
			}
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("with %s %q: got %q, want %q", c.key, c.value, got, c.want)
		}
	}
}
