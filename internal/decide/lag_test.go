package decide_test

import (
	"testing"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

const second, minute = events.Time(1000), events.Time(60_000)

func (f *fixture) pass(d events.Time) {
	f.Observe(&events.Fact{Vouch: &events.Vouch{Time: f.Now + d}})
	f.decider.Cycle(f.Now+d, 0)
}

// dispatchTo has the queue q send its work to one worker.
func (f *fixture) dispatchTo(worker string) {
	f.put(events.Object{Kind: events.KindMultiKueueCluster, Name: worker})
	f.Observe(&events.Fact{Cluster: f.Worker(worker).UID, Link: &events.Link{}})
	f.put(events.Object{Kind: events.KindMultiKueueConfig, Name: "fleet", Fleet: &events.Fleet{Workers: []string{worker}}})
	f.put(events.Object{Kind: events.KindAdmissionCheck, Name: "dispatch", Check: &events.Check{
		Controller: events.MultiKueueController, Active: true, ConfigKind: events.KindMultiKueueConfig, Config: "fleet",
	}})
	queue := *f.ClusterQueues["q"].Spec
	queue.Checks = []events.CheckRule{{Name: "dispatch"}}
	f.put(events.Object{Kind: events.KindClusterQueue, Name: "q", ClusterQueue: &queue})
}

func (f *fixture) objectShows(w *ledger.Workload, object events.Workload) {
	f.put(events.Object{Kind: events.KindWorkload, Namespace: w.Namespace, Name: w.Name, Owner: &events.Owner{Kind: jobKind, UID: w.JobUID}, Workload: &object})
}

// copyShows reports an admitted copy on the worker.
func (f *fixture) copyShows(w *ledger.Workload, c events.Copy) {
	c.Stamp, c.Reserved, c.Admitted = f.Attempt(w), true, w.ReservedAt
	f.Observe(&events.Fact{Cluster: f.Worker("worker").UID, Object: &events.Object{
		Kind: events.KindWorkload, UID: "copy/" + w.JobUID, Namespace: w.Namespace, Name: w.Name, Copy: &c,
	}})
}

// awaitedWrite is a write of Docket's own that has a deadline.
type awaitedWrite struct {
	name          string
	remote        bool
	callFor, land func(*fixture, *ledger.Workload)
	givenUp       func(*ledger.Workload) bool
}

func wasEvicted(w *ledger.Workload) bool { return len(w.Evictions) > 0 }

func writeObject(f *fixture, w *ledger.Workload) { f.createObject(w.JobUID, 0) }

var awaitedWrites = []awaitedWrite{{
	name:    "a Workload's object",
	callFor: func(*fixture, *ledger.Workload) {},
	land:    writeObject,
	givenUp: wasEvicted,
}, {
	name: "its rewrite",
	callFor: func(f *fixture, w *ledger.Workload) {
		stale := *w.Spec
		stale.Queue = "other"
		f.objectShows(w, events.Workload{Spec: &stale})
		f.editJob(w, func(job *events.Job) { job.Suspended, job.Stamp = false, f.Stamp(w) })
	},
	land:    writeObject,
	givenUp: func(w *ledger.Workload) bool { return w.Discarded != "" },
}, {
	name: "the job on a worker", remote: true,
	callFor: func(f *fixture, w *ledger.Workload) { f.copyShows(w, events.Copy{}) },
	land:    func(f *fixture, w *ledger.Workload) { f.copyShows(w, events.Copy{Taken: true}) },
	givenUp: wasEvicted,
}, {
	name: "the mirror of a result", remote: true,
	callFor: func(f *fixture, w *ledger.Workload) {
		f.copyShows(w, events.Copy{Taken: true})
		f.run()
		f.copyShows(w, events.Copy{Taken: true, Finished: events.Succeeded})
	},
	land: func(f *fixture, w *ledger.Workload) {
		f.editJob(w, func(job *events.Job) { job.Outcome = events.Succeeded })
	},
	givenUp: func(w *ledger.Workload) bool { return w.Finished.True },
}}

// patience returns how long a write that never lands is waited for, to the half
// minute, while that of one other Workload lands every half minute.
func (write awaitedWrite) patience(t *testing.T, others int) events.Time {
	f := newFixture(t, false)
	if f.queue("q", "", 100); write.remote {
		f.dispatchTo("worker")
	}
	var all []*ledger.Workload
	for range 1 + others {
		job := f.submit("q", 1, 1, 0)
		f.run()
		w := f.Objects[job].Entry
		if all = append(all, w); write.remote {
			f.editJob(w, func(job *events.Job) { job.Portable, job.Delegated = true, true })
			f.objectShows(w, events.Workload{Spec: w.Spec, Status: events.Status{Reservation: w.Reservation, Checks: []events.Verdict{{Check: "dispatch"}}}})
		}
	}
	for _, w := range all {
		write.callFor(f, w)
	}
	f.run()
	began := f.Now
	for late := all[1:]; !write.givenUp(all[0]) && f.Now < began+20*minute; {
		if f.pass(30 * second); len(late) > 0 && !write.givenUp(all[0]) {
			write.land(f, late[0])
			late = late[1:]
			f.pass(0)
		}
	}
	return f.Now - began
}

func TestTheDeadlineForDocketsOwnWriteWaitsForAFlood(t *testing.T) {
	for _, write := range awaitedWrites {
		t.Run(write.name, func(t *testing.T) {
			// It is a minute, or a minute after the last late one, but not for ever.
			for others, want := range map[int]events.Time{0: minute, 6: 4 * minute, 40: 15 * minute} {
				if got := write.patience(t, others); got != want {
					t.Errorf("beside %d late ones, it was given up after %d ms, want %d", others, got, want)
				}
			}
		})
	}
}
