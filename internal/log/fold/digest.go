package fold

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/stored"
)

// ErrMismatch means that two states differ which should be equal. That is a bug in
// Docket, or bad memory; the log is right, so rebuild the state from it.
var ErrMismatch = errors.New("the state is not the one that the log gives")

// PartEntries is about the most that one digest covers, which takes a few milliseconds.
const PartEntries = 4096

// AddDigest gives a digest to a cycle that was just decided on this fold, unless the
// log's level is too low for one. Of a state with more than partEntries, rising
// turns take one part after another.
func (f *Fold) AddDigest(cycle *events.Cycle, turn uint64, partEntries int) {
	if cycle.Format < events.Format2 {
		return
	}
	parts := uint64(1 + (len(f.State.Objects)+len(f.State.Workloads))/partEntries)
	cycle.Digest = &events.Digest{Part: uint32(turn % parts), Parts: uint32(parts)}
	cycle.Digest.Sum = f.sum(cycle)
}

// CheckDigest returns ErrMismatch if the cycle that was just applied has the digest of another state.
func (f *Fold) CheckDigest(cycle *events.Cycle) error {
	if cycle.Digest == nil || cycle.Digest.Sum == f.sum(cycle) {
		return nil
	}
	return fmt.Errorf(
		"%w: after cycle %d, in record %d, it differs from that of the scheduler that decided",
		ErrMismatch,
		cycle.Number,
		f.LastCycle,
	)
}

// reportMismatch checks a cycle's digest, if someone wants to know of a mismatch.
func (f *Fold) reportMismatch(cycle *events.Cycle) error {
	if f.Mismatched == nil {
		return nil
	}
	if err := f.CheckDigest(cycle); err != nil {
		return f.Mismatched(err)
	}
	return nil
}

func (f *Fold) sum(cycle *events.Cycle) events.Hash {
	h := sha256.New()
	e := entryEncoder{format: cycle.Format}
	for key, entry := range f.State.Part(uint64(cycle.Digest.Part), uint64(cycle.Digest.Parts)) {
		if entry != nil {
			h.Write(e.encode(new(stored.KeyOf(key))))
			h.Write(e.entry(entry))
		}
	}
	return events.Hash(h.Sum(nil))
}

// entryEncoder gives the bytes that Save would store. They last until its next call.
type entryEncoder struct {
	format    events.Format
	converter stored.Converter
	data      bytes.Buffer
}

func (e *entryEncoder) encode(v any) []byte {
	e.data.Reset()
	if err := encoder.MarshalToBuffer(v, &e.data); err != nil {
		panic(err) // the stored types always encode
	}
	return e.data.Bytes()
}

func (e *entryEncoder) entry(entry *ledger.Entry) []byte {
	return e.encode(e.converter.Store(entry, e.format))
}
