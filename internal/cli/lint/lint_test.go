package lint

import (
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/cli/manifests"
	"github.com/docket-queue/docket/internal/query/whatif"
)

// The command `base` keeps its input, and `check` prints the findings for its own.
func TestFindings(t *testing.T) {
	now := events.TimeOf(time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC))
	shorthand := strings.NewReplacer(
		"KUEUE", "apiVersion: kueue.x-k8s.io/v1beta2", "DOCKET", "apiVersion: docket-queue.github.io/v1alpha1", "GPU", "nvidia.com/gpu",
		"POD", "restartPolicy: Never, containers: [{name: m, image: i, resources: {requests: {cpu: 2}}}]")
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		var base *manifests.Set
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			text := shorthand.Replace(d.Input)
			set, err := manifests.Read([]string{"-"}, strings.NewReader(text), "")
			if err != nil {
				t.Fatal(err)
			}
			if d.Cmd == "base" {
				base = set
				return ""
			}
			sim, err := whatif.Simulate(t.Context(), set.ConfigOrDefault(), set.Objects, now, func(int, int) {})
			if err != nil {
				t.Fatal(err)
			}
			found := Findings{Problems: Problems(set, sim.Jobs, now)}
			if base != nil {
				found.Changes = Changes(base, set, now)
			}
			var out strings.Builder
			if err := found.Write(&out); err != nil {
				t.Fatal(err)
			}
			return strings.TrimPrefix(strings.ReplaceAll(out.String(), "\n\n", "\n"), "\n")
		})
	})
}
