package localcluster

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// PIDs returns the process IDs of etcd and the API server. It works only on Unix.
func (c *ControlPlane) PIDs() (etcdPID, apiServerPID int, _ error) {
	etcdPID, err1 := c.pid(etcd)
	apiServerPID, err2 := c.pid(apiServer)
	return etcdPID, apiServerPID, errors.Join(err1, err2)
}

// pid reads what the program's tether script wrote.
func (c *ControlPlane) pid(name string) (int, error) {
	text, err := os.ReadFile(filepath.Join(c.dir, name+".pid"))
	if err != nil {
		return 0, fmt.Errorf("cannot find the process of %s: %w", name, err)
	}
	return strconv.Atoi(strings.TrimSpace(string(text)))
}
