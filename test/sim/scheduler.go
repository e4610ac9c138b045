package sim

import (
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	logclock "github.com/docket-queue/docket/internal/decide/clock"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/store"
)

// signEvery is which cycles have a digest: by turns of the whole state, and of a part.
const signEvery = 16

// scheduler runs the real decide as the service does.
type scheduler struct {
	process
	log     *log
	disk    *disk
	fold    *fold.Fold
	decider *decide.Decider
	skew    events.Time // of its clock
	anchor  logclock.Anchor
	last    decide.Result
	busy    bool // a cycle is due or in flight
}

// startScheduler resumes from the last scheduler's disk, unless that one still runs.
func (d *docket) startScheduler() {
	if len(d.schedulers) > 0 || d.disk.at.Log != d.log.id {
		d.disk = newDisk()
	}
	s := &scheduler{process: process{docket: d}, log: d.log, disk: d.disk, fold: d.resume(d.disk)}
	if d.faults.skew {
		s.skew = events.Time(d.IntN(4000) - 2000)
	}
	s.inheritAnchor()
	s.decider = decide.New(s.fold.State)
	d.schedulers = append(d.schedulers, s)
	s.notify()
}

// resume loads a disk and follows the log to its end.
func (d *docket) resume(from *disk) *fold.Fold {
	f, err := fold.Load(from)
	d.must(err)
	f.Mismatched = func(err error) error { return err }
	for _, record := range d.log.records[f.At.Seq:] {
		d.must(f.Take(record))
	}
	return f
}

func (s *scheduler) notify() { s.once(&s.busy, s.Lag(), s.cycle) }

// read takes the facts up to a sequence. A cycle among them is a rival's.
func (s *scheduler) read(through uint64) bool {
	for _, record := range s.log.records[s.fold.At.Seq:through] {
		if record.Subject == store.Cycles {
			return false
		}
		s.must(s.fold.Take(record))
	}
	return true
}

func (s *scheduler) cycle() {
	if !s.read(uint64(len(s.log.records))) {
		s.stop()
		return
	}
	s.must(s.fold.Cover(s.fold.At.Seq))
	now, set, anchor := s.anchor.Next(s.fold.State, s.clocks())
	s.last = s.decider.CycleAt(now, set, s.fold.At.Seq)
	if number := s.last.Cycle.Number; number%signEvery == 0 {
		s.fold.AddDigest(&s.last.Cycle, number/signEvery, []int{fold.PartEntries, 16}[number/signEvery%2])
	}
	data := events.EncodeCycle(&s.last.Cycle)
	s.busy = true
	s.after(s.Lag(), func() {
		at, ok := s.publish(s.log, store.Cycles, s.fold.LastCycle, data)
		if !ok || s.crashes() || !s.read(at.Seq-1) {
			s.stop()
			return
		}
		s.anchor, s.machine.anchor, s.machine.log = anchor, anchor, s.log.id
		s.fold.TakeOwn(at)
		if s.oneIn(10) {
			s.must(s.fold.Save(s.disk))
		}
		s.busy = false
		if s.last.More || s.fold.Uncovered() || s.anchor.Stale(s.fold.State, s.clocks()) {
			s.notify()
		}
		s.alarm(s.last.Wake, s.notify)
		s.alarm(s.last.Watermark, s.askForWatermark)
		s.wakeForNothing()
	})
}

// wakeForNothing runs a cycle that nothing calls for, as any other tree's fact would. A new
// Decider must then decide nothing either, so verify finds what time alone changes with no timer.
func (s *scheduler) wakeForNothing() {
	if t := s.timing; t != nil && t.oneIn(2) {
		soon := s.logTime() + events.Time(t.upTo(20*time.Second).Milliseconds())
		s.alarm(max(pick(t.clock, soon, s.last.Wake-1, s.last.Watermark), 0), s.notify)
	}
}

// alarm rings at a time on the scheduler's clock, unless another cycle comes first.
func (s *scheduler) alarm(at events.Time, ring func()) {
	if at == 0 {
		return
	}
	cycle := s.last.Cycle.Number
	s.after(time.Duration(at-s.logTime())*time.Millisecond, func() {
		switch {
		case s.last.Cycle.Number != cycle:
		case s.settling:
			s.alarm(s.logTime()+5000, ring)
		default:
			ring()
		}
	})
}

func (s *scheduler) askForWatermark() {
	for _, in := range s.ingests {
		in.watermark(s.logTime())
	}
	s.alarm(s.logTime()+1000, s.askForWatermark)
}

func (s *scheduler) stop() {
	s.dead, s.schedulers = true, except(s.schedulers, s)
	s.restart(func() bool { return len(s.schedulers) > 0 }, s.startScheduler)
}
