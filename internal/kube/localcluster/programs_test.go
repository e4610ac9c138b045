//go:build unix

package localcluster

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

const fakeProgram = "#!/bin/sh\n"

// fakeConda notes its call, and installs into the prefix in its fourth argument.
const fakeConda = `#!/bin/sh
echo "${0##*/} $*" >>"${0%/*}/calls"
mkdir -p "$4/bin" && cd "$4/bin" && touch etcd kube-apiserver kube-controller-manager && chmod +x *
`

func writePrograms(t *testing.T, dir, content string, names ...string) {
	t.Helper()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
}

// bareFinder has nothing installed, and downloads from a local server.
func bareFinder(t *testing.T, releases http.Handler) finder {
	server := httptest.NewServer(releases)
	t.Cleanup(server.Close)
	return finder{progress: io.Discard, path: []string{t.TempDir()}, userCache: t.TempDir(), envtestIndex: server.URL}
}

func mustFind(t *testing.T, f finder) programs {
	found, err := f.find(t.Context())
	if err != nil {
		t.Error(err)
	}
	return found
}

func TestAssetsComeBeforePath(t *testing.T) {
	f := bareFinder(t, http.NotFoundHandler())
	f.assets = t.TempDir()
	writePrograms(t, f.assets, fakeProgram, etcd, apiServer)
	writePrograms(t, f.path[0], fakeProgram, etcd, "kubectl")
	want := programs{
		etcd: filepath.Join(f.assets, etcd), apiServer: filepath.Join(f.assets, apiServer), kubectl: filepath.Join(f.path[0], "kubectl"),
	}
	if got := mustFind(t, f); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestCondaInstallsOnceOverAnInterruptedInstall(t *testing.T) {
	f := bareFinder(t, http.NotFoundHandler())
	writePrograms(t, filepath.Join(f.condaDir(), "bin"), "cut off", etcd, apiServer, "kubectl")
	writePrograms(t, f.path[0], "#!/bin/sh\nexit 1\n", "micromamba")
	writePrograms(t, f.path[0], fakeConda, "mamba", "conda")
	var finders sync.WaitGroup
	for range 4 {
		finders.Go(func() {
			if got := mustFind(t, f); got.controllerManager == "" || got.kubectl != "" {
				t.Errorf("got %+v, want only what the new install has", got)
			}
		})
	}
	finders.Wait()
	calls, _ := os.ReadFile(filepath.Join(f.path[0], "calls"))
	want := "mamba create --yes --prefix " + f.condaDir() + " --override-channels --channel conda-forge " + strings.Join(
		condaPackages,
		" ",
	) + "\n"
	if string(calls) != want {
		t.Errorf("got calls %q, want %q", calls, want)
	}
}

// fakeReleases serves an index and an archive in envtest's format.
func fakeReleases(t *testing.T) http.HandlerFunc {
	var archive bytes.Buffer
	dir := t.TempDir()
	writePrograms(t, dir, fakeProgram, etcd, apiServer, "kubectl")
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	for _, err := range []error{files.AddFS(os.DirFS(dir)), files.Close(), zipped.Close()} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/archive" {
			_, _ = w.Write(archive.Bytes())
			return
		}
		_, _ = fmt.Fprintf(w, `releases: {v%s.0: {envtest-v%[1]s.0-%s-%s.tar.gz: {hash: "%x", selfLink: "http://%s/archive"}}}`,
			envtestVersion, runtime.GOOS, runtime.GOARCH, sha512.Sum512(archive.Bytes()), r.Host)
	}
}

func TestEnvtestIsTheLastResort(t *testing.T) {
	f := bareFinder(t, fakeReleases(t))
	writePrograms(t, f.path[0], "#!/bin/sh\nexit 1\n", "conda")
	if got := mustFind(t, f); !strings.HasPrefix(got.apiServer, f.envtestDir()) || got.controllerManager != "" {
		t.Errorf("got %+v", got)
	}
	if _, ok := f.installed(); !ok {
		t.Error("the download was not kept")
	}
}

func TestADamagedDownloadIsNotKept(t *testing.T) {
	releases := fakeReleases(t)
	f := bareFinder(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		releases(w, r)
		if r.URL.Path == "/archive" {
			_, _ = io.WriteString(w, "more")
		}
	}))
	if _, err := f.find(t.Context()); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(f.envtestDir()); !os.IsNotExist(err) {
		t.Error("its folder remains")
	}
}

func TestNoSourceSaysWhatToInstall(t *testing.T) {
	_, err := bareFinder(t, http.NotFoundHandler()).find(t.Context())
	if err == nil || !strings.Contains(err.Error(), "Install micromamba") {
		t.Errorf("got %v", err)
	}
}

// Closing the pipe without a word is what the kernel does for a killed process.
func TestProgramEndsWithItsParent(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "it's here")
	writePrograms(t, dir, "#!/bin/sh\necho\nexec sleep 600\n", "sleeper")
	tether, err := newTether(dir)
	if err != nil {
		t.Fatal(err)
	}
	path, err := tether.wrap("tethered", filepath.Join(dir, "sleeper"))
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(path)
	cmd.SysProcAttr = ownProcessGroup()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := out.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	_ = tether.pipe.Close()
	if err := cmd.Wait(); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Errorf("got %v, want it killed", err)
	}
	if _, err := os.Stat(dir); !os.IsNotExist(err) {
		t.Error("its folder remains")
	}
}
