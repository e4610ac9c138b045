// Package fastcbor decodes CBOR as Docket's own encoder writes it.
//
// Decoding is most of the cost of following a log, and these decoders are fast
// because they know the types in advance. They give up on anything else. Their one
// user, package fold, then has the CBOR library decode the data or say what is wrong.
package fastcbor

import (
	"encoding"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// CBOR's major types.
const (
	majorUint     = 0
	majorNegative = 1
	majorBytes    = 2
	majorText     = 3
	majorArray    = 4
	majorMap      = 5
	majorSimple   = 7
	// majorUnknown stands for any item that this package does not read.
	majorUnknown = 0xff
)

// The arguments of majorSimple.
const (
	simpleFalse = 20
	simpleTrue  = 21
)

// maxElements is the longest list that is read, as in package events.
const maxElements = 1 << 21

// maxKeys bounds a struct's keys. For panics on a type with a larger one, so any test finds it.
const maxKeys = 320

type cursor struct {
	data  []byte
	table *Table // may be nil
}

// head reads an item's type and its argument.
func (c *cursor) head() (major byte, n uint64) {
	if len(c.data) == 0 {
		return majorUnknown, 0
	}
	major, n = c.data[0]>>5, uint64(c.data[0]&31)
	c.data = c.data[1:]
	if n < 24 {
		return major, n
	}
	size := 1 << (n - 24)
	if n > 27 || major == majorSimple || size > len(c.data) {
		return majorUnknown, 0
	}
	n = 0
	for _, b := range c.data[:size] {
		n = n<<8 | uint64(b)
	}
	c.data = c.data[size:]
	return major, n
}

func (c *cursor) bytes(want byte) (data []byte, ok bool) {
	major, n := c.head()
	if major != want || n > uint64(len(c.data)) {
		return nil, false
	}
	data, c.data = c.data[:n], c.data[n:]
	return data, true
}

// A reader fills a zero value, and reports whether it could.
type reader func(*cursor, reflect.Value) bool

// A Decoder decodes one type.
type Decoder[T any] struct{ read reader }

// For returns the Decoder of a type. Given a Table, it shares the values of the
// types in shared, which must be pointers, slices or strings.
func For[T any](shared ...reflect.Type) Decoder[T] {
	return Decoder[T]{builder{shared}.readerOf(reflect.TypeFor[T]())}
}

// First fills a zero value from the first item of data, and returns the rest. The table may be nil.
func (d Decoder[T]) First(data []byte, v *T, table *Table) (rest []byte, ok bool) {
	c := cursor{data, table}
	ok = d.read(&c, reflect.ValueOf(v).Elem())
	return c.data, ok
}

// Decode decodes all of data. The table may be nil.
func (d Decoder[T]) Decode(data []byte, table *Table) (v T, ok bool) {
	rest, ok := d.First(data, &v, table)
	return v, ok && len(rest) == 0
}

type builder struct{ shared []reflect.Type }

func (b builder) readerOf(t reflect.Type) reader {
	if i := slices.Index(b.shared, t); i >= 0 {
		return sharing(t, byte(i), b.plainReader(t))
	}
	return b.plainReader(t)
}

func (b builder) plainReader(t reflect.Type) reader {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.BinaryUnmarshaler]()) {
		return func(c *cursor, v reflect.Value) bool {
			data, ok := c.bytes(majorBytes)
			return ok && v.Addr().Interface().(encoding.BinaryUnmarshaler).UnmarshalBinary(data) == nil
		}
	}
	switch t.Kind() {
	case reflect.Struct:
		return b.structReader(t)
	case reflect.Slice:
		return b.sliceReader(t)
	case reflect.Pointer:
		read := b.readerOf(t.Elem())
		return func(c *cursor, v reflect.Value) bool {
			v.Set(reflect.New(t.Elem()))
			return read(c, v.Elem())
		}
	}
	return readScalar
}

