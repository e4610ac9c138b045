package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/google/uuid"
	"github.com/klauspost/compress/zstd"
)

const (
	// blockBytes of records are compressed and checked together.
	blockBytes = 1 << 20
	// blockPrefix is the size of a block's log ID and first sequence.
	blockPrefix = 16 + 8

	// A file may unpack to freeBytes and maxRatio times its own size. Followers
	// hold facts until a cycle comes, so a small file could otherwise fill any
	// memory. UIDs and hashes keep real logs far below that.
	freeBytes, maxRatio = 64 << 20, 1000
	// maxSnapshot has room for the state of a million Workloads.
	maxSnapshot = 1 << 30
)

// Export writes consecutive records of one log as a portable file, and
// returns their number. The first may be a Snapshot. After an error, what it wrote reads as cut off.
func Export(w io.Writer, records iter.Seq2[Record, error]) (n int, err error) {
	e, err := newExporter(w, zstd.SpeedDefault)
	if err != nil {
		return 0, err
	}
	for record, err := range records {
		if err == nil {
			err = e.add(record)
		}
		if err != nil {
			return n, err
		}
		n++
	}
	return n, e.end(n)
}

func newExporter(w io.Writer, level zstd.EncoderLevel) (*exporter, error) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(blockBytes), zstd.WithEncoderLevel(level))
	if err != nil {
		return nil, err
	}
	e := &exporter{frames: frameWriter{w: w}, encoder: encoder}
	return e, e.frames.header()
}

func (e *exporter) end(records int) error {
	if err := e.flush(); err != nil {
		return err
	}
	return e.frames.frame(endFrame, binary.BigEndian.AppendUint64(nil, uint64(records)))
}

type exporter struct {
	frames  frameWriter
	encoder *zstd.Encoder
	block   []byte
	first   uint64 // the sequence of the block's first record
	last    Position

	snapshotBytes int
}

func (e *exporter) add(r Record) error {
	if r.Subject == Snapshot && r.Seq != 0 && e.last.Seq == 0 {
		return e.snapshot(r)
	}
	if err := checkPayload(r.Subject, r.Data); err != nil {
		return fmt.Errorf("cannot export record %d: %w", r.Seq, err)
	}
	if !follows(r.Position, e.last) {
		return fmt.Errorf("cannot export record %d of log %s after record %d of log %s: a file holds consecutive records of one log",
			r.Seq, r.Log, e.last.Seq, e.last.Log)
	}
	if len(e.block) == 0 {
		e.first = r.Seq
	}
	e.last = r.Position
	e.block = append(binary.AppendUvarint(append(e.block, byte(r.Subject)), uint64(len(r.Data))), r.Data...)
	if len(e.block) < blockBytes {
		return nil
	}
	return e.flush()
}

// snapshot writes one, or the next piece of it.
func (e *exporter) snapshot(r Record) error {
	if len(r.Data) == 0 {
		return fmt.Errorf("cannot export snapshot %d: it is empty", r.Seq)
	}
	e.snapshotBytes += len(r.Data)
	if e.snapshotBytes > maxSnapshot {
		return fmt.Errorf("cannot export snapshot %d: it is larger than %d MiB", r.Seq, maxSnapshot>>20)
	}
	prefix, err := binary.Append(nil, binary.BigEndian, r.Position)
	if err != nil {
		return err
	}
	for part := range slices.Chunk(r.Data, blockBytes) {
		if err := e.frames.frame(snapshotFrame, e.encoder.EncodeAll(part, slices.Clip(prefix))); err != nil {
			return err
		}
	}
	e.last = r.Position
	return nil
}

func (e *exporter) flush() error {
	if len(e.block) == 0 {
		return nil
	}
	prefix := binary.BigEndian.AppendUint64(e.last.Log[:], e.first)
	payload := e.encoder.EncodeAll(e.block, prefix)
	e.block = e.block[:0]
	return e.frames.frame(recordsFrame, payload)
}

// follows reports whether p may come after last in a file, which can start anywhere.
func follows(p, last Position) bool {
	return p.Seq != 0 && (last.Seq == 0 || p.Log == last.Log && p.Seq == last.Seq+1)
}

// ReadFile yields the records of a file that Export wrote. Each was checked
// before it is yielded, but only an iteration that ends without an error has
// seen them all. An error is the last thing it yields.
func ReadFile(r io.Reader) iter.Seq2[Record, error] { return readFile(r, withData) }

// extent is how much of a snapshot is yielded. All of it is checked either way.
type extent bool

const withData, positionOnly extent = true, false

