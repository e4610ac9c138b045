package broker

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/docket-queue/docket/events"
)

// readsMark ends all that a replica says about the lead, followed by the newest
// format that it reads. The first release says nothing of the kind, and ignores it.
const readsMark = " reads="

var reads = fmt.Sprint(readsMark, events.NewestFormat)

// listenTime is long enough to hear from each leader a few times.
const listenTime = 3 * patience

// ReplicaFormats listens to the replicas that lead or stand by, and returns the newest
// format that all those of each role read. A role of which none was heard is
// missing. So is a replica that is frozen, cut off, or has yet to read the log.
func ReplicaFormats(ctx context.Context, nc *nats.Conn, roles ...string) (map[string]events.Format, error) {
	heard := make(chan *nats.Msg, 1024)
	for _, role := range roles {
		sub, err := nc.ChanSubscribe(leaderPrefix+role, heard)
		if err != nil {
			return nil, fmt.Errorf("cannot subscribe on NATS: %w", err)
		}
		defer func() { _ = sub.Unsubscribe() }()
	}
	formats := map[string]events.Format{}
	for end := time.After(listenTime); ; {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-end:
			return formats, nil
		case m := <-heard:
			_, text, _ := strings.Cut(string(m.Data), readsMark)
			number, _ := strconv.ParseUint(text, 10, 8) // 0 if there is none
			role, format := strings.TrimPrefix(m.Subject, leaderPrefix), max(events.Format(number), events.Format1)
			if oldest, found := formats[role]; !found || format < oldest {
				formats[role] = format
			}
		}
	}
}
