package totals

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/ledger/requests"
)

// holding is how a Workload holds quota. It is stored.
type holding uint8

const (
	noQuota  holding = iota
	reserved         // it is not admitted yet
	idle             // it is admitted, and its pods do not run
	running
	// These two are only for the time before a job was adopted. What its tree held then is not known, so it borrows nothing.
	wasReserved
	wasRunning
)

var weightsOf = [...]weights{
	reserved: {oneJob, 0, oneJob}, idle: {oneJob, oneJob, oneJob}, running: {oneJob, oneJob, 0},
	wasReserved: {idle: oneJob}, wasRunning: {admitted: oneJob},
}

func holdingOf(s *ledger.State, w *ledger.Workload) holding {
	switch {
	case !w.Charged():
		return noQuota
	case !w.Admitted().True:
		return reserved
	}
	if waitingFor, _ := s.Idle(w); waitingFor != "" {
		return idle
	}
	return running
}

// waits reports whether a job is in its queue, or has quota and is not admitted yet. A job that only waits to grow does not.
func waits(w *ledger.Workload) bool {
	return w.Replaced() == nil && (w.Pending() || (w.Charged() && !w.Admitted().True && !w.Ended() && !w.Inactive()))
}

type workloadName struct{ namespace, name string }

// meter is what goes on for one Workload. One that has only ever waited has none.
type meter struct {
	name  string
	owner owner
	// It has held shape like this since a time. The days have all that came before.
	holding holding
	shape   shape
	since   events.Time

	// Of its present or last attempt:
	started   events.Time
	evictions int64   // that came before
	pieces    []piece // its admitted time so far, which a preemption would lose

	waitingSince events.Time // 0 unless it waits
	replaces     events.WorkloadID
	runs
}

type piece struct {
	shape  shape
	length events.Duration
}

func (m *meter) addPiece(p piece) {
	if i := slices.IndexFunc(m.pieces, func(known piece) bool { return known.shape == p.shape }); i >= 0 {
		m.pieces[i].length += p.length
	} else {
		m.pieces = append(m.pieces, p)
	}
}

// noteHolding enters in the days what a meter has held up to a time.
func (b *Book) noteHolding(m *meter, until events.Time) {
	if m.holding == noQuota || until <= m.since {
		return
	}
	b.days.addHolding(&m.owner, m.shape, weightsOf[m.holding], m.since, until)
	if weightsOf[m.holding].admitted > 0 {
		m.addPiece(piece{m.shape, until.Sub(m.since)})
	}
	m.since = until
}

// orphan stops a meter, and keeps it for a Workload of the same name.
func (b *Book) orphan(id events.WorkloadID) {
	m := b.meters[id]
	b.noteHolding(m, b.through)
	b.endRun(m, b.through)
	m.holding, m.replaces = noQuota, 0
	delete(b.meters, id)
	b.orphans[workloadName{m.owner.namespace, m.name}] = m
}

func (b *Book) forget(m *meter) {
	b.forgotten = interval{max(b.forgotten.from, m.started), max(b.forgotten.to, m.since)}
}

// fromLedger converts a time of the state's that is not in the future.
func (b *Book) fromLedger(t events.Time) events.Time {
	if t == 0 {
		return b.through
	}
	return max(min(t.Add(-b.shift), b.through), 1)
}

// queuedAt returns since when a Workload has waited, as far as the ledger knows.
func (b *Book) queuedAt(s *ledger.State, w *ledger.Workload) events.Time {
	return b.fromLedger(max(s.FromCluster(w.QueuedAt), w.Requeued().Since))
}

