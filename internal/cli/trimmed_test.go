package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logtest"
)

func TestTrimmedLogIsReadFromItsSnapshot(t *testing.T) {
	dir, file := t.TempDir(), filepath.Join(t.TempDir(), "trimmed.docket")
	log, server := logtest.Embedded(t, dir)
	log.Story()
	f := fold.New()
	for _, record := range log.Records[:6] { // all but the end of the Job "first"
		check(t, f.Take(record))
	}
	snapshot, err := f.Snapshot()
	check(t, err)
	check(t, log.PutSnapshot(t.Context(), snapshot.Position, snapshot.Data))
	check(t, log.Trim(t.Context(), 0, 0))
	check(t, server.Close())

	succeeds(t, "log", "export", "--data-dir", dir, "-o", file)
	for _, source := range []string{"--data-dir=" + dir, "--log=" + file} {
		got := docket(t, "replay", source)
		wantText(t, got.stderr, "starting from its snapshot of record 6")
		wantText(t, got.stdout, "finish lab/first", "admit lab/third")
		if strings.Contains(got.stdout, "lab/second") {
			t.Errorf("replay tells of decisions that were trimmed:\n%s", got.stdout)
		}
		wantText(t, succeeds(t, "verify", source), "Verified 1 cycle with")
	}
}
