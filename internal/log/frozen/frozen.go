// Package frozen keeps stored hashes from changing when the types that are hashed
// gain fields, as those of Kubernetes do with each release.
//
// fields.txt has the fields that the first version of the hashes covers, and
// never changes. Any other is left out. To cover one, add a version: see
// events.Spec.HashVersion.
package frozen

import (
	_ "embed" // for fields.txt
	"encoding/json"
	"reflect"
	"slices"
	"strings"
)

//go:embed fields.txt
var fieldsText string

// fields has, for each type, the names of its fields.
type fields map[string][]string

func parse(text string) fields {
	known := fields{}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		known[words[0]] = words[1:]
	}
	return known
}

// A Form gives values of one type as the first release would have encoded them.
type Form[T any] struct{ prune pruner }

// For returns a type's Form. Types that fields.txt does not name keep all their
// fields, so a struct of the caller's may gather what is hashed.
func For[T any]() Form[T] { return Form[T]{parse(fieldsText).prunerOf(reflect.TypeFor[T]())} }

// JSON returns a value's JSON, without the fields that came later. Those are all
// optional, so that JSON leaves them out once they are zero.
func (f Form[T]) JSON(value T) []byte {
	if f.prune != nil {
		f.prune(reflect.ValueOf(&value).Elem())
	}
	data, err := json.Marshal(&value)
	if err != nil {
		panic(err) // only API types are hashed
	}
	return data
}

// A pruner zeroes the later fields of a value, and replaces whatever it shares
// with a copy first. It is nil, and so costs nothing, for a type that has none.
type pruner func(reflect.Value)

func (known fields) prunerOf(t reflect.Type) pruner {
	if t.Kind() == reflect.Struct {
		return known.structPruner(t)
	}
	if t.Kind() != reflect.Pointer && t.Kind() != reflect.Slice {
		return nil // maps hold only strings and quantities
	}
	inner := known.prunerOf(t.Elem())
	if inner == nil {
		return nil
	}
	return func(v reflect.Value) {
		switch {
		case v.IsNil():
		case v.Kind() == reflect.Pointer:
			own := reflect.New(t.Elem())
			own.Elem().Set(v.Elem())
			inner(own.Elem())
			v.Set(own)
		default:
			v.Set(reflect.AppendSlice(reflect.MakeSlice(t, 0, v.Len()), v))
			for i := range v.Len() {
				inner(v.Index(i))
			}
		}
	}
}

func (known fields) structPruner(t reflect.Type) pruner {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()) {
		return nil
	}
	names, listed := known[t.String()]
	var pruners []pruner
	for f := range t.Fields() {
		prune := reflect.Value.SetZero
		if !listed || slices.Contains(names, f.Name) {
			prune = known.prunerOf(f.Type)
		}
		if prune != nil && f.IsExported() {
			pruners = append(pruners, func(v reflect.Value) { prune(v.Field(f.Index[0])) })
		}
	}
	if pruners == nil {
		return nil
	}
	return func(v reflect.Value) {
		for _, prune := range pruners {
			prune(v)
		}
	}
}
