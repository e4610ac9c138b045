package localcluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const (
	etcd           = "etcd"
	apiServer      = "kube-apiserver"
	controllerName = "kube-controller-manager"

	kubernetesVersion = "1.34.3"
	// envtestVersion names only the minor release: envtest's index lacks most patches.
	envtestVersion = "1.34"
	// completeMarker is written last, so a folder without it was interrupted.
	completeMarker = ".complete"
)

var condaPackages = []string{"kubernetes-server=" + kubernetesVersion, "kubernetes-client=" + kubernetesVersion, "etcd"}

// programs holds absolute paths. The last two are empty when not found.
type programs struct {
	etcd, apiServer, controllerManager, kubectl string
}

// A finder looks for the programs, and fetches them if it must.
type finder struct {
	progress     io.Writer
	assets       string   // KUBEBUILDER_ASSETS
	path         []string // PATH
	userCache    string   // empty if the user has none
	envtestIndex string   // a URL
}

func newFinder(progress io.Writer) finder {
	cache, _ := os.UserCacheDir() // find reports its absence, if it matters
	return finder{
		progress:     progress,
		assets:       os.Getenv("KUBEBUILDER_ASSETS"),
		path:         filepath.SplitList(os.Getenv("PATH")),
		userCache:    cache,
		envtestIndex: envtestIndexURL,
	}
}

func (f finder) cacheDir() string { return filepath.Join(f.userCache, "docket") }
func (f finder) condaDir() string {
	return filepath.Join(f.cacheDir(), "kubernetes-"+kubernetesVersion)
}
func (f finder) envtestDir() string {
	return filepath.Join(f.cacheDir(), "envtest-"+envtestVersion)
}

func (f finder) find(ctx context.Context) (programs, error) {
	if found, ok := f.installed(); ok {
		return found, nil
	}
	if f.userCache == "" {
		return programs{}, notFound(errors.New("there is no cache folder to fetch them into; set HOME or XDG_CACHE_HOME"))
	}
	unlock, err := f.lock(ctx)
	if err != nil {
		return programs{}, notFound(err)
	}
	defer unlock()
	if found, ok := f.installed(); ok {
		return found, nil // fetched by whoever held the lock
	}
	var failures []error
	for _, fetch := range f.sources() {
		err := fetch(ctx)
		if found, ok := f.installed(); ok {
			return found, nil
		}
		if ctx.Err() != nil {
			return programs{}, ctx.Err()
		}
		failures = append(failures, err)
	}
	return programs{}, notFound(errors.Join(failures...))
}

func notFound(cause error) error {
	return fmt.Errorf("etcd and kube-apiserver are not in KUBEBUILDER_ASSETS, on PATH or in the cache, and fetching them failed:\n%w\n"+
		"Install micromamba, mamba or conda and try again, or put etcd, kube-apiserver and kube-controller-manager "+
		"(Kubernetes %s) in a folder and set KUBEBUILDER_ASSETS to it", cause, kubernetesVersion)
}

// installed takes each program from the first folder that has it.
func (f finder) installed() (programs, bool) {
	dirs := append([]string{f.assets}, f.path...)
	if f.userCache != "" {
		if isComplete(f.condaDir()) {
			dirs = append(dirs, filepath.Join(f.condaDir(), "bin"))
		}
		if isComplete(f.envtestDir()) {
			releases, _ := os.ReadDir(f.envtestDir())
			for _, release := range releases {
				dirs = append(dirs, filepath.Join(f.envtestDir(), release.Name()))
			}
		}
	}
	found := programs{
		etcd:              lookIn(dirs, etcd),
		apiServer:         lookIn(dirs, apiServer),
		controllerManager: lookIn(dirs, controllerName),
		kubectl:           lookIn(dirs, "kubectl"),
	}
	return found, found.etcd != "" && found.apiServer != ""
}

func lookIn(dirs []string, name string) string {
	for _, dir := range dirs {
		if dir == "" {
			continue
		}
		path, err := filepath.Abs(filepath.Join(dir, name))
		if err != nil {
			continue
		}
		path, err = exec.LookPath(path)
		if err == nil {
			return path
		}
	}
	return ""
}

// lock lets one process fetch at a time; go test starts several.
func (f finder) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(f.cacheDir(), 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(f.cacheDir(), "fetch.lock"))
	held, err := lock.TryLock()
	if err == nil && !held {
		say(f.progress, "Waiting for another process that is fetching the control plane")
		_, err = lock.TryLockContext(ctx, 200*time.Millisecond)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// sources lists the ways to fetch the programs, best first.
func (f finder) sources() []func(context.Context) error {
	var sources []func(context.Context) error
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if tool := lookIn(f.path, name); tool != "" {
			sources = append(sources, func(ctx context.Context) error { return f.fromConda(ctx, tool) })
		}
	}
	return append(sources, f.fromEnvtest)
}

func (f finder) fromConda(ctx context.Context, tool string) error {
	say(f.progress, "Fetching Kubernetes %s and etcd from conda-forge into %s (once; a few hundred MB)", kubernetesVersion, f.condaDir())
	// A conda environment cannot be moved, so it is built in place.
	return fill(f.condaDir(), func() error {
		args := []string{"create", "--yes", "--prefix", f.condaDir(), "--override-channels", "--channel", "conda-forge"}
		cmd := exec.CommandContext(ctx, tool, slices.Concat(args, condaPackages)...)
		cmd.Stdout, cmd.Stderr = f.progress, f.progress
		cmd.WaitDelay = time.Second
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s could not install %v from conda-forge: %w", filepath.Base(tool), condaPackages, err)
		}
		return nil
	})
}

func (f finder) fromEnvtest(ctx context.Context) error {
	say(f.progress, "Fetching envtest's Kubernetes %s into %s (once; it has no controller manager)", envtestVersion, f.envtestDir())
	return fill(f.envtestDir(), func() error {
		if err := downloadEnvtest(ctx, f.envtestIndex, f.envtestDir()); err != nil {
			return fmt.Errorf("cannot download envtest's release for %s/%s: %w", runtime.GOOS, runtime.GOARCH, err)
		}
		return nil
	})
}

// fill empties dir, has fetch fill it, and marks it complete.
func fill(dir string, fetch func() error) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := fetch(); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	return os.WriteFile(filepath.Join(dir, completeMarker), nil, 0o644)
}

func isComplete(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, completeMarker))
	return err == nil
}
