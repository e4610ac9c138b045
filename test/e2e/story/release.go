package story

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

const (
	// releaseCommit is the last release.
	releaseCommit = "4ddcdee"
	// Released is the folder of its programs, for a Process's Program.
	Released = "released/"
)

var errNoRelease = errors.New(
	"needs git, and the commit " + releaseCommit + " of the last release; in a shallow clone, run git fetch --unshallow",
)

// needRelease skips a test if the last release's source is not to be had.
func needRelease(t *testing.T) {
	t.Helper()
	if err := linkRelease(); errors.Is(err, errNoRelease) {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
}

// linkRelease builds the programs only once on a machine, since their source never changes.
var linkRelease = sync.OnceValue(func() error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	programs := filepath.Join(cache, "docket", "release-"+releaseCommit)
	if _, err := os.Stat(programs); err != nil {
		if err := buildRelease(programs); err != nil {
			return err
		}
	}
	return os.Symlink(programs, filepath.Join(scratch, Released))
})

// ReleasedSource returns the files of the last release, from the repository at dir.
func ReleasedSource(dir string, paths ...string) (fs.FS, error) {
	git := exec.Command("git", append([]string{"archive", "--format=zip", releaseCommit}, paths...)...)
	git.Dir = dir
	archive, err := git.Output()
	if err != nil {
		return nil, errNoRelease
	}
	return zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
}

func buildRelease(programs string) (err error) {
	source, err := ReleasedSource(root)
	if err != nil {
		return err
	}
	work := fmt.Sprint(programs, ".", os.Getpid())
	defer func() { err = errors.Join(err, os.RemoveAll(work)) }()
	if err := os.CopyFS(work, source); err != nil {
		return err
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", "bin/", "./cmd/...")
	build.Dir = work
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build the last release: %w\n%s", err, out)
	}
	if err := os.Rename(filepath.Join(work, "bin"), programs); !errors.Is(err, os.ErrExist) { // another run may have been first
		return err
	}
	return nil
}

// Become stops it, and starts the program of the same name in a folder: Released, or "" for this tree's.
func (p *Process) Become(folder string) error {
	if p.running() {
		if err := p.Stop(); err != nil {
			return err
		}
	}
	p.Program = folder + filepath.Base(p.Program)
	return p.Start()
}
