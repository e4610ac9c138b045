package events

import (
	"bytes"
	"errors"
	"reflect"
	"testing"
)

func TestBytesArePinned(t *testing.T) {
	cycle := Cycle{Number: 1, Through: 2, Now: 1000, Policy: 1, Decisions: []Decision{{Workload: 7, Admit: &Step{}}}}
	want := []byte("\x01\xa5\x01\x01\x02\x02\x03\x19\x03\xe8\x04\x01\x05\x81\xa2\x01\x07\x0a\xa0")
	if got := EncodeCycle(&cycle); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestZeroLimitsDifferFromAbsentOnes(t *testing.T) {
	fact := Fact{Config: &Config{KeepFinished: new(Duration(0))}, Object: &Object{ClusterQueue: &ClusterQueue{
		Namespaces: &Selector{}, Groups: []ResourceGroup{{Flavors: []FlavorQuota{{Quotas: []Quota{{BorrowingLimit: new(int64(0))}}}}}},
	}}}
	got, err := DecodeFacts(JoinFacts([][]byte{EncodeFact(&fact)}))
	if err != nil || !reflect.DeepEqual(got, []Fact{fact}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestRecordsOfALaterRelease(t *testing.T) {
	for name, record := range map[string]string{"format": "\x03\xa0", "field": "\x01\xa1\x18\x63\x01"} {
		if _, err := DecodeCycle([]byte(record)); !errors.Is(err, ErrNewerFormat) {
			t.Errorf("a new %s gave %v", name, err)
		}
	}
}

// Whatever decodes must encode again, to bytes that mean the same.
func FuzzDecode(f *testing.F) {
	f.Add(EncodeCycle(&Cycle{Number: 1, Decisions: []Decision{{Preempt: &Preempt{Victims: []VictimGroup{{IDs: []WorkloadID{1}}}}}}}))
	f.Add(
		JoinFacts(
			[][]byte{
				EncodeFact(
					&Fact{Object: &Object{Name: "\xff", Job: &Job{Spec: &Spec{SchedulingHash: Hash{1}, PodSets: []PodSet{{Count: 1}}}}}},
				),
			},
		),
	)
	f.Add([]byte("\x01\x9a\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, record []byte) {
		if cycle, err := DecodeCycle(record); err == nil {
			once := EncodeCycle(&cycle)
			if again, err := DecodeCycle(once); err != nil || !bytes.Equal(EncodeCycle(&again), once) {
				t.Errorf("the cycle %x does not survive: %v", once, err)
			}
		}
		facts, _ := DecodeFacts(record) // a part may be decoded even then
		for i := range facts {
			once := EncodeFact(&facts[i])
			if again, err := DecodeFacts(JoinFacts([][]byte{once})); err != nil || !bytes.Equal(EncodeFact(&again[0]), once) {
				t.Errorf("the fact %x does not survive: %v", once, err)
			}
		}
	})
}
