package reports

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/store"
)

// A recount shares no code with the totals. After each cycle it looks at every Workload and every quota, and it forgets nothing.
type recount struct {
	rates []rate
	facts []fact
	now   events.Time
	// stepped turns its times into those of the present clock.
	stepped events.Duration
	// clockWasWrong means that the times of creation do not say how long a job has waited.
	clockWasWrong bool

	open   []rate
	jobs   map[events.WorkloadID]*job
	closed map[string]*job        // by name, until they are adopted again
	ended  map[string]events.Time // by name, until when those that have ended were counted
}

// place has a value for each column, and a resource.
type place struct {
	cohort, clusterQueue, namespace, localQueue, user string
	quota.FlavorResource
}

type figures struct{ hours, borrowed, lent, preempted, idle float64 }

type rate struct {
	place
	from, to events.Time
	figures
	of   *job
	held float64
}

// fact is a run, a wait, or what a preemption has lost.
type fact struct {
	places   []place
	from, to events.Time
	ran      *job
	lost     []float64 // for each place
	goesOn   bool
}

type job struct {
	workload     *ledger.Workload
	first        *job // of the slices that it has replaced
	held, runs   bool
	countedUntil events.Time
	evictions    int64
	places       []place
	lastPlace    place
	run          map[place]float64
	waitingSince events.Time
	queuedAt     events.Time
}

func recountOf(t *testing.T, log []store.Record) *recount {
	r := &recount{jobs: map[events.WorkloadID]*job{}, closed: map[string]*job{}, ended: map[string]events.Time{}}
	f := fold.New()
	for _, record := range log {
		must(t, f.Take(record))
		if record.Subject == store.Cycles {
			r.look(f.State)
		}
	}
	for _, j := range r.jobs {
		if j.waitingSince != 0 {
			r.facts = append(r.facts, fact{places: placesAskedFor(f.State, j.workload), from: j.waitingSince, to: r.now, goesOn: true})
		}
	}
	return r
}

func placeOf(s *ledger.State, w *ledger.Workload, of quota.FlavorResource) place {
	p := place{
		clusterQueue:   w.Queue.ClusterQueue.Name,
		namespace:      w.Namespace,
		localQueue:     w.Spec.Queue,
		user:           w.User(),
		FlavorResource: of,
	}
	if w.Admission() != nil {
		p.clusterQueue = w.Admission().ClusterQueue
	}
	if cq := s.ClusterQueues[p.clusterQueue]; cq != nil && cq.Parent != nil {
		p.cohort = cq.Parent.Name
	}
	return p
}

func placesAskedFor(s *ledger.State, w *ledger.Workload) (places []place) {
	for _, use := range w.Uses() {
		if use.Amount.Float() > 0 {
			places = append(places, placeOf(s, w, use.FlavorResource))
		}
	}
	for _, pod := range s.Demand(w).PerPod {
		for _, q := range pod {
			if q.Value > 0 && !w.Charged() {
				places = append(places, placeOf(s, w, quota.FlavorResource{Resource: q.Resource}))
			}
		}
	}
	return places
}

