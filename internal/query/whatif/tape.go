// Package whatif runs recorded or imagined work through the scheduler's own rules.
package whatif

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
	"github.com/docket-queue/docket/internal/query/sandbox"
)

// Tape is what users did in a log, without what the scheduler made of it. Show it
// each decision before that is applied, and the state after each cycle.
type Tape struct {
	begin, end events.Time // all times are steady ones
	stepped    events.Duration
	steps      []step
	jobs       []*job
	stops      []events.Duration // from each eviction to its release
	recorded   *meter
	learned    *ledger.State // it has only what was known of run times, and the hours used, at the beginning

	terms   uint64
	config  events.Config
	objects map[events.UID]*events.Object
	live    map[events.WorkloadID]*job
}

// step is one thing that was done. Only one of the fields after at is set.
type step struct {
	at     events.Time
	config *events.Config
	put    *events.Object
	remove *events.Object
	submit *job
	edit   *job // with intent
	intent intent
}

// intent is what a user decides about a Workload.
type intent struct {
	spec     *events.Spec
	priority int32
	boost    int32
	class    events.Class
	aside    bool // it is out of the queue, by no doing of the scheduler's
}

func intentOf(s *ledger.State, w *ledger.Workload) intent {
	aside := w.Inactive() || (w.Admission() == nil && (w.OnHold() || w.NeedsReplacementPods() || s.AwaitsJob(w)))
	return intent{w.SpecWithoutJob(), w.Priority, w.AskedBoost(), w.Class, aside}
}

func (in intent) declaresLimit() bool {
	return in.spec.MaxSeconds > 0 || in.spec.DeadlineSeconds > 0
}

// job is one Workload, from when the log first has it until it ends.
type job struct {
	index    int
	ref      query.Ref
	user     string
	standIn  *events.Object
	first    intent
	behavior sandbox.Behavior
	ending   ending
	queue    string
	// cutShort is the longest that it ran before an eviction.
	cutShort events.Duration
	// timedOut means that it was stopped at a time limit, so nobody knows how long it needed.
	timedOut bool

	// While the tape is made:
	parts               []*job // the others of an elastic job
	submitted           bool
	intent              intent
	reserved, evictedAt events.Time // of its present reservation
}

// measured returns the job's index in a meter. The job may be nil.
func (j *job) measured() int {
	if j == nil {
		return noJob
	}
	return j.index
}

// arrival returns what a meter knows of the job when it comes.
func (j *job) arrival(now events.Time) outcome {
	return outcome{queue: j.queue, arrived: now, running: j.standIn.Workload.Status.Admission != nil}
}

type ending int

const (
	neverRan ending = iota // to an end, that is
	ranToEnd
	stillRuns
)

// NewTape returns an empty Tape.
func NewTape() *Tape {
	return &Tape{objects: map[events.UID]*events.Object{}, live: map[events.WorkloadID]*job{}, recorded: newMeter(), learned: ledger.New()}
}

func over(w *ledger.Workload) bool { return w == nil || w.Ended() || w.DeactivationCause() != "" }

func (t *Tape) track(s *ledger.State, w *ledger.Workload) *job {
	if j := t.live[w.ID]; j != nil {
		return j
	}
	t.live[w.ID] = t.newJob(s, w.Addition())
	if w.Replaced() == nil { // in another run, a growth's job may have other flavors
		t.live[w.ID].behavior.Supposed = w.ToSuppose()
	}
	return t.live[w.ID]
}

func (t *Tape) newJob(s *ledger.State, w *ledger.Workload) *job {
	j := &job{index: len(t.jobs), standIn: sandbox.StandIn(w), first: intentOf(s, w), queue: answer.QueueOf(w)}
	j.intent, j.standIn.UID = j.first, sandbox.UIDOf(events.WorkloadID(j.index)) // a Workload may have several lives
	j.standIn.Name, j.ref, j.user = string(j.standIn.UID), answer.RefOf(w.Principal()), w.User()
	j.standIn.Created = w.QueuedAt.Add(-s.Stepped) // backfill counts its wait from then
	if w.KeepsQuota() {
		status := &j.standIn.Workload.Status
		status.Admission, status.Reserved.Since, status.Admitted = w.Admission(), w.ReservedAt().Add(-s.Stepped), w.Admitted()
		if status.Admitted.True {
			status.Admitted.Since = status.Admitted.Since.Add(-s.Stepped)
		}
		status.Reclaimable, status.RunSeconds, j.reserved = w.Reclaimed(), w.RunSeconds(), s.Steady()
		status.Limit, status.Scavenges = w.GivenLimit(), w.Scavenging()
	}
	t.jobs = append(t.jobs, j)
	t.recorded.arrive(j.index, j.arrival(s.Steady()))
	return j
}

