package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/docket-queue/docket/internal/cli"
	"github.com/docket-queue/docket/internal/service"
)

const tinyJobs = 12

// TestMain lets this binary stand in for docket, which saves linking another.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-") {
		service.Main(cli.Command())
		return
	}
	m.Run()
}

func tiny(t *testing.T, args ...string) options {
	t.Helper()
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("needs a control plane on Linux")
	}
	t.Parallel()
	opts, err := parse(append([]string{"-jobs=12", "-singles=2", "-quiet=150ms"}, args...), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	return opts
}

func value(t *testing.T, s sample, section, name string) float64 {
	t.Helper()
	for _, f := range s.Figures {
		if f.Section == section && f.Name == name {
			return f.Value
		}
	}
	t.Fatalf("there is no figure %q in %q, only %v", name, section, s.Figures)
	return 0
}

func checkCurves(t *testing.T, curves ...curve) {
	t.Helper()
	for i, c := range curves {
		if len(c) != tinyJobs || c[len(c)-1].Jobs != tinyJobs {
			t.Errorf("curve %d does not count %d Jobs: %v", i, tinyJobs, c)
		}
	}
}

// The scenarios share one cluster here, to keep the test short.
func TestDocketsScenarios(t *testing.T) {
	b := &bench{options: tiny(t, "-docket", os.Args[0]), dir: t.TempDir(), progress: t.Output()}
	docket, err := b.newDocket(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var s sample
	var burst, backlog flooded
	var seen *trial
	err = b.onFreshCluster(t.Context(), docket, &s, func(trial *trial, ctx context.Context) (err error) {
		seen = trial
		if err := trial.standard(ctx); err != nil {
			return err
		}
		if burst, err = trial.floodBurst(ctx, tinyJobs); err != nil {
			return err
		}
		backlog, err = trial.floodBacklog(ctx, tinyJobs)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	checkCurves(t, s.Burst, s.Backlog, burst.resumed, burst.admitted, backlog.resumed, backlog.admitted)
	if got := value(t, s, "Burst: API writes per Job", "POST workloads"); got < 1 {
		t.Errorf("counted %v Workload creates for each Job, want at least 1", got)
	}
	for _, f := range s.Figures {
		if f.Name == "POST jobs" || strings.HasSuffix(f.Name, " leases") {
			t.Errorf("counted writes that are not the manager's: %v", f)
		}
	}
	value(t, s, "Restart", "API writes with nothing to do")
	if got := value(t, s, "Memory", "peak resident"); got < 10 {
		t.Errorf("Docket's peak is %v MiB, less than its program", got)
	}
	// Three idle spells, the restart, and what was sent during the floods.
	want := 3*b.singles + 1 + len(burst.delays) + len(backlog.delays)
	if got := seen.resumed.count(bystander); got != want || len(burst.delays) == 0 || len(backlog.delays) == 0 {
		t.Errorf("%d single Jobs were resumed, want %d, with some in each flood", got, want)
	}
	if _, err := os.Stat(seen.cluster.dir); !os.IsNotExist(err) {
		t.Errorf("%s is left behind", seen.cluster.dir)
	}
}

func TestFloorFromFlagsToFiles(t *testing.T) {
	dir := t.TempDir()
	opts := tiny(t, "-scenarios=floor", "-json", filepath.Join(dir, "r.json"), "-plot", filepath.Join(dir, "r.svg"))
	var table strings.Builder
	if err := run(t.Context(), opts, &table, t.Output()); err != nil {
		t.Fatal(err)
	}
	r, err := loadResults(opts.json)
	if err != nil {
		t.Fatal(err)
	}
	s := r.Contenders[0].Runs[0]
	checkCurves(t, s.Burst, s.Backlog)
	const alone = "The API server alone"
	if got, want := value(t, s, "Burst", "all resumed"), value(t, s, alone, "Job create")+value(t, s, alone, "Job patch"); got != want {
		t.Errorf("the burst's floor is %v, not the sum of its parts, %v", got, want)
	}
	if !strings.Contains(table.String(), "Workload status apply, s") {
		t.Errorf("the table lacks a row:\n%s", &table)
	}
	if svg, err := os.ReadFile(opts.plot); err != nil || strings.Count(string(svg), "<polyline") != 2 {
		t.Errorf("want a plot with two lines, got %v:\n%s", err, svg)
	}
}
