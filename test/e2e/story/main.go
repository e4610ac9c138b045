package story

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// root is the module's folder, seen from test/e2e.
const root = "../.."

// scratch holds the programs, and the files of the shared Docket.
var scratch string

// Main builds the programs, runs the stories, and stops all that they started.
func Main(m *testing.M) int {
	// Stories mostly wait, so the number of cores is no guide. The clusters
	// have their own limits.
	_ = flag.Set("test.parallel", "256")
	flag.Parse()
	if testing.Short() {
		return m.Run()
	}
	// Without a logger, controller-runtime's client prints a stack trace after 30 seconds.
	ctrllog.SetLogger(ctrllog.Log.WithSink(ctrllog.NullLogSink{}))
	code := 1
	err := build()
	if err == nil {
		code = m.Run()
	}
	if err := errors.Join(err, stopClusters(), os.RemoveAll(scratch)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return code
}

func build() (err error) {
	if scratch, err = os.MkdirTemp("", "docket-e2e-"); err != nil {
		return err
	}
	return InstallPrograms(scratch)
}

// touchSources lists the programs' sources. This package imports few of them,
// so go test would otherwise report a cached pass after they have changed.
var touchSources = sync.OnceFunc(func() {
	for _, dir := range []string{"cmd", "deploy", "events", "internal", "projections", "store"} {
		_ = filepath.WalkDir(filepath.Join(root, dir), func(string, fs.DirEntry, error) error { return nil })
	}
})

// Parallel begins a test that runs the programs but needs no cluster.
func Parallel(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("end-to-end")
	}
	touchSources()
	t.Parallel()
}
