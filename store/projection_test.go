package store_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/docket-queue/docket/store"
)

func position(seq uint64) store.Position {
	return store.Position{Log: sampleLog, Seq: seq, Hash: [16]byte{15: byte(seq)}}
}

func save(p *store.Projection, seq uint64, changes map[string][]byte) error {
	return p.Save(position(seq), func(yield func(key, value []byte) bool) {
		for key, value := range changes {
			if !yield([]byte(key), value) {
				return
			}
		}
	})
}

func load(p *store.Projection) (store.Position, map[string]string, error) {
	state := map[string]string{}
	at, err := p.Load(func(key, value []byte) error {
		state[string(key)] = string(value)
		return nil
	})
	return at, state, err
}

func wantState(t *testing.T, p *store.Projection, wantAt store.Position, want map[string]string) {
	t.Helper()
	if at, got, err := load(p); err != nil || at != wantAt || !maps.Equal(got, want) {
		t.Fatalf("got %v at %v (error %v), want %v at %v", got, at, err, want, wantAt)
	}
}

func TestProjectionKeepsStateWithItsPosition(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	p := must(store.OpenProjection(dir))
	wantState(t, p, store.Position{}, nil)
	check(save(p, 1, map[string][]byte{"gone": []byte("1"), "": []byte("2"), "\xff": {}}))
	check(save(p, 2, map[string][]byte{"gone": nil}))
	if _, err := store.OpenProjection(dir); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Fatalf("a second open got error %v", err)
	}
	check(p.Close())
	if save(p, 3, nil) == nil || p.Reset() == nil {
		t.Error("a closed projection took a write")
	}

	p = must(store.OpenProjection(dir))
	defer func() { check(p.Close()) }()
	wantState(t, p, position(2), map[string]string{"": "2", "\xff": ""})
	_, err := p.Load(func(_, _ []byte) error { return os.ErrInvalid })
	wantError(t, err, os.ErrInvalid)
	check(p.Reset())
	wantState(t, p, store.Position{}, nil)
}

// Whichever file is damaged, and however, the projection holds the whole state
// of the position that it reports, or says that it doesn't.
func TestDamagedProjectionNeverLies(t *testing.T) {
	t.Parallel()
	const rounds, keysPerRound = 4, 200
	whole := t.TempDir()
	states := map[store.Position]map[string]string{{}: nil}
	state := map[string]string{}
	for round := range uint64(rounds) {
		// Opening turns the previous round's write-ahead log into a table.
		p := must(store.OpenProjection(whole))
		changes := map[string][]byte{}
		for i := range keysPerRound {
			key := fmt.Sprint(round, "/", i)
			state[key] = strings.Repeat(key, 20)
			changes[key] = []byte(state[key])
		}
		check(save(p, round+1, changes))
		check(p.Close())
		states[position(round+1)] = maps.Clone(state)
	}
	check(os.WriteFile(filepath.Join(whole, "notes.log"), []byte("mine"), 0o600))

	flip := func(eighths int) func(string) error {
		return func(path string) error {
			data := must(os.ReadFile(path))
			data = append(data, make([]byte, max(1-len(data), 0))...)
			data[(len(data)-1)*eighths/8] ^= 4
			return os.WriteFile(path, data, 0o600)
		}
	}
	damages := map[string]func(string) error{
		"removed": os.Remove, "flipped first": flip(0), "flipped amid": flip(4), "flipped late": flip(7), "flipped last": flip(8),
		"halved": func(path string) error { return os.Truncate(path, must(os.Stat(path)).Size()/2) },
	}
	for _, entry := range must(os.ReadDir(whole)) {
		if entry.Name() == "notes.log" {
			continue
		}
		for name, damage := range damages {
			t.Run(entry.Name()+" "+name, func(t *testing.T) {
				dir := t.TempDir()
				check(os.CopyFS(dir, os.DirFS(whole)))
				check(damage(filepath.Join(dir, entry.Name())))
				p := must(store.OpenProjection(dir))
				defer func() { _ = p.Close() }()
				if at, got, err := load(p); err == nil && !maps.Equal(got, states[at]) {
					t.Fatalf("got %d keys at %d, want %d", len(got), at.Seq, len(states[at]))
				}
				check(p.Reset())
				check(save(p, 9, map[string][]byte{"new": []byte("1")}))
				wantState(t, p, position(9), map[string]string{"new": "1"})
				must(os.Stat(filepath.Join(dir, "notes.log")))
			})
		}
	}
}
