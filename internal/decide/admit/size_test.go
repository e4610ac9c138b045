package admit

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/docket-queue/docket/events"
)

// fill sets all of a value to what encodes largest, with texts and lists of some lengths.
func fill(t *testing.T, v reflect.Value, text, items int) {
	switch {
	case v.CanInt():
		v.SetInt(math.MaxInt64 >> (64 - v.Type().Bits()))
	case v.CanUint():
		v.SetUint(math.MaxUint64 >> (64 - v.Type().Bits()))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString(strings.Repeat("x", text))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem(), text, items)
	case v.Kind() == reflect.Slice, v.Kind() == reflect.Array:
		if v.Kind() == reflect.Slice {
			v.Set(reflect.MakeSlice(v.Type(), items, items))
		}
		for i := range v.Len() {
			fill(t, v.Index(i), text, items)
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(t, v.Field(i), text, items)
		}
	default:
		t.Fatalf("neither this test nor Size knows a %s", v.Type())
	}
}

// A cycle that is larger than decide thinks cannot be appended.
func TestSizeIsAtLeastTheEncoders(t *testing.T) {
	empty := len(events.EncodeCycle(&events.Cycle{Decisions: []events.Decision{{}}})) - 1
	for field := range reflect.TypeFor[events.Decision]().Fields() {
		if field.Type.Kind() != reflect.Pointer {
			continue
		}
		for _, lengths := range [][2]int{{0, 0}, {1, 1}, {5000, 1}, {1, 30}, {300, 30}} {
			d := events.Decision{Workload: math.MaxUint64}
			fill(t, reflect.ValueOf(&d).Elem().FieldByIndex(field.Index), lengths[0], lengths[1])
			if took := len(events.EncodeCycle(&events.Cycle{Decisions: []events.Decision{d}})) - empty; Size(&d) < took {
				t.Errorf(
					"a %s with texts of %d bytes and lists of %d takes %d bytes, and Size says %d",
					field.Name,
					lengths[0],
					lengths[1],
					took,
					Size(&d),
				)
			}
		}
	}
}
