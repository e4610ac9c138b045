package cli_test

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/docket-queue/docket/internal/kube/certs"
)

// The sign-in itself is tested in dashboard/login, and with a cluster in test/deploy.
func TestUIServeTakesTLS(t *testing.T) {
	dir := t.TempDir()
	ca, cert, key, err := certs.APIServer("localhost", "127.0.0.1")
	check(t, err)
	const kubeconfig = `{current-context: c, contexts: [{name: c, context: {cluster: c}}],
clusters: [{name: c, cluster: {server: "https://never-asked.invalid"}}]}`
	for name, text := range map[string]string{
		"tls.crt": string(cert), "tls.key": string(key), "key": strings.Repeat("k", 32), "kubeconfig": kubeconfig,
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	cmd := command(t, "ui", "serve", "--url=https://docket.invalid", "--http-addr=127.0.0.1:0", "--tls-cert-dir="+dir,
		"--session-key-file="+dir+"/key", "--kubeconfig="+dir+"/kubeconfig")
	stderr, err := cmd.StderrPipe()
	check(t, err)
	check(t, cmd.Start())
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	address := regexp.MustCompile(`address=(\S+)`).FindStringSubmatch(line)
	if address == nil {
		t.Fatalf("it printed %q", line)
	}

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca)
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
	response, err := client.Get("https://" + address[1])
	check(t, err)
	defer response.Body.Close()
	page, err := io.ReadAll(response.Body)
	check(t, err)
	wantText(t, string(page), "Paste a Kubernetes token")
	check(t, cmd.Process.Signal(os.Interrupt))
	check(t, cmd.Wait())
}
