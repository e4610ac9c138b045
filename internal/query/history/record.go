// Package history indexes decisions by the job that they are about.
//
// Like the state in Pebble, the index is a cache of the log: it holds wording, and is
// rebuilt when it is lost, damaged or of another layout.
package history

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/store"
)

// The first byte of a key says what its namespace and name are of.
const (
	ofWorkload = 'w' // then the place in the log
	ofHeldJob  = 'h' // the same, for a job while it has no Workload
	ofBucket   = 'l' // the same; a reason for waiting is recorded once for all in a bucket
	ofJob      = 'j' // then the name of a Workload that it has had
	// ofBareWorkload is like ofJob, for a Workload that has no job. It lets a search pass over the many keys of ofWorkload.
	ofBareWorkload = 'b'
)

// isLink reports whether a key is written once for a name, and not for each place in the log.
func isLink(key string) bool { return key[0] == ofJob || key[0] == ofBareWorkload }

func prefix(space byte, namespace, name string) string {
	key := []byte{space}
	for _, part := range []string{namespace, name} {
		key = append(binary.AppendUvarint(key, uint64(len(part))), part...)
	}
	return string(key)
}

// entry is one event in a history, or a link from a job to its Workload.
type entry struct {
	_       struct{} `cbor:",toarray"`
	Seq     uint64
	Index   uint32 // within the cycle
	Time    events.Time
	Action  string
	Message string
	// Redacted is the message for those who may not see all of Mentions.
	Redacted string
	Mentions []string
	// Kind is the job's, for ofHeldJob and ofJob.
	Kind events.Kind
	// Link is a Workload's name for ofJob, and else the bucket that it waits in until its next entry.
	Link string
}

func (e *entry) moment() query.Moment { return query.Moment{Time: e.Time, Sequence: e.Seq} }

// row is an entry, and whose it is.
type row struct {
	prefix string
	entry
}

func (r *row) key() []byte {
	if isLink(r.prefix) {
		return []byte(r.prefix + r.Link + "/" + string(r.Kind))
	}
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64([]byte(r.prefix), r.Seq), r.Index)
}

// Storage keeps the entries of the records after one sequence, up to another. It is an *Index or a Memory.
type Storage interface {
	put(after uint64, through store.Position, rows []row) error
	scan(prefix string, visit func(entry)) error
	names(visit func(query.Ref)) error
}

// flushRows bounds a Recorder's memory while it catches up.
const flushRows = 16_384

// Recorder turns the cycles that a fold takes into entries. After an error of the fold, discard both.
type Recorder struct {
	fold      *fold.Fold
	storage   Storage
	namespace string

	// rows are the entries of the records after one sequence, through a position.
	rows    []row
	after   uint64
	through store.Position
	failed  error // of a flush that nobody asked for

	// The entries of the cycle under way, and the Workloads that they are about.
	cycleRows []row
	touched   []events.WorkloadID
}

// NewRecorder sets a fold's hooks to those of a new Recorder. It records one
// namespace, or all if that is empty.
func NewRecorder(f *fold.Fold, storage Storage, namespace string) *Recorder {
	r := &Recorder{fold: f, storage: storage, namespace: namespace}
	f.Hooks = fold.Hooks{BeforeDecision: r.beforeDecision, AfterRecord: r.afterRecord}
	return r
}

// Flush stores the entries of the whole cycles.
func (r *Recorder) Flush() error {
	err := r.failed
	if r.through.Seq > r.after && err == nil {
		err = r.storage.put(r.after, r.through, r.rows)
	}
	r.rows = nil
	r.after = r.through.Seq
	r.failed = nil
	return err
}

func (r *Recorder) afterRecord(subject store.Subject) {
	at := r.fold.At
	previous := at.Seq - 1
	if subject == store.Snapshot { // it has no decisions, so not even its own record is indexed
		previous = at.Seq
	}
	gap := previous != r.through.Seq
	if gap || len(r.rows) >= flushRows {
		r.failed = r.Flush()
		r.after = previous
	}
	r.through = at
	if subject == store.Cycles {
		r.endCycle(r.fold.State, at.Seq)
	}
}

