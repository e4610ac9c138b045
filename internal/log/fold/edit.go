package fold

import (
	"bytes"
	"errors"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/stored"
)

// Contents is all that a snapshot says of a cluster.
type Contents struct {
	Entries  []ledger.Stored
	Lists    []events.List // under way; Unchanged has the objects that each has yet to name
	Held     [][]events.Fact
	Attached []byte
}

// EditSnapshot returns a snapshot's data as edit leaves it. The number of
// entries and of held records must stay.
func EditSnapshot(data []byte, edit func(*Contents)) ([]byte, error) {
	var s snapshot
	format := events.FormatOf(data)
	if !readable(format) {
		return nil, errors.New("it is not a snapshot that this release can read")
	}
	if err := decoder.Unmarshal(data[1:], &s); err != nil {
		return nil, err
	}
	c := Contents{Attached: s.Attached}
	for _, e := range s.Entries {
		c.Entries = append(c.Entries, e.load())
	}
	for kind, unnamed := range s.Lists {
		c.Lists = append(c.Lists, events.List{Kind: kind, Unchanged: unnamed})
	}
	for _, held := range s.Held {
		facts, err := events.DecodeFacts(held.Data)
		if err != nil {
			return nil, err
		}
		c.Held = append(c.Held, facts)
	}

	edit(&c)

	for i, e := range c.Entries {
		s.Entries[i] = snapshotEntry{Key: stored.KeyOf(e.Key), Entry: *new(stored.Converter).Store(&e.Entry, format)}
	}
	s.Attached = c.Attached
	clear(s.Lists)
	for _, list := range c.Lists {
		s.Lists[list.Kind] = list.Unchanged
	}
	for i, facts := range c.Held {
		s.Held[i].Data = events.EncodeFactsAt(events.FormatOf(s.Held[i].Data), facts)
	}
	edited := bytes.NewBuffer([]byte{byte(format)})
	err := snapshotEncoder.MarshalToBuffer(&s, edited)
	return edited.Bytes(), err
}
