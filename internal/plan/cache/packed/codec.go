package packed

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
)

// A codec writes a value that is not zero, and reads it into a zero one. The
// bytes never leave the process, so they are neither versioned nor checked.
type codec struct {
	write func([]byte, reflect.Value) []byte
	read  func(*input, reflect.Value)
}

// input is a string so that all of an object's strings are parts of one.
type input struct{ data string }

func (in *input) number() (n uint64) {
	for shift := 0; ; shift += 7 {
		b := in.data[0]
		in.data, n = in.data[1:], n|uint64(b&0x7f)<<shift
		if b < 0x80 {
			return n
		}
	}
}

func (in *input) text() (text string) {
	n := in.number()
	text, in.data = in.data[:n], in.data[n:]
	return text
}

func appendText(out []byte, text string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}

// codecOf panics for a type that it could not give back as it was.
func codecOf(t reflect.Type) codec {
	switch t {
	case reflect.TypeFor[time.Time]():
		return timeCodec
	case reflect.TypeFor[resource.Quantity]():
		return quantityCodec
	}
	switch t.Kind() {
	case reflect.Bool:
		return codec{func(out []byte, _ reflect.Value) []byte { return out }, func(_ *input, v reflect.Value) { v.SetBool(true) }}
	case reflect.Int, reflect.Int32, reflect.Int64:
		return codec{
			func(out []byte, v reflect.Value) []byte { return binary.AppendUvarint(out, uint64(v.Int())) },
			func(in *input, v reflect.Value) { v.SetInt(int64(in.number())) },
		}
	case reflect.Uint8:
		return codec{
			func(out []byte, v reflect.Value) []byte { return binary.AppendUvarint(out, v.Uint()) },
			func(in *input, v reflect.Value) { v.SetUint(in.number()) },
		}
	case reflect.String:
		return codec{
			func(out []byte, v reflect.Value) []byte { return appendText(out, v.String()) },
			func(in *input, v reflect.Value) { v.SetString(in.text()) },
		}
	case reflect.Pointer:
		elem := anyValue(t.Elem())
		return codec{
			func(out []byte, v reflect.Value) []byte { return elem.write(out, v.Elem()) },
			func(in *input, v reflect.Value) { v.Set(reflect.New(t.Elem())); elem.read(in, v.Elem()) },
		}
	case reflect.Slice:
		return sliceCodec(t)
	case reflect.Map:
		return mapCodec(t)
	case reflect.Struct:
		return structCodec(t)
	}
	panic(fmt.Sprintf("cannot pack a %s", t))
}

// anyValue returns a codec that also takes the zero value.
func anyValue(t reflect.Type) codec {
	c := codecOf(t)
	if t.Kind() == reflect.String || t.Kind() == reflect.Struct {
		return c
	}
	return codec{
		func(out []byte, v reflect.Value) []byte {
			if v.IsZero() {
				return append(out, 0)
			}
			return c.write(append(out, 1), v)
		},
		func(in *input, v reflect.Value) {
			if in.number() != 0 {
				c.read(in, v)
			}
		},
	}
}

var timeCodec = codec{
	func(out []byte, v reflect.Value) []byte {
		t, _ := reflect.TypeAssert[time.Time](v)
		nanos := uint64(t.Nanosecond()) << 1
		if t.Location() == time.UTC {
			nanos++
		}
		return binary.AppendUvarint(binary.AppendUvarint(out, uint64(t.Unix())), nanos)
	},
	func(in *input, v reflect.Value) {
		seconds, nanos := in.number(), in.number()
		t := time.Unix(int64(seconds), int64(nanos>>1))
		if nanos&1 != 0 {
			t = t.UTC()
		}
		*v.Addr().Interface().(*time.Time) = t
	},
}

var quantityCodec = codec{
	func(out []byte, v reflect.Value) []byte {
		q, _ := reflect.TypeAssert[resource.Quantity](v) // a copy, since String changes it
		return appendText(out, q.String())
	},
	func(in *input, v reflect.Value) {
		*v.Addr().Interface().(*resource.Quantity), _ = resource.ParseQuantity(in.text()) // as the API server would send it
	},
}

func sliceCodec(t reflect.Type) codec {
	elem, empty := anyValue(t.Elem()), reflect.MakeSlice(t, 0, 0)
	return codec{
		func(out []byte, v reflect.Value) []byte {
			out = binary.AppendUvarint(out, uint64(v.Len()))
			for i := range v.Len() {
				out = elem.write(out, v.Index(i))
			}
			return out
		},
		func(in *input, v reflect.Value) {
			n := int(in.number())
			v.Set(empty)
			v.Grow(n)
			v.SetLen(n)
			v.SetCap(n)
			for i := range n {
				elem.read(in, v.Index(i))
			}
		},
	}
}

func mapCodec(t reflect.Type) codec {
	keys, values := anyValue(t.Key()), anyValue(t.Elem())
	return codec{
		func(out []byte, v reflect.Value) []byte {
			out = binary.AppendUvarint(out, uint64(v.Len()))
			key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			for i := v.MapRange(); i.Next(); {
				key.SetIterKey(i)
				value.SetIterValue(i)
				out = values.write(keys.write(out, key), value)
			}
			return out
		},
		func(in *input, v reflect.Value) {
			n := int(in.number())
			v.Set(reflect.MakeMapWithSize(t, n))
			key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			for range n {
				key.SetZero()
				value.SetZero()
				keys.read(in, key)
				values.read(in, value)
				v.SetMapIndex(key, value)
			}
		},
	}
}

// structCodec writes each field that is set after its number, and then a zero.
func structCodec(t reflect.Type) codec {
	var fields []codec
	for f := range t.Fields() {
		if !f.IsExported() {
			panic(fmt.Sprintf("cannot pack the field %s of %s", f.Name, t))
		}
		fields = append(fields, codecOf(f.Type))
	}
	return codec{
		func(out []byte, v reflect.Value) []byte {
			for i := range fields {
				if field := v.Field(i); !field.IsZero() {
					out = fields[i].write(binary.AppendUvarint(out, uint64(i+1)), field)
				}
			}
			return append(out, 0)
		},
		func(in *input, v reflect.Value) {
			for i := int(in.number()); i != 0; i = int(in.number()) {
				fields[i-1].read(in, v.Field(i-1))
			}
		},
	}
}