// ownerOf keeps what was known of a job whose objects are gone.
func ownerOf(s *ledger.State, w *ledger.Workload, known *owner) owner {
	cq := w.Queue.ClusterQueue
	o := owner{clusterQueue: cq.Name, namespace: w.Namespace, localQueue: w.Spec.Queue, user: cmp.Or(w.User(), known.user)}
	if admission := w.Admission(); admission != nil && admission.ClusterQueue != cq.Name {
		o.clusterQueue, cq = admission.ClusterQueue, s.ClusterQueues[admission.ClusterQueue]
	}
	if cq != nil {
		o.cohort = parentOf(&cq.Node)
	}
	w = w.Principal()
	if w.Object == nil && w.Job == nil {
		o.labels = known.labels
		return o
	}
	for _, key := range s.Config.LabelsToCopy {
		if value, found := requests.Lookup(w.MetricLabelValues(), key); found && o.labels != "" {
			o.labels += "," + key + "=" + value
		} else if found {
			o.labels = key + "=" + value
		}
	}
	return o
}

// shapeOf returns known if that is the shape of some uses, which spares an allocation.
func (b *Book) shapeOf(uses []quota.Use, known shape) shape {
	b.amounts = summed(b.amounts[:0], uses)
	b.encoded = appendShape(b.encoded[:0], b.amounts...)
	if string(b.encoded) == string(known) {
		return known
	}
	return shape(b.encoded)
}

// askedFor returns one of each resource that a demand has, in no flavor.
func askedFor(demand *requests.Demand) shape {
	var uses []quota.Use
	for _, pod := range demand.PerPod {
		for _, q := range pod {
			if q.Value > 0 && !slices.ContainsFunc(uses, func(u quota.Use) bool { return u.Resource == q.Resource }) {
				uses = append(uses, quota.Use{FlavorResource: quota.FlavorResource{Resource: q.Resource}, Amount: quota.AmountOf(1)})
			}
		}
	}
	return shapeOf(summed(nil, uses)...)
}

// cycle compares the meters with the state at the end of one cycle.
type cycle struct {
	*Book
	state *ledger.State
	// restart means that the Book has not seen how any Workload came to be as it is.
	restart bool
	// replaced has the slices that have given their job to another in this cycle.
	replaced map[events.WorkloadID]*meter
}

func (c *cycle) follow(t touch) {
	w := t.workload
	// A Workload is closed only after its end, unless it is to be adopted again.
	if readopted := c.state.Workloads[w.ID] != w && !w.Finished().True && w.DiscardedAt() == 0; readopted {
		if c.meters[w.ID] != nil {
			c.orphan(w.ID)
		}
		return
	}
	m := c.meterOf(t)
	if m == nil {
		return
	}
	c.followHolding(m, w)
	c.followWait(m, w)
	c.followRun(m, w)
	if !w.Ended() || m.holding != noQuota {
		return
	}
	if events.FinishReason(w.Finished().Reason) == events.SliceReplaced {
		if c.replaced == nil {
			c.replaced = map[events.WorkloadID]*meter{}
		}
		c.replaced[w.ID] = m
	}
	c.forget(m)
	delete(c.meters, w.ID)
}

func (c *cycle) meterOf(t touch) *meter {
	w := t.workload
	if m := c.meters[w.ID]; m != nil {
		return m
	}
	name := workloadName{w.Namespace, w.Name}
	m := c.orphans[name]
	if m == nil {
		return c.newMeter(t)
	}
	if w.Ended() { // nobody saw how its wait ended
		m.waitingSince = 0
	}
	delete(c.orphans, name)
	c.meters[w.ID] = m
	return m
}

// newMeter returns nil if the ledger knows all that there is to know.
func (c *cycle) newMeter(t touch) *meter {
	w := t.workload
	isNew := w.ID > c.lastID
	if !w.Charged() && w.Replaced() == nil && (isNew || t.pending == waits(w)) {
		return nil
	}
	m := &meter{name: w.Name, owner: ownerOf(c.state, w, &owner{})}
	// Of a job that comes admitted, the wait is not known.
	arrived := isNew && (waits(w) || !c.foundAsItIs(w))
	if (arrived || (!isNew && t.pending)) && w.Replaced() == nil {
		m.waitingSince = c.queuedAt(c.state, w)
	}
	c.meters[w.ID] = m
	return m
}

