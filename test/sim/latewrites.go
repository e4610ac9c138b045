package sim

import (
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/jobs"
)

// These faults meet seldom by chance, so they have actions of their own.
var lateElasticActions = []action{
	{"shrink and regrow an elastic Job unseen", 2, func(w *world) {
		if job := w.anyElasticJob(); job != nil {
			w.stallAll(jobs.BatchJob, w.elastic.upTo(longestFault))
			w.setParallelism(job, w.elastic.Int32N(2))
			w.pass(w.elastic.upTo(time.Second))
			w.setParallelism(job, *job.Spec.Parallelism)
		}
	}},
	{"resize an elastic Job beside late writes", 2, func(w *world) {
		job := w.anyElasticJob()
		if job == nil || w.down {
			return
		}
		for _, a := range w.actuators {
			a.podWritesLate = w.elastic.upTo(longestFault)
		}
		w.setParallelism(job, min(*job.Spec.Parallelism, *job.Spec.Completions)+1)
		w.pass(w.elastic.upTo(time.Second))
		w.seen["depose the actuator"]++
		w.deposeActuators()
		w.setParallelism(job, 1+w.elastic.Int32N(6))
	}},
}

func (w *world) stallAll(kind events.Kind, d time.Duration) {
	for _, watch := range w.watches[kind] {
		watch.stalled = w.now.Add(d)
	}
}

func (w *world) deposeActuators() {
	for _, a := range w.actuators {
		a.stalled = w.now.Add(time.Hour) // it is cut off from NATS, but not from the cluster
	}
	depose(w, w.actuators, w.startActuator)
}

// DelayWatches has all watches of a kind deliver nothing for a time.
func (s *Stage) DelayWatches(kind events.Kind, d time.Duration) { s.w.stallAll(kind, d) }

// DelayUngating has the present actuator's patches of elastic gates land that much after they have timed out.
func (s *Stage) DelayUngating(d time.Duration) { s.w.actuators[0].podWritesLate = d }

// DeposeActuator starts another actuator. The first hears no more from the log, and goes on writing until stop is called.
func (s *Stage) DeposeActuator() (stop func()) {
	old := s.w.actuators[0]
	old.stalled = s.w.now.Add(time.Hour)
	s.w.startActuator()
	return old.stop
}
