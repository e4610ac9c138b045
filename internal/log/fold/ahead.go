package fold

import (
	"iter"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fastcbor"
	"github.com/docket-queue/docket/store"
)

// Records go from one goroutine to the other in batches of about this size, of
// which a few may wait.
const aheadBytes, aheadBatches = 64 << 10, 4

// decoded is a record with what it holds. If that cannot be decoded, the fold
// finds out by itself.
type decoded struct {
	record store.Record
	err    error
	facts  []events.Fact
	cycle  *events.Cycle
}

func decode(record store.Record, err error, table *fastcbor.Table) decoded {
	d := decoded{record: record, err: err}
	switch record.Subject {
	case store.Facts:
		if facts, err := decodeFacts(record.Data, table); err == nil {
			d.facts = facts
		}
	case store.Cycles:
		if cycle, err := decodeCycle(record.Data); err == nil {
			d.cycle = cycle
		}
	}
	return d
}

// Ahead yields records for this fold to take, and has another goroutine read and
// decode the next meanwhile. It is for records that never keep a reader waiting.
func (f *Fold) Ahead(records iter.Seq2[store.Record, error]) iter.Seq2[store.Record, error] {
	return func(yield func(store.Record, error) bool) {
		batches := make(chan []decoded, aheadBatches)
		quit := make(chan struct{})
		go decodeBatches(records, batches, quit)
		defer func() {
			close(quit)
			f.next = nil
			for range batches { // until decodeBatches has stopped reading
				continue
			}
		}()
		for batch := range batches {
			for i := range batch {
				f.next = &batch[i]
				if !yield(batch[i].record, batch[i].err) {
					return
				}
			}
		}
	}
}

// decodeBatches sends decoded records until they end or quit is closed.
func decodeBatches(records iter.Seq2[store.Record, error], batches chan<- []decoded, quit <-chan struct{}) {
	defer close(batches)
	var batch []decoded
	var table fastcbor.Table
	size := 0
	for record, err := range records {
		batch = append(batch, decode(record, err, &table))
		size += len(record.Data)
		if size < aheadBytes {
			continue
		}
		select {
		case <-quit:
			return
		default:
			batches <- batch
			batch = make([]decoded, 0, len(batch))
			size = 0
		}
	}
	batches <- batch
}

// decodedAhead returns what Ahead has decoded of a record.
func (f *Fold) decodedAhead(r store.Record) decoded {
	if f.next == nil || f.next.record.Position != r.Position {
		return decoded{}
	}
	return *f.next
}