func readFile(r io.Reader, wanted extent) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		decoder, err := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxFrame))
		if err == nil {
			defer decoder.Close()
			err = (&importer{frames: frameReader{r: r}, decoder: decoder, yield: yield, wanted: wanted}).run()
		}
		if err != nil {
			yield(Record{}, err)
		}
	}
}

type importer struct {
	frames   frameReader
	decoder  *zstd.Decoder
	yield    func(Record, error) bool
	wanted   extent
	stopped  bool // by the caller
	count    uint64
	last     Position
	parts    [][]byte // of a snapshot that has yet to be yielded; packed, so that it is in memory only once
	scratch  []byte
	unpacked int64
}

func (i *importer) run() error {
	if err := i.frames.header(); err != nil {
		return err
	}
	for !i.stopped {
		kind, payload, err := i.frames.frame()
		if err != nil {
			return err
		}
		if kind != snapshotFrame && len(i.parts) > 0 {
			snapshot := i.snapshot()
			i.parts, i.count = nil, 1
			if !i.yield(snapshot, nil) {
				return nil
			}
		}
		switch kind {
		case snapshotFrame:
			err = i.part(payload)
		case recordsFrame:
			err = i.block(payload)
		case endFrame:
			if len(payload) != 8 || binary.BigEndian.Uint64(payload) != i.count {
				return i.frames.damaged("the number of records is wrong")
			}
			return i.frames.end()
		default:
			err = fmt.Errorf("the log file has a section %q of a newer format; %w", kind, errNewer)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (i *importer) snapshot() Record {
	snapshot := Record{Position: i.last, Subject: Snapshot}
	if i.wanted == positionOnly {
		return snapshot
	}
	snapshot.Data = make([]byte, 0, i.unpacked)
	for _, part := range i.parts {
		data, _ := i.decoder.DecodeAll(part, i.scratch[:0]) // it has been unpacked before
		snapshot.Data = append(snapshot.Data, data...)
	}
	return snapshot
}

func (i *importer) part(payload []byte) error {
	var at Position
	n, err := binary.Decode(payload, binary.BigEndian, &at)
	if err != nil || at.Seq == 0 || i.count > 0 || len(i.parts) > 0 && at != i.last {
		return i.frames.damaged("a part of a snapshot is malformed or out of place")
	}
	if i.scratch, err = i.unpack(payload[n:], i.scratch[:0], "a snapshot"); err != nil {
		return err
	}
	if i.unpacked > maxSnapshot {
		return fmt.Errorf(
			"the log file's snapshot unpacks to more than %d MiB, which Docket never writes; export the log again",
			maxSnapshot>>20,
		)
	}
	i.parts, i.last = append(i.parts, payload[n:]), at
	return nil
}

func (i *importer) unpack(packed, into []byte, what string) ([]byte, error) {
	data, err := i.decoder.DecodeAll(packed, into)
	i.unpacked += int64(len(data))
	switch {
	case errors.Is(err, zstd.ErrDecoderSizeExceeded), errors.Is(err, zstd.ErrWindowSizeExceeded):
		return nil, i.frames.damaged(fmt.Sprintf("%s can't be decompressed within %d MiB", what, maxFrame>>20))
	case err != nil:
		return nil, i.frames.damaged(what + " can't be decompressed")
	case i.unpacked > freeBytes+maxRatio*i.frames.offset:
		return nil, fmt.Errorf(
			"the log file unpacks to more than %d MiB and %d times its size, which no real log does; export the log again",
			freeBytes>>20,
			maxRatio,
		)
	}
	return data, nil
}

func (i *importer) block(payload []byte) error {
	if len(payload) < blockPrefix {
		return i.frames.damaged("a block is too short")
	}
	log, seq := uuid.UUID(payload), binary.BigEndian.Uint64(payload[len(uuid.Nil):])
	block, err := i.unpack(payload[blockPrefix:], nil, "a block")
	if err != nil {
		return err
	}
	for ; len(block) > 0 && !i.stopped; seq++ {
		subject := Subject(block[0])
		length, n := binary.Uvarint(block[1:])
		if n <= 0 || length > uint64(min(len(block)-1-n, MaxRecord)) || subject.check() != nil {
			return i.frames.damaged("a record is malformed")
		}
		block = block[1+n:]
		record := newRecord(log, seq, subject, block[:length:length])
		if !follows(record.Position, i.last) {
			return i.frames.damaged("its records are not consecutive")
		}
		block, i.last = block[length:], record.Position
		i.count++
		i.stopped = !i.yield(record, nil)
	}
	return nil
}
