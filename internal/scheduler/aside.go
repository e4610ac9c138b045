package scheduler

import (
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/explain"
)

// stackEvery keeps a bug that hits many Workloads from flooding the log.
const stackEvery = 10 * time.Second

// failures is what a scheduler remembers of decide's failures from one term to the next.
type failures struct {
	// fatal have cost a term, and are set aside by the next. They are of the log with this ID.
	fatal []*decide.Failure
	log   string
	// retried means that this process has had its own try at what others set aside.
	retried bool
	logged  time.Time
}

func (t *term) newDecider() *decide.Decider {
	f := &t.failures
	d := decide.New(t.fold.State)
	d.Watch = t.fold.Hooks.BeforeDecision // deciding applies the decisions in the fold's place
	d.Contain = t.report
	if !f.retried {
		d.TryAgain()
		f.retried = true
	}
	if id := t.log.ID().String(); id != f.log {
		f.fatal = nil
		f.log = id
	}
	for _, failure := range f.fatal {
		d.SetAside(failure)
	}
	return d
}

func (t *term) report(f *decide.Failure) {
	if time.Since(t.failures.logged) < stackEvery && !f.Fatal {
		return
	}
	t.failures.logged = time.Now()
	var subjects []string
	for i := range f.Aside {
		subjects = append(subjects, explain.Decision(t.fold.State, &f.Aside[i]).Subject)
	}
	t.Logger.Error(
		"failed to decide, and sets aside what it was about; please report this",
		"subjects",
		subjects,
		"cause",
		f.Cause,
		"stack",
		string(f.Stack),
	)
}

// decide runs a cycle. After an error the state is of no use.
func (t *term) decide(now events.Time, set *events.Clock) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *decide.Failure:
			t.failures.fatal = append(t.failures.fatal, cause)
			err = cause
		default:
			panic(cause)
		}
	}()
	t.last = t.decider.CycleAt(now, set, t.fold.At.Seq)
	return nil
}

// noteRecorded forgets the failures that the log's last cycle has dealt with.
func (t *term) noteRecorded() {
	if t.fold.State.Synced() && !t.last.More {
		t.failures.fatal = nil
	}
}