// Decision notes a decision, given the state just before it.
func (t *Tape) Decision(s *ledger.State, d *events.Decision) {
	w := s.Workloads[d.Workload]
	if w == nil {
		return
	}
	j := t.live[w.ID]
	if d.Reserve != nil {
		j = t.track(s, w)
	}
	t.recorded.decision(s, w, d, j.measured(), s.Steady())
	if j == nil || t.noteGrowth(s, w, d, j) {
		return
	}
	if d.Finish != nil || d.Discard != nil || d.Evict != nil {
		j.endParts(s.Steady())
	}
	ran := events.Duration(s.Steady() - j.reserved)
	switch {
	case d.Reserve != nil:
		j.reserved, j.evictedAt, j.queue, j.behavior.GivesBack = s.Steady(), 0, d.Reserve.ClusterQueue, nil
	case j.reserved == 0:
	case d.PodsReady != nil && w.PodsReady().Reason == "":
		j.behavior.ReadyIn = ran
	case d.ReclaimablePods != nil:
		j.behavior.GivesBack = append(j.behavior.GivesBack, sandbox.Reclaim{After: ran, Pods: d.ReclaimablePods.Pods})
	case d.Finish != nil, d.Discard != nil, d.Deactivate != nil && d.Deactivate.Cause != "":
		if j.evictedAt == 0 || (d.Finish != nil && d.Finish.Reason == events.Succeeded) {
			j.ending, j.behavior.Runs, j.behavior.Outcome = ranToEnd, ran, outcomeAfter(d)
			j.timedOut = d.Deactivate != nil && d.Deactivate.Cause == events.ExecutionTimeExceeded
		}
		j.reserved = 0
	case d.Evict != nil:
		j.cutShort = max(j.cutShort, ran)
		j.evictedAt = s.Steady()
		if d.Evict.Cause == events.WaitForStart {
			j.behavior.ReadyIn = sandbox.Forever
		}
	case d.Release != nil:
		j.reserved = 0
		if j.evictedAt != 0 {
			t.stops = append(t.stops, events.Duration(s.Steady()-j.evictedAt))
		}
	}
}

// outcomeAfter returns how a stand-in ends whose job was ended by a decision.
func outcomeAfter(d *events.Decision) events.FinishReason {
	switch {
	case d.Finish != nil:
		return d.Finish.Reason
	case d.Discard != nil:
		return events.OwnerNotFound
	}
	return events.Failed
}

// Cycle notes what has changed in a cycle. It takes the state's changes for that.
func (t *Tape) Cycle(s *ledger.State) {
	if !s.Synced() && t.begin == 0 {
		return
	}
	t.end, t.stepped = s.Steady(), s.Stepped
	var objects []events.UID
	var workloads []events.WorkloadID
	if changes := s.TakeChanges(); changes == nil {
		t.begin = s.Steady()
		t.learned.LearnFrom(s)
		t.learned.MeterFrom(s)
		objects, workloads = slices.Collect(maps.Keys(s.Objects)), slices.Collect(maps.Keys(s.Workloads))
	} else {
		objects, workloads = slices.Collect(maps.Keys(changes.Objects)), slices.Collect(maps.Keys(changes.Workloads))
	}
	if s.SpecVersion != t.terms || t.steps == nil {
		t.noteConfig(s)
	}
	t.noteObjects(s, objects)
	slices.Sort(workloads)
	for _, id := range workloads {
		t.noteWorkload(s, id)
	}
}

func (t *Tape) noteConfig(s *ledger.State) {
	t.terms = s.SpecVersion
	config := s.Config
	config.Observing = false // it is no setting that a file could differ in
	if t.steps == nil || !same(&t.config, &config) {
		t.config = config
		t.steps = append(t.steps, step{at: s.Steady(), config: &config})
	}
}

// bears reports whether the scheduler reads a kind of object to decide who gets quota.
func bears(kind events.Kind) bool {
	switch kind {
	case events.KindNamespace, events.KindLimitRange, events.KindRuntimeClass, events.KindResourceFlavor, events.KindTopology,
		events.KindCohort, events.KindClusterQueue, events.KindLocalQueue, events.KindNode, events.KindNodeLoad,
		events.KindClaimTemplate, events.KindDeviceClass, events.KindQueuePolicy, events.KindReservation:
		return true
	}
	return false
}

