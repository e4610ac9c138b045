package history

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/store"
)

// maxEvents keeps the answer about a job that has flapped for days in bounds. The latest are kept.
const maxEvents = 10_000

// Of returns the events of the jobs, or else the Workloads, that have had a name.
func Of(storage Storage, v query.Viewer, q query.Request) (query.History, error) {
	r := &reader{storage: storage, namespace: q.Namespace}
	h := query.History{Ref: query.Ref{Namespace: q.Namespace, Name: q.Name}, Events: []query.Event{}}
	var entries []entry
	for _, e := range slices.Concat(r.all(ofHeldJob, q.Name), r.all(ofJob, q.Name)) {
		if !query.Means(q.Kind, e.Kind) || (h.Kind != "" && h.Kind != e.Kind) {
			continue
		}
		h.Kind = e.Kind
		if e.Link == "" {
			entries = append(entries, e)
		} else {
			entries = append(entries, r.workload(e.Link)...)
		}
	}
	if h.Kind == "" && query.Means(q.Kind, events.KindWorkload) {
		h.Kind = events.KindWorkload
		entries = r.workload(q.Name)
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.Index, b.Index)) })
	for _, e := range entries {
		event := query.Event{Moment: e.moment(), Action: e.Action, Message: e.Message}
		if slices.ContainsFunc(e.Mentions, func(namespace string) bool { return !v.Sees(namespace) }) {
			event.Message = e.Redacted
		}
		if !q.At.Before(event.Moment) && !repeats(h.Events, event) {
			h.Events = append(h.Events, event)
		}
	}
	if over := len(h.Events) - maxEvents; over > 0 {
		h.Events = h.Events[over:]
		h.Trimmed = true
	}
	return h, r.err
}

// repeats reports whether an event only says again why the job waits.
func repeats(told []query.Event, e query.Event) bool {
	if e.Action != "wait" {
		return false
	}
	for _, earlier := range slices.Backward(told) {
		if earlier.Action != "bind" && earlier.Action != "block" {
			return e.Message == "" || (earlier.Action == e.Action && earlier.Message == e.Message)
		}
	}
	return e.Message == ""
}

type reader struct {
	storage   Storage
	namespace string
	buckets   map[string][]entry
	err       error
}

func (r *reader) all(space byte, name string) (entries []entry) {
	err := r.storage.scan(prefix(space, r.namespace, name), func(e entry) { entries = append(entries, e) })
	r.err = cmp.Or(r.err, err)
	return entries
}

// workload returns a Workload's entries, with those of its buckets while it was in them.
func (r *reader) workload(name string) []entry {
	own := r.all(ofWorkload, name)
	entries := slices.Clone(own)
	for i, e := range own {
		if e.Link == "" {
			continue
		}
		until := uint64(math.MaxUint64)
		if i+1 < len(own) {
			until = own[i+1].Seq
		}
		reasons := r.bucket(e.Link) // in the log's order
		first := sort.Search(len(reasons), func(i int) bool { return reasons[i].Seq > e.Seq })
		reasons = reasons[first:]
		end := sort.Search(len(reasons), func(i int) bool { return reasons[i].Seq >= until })
		entries = append(entries, reasons[:end]...)
	}
	return entries
}

func (r *reader) bucket(name string) []entry {
	if r.buckets == nil {
		r.buckets = map[string][]entry{}
	}
	if _, read := r.buckets[name]; !read {
		r.buckets[name] = r.all(ofBucket, name)
	}
	return r.buckets[name]
}

// Memory is a Storage for one pass over a log.
type Memory map[string][]entry

func (m Memory) put(_ uint64, _ store.Position, rows []row) error {
	for _, r := range rows {
		again := isLink(r.prefix) &&
			slices.ContainsFunc(m[r.prefix], func(e entry) bool { return e.Link == r.Link && e.Kind == r.Kind })
		if !again {
			m[r.prefix] = append(m[r.prefix], r.entry)
		}
	}
	return nil
}

func (m Memory) scan(prefix string, visit func(entry)) error {
	for _, e := range m[prefix] {
		visit(e)
	}
	return nil
}