// foundAsItIs reports whether a Workload got its quota before the Book could see that.
func (c *cycle) foundAsItIs(w *ledger.Workload) bool {
	return c.restart || (w.Adopted() && w.ReservedAt() < c.state.Now)
}

func (c *cycle) followHolding(m *meter, w *ledger.Workload) {
	now := c.through
	holding, evictions := holdingOf(c.state, w), ledger.Evictions(w.Evictions())
	if m.holding != noQuota && (holding == noQuota || (evictions > m.evictions && !w.Evicted().True)) {
		c.endAttempt(m, w, evictions > m.evictions || w.Evicted().True)
	}
	if holding == noQuota {
		return
	}
	o, held := ownerOf(c.state, w, &m.owner), c.shapeOf(w.Uses(), m.shape)
	if o == m.owner && held == m.shape && holding == m.holding {
		return
	}
	c.noteHolding(m, now)
	if o != m.owner || (m.runSince != 0 && !held.sameFlavors(m.shape)) {
		c.endRun(m, now)
		m.moved |= m.owner.differences(&o)
	}
	m.owner, m.shape = o, held
	if m.holding == noQuota {
		c.beginAttempt(m, w, evictions)
	}
	m.holding, m.since = holding, now
}

func (c *cycle) endAttempt(m *meter, w *ledger.Workload, evicted bool) {
	c.noteHolding(m, c.through)
	c.endRun(m, c.through)
	m.holding = noQuota
	if evicted && w.Eviction().Reason == events.EvictedPreempted && events.FinishReason(w.Finished().Reason) != events.Succeeded {
		for _, p := range m.pieces {
			c.days.addMark(&m.owner, p.shape, c.through, mark{kind: preempted, length: p.length})
		}
	}
	if events.FinishReason(w.Finished().Reason) != events.SliceReplaced {
		m.pieces = nil
	}
}

// beginAttempt counts adopted work from its recorded start, but for what has been counted already.
func (c *cycle) beginAttempt(m *meter, w *ledger.Workload, evictions int64) {
	if evictions != m.evictions {
		m.pieces = nil
	}
	m.evictions = evictions
	if !c.foundAsItIs(w) {
		m.started = c.through
		return
	}
	start, holding := c.fromLedger(w.ReservedAt()), wasReserved
	if w.Admitted().True {
		start, holding = c.fromLedger(w.Admitted().Since), wasRunning
	}
	from := max(start, m.since)
	if m.since == 0 && start <= c.forgotten.from { // it may be one that has ended, and that a backup has brought back
		from = max(from, c.forgotten.to)
	}
	m.started, m.holding, m.since = max(start, m.started), holding, from
	c.first = min(c.first, from)
	c.noteHolding(m, c.through)
	if holding == wasRunning && w.Replaced() == nil {
		if start.Add(events.Second) < m.waitingSince { // it only seemed to wait, until it was adopted
			m.waitingSince = 0
		}
		c.endWait(m, m.shape, min(max(start, m.waitingSince), c.through))
		m.beginRun(min(from, c.through))
	}
}

func (c *cycle) followWait(m *meter, w *ledger.Workload) {
	switch {
	case waits(w):
		m.waitingSince = cmp.Or(m.waitingSince, c.through)
	case m.waitingSince == 0:
	case m.holding >= idle:
		c.endWait(m, m.shape, c.through)
	default: // it has given up
		gaveUp := meter{owner: ownerOf(c.state, w, &m.owner), waitingSince: m.waitingSince}
		c.endWait(&gaveUp, askedFor(c.state.Demand(w)), c.through)
		m.waitingSince = 0
	}
}

func (b *Book) endWait(m *meter, s shape, at events.Time) {
	if m.waitingSince != 0 {
		b.days.addMark(&m.owner, s, at, mark{kind: waited, length: max(at.Sub(m.waitingSince), 0)})
	}
	m.waitingSince = 0
}
