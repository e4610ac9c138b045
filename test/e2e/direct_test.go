package e2e

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/test/e2e/story"
)

func TestDocketsOwnAddressNeedsAnIdentity(t *testing.T) {
	s := story.Shared(t)
	s.Queue("q", 1)
	s.Submit("train", "q", 1)
	s.Runs("train")
	ingest, own := s.Docket.Ingest, "http://"+s.Docket.Ingest.HTTP

	for _, topic := range query.Topics() {
		_, err := ingest.Get(query.Path + string(topic))
		s.Must(story.Want(err != nil && strings.Contains(err.Error(), "401"), "the topic %s without credentials gave %v", topic, err))
	}
	token := s.AdminToken()
	s.Eventually("a scraper with a token sees the queue", func() error {
		page, err := s.Docket.Actuator.GetAs(token, "/metrics")
		return cmp.Or(err, story.Contains(page, s.Global("q")))
	})
	page, err := s.Docket.Actuator.Get("/metrics")
	s.Must(
		cmp.Or(
			err,
			story.Contains(page, "docket_leader"),
			story.Want(!strings.Contains(page, s.Global("q")), "a scraper with no token sees the queue"),
		),
	)

	issued, err := json.Marshal(
		map[string]any{
			"apiVersion": "client.authentication.k8s.io/v1",
			"kind":       "ExecCredential",
			"status":     map[string]string{"token": token},
		},
	)
	file := filepath.Join(t.TempDir(), "credential")
	s.Must(cmp.Or(err, os.WriteFile(file, issued, 0o600)))
	withToken := s.KubeconfigOf(&clientcmdapi.AuthInfo{Token: token})
	withPlugin := s.KubeconfigOf(&clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
		APIVersion:      "client.authentication.k8s.io/v1",
		Command:         "/bin/cat",
		Args:            []string{file},
		InteractiveMode: clientcmdapi.NeverExecInteractiveMode,
	}})
	explains := func(server string, code int, says string, flags ...string) {
		s.Helper()
		r := story.Run(t, "docket", append([]string{"explain", "job/train", "-n", s.Namespace, "--server", server}, flags...)...)
		s.Must(cmp.Or(story.Contains(r.Stdout+r.Stderr, says), story.Equal("the exit code", r.Code, code)))
	}
	for _, kubeconfig := range []string{s.Kubeconfig(), withToken, withPlugin} { // the first has a client certificate
		explains(own, 0, "train", "--kubeconfig", kubeconfig)
	}
	explains(own, 0, "train", "--token", token)
	explains(own, 0, "train", "--kubeconfig", s.Kubeconfig(), "--as", tenant(s))
	explains(own, 1, "may not read Workloads", "--kubeconfig", s.Kubeconfig(), "--as", s.Global("stranger"))
	explains(own, 1, "does not accept the token", "--token", "stale")
	explains(own, 1, "there is no kubeconfig")

	// A server that only looks like Docket gets no credentials.
	var leaked atomic.Bool
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			leaked.Store(true)
		}
		w.Header().Set("Docket-Refusal", "true")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer mock.Close()
	explains(mock.URL, 1, "has not shown over TLS", "--kubeconfig", withToken)
	s.Must(story.Want(!leaked.Load(), "the token went to a server that is not Docket"))
}
