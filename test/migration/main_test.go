// Package migration tests the move from Kueue and back, with the real programs
// on a real control plane. Kueue itself is played by the tests.
package migration

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/docket-queue/docket/test/e2e/story"
)

func TestMain(m *testing.M) { os.Exit(story.Main(m)) }

const withPods = "integrations: {frameworks: [batch/job, pod, statefulset]}\n"

// docket runs a command on the story's cluster, checks its exit code and its
// words, and returns what it printed.
func docket(s *story.Story, code int, args []string, words ...string) string {
	s.Helper()
	r := story.Run(s.T, "docket", slices.Concat(args, []string{"--kubeconfig", s.Kubeconfig()})...)
	if err := story.Contains(r.Stdout+r.Stderr, words...); err != nil || r.Code != code {
		s.Fatalf("docket %q exited with %d, want %d and the words %q:\n%s%s", args, r.Code, code, words, r.Stdout, r.Stderr)
	}
	return r.Stdout
}

func uninstall(flags ...string) []string { return append([]string{"uninstall"}, flags...) }

func configFile(s *story.Story, settings string) string {
	s.Helper()
	path := filepath.Join(s.TempDir(), "config.yaml")
	s.Must(os.WriteFile(path, []byte("apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n"+settings), 0o600))
	return path
}

// startAfresh starts Docket with an empty log.
func startAfresh(s *story.Story) {
	s.Helper()
	s.Must(os.RemoveAll(s.Docket.DataDir))
	s.Must(s.Docket.Start())
}
