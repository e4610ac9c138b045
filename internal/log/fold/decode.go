package fold

import (
	"errors"
	"reflect"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fastcbor"
	"github.com/docket-queue/docket/internal/log/stored"
)

// shared are the parts of facts that many Workloads have in common. The ledger never changes a fact.
var shared = []reflect.Type{
	reflect.TypeFor[*events.Workload](), reflect.TypeFor[*events.Spec](), reflect.TypeFor[[]events.Container](),
	reflect.TypeFor[events.Kind](), reflect.TypeFor[string](),
}

var (
	quickFacts = fastcbor.For[[]events.Fact](shared...)
	quickKey   = fastcbor.For[stored.Key]()
	quickEntry = fastcbor.For[stored.Entry](shared...)
)

// decodeFacts is events.DecodeFacts, but with one copy of what is equal.
func decodeFacts(record []byte, table *fastcbor.Table) ([]events.Fact, error) {
	if format := events.FormatOf(record); format > 0 && format <= events.NewestFormat {
		if facts, ok := quickFacts.Decode(record[1:], table); ok {
			return facts, nil
		}
	}
	return events.DecodeFacts(record)
}

// decodeFirst replaces a value with the first item of data.
func decodeFirst[T any](short fastcbor.Decoder[T], data []byte, v *T, table *fastcbor.Table) (rest []byte, err error) {
	var zero T
	*v = zero
	rest, ok := short.First(data, v, table)
	if ok {
		return rest, nil
	}
	*v = zero
	return decoder.UnmarshalFirst(data, v)
}

func decodeAll[T any](short fastcbor.Decoder[T], data []byte, v *T, table *fastcbor.Table) error {
	rest, err := decodeFirst(short, data, v, table)
	if err == nil && len(rest) > 0 {
		err = errors.New("data follows the end of an entry")
	}
	return err
}
