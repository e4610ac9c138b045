package demo_test

import (
	"bufio"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/docket-queue/docket/internal/cli"
	"github.com/docket-queue/docket/internal/kube/localcluster"
	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/projections"
	"github.com/docket-queue/docket/store"
)

// asDocket, in the environment, makes the test binary the docket command.
const asDocket = "DOCKET_TEST_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asDocket) != "" {
		service.Main(cli.Command())
		return
	}
	m.Run()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// The demo's control plane is linked into every docket command, so what its
// packages do as they initialise happens before even --help.
func TestDocketStartsWithoutWritingAFile(t *testing.T) {
	empty := t.TempDir()
	// Not even root can make a folder beneath a file.
	unusable := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(unusable, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, env := range [][]string{
		{"HOME=" + empty, "TMPDIR=" + empty},
		{"HOME=" + unusable, "TMPDIR=" + unusable},
		{"TMPDIR=" + unusable},
	} {
		cmd := exec.Command(must(os.Executable()), "--help")
		cmd.Env = append([]string{asDocket + "=1"}, env...)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("with %v: %v\n%s", env, err, out)
		}
	}
	if made := must(os.ReadDir(empty)); len(made) > 0 {
		t.Errorf("docket --help made %v", made)
	}
}

// A run is one "docket demo", with both its outputs read as one.
type run struct {
	t       *testing.T
	cmd     *exec.Cmd
	lines   *bufio.Scanner
	scratch string
	seen    string // with single spaces only, as lines wrap
	unread  int    // where in seen the next expectation starts
}

func start(t *testing.T, env []string, args ...string) *run {
	if testing.Short() {
		t.Skip("needs a control plane")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute) // it may have to fetch Kubernetes
	r := &run{t: t, scratch: t.TempDir()}
	r.cmd = exec.CommandContext(ctx, must(os.Executable()), append([]string{"demo"}, args...)...)
	r.cmd.Dir = r.scratch
	r.cmd.Env = append(append(os.Environ(), asDocket+"=1", "TMPDIR="+r.scratch, "KUBECONFIG="+usersCluster(t)), env...)
	r.lines = bufio.NewScanner(must(r.cmd.StdoutPipe()))
	r.cmd.Stderr = r.cmd.Stdout
	if err := r.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { cancel(); _ = r.cmd.Wait() })
	return r
}

