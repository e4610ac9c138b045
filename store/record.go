package store

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/google/uuid"
)

// MaxRecord is the largest payload in bytes: NATS's default limit of 1 MiB,
// less room for headers.
const MaxRecord = 1<<20 - 1<<10

var (
	// ErrNoLog means that the server holds no log.
	ErrNoLog = errors.New("there is no Docket log on this NATS server")
	// ErrFenced means that another writer appended to the subject first.
	ErrFenced = errors.New("another writer appended to the log first")
	// ErrDiverged means that the log is no longer the one the caller knew: it
	// was deleted, created again or damaged.
	ErrDiverged = errors.New("the log was replaced or damaged")
	// ErrFull means that the log has no room for the record.
	ErrFull = errors.New("the log is full")
)

// Subject is a kind of record. Each has its own writer.
type Subject uint8

// The values are stored in exported files and in hashes.
const (
	// Facts say what was seen.
	Facts Subject = 1
	// Cycles say what was decided.
	Cycles Subject = 2
	// Snapshot is the state that all records up to and with its Position give. It
	// stands for those in a trimmed log, comes only first, and cannot be appended.
	Snapshot Subject = 3
)

func (s Subject) String() string {
	switch s {
	case Facts:
		return "facts"
	case Cycles:
		return "cycles"
	case Snapshot:
		return "snapshot"
	}
	return fmt.Sprintf("Subject(%d)", uint8(s))
}

func (s Subject) check() error {
	if s != Facts && s != Cycles {
		return fmt.Errorf("%s is neither Facts nor Cycles", s)
	}
	return nil
}

// Position names one record. The hash is part of it because a damaged stream
// issues sequences again. The zero Position lies before the first record.
type Position struct {
	Log  uuid.UUID
	Seq  uint64
	Hash [16]byte
}

// Record is one entry of the log.
type Record struct {
	Position
	Subject Subject
	Data    []byte
}

func newRecord(log uuid.UUID, seq uint64, subject Subject, data []byte) Record {
	var buffer [sha256.Size]byte
	h := sha256.New()
	h.Write(append(binary.BigEndian.AppendUint64(append(buffer[:0], log[:]...), seq), byte(subject)))
	h.Write(data)
	return Record{Position{log, seq, [16]byte(h.Sum(buffer[:0]))}, subject, data}
}

func checkPayload(subject Subject, data []byte) error {
	if len(data) > MaxRecord {
		return fmt.Errorf("a record of %d bytes exceeds the limit of %d; split it", len(data), MaxRecord)
	}
	return subject.check()
}

func diverged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDiverged, fmt.Sprintf(format, args...))
}
