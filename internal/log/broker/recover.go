package broker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"
)

const (
	// damagedDir, in a data directory, keeps what was set aside. Nothing removes it.
	damagedDir = "damaged"
	// spareBytes must be free for the server to start: a few of the largest records.
	spareBytes = 4 << 20
	// retryEvery is how often a disk that was full is tried.
	retryEvery = time.Second
)

// Health is where an Embedded server reports.
type Health interface {
	// Obstacle says why the server takes no writes, or with an empty why that it does again.
	Obstacle(name, why string)
	// Damaged says what the log has lost.
	Damaged(what string)
}

// Supervise reports the damage that the server was started with. Then it
// restarts the server after each failed write, once the disk takes writes again,
// since NATS stores nothing more until then. It returns when ctx ends.
func (e *Embedded) Supervise(ctx context.Context, health Health) {
	for {
		for _, what := range e.takeDamage() {
			health.Damaged(what)
		}
		var err error
		select {
		case <-ctx.Done():
			return
		case cause := <-e.failed:
			err = errors.New(cause)
		}
		for err != nil {
			health.Obstacle(
				"disk",
				fmt.Sprintf("cannot write to the data directory; free some disk space, and Docket goes on by itself: %v", err),
			)
			select {
			case <-ctx.Done():
				return
			case <-time.After(retryEvery):
			}
			err = hasRoom(e.dataDir)
			if err == nil {
				err = e.restart(func() error { return e.examine(true) })
			}
		}
		health.Obstacle("disk", "")
		slog.Info("restarted the embedded NATS server, as its disk takes writes again")
	}
}

// SetAside moves the log and its snapshots to the directory that it returns,
// and leaves the server empty.
func (e *Embedded) SetAside() (dir string, err error) {
	err = e.restart(func() error {
		if dir, err = e.newAside(); err != nil {
			return err
		}
		e.maxStore = 0
		return os.Rename(e.storeDir, filepath.Join(dir, logDir))
	})
	if err != nil {
		signal(e.failed, err.Error())
		return "", fmt.Errorf("cannot set the log aside: %w", err)
	}
	return dir, nil
}

// restart calls meanwhile while no server runs. The connections come back by themselves.
func (e *Embedded) restart(meanwhile func() error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return errStopped
	}
	// Its limit would be taken from the little room that there is just now.
	old := e.server.Load()
	if _, reserved, err := old.JetStreamReservedResources(); err == nil {
		e.maxStore = max(old.JetStreamConfig().MaxStore, reserved+spareBytes)
	}
	e.stop()
	select {
	case <-e.failed:
	default:
	}
	if err := meanwhile(); err != nil {
		return err
	}
	return e.start()
}

// examine notes damage, and keeps a copy of each block that NATS is about to cut.
// A write that failed was not acknowledged, so what it has left is no damage.
func (e *Embedded) examine(writeFailed bool) error {
	found, err := inspect(e.storeDir)
	if err != nil {
		return fmt.Errorf("cannot check the log's files: %w", err)
	}
	for _, f := range found {
		if f.torn && writeFailed {
			continue
		}
		if f.path != "" {
			kept, err := e.keep(f.path)
			if err != nil {
				return fmt.Errorf("%s, and cannot be copied; free some disk space: %w", f.what, err)
			}
			f.what += "; a copy is in " + kept
		}
		e.damage = append(e.damage, f.what)
	}
	return nil
}

func (e *Embedded) keep(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	dir, err := e.newAside()
	if err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, filepath.Base(path)), data, 0o600)
}

func (e *Embedded) newAside() (string, error) {
	parent := filepath.Join(e.dataDir, damagedDir)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, time.Now().UTC().Format("2006-01-02T150405Z-"))
}

func (e *Embedded) takeDamage() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	damage := e.damage
	e.damage = nil
	return damage
}

// hasRoom tries, since free space is not all that a write needs.
func hasRoom(dir string) error {
	path := filepath.Join(dir, "room")
	return errors.Join(os.WriteFile(path, make([]byte, spareBytes), 0o600), os.RemoveAll(path))
}

func signal(to chan<- string, news string) {
	select {
	case to <- news:
	default:
	}
}
