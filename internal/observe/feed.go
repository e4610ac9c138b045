package observe

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
)

// Kinds are the kinds that always have a Feed of their own.
var Kinds = append(
	slices.DeleteFunc(slices.Clone(events.ObjectKinds), func(kind events.Kind) bool { return slices.Contains(nodeFacts, kind) }),
	jobs.BatchJob)

// nodeFacts are the kinds that a NodeFeed lists.
var nodeFacts = []events.Kind{events.KindNode, events.KindNodeLoad}

// uidsPerFact keeps the naming of unchanged objects well below maxFact.
const uidsPerFact = 2000

// Opening is how an ingest begins.
type Opening struct {
	Facts [][]byte
	// Config is what the log then holds of the configuration. Feeds must be given no other.
	Config *events.Config
	// Lacks names the settings that wait for a higher format level.
	Lacks []string
}

// Open returns the Opening for a log of some level. diverged is empty unless the log has diverged from the cluster.
func Open(log string, config *events.Config, level events.Format, diverged events.Divergence) Opening {
	var o Opening
	var last [][]byte
	if diverged != "" {
		fact := &events.Fact{Diverged: &events.Diverged{Cause: diverged}}
		level, last = max(level, fact.Needs()), [][]byte{events.EncodeFact(fact)}
	}
	if config.Observing { // an earlier level would leave that out, and the log would decide
		level = max(level, events.Format2)
	}
	o.Config, o.Lacks = config.At(level)
	started := &events.IngestStarted{
		Log:   log,
		Kinds: slices.Concat(WatchedAt(o.Config, level), podGroupKinds(o.Config), nodeFacts, deviceKinds(o.Config)),
	}
	o.Facts = [][]byte{events.EncodeFact(&events.Fact{IngestStarted: started}), events.EncodeFact(&events.Fact{Config: o.Config})}
	o.Facts = append(o.Facts, last...)
	return o
}

// Feed turns one kind's lists and changes into encoded facts, leaving out those
// that would repeat an object's last. All that it returns must reach the log, in
// order; otherwise begin again with a new Feed.
type Feed struct {
	worker   events.UID // empty for the local cluster
	kind     events.Kind
	observer Observer
	last     map[events.UID]events.Hash
	unready  map[events.UID]*unreadyJob
	quiet    map[events.UID]*quietJob
	started  startedJobs
	ray      map[events.UID]*elasticRayJob
	defaults podDefaults
}

// NewFeed returns the Feed of a kind that has yet to be listed.
func NewFeed(kind events.Kind, config *events.Config, level events.Format) *Feed {
	return &Feed{
		kind: kind, observer: For(config, level), last: map[events.UID]events.Hash{},
		unready: map[events.UID]*unreadyJob{}, quiet: map[events.UID]*quietJob{},
		started: newStartedJobs(), ray: map[events.UID]*elasticRayJob{}, defaults: newPodDefaults(config),
	}
}

// With sets the Observer's Key and DrainingSince.
func (f *Feed) With(key jobs.Key, drainingSince events.Time) *Feed {
	f.observer = f.observer.trusting(key)
	f.observer.DrainingSince = drainingSince
	return f
}

// WithUserLabel sets the Observer's UserLabel.
func (f *Feed) WithUserLabel(key string) *Feed {
	f.observer.UserLabel = key
	return f
}

// trusting leaves the records of starts out of a log that cannot hold them.
func (ob Observer) trusting(key jobs.Key) Observer {
	if ob.Format >= events.Format2 {
		ob.Key = key
	}
	return ob
}

func (f *Feed) encode(item Seen) []byte {
	if f.worker == "" {
		fact := f.observer.Object(item)
		f.noteUnready(fact)
		f.noteQuiet(fact)
		f.noteStarted(fact)
		f.noteSurplus(fact)
		return encode(fact)
	}
	return f.encodeRemote(item)
}