func (b builder) structReader(t reflect.Type) reader {
	var fields []reader // by key
	for key, read := range b.fieldReaders(t) {
		if key >= maxKeys {
			panic(fmt.Sprintf("%s has the key %d; raise fastcbor.maxKeys", t, key))
		}
		fields = append(fields, make([]reader, max(key+1-len(fields), 0))...)
		fields[key] = read
	}
	return func(c *cursor, v reflect.Value) bool {
		major, n := c.head()
		var seen [maxKeys / 64]uint64
		for ; major == majorMap && n > 0; n-- {
			major, key := c.head()
			if major != majorUint || key >= uint64(len(fields)) || fields[key] == nil {
				return false
			}
			word, bit := &seen[key/64], uint64(1)<<(key%64)
			if *word&bit != 0 || !fields[key](c, v) {
				return false
			}
			*word |= bit
		}
		return major == majorMap
	}
}

// fieldReaders yields, by key, what fills each field of a struct that it is given.
func (b builder) fieldReaders(t reflect.Type) iter.Seq2[int, reader] {
	return func(yield func(int, reader) bool) {
		for f := range t.Fields() {
			index := f.Index[0]
			if f.Anonymous && f.Tag == "" {
				for key, read := range b.embeddedReaders(f.Type) {
					if !yield(key, func(c *cursor, v reflect.Value) bool { return read(c, v.Field(index)) }) {
						return
					}
				}
			}
			text, _, _ := strings.Cut(f.Tag.Get("cbor"), ",")
			if key, err := strconv.Atoi(text); err == nil {
				read := b.readerOf(f.Type)
				if !yield(key, func(c *cursor, v reflect.Value) bool { return read(c, v.Field(index)) }) {
					return
				}
			}
		}
	}
}

// embeddedReaders is fieldReaders for a struct or a pointer to one, which stays nil unless it has a field.
func (b builder) embeddedReaders(t reflect.Type) iter.Seq2[int, reader] {
	if t.Kind() != reflect.Pointer {
		return b.fieldReaders(t)
	}
	return func(yield func(int, reader) bool) {
		for key, read := range b.fieldReaders(t.Elem()) {
			through := func(c *cursor, v reflect.Value) bool {
				if v.IsNil() {
					v.Set(reflect.New(t.Elem()))
				}
				return read(c, v.Elem())
			}
			if !yield(key, through) {
				return
			}
		}
	}
}

func (b builder) sliceReader(t reflect.Type) reader {
	read := b.readerOf(t.Elem())
	return func(c *cursor, v reflect.Value) bool {
		major, n := c.head()
		if major != majorArray || n == 0 || n > min(uint64(len(c.data)), maxElements) {
			return false
		}
		v.Grow(int(n))
		v.SetLen(int(n))
		v.SetCap(int(n))
		for i := range int(n) {
			if !read(c, v.Index(i)) {
				return false
			}
		}
		return true
	}
}

func readScalar(c *cursor, v reflect.Value) bool {
	switch v.Kind() {
	case reflect.String:
		data, ok := c.bytes(majorText)
		v.SetString(string(data))
		return ok
	case reflect.Array: // a Hash
		data, ok := c.bytes(majorBytes)
		return ok && len(data) == v.Len() && copy(v.Bytes(), data) == len(data)
	}
	major, n := c.head()
	switch {
	case major == majorSimple && v.Kind() == reflect.Bool && (n == simpleFalse || n == simpleTrue):
		v.SetBool(n == simpleTrue)
	case major == majorUint && v.CanUint() && !v.OverflowUint(n):
		v.SetUint(n)
	case major == majorUint && v.CanInt() && int64(n) >= 0 && !v.OverflowInt(int64(n)):
		v.SetInt(int64(n))
	case major == majorNegative && v.CanInt() && int64(n) >= 0 && !v.OverflowInt(^int64(n)):
		v.SetInt(^int64(n))
	default:
		return false
	}
	return true
}
