package workers

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
)

// Nothing here dials: these are check states on text.
func TestRefusals(t *testing.T) {
	datadriven.RunTest(t, "testdata/refusals", func(t *testing.T, d *datadriven.TestData) string {
		p := policy{loopback: d.HasArg("loopback")}
		var out strings.Builder
		for _, line := range strings.Split(d.Input, "\n") {
			verdict := "accepted"
			if d.Cmd == "dial" {
				if err := p.checkDial(line); err != nil {
					verdict = classify(err).detail
				}
			} else if _, why := p.parse([]byte(kubeconfigWith(d.Cmd, line))); why != nil {
				verdict = why.detail
				if why.problem != "InsecureKubeConfig" {
					t.Errorf("%s gives %s", line, why.problem)
				}
			}
			cause, _, _ := strings.Cut(verdict, ";")
			fmt.Fprintf(&out, "%s => %s\n", line, cause)
		}
		return out.String()
	})
}

// kubeconfigWith replaces one part of a good kubeconfig.
func kubeconfigWith(part, text string) string {
	parts := map[string]string{part: text}
	server := fmt.Sprintf("server: %q", cmp.Or(parts["server"], "https://worker.example"))
	return cmp.Or(parts["whole"], fmt.Sprintf(`
current-context: now
contexts: [{name: now, context: {cluster: c, user: u}}]
clusters: [{name: c, cluster: {%s, %s}}, {name: other, cluster: {%s}}]
users: [{name: u, user: {%s}}, {name: other, user: {%s}}]`,
		server, parts["cluster"], cmp.Or(parts["other-cluster"], server), parts["user"], parts["other-user"]))
}

func TestOnLoopback(t *testing.T) {
	for host, want := range map[string]bool{
		"https://127.0.0.1:6443/": true, "localhost:8080": true, "https://[::1]": true,
		"https://192.0.2.1": false, "https://localhost.example": false, "": false,
	} {
		if onLoopback(host) != want {
			t.Errorf("%q: want %v", host, want)
		}
	}
}

func TestFiles(t *testing.T) {
	root := t.TempDir()
	folder := filepath.Join(root, "allowed")
	at := func(name string) string { return root + "/" + name }
	must(t, os.Mkdir(folder, 0o700))
	must(t, os.WriteFile(at("allowed/good"), []byte("text"), 0o600))
	must(t, os.WriteFile(at("allowed-not"), []byte("text"), 0o600))
	must(t, os.WriteFile(at("large"), make([]byte, maxFileSize+1), 0o600))
	must(t, os.Symlink("good", at("allowed/link")))
	must(t, os.Symlink("../allowed-not", at("allowed/out")))
	for _, c := range []struct {
		path, folder string
		want         *fault
	}{
		{at("allowed/out"), "", nil}, {at("missing"), "", errNoFile}, {folder, "", errNotRegular}, {at("large"), "", errTooLarge},
		{at("allowed/link"), folder, nil}, {at("allowed/missing"), folder, errNoFile}, {at("missing"), folder, errUnconfined},
		{at("allowed/out"), folder, errUnconfined}, {at("allowed/../allowed-not"), folder, errUnconfined}, {"good", folder, errUnconfined},
	} {
		if got := readFile(c.path, c.folder); got.why != c.want || (c.want == nil) != (string(got.text) == "text") {
			t.Errorf("%s in %q: got %v, want %v", c.path, c.folder, got.why, c.want)
		}
	}
}
