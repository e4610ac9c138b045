package events

import (
	"encoding"
	"reflect"
	"strconv"
	"strings"
)

// Decoding is most of the cost of following a log. So records as our own encoder
// writes them take this short way, which knows the types in advance. It gives up
// on anything else, and then the library decodes the record or says what is wrong.

// CBOR's major types.
const (
	majorUint, majorNegative, majorBytes, majorText, majorArray, majorMap, majorSimple = 0, 1, 2, 3, 4, 5, 7

	simpleFalse, simpleTrue = 20, 21
	maxElements             = 1 << 21
)

type cursor struct{ data []byte }

// head reads an item's type and its argument. It returns 0xff for what it does not know.
func (c *cursor) head() (major byte, n uint64) {
	if len(c.data) == 0 {
		return 0xff, 0
	}
	major, n, c.data = c.data[0]>>5, uint64(c.data[0]&31), c.data[1:]
	if n < 24 {
		return major, n
	}
	size := 1 << (n - 24)
	if n > 27 || major == majorSimple || size > len(c.data) {
		return 0xff, 0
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

var readers = map[reflect.Type]reader{
	reflect.TypeFor[[]Fact](): readerOf(reflect.TypeFor[[]Fact]()),
	reflect.TypeFor[Cycle]():  readerOf(reflect.TypeFor[Cycle]()),
}

func quickly[T any](data []byte) (v T, ok bool) {
	c := cursor{data}
	ok = readers[reflect.TypeFor[T]()](&c, reflect.ValueOf(&v).Elem())
	return v, ok && len(c.data) == 0
}

func readerOf(t reflect.Type) reader {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.BinaryUnmarshaler]()) {
		return func(c *cursor, v reflect.Value) bool {
			data, ok := c.bytes(majorBytes)
			return ok && v.Addr().Interface().(encoding.BinaryUnmarshaler).UnmarshalBinary(data) == nil
		}
	}
	switch t.Kind() {
	case reflect.Struct:
		return structReader(t)
	case reflect.Slice:
		return sliceReader(t)
	case reflect.Pointer:
		read := readerOf(t.Elem())
		return func(c *cursor, v reflect.Value) bool {
			v.Set(reflect.New(t.Elem()))
			return read(c, v.Elem())
		}
	}
	return readScalar
}

func structReader(t reflect.Type) reader {
	type field struct {
		index int
		read  reader
	}
	var fields [64]field // by key
	for f := range t.Fields() {
		text, _, _ := strings.Cut(f.Tag.Get("cbor"), ",")
		if key, err := strconv.Atoi(text); err == nil && key < len(fields) {
			fields[key] = field{f.Index[0], readerOf(f.Type)}
		}
	}
	return func(c *cursor, v reflect.Value) bool {
		major, n := c.head()
		for seen := uint64(0); major == majorMap && n > 0; n-- {
			major, key := c.head()
			if major != majorUint || key >= uint64(len(fields)) || seen&(1<<key) != 0 || fields[key].read == nil || !fields[key].read(c, v.Field(fields[key].index)) {
				return false
			}
			seen |= 1 << key
		}
		return major == majorMap
	}
}

func sliceReader(t reflect.Type) reader {
	read := readerOf(t.Elem())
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
	switch major, n := c.head(); {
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
