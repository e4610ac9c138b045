package projections

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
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
	// totalsFile has the totals from one Follower's Close to the next one's Resume.
	totalsFile string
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
	return &Cache{state: state, history: index, totalsFile: filepath.Join(dataDir, "totals")}, nil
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

// keepTotals spares the next Follower a recount. If it fails, there is one.
func (c *Cache) keepTotals(data []byte) {
	_ = os.WriteFile(c.totalsFile, binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), 0o600)
}

// takeTotals returns what keepTotals was given, or nil. It does so only once, as they are outdated from then on.
func (c *Cache) takeTotals() []byte {
	data, err := os.ReadFile(c.totalsFile)
	end := len(data) - crc32.Size
	if err != nil || os.Remove(c.totalsFile) != nil || end < 0 || binary.BigEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return nil
	}
	return data[:end]
}
