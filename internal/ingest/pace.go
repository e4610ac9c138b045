package ingest

import (
	"context"
	"time"

	"golang.org/x/time/rate"
)

// A batch costs two fsyncs and a cycle, however few facts it has. So a steady
// stream is published once every batchEvery, and anything less at once.
const (
	batchEvery  = 20 * time.Millisecond
	freeBatches = 25
)

// batcher gathers the facts of a queue.
type batcher struct {
	queue <-chan []byte
	pace  *rate.Limiter
}

func newBatcher(queue <-chan []byte) batcher {
	return batcher{queue, rate.NewLimiter(rate.Every(batchEvery), freeBatches)}
}

// after returns the batch that begins with a fact. A full one does not wait.
func (b batcher) after(ctx context.Context, fact []byte) [][]byte {
	batch, size := [][]byte{fact}, len(fact)
	for due := time.Now().Add(batchEvery); ; {
		for size < batchBytes && len(b.queue) > 0 {
			fact = <-b.queue
			batch, size = append(batch, fact), size+len(fact)
		}
		if b.pace.Allow() || size >= batchBytes || len(batch) >= backlog/4 || time.Now().After(due) || ctx.Err() != nil {
			return batch
		}
		time.Sleep(batchEvery / 2)
	}
}
