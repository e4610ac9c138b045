package scheduler

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/broker"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/logtest"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/service"
	"github.com/docket-queue/docket/store"
)

type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// host is a scheduler and its server, wired as in docket run.
type host struct {
	*testing.T
	nc      *nats.Conn
	process *service.Process
	said    *transcript
	stop    func()
}

func runIn(t *testing.T, dir string) host {
	server, err := broker.Embed(dir)
	check(t, err)
	nc, err := server.Connect("scheduler")
	check(t, err)
	h := host{T: t, nc: nc, said: &transcript{}}
	h.process = service.NewProcess(slog.New(slog.NewTextHandler(h.said, nil)))
	env := h.process.Service("scheduler")
	env.SetAside = server.SetAside
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { server.Supervise(ctx, env) })
	running.Go(func() { _ = Run(ctx, env, nc, dir, Retention{}) }) // Pebble may report a full disk as it closes
	h.stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		check(t, server.Close())
	})
	t.Cleanup(h.stop)
	return h
}

func (h host) eventually(what string, try func(context.Context) error) {
	h.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		ctx, cancel := context.WithTimeout(h.Context(), 20*time.Second)
		err := try(ctx)
		cancel()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			h.Fatalf("never happened: %s: %v\n%s", what, err, h.said)
		}
	}
}

// works waits until the scheduler has added a cycle, and the log both verifies and lets a new reader in.
func (h host) works() (log *store.Log, f *fold.Fold) {
	h.Helper()
	h.eventually("the log is whole, and has a new cycle", func(ctx context.Context) (err error) {
		if log, err = store.Open(ctx, h.nc); err != nil {
			return err
		}
		f = fold.New()
		follower, err := f.Resume(ctx, log)
		if err != nil {
			return err
		}
		follower.Close()
		if time.Since(f.State.Now.Std()) > time.Hour || !strings.Contains(h.said.String(), "msg=scheduling") {
			return fmt.Errorf("the last cycle is of %s", f.State.Now.Std())
		}
		if _, err := replay.Verify(log.Read(ctx), replay.Options{}); err != nil {
			return err
		}
		return h.process.Ready()
	})
	return log, f
}

// stored returns a data directory with logtest's story, in several blocks if wanted, and a scheduler's state of it.
func stored(t *testing.T, blocks, trimmed bool) (dir string, log *logtest.Log, workloads int) {
	dir = t.TempDir()
	log, server := logtest.Embedded(t, dir)
	log.Story()
	if trimmed {
		f := fold.New()
		for _, r := range log.Records {
			check(t, f.Take(r))
		}
		snapshot, err := f.Snapshot()
		check(t, err)
		check(t, log.PutSnapshot(t.Context(), snapshot.Position, snapshot.Data))
		check(t, log.Trim(t.Context(), 0, 0))
	}
	for i := 0; blocks && i < 20; i++ {
		log.Observe(padding(500 << 10))
	}
	check(t, server.Close())
	h := runIn(t, dir)
	_, f := h.works()
	h.stop()
	if !trimmed { // so that no snapshot stands for a lost block
		buckets, _ := filepath.Glob(filepath.Join(dir, "log/jetstream/*/streams/OBJ_*"))
		check(t, os.RemoveAll(buckets[0]))
	}
	disk, err := store.OpenProjection(filepath.Join(dir, "projection"))
	check(t, err)
	check(t, disk.Reset())
	check(t, f.Save(disk))
	check(t, disk.Close())
	if strings.Contains(h.said.String(), "damaged") {
		t.Fatalf("a whole log was taken for damaged:\n%s", h.said)
	}
	return dir, log, len(f.State.Workloads)
}

// padding is a large fact that changes nothing.
func padding(size int) events.Fact {
	return events.Fact{Deleted: &events.Deleted{UID: events.UID(strings.Repeat("x", size))}}
}

func alter(t *testing.T, dir, pattern string, change func([]byte) []byte) {
	paths, err := filepath.Glob(filepath.Join(dir, "log/jetstream/*/streams", pattern))
	if err != nil || len(paths) != 1 {
		t.Fatalf("%s matches %q: %v", pattern, paths, err)
	}
	data, err := os.ReadFile(paths[0])
	check(t, err)
	check(t, os.WriteFile(paths[0], change(data), 0o600))
}

