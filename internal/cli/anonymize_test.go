package cli_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/logtest"
)

func TestAnonymizedExport(t *testing.T) {
	log, dir := logtest.New(t).Story(), t.TempDir()
	public := filepath.Join(dir, "public.docket")

	// A pipe can be read only once.
	cmd := command(t, "log", "export", "--log", "/dev/stdin", "--anonymize", "-o", public)
	cmd.Stdin = bytes.NewReader(logtest.File(t, log.Records))
	said, err := cmd.CombinedOutput()
	check(t, err)
	wantText(t, string(said), "still show", "Verified 4 cycles")
	wantText(t, succeeds(t, "verify", "--log", public), "Verified 4 cycles")
	told := succeeds(t, "replay", "--log", public)
	wantText(t, told, logtest.GPU, "admit")
	for _, word := range []string{logtest.Namespace + "/", logtest.ClusterQueue, logtest.Flavor, "first", "giant"} {
		if strings.Contains(told, word) {
			t.Errorf("%q survives in:\n%s", word, told)
		}
	}

	altered, refused := filepath.Join(dir, "altered.docket"), t.TempDir()
	check(t, os.WriteFile(altered, logtest.File(t, log.Altered(func(c *events.Cycle) { c.Decisions = nil })), 0o600))
	got := docket(t, "log", "export", "--log", altered, "--anonymize", "-o", filepath.Join(refused, "public.docket"))
	wantText(t, got.stderr, "wrote nothing")
	if got.code != 1 || len(contents(t, refused)) > 0 {
		t.Errorf("it exited with %d, and left %v", got.code, contents(t, refused))
	}
}
