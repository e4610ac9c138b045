package fastcbor_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"sigs.k8s.io/randfill"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/log/fastcbor"
)

// agrees reports whether a fast decoder took some data, which must then mean the same to the library.
func agrees[T any](t *testing.T, fast fastcbor.Decoder[T], table *fastcbor.Table, data []byte) bool {
	library, err := cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, ExtraReturnErrors: cbor.ExtraDecErrorUnknownField}.DecMode()
	if err != nil {
		t.Fatal(err)
	}
	got, ok := fast.Decode(data, table)
	var want T
	err = library.Unmarshal(data, &want)
	if ok && (err != nil || !reflect.DeepEqual(got, want)) {
		t.Fatalf("%x is %+v to the fast decoder, and %+v, %v to the library", data, got, want, err)
	}
	return ok
}

func TestRecordsDecodeAsWithTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	filler := randfill.NewWithSeed(1).NilChance(0.6).NumElements(1, 2).Funcs(
		func(*float32, randfill.Continue) {}, func(*float64, randfill.Continue) {}) // only a configuration has those
	var table fastcbor.Table
	fastFacts, fastCycle := fastcbor.For[[]events.Fact](), fastcbor.For[events.Cycle]()
	sharing := fastcbor.For[[]events.Fact](
		reflect.TypeFor[*events.Workload](),
		reflect.TypeFor[*events.Spec](),
		reflect.TypeFor[[]events.Container](),
		reflect.TypeFor[string](),
	)
	for range 300 {
		var fact events.Fact
		var cycle events.Cycle
		filler.Fill(&fact)
		filler.Fill(&cycle)
		if fact.Config != nil && fact.Config.UsageDecay != nil {
			fact.Config.UsageDecay.Weights = nil
		}
		facts, decisions := events.EncodeFacts([]events.Fact{fact})[1:], events.EncodeCycle(&cycle)[1:]
		if !agrees(t, fastFacts, nil, facts) || !agrees(t, sharing, &table, facts) || !agrees(t, fastCycle, nil, decisions) {
			t.Fatalf("a fast decoder gave up on %+v or %+v", fact, cycle)
		}
		for range 20 {
			damage := func(data []byte) []byte {
				data = slices.Clone(data)
				data[r.IntN(len(data))] = byte(r.Uint32())
				return data[:len(data)-r.IntN(2)]
			}
			agrees(t, fastFacts, nil, damage(facts))
			agrees(t, sharing, &table, damage(facts))
			agrees(t, fastCycle, nil, damage(decisions))
		}
	}
}

func FuzzDecode(f *testing.F) {
	fastFacts, fastCycle := fastcbor.For[[]events.Fact](), fastcbor.For[events.Cycle]()
	preempt := &events.Preempt{Victims: []events.VictimGroup{{IDs: []events.WorkloadID{1}}}}
	job := &events.Job{Spec: &events.Spec{SchedulingHash: events.Hash{1}, PodSets: []events.PodSet{{Count: 1}}}}
	f.Add(events.EncodeCycle(&events.Cycle{Number: 1, Decisions: []events.Decision{{Preempt: preempt}}})[1:])
	f.Add(events.EncodeFacts([]events.Fact{{Object: &events.Object{Name: "\xff", Job: job}}})[1:])
	f.Add([]byte("\x9a\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		agrees(t, fastCycle, nil, data)
		agrees(t, fastFacts, nil, data)
	})
}