func flip(percent int) func([]byte) []byte {
	return func(data []byte) []byte {
		data[(len(data)-1)*percent/100] ^= 1
		return data
	}
}

func cut(percent int) func([]byte) []byte {
	return func(data []byte) []byte { return data[:(len(data)-1)*percent/100] }
}

func TestDamageIsSurvivedAndReported(t *testing.T) {
	t.Parallel()
	type outcome int
	const shorter, sameState, newLog outcome = 0, 1, 2
	const log, bucket = "DOCKET/", "OBJ_DOCKET_SNAPSHOTS/"
	lastMessage := func(data []byte) []byte { return data[:bytes.LastIndex(data, []byte("docket."))-22] }
	type damage struct {
		name, file string
		change     func([]byte) []byte
		noPebble   bool
		want       outcome
	}
	for _, group := range []struct {
		name            string
		blocks, trimmed bool
		damages         []damage
	}{
		{"one block", false, false, []damage{
			{"first byte", log + "msgs/1.blk", flip(0), false, shorter},
			{"middle byte", log + "msgs/1.blk", flip(50), false, shorter},
			{"last byte", log + "msgs/1.blk", flip(100), true, shorter},
			{"emptied", log + "msgs/1.blk", cut(0), false, shorter},
			{"cut", log + "msgs/1.blk", cut(70), true, shorter},
			{"cut between records", log + "msgs/1.blk", lastMessage, true, shorter},
			{"metadata", log + "meta.inf", flip(40), true, sameState},
			{"metadata emptied", log + "meta.inf", cut(0), false, sameState},
			{"metadata's checksum", log + "meta.sum", flip(10), true, sameState},
		}},
		{"two blocks", true, false, []damage{
			{"older block", log + "msgs/1.blk", flip(50), false, sameState},
			{"older block emptied", log + "msgs/1.blk", cut(0), false, sameState},
			{"older block and no state", log + "msgs/1.blk", cut(50), true, newLog},
			{"newest block", log + "msgs/2.blk", flip(50), false, shorter},
		}},
		{"trimmed", false, true, []damage{
			{"metadata", log + "meta.inf", flip(60), true, sameState},
			{"bucket's metadata", bucket + "meta.inf", flip(50), true, sameState},
			{"snapshot", bucket + "msgs/1.blk", flip(30), false, sameState},
			{"snapshot and no state", bucket + "msgs/1.blk", flip(30), true, newLog},
		}},
	} {
		t.Run(group.name, func(t *testing.T) {
			t.Parallel()
			original, before, workloads := stored(t, group.blocks, group.trimmed)
			for _, d := range group.damages {
				t.Run(d.name, func(t *testing.T) {
					t.Parallel()
					dir := t.TempDir()
					check(t, os.CopyFS(dir, os.DirFS(original)))
					if d.noPebble {
						check(t, os.RemoveAll(filepath.Join(dir, "projection")))
					}
					alter(t, dir, d.file, d.change)
					h := runIn(t, dir)
					after, f := h.works()
					h.stop()
					aside, _ := filepath.Glob(filepath.Join(dir, "damaged/*/log/jetstream/*/streams/DOCKET/msgs/*.blk"))
					if replaced := after.ID() != before.ID(); replaced != (d.want == newLog) || replaced != (len(aside) > 0) {
						t.Errorf("a new log was begun: %v; set aside: %q\n%s", replaced, aside, h.said)
					}
					if d.want == sameState && len(f.State.Workloads) != workloads {
						t.Errorf("%d of %d Workloads are left", len(f.State.Workloads), workloads)
					}
					if !strings.Contains(h.said.String(), `msg="the log is damaged"`) {
						t.Errorf("the damage was not reported:\n%s", h.said)
					}
					h = runIn(t, dir)
					h.works()
					if strings.Contains(h.said.String(), "damaged") {
						t.Errorf("the damage is still there:\n%s", h.said)
					}
				})
			}
		})
	}
}
