package story

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/gofrs/flock"
)

// programPackages gives the package of each program that the tests run.
var programPackages = map[string]string{
	"actuator":      "./cmd/actuator",
	"docket":        "./cmd/docket",
	"ingest":        "./cmd/ingest",
	"scheduler":     "./cmd/scheduler",
	"compose-setup": "./deploy/compose/compose-setup",
	"nats-server":   "github.com/nats-io/nats-server/v2",
}

// InstallPrograms puts this tree's programs, and nats-server, in dir.
//
// All test packages build into one folder of the user's cache, where go build
// links only a program whose inputs have changed. A package then takes hard
// links while it still holds the folder's lock. So a later build, of other code,
// cannot change the programs of a test that is running.
func InstallPrograms(dir string) error {
	shared, err := sharedProgramDir()
	if err != nil {
		return buildPrograms(dir)
	}
	lock := flock.New(shared + ".lock")
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	defer func() { _ = lock.Unlock() }()
	// The marker is absent after an interrupted build, which may have left half a program.
	complete := filepath.Join(shared, ".complete")
	if err := os.Remove(complete); err != nil {
		if err := os.RemoveAll(shared); err != nil {
			return err
		}
	}
	if err := buildPrograms(shared); err != nil {
		return err
	}
	for name := range programPackages {
		if err := linkOrCopy(filepath.Join(shared, name), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return os.WriteFile(complete, nil, 0o644)
}

func sharedProgramDir() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "docket", "test-programs")
	return dir, os.MkdirAll(dir, 0o755)
}

func buildPrograms(dir string) error {
	// Without debug information, linking takes half the time.
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", dir+string(filepath.Separator))
	cmd.Args = append(cmd.Args, slices.Sorted(maps.Values(programPackages))...)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build the programs: %w\n%s", err, out)
	}
	return nil
}

// linkOrCopy copies only between file systems.
func linkOrCopy(from, to string) error {
	if err := os.Link(from, to); err == nil {
		return nil
	}
	// A fork while the copy is open would make running it fail as "busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	program, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, program, 0o755)
}
