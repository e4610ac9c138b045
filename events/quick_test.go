package events

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"sigs.k8s.io/randfill"

	"github.com/docket-queue/docket/internal/log/fastcbor"
)

// agrees reports whether the short way took some data, which must then mean the same to the library.
func agrees[T any](t *testing.T, short fastcbor.Decoder[T], table *fastcbor.Table, data []byte) bool {
	got, ok := short.Decode(data, table)
	var slow T
	if err := decoder.Unmarshal(data, &slow); ok && (err != nil || !reflect.DeepEqual(got, slow)) {
		t.Fatalf("%x is %+v the short way, and else %+v, %v", data, got, slow, err)
	}
	return ok
}

func TestTheShortWayAgreesWithTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	filler := randfill.NewWithSeed(1).NilChance(0.6).NumElements(1, 2).Funcs(
		func(*float32, randfill.Continue) {}, func(*float64, randfill.Continue) {}) // only a configuration has those
	var table fastcbor.Table
	sharing := fastcbor.For[[]Fact](reflect.TypeFor[*Workload](), reflect.TypeFor[*Spec](), reflect.TypeFor[[]Container](), reflect.TypeFor[string]())
	for range 300 {
		var fact Fact
		var cycle Cycle
		filler.Fill(&fact)
		filler.Fill(&cycle)
		if fact.Config != nil && fact.Config.UsageDecay != nil {
			fact.Config.UsageDecay.Weights = nil
		}
		facts, decisions := EncodeFacts([]Fact{fact})[1:], EncodeCycle(&cycle)[1:]
		if !agrees(t, quickFacts, nil, facts) || !agrees(t, sharing, &table, facts) || !agrees(t, quickCycle, nil, decisions) {
			t.Fatalf("the short way gave up on %+v or %+v", fact, cycle)
		}
		for range 20 {
			damage := func(data []byte) []byte {
				data = slices.Clone(data)
				data[r.IntN(len(data))] = byte(r.Uint32())
				return data[:len(data)-r.IntN(2)]
			}
			agrees(t, quickFacts, nil, damage(facts))
			agrees(t, sharing, &table, damage(facts))
			agrees(t, quickCycle, nil, damage(decisions))
		}
	}
}
