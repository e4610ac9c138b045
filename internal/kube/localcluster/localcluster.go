// Package localcluster runs a real, throwaway Kubernetes control plane on
// loopback, for the demo and for tests.
//
// Call Start, create the CRDs, then StartControllers and RunNodes if Jobs
// should run, and Stop at the end. The user's own cluster is never contacted,
// whatever KUBECONFIG says. On Unix, the programs end and their files go even
// when this process is killed.
//
// controller-runtime's envtest would do most of this. But merely linking it makes
// a program create a cache folder as it starts, and panic if it cannot.
package localcluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

var errStopped = errors.New("the control plane was stopped")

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

	dir          string
	programs     programs
	progress     io.Writer
	tether       *tether
	client       kubernetes.Interface
	reservations []io.Closer // of the addresses

	mu          sync.Mutex
	etcd        *process
	apiServer   *process
	controllers *process
	stopped     bool
}

// Start finds or fetches the programs and returns once the API server is
// ready. ctx bounds only the start; the control plane runs until Stop.
func Start(ctx context.Context, opts Options) (*ControlPlane, error) {
	c := &ControlPlane{progress: opts.Progress}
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
	if err := c.start(ctx, opts); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *ControlPlane) start(ctx context.Context, opts Options) (err error) {
	say(c.progress, "Starting etcd and kube-apiserver from %s", filepath.Dir(c.programs.apiServer))
	if c.tether, err = newTether(c.dir); err != nil {
		return err
	}
	etcdURL, err := c.startEtcd(ctx, opts.Fsync)
	if err != nil {
		return err
	}
	return c.startAPIServer(ctx, etcdURL, opts.APIServerFlags)
}

// PIDs returns the process IDs of etcd and the API server.
func (c *ControlPlane) PIDs() (etcdPID, apiServerPID int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.etcd.cmd.Process.Pid, c.apiServer.cmd.Process.Pid
}

// Stop ends the programs and removes their files. Later calls do nothing.
func (c *ControlPlane) Stop() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped {
		return nil
	}
	c.stopped = true
	// The data is thrown away, and a graceful API server would wait up to a
	// minute for open watches.
	c.controllers.kill()
	c.apiServer.kill()
	c.etcd.kill()
	if c.tether != nil {
		c.tether.cut()
	}
	var errs []error
	for _, reservation := range c.reservations {
		errs = append(errs, reservation.Close())
	}
	return errors.Join(append(errs, os.RemoveAll(c.dir))...)
}

func say(w io.Writer, format string, args ...any) {
	_, _ = fmt.Fprintf(w, format+"\n", args...)
}
