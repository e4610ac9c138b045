package observe

import (
	"crypto/sha256"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
)

// CrewFeed is a [Feed] for pods and their parents together. It says nothing
// until each of those kinds has been listed.
type CrewFeed struct {
	observer Observer
	labels   []string
	kinds    []events.Kind // of the crews that are queued
	unlisted []events.Kind
	index    *podgroup.Index
	last     map[events.UID]events.Hash
}

// NewCrewFeed returns the feed of the kinds podgroup.Watched(config.Kinds).
func NewCrewFeed(config *events.Config, level events.Format) *CrewFeed {
	return &CrewFeed{
		observer: For(config, level), labels: config.LabelsToCopy, kinds: crewKinds(config), unlisted: podgroup.Watched(config.Kinds),
		index: podgroup.NewIndex(), last: map[events.UID]events.Hash{},
	}
}

// crewKinds has all kinds once pods are watched, so that a pod which only claims
// to be of a kind that is not queued is let go.
func crewKinds(config *events.Config) []events.Kind {
	if slices.Contains(config.Kinds, podgroup.Pod) {
		return podgroup.Kinds
	}
	return nil
}

// Changed returns the facts of a watch event.
func (f *CrewFeed) Changed(item Seen, deleted bool) (facts [][]byte) {
	changed := Enlist(f.index, item, deleted, false)
	if len(f.unlisted) > 0 {
		return nil
	}
	for _, uid := range changed {
		if fact := f.fact(uid); fact != nil {
			facts = append(facts, fact)
		}
	}
	return facts
}

// fact returns nil if the log has it already.
func (f *CrewFeed) fact(uid events.UID) []byte {
	crew := f.index.Crew(uid)
	last, known := f.last[uid]
	switch {
	case crew == nil && known:
		delete(f.last, uid)
		return events.EncodeFact(&events.Fact{Deleted: &events.Deleted{UID: uid}})
	case crew == nil:
		return nil
	}
	fact := encode(f.observer.Crew(crew.Census(f.labels)))
	sum := sha256.Sum256(fact)
	if f.last[uid] = events.Hash(sum[:]); f.last[uid] == last {
		return nil
	}
	return fact
}

// With sets the Observer's Key.
func (f *CrewFeed) With(key jobs.Key) *CrewFeed {
	f.observer = f.observer.trusting(key)
	return f
}

// Listed returns the facts of a consistent list of one kind.
func (f *CrewFeed) Listed(kind events.Kind, items []Seen) [][]byte {
	f.index.Clear(kind)
	for _, item := range items {
		Enlist(f.index, item, false, false)
	}
	return f.listed(kind)
}

// Unserved is Listed for a kind that cannot be listed. Its objects stay as they last were.
func (f *CrewFeed) Unserved(kind events.Kind) (facts [][]byte) {
	if kind != podgroup.Pod {
		return f.listed(kind)
	}
	if !slices.Contains(f.unlisted, kind) {
		f.unlisted = append(f.unlisted, kind)
	}
	for _, kind := range f.kinds {
		facts = append(facts, unserved(kind))
	}
	return facts
}

func (f *CrewFeed) listed(kind events.Kind) (facts [][]byte) {
	if f.unlisted = slices.DeleteFunc(f.unlisted, func(k events.Kind) bool { return k == kind }); len(f.unlisted) > 0 {
		return nil
	}
	crews, listed := f.index.Crews(), map[events.UID]events.Hash{}
	for _, kind := range f.kinds {
		var changed [][]byte
		var unchanged []events.UID
		for _, crew := range crews {
			if crew.Kind != kind {
				continue
			}
			if fact := f.fact(crew.UID); fact != nil {
				changed = append(changed, fact)
			} else {
				unchanged = append(unchanged, crew.UID)
			}
			listed[crew.UID] = f.last[crew.UID]
		}
		facts = append(facts, list("", events.List{Kind: kind}, changed, unchanged)...)
	}
	f.last = listed
	return facts
}
