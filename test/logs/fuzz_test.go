package logs

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/store"
	"github.com/docket-queue/docket/test/sim"
)

// No records may make the fold panic or hang, and no facts the scheduler. The
// edits are small changes to a simulated log, as random bytes would rarely get
// past the decoder.
func FuzzFold(f *testing.F) {
	var logs [][]store.Record
	for seed := range uint64(12) {
		var file bytes.Buffer
		if err := sim.Run(seed, nil).Export(&file); err != nil {
			f.Fatal(err)
		}
		logs = append(logs, read(f, &file))
	}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 300 {
		f.Add(uint8(i), binary.BigEndian.AppendUint64(nil, random.Uint64()))
	}
	f.Fuzz(func(t *testing.T, which uint8, edits []byte) {
		records := edited(logs[int(which)%len(logs)], edits)
		follow(records)
		decideAnew(t, records)
	})
}

// edited takes each four bytes as a record, a place in it and a new value.
func edited(original []store.Record, edits []byte) []store.Record {
	records := append([]store.Record(nil), original...)
	for ; len(edits) >= 4; edits = edits[4:] {
		r := &records[int(edits[0])%len(records)]
		r.Data = bytes.Clone(r.Data)
		r.Data[int(binary.BigEndian.Uint16(edits[1:]))%len(r.Data)] = edits[3]
	}
	return records
}

// follow goes on past facts that cannot be decoded, to reach more of the fold.
func follow(records []store.Record) {
	f := fold.New()
	f.Hooks.BeforeDecision = func(d *events.Decision) { explain.Decision(f.State, d) }
	for _, r := range records {
		if _, err := events.DecodeFacts(r.Data); r.Subject == store.Facts && err != nil {
			r.Data = events.JoinFacts(nil)
		}
		cycle, err := f.Read(r)
		if cycle != nil {
			err = f.Apply(cycle)
		}
		if err != nil {
			return
		}
	}
}

func decideAnew(t *testing.T, records []store.Record) {
	s := ledger.New()
	decider := decide.New(s)
	for _, r := range records {
		if r.Subject == store.Facts {
			facts, _ := events.DecodeFacts(r.Data) // a fact that is cut short is as good a test
			for i := range facts {
				s.Observe(&facts[i])
			}
		} else if cycle, err := events.DecodeCycle(r.Data); err == nil && decider.Cycle(cycle.Now, 0).More {
			t.Fatalf("a few Workloads fill cycle %d, so deciding does not end", s.Cycle)
		}
	}
}
