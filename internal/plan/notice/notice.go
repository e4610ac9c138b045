// Package notice writes the time at which a victim will be stopped on its job and its pods, and takes it off again.
//
// The pods of jobs are watched only while some job has notice, and for a while after. A job loses its mark
// only after its pods have, so a new leader finds all that are left by looking at the jobs.
//
// Follow plans a job's marks. Each pod that needs a write then gets a key of its own, so that pods are told side by side.
package notice

import (
	"maps"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan/cache"
	"github.com/docket-queue/docket/internal/plan/reconcile"
)

const (
	// linger keeps the watch of pods after the last notice, since each new watch begins with a list.
	linger = 10 * events.Minute
	// keyPrefix sets a pod's key apart from the others that it may have.
	keyPrefix = "notice:"
)

// Marker plans the marks of one cluster.
type Marker struct {
	*reconcile.Env
	onWorker bool
	// podKind is that of the pods which are no objects of their own here, but made from a job's templates.
	podKind events.Kind
	// Leaves reports whether a pod is among those that an elastic job has to give up.
	Leaves func(pod events.UID) bool

	// followed has the keys that have notice or marks, with the names that their pods bear.
	followed   map[events.UID]podsName
	keys       map[podsName]events.UID
	watchUntil events.Time
	// index is nil unless the pods are needed.
	index *podIndex
	// owed has, by their keys, the pods that need a write.
	owed map[events.UID]owedMark
	// refused has, for a job's key, that of a pod whose write has failed.
	refused map[events.UID]events.UID
}

// podsName is the name of a Workload, as its pods bear it.
type podsName struct{ namespace, name string }

type owedMark struct {
	pod apiwrite.Ref
	job events.UID
	at  events.Time
}

// Subject is what a reconcile key has that is marked.
type Subject struct {
	Key events.UID
	// Workload may be nil.
	Workload *ledger.Workload
	// Jobs are marked under the key itself, and Pods each under its own. The last job keeps its mark until the pods have none.
	Jobs, Pods []*cache.Object
	// Namespace and PodsName, unless empty, find further pods.
	Namespace, PodsName string
}

// NewMarker returns the Marker of the local cluster, or of a worker. The cache must still be empty.
func NewMarker(env *reconcile.Env, onWorker bool) *Marker {
	m := &Marker{
		Env: env, onWorker: onWorker, podKind: apiwrite.KindJobPod,
		followed: map[events.UID]podsName{}, keys: map[podsName]events.UID{},
		owed: map[events.UID]owedMark{}, refused: map[events.UID]events.UID{},
	}
	if onWorker {
		m.podKind = apiwrite.KindWorkerPod
	}
	others := env.Cache.OnPodChange
	env.Cache.OnPodChange = func(ref apiwrite.Ref, live *cache.Object) {
		if others != nil {
			others(ref, live)
		}
		if m.index != nil && ref.Kind == m.podKind {
			m.index.put(ref, live)
		}
	}
	return m
}

// IsKey reports whether a reconcile key is one of this package's.
func IsKey(key events.UID) bool { return strings.HasPrefix(string(key), keyPrefix) }

// NeedsPods reports whether the cache should hold the pods of jobs. No other write has to wait for their list.
func (m *Marker) NeedsPods() bool {
	if len(m.keys) == 0 && m.Now >= m.watchUntil {
		m.index = nil
	}
	return m.index != nil
}

// StopAt returns when some or all of a Workload's pods are stopped after a notice, or 0. The Workload may be nil.
func StopAt(w *ledger.Workload) (at events.Time, all bool) {
	switch {
	case w == nil || !w.Charged():
		return 0, false
	case w.Notice() != nil:
		return w.Notice().StopAt, true
	case w.AwaitsShrink():
		return w.Shrink().StopAt, false
	}
	return 0, false
}

// Concerns reports whether a key has to be followed, for its Workload or for one of its live objects. Either may be nil.
func (m *Marker) Concerns(key events.UID, w *ledger.Workload, live *cache.Object) bool {
	_, followed := m.followed[key]
	at, _ := StopAt(w)
	return followed || at != 0 || (live != nil && m.marked(live.Object))
}

