package cli_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/log/logtest"
)

// stoppedDataDir returns a data directory with the story in it.
func stoppedDataDir(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	log, server := logtest.Embedded(t, dir)
	log.Story()
	check(t, server.Close())
	return dir
}

// killedDataDir is stoppedDataDir for a server that never got to close.
func killedDataDir(t *testing.T) string {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	dir := t.TempDir()
	writer := exec.CommandContext(t.Context(), self, "-test.run=^TestEverySourceTellsTheSame$")
	writer.Env = append(os.Environ(), asWriter+"="+dir)
	_, err = writer.StdinPipe()
	check(t, err)
	stdout, err := writer.StdoutPipe()
	check(t, err)
	check(t, writer.Start())
	said, _ := bufio.NewReader(stdout).ReadString('\n')
	_, _ = writer.Process.Kill(), writer.Wait()
	if said != "written\n" {
		t.Fatalf("the writer said %q", said)
	}
	return dir
}

// asWriter names the directory for the process that killedDataDir kills.
const asWriter = "DOCKET_TEST_WRITE"

func TestEverySourceTellsTheSame(t *testing.T) {
	if dir := os.Getenv(asWriter); dir != "" {
		log, _ := logtest.Embedded(t, dir)
		log.Story()
		fmt.Println("written")
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	server, nc := natsServer(t, true)
	file := fileWith(t, logtest.File(t, logtest.On(t, nc).Story().Records))
	text, lines := succeeds(t, "replay", "--log", file), succeeds(t, "replay", "--log", file, "-o", "json")
	wantText(t, text, "admit lab/first", "wait lab/giant", "finish lab/first", "admit lab/third")
	wantText(t, lines, `"action":"admit","namespace":"lab","name":"third"`)
	for line := range strings.Lines(lines) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
	for name, from := range map[string]string{
		"file":    "--log=" + file,
		"server":  "--nats-url=" + server.ClientURL(),
		"stopped": "--data-dir=" + stoppedDataDir(t),
		"killed":  "--data-dir=" + killedDataDir(t),
	} {
		t.Run(name, func(t *testing.T) {
			exported := filepath.Join(t.TempDir(), "out.docket")
			succeeds(t, "log", "export", from, "-o", exported)
			for _, from := range []string{from, "--log=" + exported} {
				if succeeds(t, "replay", from) != text || succeeds(t, "replay", from, "-o", "json") != lines {
					t.Errorf("replay %s tells another story", from)
				}
				wantText(t, succeeds(t, "verify", from), "Verified 4 cycles")
			}
		})
	}
}

func TestReadingLeavesADataDirAlone(t *testing.T) {
	dir := killedDataDir(t)
	before := contents(t, dir)
	succeeds(t, "verify", "--data-dir", dir)
	if !maps.Equal(before, contents(t, dir)) {
		t.Error("verify changed the data directory")
	}
}

func TestVerifyCatchesAnAlteredDecision(t *testing.T) {
	records := logtest.New(t).Story().Altered(func(c *events.Cycle) {
		for _, d := range c.Decisions {
			if d.Reserve != nil && c.Number == 4 {
				d.Reserve.PodSets[0].Charges[0].Amount = 1
			}
		}
	})
	server, nc := natsServer(t, true)
	live := logtest.On(t, nc)
	for _, record := range records {
		live.Put(record.Subject, record.Data)
	}
	for _, from := range []string{"--log=" + fileWith(t, logtest.File(t, records)), "--nats-url=" + server.ClientURL()} {
		got := docket(t, "verify", from)
		if got.code != 1 || got.stdout != "" {
			t.Errorf("got %+v", got)
		}
		wantText(
			t,
			got.stderr,
			"of cycle 4",
			"recorded: reserve lab/third",
			"gpu=1 ",
			"decided: reserve lab/third",
			"gpu=4 ",
			"verified 3 cycles",
		)
	}
}

func TestEmptyLog(t *testing.T) {
	server, nc := natsServer(t, true)
	logtest.On(t, nc)
	file := fileWith(t, []byte(succeeds(t, "log", "export", "--nats-url", server.ClientURL(), "-o", "-")))
	wantText(t, succeeds(t, "verify", "--log", file), "Checked nothing")
	if got := docket(t, "replay", "--log", file, "-o", "json"); got != (outcome{stderr: "The log has no decisions yet.\n"}) {
		t.Errorf("got %+v", got)
	}
}

func TestReplayIntoAClosedPipe(t *testing.T) {
	r, w, err := os.Pipe()
	check(t, err)
	check(t, r.Close())
	defer w.Close()
	cmd := command(t, "replay", "--data-dir", stoppedDataDir(t))
	cmd.Stdout = w
	check(t, cmd.Run())
}

func TestExportReplacesAFileBehindALink(t *testing.T) {
	data := logtest.File(t, logtest.New(t).Story().Records)
	target, link := fileWith(t, []byte("old")), filepath.Join(t.TempDir(), "link")
	check(t, os.Symlink(target, link))
	succeeds(t, "log", "export", "--log", fileWith(t, data), "-o", link)
	succeeds(t, "log", "export", "--log", target, "-o", target)
	if !maps.Equal(contents(t, filepath.Dir(target)), map[string]string{target: string(data)}) {
		t.Error("the link's target is not the log, or has company")
	}
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file lost its mode: %v, %v", info, err)
	}
}

func TestVersion(t *testing.T) {
	wantText(t, succeeds(t, "version"), "docket ", fmt.Sprint("policy version ", decide.Policy))
}
