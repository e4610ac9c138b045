package actuator

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/kube"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/plan/writequeue"
)

func TestAWriteIsSentOnlyOnceTheAPIServerConfirmsIt(t *testing.T) {
	due := time.Date(2020, 3, 1, 9, 0, 0, 0, time.UTC) // long past by this machine's clock
	for name, c := range map[string]struct {
		date  time.Time
		code  int
		taint string
		want  string
	}{
		"confirmed":         {due, http.StatusOK, corev1.TaintNodeUnreachable, ""},
		"too early":         {due.Add(-time.Second), http.StatusOK, corev1.TaintNodeUnreachable, "too early"},
		"no date":           {time.Time{}, http.StatusOK, corev1.TaintNodeUnreachable, "no Date header"},
		"the node is back":  {due, http.StatusOK, corev1.TaintNodeNotReady, "no longer"},
		"the node is gone":  {due, http.StatusNotFound, "", "no longer"},
		"no right to nodes": {due, http.StatusForbidden, "", "nodes dead"},
	} {
		t.Run(name, func(t *testing.T) {
			var sent atomic.Bool
			client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				w.Header()["Date"] = nil
				if !c.date.IsZero() {
					w.Header().Set("Date", c.date.Format(http.TimeFormat))
				}
				switch {
				case r.Method == http.MethodDelete:
					sent.Store(true)
				case r.URL.Path != "/api/v1/nodes/dead":
				case c.code == http.StatusOK:
					_, _ = fmt.Fprintf(w, `{"apiVersion": "v1", "kind": "Node", "spec": {"taints": [{"key": %q}]}}`, c.taint)
				default:
					w.WriteHeader(c.code)
				}
			})
			node := apiwrite.Ref{Kind: apiwrite.KindUnreachableNode, Name: "dead"}
			isDue := func(now events.Time) bool { return now >= events.TimeOf(due) }
			outcome := send(t.Context(), client, unlimited, events.Allowed{}, &writequeue.Request{Write: &apiwrite.Write{
				Verb: apiwrite.Delete, Target: apiwrite.Ref{Kind: apiwrite.KindTerminatingPod, Namespace: "lab", Name: "train"},
				Confirm: &apiwrite.Confirmation{Due: isDue, Object: node, Holds: apiwrite.IsUnreachableNode},
			}})
			if sent.Load() != (c.want == "") || !strings.Contains(outcome.Err, c.want) {
				t.Errorf("sent: %t, with the outcome %+v", sent.Load(), outcome)
			}
		})
	}
}

func clientOf(t *testing.T, serve http.HandlerFunc) *kube.Client {
	t.Helper()
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	const text = "{clusters: [{name: c, cluster: {server: %q}}], contexts: [{name: c, context: {cluster: c}}], current-context: c}"
	if err := os.WriteFile(path, fmt.Appendf([]byte("---\n"), text, server.URL), 0o600); err != nil {
		t.Fatal(err)
	}
	client, err := kube.Connect(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	return client
}
