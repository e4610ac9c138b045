package decide

import (
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/ledger/quota"
)

// Failure is a step that panicked, or whose decision no record could hold.
type Failure struct {
	// Aside has the decisions that keep it from happening again.
	Aside []events.Decision
	Cause string
	Stack []byte
	// Fatal means that the state is of no use. The Decider then panics with the
	// Failure, and the next one, on a new state, must be given it with SetAside.
	Fatal bool
}

func (f *Failure) Error() string { return "the scheduler failed to decide: " + f.Cause }

var errTooLarge = errors.New("the decision is too large for a record of the log")

// SetAside has the next cycle begin by setting aside what has failed on another state.
func (d *Decider) SetAside(f *Failure) { d.asides = append(d.asides, f.Aside...) }

// TryAgain has the next cycles begin by taking back all that is set aside, other
// than by a later SetAside.
func (d *Decider) TryAgain() {
	for _, w := range d.state.AsideWorkloads() {
		d.asides = append(d.asides, events.Decision{Workload: w.ID, Aside: &events.Aside{}})
	}
	for _, o := range d.state.AsideObjects() {
		d.asides = append(d.asides, events.Decision{Aside: &events.Aside{Object: o.UID}})
	}
}

// Repeatable reports whether a cycle follows from its state and time alone. One that
// sets something aside, or takes it back, also depends on how a build has failed.
func Repeatable(c *events.Cycle) bool {
	for i := range c.Decisions {
		if c.Decisions[i].Aside != nil {
			return false
		}
	}
	return true
}

// subject is what a step is about. The most specific part that is set gets the blame.
type subject struct {
	workload *ledger.Workload
	object   *ledger.Object
	roots    []*quota.Node
}

// Consider says that what follows is about one Workload, or about none.
func (c *cycle) Consider(w *ledger.Workload) { c.subject.workload = w }

// takeAside makes the next decision of SetAside and TryAgain, if its subject still exists.
func (d *Decider) takeAside(c *cycle) {
	next := d.asides[0]
	d.asides = d.asides[1:]
	if d.state.Workloads[next.Workload] != nil || d.state.Objects[next.Aside.Object] != nil {
		c.Decide(next)
	}
}

// steps takes steps while there are any and the cycle has room. It reports whether one has failed.
func (d *Decider) steps(c *cycle, trees *turns) (failed bool) {
	if d.Contain != nil {
		defer func() {
			if cause := recover(); cause != nil {
				failed = true
				d.contain(c, cause)
			}
		}()
	}
	for !c.Full() && d.step(c, trees) {
		c.subject = subject{}
		c.midDecision = false
	}
	return false
}

func (d *Decider) contain(c *cycle, cause any) {
	f := &Failure{Cause: fmt.Sprint(cause), Stack: debug.Stack(), Fatal: c.midDecision}
	why := events.AsideInternalError
	if err, ok := cause.(error); ok && errors.Is(err, errTooLarge) {
		why = events.AsideTooLarge
	}
	f.Aside = c.subject.blame(why)
	d.Contain(f)
	if f.Fatal || len(f.Aside) == 0 {
		panic(f)
	}
	// The rest of its trees is looked at again, unless nothing of them is left to set aside.
	roots, specVersion := c.subject.roots, d.state.SpecVersion
	for _, decision := range f.Aside {
		c.Decide(decision)
	}
	if f.Aside[0].Workload != 0 || d.state.SpecVersion != specVersion {
		for _, root := range roots {
			d.lists.TreeChanged(root)
		}
	}
	c.subject = subject{}
}

func (s subject) blame(cause events.AsideCause) (decisions []events.Decision) {
	add := func(o *ledger.Object) {
		decisions = append(decisions, events.Decision{Aside: &events.Aside{Object: o.UID, Cause: cause}})
	}
	switch {
	case s.workload != nil && s.workload.Aside() == "":
		return []events.Decision{{Workload: s.workload.ID, Aside: &events.Aside{Cause: cause}}}
	case s.object != nil:
		add(s.object)
	}
	for _, root := range s.roots {
		for cq := range ledger.QueuesIn(root) {
			if cq.Object != nil && len(cq.Buckets)+len(cq.Claimants) > 0 {
				add(cq.Object)
			}
		}
	}
	return decisions
}

const (
	// maxRecord is a little less than the log takes, so that a cycle can still say what it has set aside.
	maxRecord = 960 << 10
	// The API allows a condition no longer reason, and a label no longer key.
	maxReason, maxKey = 1024, 317
)

// clip cuts the texts that a decision copies from an object which nothing may have validated.
func clip(d *events.Decision) {
	if f := d.Finish; f != nil {
		f.Reason = f.Reason[:min(len(f.Reason), maxReason)]
		f.Name = f.Name[:min(len(f.Name), maxKey)]
	}
}

// fits reports whether the record has room for the last of its decisions. The
// encoder is asked only once the estimate, which can be far too high, says no.
func (c *cycle) fits(estimate int) bool {
	if c.bytes+estimate <= maxRecord {
		return true
	}
	more := len(events.EncodeCycle(&events.Cycle{Decisions: c.decisions[c.measured:]}))
	if c.encoded+more > maxRecord && c.decisions[len(c.decisions)-1].Aside == nil {
		return false
	}
	c.measured = len(c.decisions)
	c.encoded += more
	return true
}
