package story

import (
	"bufio"
	"strings"

	"k8s.io/client-go/rest"

	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/httpapi"
)

// Dashboard runs "docket ui" until the story ends, and returns what its page would ask.
func (s *Story) Dashboard(args ...string) query.Answerer {
	s.Helper()
	var stderr strings.Builder
	cmd := command(s.Context(), "docket", append([]string{"ui", "--no-browser"}, args...)...)
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	s.Must(err)
	s.Must(cmd.Start())
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		s.Fatalf("docket ui ended with %v: %s", cmd.Wait(), &stderr)
	}
	s.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	client, err := httpapi.NewClient(&rest.Config{Host: strings.TrimSpace(address)})
	s.Must(err)
	return client
}
