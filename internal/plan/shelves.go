package plan

import (
	"iter"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/plan/packed"
)

// maxUnpacked covers the objects of a few records of the log. One that is needed
// after that many others costs some microseconds to unpack and observe again.
const maxUnpacked = 4096

// packers has the kinds of which there is an object for each job that waits.
var packers = map[events.Kind]func() *packed.Packer{
	events.KindWorkload: packed.For[v1beta2.Workload], jobs.BatchJob: packed.For[batchv1.Job], KindEvent: packed.For[corev1.Event],
}

func packable(kind events.Kind) bool { return packers[kind] != nil }

// shelves hold a Cache's objects. Of the packable kinds, all but the latest are packed.
type shelves struct {
	byName  map[shelf]map[string]*place
	packers map[events.Kind]*packed.Packer
	// latest is a ring of the places that were last filled or unpacked.
	latest []*place
	next   int
}

type shelf struct {
	kind      events.Kind
	namespace string
}

// place has an object in one form or in both.
type place struct {
	live    *Live
	packed  packed.Object
	version uint64
	turns   int32 // how often it is in the ring
}

func newShelves() shelves {
	return shelves{byName: map[shelf]map[string]*place{}, packers: map[events.Kind]*packed.Packer{}}
}

func (s *shelves) place(ref Ref) *place { return s.byName[shelf{ref.Kind, ref.Namespace}][ref.Name] }

func (s *shelves) has(ref Ref) bool { return s.place(ref) != nil }

func (s *shelves) get(ref Ref) *Live {
	p := s.place(ref)
	if p == nil {
		return nil
	}
	if p.live == nil {
		p.live = &Live{Seen: observe.Seen{Kind: ref.Kind, Object: p.packed.Unpack().(metav1.Object)}, version: p.version}
		s.use(p)
	}
	return p.live
}

// put replaces what a name stands for. live may be nil.
func (s *shelves) put(ref Ref, live *Live) {
	home, p := shelf{ref.Kind, ref.Namespace}, s.place(ref)
	if live == nil {
		if p != nil {
			p.live = nil // the ring may still have it
		}
		delete(s.byName[home], ref.Name)
		if len(s.byName[home]) == 0 {
			delete(s.byName, home)
		}
		return
	}
	if p == nil {
		if s.byName[home] == nil {
			s.byName[home] = map[string]*place{}
		}
		p = &place{}
		s.byName[home][strings.Clone(ref.Name)] = p // it may be part of a longer text
	}
	live.inherit(p.live)
	p.live, p.packed, p.version = live, (packed.Object{}), live.version
	if packable(ref.Kind) {
		s.use(p)
	}
}

// use gives a place a turn in the ring, and packs the one whose last turn ends.
func (s *shelves) use(p *place) {
	p.turns++
	if len(s.latest) < maxUnpacked {
		s.latest = append(s.latest, p)
		return
	}
	old := s.latest[s.next]
	s.latest[s.next], s.next = p, (s.next+1)%maxUnpacked
	old.turns--
	if old.turns == 0 && old.live != nil {
		s.pack(old)
	}
}

// pack leaves alone the few objects that are more than their fields.
func (s *shelves) pack(p *place) {
	live, done := p.live, p.packed != packed.Object{}
	if !done && !live.gone && !live.Unreadable && live.Raw == nil {
		if s.packers[live.Kind] == nil {
			s.packers[live.Kind] = packers[live.Kind]()
		}
		p.packed, done = s.packers[live.Kind].Pack(live.Object)
	}
	if done {
		p.live = nil
	}
}

// versions yields the objects of a kind, in no order. They may be removed meanwhile.
func (s *shelves) versions(kind events.Kind) iter.Seq2[Ref, uint64] {
	return func(yield func(Ref, uint64) bool) {
		for home, places := range s.byName {
			if home.kind != kind {
				continue
			}
			for name, p := range places {
				if !yield(Ref{kind, home.namespace, name}, p.version) {
					return
				}
			}
		}
	}
}
