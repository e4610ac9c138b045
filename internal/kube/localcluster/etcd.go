package localcluster

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
)

// startEtcd returns the URL for its clients.
func (c *ControlPlane) startEtcd(ctx context.Context, fsync bool) (string, error) {
	clients, err := c.reserveAddress()
	if err != nil {
		return "", err
	}
	peers, err := c.reserveAddress()
	if err != nil {
		return "", err
	}
	url := "http://" + clients
	flags := map[string]string{
		"data-dir":              filepath.Join(c.dir, "etcd-data"),
		"listen-client-urls":    url,
		"advertise-client-urls": url,
		"listen-peer-urls":      "http://" + peers,
	}
	const noFsync = "unsafe-no-fsync"
	if !fsync && hasFlag(ctx, c.programs.etcd, noFsync) {
		flags[noFsync] = "true"
	}
	c.etcd, err = c.newProcess(etcd, c.programs.etcd, flags)
	if err != nil {
		return "", err
	}
	return url, c.etcd.startAndAwait(ctx, func(ctx context.Context) error {
		response, err := get(ctx, url+"/health")
		if err != nil {
			return err
		}
		return response.Body.Close()
	})
}

func hasFlag(ctx context.Context, program, flag string) bool {
	help, _ := exec.CommandContext(ctx, program, "--help").CombinedOutput() // some versions exit with 2
	return bytes.Contains(help, []byte("--"+flag))
}

// get fails unless the status is 200.
func get(ctx context.Context, url string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, fmt.Errorf("%s answers %s", url, response.Status)
	}
	return response, nil
}