func (r *recount) look(s *ledger.State) {
	before := r.now
	r.now, r.stepped = max(r.now, s.Steady()), s.Stepped
	r.clockWasWrong = r.clockWasWrong || s.Stepped != 0 || s.FromCluster(s.Now) != s.Now || s.Steady() != s.Now
	for _, open := range r.open {
		open.to = r.now
		if open.from < open.to {
			r.rates = append(r.rates, open)
		}
	}
	for _, j := range r.jobs {
		if j.held {
			j.countedUntil = r.now
		}
		if j.runs {
			r.facts = append(r.facts, fact{places: j.places, from: before, to: r.now, ran: j.first})
		}
	}
	r.open = nil
	for _, id := range slices.Sorted(maps.Keys(r.jobs)) {
		j := r.jobs[id]
		if w := j.workload; s.Workloads[id] == nil {
			if w.Finished().True || w.DiscardedAt() != 0 {
				r.lookAt(s, j, before)
			} else {
				if j.countedUntil != 0 || j.waitingSince != j.queuedAt { // or else it is as good as new
					r.closed[w.Namespace+"/"+w.Name] = j
				}
				r.accrue(j, before)
				j.held, j.runs = false, false
			}
			delete(r.jobs, id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(s.Workloads)) {
		if r.jobs[id] == nil {
			r.jobs[id] = r.arrive(s, s.Workloads[id])
		}
		r.lookAt(s, r.jobs[id], before)
	}
	r.share(s)
}

func (r *recount) arrive(s *ledger.State, w *ledger.Workload) *job {
	name := w.Namespace + "/" + w.Name
	j := r.closed[name]
	delete(r.closed, name)
	if j == nil {
		j = &job{run: map[place]float64{}}
		j.first = j
	}
	if j.waitingSince == 0 && j.countedUntil == 0 && w.Replaced() == nil && !w.Ended() &&
		(w.Pending() || (w.Charged() && (!w.Adopted() || !w.Admitted().True || w.ReservedAt() >= s.Now))) {
		j.waitingSince = min(max(w.QueuedAt, w.Requeued().Since), r.now)
		j.queuedAt = j.waitingSince
	}
	j.workload = w
	return j
}

// accrue adds the time since the last cycle to what a preemption would lose.
func (r *recount) accrue(j *job, before events.Time) {
	for i := len(r.rates) - 1; i >= 0 && r.rates[i].from == before && r.rates[i].to == r.now; i-- {
		if r.rates[i].of == j {
			j.run[r.rates[i].place] += r.rates[i].hours * float64(r.now-before)
		}
	}
}

func (r *recount) lookAt(s *ledger.State, j *job, before events.Time) {
	w := j.workload
	r.accrue(j, before)
	admitted := w.Charged() && w.Admitted().True
	evictions := ledger.Evictions(w.Evictions())
	if j.held && (!w.Charged() || (evictions > j.evictions && !w.Evicted().True)) {
		r.release(j, evictions > j.evictions || w.Evicted().True)
	}
	if old := w.Replaced(); old != nil {
		j.first = r.jobs[old.ID].first
	}
	j.places = placesAskedFor(s, w)
	if w.Charged() {
		j.lastPlace = placeOf(s, w, quota.FlavorResource{})
	}
	ended := r.now
	if w.Charged() && !j.held {
		j.evictions = evictions
		if w.Adopted() && w.ReservedAt() < s.Now {
			ended = r.adopt(s, j, admitted)
		}
	}
	waits := w.Replaced() == nil && (w.Pending() || (w.Charged() && !admitted && !w.Ended() && !w.Inactive()))
	if waits {
		j.waitingSince = cmp.Or(j.waitingSince, r.now)
	} else if j.waitingSince != 0 {
		if ended.Add(events.Second) >= j.waitingSince {
			r.facts = append(r.facts, fact{places: j.places, from: j.waitingSince, to: max(ended, j.waitingSince)})
		}
		j.waitingSince = 0
	}
	j.held, j.runs = w.Charged(), admitted && w.Replaced() == nil
	if j.runs {
		r.facts = append(r.facts, fact{places: j.places, from: r.now, to: r.now, ran: j.first})
	}
	if w.Ended() && !j.held && j.countedUntil != 0 {
		r.ended[w.Namespace+"/"+w.Name] = j.countedUntil
	}
	waitingFor, _ := s.Idle(w)
	for _, use := range w.Uses() {
		open := rate{place: placeOf(s, w, use.FlavorResource), from: r.now, of: j, held: use.Amount.Float()}
		if admitted {
			open.hours = open.held
		}
		if waitingFor != "" {
			open.idle = open.held
		}
		r.open = append(r.open, open)
	}
}

func (r *recount) release(j *job, evicted bool) {
	w := j.workload
	switch reason := events.FinishReason(w.Finished().Reason); {
	case reason == events.SliceReplaced:
		for _, next := range r.jobs {
			if next != j && next.first == j.first && next.workload.Job != nil {
				for p, amount := range j.run {
					next.run[p] += amount
				}
			}
		}
	case evicted && w.Eviction().Reason == events.EvictedPreempted && reason != events.Succeeded:
		lost := fact{from: r.now, to: r.now, lost: []float64{}}
		for p, amount := range j.run {
			now := j.lastPlace
			now.FlavorResource = p.FlavorResource
			lost.places, lost.lost = append(lost.places, now), append(lost.lost, amount)
		}
		r.facts = append(r.facts, lost)
	}
	j.held = false
	clear(j.run)
}

// adopt counts a job from its recorded start, and returns that.
func (r *recount) adopt(s *ledger.State, j *job, admitted bool) events.Time {
	w := j.workload
	start := w.ReservedAt()
	if admitted {
		start = w.Admitted().Since
	}
	start = min(cmp.Or(start, s.Now).Add(-s.Stepped), r.now)
	from := max(start, j.countedUntil)
	if j.countedUntil == 0 && start < r.ended[w.Namespace+"/"+w.Name] { // a backup has brought it back
		from = slices.Max(slices.Collect(maps.Values(r.ended)))
	}
	for _, use := range w.Uses() {
		past := rate{place: placeOf(s, w, use.FlavorResource), from: from, to: r.now}
		if admitted {
			past.hours = use.Amount.Float()
			j.run[past.place] += past.hours * float64(r.now-from)
		} else {
			past.idle = use.Amount.Float()
		}
		r.rates = slices.Insert(r.rates, 0, past)
	}
	if !admitted {
		return r.now
	}
	if w.Replaced() == nil {
		r.facts = append(r.facts, fact{places: j.places, from: from, to: r.now, ran: j.first})
	}
	return start
}

// share works out who borrows and who lends at this moment.
func (r *recount) share(s *ledger.State) {
	pairs := map[quota.FlavorResource]bool{}
	for _, open := range r.open {
		pairs[open.FlavorResource] = true
	}
	for _, root := range s.Quota.Cohorts {
		for pair := range pairs {
			if root.Parent == nil {
				r.handDown(root, pair, 0, 0)
			}
		}
	}
}

// balance returns what is asked of a node and what it has, and from those what it borrows and offers.
func (r *recount) balance(n *quota.Node, pair quota.FlavorResource) (demand, supply, borrows, offers float64) {
	supply, limit := ownQuota(n, pair)
	for _, open := range r.open {
		if n.IsQueue() && open.clusterQueue == n.Name && open.FlavorResource == pair {
			demand += open.held
		}
	}
	for _, child := range n.Children {
		_, _, borrows, offers := r.balance(child, pair)
		demand, supply = demand+borrows, supply+offers
	}
	return demand, supply, max(demand-supply, 0), min(max(supply-demand, 0), limit)
}

func ownQuota(n *quota.Node, pair quota.FlavorResource) (nominal, limit float64) {
	limit = math.Inf(1)
	for _, g := range n.Groups() {
		for _, f := range g.Flavors {
			for _, q := range f.Quotas {
				if f.Flavor != pair.Flavor || q.Resource != pair.Resource {
					continue
				}
				nominal = float64(max(q.Nominal, 0))
				if q.LendingLimit != nil {
					limit = float64(max(*q.LendingLimit, 0))
				}
			}
		}
	}
	return nominal, limit
}

// handDown is given how much a node gets from above, and how much it gives.
func (r *recount) handDown(n *quota.Node, pair quota.FlavorResource, gets, gives float64) {
	demand, supply, _, _ := r.balance(n, pair)
	own := rate{place: place{cohort: n.Name, FlavorResource: pair}, from: r.now}
	if n.IsQueue() {
		for i, open := range r.open {
			if open.clusterQueue == n.Name && open.FlavorResource == pair && open.held > 0 {
				r.open[i].borrowed = gets * open.held / demand
			}
		}
		own.cohort, own.clusterQueue, own.lent = n.Parent.Name, n.Name, gives
		r.open = append(r.open, own)
		return
	}
	inside := min(demand, supply)
	if nominal, _ := ownQuota(n, pair); nominal > 0 {
		own.lent = (inside + gives) * nominal / supply
		r.open = append(r.open, own)
	}
	for _, child := range n.Children {
		_, _, borrows, offers := r.balance(child, pair)
		r.handDown(child, pair, (inside+gets)*borrows/max(demand, 1), (inside+gives)*offers/max(supply, 1))
	}
}

// line is a row of the recount. Its figures are in the log's units and milliseconds.
type line struct {
	figures
	jobs    map[*job]bool
	waits   []int64
	waiting int64
}

// lines returns the rows of a period, by their keys and resource with commas.
func (r *recount) lines(by []query.Column, since, until events.Time, zone *time.Location) map[string]*line {
	lines := map[string]*line{}
	for since < until {
		end, local := until, since.Std().In(zone)
		if slices.Contains(by, query.ByDay) {
			end = events.TimeOf(local.Truncate(time.Minute))
			for end < until && end.Std().In(zone).Day() == local.Day() {
				end = end.Add(events.Minute)
			}
			end = min(end, until)
		}
		r.addPeriod(since.Add(-r.stepped), end.Add(-r.stepped), func(p place) *line {
			key := strings.Join(append(p.keys(by, local.Format(time.DateOnly)), p.Resource), ",")
			lines[key] = cmp.Or(lines[key], &line{jobs: map[*job]bool{}})
			return lines[key]
		})
		since = end
	}
	return lines
}

func (p place) keys(by []query.Column, date string) (keys []string) {
	for _, column := range by {
		keys = append(keys, map[query.Column]string{
			query.ByCohort: p.cohort, query.ByClusterQueue: p.clusterQueue, query.ByLocalQueue: p.namespace + "/" + p.localQueue,
			query.ByNamespace: p.namespace, query.ByUser: p.user, query.ByFlavor: p.Flavor, query.ByDay: date,
		}[column])
	}
	return keys
}

func (r *recount) addPeriod(from, to events.Time, lineOf func(place) *line) {
	for _, rate := range r.rates {
		if length := float64(min(rate.to, to) - max(rate.from, from)); length > 0 {
			l := lineOf(rate.place)
			l.hours += rate.hours * length
			l.idle += rate.idle * length
			l.borrowed += rate.borrowed * length
			l.lent += rate.lent * length
		}
	}
	for _, f := range r.facts {
		if f.from >= to || f.to < from || (f.ran != nil && f.to == from && f.from < from) {
			continue
		}
		seen := map[*line]bool{}
		for i, p := range f.places {
			switch l := lineOf(p); {
			case f.lost != nil:
				l.preempted += f.lost[i]
			case f.ran != nil:
				l.jobs[f.ran] = true
			case !seen[l]:
				seen[l] = true
				l.waits = append(l.waits, int64(min(f.to, to).Sub(f.from)/events.Second))
				if f.goesOn || f.to >= to {
					l.waiting++
				}
			}
		}
	}
}
