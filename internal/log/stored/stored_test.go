package stored

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/randfill"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/fastcbor"
)

func derived(f reflect.StructField) bool { return f.Tag.Get("ledger") == "derived" }

// fields yields the line of each field beneath a type, and checks that no two of a map share a key.
func fields(t *testing.T, typ reflect.Type, keys map[string]bool, yield func(owner reflect.Type, line string)) {
	for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
		typ = typ.Elem()
	}
	if typ.Kind() != reflect.Struct || typ.PkgPath() == reflect.TypeFor[events.Fact]().PkgPath() {
		return
	}
	if typ.PkgPath() != reflect.TypeFor[Entry]().PkgPath() {
		t.Errorf("%s is stored, but is free to change; use a type of package events or stored", typ)
	}
	for f := range typ.Fields() {
		if f.Anonymous {
			fields(t, f.Type, keys, yield)
			continue
		}
		key, options, _ := strings.Cut(f.Tag.Get("cbor"), ",")
		if keys[key] || !strings.HasPrefix(options, "keyasint") {
			t.Errorf("%s.%s needs a number of its own", typ.Name(), f.Name)
		}
		keys[key] = true
		yield(typ, fmt.Sprintln(typ.Name(), f.Name, f.Type, f.Tag.Get("cbor")))
		fields(t, f.Type, map[string]bool{}, yield)
	}
}

func TestFormat1IsFrozen(t *testing.T) {
	var got strings.Builder
	for _, typ := range []reflect.Type{reflect.TypeFor[Key](), reflect.TypeFor[Entry]()} {
		fields(t, typ, map[string]bool{}, func(owner reflect.Type, line string) {
			if !strings.HasSuffix(owner.Name(), "V2") {
				got.WriteString(line)
			}
		})
	}
	want, err := os.ReadFile("testdata/format1")
	if diff := cmp.Diff(string(want), got.String()); err != nil || diff != "" {
		t.Errorf("format 1 is released, so add to v2.go instead: %v\n%s", err, diff)
	}
}

// fill gives every stored field of a ledger's struct a random value.
func fill(filler *randfill.Filler, v reflect.Value) {
	for f, value := range v.Fields() {
		switch {
		case derived(f):
		case f.Type.Kind() == reflect.Pointer && f.Type.Elem().PkgPath() == v.Type().PkgPath():
			value.Set(reflect.New(f.Type.Elem()))
			fill(filler, value.Elem())
		case f.Anonymous && f.Type.Kind() == reflect.Struct:
			fill(filler, value)
		default:
			filler.Fill(value.Addr().Interface())
		}
	}
}

func TestEveryValueComesBack(t *testing.T) {
	filler := randfill.NewWithSeed(1).NilChance(0).NumElements(1, 1).Funcs(
		func(*float32, randfill.Continue) {}, func(*[]events.ResourceWeight, randfill.Continue) {}, // left to the library
		func(d *events.Domains, _ randfill.Continue) { *d = events.Domains{{Path: "a", Count: 1}} },
		func(f *events.Format, _ randfill.Continue) { *f = events.NewestFormat })
	short := fastcbor.For[Entry]()
	var converter Converter
	for range 20 {
		var want ledger.Stored
		fill(filler, reflect.ValueOf(&want.Key).Elem())
		fill(filler, reflect.ValueOf(&want.Entry).Elem())
		data, err := cbor.Marshal(converter.Store(&want.Entry, events.NewestFormat))
		read, ok := short.Decode(data, nil)
		if err != nil || !ok {
			t.Fatalf("cannot read %x the short way: %v", data, err)
		}
		key := KeyOf(want.Key)
		all := cmp.Exporter(func(reflect.Type) bool { return true })
		if diff := cmp.Diff(want, ledger.Stored{Key: key.Load(), Entry: read.Load()}, all); diff != "" {
			t.Fatalf(
				"a field would be lost at a restart: store it in the newest format, or tag it ledger:\"derived\" if Restorer.State computes it again\n%s",
				diff,
			)
		}
	}
}