func (r *Recorder) beforeDecision(d *events.Decision) {
	s := r.fold.State
	w := s.Workloads[d.Workload]
	switch {
	case d.Hold != nil:
		if job := s.Objects[d.Hold.Job]; job != nil && r.wants(job.Namespace) {
			r.add(s, d, ofHeldJob, job.Namespace, job.Name).Kind = job.Kind
		}
	case d.Open != nil:
		r.opening(s, d)
	case d.Readopt != nil && d.Workload == 0:
		for _, id := range slices.Sorted(maps.Keys(s.Workloads)) {
			r.beforeDecision(&events.Decision{Workload: id, Readopt: d.Readopt})
		}
	case w == nil || !r.wants(w.Namespace):
	case d.Wait != nil && w.SchedulingKey().Alone == 0:
		r.add(s, d, ofBucket, w.Namespace, bucketName(w))
	default:
		r.add(s, d, ofWorkload, w.Namespace, w.Name)
		r.touch(w.ID)
	}
}

func (r *Recorder) wants(namespace string) bool { return r.namespace == "" || r.namespace == namespace }

func (r *Recorder) touch(id events.WorkloadID) {
	if n := len(r.touched); n == 0 || r.touched[n-1] != id {
		r.touched = append(r.touched, id)
	}
}

func (r *Recorder) opening(s *ledger.State, d *events.Decision) {
	job, object := s.Objects[d.Open.Job], s.Objects[d.Open.Object]
	switch old := s.Workloads[d.Open.Replaces]; {
	case old != nil && r.wants(old.Namespace):
		r.add(s, d, ofWorkload, old.Namespace, d.Open.Name)
	case job != nil && job.Job != nil && r.wants(job.Namespace):
		r.add(s, d, ofWorkload, job.Namespace, cmp.Or(d.Open.Name, job.Job.WorkloadName))
	case object != nil && r.wants(object.Namespace):
		r.add(s, d, ofWorkload, object.Namespace, object.Name)
	default:
		return
	}
	r.touch(d.Workload)
}

// add adds the entry of a decision, worded both for those who see all namespaces and for those who see only its own.
func (r *Recorder) add(s *ledger.State, d *events.Decision, space byte, namespace, name string) *entry {
	var mentions []string
	told := explain.Visibility(func(other string) bool {
		if other != namespace && (len(mentions) == 0 || mentions[len(mentions)-1] != other) {
			mentions = append(mentions, other)
		}
		return true
	}).Decision(s, d)
	e := entry{Action: told.Action, Message: told.Detail}
	if mentions != nil {
		ownOnly := explain.Visibility(func(other string) bool { return other == namespace })
		if redacted := ownOnly.Decision(s, d).Detail; redacted != e.Message {
			e.Redacted = redacted
			e.Mentions = mentions
		}
	}
	r.cycleRows = append(r.cycleRows, row{prefix(space, namespace, name), e})
	return &r.cycleRows[len(r.cycleRows)-1].entry
}

func bucketName(w *ledger.Workload) string {
	shape := w.SchedulingKey()
	name := string(shape.Hash[:]) + w.Spec.Queue + "/" + shape.Reclaimed
	if shape.User != "" {
		name += "/of " + shape.User
	}
	return name
}

// endCycle links a cycle's Workloads to their jobs and to their buckets.
func (r *Recorder) endCycle(s *ledger.State, seq uint64) {
	for _, id := range r.touched {
		w := s.Workloads[id]
		if w == nil {
			continue
		}
		if job := w.Principal().Job; job != nil {
			r.cycleRows = append(r.cycleRows, row{prefix(ofJob, w.Namespace, job.Name), entry{Kind: job.Kind, Link: w.Name}})
		} else if w.Principal().JobUID == "" {
			r.cycleRows = append(r.cycleRows, row{prefix(ofBareWorkload, w.Namespace, w.Name), entry{Kind: events.KindWorkload}})
		}
		if !w.Pending() || w.SchedulingKey().Alone != 0 {
			continue
		}
		e := entry{Action: "wait", Link: bucketName(w)}
		if bucket := s.Bucket(
			ledger.BucketKey{Queue: w.Queue.Key, Scheduling: w.SchedulingKey()},
		); bucket != nil && bucket.Wait != nil &&
			w.RequeueAt() == 0 {
			e.Message = explain.Reason(s, w, bucket.Wait).Message
		}
		r.cycleRows = append(r.cycleRows, row{prefix(ofWorkload, w.Namespace, w.Name), e})
	}
	for i, next := range r.cycleRows {
		next.Seq = seq
		next.Index = uint32(i)
		next.Time = s.Now
		r.rows = append(r.rows, next)
	}
	r.cycleRows = r.cycleRows[:0]
	r.touched = nil
}
