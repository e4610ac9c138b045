package sim

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// role is a service that connects to the workers.
type role int

const (
	observing role = iota
	acting
)

// worker is a worker cluster.
type worker struct {
	name    string
	api     *cluster.Server
	watches map[events.Kind][]*watch
	links   []*link
	// cut is until when each role cannot reach it.
	cut [2]time.Time
	// abandoned means that Docket has given up on it, so that it may run anything.
	abandoned bool
	// unseen means that it was cut off when a log adopted the cluster, which cannot know what it runs.
	unseen bool
}

var workerActions = []action{
	{"let work on a worker end", 6, func(w *world) { w.endWork(pick(w.clock, w.workers...).api) }},
	{"cut a worker off", 5, func(w *world) {
		pick(
			w.clock,
			w.workers...).cutOff(
			w.soon(),
			pick(w.clock, []role{observing, acting}, []role{observing, acting}, []role{observing}, []role{acting})...)
	}},
	{"fill or empty a worker", 3, func(w *world) {
		server := pick(w.clock, w.workers...).api
		server.SetFull(!server.Full)
	}},
	{"evict on a worker", 3, func(w *world) {
		server := pick(w.clock, w.workers...).api
		for _, wl := range cluster.List[*v1beta2.Workload](server, events.KindWorkload) {
			if cluster.Is(wl, api.ConditionAdmitted) && w.oneIn(2) {
				w.must(
					cluster.Edit(
						server,
						events.KindWorkload,
						wl,
						func(wl *v1beta2.Workload) { server.Set(wl, api.ConditionEvicted, true, "Preempted") },
					),
				)
			}
		}
	}},
	{"delete something on a worker", 2, func(w *world) {
		server, kind := pick(w.clock, w.workers...).api, pick(w.clock, events.KindWorkload, jobs.BatchJob, podgroup.Pod)
		if list := cluster.List[cluster.Object](server, kind); len(list) > 0 {
			server.Delete(kind, pick(w.clock, list...), metav1.DeletePropagationBackground)
		}
	}},
	{"take a Job's name on a worker", 1, func(w *world) {
		job := w.newJob()
		w.create(jobs.BatchJob, job)
		w.must(pick(w.clock, w.workers...).api.Create(jobs.BatchJob, job.DeepCopy()))
	}},
	{"drop a worker", 1, func(w *world) {
		if w.oneIn(2) {
			w.deleteAny(events.KindMultiKueueCluster, metav1.DeletePropagationBackground)
			w.After(w.upTo(longestFault), w.provide)
			return
		}
		editAny(w, events.KindMultiKueueConfig, func(c *v1beta2.MultiKueueConfig) { c.Spec.Clusters = w.workerNames()[w.IntN(2):] })
	}},
}

func (w *worker) cutOff(until time.Time, roles ...role) {
	for _, r := range roles {
		w.cut[r] = until
	}
	for _, l := range w.links {
		l.check()
	}
}

func (w *world) addWorkers(n int) {
	for i := range n {
		added := &worker{name: fmt.Sprint("worker", i), api: cluster.NewWorker(w.clock), watches: map[events.Kind][]*watch{}}
		added.api.Watch = func(c cluster.Change) {
			w.lastChange = w.now
			w.traceChange(added.name, c)
			w.checkRemoteChange(added, c)
			notify(added.watches, c.Kind)
		}
		w.workers = append(w.workers, added)
	}
}

func (w *world) workerNames() (names []string) {
	for _, worker := range w.workers {
		names = append(names, worker.name)
	}
	return names
}

func (w *world) worker(name string) *worker { return w.workers[slices.Index(w.workerNames(), name)] }

func (w *world) provideWorkers() {
	w.provideCheck(dispatching, events.MultiKueueController, events.KindMultiKueueConfig)
	w.create(
		events.KindMultiKueueConfig,
		&v1beta2.MultiKueueConfig{
			ObjectMeta: metav1.ObjectMeta{Name: dispatching},
			Spec:       v1beta2.MultiKueueConfigSpec{Clusters: w.workerNames()},
		},
	)
	for _, worker := range w.workers {
		w.create(events.KindMultiKueueCluster, &v1beta2.MultiKueueCluster{ObjectMeta: metav1.ObjectMeta{Name: worker.name}})
	}
}

