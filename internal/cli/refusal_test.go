package cli_test

import (
	"crypto/rand"
	"io"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/store"
)

// deadAddress has no listener, and cannot get one: it is the near end of a
// connection that the test holds.
func deadAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	conn, err := net.Dial("tcp", listener.Addr().String())
	check(t, err)
	t.Cleanup(func() { _, _ = conn.Close(), listener.Close() })
	return conn.LocalAddr().String()
}

func TestBadSources(t *testing.T) {
	inUse := t.TempDir()
	running, _ := logtest.Embedded(t, inUse)
	whole := logtest.File(t, running.Story().Records)
	damaged := slices.Clone(whole)
	damaged[len(damaged)/2] ^= 1
	missing := filepath.Join(t.TempDir(), "missing")
	withoutLog, _ := natsServer(t, true)
	withoutJetStream, _ := natsServer(t, false)

	for name, tc := range map[string]struct {
		want string
		args []string
	}{
		"none":                {"there is no kubeconfig", nil},
		"two":                 {"give only one of", []string{"--log", fileWith(t, whole), "--data-dir", inUse}},
		"no flag":             {"needs a flag before it", []string{fileWith(t, whole)}},
		"missing file":        {"check --log", []string{"--log", missing}},
		"empty file":          {"is empty", []string{"--log", fileWith(t, nil)}},
		"cut-off file":        {"cut off", []string{"--log", fileWith(t, whole[:len(whole)/2])}},
		"file without an end": {"cut off", []string{"--log", fileWith(t, whole[:len(whole)-1])}},
		"damaged file":        {"damaged near byte", []string{"--log", fileWith(t, damaged)}},
		"foreign file":        {"not a Docket log file", []string{"--log", fileWith(t, []byte("apiVersion: v1\n"))}},
		"directory as file":   {"give it as --data-dir", []string{"--log", inUse}},
		"file as directory":   {"give it as --log", []string{"--data-dir", fileWith(t, whole)}},
		"missing directory":   {"does not exist", []string{"--data-dir", missing}},
		"foreign directory":   {"holds no Docket log", []string{"--data-dir", t.TempDir()}},
		"directory in use":    {"in use by a running Docket", []string{"--data-dir", inUse}},
		"no NATS":             {"check the URL and that the server runs", []string{"--nats-url", "nats://" + deadAddress(t)}},
		"no JetStream":        {"it has no JetStream", []string{"--nats-url", withoutJetStream.ClientURL()}},
		"no log":              {"no Docket log on this NATS server", []string{"--nats-url", withoutLog.ClientURL()}},
	} {
		t.Run(name, func(t *testing.T) {
			refuses(t, tc.want, append([]string{"replay"}, tc.args...)...)
			refuses(t, tc.want, append([]string{"verify"}, tc.args...)...)
			earlier := fileWith(t, []byte("an earlier export"))
			refuses(t, tc.want, append([]string{"log", "export", "-o", earlier}, tc.args...)...)
			if !maps.Equal(contents(t, filepath.Dir(earlier)), map[string]string{earlier: "an earlier export"}) {
				t.Error("the failed export changed its file, or left a draft")
			}
		})
	}
	if _, err := os.Stat(missing); err == nil {
		t.Error("reading a missing source created it")
	}
	running.Observe(logtest.Job("later", 1)) // its owner was not disturbed
}

func TestNewerRecordFormat(t *testing.T) {
	log := logtest.New(t).Story()
	log.Put(store.Cycles, []byte{200})
	file := fileWith(t, logtest.File(t, log.Records))
	refuses(t, "record 9: it has format 200", "replay", "--log", file)
	refuses(t, "upgrade to that release", "verify", "--log", file)
	// Export does not look inside records, so an old binary can still save them.
	if succeeds(t, "log", "export", "--log", file, "-o", "-") != string(logtest.File(t, log.Records)) {
		t.Error("the export differs")
	}
}

func TestExportThatIsCutShort(t *testing.T) {
	server, nc := natsServer(t, true)
	log := logtest.On(t, nc)
	// Far more than the client reads ahead, and than a pipe holds.
	data := make([]byte, store.MaxRecord)
	_, _ = rand.Read(data)
	for range 40 {
		log.Put(store.Facts, data)
	}
	cutShort := func(want string, cut func(*os.Process)) {
		var stderr strings.Builder
		cmd := command(t, "log", "export", "--nats-url", server.ClientURL(), "-o", "-")
		cmd.Stderr = &stderr
		stdout, err := cmd.StdoutPipe()
		check(t, err)
		check(t, cmd.Start())
		_, err = io.CopyN(io.Discard, stdout, 1000)
		check(t, err)
		cut(cmd.Process)
		_, _ = io.Copy(io.Discard, stdout)
		_ = cmd.Wait()
		if cmd.ProcessState.ExitCode() != 1 || strings.Count(stderr.String(), "\n") != 1 {
			t.Errorf("want exit 1 and one line, got %v and:\n%s", cmd.ProcessState, &stderr)
		}
		wantText(t, stderr.String(), want)
	}
	cutShort("interrupted", func(p *os.Process) { check(t, p.Signal(os.Interrupt)) })
	cutShort("lost the connection to NATS", func(*os.Process) { server.Shutdown() })
}

func TestBadOutputs(t *testing.T) {
	from := "--log=" + fileWith(t, logtest.File(t, logtest.New(t).Story().Records))
	refuses(t, "with -o FILE", "log", "export", from)
	refuses(t, "is a directory", "log", "export", from, "-o", t.TempDir())
	refuses(t, "check -o", "log", "export", from, "-o", filepath.Join(t.TempDir(), "missing", "out"))
	refuses(t, "check -o", "log", "export", from, "-o", filepath.Join(fileWith(t, nil), "out"))
	refuses(t, "use text or json", "replay", from, "-o", "yaml")
	refuses(t, "give -o the name of a file", "demo", "-o", "-")
	refuses(t, "check -o", "demo", "-o", filepath.Join(t.TempDir(), "missing", "out"))
}

func TestBadCommands(t *testing.T) {
	refuses(t, `unknown command "exprot"`, "log", "exprot")
	refuses(t, "takes no argument", "version", "now")
	refuses(t, "see docket verify --help", "verify", "--logs", "x")
}
