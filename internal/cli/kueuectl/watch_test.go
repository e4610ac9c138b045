package kueuectl

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/client-go/rest"
)

func TestAWatchOutlastsAGap(t *testing.T) {
	flavor := func(name, pool string, version int) string {
		return fmt.Sprintf(`{"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": "ResourceFlavor",
			"metadata": {"name": %q, "resourceVersion": "%d"}, "spec": {"nodeLabels": {"pool": %q}}}`, name, version, pool)
	}
	var items atomic.Value
	items.Store(flavor("kept", "a", 1) + "," + flavor("spot", "a", 2))
	stream := make(chan func() string)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.FormValue("watch") == "" {
			_, _ = fmt.Fprintf(w, `{"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": "ResourceFlavorList",
				"metadata": {"resourceVersion": "2"}, "items": [%s]}`, items.Load())
			return
		}
		for {
			_ = http.NewResponseController(w).Flush()
			select {
			case event := <-stream:
				_, _ = fmt.Fprintln(w, event())
			case <-r.Context().Done():
				return
			}
		}
	}))
	defer server.Close()

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	in, out := io.Pipe()
	defer func() { _ = in.Close() }()
	s := &Session{Config: func() (*rest.Config, error) { return &rest.Config{Host: server.URL}, nil }, Out: out, Notes: io.Discard}
	go func() { out.CloseWithError(s.Watch(ctx, Flavor, Filter{}, NewOutput(""), Watch{Events: true})) }()
	lines := bufio.NewScanner(in)
	prints := func(want ...string) {
		t.Helper()
		for _, line := range want {
			if !lines.Scan() || strings.TrimSuffix(lines.Text(), "<unknown>") != line {
				t.Fatalf("got %q and %v, want %q", lines.Text(), lines.Err(), line)
			}
		}
	}
	prints("EVENT   NAME   NODE LABELS   AGE", "ADDED   kept   pool=a        ", "ADDED   spot   pool=a        ")
	stream <- func() string { return `{"type": "MODIFIED", "object": ` + flavor("spot", "b", 3) + `}` }
	prints("MODIFIED   spot   pool=b        ")
	stream <- func() string {
		items.Store(flavor("kept", "a", 1) + "," + flavor("new", "c", 9))
		return `{"type": "ERROR", "object": {"apiVersion": "v1", "kind": "Status", "status": "Failure", "reason": "Expired", "code": 410}}`
	}
	var later []string // the informer may announce them one by one
	for len(later) < 2 && lines.Scan() {
		later = append(later, strings.Join(strings.Fields(lines.Text())[:2], " "))
	}
	if got := strings.Join(later, ", "); got != "DELETED spot, ADDED new" && got != "ADDED new, DELETED spot" {
		t.Errorf("after the gap, got %q", got)
	}
	cancel()
	if lines.Scan() || lines.Err() != nil {
		t.Errorf("at the end, got %q and %v", lines.Text(), lines.Err())
	}
}
