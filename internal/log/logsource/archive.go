package logsource

import (
	"context"

	"github.com/google/uuid"

	"github.com/docket-queue/docket/store"
)

// Archive is what a Log in NATS has beside its records. A file has none.
type Archive interface {
	ID() uuid.UUID
	Attachment(ctx context.Context, name string) ([]byte, error)
	NewestThrough(ctx context.Context, seq uint64) (store.Record, error)
}

// Stopped is a Log in NATS that nobody writes to any more.
type Stopped struct{ Live }

// Follow implements Log.
func (Stopped) Follow(ctx context.Context) Records { return Ended(nil).Follow(ctx) }
