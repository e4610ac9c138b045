package localcluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// startTimeout is generous because test packages start several control
	// planes at once, on machines with few cores.
	startTimeout = 3 * time.Minute
	pollInterval = 100 * time.Millisecond
	// logTailLines is how much of a program's log an error quotes.
	logTailLines = 8
)

// A process is one of the control plane's programs. It can start again after a kill.
type process struct {
	name    string
	path    string // of its tether script
	args    []string
	logPath string

	cmd   *exec.Cmd
	ended chan struct{}
}

// newProcess takes flags by name, without dashes.
func (c *ControlPlane) newProcess(name, program string, flags map[string]string) (*process, error) {
	path, err := c.tether.wrap(name, program)
	if err != nil {
		return nil, err
	}
	p := &process{name: name, path: path, logPath: filepath.Join(c.dir, name+".log")}
	for _, flag := range slices.Sorted(maps.Keys(flags)) {
		p.args = append(p.args, "--"+flag+"="+flags[flag])
	}
	return p, nil
}

func (p *process) start() error {
	log, err := os.OpenFile(p.logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // the program has its own descriptor
	cmd := exec.Command(p.path, p.args...)
	cmd.Stdout = log
	cmd.Stderr = log
	cmd.SysProcAttr = ownProcessGroup()
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // its log says why
		close(ended)
	}()
	p.cmd = cmd
	p.ended = ended
	return nil
}

// await returns nil once ready does, and gives up if the program exits.
func (p *process) await(ctx context.Context, ready func(context.Context) error) error {
	var notReady error
	err := wait.PollUntilContextTimeout(ctx, pollInterval, startTimeout, true, func(ctx context.Context) (bool, error) {
		select {
		case <-p.ended:
			return false, errors.New("it exited")
		default:
		}
		notReady = ready(ctx)
		return notReady == nil, nil
	})
	if errors.Is(err, context.DeadlineExceeded) && notReady != nil {
		return fmt.Errorf("%w: %w", err, notReady)
	}
	return err
}

// startAndAwait quotes the program's log in its error.
func (p *process) startAndAwait(ctx context.Context, ready func(context.Context) error) error {
	err := p.start()
	if err == nil {
		err = p.await(ctx, ready)
	}
	return p.startError(err)
}

// startError adds the end of the log to an error, since Stop removes the log.
func (p *process) startError(err error) error {
	if err == nil {
		return nil
	}
	text, _ := os.ReadFile(p.logPath) // there may be none
	if len(text) == 0 {
		return fmt.Errorf("%s did not start: %w", p.name, err)
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	lines = lines[max(0, len(lines)-logTailLines):]
	return fmt.Errorf("%s did not start: %w\nits log ends:\n  %s", p.name, err, strings.Join(lines, "\n  "))
}

// kill does nothing for a process that is nil or was never started.
func (p *process) kill() {
	if p == nil || p.cmd == nil {
		return
	}
	_ = p.cmd.Process.Kill() // fails only if it has ended
	<-p.ended
}
