package events

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/fxamacker/cbor/v2"
)

// A record is its Format, and then CBOR: an array of facts, or a cycle.
const cborArray32, cborMap = 0x9a, 0xa0

// maxElements is the longest list that a record may hold.
const maxElements = 1 << 21

// ErrNewerFormat means that a later release wrote the record.
var ErrNewerFormat = errors.New("a later release of Docket wrote it; upgrade to that release")

var (
	encoder = must(cbor.EncOptions{}.EncMode())
	decoder = must(cbor.DecOptions{
		// Whatever was encoded must decode, or one object could stop the fold.
		UTF8:             cbor.UTF8DecodeInvalid,
		MaxArrayElements: maxElements,
		// Skipping a field would give a state that differs from its writer's.
		ExtraReturnErrors: cbor.ExtraDecErrorUnknownField,
	}.DecMode())
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// EncodeFact encodes one fact, for [JoinFacts]. Equal facts give equal bytes.
func EncodeFact(f *Fact) []byte {
	data := must(encoder.Marshal(f))
	// A later format goes in front, where it cannot be taken for the beginning of a map.
	if needs := f.Needs(); needs > Format1 {
		return slices.Insert(data, 0, byte(needs))
	}
	return data
}

// JoinFacts makes one record of encoded facts, in the lowest format that holds them.
func JoinFacts(facts [][]byte) []byte { return JoinFactsAt(Format1, facts) }

// JoinFactsAt is JoinFacts for a log of some level. The record has at least that format.
func JoinFactsAt(level Format, facts [][]byte) []byte {
	record := binary.BigEndian.AppendUint32([]byte{byte(max(level, Format1)), cborArray32}, uint32(len(facts)))
	for _, f := range facts {
		if len(f) > 0 && f[0] < cborMap {
			record[0], f = max(record[0], f[0]), f[1:]
		}
		record = append(record, f...)
	}
	return record
}

// EncodeFacts makes one record of facts, in the lowest format that holds them.
func EncodeFacts(facts []Fact) []byte { return EncodeFactsAt(Format1, facts) }

// EncodeFactsAt is EncodeFacts for a log of some level.
func EncodeFactsAt(level Format, facts []Fact) []byte {
	encoded := make([][]byte, len(facts))
	for i := range facts {
		encoded[i] = EncodeFact(&facts[i])
	}
	return JoinFactsAt(level, encoded)
}

// DecodeFacts reads a record of facts.
func DecodeFacts(record []byte) ([]Fact, error) { return decode[[]Fact](record) }

// EncodeCycle makes the record of a cycle.
func EncodeCycle(c *Cycle) []byte {
	return append([]byte{byte(c.Needs())}, must(encoder.Marshal(c))...)
}

// DecodeCycle reads the record of a cycle.
func DecodeCycle(record []byte) (Cycle, error) {
	c, err := decode[Cycle](record)
	c.Format = FormatOf(record)
	return c, err
}

func decode[T any](record []byte) (v T, err error) {
	if len(record) == 0 || record[0] == 0 {
		return v, errors.New("it is not a Docket record")
	}
	if err := FormatOf(record).Readable(); err != nil {
		return v, err
	}
	err = decoder.Unmarshal(record[1:], &v)
	if _, unknown := errors.AsType[*cbor.UnknownFieldError](err); unknown {
		return v, fmt.Errorf("it has a field that this program does not know: %w", ErrNewerFormat)
	}
	return v, err
}
