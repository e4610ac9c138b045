package sim

import (
	"bytes"
	"maps"
	"slices"

	"github.com/fxamacker/cbor/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs/podgroup"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/log/replay"
	"github.com/docket-queue/docket/internal/log/stored"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/test/sim/cluster"
	"github.com/docket-queue/docket/test/sim/reference"
)

// checkIdle checks what must hold once faults have stopped and nothing changes.
func (w *world) checkIdle() {
	w.trace("== idle")
	if len(w.ingests) != 1 || len(w.schedulers) != 1 || len(w.actuators) != 1 {
		w.fail("the simulator has %d ingests, %d schedulers and %d actuators", len(w.ingests), len(w.schedulers), len(w.actuators))
	}
	s := w.log.audit.fold.State
	w.checkFacts(s)
	w.checkNothingLeftToDo(s)
	w.checkShares(s)
	w.checkDeadlines(s)
	w.checkSliceCount()
	w.checkTimeToGetReady(s)
	w.checkCluster(s)
	w.checkNoGrowthWaits(s)
	w.checkPods(s)
	if w.racked {
		w.checkRacks(s)
	}
	w.checkRequests()
	w.checkWorkers(s)
	w.checkGates(s)
	w.checkQueueStatus(s)
	w.checkPolicies(s)

	resumed := w.resume(w.schedulers[0].disk).State
	w.log.audit.recount(resumed)
	want := w.dump(s)
	for name, other := range map[string]*ledger.State{"scheduler's": w.schedulers[0].fold.State, "actuator's": w.actuators[0].fold.State, "stored": resumed} {
		if !bytes.Equal(w.dump(other), want) {
			w.fail("the %s state differs from the one that the log gives", name)
		}
	}
}

func (w *world) dump(s *ledger.State) []byte {
	var dump bytes.Buffer
	var converter stored.Converter
	encoder := cbor.NewEncoder(&dump)
	for _, entry := range s.Entries(nil) {
		w.must(encoder.Encode(converter.Store(entry, events.NewestFormat)))
	}
	return dump.Bytes()
}

func (w *world) checkFacts(s *ledger.State) {
	count := 0
	check := func(fact *events.Object) {
		count++
		encoded := func(o *events.Object) []byte { return events.EncodeFact(&events.Fact{Object: o}) }
		logged := s.Objects[fact.UID]
		if logged != nil && logged.QueuePolicy != nil && fact.QueuePolicy != nil { // a change of the status is no fact
			fact.QueuePolicy.Readings = logged.QueuePolicy.Readings
		}
		if logged == nil || !bytes.Equal(encoded(fact), encoded(logged.Object)) {
			w.fail("the log does not have %s %s as it is", fact.Kind, fact.Name)
		}
	}
	observer, podGroups := observe.For(&s.Config, w.log.level), podgroup.NewIndex()
	if w.log.level >= events.Format2 {
		observer.Key = signingKey
	}
	for _, kind := range observe.WatchedAt(w.config, w.log.level) {
		for _, o := range cluster.List[cluster.Object](w.api, kind) {
			check(observer.Object(cluster.Seen(kind, o)))
		}
	}
	for _, kind := range podgroup.Watched(w.config.Kinds) {
		for _, o := range cluster.List[cluster.Object](w.api, kind) {
			observe.IndexItem(podGroups, cluster.Seen(kind, o), false, false)
		}
	}
	for _, podGroup := range podGroups.Groups() {
		check(observer.PodGroup(podGroup.Snapshot(nil)))
	}
	if slices.ContainsFunc(s.All(events.KindResourceFlavor, ""), func(o *ledger.Object) bool { return o.Flavor.Topology != "" }) {
		for _, n := range cluster.List[cluster.Object](w.api, events.KindNode) {
			check(observer.Object(cluster.Seen(events.KindNode, n)))
		}
		for _, load := range observe.LoadsAt(w.log.level, cluster.List[*corev1.Pod](w.api, observe.AnyPod)) {
			check(load)
		}
	}
	for _, fact := range w.deviceFacts(s) {
		check(fact)
	}
	if count != len(s.Objects) {
		w.fail("the log has %d objects, and the cluster %d", len(s.Objects), count)
	}
}

func (w *world) checkNothingLeftToDo(s *ledger.State) {
	for _, name := range slices.Sorted(maps.Keys(s.ClusterQueues)) {
		if len(s.ClusterQueues[name].Buckets) == 0 || s.Blocked() {
			continue
		}
		m := w.idleModel(s, false)
		queue := m.queue(name)
		if m.claimsIn(s, queue.Root()) {
			continue // it waits for a victim that is slow to stop, as checked below
		}
		if slices.ContainsFunc(slices.Collect(maps.Values(s.Workloads)), func(v *ledger.Workload) bool {
			return v.Stopping() && s.Workloads[v.Eviction().By] != nil && s.Workloads[v.Eviction().By].TopologyFailure() != nil
		}) {
			continue // likewise, for a delayed placement
		}
		if w.racked {
			m.Places = func(work *reference.Work, count int32, flavor string) bool {
				return surelyPlaces(s, work, count, flavor)
			}
		}
		if !m.timeless(queue.Root()) {
			w.checkNoQuotaIdles(m, queue)
			continue
		}
		// holdBack assumes more than Docket holds back. That can steer an early pod set off the flavor that a later one needs.
		plain, held := m.Next(queue, false), m.holdBack(queue)
		if plan := m.Next(queue, !held && !w.racked); plan != nil && (!held || plain != nil) {
			w.fail("Docket is idle, but the reference finds: %s", describe(plan))
		}
	}
	draining := slices.ContainsFunc(slices.Collect(maps.Values(s.Workloads)), func(v *ledger.Workload) bool {
		return v.ClaimedBy() != 0 || v.Shrinking()
	})
	terminating := slices.ContainsFunc(cluster.List[*corev1.Pod](w.api, observe.AnyPod), func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp != nil && !cluster.Done(pod)
	})
	for _, claimant := range s.Workloads {
		if claimant.QuotaClaim() != nil && !draining && !s.Blocked() && (claimant.DomainAssignments() == nil || !terminating) {
			w.fail("%s has a claim, and waits for nobody", claimant.Name)
		}
	}
}