func (t *Tape) noteObjects(s *ledger.State, uids []events.UID) {
	uids = slices.DeleteFunc(uids, func(uid events.UID) bool {
		return t.objects[uid] == nil && (s.Objects[uid] == nil || !bears(s.Objects[uid].Kind))
	})
	// Deletions come first, as a name may have passed to another object.
	slices.SortFunc(uids, func(a, b events.UID) int { return cmp.Or(cmp.Compare(arrival(s, a), arrival(s, b)), cmp.Compare(a, b)) })
	for _, uid := range uids {
		old, o := t.objects[uid], s.Objects[uid]
		switch {
		case o == nil:
			t.steps = append(t.steps, step{at: s.Steady(), remove: old})
			delete(t.objects, uid)
			t.recorded.requota(s, old, s.Steady())
		case old == nil || (old != o.Object && (old.Deleting != o.Deleting || !sameSpec(old, o.Object))):
			put := *o.Object
			if lq := put.LocalQueue; lq != nil {
				put.LocalQueue = &events.LocalQueue{ClusterQueue: lq.ClusterQueue, Stop: lq.Stop, Weight: lq.Weight, Past: o.Past}
			}
			t.steps, t.objects[uid] = append(t.steps, step{at: s.Steady(), put: onSteadyClock(s, &put)}), o.Object
			t.recorded.requota(s, o.Object, s.Steady())
		}
	}
}

// onSteadyClock returns an object with a Reservation's times as a rerun has them.
func onSteadyClock(s *ledger.State, o *events.Object) *events.Object {
	if o.Reservation == nil {
		return o
	}
	return reservedLater(o, s.FromCluster(o.Reservation.Start).Sub(o.Reservation.Start)-s.Stepped)
}

func arrival(s *ledger.State, uid events.UID) uint64 {
	if o := s.Objects[uid]; o != nil {
		return o.Arrival
	}
	return 0
}

func (t *Tape) noteWorkload(s *ledger.State, id events.WorkloadID) {
	w, j := s.Workloads[id], t.live[id]
	if j == nil && over(w) {
		return
	}
	if j == nil {
		j = t.track(s, w)
	}
	if !j.submitted {
		j.submitted, t.steps = true, append(t.steps, step{at: s.Steady(), submit: j})
	}
	switch {
	case over(w):
		delete(t.live, id)
		if j.ending != ranToEnd {
			t.steps = append(t.steps, step{at: s.Steady(), remove: j.standIn})
		}
	case j.parts != nil:
		t.shrinkParts(s, w, j)
	default:
		t.intend(s, j, intentOf(s, w.Addition()))
	}
}

func (t *Tape) intend(s *ledger.State, j *job, now intent) {
	if now.spec != j.intent.spec && reflect.DeepEqual(now.spec, j.intent.spec) { // it may be a new copy
		now.spec = j.intent.spec
	}
	if now != j.intent {
		j.intent, t.steps = now, append(t.steps, step{at: s.Steady(), edit: j, intent: now})
	}
}

// End ends the tape, given the last state.
func (t *Tape) End(s *ledger.State) {
	for id, j := range t.live {
		for _, part := range append(j.parts, j) {
			if part.reserved != 0 && part.evictedAt == 0 {
				part.ending, part.behavior.Runs = stillRuns, sandbox.Forever
			}
		}
		t.recorded.outcomes[j.index].queue = answer.QueueOf(s.Workloads[id])
	}
	t.recorded.end(s, t.end)
	t.live = nil
	t.guessRunTimes()
}

// guessRunTimes gives work that never ran to its end a time that is usual in its queue.
func (t *Tape) guessRunTimes() {
	const anyQueue = "*"
	times := map[string][]events.Duration{}
	for _, j := range t.jobs {
		if j.ending == ranToEnd {
			times[j.queue], times[anyQueue] = append(times[j.queue], j.behavior.Runs), append(times[anyQueue], j.behavior.Runs)
		}
	}
	for _, list := range times {
		slices.Sort(list)
	}
	for _, j := range t.jobs {
		usual := times[j.queue]
		if usual == nil {
			usual = times[anyQueue]
		}
		switch {
		case j.ending != neverRan:
		case j.intent.declaresLimit() || usual == nil:
			j.behavior.Runs = sandbox.Forever
		default:
			j.behavior.Runs = percentile(usual, 50)
			if j.cutShort > 0 && j.behavior.Runs <= j.cutShort {
				j.behavior.Runs = j.cutShort + max(j.behavior.Runs, 1) // or it would end before its eviction
			}
		}
	}
}
