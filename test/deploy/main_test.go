// Package deploy tests the Helm chart and the compose file without a container
// engine: each container's own command line runs as a process, with its mounts
// under a folder and its addresses on loopback.
package deploy

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/test/e2e/story"
)

const (
	root  = "../.."
	chart = root + "/deploy/helm/docket"
)

var static = flag.Bool("static", false, "build the programs with the Dockerfile's own command, which compiles everything again")

// bin holds the programs of the image, and nats-server.
var bin string

func TestMain(m *testing.M) {
	bin = must(os.MkdirTemp("", "docket-deploy-"))
	defer os.RemoveAll(bin)
	ctrllog.SetLogger(ctrllog.Log.WithSink(ctrllog.NullLogSink{})) // or its client prints a stack
	m.Run()
}

// must is for the harness's own steps.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func write(path, text string) string {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

var buildLine = regexp.MustCompile(`(CGO_ENABLED=0 go build .*) -o /out/ (.*)`)

var build = sync.OnceValue(func() error {
	if !*static {
		return story.InstallPrograms(bin)
	}
	line := buildLine.FindStringSubmatch(read(root + "/Dockerfile"))
	cmd := exec.Command("sh", "-c", line[1]+` -o "$0" `+line[2]+` && go build -o "$0" github.com/nats-io/nats-server/v2`, bin)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build the programs: %w\n%s", err, out)
	}
	return nil
})

// touch lists what other programs read, or go test would report a cached pass
// after it has changed.
func touch(paths ...string) {
	for _, path := range paths {
		check(filepath.WalkDir(filepath.Join(root, path), func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
}

// tool finds a program, or skips the test.
func tool(t *testing.T, name, condaPackage string) string {
	t.Helper()
	touch("deploy")
	for _, candidate := range []string{filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), name), name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return must(filepath.Abs(path))
		}
	}
	t.Skipf("needs %s on PATH or in KUBEBUILDER_ASSETS: micromamba create -p DIR -c conda-forge %s", name, condaPackage)
	return ""
}

// runTool gives a tool an empty home, so that it finds no cluster or engine of the user's.
func runTool(path string, env []string, args ...string) (string, error) {
	var stdout, stderr strings.Builder
	cmd := exec.Command(path, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append([]string{"HOME=" + filepath.Join(bin, "home")}, env...), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s %q: %w\n%s%s", filepath.Base(path), args, err, &stdout, &stderr)
	}
	return stdout.String(), nil
}

func clientFor(config *rest.Config) client.WithWatch {
	types := runtime.NewScheme()
	check(clientscheme.AddToScheme(types))
	check(v1beta2.AddToScheme(types))
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	return must(client.NewWithWatch(config, client.Options{Scheme: types}))
}

// refused returns nil if err has each of the words.
func refused(err error, words ...string) error {
	if err == nil {
		return fmt.Errorf("it was accepted, and should have been refused with %q", words)
	}
	return story.Contains(err.Error(), words...)
}
