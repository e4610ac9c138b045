// Package localcluster runs a real, throwaway Kubernetes control plane on
// loopback, for the demo and for tests.
//
// Call Start, create the CRDs, then StartControllers and RunNodes if Jobs
// should run, and Stop at the end. The user's own cluster is never contacted,
// whatever KUBECONFIG or USE_EXISTING_CLUSTER say. On Unix, the programs end
// and their files go even when this process is killed.
package localcluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/docket-queue/docket/internal/kube/certs"
)

const (
	// startTimeout is generous because test packages start several control
	// planes at once, on machines with few cores.
	startTimeout = 3 * time.Minute
	// logTailLines is how much of a program's log an error quotes.
	logTailLines = 8
)

// Options configures Start.
type Options struct {
	// Progress receives a line for each slow step. It may be nil.
	Progress io.Writer
	// APIServerFlags are added to the API server's, by name without dashes.
	APIServerFlags map[string]string
	// Fsync makes etcd wait for the disk, as a real cluster's does.
	Fsync bool
}

// ControlPlane is a running etcd and kube-apiserver.
type ControlPlane struct {
	// Config gives an administrator's access.
	Config *rest.Config
	// Kubeconfig is the path of a file that gives the same access.
	Kubeconfig string
	// Kubectl is the path of kubectl, or empty if none was found.
	Kubectl string

	dir      string
	programs programs
	progress io.Writer
	flags    map[string]string
	fsync    bool
	tether   *tether
	env      *envtest.Environment
	client   kubernetes.Interface

	mu          sync.Mutex
	logs        []*os.File
	controllers *controllerManager
	stopped     bool
}

// Start finds or fetches the programs and returns once the API server is
// ready. ctx bounds only the start; the control plane runs until Stop.
func Start(ctx context.Context, opts Options) (*ControlPlane, error) {
	// Without a logger, envtest prints a stack trace if 30 seconds have passed.
	ctrllog.SetLogger(ctrllog.Log.WithSink(ctrllog.NullLogSink{}))
	c := &ControlPlane{progress: opts.Progress, flags: opts.APIServerFlags, fsync: opts.Fsync}
	if c.progress == nil {
		c.progress = io.Discard
	}
	var err error
	if c.programs, err = newFinder(c.progress).find(ctx); err != nil {
		return nil, err
	}
	c.Kubectl = c.programs.kubectl
	if c.dir, err = os.MkdirTemp("", "docket-control-plane-"); err != nil {
		return nil, fmt.Errorf("cannot make a folder for the control plane: %w", err)
	}
	if err := c.start(ctx); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *ControlPlane) start(ctx context.Context) (err error) {
	say(c.progress, "Starting etcd and kube-apiserver from %s", filepath.Dir(c.programs.apiServer))
	if c.tether, err = newTether(c.dir); err != nil {
		return err
	}
	if c.env, err = c.environment(); err != nil {
		return err
	}
	if c.Config, err = c.env.Start(); err != nil {
		return fmt.Errorf("the control plane did not start: %w%s%s", err, c.logTail(etcd), c.logTail(apiServer))
	}
	c.Config.WarningHandler = rest.NoWarnings{}
	if c.client, err = kubernetes.NewForConfig(c.Config); err != nil {
		return err
	}
	c.Kubeconfig = filepath.Join(c.dir, "kubeconfig")
	if err := os.WriteFile(c.Kubeconfig, c.env.KubeConfig, 0o600); err != nil {
		return err
	}
	return ctx.Err()
}

func (c *ControlPlane) environment() (*envtest.Environment, error) {
	store := &envtest.Etcd{DataDir: filepath.Join(c.dir, "etcd-data")}
	server := &envtest.APIServer{CertDir: filepath.Join(c.dir, "certs")}
	if err := os.Mkdir(server.CertDir, 0o700); err != nil {
		return nil, err
	}
	var err error
	if store.Path, store.Out, err = c.prepare(etcd, c.programs.etcd); err != nil {
		return nil, err
	}
	if server.Path, server.Out, err = c.prepare(apiServer, c.programs.apiServer); err != nil {
		return nil, err
	}
	store.Err, server.Err = store.Out, server.Out
	if c.fsync {
		store.Configure().Disable("unsafe-no-fsync")
	}
	server.Configure().
		// Streamed lists need a newer etcd than conda-forge's 3.4.
		Set("feature-gates", "WatchList=false").
		Set("disable-admission-plugins", "ServiceAccount,TaintNodesByCondition").
		// Without these two it refuses to start on a machine with no network.
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none")
	proxy, err := frontProxyFlags(server.CertDir)
	if err != nil {
		return nil, err
	}
	maps.Copy(proxy, c.flags)
	for name, value := range proxy {
		server.Configure().Set(name, value)
	}
	return &envtest.Environment{
		ControlPlane:             envtest.ControlPlane{Etcd: store, APIServer: server, KubectlPath: c.Kubectl},
		UseExistingCluster:       new(false),
		ControlPlaneStartTimeout: startTimeout,
	}, nil
}

// frontProxyFlags let the API server pass requests on, as a real cluster's does.
func frontProxyFlags(dir string) (map[string]string, error) {
	flags := map[string]string{
		"requestheader-allowed-names": certs.FrontProxyName, "requestheader-username-headers": "X-Remote-User",
		"requestheader-group-headers": "X-Remote-Group", "requestheader-extra-headers-prefix": "X-Remote-Extra-",
	}
	authority, cert, key, err := certs.FrontProxy()
	for name, data := range map[string][]byte{"requestheader-client-ca-file": authority, "proxy-client-cert-file": cert, "proxy-client-key-file": key} {
		flags[name] = filepath.Join(dir, name)
		err = errors.Join(err, os.WriteFile(flags[name], data, 0o600))
	}
	return flags, err
}

// prepare returns the tethered path to run a program by, and its log file.
func (c *ControlPlane) prepare(name, path string) (string, io.Writer, error) {
	log, err := os.Create(filepath.Join(c.dir, name+".log"))
	if err != nil {
		return "", nil, err
	}
	c.logs = append(c.logs, log)
	path, err = c.tether.wrap(name, path)
	return path, log, err
}

// logTail quotes the end of a program's log, which Stop is about to remove.
func (c *ControlPlane) logTail(name string) string {
	text, err := os.ReadFile(filepath.Join(c.dir, name+".log"))
	if err != nil || len(text) == 0 {
		return ""
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	lines = lines[max(0, len(lines)-logTailLines):]
	return "\nthe log of " + name + " ends:\n  " + strings.Join(lines, "\n  ")
}

// Stop ends the programs and removes their files. Later calls do nothing.
func (c *ControlPlane) Stop() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return nil
	}
	c.stopped = true
	var errs []error
	if c.controllers != nil {
		c.controllers.stop()
	}
	if c.tether != nil {
		// Kill first: the data is thrown away, and a graceful API server
		// waits up to a minute for open watches.
		c.tether.cut()
	}
	if c.env != nil {
		if err := c.env.Stop(); err != nil && !alreadyEnded(err) {
			errs = append(errs, err)
		}
	}
	for _, log := range c.logs {
		errs = append(errs, log.Close())
	}
	return errors.Join(append(errs, os.RemoveAll(c.dir))...)
}

// alreadyEnded reports whether envtest failed only to signal a program that
// the tether had killed a moment before.
func alreadyEnded(err error) bool {
	return errors.Is(err, os.ErrProcessDone) || errors.Is(err, errNoProcess)
}

func say(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintf(w, format+"\n", args...)
}
