package events_test

import (
	"reflect"
	"testing"

	"github.com/docket-queue/docket/events"
)

func TestEveryDecisionHasItsKind(t *testing.T) {
	kinds := 1 // NoDecision
	for field := range reflect.TypeFor[events.Decision]().Fields() {
		if field.Type.Kind() != reflect.Pointer {
			continue
		}
		kinds++
		var d events.Decision
		reflect.ValueOf(&d).Elem().FieldByIndex(field.Index).Set(reflect.New(field.Type.Elem()))
		if got := d.Kind().String(); got != field.Name {
			t.Errorf("the kind of a decision with %s is %q; add it to decisionkind.go", field.Name, got)
		}
	}
	if kinds != events.DecisionKinds {
		t.Errorf("Decision has %d kinds, and the table %d", kinds, events.DecisionKinds)
	}
}
