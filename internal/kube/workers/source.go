package workers

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/observe"
)

const (
	confinedFolder = "/etc/multikueue/kubeconfigs"
	maxFileSize    = 1 << 20 // what a Secret can hold
	fileEvery      = time.Second
	// fileSettles is how long a file must stay the same, lest it be half written.
	fileSettles = 100 * time.Millisecond
)

// location is where a kubeconfig is, or why there is none.
type location struct {
	secret, path string
	why          *fault
}

func locationOf(cluster *v1beta2.MultiKueueCluster) location {
	switch source := cluster.Spec.ClusterSource; {
	case source.ClusterProfileRef != nil:
		return location{why: errProfile}
	case source.KubeConfig == nil || source.KubeConfig.Location == "":
		return location{why: errNoLocation}
	case source.KubeConfig.LocationType == v1beta2.LocationTypePath:
		return location{path: source.KubeConfig.Location}
	default:
		return location{secret: source.KubeConfig.Location}
	}
}

// reading is a kubeconfig's text, or why there is none.
type reading struct {
	text []byte
	why  *fault
}

func (r reading) same(other reading) bool {
	return r.why == other.why && bytes.Equal(r.text, other.text)
}

// read follows a location until stop is called. A reading may come twice.
func (f *Pool) read(ctx context.Context, at location) (_ latest[reading], stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	out := newLatest[reading]()
	var running sync.WaitGroup
	switch {
	case at.why != nil:
		out.set(reading{why: at.why})
	case at.secret != "":
		running.Go(func() { f.watchSecret(ctx, at.secret, out) })
	default:
		folder := ""
		if f.opts.Config.MultiKueue.ConfinePaths {
			folder = confinedFolder
		}
		running.Go(func() { pollFile(ctx, at.path, folder, out) })
	}
	return out, func() {
		cancel()
		running.Wait()
	}
}

// watchSecret keeps the last reading while the manager's API server is away,
// since that says nothing about the worker.
func (f *Pool) watchSecret(ctx context.Context, name string, out latest[reading]) {
	sink := &secretSink{out: out}
	overdue := time.AfterFunc(silence, func() { sink.fail(errSecretUnreadable) })
	defer overdue.Stop()
	cursor := f.opts.Local.SecretCursor(f.opts.Config.MultiKueue.Namespace, name, sink)
	for delay := firstRetry; ; delay = min(2*delay, maxRetry) {
		began := time.Now()
		if err := cursor.Run(ctx); apierrors.IsForbidden(err) {
			sink.fail(errSecretForbidden)
		}
		if time.Since(began) > maxRetry {
			delay = firstRetry
		}
		if !sleep(ctx, delay) {
			return
		}
	}
}

type secretSink struct {
	out latest[reading]

	mu   sync.Mutex
	read bool
}

func (s *secretSink) fail(why *fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.read {
		s.out.set(reading{why: why})
	}
}

func (s *secretSink) Listed(items []observe.Seen, _ string) {
	if len(items) == 0 {
		s.Changed(observe.Seen{}, true)
	} else {
		s.Changed(items[0], false)
	}
}

func (s *secretSink) Changed(item observe.Seen, deleted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.read = true
	switch secret, ok := item.Object.(*corev1.Secret); {
	case deleted || !ok:
		s.out.set(reading{why: errNoSecret})
	case len(secret.Data["kubeconfig"]) == 0:
		s.out.set(reading{why: errNoKey})
	default:
		s.out.set(reading{text: secret.Data["kubeconfig"]})
	}
}

func (*secretSink) Connected(bool) {}

func pollFile(ctx context.Context, path, folder string, out latest[reading]) {
	for before, delay := readFile(path, folder), fileSettles; sleep(ctx, delay); {
		if now := readFile(path, folder); now.same(before) {
			out.set(now)
			delay = fileEvery
		} else {
			before, delay = now, fileSettles
		}
	}
}

// readFile reads a file, which has to be in the folder if one is given.
func readFile(path, folder string) reading {
	if folder != "" {
		var why *fault
		path, why = confine(path, folder)
		if why != nil {
			return reading{why: why}
		}
	}
	// Merely opening a device can have effects.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return reading{why: errNotRegular}
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may have become a pipe since
	if err != nil {
		return reading{why: errNoFile}
	}
	defer file.Close()
	_ = file.SetReadDeadline(time.Now().Add(grace)) // only files that can block have deadlines
	switch text, err := io.ReadAll(io.LimitReader(file, maxFileSize+1)); {
	case err != nil:
		return reading{why: errNoFile}
	case len(text) > maxFileSize:
		return reading{why: errTooLarge}
	default:
		return reading{text: text}
	}
}

func confine(path, folder string) (string, *fault) {
	if !filepath.IsAbs(path) {
		return "", errUnconfined
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		// Do not tell which files exist elsewhere.
		if within(folder, path) {
			return "", errNoFile
		}
		return "", errUnconfined
	}
	folder, err = filepath.EvalSymlinks(folder)
	if err != nil || !within(folder, resolved) {
		return "", errUnconfined
	}
	return resolved, nil
}

func within(folder, path string) bool {
	rest, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rest)
}
