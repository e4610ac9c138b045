package fastcbor

import (
	"bytes"
	"crypto/sha256"
	"hash/crc32"
	"maps"
	"reflect"
	"weak"
)

const (
	// recentSlots and maxRecent, in bytes, bound what a Table keeps alive by itself.
	recentSlots, maxRecent = 1 << 12, 256
	// maxPointers allows for a dozen kinds of request in each of 10,000 queues.
	// Beyond it a Table begins again, and shares less.
	maxPointers = 1 << 18
)

// A Table makes equal items decode to one value, so those must never be changed.
// Decoders that use one Table must list the same shared types. Its zero value is
// ready, and it is not safe for concurrent use.
type Table struct {
	// pointers lasts as long as someone else holds the value. It is keyed by the item's hash.
	pointers map[pointerKey]weak.Pointer[byte]
	sweepAt  int
	// recent has slices and strings, to which there are no weak pointers.
	recent *[recentSlots]recent
}

type pointerKey struct {
	kind byte
	hash [23]byte
}

type recent struct {
	kind  byte
	item  []byte
	value reflect.Value
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// skip passes one item.
func (c *cursor) skip() bool {
	for left := uint64(1); left > 0; left-- {
		major, n := c.head()
		switch {
		case major == majorUint || major == majorNegative || major == majorSimple:
		case n > uint64(len(c.data)):
			return false
		case major == majorBytes || major == majorText:
			c.data = c.data[n:]
		case major == majorArray:
			left += n
		case major == majorMap:
			left += 2 * n
		default:
			return false
		}
	}
	return true
}

func sharing(t reflect.Type, kind byte, read reader) reader {
	return func(c *cursor, v reflect.Value) bool {
		after := *c
		if c.table == nil || !after.skip() {
			return read(c, v)
		}
		item := c.data[:len(c.data)-len(after.data)]
		if t.Kind() == reflect.Pointer {
			sum := sha256.Sum256(item)
			key := pointerKey{kind, [23]byte(sum[:])}
			if known := c.table.pointers[key].Value(); known != nil {
				v.Set(reflect.NewAt(t.Elem(), reflect.ValueOf(known).UnsafePointer()))
				c.data = after.data
				return true
			}
			ok := read(c, v)
			if ok {
				c.table.keep(key, (*byte)(v.UnsafePointer()))
			}
			return ok
		}
		if len(item) > maxRecent {
			return read(c, v)
		}
		if c.table.recent == nil {
			c.table.recent = new([recentSlots]recent)
		}
		slot := &c.table.recent[crc32.Checksum(item, castagnoli)%recentSlots]
		switch {
		case slot.kind != kind || !bytes.Equal(slot.item, item):
			if !read(c, v) {
				return false
			}
			if slot.kind != kind || !slot.value.IsValid() {
				slot.value = reflect.New(t).Elem()
			}
			slot.kind = kind
			slot.item = append(slot.item[:0], item...)
			slot.value.Set(v)
		default:
			v.Set(slot.value)
			c.data = after.data
		}
		return true
	}
}

func (t *Table) keep(key pointerKey, value *byte) {
	if len(t.pointers) >= t.sweepAt {
		maps.DeleteFunc(t.pointers, func(_ pointerKey, p weak.Pointer[byte]) bool { return p.Value() == nil })
		if t.pointers == nil || len(t.pointers) >= maxPointers {
			t.pointers = map[pointerKey]weak.Pointer[byte]{}
		}
		t.sweepAt = 2*len(t.pointers) + 1024
	}
	t.pointers[key] = weak.Make(value)
}
