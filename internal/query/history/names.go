package history

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
)

// namedSpaces are those whose keys name a job, or a Workload that has none.
var namedSpaces = []byte{ofJob, ofHeldJob, ofBareWorkload}

// Matching returns the jobs with a history that a text finds and a viewer may see, in no order, and with repeats.
func Matching(storage Storage, v query.Viewer, m *query.Matcher) (found []query.Ref, err error) {
	err = storage.names(func(job query.Ref) {
		if m.Matches(job) && v.Sees(job.Namespace) {
			found = append(found, job)
		}
	})
	return found, err
}

// refIn reads what prefix has written.
func refIn(key string, kind events.Kind) query.Ref {
	var parts [2]string
	rest := key[1:]
	for i := range parts {
		length, n := binary.Uvarint([]byte(rest[:min(len(rest), binary.MaxVarintLen32)]))
		rest = rest[max(n, 0):]
		parts[i] = rest[:min(length, uint64(len(rest)))]
		rest = rest[len(parts[i]):]
	}
	return query.Ref{Kind: kind, Namespace: parts[0], Name: parts[1]}
}

func (m Memory) names(visit func(query.Ref)) error {
	for key, entries := range m {
		if bytes.IndexByte(namedSpaces, key[0]) >= 0 {
			for i := range entries {
				visit(refIn(key, entries[i].Kind))
			}
		}
	}
	return nil
}

func (x *Index) names(visit func(query.Ref)) (err error) {
	for _, space := range namedSpaces {
		for from := []byte{space}; from != nil && err == nil; {
			from, err = x.someNames(from, visit)
		}
	}
	return err
}

// someNames locks the index only briefly, as the scheduler writes to it. It returns the key to go on from, or nil.
func (x *Index) someNames(from []byte, visit func(query.Ref)) (next []byte, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	seen := 0
	err = x.disk.Scan(from, []byte{from[0] + 1}, func(key, value []byte) error {
		seen++
		if seen > keysPerStep {
			next = bytes.Clone(key)
			return errEnough
		}
		text := string(key)
		if isLink(text) { // its key ends with the kind, which saves decoding most entries
			visit(refIn(text, events.Kind(text[strings.LastIndexByte(text, '/')+1:])))
			return nil
		}
		var e entry
		err := decoder.Unmarshal(value, &e)
		visit(refIn(text, e.Kind))
		return err
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return next, x.resetIfFailed(err)
}
