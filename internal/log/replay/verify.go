package replay

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/log/fold"
	"github.com/docket-queue/docket/store"
)

// Options configures Verify.
type Options struct {
	// Cold forgets all that was cached before each cycle. It is much slower,
	// and shows that the caches only skip work.
	Cold bool
}

// Count is a number of cycles, and of the decisions in them.
type Count struct{ Cycles, Decisions int }

func (c *Count) add(cycle *events.Cycle) {
	c.Cycles++
	c.Decisions += len(cycle.Decisions)
}

func (c Count) String() string {
	return plural(c.Cycles, "cycle") + " with " + plural(c.Decisions, "decision")
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Report says how much of a log Verify has checked.
type Report struct {
	Checked Count
	Skipped Count // of other policy versions
	Aside   Count // they set something aside, or took it back
}

func (r Report) String() string {
	if r.Aside.Cycles == 0 {
		return r.checked()
	}
	rest := Report{Checked: r.Checked, Skipped: r.Skipped}
	return fmt.Sprintf(
		"%s Did not decide %s again, in which the scheduler set aside what it had failed on, or took it back.",
		rest.checked(),
		r.Aside,
	)
}

func (r Report) checked() string {
	switch {
	case r == Report{}:
		return "Checked nothing: the log has no cycles yet."
	case r.Checked.Cycles == 0:
		return fmt.Sprintf(
			"Checked nothing: skipped %s, as none has this release's policy version %d. Verify with the release that wrote them.",
			r.Skipped,
			decide.Policy,
		)
	case r.Skipped.Cycles == 0:
		return fmt.Sprintf("Verified %s: deciding again gave the same. Skipped none.", r.Checked)
	}
	return fmt.Sprintf("Verified %s: deciding again gave the same. Skipped %s of a policy version other than %d.",
		r.Checked, r.Skipped, decide.Policy)
}

// Verify decides each cycle of this release's policy again, and compares. The
// error for the first that differs is a *Difference; to word that, Verify
// iterates over the records a second time.
func Verify(records iter.Seq2[store.Record, error], opts Options) (Report, error) {
	v := verifier{Options: opts, fold: fold.New()}
	var failed error
	for record, err := range records {
		failed = err
		if failed == nil {
			failed = v.take(record)
		}
		if failed != nil {
			break
		}
	}
	if d, ok := errors.AsType[*Difference](failed); ok {
		d.Before = v.report
		_ = d.word(records) // without words, it still shows both sides as JSON
	}
	return v.report, failed
}

type verifier struct {
	Options
	fold    *fold.Fold
	decider *decide.Decider
	report  Report
}

func (v *verifier) take(record store.Record) (err error) {
	defer fold.Contain(record.Seq, &err)
	recorded, err := v.fold.Read(record)
	if recorded == nil {
		return err
	}
	if recorded.Policy != decide.Policy {
		v.decider = nil // as when one release takes over from another
		v.report.Skipped.add(recorded)
		return v.fold.Apply(recorded)
	}
	if !decide.Repeatable(recorded) {
		v.decider = nil
		v.report.Aside.add(recorded)
		return v.fold.Apply(recorded)
	}
	if v.decider == nil || v.Cold {
		v.decider = decide.New(v.fold.State)
	}
	v.decider.Watch = func(d *events.Decision) { takeSpareName(v.fold.State, d, recorded) }
	decided := v.decider.CycleAt(recorded.Now, recorded.Clock, recorded.Through).Cycle
	// A log's first cycle may have been decided before its first facts told the level.
	decided.Format = max(decided.Format, recorded.Format)
	decided.Digest = recorded.Digest
	v.fold.State.End(&decided)
	if !bytes.Equal(events.EncodeCycle(recorded), events.EncodeCycle(&decided)) {
		return differ(record.Position, recorded, &decided)
	}
	if err := v.fold.CheckDigest(recorded); err != nil {
		return fmt.Errorf("%w; please report that as a bug", err)
	}
	v.report.Checked.add(recorded)
	return nil
}

// Difference is the first decision that comes out otherwise than recorded.
type Difference struct {
	At                store.Position
	Cycle             uint64
	Index             int // within the cycle, from 1
	Recorded, Decided Side
	Before            Report // the cycles before this one
}

// Side is one side of a Difference.
type Side struct {
	Decision *events.Decision // nil if the cycle ends before it
	Words    string
}

func differ(at store.Position, recorded, decided *events.Cycle) error {
	for i := range max(len(recorded.Decisions), len(decided.Decisions)) {
		if a, b := nth(recorded, i), nth(decided, i); a == nil || b == nil || !bytes.Equal(encode(a), encode(b)) {
			return &Difference{At: at, Cycle: recorded.Number, Index: i + 1, Recorded: Side{Decision: a}, Decided: Side{Decision: b}}
		}
	}
	return &fold.RecordError{Seq: at.Seq, Err: fmt.Errorf("cycle %d has the time %s, but the log had reached %s; the log is damaged",
		recorded.Number, recorded.Now.Std().Format(timeLayout), decided.Now.Std().Format(timeLayout))}
}

func nth(c *events.Cycle, i int) *events.Decision {
	if i < len(c.Decisions) {
		return &c.Decisions[i]
	}
	return nil
}

func encode(d *events.Decision) []byte {
	return events.EncodeCycle(&events.Cycle{Decisions: []events.Decision{*d}})
}

// word folds the log up to the difference, since deciding has taken the first
// fold past it. Until there both sides agree, so one state serves for both.
func (d *Difference) word(records iter.Seq2[store.Record, error]) (err error) {
	defer fold.Contain(d.At.Seq, &err)
	f := fold.New()
	for record, err := range records {
		if err != nil {
			return err
		}
		if record.Position != d.At {
			if err := f.Take(record); err != nil {
				return err
			}
			continue
		}
		cycle, err := f.Read(record)
		if err != nil {
			return err
		}
		cycle.Decisions = cycle.Decisions[:d.Index-1]
		if err := f.Apply(cycle); err != nil {
			return err
		}
		for _, side := range []*Side{&d.Decided, &d.Recorded} {
			if side.Decision != nil {
				told := explain.Decision(f.State, side.Decision)
				side.Words = strings.TrimSuffix(told.Action+" "+told.Subject+": "+told.Detail, ": ")
			}
		}
		break
	}
	return nil
}

func (d *Difference) Error() string {
	return fmt.Sprintf("decision %d of cycle %d, in log record %d, differs when decided again\n  recorded: %s\n  decided:  %s\n"+
		"Before it, verified %s, and skipped %d of another policy version.\n"+
		"Either the log was altered, or this build decides otherwise than the one that wrote it under policy version %d.",
		d.Index, d.Cycle, d.At.Seq, d.Recorded, d.Decided, d.Before.Checked, d.Before.Skipped.Cycles, decide.Policy)
}

func (s Side) String() string {
	switch {
	case s.Decision == nil:
		return "nothing; the cycle ends here"
	case s.Words == "":
		return printableJSON(*s.Decision)
	}
	return s.Words + "\n            " + printableJSON(*s.Decision)
}