// Changed returns the fact of a watch event, or nil if nothing relevant changed.
func (f *Feed) Changed(item Seen, deleted bool) []byte {
	uid := events.UID(item.Object.GetUID())
	if deleted {
		return f.Gone(uid)
	}
	if relevant, differs := withoutStatus(item); differs {
		if f.unlessRepeated(uid, f.encode(relevant)) == nil {
			return nil
		}
		return f.encode(item)
	}
	return f.unlessRepeated(uid, f.encode(item))
}

// Gone returns the fact of an object's deletion.
func (f *Feed) Gone(uid events.UID) []byte {
	delete(f.last, uid)
	delete(f.unready, uid)
	delete(f.quiet, uid)
	f.started.remove(uid)
	delete(f.ray, uid)
	return events.EncodeFact(&events.Fact{Cluster: f.worker, Deleted: &events.Deleted{UID: uid}})
}

func (f *Feed) unlessRepeated(uid events.UID, fact []byte) []byte {
	sum := sha256.Sum256(fact)
	if f.last[uid] == events.Hash(sum[:]) {
		return nil
	}
	f.last[uid] = events.Hash(sum[:])
	return fact
}

// Listed returns the facts of a consistent list, which it sorts. That of a kind
// which the cluster does not serve has no resourceVersion.
func (f *Feed) Listed(items []Seen, resourceVersion string) [][]byte {
	if resourceVersion == "" && (f.kind.IsJob() || slices.Contains(events.PolicyKinds, f.kind)) {
		return [][]byte{Unserved(f.kind)}
	}
	// Within a second, the resourceVersion is the best guess at the order of arrival.
	slices.SortFunc(items, func(a, b Seen) int {
		x, y := a.Object.GetResourceVersion(), b.Object.GetResourceVersion()
		return cmp.Or(
			a.Object.GetCreationTimestamp().Compare(b.Object.GetCreationTimestamp().Time),
			cmp.Compare(len(x), len(y)),
			cmp.Compare(x, y),
		)
	})
	var facts [][]byte
	var unchanged []events.UID
	listed := make(map[events.UID]events.Hash, len(items))
	for _, item := range items {
		uid := events.UID(item.Object.GetUID())
		if fact := f.Changed(item, false); fact != nil {
			facts = append(facts, fact)
		} else {
			unchanged = append(unchanged, uid)
		}
		listed[uid] = f.last[uid]
	}
	f.last = listed
	maps.DeleteFunc(f.unready, func(uid events.UID, _ *unreadyJob) bool { return listed[uid] == events.Hash{} })
	maps.DeleteFunc(f.quiet, func(uid events.UID, _ *quietJob) bool { return listed[uid] == events.Hash{} })
	maps.DeleteFunc(f.ray, func(uid events.UID, _ *elasticRayJob) bool { return listed[uid] == events.Hash{} })
	for uid := range f.started.byUID {
		if listed[uid] == (events.Hash{}) {
			f.started.remove(uid)
		}
	}
	return list(f.worker, events.List{Kind: f.kind, Unserved: resourceVersion == ""}, facts, unchanged)
}

// Unserved ends the wait for a list. With no beginning it sweeps nothing, as the objects may all still exist.
func Unserved(kind events.Kind) []byte {
	return events.EncodeFact(&events.Fact{List: &events.List{Kind: kind, End: true, Unserved: true}})
}

// Pause returns the fact after which nothing is decided until the next Opening.
func Pause() []byte {
	return events.EncodeFact(&events.Fact{List: &events.List{Kind: events.KindWorkload, Begin: true}})
}

// list returns the facts of a whole list.
func list(cluster events.UID, end events.List, changed [][]byte, unchanged []events.UID) [][]byte {
	part := func(l events.List) []byte {
		l.Kind = end.Kind
		return events.EncodeFact(&events.Fact{Cluster: cluster, List: &l})
	}
	facts := append([][]byte{part(events.List{Begin: true})}, changed...)
	for uids := range slices.Chunk(unchanged, uidsPerFact) {
		facts = append(facts, part(events.List{Unchanged: uids}))
	}
	end.End = true
	return append(facts, part(end))
}
