package observe

import (
	"crypto/sha256"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
)

// PodGroupFeed is a [Feed] for pods and their parents together. It says nothing
// until each of those kinds has been listed.
type PodGroupFeed struct {
	observer Observer
	labels   []string
	kinds    []events.Kind // of the pod groups that are queued
	unlisted []events.Kind
	index    *podgroup.Index
	last     map[events.UID]events.Hash
	defaults podDefaults
}

// NewPodGroupFeed returns the feed of the kinds podgroup.Watched(config.Kinds).
func NewPodGroupFeed(config *events.Config, level events.Format) *PodGroupFeed {
	index := podgroup.NewIndex()
	index.KeptAnnotations = metricAnnotations(config.Metrics.Custom)
	return &PodGroupFeed{
		observer: For(config, level), labels: config.LabelsToCopy, kinds: podGroupKinds(config), unlisted: podgroup.Watched(config.Kinds),
		index: index, last: map[events.UID]events.Hash{}, defaults: newPodDefaults(config),
	}
}

// podGroupKinds has all kinds once pods are watched, so that a pod which only claims
// to be of a kind that is not queued is let go.
func podGroupKinds(config *events.Config) []events.Kind {
	if slices.Contains(config.Kinds, podgroup.Pod) {
		return podgroup.Kinds
	}
	return nil
}

// Changed returns the facts of a watch event.
func (f *PodGroupFeed) Changed(item Seen, deleted bool) (facts [][]byte) {
	changed := IndexItem(f.index, item, deleted, false)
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
func (f *PodGroupFeed) fact(uid events.UID) []byte {
	podGroup := f.index.Group(uid)
	last, known := f.last[uid]
	switch {
	case podGroup == nil && known:
		delete(f.last, uid)
		return events.EncodeFact(&events.Fact{Deleted: &events.Deleted{UID: uid}})
	case podGroup == nil:
		return nil
	}
	snapshot := podGroup.Snapshot(f.labels)
	object := f.observer.PodGroup(snapshot)
	object.Job.LargerPods = f.largerPods(snapshot, object)
	fact := encode(object)
	sum := sha256.Sum256(fact)
	f.last[uid] = events.Hash(sum[:])
	if f.last[uid] == last {
		return nil
	}
	return fact
}

// With sets the Observer's Key.
func (f *PodGroupFeed) With(key jobs.Key) *PodGroupFeed {
	f.observer = f.observer.trusting(key)
	return f
}

// WithUserLabel sets the Observer's UserLabel.
func (f *PodGroupFeed) WithUserLabel(key string) *PodGroupFeed {
	f.observer.UserLabel = key
	return f
}

// Listed returns the facts of a consistent list of one kind.
func (f *PodGroupFeed) Listed(kind events.Kind, items []Seen) [][]byte {
	f.index.Clear(kind)
	for _, item := range items {
		IndexItem(f.index, item, false, false)
	}
	return f.listed(kind)
}

// Unserved is Listed for a kind that cannot be listed. Its objects stay as they last were.
func (f *PodGroupFeed) Unserved(kind events.Kind) (facts [][]byte) {
	if kind != podgroup.Pod {
		return f.listed(kind)
	}
	if !slices.Contains(f.unlisted, kind) {
		f.unlisted = append(f.unlisted, kind)
	}
	for _, kind := range f.kinds {
		facts = append(facts, Unserved(kind))
	}
	return facts
}

func (f *PodGroupFeed) listed(kind events.Kind) (facts [][]byte) {
	f.unlisted = slices.DeleteFunc(f.unlisted, func(k events.Kind) bool { return k == kind })
	if len(f.unlisted) > 0 {
		return nil
	}
	podGroups, listed := f.index.Groups(), map[events.UID]events.Hash{}
	for _, kind := range f.kinds {
		var changed [][]byte
		var unchanged []events.UID
		for _, podGroup := range podGroups {
			if podGroup.Kind != kind {
				continue
			}
			if fact := f.fact(podGroup.UID); fact != nil {
				changed = append(changed, fact)
			} else {
				unchanged = append(unchanged, podGroup.UID)
			}
			listed[podGroup.UID] = f.last[podGroup.UID]
		}
		facts = append(facts, list("", events.List{Kind: kind}, changed, unchanged)...)
	}
	f.last = listed
	return facts
}
