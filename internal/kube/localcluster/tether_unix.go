//go:build unix

package localcluster

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// A tether ends programs when this process ends, however that happens.
//
// A parent-death signal exists only on Linux, and would not remove the files. So
// each program has a process group of its own, and is run by a script that leaves
// a watcher in that group. The watcher reads a pipe that only this process writes
// to, and which the kernel closes when this process dies.
type tether struct {
	dir  string
	pipe *os.File
}

// tetherScript takes the folder and the program. It opens the pipe for writing
// too, briefly, so that opening it to read cannot block. The group's ID cannot
// be reused while the watcher is in it, so the kill cannot hit a stranger.
const tetherScript = `#!/bin/sh
dir=%s program=%s
exec 4<>"$dir/tether" 3<"$dir/tether" 4>&-
(trap '' TERM; read -r why <&3 || rm -rf "$dir"; kill -s KILL -- -$$) >/dev/null 2>&1 &
exec "$program" "$@" 3<&-
`

// cutMessage gives every watcher a line to read, which tells it to leave the
// folder to Stop. There are more lines than watchers.
var cutMessage = strings.Repeat("\n", 64)

func newTether(dir string) (*tether, error) {
	path := filepath.Join(dir, "tether")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return nil, fmt.Errorf("cannot make the pipe %s: %w", path, err)
	}
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	return &tether{dir: dir, pipe: pipe}, nil
}

// wrap returns a path that runs the program tethered, provided that it is
// started as the leader of a new process group.
func (t *tether) wrap(name, program string) (string, error) {
	// A fork while the file is open would make running it fail as "busy".
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	path := filepath.Join(t.dir, name)
	return path, os.WriteFile(path, fmt.Appendf(nil, tetherScript, shellQuote(t.dir), shellQuote(program)), 0o700)
}

// cut kills the programs.
func (t *tether) cut() {
	_, _ = t.pipe.WriteString(cutMessage)
	_ = t.pipe.Close()
}

func ownProcessGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}

func shellQuote(s string) string {
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
