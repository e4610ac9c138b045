// Command compose-setup fills the volumes of compose.yaml before the other
// containers start, so that no secret is in the repository. It runs at each
// start, and keeps the secrets that it finds.
package main

import (
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// user is whom the other containers run as.
const user = 65532

func main() {
	dir := flag.String("dir", "", "directory in which the volumes are mounted")
	users := flag.String("nats-users", "", "NATS configuration of the users, without their passwords")
	kubeconfig := flag.String("kubeconfig", "", "kubeconfig of an external cluster")
	server := flag.String("api-server", "", "URL of the trial's API server, for the containers")
	published := flag.String("published-at", "", "URL of the trial's API server, for the user")
	flag.Parse()
	if err := setUp(volumes(*dir), *users, *kubeconfig, *server, *published); err != nil {
		fmt.Fprintln(os.Stderr, "compose-setup:", err)
		os.Exit(1)
	}
}

func setUp(v volumes, users, external, server, published string) (err error) {
	if v == "" || users == "" || (external == "") == (server == "") {
		return errors.New("give --dir, --nats-users, and either --kubeconfig or --api-server")
	}
	var kubeconfig []byte
	if external != "" {
		kubeconfig, err = externalCluster(external, v.path("ingest/kubeconfig"))
	} else {
		kubeconfig, err = trialCluster(v, server, published)
	}
	if err != nil {
		return err
	}
	return errors.Join(
		v.write("ingest/kubeconfig", kubeconfig),
		v.write("actuator/kubeconfig", kubeconfig),
		passwords(v, users),
		v.handOver(),
	)
}

// passwords writes them before the users, as NATS finds a variable only in its own file.
func passwords(v volumes, users string) error {
	rest, err := os.ReadFile(users)
	if err != nil {
		return err
	}
	var all []byte
	for _, name := range []string{"ingest", "scheduler", "actuator", "reader"} {
		password, err := v.keep(name+"/password", randomText)
		if err != nil {
			return err
		}
		all = fmt.Appendf(all, "%s_PASSWORD: %q\n", strings.ToUpper(name), password)
	}
	return v.write("nats/users.conf", append(all, rest...))
}

func randomText() ([]byte, error) { return []byte(rand.Text()), nil }

// volumes is the directory in which they are mounted.
type volumes string

func (v volumes) path(name string) string { return filepath.Join(string(v), name) }

// keep returns a file's contents, which it first creates if there are none.
func (v volumes) keep(name string, create func() ([]byte, error)) ([]byte, error) {
	data, err := os.ReadFile(v.path(name))
	if len(data) > 0 || (err != nil && !errors.Is(err, fs.ErrNotExist)) {
		return data, err
	}
	if data, err = create(); err != nil {
		return nil, err
	}
	return data, v.write(name, data)
}

// write replaces a file at once, as a running container may be reading it.
func (v volumes) write(name string, data []byte) error {
	next := v.path(name + ".next")
	if err := os.WriteFile(next, data, 0o600); err != nil {
		return err
	}
	if err := give(next); err != nil {
		return err
	}
	return os.Rename(next, v.path(name))
}

// handOver makes the volumes writable for their containers. New ones are root's.
func (v volumes) handOver() error {
	entries, err := os.ReadDir(string(v))
	for _, entry := range entries {
		err = errors.Join(err, give(v.path(entry.Name())))
	}
	return err
}

func give(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, user, user)
}