// checkDeadlines wants every deadline kept that passed while timers ran.
func (w *world) checkDeadlines(s *ledger.State) {
	const grace, stopTimeout = 10_000, 600_000
	for _, wl := range s.Workloads {
		missed := func(applies bool, deadline events.Time, what string) {
			if applies && deadline+grace < w.log.audit.timersRanUntil {
				w.fail("%s is past its %s", wl.Name, what)
			}
		}
		if policy := s.Config.PodsReady; policy != nil && wl.ShouldRun() {
			missed(wl.PodsReady().Reason == "", max(wl.AwaitsPodsSince(), s.PodsWatchedSince).Add(policy.Timeout), "timeout")
			missed(
				wl.PodsReady().Reason == events.WaitForRecovery && policy.Recovery > 0,
				max(wl.PodsReady().Since, s.PodsWatchedSince).Add(policy.Recovery),
				"recovery timeout",
			)
		}
		if keep := s.Config.KeepFinished; keep != nil {
			missed(wl.Finished().True && wl.Object != nil && wl.Discarded() == "", wl.Finished().Since.Add(*keep), "retention")
		}
		missed(wl.ShouldRun() && wl.Spec.MaxSeconds > 0, wl.Admitted().Since+1000*events.Time(wl.Spec.MaxSeconds), "maximum execution time")
		missed(wl.RequeueAt() != 0 && wl.Admission() == nil && !wl.Ended(), wl.RequeueAt(), "backoff")
		missed(wl.ClaimedBy() != 0 && wl.Evicted().True, wl.Evicted().Since+stopTimeout, "time to stop")
	}
}

// checkRestart wants no writes from an idle actuator, nor from a new one.
func (w *world) checkRestart() {
	w.trace("== restart")
	for _, entry := range w.log.audit.fold.State.Workloads {
		if entry.Remote() && (!entry.ShouldRun() || w.stopping(entry)) {
			return // a worker has yet to take or to stop its job
		}
	}
	for _, kind := range append(slices.Clone(cluster.JobKinds), events.KindWorkload) {
		if slices.ContainsFunc(cluster.List[cluster.Object](w.api, kind), func(o cluster.Object) bool {
			return w.api.Busy(o.GetUID()) || o.GetAnnotations()[frozen] != ""
		}) {
			return // there is cause for writes yet
		}
	}
	w.settling, w.sent = true, nil
	read := lastReading(w.log.audit.fold.State)
	w.pass(quiet)
	stopAll(w.actuators)
	w.startActuator()
	w.pass(quiet)
	w.settling = false
	if lastReading(w.log.audit.fold.State) != read {
		return // work runs, and its hours were due to be shown
	}
	for _, write := range w.sent {
		w.fail("the cluster is idle, but Docket tries to %s of %v", write.Doing, write.Target)
	}
}

func (w *world) checkEmpty() {
	for _, kind := range slices.Concat(deletedAtEnd, cluster.JobKinds) {
		for _, o := range cluster.List[cluster.Object](w.api, kind) {
			w.fail("%s %s was deleted, but stays with the finalizers %v", kind, o.GetName(), o.GetFinalizers())
		}
	}
	for _, worker := range w.workers {
		for _, wl := range cluster.List[cluster.Object](worker.api, events.KindWorkload) {
			if !w.beyondBackup(w.log.audit.fold.State, worker, wl) {
				w.fail("Workload %s stays on %s", wl.GetName(), worker.name)
			}
		}
	}
	if s := w.log.audit.fold.State; len(s.Workloads)+len(s.ClusterQueues)+len(s.LocalQueues)+len(s.Quota.Cohorts)+s.Unready > 0 {
		w.fail("the cluster is empty, but the ledger keeps %d Workloads, %d ClusterQueues, %d LocalQueues and %d cohorts",
			len(s.Workloads), len(s.ClusterQueues), len(s.LocalQueues), len(s.Quota.Cohorts))
	}
}

// checkLogs decides every cycle again, with no cache and in another map order.
func (w *world) checkLogs() {
	last := w.log
	for _, w.log = range w.logs {
		_, err := replay.Verify(w.log.all(), replay.Options{Cold: true})
		w.must(err)
	}
	w.log = last
}
