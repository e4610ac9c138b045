package whatif

import (
	"context"
	"fmt"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/answer"
	"github.com/docket-queue/docket/internal/query/sandbox"
	"github.com/docket-queue/docket/internal/query/terminal"
)

// Format is the form that a trace was read from.
type Format string

// The formats.
const (
	FormatCSV   Format = "csv"
	FormatSWF   Format = "swf"
	FormatSacct Format = "sacct"
)

// Unknown stands for a wait that there is no figure for.
const Unknown events.Duration = -1

// Trace is a history of jobs from anywhere.
type Trace struct {
	Format Format
	// Origin is when its second 0 is. Here 0 is the beginning of 1970.
	Origin events.Time
	Jobs   []TraceJob // at least one, in order of arrival
	Notes  []string
}

// TraceJob is one job of a Trace.
type TraceJob struct {
	Name, Namespace  string
	Submit, Duration events.Duration
	// Waited is how long it waited where the trace comes from, or Unknown.
	Waited events.Duration
	// Workload is all that the scheduler sees of it. Jobs may share one.
	Workload *events.Workload
}

// Once all jobs have arrived, these bound a run in which no job ends any more.
const (
	// maxIdleSteps is for a scheduler that keeps waking while nothing runs, as it does to sample usage.
	maxIdleSteps = 100_000
	// maxPreemptionsEach is for jobs that keep preempting each other, on average.
	maxPreemptionsEach = 100
)

// player plays one trace.
type player struct {
	runner
	trace *Trace
	// zero is the World's time at the trace's second 0. It is Origin, unless that is too early for a log's clock.
	zero    events.Time
	results []TraceResult
	live    map[events.UID]int // the index of each stand-in
	// last is when a job last arrived, started or stopped.
	last events.Time
	// These are counted from then, and from the last end of a job.
	stepsAtLast, preemptions int
}

// Play submits a trace's jobs at their times to the queues among some objects, and runs until nothing more happens.
func Play(
	ctx context.Context,
	config *events.Config,
	objects []*events.Object,
	t *Trace,
	progress func(done, total int),
) (Schedule, error) {
	const earliest = events.Time(24 * events.Hour)
	p := &player{trace: t, zero: t.Origin, results: make([]TraceResult, len(t.Jobs)), live: map[events.UID]int{}}
	if p.zero.Add(t.Jobs[0].Submit) < earliest {
		p.zero += earliest
	}
	begin := p.zero.Add(t.Jobs[0].Submit)
	p.runner = newRunner(begin)
	p.Watch = p.watch
	p.Configure(*config)
	setting, work := split(objects, t.namespaces()...)
	for _, o := range setting {
		p.put(reservedLater(o, p.zero.Sub(t.Origin)))
	}
	for i := range t.Jobs {
		if err := p.runUntil(ctx, p.zero.Add(t.Jobs[i].Submit)); err != nil {
			return Schedule{}, err
		}
		p.submit(i)
		if i%1024 == 0 {
			progress(i, len(t.Jobs))
		}
	}
	for p.settle(); len(p.live) > 0 && p.Next() != 0 && !p.stalled(); p.settle() {
		if err := ctx.Err(); err != nil {
			return Schedule{}, err
		}
		p.RunUntil(p.Next())
	}
	p.meter.end(p.State, p.last)
	p.describeRest()
	schedule := p.schedule(begin)
	schedule.Notes = slices.Concat(t.Notes, p.notes(setting, begin), checkNotes(setting), waitingNotes(setting))
	if work != nil {
		schedule.Notes = append(schedule.Notes, fmt.Sprintf("Jobs and Workloads in the manifests (%d) are left out of a trace", len(work)))
	}
	return schedule, nil
}

func (t *Trace) namespaces() (names []string) {
	seen := map[string]bool{}
	for _, j := range t.Jobs {
		if !seen[j.Namespace] {
			seen[j.Namespace], names = true, append(names, j.Namespace)
		}
	}
	return names
}

