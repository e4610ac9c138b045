package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"regexp"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// The first byte of each key says what it holds.
//
// Pebble takes a damaged manifest for a torn one, and then silently lacks a
// run of batches while it has later ones. So the first Save writes formatKey,
// and each moves the position to a new key: a lost run leaves either no format
// or two positions.
const (
	formatKey      = 'f'
	positionPrefix = 'p' // then the number of the Save
	statePrefix    = 's' // then the caller's key

	projectionFormat = 1
)

// pebbleFile matches the files that Pebble writes, but for its lock.
var pebbleFile = regexp.MustCompile(
	`^(\d{6,}\.(sst|log|blob)|(MANIFEST|OPTIONS)-\d{6,}|temporary\.\d+\.dbtmp|marker\.(manifest|format-version)\..+)$`,
)

// Projection keeps state that was derived from a log, with the position that
// it was derived up to. It is a disposable cache: after a crash it may be some
// Saves behind, and after damage it is empty. It is not safe for concurrent use.
type Projection struct {
	dir   string
	lock  *pebble.Lock
	db    *database
	at    Position
	saves uint64
	batch pebble.Batch
}

// OpenProjection opens or creates a Projection. One that is damaged is emptied.
func OpenProjection(dir string) (*Projection, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the state directory: %w", err)
	}
	lock, err := pebble.LockDirectory(dir, vfs.Default)
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("cannot lock the state directory: %w", err)
	}
	if err != nil {
		return nil, fmt.Errorf(
			"the state directory %q is in use by another process; stop that one or choose another directory (%w)",
			dir,
			err,
		)
	}
	p := &Projection{dir: dir, lock: lock}
	err = p.open()
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		err = p.Reset()
	}
	if err != nil {
		_ = p.Close()
		return nil, fmt.Errorf("cannot open the state directory %q: %w", dir, err)
	}
	return p, nil
}

func (p *Projection) open() error {
	p.db, p.at, p.saves = &database{}, Position{}, 0
	if err := p.db.open(p.dir, p.lock); err != nil {
		return err
	}
	var format []byte
	positions := 0
	err := p.db.scan([]byte{formatKey}, []byte{statePrefix}, func(key, value []byte) error {
		if key[0] == formatKey {
			format = bytes.Clone(value)
			return nil
		}
		positions++
		_, keyErr := binary.Decode(key[1:], binary.BigEndian, &p.saves)
		_, valueErr := binary.Decode(value, binary.BigEndian, &p.at)
		return errors.Join(keyErr, valueErr)
	})
	fresh := positions == 0 && format == nil
	if err == nil && !fresh && (positions != 1 || !bytes.Equal(format, []byte{projectionFormat})) {
		return errors.New("it lacks some batches, or has another format")
	}
	return err
}

// Load visits every key in order, and returns the position of the state: zero
// if nothing was saved. The slices are valid only during the visit. After an
// error, discard what was visited and call Reset.
func (p *Projection) Load(visit func(key, value []byte) error) (Position, error) {
	err := p.db.scan([]byte{statePrefix}, []byte{statePrefix + 1}, func(key, value []byte) error {
		return visit(key[1:], value)
	})
	if err != nil {
		return Position{}, fmt.Errorf("cannot load the state in %q: %w", p.dir, err)
	}
	return p.at, nil
}

// Scan visits in order the keys from lower up to, but without, upper. The slices
// are valid only during the visit. An error of visit ends it, and is returned.
func (p *Projection) Scan(lower, upper []byte, visit func(key, value []byte) error) error {
	return p.db.scan(append([]byte{statePrefix}, lower...), append([]byte{statePrefix}, upper...), func(key, value []byte) error {
		return visit(key[1:], value)
	})
}

// View is a Projection as it was at one time. Another goroutine may use it.
type View struct {
	db   *database
	keys *pebble.Iterator
	at   Position
}

// View returns the present state. Close it before the Projection is reset or closed.
func (p *Projection) View() (*View, error) {
	if err := p.db.usable(); err != nil {
		return nil, err
	}
	keys, err := p.db.db.NewIter(&pebble.IterOptions{LowerBound: []byte{statePrefix}, UpperBound: []byte{statePrefix + 1}})
	if err != nil {
		return nil, err
	}
	return &View{p.db, keys, p.at}, nil
}

// At returns the position of the state.
func (v *View) At() Position { return v.at }

// Load is as the Projection's.
func (v *View) Load(visit func(key, value []byte) error) (Position, error) {
	err := visitAll(v.keys, func(key, value []byte) error { return visit(key[1:], value) })
	if unread := v.keys.Error(); unread != nil {
		v.db.fail(unread) // so that the next Save fails, and the Projection is reset
	}
	return v.at, errors.Join(err, v.db.failure())
}

// Close releases the View.
func (v *View) Close() error { return v.keys.Close() }

// Save writes changes and their position, all or nothing, without waiting for
// the disk. A nil value deletes its key. After an error, only Reset and Close
// are of use.
func (p *Projection) Save(at Position, changes iter.Seq2[[]byte, []byte]) error {
	position, err := binary.Append(nil, binary.BigEndian, at)
	if err != nil {
		return err
	}
	// A batch that has no index takes every write, so only commit can fail.
	batch := &p.batch
	defer batch.Reset() // it keeps a small buffer for the next
	if p.saves == 0 {
		_ = batch.Set([]byte{formatKey}, []byte{projectionFormat}, nil)
	}
	_ = batch.Delete(positionKey(p.saves), nil)
	_ = batch.Set(positionKey(p.saves+1), position, nil)
	if changes != nil {
		prefixed := []byte{statePrefix}
		for key, value := range changes {
			prefixed = append(prefixed[:1], key...)
			if value == nil {
				_ = batch.Delete(prefixed, nil)
			} else {
				_ = batch.Set(prefixed, value, nil)
			}
		}
	}
	if err := p.db.commit(batch); err != nil {
		return fmt.Errorf("cannot save the state in %q: %w", p.dir, err)
	}
	p.at = at
	p.saves++
	return nil
}

func positionKey(save uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{positionPrefix}, save)
}

// Reset empties the Projection, even a damaged one. Files in its directory
// that aren't Pebble's stay.
func (p *Projection) Reset() error {
	if p.lock == nil {
		return errClosed
	}
	_ = p.db.close() // whatever is wrong with it is about to go
	entries, err := os.ReadDir(p.dir)
	for _, entry := range entries {
		if err == nil && pebbleFile.MatchString(entry.Name()) {
			err = os.Remove(filepath.Join(p.dir, entry.Name()))
		}
	}
	if err == nil {
		err = p.open()
	}
	if err != nil {
		return fmt.Errorf("cannot empty the state in %q: %w", p.dir, err)
	}
	return nil
}

// Close writes out what was saved and releases the directory.
func (p *Projection) Close() error {
	if p.lock == nil {
		return nil
	}
	err := errors.Join(p.db.close(), p.lock.Close())
	p.lock = nil
	return err
}
