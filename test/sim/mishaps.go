package sim

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api"
	"github.com/docket-queue/docket/internal/api/v1beta2"
	"github.com/docket-queue/docket/internal/jobs"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/kube/apiwrite"
	"github.com/docket-queue/docket/internal/kube/lease"
	"github.com/docket-queue/docket/store"
	"github.com/docket-queue/docket/test/sim/cluster"
)

// mishapActions make the log and the cluster disagree. None may stop admitted work.
var mishapActions = []action{
	{"cut the log", 2, alone(func(w *world) { w.restoreLog(1 + w.IntN(8)) })},
	{"restore an older log", 1, alone(func(w *world) { w.restoreLog(w.IntN(len(w.log.records) + 1)) })},
	{"start a second Docket", 1, alone((*world).startSecondDocket)},
	{"run another Docket in between", 1, alone((*world).runAnotherDocket)},
	{"let Kueue come back", 1, alone((*world).runKueue)},
	{"restore the cluster", 2, alone((*world).restoreCluster)},
	{"restart with another configuration", 2, alone((*world).slipConfiguration)},
	{"stop serving a kind", 1, alone((*world).unserveKind)},
	{"deselect a namespace", 1, alone((*world).deselectNamespace)},
	{"reset annotations", 2, (*world).resetAnnotations},
	{"evict as another controller", 2, (*world).evictFromOutside},
}

// alone keeps mishaps from overlapping, so that each is over by the time that the world settles.
func alone(mishap func(*world)) func(*world) {
	return func(w *world) {
		if !w.mishapUntil.After(w.now) {
			mishap(w)
			w.tickLeases()
		}
	}
}

// lasting ends a mishap after a time.
func (w *world) lasting(d time.Duration, end func()) {
	if until := w.now.Add(d + time.Millisecond); until.After(w.mishapUntil) { // devices are unserved during other mishaps
		w.mishapUntil = until
	}
	w.After(d, func() {
		end()
		w.tickLeases()
	})
}

func (d *docket) kill() {
	d.down, d.sawKueue, d.gone = true, false, nil
	stopAll(d.ingests)
	stopAll(d.schedulers)
	stopAll(d.actuators)
}

func (d *docket) revive() {
	d.down = false
	d.startServices()
}

func (w *world) restoreLog(lost int) {
	w.rewindLog(lost)
	w.lasting(w.upTo(longestFault), w.revive)
}

// rewindLog stops Docket, and takes records off the log's end.
func (w *world) rewindLog(lost int) {
	old := w.log
	w.kill()
	old.lost = true
	w.log = &log{
		id:    old.id,
		last:  map[store.Subject]uint64{},
		notes: maps.Clone(old.notes),
		audit: newAudit(w),
		level: old.first,
		first: old.first,
	}
	w.logs, w.disk = append(w.logs, w.log), newDisk()
	w.log.audit.replaying = true
	for _, record := range old.records[:max(len(old.records)-lost, 0)] {
		w.log.take(record)
	}
	w.log.audit.replaying, w.log.audit.stale, w.log.audit.causes = false, true, maps.Clone(old.audit.causes)
}

func (w *world) addDocket() *docket {
	other := &docket{world: w, disk: newDisk()}
	other.newLog()
	w.dockets = append(w.dockets, other)
	return other
}

func (w *world) startSecondDocket() {
	other := w.addDocket()
	other.startServices()
	w.lasting(w.upTo(longestFault), other.kill)
}

func (w *world) runAnotherDocket() {
	w.kill()
	other := w.addDocket()
	other.startServices()
	w.lasting(lease.Duration+w.upTo(longestFault), func() {
		other.kill()
		w.revive()
	})
}

// runKueue has a Docket that heeds no Lease play Kueue, beside the world's own.
func (w *world) runKueue() {
	const startUp = 2 * time.Second
	other := w.addDocket()
	other.kueue = true
	w.leases.kueue = lease.Kueue{Running: true, Mark: w.now.String()}
	w.After(startUp, other.startServices)
	w.lasting(startUp+w.upTo(longestFault), func() {
		other.kill()
		w.leases.kueue = lease.Kueue{Mark: w.now.String()}
	})
}

