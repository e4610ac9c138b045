package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/docket-queue/docket/test/e2e/story"
)

// expectRefusal runs a program that must exit 1 with one line, which has the words.
func expectRefusal(t *testing.T, program string, args []string, words ...string) {
	t.Helper()
	r := story.Run(t, program, args...)
	if r.Code != 1 || r.Stdout != "" || strings.Count(r.Stderr, "\n") != 1 || !strings.HasPrefix(r.Stderr, program+": ") {
		t.Errorf("%s exited with %d, want 1 and one message:\n%s%s", program, r.Code, r.Stdout, r.Stderr)
	} else if err := story.Contains(r.Stderr, words...); err != nil {
		t.Error(err)
	}
}

// with returns a process's arguments for a second copy. The last of a flag wins.
func with(p *story.Process, args ...string) []string {
	return slices.Concat(p.Args, []string{"--http-addr", story.Address()}, args)
}

func writeFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func deadCluster(t *testing.T, address string) string {
	return writeFile(t, `{"apiVersion": "v1", "kind": "Config", "current-context": "c",
		"clusters": [{"name": "c", "cluster": {"server": "https://`+address+`"}}],
		"contexts": [{"name": "c", "context": {"cluster": "c"}}]}`)
}

func TestBadStartUps(t *testing.T) {
	story.Parallel(t)
	dead := story.Address()
	config := func(text string) string {
		return writeFile(t, "apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\n"+text)
	}
	own := map[string][]string{
		"docket":    {"run", "--webhook-addr", story.Address(), "--data-dir", t.TempDir()},
		"ingest":    {"--nats-url", "nats://" + dead, "--webhook-addr", story.Address()},
		"scheduler": {"--nats-url", "nats://" + dead, "--data-dir", t.TempDir()},
		"actuator":  {"--nats-url", "nats://" + dead},
	}
	refuses := func(name, programs string, args []string, words ...string) {
		for program := range strings.FieldsSeq(programs) {
			t.Run(name+"/"+program, func(t *testing.T) {
				expectRefusal(t, program, slices.Concat(own[program], []string{"--http-addr", story.Address()}, args), words...)
			})
		}
	}
	refuses("no cluster", "docket ingest", nil, "no cluster is configured", "--kubeconfig")
	refuses("dead cluster", "docket ingest", []string{"--kubeconfig", deadCluster(t, dead)}, "cannot reach the cluster", dead)
	refuses("bad kubeconfig", "docket ingest", []string{"--kubeconfig", writeFile(t, "[")}, "cannot read the kubeconfig", "--kubeconfig")
	refuses("no NATS", "scheduler actuator", nil, "cannot connect to NATS", dead, "that the server runs")
	refuses(
		"bad value",
		"docket ingest",
		[]string{"--config", config("waitForPodsReady: {timeout: soon}")},
		"file.yaml",
		"waitForPodsReady.timeout",
		"such as 30s",
	)
	refuses("unknown field", "docket ingest", []string{"--config", config("integrations: {framework: []}")}, "integrations.framework")
	refuses(
		"no configuration",
		"docket ingest",
		[]string{"--config", filepath.Join(t.TempDir(), "absent")},
		"cannot read the configuration",
		"--config",
	)
	refuses("bad flag", "docket ingest scheduler actuator", []string{"--log-level", "loud"}, "--log-level", "use debug")
}

func TestSecondSchedulerIsRefused(t *testing.T) {
	s := story.Shared(t)
	d := s.Docket
	expectRefusal(t, "scheduler", with(d.Scheduler), d.DataDir, "in use")
	expectRefusal(t, "scheduler", with(d.Scheduler, "--http-addr", d.Scheduler.HTTP), d.Scheduler.HTTP, "--http-addr")
	expectRefusal(t, "ingest", with(d.Ingest), "the webhooks cannot listen", "--webhook-addr")
	dead := story.Address()
	expectRefusal(t, "actuator", with(d.Actuator, "--kubeconfig", deadCluster(t, dead)), "cannot reach the cluster", dead)

	s.Queue("q", 1)
	s.Submit("train", "q", 1)
	s.Runs("train")
}

func TestDataDirectoryInUse(t *testing.T) {
	s := story.Alone(t, story.Options{})
	d := s.Docket
	fullQueue(s)
	expectRefusal(t, "docket", with(d.Ingest, "--webhook-addr", story.Address()), d.DataDir, "in use by another Docket")

	s.Succeed("first")
	s.Runs("second")
}
