package dashboard_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/docket-queue/docket/internal/cli/dashboard"
	"github.com/docket-queue/docket/internal/query"
)

const token = "SECRET"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type answerFunc func(context.Context, query.Viewer, query.Request, io.Writer) error

func (f answerFunc) Answer(ctx context.Context, v query.Viewer, r query.Request, w io.Writer) error {
	return f(ctx, v, r, w)
}

func TestOnlyTheTokenLendsCredentials(t *testing.T) {
	const local, api = "127.0.0.1:8080", "/" + token + query.Path
	for _, c := range []struct {
		method, host, path string
		code               int
		asked              bool
	}{
		{"GET", local, api + "queues", http.StatusOK, true},
		{"GET", "localhost:9000", api + "queues", http.StatusOK, true}, // through ssh -L
		{"GET", local, "/" + token + "/", http.StatusOK, false},
		{"GET", local, "/" + token, http.StatusFound, false},
		{"GET", local, "/", http.StatusForbidden, false},
		{"GET", local, "/source.json", http.StatusForbidden, false},
		{"GET", local, query.Path + "queues", http.StatusForbidden, false},
		{"GET", local, "/SECRE" + query.Path + "queues", http.StatusForbidden, false},
		{"GET", local, "/SECRETS" + query.Path + "queues", http.StatusForbidden, false},
		{"GET", "rebound.invalid:8080", api + "queues", http.StatusForbidden, false},
		{"GET", local, api + "log", http.StatusForbidden, false},
		{"GET", local, api + "decisions", http.StatusForbidden, false},
		{"POST", local, api + "queues", http.StatusMethodNotAllowed, false},
	} {
		asked := false
		handler := dashboard.Handler(answerFunc(func(context.Context, query.Viewer, query.Request, io.Writer) error {
			asked = true
			return nil
		}), dashboard.Source{}, token)
		request, response := httptest.NewRequest(c.method, c.path, nil), httptest.NewRecorder()
		request.Host = c.host
		handler.ServeHTTP(response, request)
		if response.Code != c.code || asked != c.asked {
			t.Errorf("%+v: got %d, and asked is %v", c, response.Code, asked)
		}
		if !strings.HasPrefix(response.Header().Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%+v: no policy", c)
		}
	}
}

func TestOnlyLoopback(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "localhost:8080", "[::1]:8080"} {
		if got, err := dashboard.Loopback(address); err != nil || !got.Addr().IsLoopback() {
			t.Errorf("%s: got %v, %v", address, got, err)
		}
	}
	for _, address := range []string{"", ":8080", "0.0.0.0:8080", "[::]:8080", "localhost.invalid:8080", "127.0.0.1", "127.0.0.1:99999"} {
		if _, err := dashboard.Loopback(address); err == nil || !strings.Contains(err.Error(), "such as 127.0.0.1:8080") {
			t.Errorf("%q: got %v", address, err)
		}
	}
}
