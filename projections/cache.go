package projections

import (
	"errors"
	"path/filepath"

	"github.com/docket-queue/docket/internal/query/history"
	"github.com/docket-queue/docket/store"
)

// Cache is what a [Follower] keeps in Pebble: the state, and the index of each
// Workload's history. Both are rebuilt from the log when they are lost or
// damaged. A Cache serves one Follower at a time. The zero Cache keeps nothing.
type Cache struct {
	state   *store.Projection // may be nil
	history *history.Index    // may be nil
}

// OpenCache opens or creates a Cache in a scheduler's data directory.
func OpenCache(dataDir string) (*Cache, error) {
	state, err := store.OpenProjection(filepath.Join(dataDir, "projection"))
	if err != nil {
		return nil, err
	}
	index, err := history.Open(filepath.Join(dataDir, "history"))
	if err != nil {
		return nil, errors.Join(err, state.Close())
	}
	return &Cache{state: state, history: index}, nil
}

// Close writes out what was saved, and releases the directories.
func (c *Cache) Close() (err error) {
	if c.history != nil {
		err = c.history.Close()
	}
	if c.state != nil {
		err = errors.Join(err, c.state.Close())
	}
	return err
}
