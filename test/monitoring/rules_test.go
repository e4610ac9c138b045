package monitoring

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/docket-queue/docket/internal/metrics"
)

const (
	alertsFile    = "../../deploy/monitoring/alerts.yaml"
	dashboardFile = "../../deploy/monitoring/dashboard.json"
	unitTestsFile = "testdata/alerts.yaml"
)

type rule struct {
	Alert  string `json:"alert,omitempty"`
	Record string `json:"record,omitempty"`
	Expr   string `json:"expr"`
}

type group struct {
	Name  string `json:"name"`
	Rules []rule `json:"rules"`
}

type ruleFile struct {
	Groups []group `json:"groups"`
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func alerts(t *testing.T) (all []rule) {
	t.Helper()
	var file ruleFile
	must(t, yaml.Unmarshal(read(t, alertsFile), &file))
	for _, g := range file.Groups {
		all = append(all, g.Rules...)
	}
	if len(all) == 0 {
		t.Fatal("there are no alerts")
	}
	return all
}

// panels returns the dashboard's queries, and then those of its variables.
func panels(t *testing.T) (queries []rule, variables []string) {
	t.Helper()
	var dashboard struct {
		Panels     []struct{ Targets []rule }
		Templating struct{ List []struct{ Query string } }
	}
	must(t, yaml.Unmarshal(read(t, dashboardFile), &dashboard))
	for _, p := range dashboard.Panels {
		for _, target := range p.Targets {
			queries = append(queries, rule{Record: "panel", Expr: strings.ReplaceAll(target.Expr, "$__rate_interval", "5m")})
		}
	}
	for _, v := range dashboard.Templating.List {
		variables = append(variables, v.Query)
	}
	if len(queries) == 0 {
		t.Fatal("the dashboard has no queries")
	}
	return queries, variables
}

func promtool(t *testing.T, args ...string) {
	t.Helper()
	path, err := exec.LookPath(filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "promtool"))
	if err != nil {
		if path, err = exec.LookPath("promtool"); err != nil {
			t.Skip("needs promtool on PATH or in KUBEBUILDER_ASSETS; it is in Prometheus' releases, and in Debian's package prometheus")
		}
	}
	if out, err := exec.CommandContext(t.Context(), path, args...).CombinedOutput(); err != nil {
		t.Fatalf("promtool %q: %v\n%s", args, err, out)
	}
}

func TestAlertRules(t *testing.T) {
	read(t, alertsFile) // so that go test's cache knows of both
	read(t, unitTestsFile)
	promtool(t, "check", "rules", alertsFile)
	promtool(t, "test", "rules", unitTestsFile)
}

func TestDashboardQueriesParse(t *testing.T) {
	queries, _ := panels(t)
	data, err := yaml.Marshal(ruleFile{[]group{{"dashboard", queries}}})
	must(t, err)
	path := filepath.Join(t.TempDir(), "rules.yaml")
	must(t, os.WriteFile(path, data, 0o600))
	promtool(t, "check", "rules", path)
}

func TestAllIsTestedAndDocumented(t *testing.T) {
	page, unitTests := string(read(t, "../../docs/reference/metrics.md")), string(read(t, unitTestsFile))
	runbook := string(read(t, "../../docs/guides/alerts.md"))
	for _, r := range alerts(t) {
		if !strings.Contains(runbook, "| `"+r.Alert+"` |") || !strings.Contains(unitTests, "alertname: "+r.Alert+"\n") {
			t.Errorf("%s needs a row in docs/guides/alerts.md and a case in %s", r.Alert, unitTestsFile)
		}
	}
	for _, f := range metrics.Families {
		name := strings.TrimPrefix(f.Name, "kueue_")
		twin, local := strings.CutPrefix(name, "local_queue_")
		twinned := local && (strings.Contains(page, "`"+twin+"`†") || strings.Contains(page, "`cluster_queue_"+twin+"`†"))
		if !twinned && !strings.Contains(page, "`"+name+"`") {
			t.Errorf("docs/reference/metrics.md lacks %s", f.Name)
		}
	}
}