// usersCluster returns a kubeconfig whose use fails the test.
func usersCluster(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, req *http.Request) {
		t.Errorf("the demo sent %s %s to the user's cluster", req.Method, req.URL)
	}))
	t.Cleanup(server.Close)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	config := fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "mine",
		"clusters": [{"name": "mine", "cluster": {"server": %q}}], "contexts": [{"name": "mine", "context": {"cluster": "mine"}}]}`, server.URL)
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (r *run) readLine() bool {
	if !r.lines.Scan() {
		return false
	}
	r.t.Log(r.lines.Text())
	for word := range strings.FieldsSeq(r.lines.Text()) {
		r.seen += word + " "
	}
	return true
}

// expect reads until the patterns have matched one after another, and returns
// the last one's last group.
func (r *run) expect(patterns ...string) (group string) {
	r.t.Helper()
	for _, pattern := range patterns {
		re := regexp.MustCompile(pattern)
		for !re.MatchString(r.seen[r.unread:]) {
			if !r.readLine() {
				r.t.Fatalf("the demo ended without %q", pattern)
			}
		}
		groups := re.FindStringSubmatch(r.seen[r.unread:])
		group, r.unread = groups[len(groups)-1], r.unread+re.FindStringIndex(r.seen[r.unread:])[1]
	}
	return group
}

func (r *run) interrupt() {
	r.t.Helper()
	if err := r.cmd.Process.Signal(os.Interrupt); err != nil {
		r.t.Fatal(err)
	}
}

// ends checks the exit code, and that no file is left.
func (r *run) ends(code int) {
	r.t.Helper()
	for r.readLine() {
		continue
	}
	if err := r.cmd.Wait(); r.cmd.ProcessState.ExitCode() != code {
		r.t.Errorf("want exit code %d, got %v", code, err)
	}
	if left := must(os.ReadDir(r.scratch)); len(left) > 0 {
		r.t.Errorf("the demo left %v behind", left)
	}
}

var story = []string{
	"admit train-1", "admit train-2", "wait giant", "Running: train-1, train-2. Suspended: train-3, giant.",
	"finish train-1", "admit urgent", "finish urgent", "admit train-3", "Running: train-2, train-3. Suspended: giant.",
	"admit sweep", "evict sweep", "admit dictate", "Running: dictate. Suspended: sweep.", "finish dictate", "admit sweep",
	"admit prepare", "book pretrain", "admit eval-1", "admit eval-2", "Suspended: pretrain, ablate.", "admit pretrain",
	`Verified \d+ cycles`, "job/finetune in namespace default is waiting", "from 4 to 6", "Who holds that quota", "job/sweep",
}

func TestPlaysToTheEnd(t *testing.T) {
	t.Parallel()
	saved := filepath.Join(t.TempDir(), "demo.docket")
	r := start(t, nil, "-o", saved)
	r.expect(story...)
	r.expect("Stopped the control plane", "What to try next", "verify --log")
	r.ends(0)

	file := must(os.Open(saved))
	defer file.Close()
	phases := map[string]projections.Phase{}
	for _, w := range must(projections.Read(store.ReadFile(file))).Workloads("default") {
		phases[w.Job] = w.Phase
	}
	if phases["urgent"] != projections.Finished || phases["train-3"] != projections.Admitted || phases["giant"] != projections.Pending {
		t.Errorf("the saved log ends with %v", phases)
	}
}

// withoutControllers returns an environment in which only etcd and
// kube-apiserver can be found, as after envtest's own download.
func withoutControllers(t *testing.T) []string {
	if testing.Short() {
		t.Skip("needs a control plane")
	}
	// Starting one fetches the programs if need be, and says where they are.
	var progress strings.Builder
	if err := must(localcluster.Start(t.Context(), localcluster.Options{Progress: &progress})).Stop(); err != nil {
		t.Fatal(err)
	}
	found := regexp.MustCompile("kube-apiserver from (.*)").FindStringSubmatch(progress.String())[1]
	dir := t.TempDir()
	for _, name := range []string{"etcd", "kube-apiserver", "rm"} {
		if err := os.Symlink(findProgram(name, found, os.Getenv("KUBEBUILDER_ASSETS")), filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	return []string{"KUBEBUILDER_ASSETS=", "PATH=" + dir, "HOME=" + dir, "XDG_CACHE_HOME=" + dir}
}

// findProgram looks in the folders first, and then on PATH.
func findProgram(name string, dirs ...string) string {
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return must(filepath.Abs(path))
		}
	}
	return must(exec.LookPath(name))
}

func TestEndsJobsItselfWithoutAControllerManager(t *testing.T) {
	t.Parallel()
	r := start(t, withoutControllers(t))
	r.expect("no kube-controller-manager, so Jobs get no pods and the demo ends them itself")
	r.expect(story...)
	r.ends(0)
}

func TestKeepsTheClusterUntilInterrupted(t *testing.T) {
	t.Parallel()
	r := start(t, nil, "--keep")
	kubeconfig := r.expect(`Verified \d+ cycles`, `Kubeconfig: (.+) Docket's messages`)
	manifest := r.expect(`create -f '?(.+?job\.yaml)`)
	r.expect("Further decisions appear below")

	// As the demo suggests.
	client := must(kubernetes.NewForConfig(must(clientcmd.BuildConfigFromFlags("", kubeconfig))))
	jobs := client.BatchV1().Jobs("default")
	var job batchv1.Job
	if err := yaml.UnmarshalStrict(must(os.ReadFile(manifest)), &job); err != nil {
		t.Fatal(err)
	}
	mine := must(jobs.Create(t.Context(), &job, metav1.CreateOptions{})).Name
	r.expect("wait " + mine)
	if err := jobs.Delete(
		t.Context(),
		"train-2",
		metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)},
	); err != nil {
		t.Fatal(err)
	}
	r.expect("admit " + mine)

	r.interrupt()
	r.expect(`Verified \d+ cycles`, "Stopped the control plane")
	r.ends(0)
}

func TestInterruptCleansUp(t *testing.T) {
	t.Parallel()
	for _, moment := range []string{"Starting etcd", "Starting Docket", "One team"} {
		t.Run(strings.ReplaceAll(moment, " ", ""), func(t *testing.T) {
			t.Parallel()
			r := start(t, nil, "--keep") // so that it cannot end before the signal
			r.expect(moment)
			r.interrupt()
			if r.expect("interrupted|Stopped the control plane") == "interrupted" {
				r.ends(1)
			} else {
				r.ends(0)
			}
		})
	}
}