// reservedLater moves a Reservation in time, and returns any other object as it is.
func reservedLater(o *events.Object, by events.Duration) *events.Object {
	if o.Reservation == nil || by == 0 {
		return o
	}
	moved, r := *o, *o.Reservation
	r.Start, r.End, moved.Reservation = r.Start.Add(by), r.End.Add(by), &r
	if o.Created != 0 {
		moved.Created = o.Created.Add(by)
	}
	return &moved
}

func (p *player) submit(index int) {
	j, uid := &p.trace.Jobs[index], sandbox.UIDOf(events.WorkloadID(index))
	p.live[uid], p.last, p.stepsAtLast, p.preemptions = index, p.Now(), p.Steps, 0
	p.results[index] = TraceResult{Name: j.Name, Submit: seconds(j.Submit), Runs: []TraceRun{}, Outcome: NeverStarted}
	p.meter.arrive(index, outcome{arrived: p.Now()})
	j.Workload.Noticed = true // as any stand-in
	p.Submit(
		&events.Object{
			Kind:      events.KindWorkload,
			UID:       uid,
			Namespace: j.Namespace,
			Name:      string(uid),
			Created:   p.Now(),
			Workload:  j.Workload,
		},
		&sandbox.Behavior{Runs: j.Duration},
	)
}

func (p *player) watch(d *events.Decision) {
	w := p.State.Workloads[d.Workload]
	if w == nil {
		return
	}
	if d.Close != nil {
		delete(p.live, w.ObjectUID)
		return
	}
	index := p.live[w.ObjectUID]
	result, now := &p.results[index], seconds(p.Now().Sub(p.zero))
	if d.Deactivate != nil { // also while it waits, if its earlier runs have used up its limit
		result.Outcome, p.preemptions = Stopped, 0
	}
	if d.Reserve == nil && !w.Charged() {
		return
	}
	p.meter.decision(p.State, w, d, index, p.Now())
	p.last, p.stepsAtLast = p.Now(), p.Steps
	switch {
	case d.Reserve != nil:
		result.ClusterQueue, result.Outcome = d.Reserve.ClusterQueue, Unfinished
		result.Runs = append(result.Runs, TraceRun{Start: now, End: now, Flavors: flavorsOf(d.Reserve)})
	case d.Finish != nil:
		result.Outcome, p.preemptions = Finished, 0
	case d.Evict != nil:
		p.preemptions++
	}
	if w.KeepsQuota() { // the last such decision is the one that stops it
		result.Runs[len(result.Runs)-1].End = now
	}
}

func (p *player) stalled() bool {
	if p.preemptions > maxPreemptionsEach*len(p.live) {
		return true
	}
	if p.Steps-p.stepsAtLast < maxIdleSteps {
		return false
	}
	for _, cq := range p.State.ClusterQueues {
		if cq.Reserving > 0 {
			return false
		}
	}
	return true
}

// describeRest says why each job that is left has not ended.
func (p *player) describeRest() {
	describer := answer.Reader{State: p.State, At: query.Moment{Time: p.Now()}, Viewer: query.Everything}.Describer()
	for _, w := range p.State.Workloads {
		index := p.live[w.ObjectUID]
		result := &p.results[index]
		result.ClusterQueue = answer.QueueOf(w)
		_, result.Reason = describer.Status(w)
		if w.KeepsQuota() {
			result.Runs[len(result.Runs)-1].End = seconds(p.last.Sub(p.zero))
			result.Reason = "Jobs kept preempting each other, so the run was ended"
		}
		if o := &p.meter.outcomes[index]; !o.started {
			o.queue = result.ClusterQueue
		}
	}
}

// notes names the policies and Reservations that had no effect.
func (p *player) notes(setting []*events.Object, begin events.Time) []string {
	shift := p.zero.Sub(p.trace.Origin)
	from, to := begin.Add(-shift), p.last.Add(-shift)
	for _, o := range setting {
		if r := o.Reservation; r != nil && (r.End <= from || r.Start > to) {
			p.troubles[refOf(o)] = fmt.Sprintf(
				"It lies outside the trace, which runs from %s to %s; say when the trace begins with --start",
				terminal.Time(from),
				terminal.Time(to),
			)
		}
	}
	return troubleNotes(p.troubles)
}
