package totals

import (
	"encoding/binary"
	"errors"
	"iter"
	"slices"

	"github.com/docket-queue/docket/events"
)

// The stored form of days, version 1. It never changes: another form needs another version.
// A year has millions of entries, and CBOR would take most of a report's second to read them.
//
// Numbers are varints. A text or a list has its length first. Times of entries are from the entry before.
//
//	days:    version, then a text for each day
//	day:     number, rounded, shrunkTo, texts, owners, shapes, quotas, marks, changes
//	owner:   the places among the texts of its six fields
//	shape:   a text with flavor, resource and value for each amount
//	quota:   from, to, isQueue, the places among the texts of name, parent, nominal and lendingLimits
//	mark:    at, owner, shape, kind + 4 if a count follows, count, length, and for ranAgain pause (signed) and moved
//	change:  at, owner, shape, weights
//	weights: one byte for three of -1, 0 or 1 jobs, or else largeWeights and three signed numbers
const (
	daysVersion  = 1
	countFollows = 4
	largeWeights = 27
	// lastDay and longest are beyond any that Docket writes, and keep sums of times from overflowing.
	lastDay = 1 << 30
	longest = 1 << 60
)

var errDamaged = errors.New("the totals are damaged")

// ErrNewerFormat means that a later release has written the totals.
var ErrNewerFormat = errors.New("the totals have a format that this release cannot read; upgrade it to the release that wrote them")

// encodeDays sorts the days' entries.
func encodeDays(all []*day) []byte {
	data := []byte{daysVersion}
	for _, d := range all {
		d.sort()
		data = appendText(data, d.encode())
	}
	return data
}

func (d *day) encode() []byte {
	var texts dictionary[string]
	body := appendNaturals(nil, len(d.owners.items))
	for i := range d.owners.items {
		for _, field := range d.owners.items[i].fields() {
			body = appendNaturals(body, texts.number(*field))
		}
	}
	body = appendNaturals(body, len(d.shapes.items))
	for _, s := range d.shapes.items {
		body = appendText(body, s)
	}
	body = appendNaturals(body, len(d.quotas))
	for _, q := range d.quotas {
		body = appendNaturals(body, uint64(q.from), uint64(q.to), bit(q.isQueue))
		body = appendNaturals(body,
			texts.number(q.name), texts.number(q.parent), texts.number(string(q.nominal)), texts.number(string(q.lendingLimits)))
	}
	head := appendNaturals(nil, int64(d.number), int64(d.rounded), int64(d.shrunkTo), int64(len(texts.items)))
	for _, text := range texts.items {
		head = appendText(head, text)
	}
	return appendChanges(appendMarks(append(head, body...), d.marks), d.changes)
}

func appendMarks(data []byte, marks []mark) []byte {
	data = appendNaturals(data, len(marks))
	var last events.Duration
	for _, m := range marks {
		data = appendNaturals(appendNaturals(data, m.at-last), m.owner, m.shape)
		if m.count == 1 {
			data = append(data, byte(m.kind))
		} else {
			data = appendNaturals(append(data, byte(m.kind)+countFollows), m.count)
		}
		data = appendNaturals(data, max(m.length, 0))
		if m.kind == ranAgain {
			data = appendNaturals(binary.AppendVarint(data, int64(m.pause)), int(m.moved))
		}
		last = m.at
	}
	return data
}

var smallWeights = func() (all []weights) {
	for code := range int64(largeWeights) {
		all = append(all, weights{code/9 - 1, code/3%3 - 1, code%3 - 1}.times(oneJob))
	}
	return all
}()

func appendChanges(data []byte, changes []change) []byte {
	data = appendNaturals(data, len(changes))
	var last events.Duration
	for _, c := range changes {
		data = appendNaturals(appendNaturals(data, c.at-last), c.owner, c.shape)
		code := (c.held/oneJob+1)*9 + (c.admitted/oneJob+1)*3 + c.idle/oneJob + 1
		if code >= 0 && code < largeWeights && smallWeights[code] == c.weights {
			data = append(data, byte(code))
		} else {
			data = binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(append(data, largeWeights), c.held), c.admitted), c.idle)
		}
		last = c.at
	}
	return data
}

