package formats

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/stored"
	"github.com/docket-queue/docket/store"
)

// The golden files have the states that their release had. They use only names that
// are frozen, those of the stored forms and of JSON, so they outlast any renaming.

// dump has a line for each entry, without what is zero, and what is derived from them.
func dump(s *ledger.State) string {
	var text strings.Builder
	var converter stored.Converter
	for key, entry := range s.Entries(nil) {
		fmt.Fprintf(
			&text,
			"%s %s",
			describe(reflect.ValueOf(stored.KeyOf(key))),
			describe(reflect.ValueOf(converter.Store(entry, events.NewestFormat))),
		)
		if w := entry.Workload; w != nil {
			fmt.Fprintf(&text, " pending=%t charged=%t runs=%t looping=%t", w.Pending(), w.Charged(), w.ShouldRun(), w.InPreemptionLoop())
			if w.Bucket != nil {
				fmt.Fprintf(&text, " place=%d", slices.Index(w.Bucket.First(len(w.Bucket.Members())), w))
			}
		}
		text.WriteByte('\n')
	}
	for _, kind := range slices.Sorted(maps.Keys(s.Lists())) {
		fmt.Fprintln(&text, "listing", kind, s.Lists()[kind])
	}
	return text.String()
}

func kept(f reflect.StructField) bool { return f.IsExported() && f.Tag.Get("cbor") != "-" }

func describe(v reflect.Value) string {
	var parts []string
	switch v.Kind() {
	case reflect.Pointer:
		return describe(v.Elem())
	case reflect.Struct:
		for f, value := range v.Fields() {
			if !kept(f) || value.IsZero() || (value.Kind() == reflect.Slice && value.Len() == 0) {
				continue
			}
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			switch text := describe(value); {
			case !f.Anonymous:
				parts = append(parts, cmp.Or(name, f.Name)+":"+text)
			case text != "{}":
				parts = append(parts, text[1:len(text)-1])
			}
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, " ") + "}"
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, describe(v.Index(i)))
		}
		return "[" + strings.Join(parts, " ") + "]"
	}
	return string(must(json.Marshal(v.Interface())))
}

// trail has a checksum of the dump after each cycle.
func trail(records []store.Record) string {
	var text strings.Builder
	f := fold.New()
	for _, record := range records {
		check(f.Take(record))
		if record.Subject == store.Cycles {
			fmt.Fprintf(&text, "%d %.4x\n", record.Seq, sha256.Sum256([]byte(dump(f.State))))
		}
	}
	return text.String()
}

// note adds the name of each field that is set in a value, such as Decision.Adopt.
func note(fields map[string]bool, v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		note(fields, v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			note(fields, v.Index(i))
		}
	case reflect.Struct:
		for f, value := range v.Fields() {
			if kept(f) && !value.IsZero() {
				fields[v.Type().String()+"."+f.Name] = true
				note(fields, value)
			}
		}
	}
}

func noteRecords(fields map[string]bool, records []store.Record) {
	for _, r := range records {
		if r.Subject == store.Facts {
			note(fields, reflect.ValueOf(must(events.DecodeFacts(r.Data))))
		} else {
			note(fields, reflect.ValueOf(must(events.DecodeCycle(r.Data))))
		}
	}
}
