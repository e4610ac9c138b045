// Package packed keeps API objects in a small part of the memory that they take as structs.
//
// An object is flattened to bytes, and those are compressed against earlier
// objects of its type, which it mostly repeats. It unpacks to what it was, but
// that a quantity is as the API server would spell it. The packed form is for
// this process only.
package packed

import (
	"reflect"

	"github.com/klauspost/compress/s2"
)

const (
	// A dictionary has the first dictBytes of the objects that fitted its
	// predecessor badly. With its tables it takes about 100 KiB.
	dictBytes = 16 << 10
	// minUses keeps that small beside the objects that hold on to it.
	minUses = 4096
)

// A Packer packs the objects of one type. It and what it has packed are for one goroutine.
type Packer struct {
	codec codec
	t     reflect.Type

	encoding     *encoding
	uses         int
	samples      []byte
	flat, packed []byte
}

// encoding is what objects were packed with.
type encoding struct {
	packer *Packer
	dict   *s2.Dict // nil at first
}

// Object is a packed object.
type Object struct {
	encoding *encoding
	data     string
}

// For returns a Packer for pointers to T. It panics if T has fields that cannot be packed.
func For[T any]() *Packer {
	p := &Packer{codec: codecOf(reflect.TypeFor[T]()), t: reflect.TypeFor[T]()}
	p.encoding, p.uses = &encoding{packer: p}, minUses
	return p
}

// Pack returns an object's packed form, or false if it is of another type.
func (p *Packer) Pack(object any) (Object, bool) {
	v := reflect.ValueOf(object)
	if v.Kind() != reflect.Pointer || v.Type().Elem() != p.t {
		return Object{}, false
	}
	p.flat = p.codec.write(p.flat[:0], v.Elem())
	packed := Object{encoding: p.encoding}
	if p.encoding.dict == nil {
		packed.data = string(p.flat)
	} else {
		p.packed = p.encoding.dict.Encode(p.packed[:cap(p.packed)], p.flat)
		packed.data = string(p.packed)
	}
	p.uses++
	if 3*len(packed.data) > len(p.flat) {
		p.learn()
	}
	return packed, true
}

// learn takes the last object as a sample for the next dictionary.
func (p *Packer) learn() {
	if p.uses < minUses {
		return
	}
	p.samples = append(p.samples, p.flat[:min(len(p.flat), dictBytes)]...)
	if len(p.samples) >= dictBytes {
		p.encoding, p.samples, p.uses = &encoding{p, s2.MakeDict(p.samples, nil)}, nil, 0
	}
}

// Unpack returns a new copy of the object.
func (o Object) Unpack() any {
	p, in := o.encoding.packer, input{o.data}
	if o.encoding.dict != nil {
		var err error
		p.packed = append(p.packed[:0], o.data...)
		if p.flat, err = o.encoding.dict.Decode(p.flat[:cap(p.flat)], p.packed); err != nil {
			panic(err) // Pack wrote it
		}
		in.data = string(p.flat)
	}
	v := reflect.New(p.t)
	p.codec.read(&in, v.Elem())
	return v.Interface()
}