// storedDay is a day of which only the first fields have been read.
type storedDay struct {
	number  dayNumber
	rounded events.Duration
	rest    []byte
}

// storedDays yields what encodeDays was given. An error is the last thing that it yields.
func storedDays(data []byte) iter.Seq2[storedDay, error] {
	return func(yield func(storedDay, error) bool) {
		all := reader{data: data}
		if version := all.unsigned(); version > daysVersion {
			yield(storedDay{}, ErrNewerFormat)
			return
		}
		for len(all.data) > 0 {
			r := reader{data: all.bytes()}
			var d storedDay
			d.number = dayNumber(r.below(lastDay))
			d.rounded = events.Duration(r.below(int64(dayLength) + 1))
			d.rest = r.data
			if r.bad {
				all.fail()
			} else if !yield(d, nil) {
				return
			}
		}
		if all.bad {
			yield(storedDay{}, errDamaged)
		}
	}
}

// decode replaces a day, and uses its lists again.
func (s storedDay) decode(d *day) error {
	r := &reader{data: s.rest}
	d.number, d.rounded, d.shrunkTo = s.number, s.rounded, int(r.below(1<<31))
	texts := make([]string, r.count())
	for i := range texts {
		texts[i] = r.text()
	}
	text := func() string {
		if i := r.below(int64(len(texts))); !r.bad {
			return texts[i]
		}
		return ""
	}
	d.owners = dictionary[owner]{items: resized(d.owners.items, r.count())}
	for i := range d.owners.items {
		for _, field := range d.owners.items[i].fields() {
			*field = text()
		}
	}
	d.shapes = dictionary[shape]{items: resized(d.shapes.items, r.count())}
	for i := range d.shapes.items {
		d.shapes.items[i] = shape(r.text())
	}
	d.quotas = resized(d.quotas, r.count())
	for i := range d.quotas {
		q := &d.quotas[i]
		q.from = r.timeAfter(0)
		q.to = r.timeAfter(0)
		q.isQueue = r.below(2) == 1
		q.name = text()
		q.parent = text()
		q.nominal = shape(text())
		q.lendingLimits = shape(text())
	}
	d.readMarks(r)
	d.readChanges(r)
	if r.bad || len(r.data) > 0 {
		return errDamaged
	}
	return nil
}

func resized[T any](list []T, n int) []T { return slices.Grow(list[:0], n)[:n] }

func (r *reader) timeAfter(last events.Duration) events.Duration {
	return last + events.Duration(r.below(int64(dayLength-last)+1))
}

func (d *day) readSubject(r *reader) (s subject) {
	s.owner = uint32(r.below(int64(len(d.owners.items))))
	s.shape = uint32(r.below(int64(len(d.shapes.items))))
	return s
}

func (d *day) readMarks(r *reader) {
	d.marks = resized(d.marks, r.count())
	var last events.Duration
	for i := range d.marks {
		last = r.timeAfter(last)
		m := mark{at: last, subject: d.readSubject(r), count: 1}
		kind := r.below(2 * countFollows)
		if kind >= countFollows {
			m.count = r.below(1 << 31)
		}
		m.kind, m.length = markKind(kind%countFollows), events.Duration(r.below(longest))
		if m.kind == ranAgain {
			m.pause = events.Duration(r.signed())
			m.moved = columns(r.below(1 << 8))
		}
		d.marks[i] = m
	}
}

func (d *day) readChanges(r *reader) {
	d.changes = resized(d.changes, r.count())
	var last events.Duration
	for i := range d.changes {
		last = r.timeAfter(last)
		c := change{at: last, subject: d.readSubject(r)}
		if code := r.below(largeWeights + 1); code < largeWeights {
			c.weights = smallWeights[code]
		} else {
			c.held = r.signed()
			c.admitted = r.signed()
			c.idle = r.signed()
		}
		d.changes[i] = c
	}
}

func decodeDays(data []byte) (all []*day, err error) {
	for stored, err := range storedDays(data) {
		d := &day{}
		if err == nil {
			err = stored.decode(d)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, d)
	}
	return all, nil
}
