// Package history indexes decisions by the job that they are about.
//
// Like the projection, the index is a cache of the log: it holds wording, and is
// rebuilt when it is lost, damaged or of another layout.
package history

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/store"
)

// The first byte of a key says what its namespace and name are of.
const (
	ofWorkload = 'w' // then the place in the log
	ofHeldJob  = 'h' // the same, for a job while it has no Workload
	ofLine     = 'l' // the same; a reason for waiting is recorded once for all in a line
	ofJob      = 'j' // then the name of a Workload that it has had
)

func prefix(space byte, namespace, name string) string {
	key := []byte{space}
	for _, part := range []string{namespace, name} {
		key = append(binary.AppendUvarint(key, uint64(len(part))), part...)
	}
	return string(key)
}

// entry is what the index holds.
type entry struct {
	_       struct{} `cbor:",toarray"`
	Seq     uint64
	Index   uint32 // within the cycle
	Time    events.Time
	Action  string
	Message string
	// Veiled is the message for those who may not see all of Mentions.
	Veiled   string
	Mentions []string
	// Kind is the job's, for ofHeldJob and ofJob.
	Kind events.Kind
	// Link is a Workload's name for ofJob, and else the line that it waits in until its next entry.
	Link string
}

func (e *entry) moment() query.Moment { return query.Moment{Time: e.Time, Sequence: e.Seq} }

type row struct {
	prefix string
	entry
}

func (r *row) key() []byte {
	if r.prefix[0] == ofJob {
		return []byte(r.prefix + r.Link + "/" + string(r.Kind))
	}
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64([]byte(r.prefix), r.Seq), r.Index)
}

// A Shelf keeps what a Recorder has made of the records after one sequence, up to another.
type Shelf interface {
	put(after uint64, through store.Position, rows []row) error
	scan(prefix string, visit func(entry)) error
}

// flushRows bounds a Recorder's memory while it catches up.
const flushRows = 16_384

// Recorder turns cycles into entries. After an error of the fold, drop it.
type Recorder struct {
	Shelf Shelf
	// Namespace, if set, is the only one that is recorded.
	Namespace string

	rows    []row
	open    []row // of the cycle under way
	touched []events.WorkloadID
	after   uint64
	through store.Position
	failed  error
}

// Take follows one record, and notes its decisions.
func (r *Recorder) Take(f *fold.Fold, record store.Record) error {
	from := f.At.Seq
	cycle, err := replay.Watch(f, record, func(_ *events.Cycle, d *events.Decision) { r.Decision(f.State, d) })
	if err != nil {
		r.open, r.touched = nil, nil
		return err
	}
	if record.Subject == store.Snapshot {
		from = record.Seq
	}
	r.pass(from, record.Position)
	if cycle != nil {
		r.close(f.State, record.Seq)
	}
	return nil
}

// Decided notes that the log has acknowledged the cycle whose decisions were shown to Decision.
func (r *Recorder) Decided(s *ledger.State, at store.Position) {
	r.pass(at.Seq-1, at)
	r.close(s, at.Seq)
}

// pass moves on by one record. If that does not follow the last, what lies between is a gap.
func (r *Recorder) pass(from uint64, to store.Position) {
	if from != r.through.Seq || len(r.rows) >= flushRows {
		r.failed = r.Flush()
		r.after = from
	}
	r.through = to
}

// Flush puts the whole cycles on the shelf.
func (r *Recorder) Flush() error {
	err := r.failed
	if r.through.Seq > r.after && err == nil {
		err = r.Shelf.put(r.after, r.through, r.rows)
	}
	r.rows, r.after, r.failed = nil, r.through.Seq, nil
	return err
}

// Decision notes a decision, given the state just before it.
func (r *Recorder) Decision(s *ledger.State, d *events.Decision) {
	w := s.Workloads[d.Workload]
	switch {
	case d.Hold != nil:
		if job := s.Objects[d.Hold.Job]; job != nil && r.wants(job.Namespace) {
			r.tell(s, d, ofHeldJob, job.Namespace, job.Name).Kind = job.Kind
		}
	case d.Open != nil:
		r.opening(s, d)
	case d.Readopt != nil && d.Workload == 0:
		for _, id := range slices.Sorted(maps.Keys(s.Workloads)) {
			r.Decision(s, &events.Decision{Workload: id, Readopt: d.Readopt})
		}
	case w == nil || !r.wants(w.Namespace):
	case d.Wait != nil && w.SchedulingKey().Alone == 0:
		r.tell(s, d, ofLine, w.Namespace, lineName(w))
	default:
		r.tell(s, d, ofWorkload, w.Namespace, w.Name)
		r.touch(w.ID)
	}
}

func (r *Recorder) wants(namespace string) bool { return r.Namespace == "" || r.Namespace == namespace }

func (r *Recorder) touch(id events.WorkloadID) {
	if n := len(r.touched); n == 0 || r.touched[n-1] != id {
		r.touched = append(r.touched, id)
	}
}

func (r *Recorder) opening(s *ledger.State, d *events.Decision) {
	job, object := s.Objects[d.Open.Job], s.Objects[d.Open.Object]
	switch {
	case job != nil && job.Job != nil && r.wants(job.Namespace):
		r.tell(s, d, ofWorkload, job.Namespace, job.Job.WorkloadName)
	case object != nil && r.wants(object.Namespace):
		r.tell(s, d, ofWorkload, object.Namespace, object.Name)
	default:
		return
	}
	r.touch(d.Workload)
}

func (r *Recorder) tell(s *ledger.State, d *events.Decision, space byte, namespace, name string) *entry {
	var mentions []string
	told := explain.Visibility(func(other string) bool {
		if other != namespace && (len(mentions) == 0 || mentions[len(mentions)-1] != other) {
			mentions = append(mentions, other)
		}
		return true
	}).Decision(s, d)
	e := entry{Action: told.Action, Message: told.Detail}
	if mentions != nil {
		if veiled := explain.Visibility(func(other string) bool { return other == namespace }).Decision(s, d).Detail; veiled != e.Message {
			e.Veiled, e.Mentions = veiled, mentions
		}
	}
	r.open = append(r.open, row{prefix(space, namespace, name), e})
	return &r.open[len(r.open)-1].entry
}

func lineName(w *ledger.Workload) string {
	shape := w.SchedulingKey()
	return string(shape.Hash[:]) + w.Spec.Queue + "/" + shape.Reclaimed
}

// close ends a cycle: it links its Workloads to their jobs and to their lines.
func (r *Recorder) close(s *ledger.State, seq uint64) {
	for _, id := range r.touched {
		w := s.Workloads[id]
		if w == nil {
			continue
		}
		if w.Job != nil {
			r.open = append(r.open, row{prefix(ofJob, w.Namespace, w.Job.Name), entry{Kind: w.Job.Kind, Link: w.Name}})
		}
		if !w.Pending() || w.SchedulingKey().Alone != 0 {
			continue
		}
		e := entry{Action: "wait", Link: lineName(w)}
		if line := s.Bucket(ledger.BucketKey{Queue: w.Queue.Key, Scheduling: w.SchedulingKey()}); line != nil && line.Wait != nil && w.RequeueAt == 0 {
			e.Message = explain.Reason(w, line.Wait).Message
		}
		r.open = append(r.open, row{prefix(ofWorkload, w.Namespace, w.Name), e})
	}
	for i, open := range r.open {
		open.Seq, open.Index, open.Time = seq, uint32(i), s.Now
		r.rows = append(r.rows, open)
	}
	r.open, r.touched = r.open[:0], nil
}