// Follow returns the writes of a subject's jobs, and has the keys planned of those of its pods that need one.
func (m *Marker) Follow(subject Subject) (writes []*apiwrite.Write) {
	m.Forget(subject.Key)
	w := subject.Workload
	at, all := StopAt(subject.Workload)
	if w != nil && (w.Stopping() || (w.Shrinking() && !w.AwaitsShrink() && at == 0)) {
		m.followed[subject.Key] = podsName{}
		return nil // its pods are going, and may read their marks until they are gone
	}
	name, pods, listed := podsName{subject.Namespace, subject.PodsName}, subject.Pods, true
	if name.name != "" && w != nil && w.ShouldRun() {
		pods, listed = append(pods, m.podsOf(name)...), m.Cache.Knows(m.podKind)
	} else {
		name = podsName{}
	}
	settled := listed
	for _, pod := range pods {
		podAt := at
		if !all && (m.Leaves == nil || !m.Leaves(pod.UID())) {
			podAt = 0
		}
		settled = m.owe(subject.Key, pod, podAt) && settled
	}
	for i, job := range subject.Jobs {
		if at != 0 || settled || i < len(subject.Jobs)-1 {
			writes = append(writes, apiwrite.List(m.write(job, at))...)
		}
	}
	if at != 0 || !settled || writes != nil {
		m.followed[subject.Key] = name
		if name != (podsName{}) {
			m.keys[name] = subject.Key
		}
	}
	if !listed {
		m.Wake(subject.Key, m.Now.Add(events.Second)) // an empty list concerns no key
	}
	return writes
}

// Forget is for a key whose job is gone.
func (m *Marker) Forget(key events.UID) {
	if name, followed := m.followed[key]; followed {
		delete(m.followed, key)
		delete(m.keys, name)
		m.watchUntil = m.Now.Add(linger)
	}
}

func (m *Marker) podsOf(name podsName) (pods []*cache.Object) {
	if m.index == nil {
		m.index = &podIndex{names: map[apiwrite.Ref]podsName{}, pods: map[podsName]map[string]bool{}}
		for _, live := range m.Cache.All(m.podKind) {
			m.index.put(live.Ref(), live)
		}
	}
	m.watchUntil = m.Now.Add(linger)
	for _, pod := range slices.Sorted(maps.Keys(m.index.pods[name])) {
		pods = append(pods, m.Cache.Get(apiwrite.Ref{Kind: m.podKind, Namespace: name.namespace, Name: pod}))
	}
	return pods
}

// owe notes the mark that a pod should have, and reports whether it has that.
func (m *Marker) owe(job events.UID, pod *cache.Object, at events.Time) (settled bool) {
	key, mark := keyPrefix+pod.UID(), owedMark{pod.Ref(), job, at}
	if have := marksOf(pod.Object); m.after(have, at) == have || going(pod.Object) {
		delete(m.owed, key)
		return true
	}
	if m.owed[key] != mark {
		m.owed[key] = mark
		m.Wake(key, m.Now)
	}
	return false
}

// PodWrite returns the write for a pod's key, or nil.
func (m *Marker) PodWrite(key events.UID) *apiwrite.Write {
	mark, owed := m.owed[key]
	if !owed {
		return nil
	}
	var write *apiwrite.Write
	if live := m.Cache.Get(mark.pod); live != nil && keyPrefix+live.UID() == key {
		write = m.write(live, mark.at)
	}
	switch {
	case write == nil:
		delete(m.owed, key)
		if m.refused[mark.job] == key {
			delete(m.refused, mark.job)
		}
	case m.refused[mark.job] == "" && m.Failure(key, write) != nil:
		m.refused[mark.job] = key
		m.Wake(mark.job, m.Now)
	}
	return write
}

// Blockage says why one of a job's pods cannot be told.
func (m *Marker) Blockage(job events.UID) reconcile.Blockage {
	pod := m.refused[job]
	if pod == "" {
		return reconcile.Blockage{}
	}
	write := m.PodWrite(pod)
	if write == nil {
		delete(m.refused, job)
	}
	return m.Env.Blockage(pod, write)
}

// Concerned returns the key whose marks depend on a pod, if there is one.
func (m *Marker) Concerned(live *cache.Object) []events.UID {
	if live.Kind == podgroup.Pod && !m.onWorker && m.marked(live.Object) && !going(live.Object) {
		if member := m.Cache.PodGroups.Member(live.UID()); member != nil && m.State.Objects[member.Key.UID] != nil {
			m.followed[member.Key.UID] = podsName{} // no job has a mark to find it by; the group is planned anyway
		}
	}
	if live.Kind != m.podKind || len(m.keys) == 0 {
		return nil
	}
	if key, followed := m.keys[nameOf(live)]; followed {
		return []events.UID{key}
	}
	return nil
}

func nameOf(pod *cache.Object) podsName {
	return podsName{pod.Object.GetNamespace(), jobs.ChainOf(pod.Object.GetAnnotations())}
}

// podIndex has the pods by the Workload that they name.
type podIndex struct {
	names map[apiwrite.Ref]podsName
	pods  map[podsName]map[string]bool
}

// put takes a change. live is nil if the pod is gone.
func (x *podIndex) put(ref apiwrite.Ref, live *cache.Object) {
	if old, known := x.names[ref]; known {
		delete(x.names, ref)
		delete(x.pods[old], ref.Name)
		if len(x.pods[old]) == 0 {
			delete(x.pods, old)
		}
	}
	if live == nil {
		return
	}
	name := nameOf(live)
	if x.pods[name] == nil {
		x.pods[name] = map[string]bool{}
	}
	x.names[ref], x.pods[name][ref.Name] = name, true
}
