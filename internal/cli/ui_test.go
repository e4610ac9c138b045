package cli_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/query"
)

// dashboard runs docket ui until the test ends, with only a script as its
// xdg-open. It returns the address that was printed, and the standard error.
func dashboard(t *testing.T, opener string, args ...string) (string, *bufio.Reader) {
	t.Helper()
	bin := t.TempDir()
	check(t, os.WriteFile(filepath.Join(bin, "xdg-open"), []byte("#!/bin/sh\n"+opener), 0o700))
	cmd := command(t, append([]string{"ui"}, args...)...)
	cmd.Env = append(cmd.Env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	stderr, err := cmd.StderrPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait()
		if !cmd.ProcessState.Success() {
			t.Errorf("docket ui ended with %v", cmd.ProcessState)
		}
	})
	address, _ := bufio.NewReader(stdout).ReadString('\n')
	if !regexp.MustCompile(`^http://127\.0\.0\.1:\d+/\w{26,}/\n$`).MatchString(address) {
		t.Fatalf("docket ui printed %q", address)
	}
	return strings.TrimSpace(address), bufio.NewReader(stderr)
}

func fetched(t *testing.T, address string) string {
	t.Helper()
	response, err := http.Get(address)
	check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(t, err)
	return string(body)
}

func TestUIServesAFileAndAServer(t *testing.T) {
	file := fileWith(t, logtest.File(t, logtest.New(t).Story().Records))
	first, _ := dashboard(t, "", "--no-browser", "--log", file)
	wantText(t, fetched(t, first), "<title>Docket</title>")
	wantText(t, fetched(t, first+"source.json"), `"name":"`+filepath.Base(file)+`"`, `"live":false`)
	// The first one answers as a live Docket does.
	second, _ := dashboard(t, "", "--no-browser", "--kubeconfig", os.DevNull, "--server", first)
	wantText(t, fetched(t, second+"source.json"), `"live":true`)
	wantText(t, fetched(t, second+query.Path[1:]+"workloads"), `"name":"giant"`)
	if filepath.Base(first) == filepath.Base(second) {
		t.Error("two runs have the same token")
	}
}

func TestUIKeepsItsTokenOffTheBrowsersCommandLine(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("stands in for xdg-open")
	}
	file, given := fileWith(t, logtest.File(t, logtest.New(t).Story().Records)), filepath.Join(t.TempDir(), "arguments")
	address, stderr := dashboard(t, `printf %s "$*" >'`+given+`'; exit 3`, "--log", file)
	for line := ""; !strings.Contains(line, "open the address yourself"); {
		var err error
		line, err = stderr.ReadString('\n')
		check(t, err)
	}
	path, err := os.ReadFile(given)
	check(t, err)
	page, err := os.ReadFile(string(path))
	check(t, err)
	wantText(t, string(page), "url="+address)
	if info, err := os.Stat(string(path)); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("others can read the page that holds the token: %v, %v", info, err)
	}
	wantText(t, fetched(t, address), "<title>Docket</title>")
}

func TestUIRefuses(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer taken.Close()
	missing := filepath.Join(t.TempDir(), "missing.docket")
	for address, want := range map[string]string{
		":0":                  "not a loopback address",
		taken.Addr().String(): "give another --http-addr",
		"127.0.0.1:0":         "check --log",
	} {
		got := docket(t, "ui", "--no-browser", "--log", missing, "--http-addr", address)
		if got.code != 1 || got.stdout != "" {
			t.Errorf("%s: got %+v", address, got)
		}
		wantText(t, got.stderr, want)
	}
}
