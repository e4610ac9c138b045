package localcluster

import (
	"fmt"
	"os"
)

// RestartAPIServer kills the API server, and returns once a new one is ready at
// the same address. That knows no change from before its start, so a watch that
// has missed one cannot be resumed. It works only on Unix.
func (c *ControlPlane) RestartAPIServer() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	pid, err := c.pid(apiServer)
	if err != nil {
		return err
	}
	process, err := os.FindProcess(pid)
	if err == nil {
		err = process.Kill()
	}
	if err != nil {
		return err
	}
	server := c.env.ControlPlane.APIServer
	if err := server.Stop(); err != nil && !alreadyEnded(err) {
		return err
	}
	if err := server.Start(); err != nil {
		return fmt.Errorf("the API server did not start again: %w%s", err, c.logTail(apiServer))
	}
	return nil
}
