package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/docket-queue/docket/internal/query/compare"
)

var (
	besideSeed = flag.Uint64("seed", 1, "the seed of the load beside Kueue")
	besideJobs = flag.Int("load", 150, "how many jobs that load has")
	besidePace = flag.Duration("pace", time.Second, "the time between its steps")
)

const actingConfig = `apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
integrations: {frameworks: [batch/job, pod]}
`

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules: [{level: Metadata, users: [admin]}]
`

// TestBesideKueue observes a real Kueue under a random load. With -artifacts it keeps the
// observer's data directory, Kueue's log, and each version of each Workload.
func TestBesideKueue(t *testing.T) {
	if os.Getenv("KUEUE_BIN") == "" {
		t.Skip("needs KUEUE_BIN, and the config folder of its source in KUEUE_CONFIG_DIR")
	}
	t.Run("priorities", func(t *testing.T) { observeKueue(t, "") })
	t.Run("fair", func(t *testing.T) {
		observeKueue(t, "fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare, LessThanInitialShare]}\n")
	})
}

// beside is a cluster that Kueue runs.
type beside struct {
	*testing.T
	*cluster
	kueue *manager
}

func (b beside) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b beside) file(name string) string { return filepath.Join(b.dir, name) }

func observeKueue(t *testing.T, settings string) {
	b := startBeside(t, settings)
	observer := b.docket("observer", "--observe")
	load := newMixedLoad(b, *besideSeed)
	b.must(observer.start(t.Context()))

	load.run(*besideJobs/3, 0)
	observer.kill()
	load.run(4, 0)
	b.must(observer.start(t.Context()))
	load.run(*besideJobs/3, 0)
	b.kueue.kill()
	load.run(0, 15)
	b.must(os.Rename(b.file("manager.log"), b.file("manager-1.log")))
	b.must(b.kueue.start(t.Context()))
	load.run(*besideJobs/3-4, 40)
	observer.kill()

	watches, writes := b.requestsOfDocket(0)
	if len(writes) > 0 {
		t.Errorf("the observer has written: %v", writes)
	}
	b.checkComparison()
	b.ask("verify")
	b.checkWatches(watches)
}

func startBeside(t *testing.T, settings string) beside {
	b, dir := beside{T: t}, t.ArtifactDir()
	k, err := newKueue(os.Getenv("KUEUE_BIN"), os.Getenv("KUEUE_CONFIG_DIR"))
	b.must(cmp.Or(err, os.WriteFile(filepath.Join(dir, "audit.yaml"), []byte(auditPolicy), 0o600)))
	b.cluster, err = startCluster(t.Context(), dir, map[string]string{
		"audit-policy-file": filepath.Join(dir, "audit.yaml"), "audit-log-path": filepath.Join(dir, "audit.log"),
		"audit-log-maxsize": "1000",
	})
	b.must(err)
	t.Cleanup(func() { b.must(b.plane.Stop()) })
	b.settings = settings
	b.kueue, err = k.install(t.Context(), b.cluster)
	b.must(err)
	config, err := os.ReadFile(b.file("config.yaml"))
	config = bytes.Replace(config, []byte("[batch/job]"), []byte("[batch/job, pod]"), 1)
	b.must(cmp.Or(err, os.WriteFile(b.file("config.yaml"), config, 0o600)))
	b.kueue.args, b.kueue.crashed = append(b.kueue.args, "--zap-log-level=2"), func(err error) { t.Error(err) }
	t.Cleanup(b.kueue.kill)
	b.must(b.kueue.start(t.Context()))
	started, err := b.plane.StartControllers(t.Context())
	b.must(err)
	if !started {
		t.Skip("needs kube-controller-manager")
	}
	go b.plane.RunNodes(t.Context())
	b.recordWorkloads()
	return b
}

// recordWorkloads keeps what the observer's log can be checked against.
func (b beside) recordWorkloads() {
	stream, err := b.request(http.MethodGet, kueueAPI+"/workloads").Param("watch", "true").Stream(b.Context())
	b.must(err)
	file, err := os.Create(b.file("workloads.jsonl"))
	b.must(err)
	go func() {
		defer file.Close()
		defer stream.Close()
		for decoder, event := json.NewDecoder(stream), (json.RawMessage{}); decoder.Decode(&event) == nil; {
			fmt.Fprintf(file, `{"at":%q,"event":%s}`+"\n", time.Now().UTC().Format(time.RFC3339Nano), event)
		}
	}()
}

// docket prepares a "docket run" with Kueue's configuration.
func (b beside) docket(name string, args ...string) *manager {
	binary, err := os.Executable()
	b.must(cmp.Or(err, os.Mkdir(b.file(name), 0o700)))
	m := newManager(binary, b.cluster)
	m.dir, m.env, m.crashed = b.file(name), []string{"HOME=" + b.dir}, func(err error) { b.Error(err) }
	m.args = append([]string{
		"run", "--kubeconfig", b.kubeconfig, "--config", b.file("config.yaml"), "--data-dir", b.file(name + "/data"),
		"--http-addr", m.httpAddr,
	}, args...)
	b.Cleanup(m.kill)
	return m
}

func (b beside) ask(args ...string) []byte {
	b.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(b.Context(), os.Args[0], append(args, "--data-dir", b.file("observer/data"))...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		b.Fatalf("docket %q: %v\n%s%s", args, err, out, &stderr)
	}
	return out
}

func (b beside) checkComparison() {
	b.Logf("%s", b.ask("compare"))
	var report compare.Report
	b.must(json.Unmarshal(b.ask("compare", "-o", "json"), &report))
	if report.Admissions == 0 || report.Preemptions == 0 {
		b.Errorf("only %d admissions and %d preemptions were compared", report.Admissions, report.Preemptions)
	}
	for _, d := range report.Differences {
		if d.Intended == "" && d.Kind != compare.NotAdmitted && d.Kind != compare.NotPreempted { // Kueue was stopped for a while
			b.Errorf("record %d, %s: Kueue %s. Docket %s", d.Record, d.Job, d.Kueue, d.Docket)
		}
	}
}

// requestsOfDocket reads the audit log from a line on. It returns the kinds that were watched, and what was not a read.
func (b beside) requestsOfDocket(from int) (watches, writes []string) {
	file, err := os.Open(b.file("audit.log"))
	b.must(err)
	defer file.Close()
	lines := bufio.NewScanner(file)
	for i := 0; lines.Scan(); i++ {
		var e struct{ Verb, UserAgent, RequestURI string }
		if json.Unmarshal(lines.Bytes(), &e) != nil || i < from || !strings.HasPrefix(e.UserAgent, "docket") {
			continue
		}
		switch path, _, _ := strings.Cut(e.RequestURI, "?"); e.Verb {
		case "get", "list":
		case "watch":
			watches = append(watches, path)
		default:
			writes = append(writes, e.Verb+" "+path)
		}
	}
	b.must(lines.Err())
	slices.Sort(watches)
	return watches, writes
}

// checkWatches lets a Docket take the cluster over, which must watch all that the observer did.
func (b beside) checkWatches(ofObserver []string) {
	b.kueue.kill()
	for _, kind := range []string{"mutating", "validating"} {
		path := "/apis/admissionregistration.k8s.io/v1/" + kind + "webhookconfigurations"
		b.must(b.request(http.MethodDelete, path).Do(b.Context()).Error())
	}
	audited, err := os.ReadFile(b.file("audit.log"))
	b.must(err)
	acting := b.docket("acting", "--install")
	acting.args = append(
		acting.args,
		"--webhook-addr",
		acting.webhookAddr,
		"--config",
		b.file("acting.yaml"),
	) // without Kueue's certificate
	b.must(os.WriteFile(b.file("acting.yaml"), []byte(actingConfig+b.settings), 0o600))
	b.must(acting.start(b.Context()))
	ofObserver = slices.Compact(ofObserver)
	b.must(poll(b.Context(), fmt.Sprint("an acting Docket to watch ", ofObserver), time.Second, func() (bool, error) {
		watches, writes := b.requestsOfDocket(bytes.Count(audited, []byte("\n")))
		return len(writes) > 0 && !slices.ContainsFunc(ofObserver, func(path string) bool { return !slices.Contains(watches, path) }), nil
	}))
	b.must(sleep(b.Context(), 5**besidePace))
	watches, _ := b.requestsOfDocket(bytes.Count(audited, []byte("\n")))
	b.Logf("The observer watched %d paths, and an acting Docket %d.", len(ofObserver), len(slices.Compact(watches)))
}
