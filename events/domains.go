package events

import (
	"encoding/binary"
	"errors"
	"math"
)

// Domains is stored as one byte string, since a topology assignment may have 10,000 and node
// names differ little. Each domain is five fields, all but one a uvarint: how
// many bytes begin and end its path as they do the last one's, the length of the
// rest, that rest, and the count.
type Domains []Domain

// The API allows no more than these.
const (
	maxDomains = 1 << 20
	maxPath    = 16 * 64
	// maxUnpacked is far beyond any real topology assignment, and bounds what a few bytes can stand for.
	maxUnpacked = 16 << 20
)

// Pods returns the sum of the counts.
func (ds Domains) Pods() (pods int64) {
	for _, d := range ds {
		pods += int64(d.Count)
	}
	return pods
}

// MarshalBinary packs the domains. It never fails.
func (ds Domains) MarshalBinary() ([]byte, error) {
	var data []byte
	last := ""
	for _, d := range ds {
		path := d.Path[:min(len(d.Path), maxPath)]
		shared, head, tail := min(len(path), len(last)), 0, 0
		for head < shared && path[head] == last[head] {
			head++
		}
		for head+tail < shared && path[len(path)-1-tail] == last[len(last)-1-tail] {
			tail++
		}
		for _, n := range []int{head, tail, len(path) - head - tail} {
			data = binary.AppendUvarint(data, uint64(n))
		}
		data, last = binary.AppendUvarint(append(data, path[head:len(path)-tail]...), uint64(max(d.Count, 0))), path
	}
	return data, nil
}

var errDomains = errors.New("a list of domains is malformed or too long")

// UnmarshalBinary reads what MarshalBinary wrote.
func (ds *Domains) UnmarshalBinary(data []byte) error {
	bad := false
	next := func(most int) int {
		n, size := binary.Uvarint(data)
		bad = bad || size <= 0 || most < 0 || n > uint64(most)
		if bad {
			return 0
		}
		data = data[size:]
		return int(n)
	}
	*ds = nil
	for last, unpacked := "", 0; len(data) > 0; unpacked += len(last) {
		head := next(len(last))
		tail := next(len(last) - head)
		rest := next(maxPath - head - tail)
		if bad || rest > len(data) || len(*ds) == maxDomains || unpacked > maxUnpacked {
			return errDomains
		}
		last, data = last[:head]+string(data[:rest])+last[len(last)-tail:], data[rest:]
		*ds = append(*ds, Domain{Path: last, Count: int32(next(math.MaxInt32))})
		if bad {
			return errDomains
		}
	}
	return nil
}
