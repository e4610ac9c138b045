package cache

import (
	"iter"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/cache/packed"
)

// maxUnpacked covers the objects of a few records of the log. One that is needed
// after that many others costs some microseconds to unpack and observe again.
const maxUnpacked = 4096

// packers has the kinds of which there is an object for each job that waits.
var packers = map[events.Kind]func() *packed.Packer{
	events.KindWorkload: packed.For[v1beta2.Workload], jobs.BatchJob: packed.For[batchv1.Job], apiwrite.KindEvent: packed.For[corev1.Event],
}

func packable(kind events.Kind) bool { return packers[kind] != nil }

// objectStore holds a Cache's objects. Of the packable kinds, all but the latest are packed.
type objectStore struct {
	byName  map[kindInNamespace]map[string]*storedObject
	packers map[events.Kind]*packed.Packer
	// latest is a ring of the objects that were last stored or unpacked.
	latest []*storedObject
	next   int
}

type kindInNamespace struct {
	kind      events.Kind
	namespace string
}

// storedObject has an object in one form or in both.
type storedObject struct {
	live      *Object
	packed    packed.Object
	version   uint64
	ringSlots int32 // how often it is in the ring
}

func newObjectStore() objectStore {
	return objectStore{byName: map[kindInNamespace]map[string]*storedObject{}, packers: map[events.Kind]*packed.Packer{}}
}

func (s *objectStore) find(ref apiwrite.Ref) *storedObject {
	return s.byName[kindInNamespace{ref.Kind, ref.Namespace}][ref.Name]
}

func (s *objectStore) has(ref apiwrite.Ref) bool { return s.find(ref) != nil }

func (s *objectStore) get(ref apiwrite.Ref) *Object {
	stored := s.find(ref)
	if stored == nil {
		return nil
	}
	if stored.live == nil {
		stored.live = &Object{Seen: observe.Seen{Kind: ref.Kind, Object: stored.packed.Unpack().(metav1.Object)}, version: stored.version}
		s.use(stored)
	}
	return stored.live
}

// put replaces what a name stands for. live may be nil.
func (s *objectStore) put(ref apiwrite.Ref, live *Object) {
	scope, stored := kindInNamespace{ref.Kind, ref.Namespace}, s.find(ref)
	if live == nil {
		if stored != nil {
			stored.live = nil // the ring may still have it
		}
		delete(s.byName[scope], ref.Name)
		if len(s.byName[scope]) == 0 {
			delete(s.byName, scope)
		}
		return
	}
	if stored == nil {
		if s.byName[scope] == nil {
			s.byName[scope] = map[string]*storedObject{}
		}
		stored = &storedObject{}
		s.byName[scope][strings.Clone(ref.Name)] = stored // it may be part of a longer text
	}
	live.inherit(stored.live)
	stored.live = live
	stored.packed = packed.Object{}
	stored.version = live.version
	if packable(ref.Kind) {
		s.use(stored)
	}
}

// use gives an object the oldest slot in the ring, and packs the one that loses its last slot.
func (s *objectStore) use(stored *storedObject) {
	stored.ringSlots++
	if len(s.latest) < maxUnpacked {
		s.latest = append(s.latest, stored)
		return
	}
	old := s.latest[s.next]
	s.latest[s.next] = stored
	s.next = (s.next + 1) % maxUnpacked
	old.ringSlots--
	if old.ringSlots == 0 && old.live != nil {
		s.pack(old)
	}
}

// pack leaves alone the few objects that are more than their fields.
func (s *objectStore) pack(stored *storedObject) {
	live, done := stored.live, stored.packed != packed.Object{}
	if !done && !live.gone && !live.Unreadable && live.Raw == nil {
		if s.packers[live.Kind] == nil {
			s.packers[live.Kind] = packers[live.Kind]()
		}
		stored.packed, done = s.packers[live.Kind].Pack(live.Object)
	}
	if done {
		stored.live = nil
	}
}

// versions yields the objects of a kind, in no order. They may be removed meanwhile.
func (s *objectStore) versions(kind events.Kind) iter.Seq2[apiwrite.Ref, uint64] {
	return func(yield func(apiwrite.Ref, uint64) bool) {
		for scope, objects := range s.byName {
			if scope.kind != kind {
				continue
			}
			for name, stored := range objects {
				if !yield(apiwrite.Ref{Kind: kind, Namespace: scope.namespace, Name: name}, stored.version) {
					return
				}
			}
		}
	}
}
