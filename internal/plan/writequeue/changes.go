package writequeue

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/plan"
)

// rewordingPace, in milliseconds for each Workload, is how long a crowd keeps
// its wording. A StrictFIFO queue's head changes with each admission, and would
// otherwise cost a write for everyone behind it each time.
const rewordingPace = 50

// crowd is Workloads that share a reason for waiting: those of a line, or all
// who wait in a StrictFIFO ClusterQueue.
type crowd struct {
	line   ledger.BucketKey
	strict string
}

// pace exists while a crowd keeps its wording.
type pace struct{ outdated bool }

// Changed looks again at whatever has changed in the state since the last call.
func (d *Dispatcher) Changed(now events.Time) {
	s := d.planner.State
	d.planner.Now = now
	changes := s.TakeChanges()
	for uid := range changes.Objects {
		d.touch(uid)
		if d.planner.Workers[uid] != nil {
			d.Connect(uid) // the state may have lacked it until now
		}
	}
	for id := range changes.Workloads {
		d.touchWorkload(s.Workloads[id])
		if s.Workloads[id] == nil {
			d.closed(id)
		}
	}
	for name := range changes.ClusterQueues {
		if cq := s.ClusterQueues[name]; cq != nil && cq.Object != nil {
			d.touch(cq.Object.UID)
		}
	}
	for name := range changes.Cohorts {
		if cohort := s.Named(events.KindCohort, "", name); cohort != nil {
			d.touch(cohort.UID)
		}
	}
	for key := range changes.LocalQueues {
		if lq := s.LocalQueues[key]; lq != nil && lq.Object != nil {
			d.touch(lq.Object.UID)
		}
	}
	for key := range changes.Buckets {
		d.reword(crowd{line: key})
	}
	for name := range changes.Heads {
		if cq := s.ClusterQueues[name]; cq != nil {
			d.touchWorkload(s.Workloads[cq.Head])
			d.reword(crowd{strict: name})
		}
	}
}

func (d *Dispatcher) touchWorkload(w *ledger.Workload) {
	if w != nil {
		d.touch(plan.UnitOf(w))
	}
}

func (d *Dispatcher) reword(c crowd) {
	if p := d.rewording[c]; p != nil {
		p.outdated = true
		return
	}
	size := 0
	for _, line := range d.lines(c) {
		size += len(line.Members())
		for _, r := range line.Members() {
			d.touchWorkload(r.Workload)
		}
	}
	if size == 0 {
		return
	}
	p := &pace{}
	d.rewording[c] = p
	d.alarms.set(d.planner.Now+events.Time(size*rewordingPace), func() {
		delete(d.rewording, c)
		if p.outdated {
			d.reword(c)
		}
	})
}

func (d *Dispatcher) lines(c crowd) (lines []*ledger.Bucket) {
	s := d.planner.State
	if cq := s.ClusterQueues[c.strict]; cq != nil && c.strict != "" {
		for line := range cq.Buckets {
			lines = append(lines, line)
		}
	} else if line := s.Bucket(c.line); line != nil {
		lines = append(lines, line)
	}
	return lines
}
