package fold

import (
	"errors"
	"reflect"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/quick"
)

// shared are the parts of facts that many Workloads have in common. The ledger never changes a fact.
var shared = []reflect.Type{
	reflect.TypeFor[*events.Workload](), reflect.TypeFor[*events.Spec](), reflect.TypeFor[[]events.Container](),
	reflect.TypeFor[events.Kind](), reflect.TypeFor[string](),
}

var (
	quickFacts = quick.For[[]events.Fact](shared...)
	quickKey   = quick.For[ledger.EntryKey]()
	quickEntry = quick.For[ledger.Entry](shared...)

	factsFormat = events.JoinFacts(nil)[0]
)

// decodeFacts is events.DecodeFacts, but with one copy of what is equal.
func decodeFacts(record []byte, table *quick.Table) ([]events.Fact, error) {
	if len(record) > 0 && record[0] == factsFormat {
		if facts, ok := quickFacts.Decode(record[1:], table); ok {
			return facts, nil
		}
	}
	return events.DecodeFacts(record)
}

func decodeFirst[T any](short quick.Decoder[T], data []byte, table *quick.Table) (v T, rest []byte, err error) {
	rest, ok := short.First(data, &v, table)
	if !ok {
		v = *new(T)
		rest, err = decoder.UnmarshalFirst(data, &v)
	}
	return v, rest, err
}

func decodeAs[T any](short quick.Decoder[T], data []byte, table *quick.Table) (T, error) {
	v, rest, err := decodeFirst(short, data, table)
	if err == nil && len(rest) > 0 {
		err = errors.New("data follows the end of an entry")
	}
	return v, err
}
