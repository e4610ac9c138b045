package cli_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/internal/cli"
	"github.com/docket-queue/docket/internal/service"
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

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// command prepares a docket process, and fails the test if that leaves a
// temporary file behind.
func command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	scratch := t.TempDir()
	t.Cleanup(func() {
		if left := contents(t, scratch); len(left) > 0 {
			t.Errorf("docket %s left %d temporary files behind", args, len(left))
		}
	})
	cmd := exec.CommandContext(t.Context(), self, args...)
	// It must find no cluster of whoever runs the tests.
	cmd.Env = append(os.Environ(), asDocket+"=1", "TMPDIR="+scratch, "KUBECONFIG="+os.DevNull, "KUBERNETES_SERVICE_HOST=")
	return cmd
}

type outcome struct {
	code           int
	stdout, stderr string
}

func docket(t *testing.T, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := command(t, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		check(t, err)
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// succeeds returns what docket printed to standard output.
func succeeds(t *testing.T, args ...string) string {
	t.Helper()
	got := docket(t, args...)
	if got.code != 0 {
		t.Fatalf("docket %s: %+v", args, got)
	}
	return got.stdout
}

// refuses checks that docket exits 1 with one line, which has the wanted text.
func refuses(t *testing.T, want string, args ...string) {
	t.Helper()
	got := docket(t, args...)
	if got.code != 1 || !strings.HasPrefix(got.stderr, "docket: ") || strings.Count(got.stderr, "\n") != 1 ||
		!strings.Contains(got.stderr, want) {
		t.Errorf("docket %s: want exit 1 and one line with %q, got exit %d and:\n%s", args, want, got.code, got.stderr)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func fileWith(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log.docket")
	check(t, os.WriteFile(path, data, 0o600))
	return path
}

// contents maps each file under dir to its bytes.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		files[path] = string(data)
		return err
	}))
	return files
}

// natsServer starts a server on loopback, and connects to it.
func natsServer(t *testing.T, jetStream bool) (*server.Server, *nats.Conn) {
	t.Helper()
	s, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: jetStream, StoreDir: t.TempDir(), NoSigs: true, NoLog: true,
	})
	check(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	if !s.ReadyForConnections(2 * time.Minute) {
		t.Fatal("the NATS server did not start")
	}
	nc, err := nats.Connect(s.ClientURL(), nats.Timeout(time.Minute))
	check(t, err)
	t.Cleanup(nc.Close)
	return s, nc
}
