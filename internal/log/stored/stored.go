// Package stored holds the forms in which the ledger's entries are written, to
// snapshots and to Pebble, and converts to and from them.
//
// The ledger's own structs are never encoded, so they are free to change. A
// released form is not: every later release must load it into the same state.
// Each format so far only adds fields to the one before, so one type reads all.
package stored

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// Key names an Entry. At most one field is set; with none it names the Header.
type Key struct {
	Object   events.UID        `cbor:"1,keyasint,omitzero"`
	Workload events.WorkloadID `cbor:"2,keyasint,omitzero"`
	Line     *LineKeyV1        `cbor:"3,keyasint,omitzero"`
	Head     string            `cbor:"4,keyasint,omitzero"`
	Copy     CopyKeyV1         `cbor:"5,keyasint,omitzero"`
	KeyV2
}

// Entry is one part of the state. One of its fields is set. Those of which there
// are millions are no pointers, so that reading them makes no garbage.
type Entry struct {
	Header   *Header           `cbor:"1,keyasint,omitzero"`
	Object   Object            `cbor:"2,keyasint,omitzero"`
	Workload Workload          `cbor:"3,keyasint,omitzero"`
	Wait     *events.Reason    `cbor:"4,keyasint,omitzero"`
	Head     events.WorkloadID `cbor:"5,keyasint,omitzero"`
	Copy     *CopyV1           `cbor:"6,keyasint,omitzero"`
	EntryV2
}

// Header is a ledger.Header in any format.
type Header struct {
	HeaderV1
	HeaderV2
}

// Object is a ledger.Object in any format.
type Object struct {
	ObjectV1
	ObjectV2
}

// Workload is a ledger.Workload in any format.
type Workload struct {
	WorkloadV1
	*Course // nil once read, if all of it is zero
}

// Course is a ledger.WorkloadStatus in any format.
type Course struct {
	CourseV1
	CourseV2
	PartiesV2
}

// KeyOf returns the stored form of a key.
func KeyOf(k ledger.EntryKey) Key {
	key := Key{Object: k.Object, Workload: k.Workload, Head: k.Head, Copy: CopyKeyV1(k.Copy)}
	key.History, key.Meter, key.PastSlots = SubmitterV2(k.History), k.Meter, k.PastSlots
	if k.Bucket != nil {
		of := k.Bucket.Scheduling
		key.Line = &LineKeyV1{Queue: QueueKeyV1(k.Bucket.Queue), Shape: ShapeV1{Hash: of.Hash, Reclaimed: of.Reclaimed, Alone: of.Alone}}
		key.LineUser = of.User
	}
	return key
}

// Load returns the ledger's form of a key.
func (k *Key) Load() ledger.EntryKey {
	key := ledger.EntryKey{Object: k.Object, Workload: k.Workload, Head: k.Head, Copy: ledger.RemoteWorkloadKey(k.Copy)}
	key.History, key.Meter, key.PastSlots = ledger.Submitter(k.History), k.Meter, k.PastSlots
	if k.Line != nil {
		shape := k.Line.Shape
		of := ledger.SchedulingKey{Hash: shape.Hash, Reclaimed: shape.Reclaimed, Alone: shape.Alone, User: k.LineUser}
		key.Bucket = &ledger.BucketKey{Queue: ledger.QueueKey(k.Line.Queue), Scheduling: of}
	}
	return key
}

// A Converter has room for one stored entry, so that storing a state makes no
// garbage. Its zero value is ready.
type Converter struct {
	entry  Entry
	course Course
}

// Store returns an entry in a format. The result lasts until the next call.
func (c *Converter) Store(e *ledger.Entry, format events.Format) *Entry {
	v2 := format >= events.Format2
	c.entry = Entry{Wait: e.Wait, Head: e.Head, EntryV2: EntryV2{History: historyV2(e.History)}}
	c.entry.Meter, c.entry.PastSlots = meterV2(e.Meter), pastSlotsV2(e.PastSlots)
	if h := e.Header; h != nil {
		c.entry.Header = &Header{HeaderV1: headerV1(h)}
		if v2 {
			c.entry.Header.HeaderV2 = headerV2(h)
		}
	}
	if o := e.Object; o != nil {
		c.entry.Object.ObjectV1 = objectV1(o)
		if v2 {
			c.entry.Object.ObjectV2 = objectV2(o)
		}
	}
	if w := e.Workload; w != nil {
		c.entry.Workload.WorkloadV1 = workloadV1(w)
		if w.Status != nil {
			c.course, c.entry.Workload.Course = Course{CourseV1: courseV1(w.Status)}, &c.course
			if v2 {
				c.course.CourseV2, c.course.PartiesV2 = courseV2(w.Status), partiesV2(w.Status)
			}
		}
	}
	if e.Copy != nil {
		c.entry.Copy = &CopyV1{Object: e.Copy.Object, Unnamed: e.Copy.Unnamed}
	}
	return &c.entry
}

// Load returns the ledger's form of an entry, which shares its facts and lists.
func (e *Entry) Load() ledger.Entry {
	entry := ledger.Entry{
		Wait:      e.Wait,
		Head:      e.Head,
		History:   e.History.history(),
		Meter:     e.Meter.meter(),
		PastSlots: e.PastSlots.pastSlots(),
	}
	if h := e.Header; h != nil {
		entry.Header = h.header()
		h.addTo(entry.Header)
		if h.Format == 0 { // format 1 has neither field
			entry.Header.Format, entry.Header.Policy = events.Format1, 1
		}
	}
	if o := &e.Object; o.Object != nil {
		entry.Object = o.object()
		o.addTo(entry.Object)
	}
	if w := &e.Workload; w.ID != 0 {
		entry.Workload = w.workload()
		if w.Course != nil {
			entry.Workload.Status = w.course()
			w.addTo(entry.Workload.Status)
			w.addUIDs(entry.Workload.Status)
		}
	}
	if e.Copy != nil {
		entry.Copy = &ledger.RemoteWorkload{Object: e.Copy.Object, Unnamed: e.Copy.Unnamed}
	}
	return entry
}
