package fold

import (
	"errors"
	"math"
	"reflect"

	"github.com/fxamacker/cbor/v2"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fastcbor"
	"github.com/docket-queue/docket/internal/log/stored"
)

// This file has all uses of fastcbor's decoders. Where one gives up, the CBOR
// library decodes the data, or says what is wrong with it.

// shared are the parts of facts that many Workloads have in common. The ledger never changes a fact.
var shared = []reflect.Type{
	reflect.TypeFor[*events.Workload](), reflect.TypeFor[*events.Spec](), reflect.TypeFor[[]events.Container](),
	reflect.TypeFor[events.Kind](), reflect.TypeFor[string](),
}

var (
	fastFacts = fastcbor.For[[]events.Fact](shared...)
	fastCycle = fastcbor.For[events.Cycle]()
	fastKey   = fastcbor.For[stored.Key]()
	fastEntry = fastcbor.For[stored.Entry](shared...)
)

var decoder, _ = cbor.DecOptions{ // the options are constant, and valid
	UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: math.MaxInt32, ExtraReturnErrors: cbor.ExtraDecErrorUnknownField,
}.DecMode()

func readable(format events.Format) bool { return format > 0 && format <= events.NewestFormat }

// decodeFacts is events.DecodeFacts, but faster, and with one copy of what is equal.
func decodeFacts(record []byte, table *fastcbor.Table) ([]events.Fact, error) {
	if readable(events.FormatOf(record)) {
		if facts, ok := fastFacts.Decode(record[1:], table); ok {
			return facts, nil
		}
	}
	return events.DecodeFacts(record)
}

// decodeCycle is events.DecodeCycle, but faster.
func decodeCycle(record []byte) (*events.Cycle, error) {
	if format := events.FormatOf(record); readable(format) {
		if cycle, ok := fastCycle.Decode(record[1:], nil); ok {
			cycle.Format = format
			return &cycle, nil
		}
	}
	cycle, err := events.DecodeCycle(record)
	if err != nil {
		return nil, err
	}
	return &cycle, nil
}

func decodeKey(data []byte, key *stored.Key, table *fastcbor.Table) error {
	return nothingLeft(decodeFirst(fastKey, data, key, table))
}

func decodeEntry(data []byte, entry *stored.Entry, table *fastcbor.Table) error {
	return nothingLeft(decodeFirst(fastEntry, data, entry, table))
}

// decodeSnapshotEntry decodes the key and the entry that data begins with.
func decodeSnapshotEntry(data []byte, e *snapshotEntry, table *fastcbor.Table) (rest []byte, err error) {
	rest, err = decodeFirst(fastKey, data, &e.Key, table)
	if err != nil {
		return nil, err
	}
	return decodeFirst(fastEntry, rest, &e.Entry, table)
}

// decodeFirst replaces a value with the first item of data.
func decodeFirst[T any](fast fastcbor.Decoder[T], data []byte, v *T, table *fastcbor.Table) (rest []byte, err error) {
	var zero T
	*v = zero
	rest, ok := fast.First(data, v, table)
	if ok {
		return rest, nil
	}
	*v = zero
	return decoder.UnmarshalFirst(data, v)
}

func nothingLeft(rest []byte, err error) error {
	if err == nil && len(rest) > 0 {
		return errors.New("data follows the end of an entry")
	}
	return err
}