func (w *world) endWork(server *cluster.Server) {
	kind := pick(w.clock, jobs.BatchJob, jobs.BatchJob, podgroup.Pod, cluster.TrainingKind)
	running := slices.DeleteFunc(cluster.List[cluster.Object](server, kind), func(o cluster.Object) bool { return !cluster.Runs(o) })
	if len(running) == 0 {
		return
	}
	switch o := pick(w.clock, running...).(type) {
	case *corev1.Pod:
		server.End(o, pick(w.clock, corev1.PodSucceeded, corev1.PodSucceeded, corev1.PodFailed))
	case *batchv1.Job:
		w.must(cluster.Edit(server, kind, o, func(job *batchv1.Job) {
			job.Status.Succeeded = min(job.Status.Succeeded+pick[int32](w.clock, 1, 100), *job.Spec.Completions)
		}))
	case *cluster.Training:
		w.must(cluster.Edit(server, kind, o, (*cluster.Training).Succeed))
	}
}

// linkSink is what a service does with a worker's watches.
type linkSink struct {
	listed  func(kind events.Kind, items []observe.Seen, version string)
	changed func(item observe.Seen, deleted bool)
	linked  func(up bool)
}

// fleet is one process's links, by the UID of their MultiKueueCluster.
type fleet struct {
	*process
	role  role
	kinds []events.Kind // those that ingest watches
	sink  func(events.UID) linkSink
	links map[events.UID]*link
}

// link is one process's connection to one worker.
type link struct {
	*fleet
	linkSink
	to     *worker
	closed bool
	// watching is nil while it is down.
	watching *process
	// podsListed is the connection over which the worker's pods were listed, or nil.
	podsListed *process
	reported   bool
	checking   bool
}

func (f *fleet) listed(clusters []observe.Seen) {
	for _, uid := range slices.Sorted(maps.Keys(f.links)) {
		if !slices.ContainsFunc(clusters, func(c observe.Seen) bool { return events.UID(c.Object.GetUID()) == uid }) {
			f.close(uid)
		}
	}
	for _, c := range clusters {
		f.changed(c, false)
	}
}

func (f *fleet) changed(c observe.Seen, deleted bool) {
	uid := events.UID(c.Object.GetUID())
	if deleted {
		f.close(uid)
	} else if f.links[uid] == nil {
		l := &link{fleet: f, linkSink: f.sink(uid), to: f.worker(c.Object.GetName())}
		f.links[uid], l.to.links = l, append(slices.DeleteFunc(l.to.links, func(l *link) bool { return l.closed || l.dead }), l)
		l.once(&l.checking, l.Lag(), l.follow)
	}
}

func (f *fleet) close(uid events.UID) {
	if l := f.links[uid]; l != nil {
		l.closed = true
		l.drop()
		delete(f.links, uid)
	}
}

func (l *link) reachable() bool { return !l.to.cut[l.role].After(l.now) }

// check has a link notice, after a while, that it was cut. It hears nothing meanwhile.
func (l *link) check() {
	if !l.reachable() && l.watching != nil {
		l.watching.dead = true
		l.once(&l.checking, l.upTo(8*time.Second), l.follow)
	}
}

func (l *link) drop() {
	if l.watching != nil {
		l.watching.dead = true
	}
	if l.watching != nil || !l.reported {
		l.watching, l.reported = nil, true
		l.linked(false)
	}
}

func (l *link) follow() {
	if l.closed {
		return
	}
	if !l.reachable() {
		l.drop()
		l.once(&l.checking, l.to.cut[l.role].Sub(l.now)+l.upTo(3*time.Second), l.follow)
		return
	}
	l.watching, l.reported = &process{docket: l.docket, parent: l.process}, true
	kinds := l.kinds
	if l.role == acting {
		kinds = append([]events.Kind{events.KindWorkload}, cluster.JobKinds...)
	}
	for _, kind := range kinds {
		listed := func(items []observe.Seen, version string) { l.linkSink.listed(kind, items, version) }
		w := &watch{
			process: l.watching,
			server:  l.to.api,
			label:   api.OriginLabel,
			kind:    kind,
			listed:  listed,
			changed: l.linkSink.changed,
			next:    -1,
		}
		if slices.Contains(ledger.WorkerQueueKinds, kind) {
			w.label = ""
		}
		l.to.watches[kind] = append(l.to.watches[kind], w)
		w.deliver()
	}
	l.linked(true)
}

var errUnreachable = errors.New("the worker did not answer")
