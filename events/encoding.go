package events

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/fxamacker/cbor/v2"

	"github.com/docket-queue/docket/internal/quick"
)

// format is a record's first byte. CBOR follows: an array of facts, or a cycle.
const format = 1

// ErrNewerFormat means that a later release wrote the record.
var ErrNewerFormat = errors.New("a later release of Docket wrote it; upgrade to that release")

var (
	encoder = must(cbor.EncOptions{}.EncMode())
	decoder = must(cbor.DecOptions{
		// Whatever was encoded must decode, or one object could stop the fold.
		UTF8:             cbor.UTF8DecodeInvalid,
		MaxArrayElements: quick.MaxElements,
		// Skipping a field would give a state that differs from its writer's.
		ExtraReturnErrors: cbor.ExtraDecErrorUnknownField,
	}.DecMode())

	quickFacts, quickCycle = quick.For[[]Fact](), quick.For[Cycle]()
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// EncodeFact encodes one fact, for [JoinFacts]. Equal facts give equal bytes.
func EncodeFact(f *Fact) []byte { return must(encoder.Marshal(f)) }

// JoinFacts makes one record of encoded facts.
func JoinFacts(facts [][]byte) []byte {
	const cborArray32 = 0x9a
	record := binary.BigEndian.AppendUint32([]byte{format, cborArray32}, uint32(len(facts)))
	for _, f := range facts {
		record = append(record, f...)
	}
	return record
}

// EncodeFacts makes one record of facts.
func EncodeFacts(facts []Fact) []byte {
	encoded := make([][]byte, len(facts))
	for i := range facts {
		encoded[i] = EncodeFact(&facts[i])
	}
	return JoinFacts(encoded)
}

// DecodeFacts reads a record of facts.
func DecodeFacts(record []byte) ([]Fact, error) { return decode(record, quickFacts) }

// EncodeCycle makes the record of a cycle.
func EncodeCycle(c *Cycle) []byte { return append([]byte{format}, must(encoder.Marshal(c))...) }

// DecodeCycle reads the record of a cycle.
func DecodeCycle(record []byte) (Cycle, error) { return decode(record, quickCycle) }

func decode[T any](record []byte, short quick.Decoder[T]) (v T, err error) {
	if len(record) == 0 || record[0] == 0 {
		return v, errors.New("it is not a Docket record")
	}
	if record[0] > format {
		return v, fmt.Errorf("it has format %d and this program reads up to %d: %w", record[0], format, ErrNewerFormat)
	}
	if v, ok := short.Decode(record[1:], nil); ok {
		return v, nil
	}
	err = decoder.Unmarshal(record[1:], &v)
	if _, unknown := errors.AsType[*cbor.UnknownFieldError](err); unknown {
		return v, fmt.Errorf("it has a field that this program does not know: %w", ErrNewerFormat)
	}
	return v, err
}
