package totals

import (
	"encoding/binary"
	"math"
)

func appendText[T ~string | ~[]byte](data []byte, text T) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

func appendNaturals[T ~int | ~int64 | ~uint32 | ~uint64](data []byte, numbers ...T) []byte {
	for _, n := range numbers {
		data = binary.AppendUvarint(data, uint64(n))
	}
	return data
}

// reader reads what the append functions wrote. Once it is bad, it gives only zeros.
type reader struct {
	data []byte
	bad  bool
}

func (r *reader) fail() { r.data, r.bad = nil, true }

func (r *reader) unsigned() uint64 {
	if len(r.data) > 0 && r.data[0] < 0x80 {
		n := r.data[0]
		r.data = r.data[1:]
		return uint64(n)
	}
	n, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.data = r.data[size:]
	return n
}

func (r *reader) signed() int64 {
	n := r.unsigned()
	return int64(n>>1) ^ -int64(n&1)
}

// below reads a number that must be less than a limit.
func (r *reader) below(limit int64) int64 {
	n := r.unsigned()
	if n >= uint64(limit) {
		r.fail()
		return 0
	}
	return int64(n)
}

func (r *reader) natural() int64 { return int64(min(r.unsigned(), math.MaxInt64)) }

// count reads the length of a list. Each item takes a byte at least.
func (r *reader) count() int {
	n := r.unsigned()
	if n > uint64(len(r.data)) {
		r.fail()
		return 0
	}
	return int(n)
}

func (r *reader) bytes() []byte {
	n := r.count()
	data := r.data[:n]
	r.data = r.data[n:]
	return data
}

func (r *reader) text() string { return string(r.bytes()) }