func (w *world) restoreCluster() {
	leased, restore := w.leases.docket, w.backUpCluster()
	w.lasting(2*lease.Period+w.upTo(longestFault), func() {
		if leased != nil && w.log.notes[w.log.last[store.Facts]] > leased.Renewals { // or the log has learnt next to nothing since
			restore()
		}
	})
}

func (w *world) backUpCluster() (restore func()) {
	backup, leased, running := w.api.Backup(), w.leases.docket, maps.Clone(w.stops.running)
	return func() {
		w.api.Restore(backup)
		w.restores++
		w.leases.docket, w.stops.running, w.log.audit.stale = leased, running, true
		for _, kind := range slices.Sorted(maps.Keys(w.watches)) {
			w.relist(kind)
		}
		for _, in := range w.ingests {
			in.unrenewed = true
		}
		for _, a := range w.actuators {
			a.gate.Lose()
		}
		w.tickLeases()
	}
}

func (w *world) relist(kind events.Kind) {
	for _, watch := range w.watches[kind] {
		watch.next = -1
		watch.notify()
	}
}

func (w *world) slipConfiguration() {
	slip := *w.config
	slip.Kinds = pick(w.clock, []events.Kind{jobs.BatchJob}, nil, slices.DeleteFunc(slices.Clone(slip.Kinds), func(kind events.Kind) bool {
		return kind == podgroup.StatefulSet || kind == cluster.TrainingKind
	}))
	slip.NoPartial = w.oneIn(2)
	if slip.PodsReady == nil && w.oneIn(2) { // the default
		slip.PodsReady = &events.PodsReadyPolicy{Timeout: 30 * 60_000, Recovery: 30 * 60_000}
	}
	w.slip = &slip
	stopAll(w.ingests)
	w.startIngest()
	w.lasting(w.upTo(longestFault), func() {
		w.slip = nil
		stopAll(w.ingests)
		w.startIngest()
	})
}

// unserveKind has a kind answer 404, or 403, to all who watch it.
func (w *world) unserveKind() {
	kind := pick(
		w.clock,
		slices.DeleteFunc(slices.Clone(w.config.Kinds), func(kind events.Kind) bool { return kind == podgroup.NamedGroup })...)
	w.unserve(kind)
	w.lasting(w.upTo(longestFault), func() { w.unserve("") })
}

// unserve serves all kinds but one, which may be "".
func (w *world) unserve(kind events.Kind) {
	w.relist(w.unserved)
	w.relist(kind)
	w.unserved = kind
}

// deselected is a label that the configuration's selector excludes.
const deselected = "sim/unqueued"

func (w *world) deselectNamespace() {
	name := pick(w.clock, namespaces...)
	edit := func(change func(*corev1.Namespace)) {
		if ns, found := w.api.Get(apiwrite.Ref{Kind: events.KindNamespace, Name: name}).(*corev1.Namespace); found {
			w.must(cluster.Edit(w.api, events.KindNamespace, ns, change))
		}
	}
	edit(func(ns *corev1.Namespace) { ns.Labels[deselected] = "true" })
	w.lasting(w.upTo(longestFault), func() { edit(func(ns *corev1.Namespace) { delete(ns.Labels, deselected) }) })
}

// resetAnnotations is a tool that knows nothing of Docket's, at work on a job whose admission shows.
func (w *world) resetAnnotations() {
	editAny(w, pick(w.clock, jobs.BatchJob, jobs.BatchJob, podgroup.Pod, cluster.TrainingKind), func(o cluster.Object) {
		if w.runsShown(o) {
			delete(o.GetAnnotations(), jobs.StampAnnotation)
			delete(o.GetAnnotations(), jobs.RecordAnnotation)
		}
	})
}

// evictFromOutside sets the condition, removes the admission, or does both. It counts no eviction.
func (w *world) evictFromOutside() {
	editAny(w, events.KindWorkload, func(wl *v1beta2.Workload) {
		if wl.Status.Admission == nil || cluster.Is(wl, api.ConditionEvicted) {
			return
		}
		removes := len(wl.OwnerReferences) > 0 && w.oneIn(2)
		if !removes || w.oneIn(2) {
			w.api.Set(wl, api.ConditionEvicted, true, pick(w.clock, "Maintenance", string(events.EvictedPreempted)))
		}
		if removes {
			w.api.RemoveAdmission(wl)
		}
	})
}
