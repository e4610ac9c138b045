package story

import (
	"context"
	"testing"
	"time"
)

// Background starts a command that prints until it is stopped. Logged has what it printed.
func Background(t *testing.T, program string, args ...string) *Process {
	t.Helper()
	p := &Process{Program: program, Args: args, cmd: command(context.Background(), program, args...), ended: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = &p.log, &p.log
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState has the outcome
		close(p.ended)
	}()
	t.Cleanup(p.Kill)
	return p
}

// ExitCode waits for it to end by itself, and returns -1 if it does not.
func (p *Process) ExitCode() int {
	select {
	case <-p.ended:
		return p.cmd.ProcessState.ExitCode()
	case <-time.After(patience):
		return -1
	}
}
