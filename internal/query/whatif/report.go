package whatif

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/terminal"
)

// Report sets two reruns side by side. Its JSON names are a promise to users.
type Report struct {
	From      events.Time `json:"from"`
	To        events.Time `json:"to"`
	Workloads int         `json:"workloads"`
	// Differs reports whether any figure or job does, between Before and After.
	Differs       bool         `json:"differs"`
	Changes       []string     `json:"changes"`
	Assumptions   []string     `json:"assumptions"`
	Total         Comparison   `json:"total"`
	ClusterQueues []Comparison `json:"clusterQueues"`
	// Flavors count a job for each flavor that it first got.
	Flavors []Comparison `json:"flavors"`
	// Sooner and Later count the jobs whose wait the changes shorten and lengthen.
	Sooner int `json:"sooner"`
	Later  int `json:"later"`
	// Jobs are those that gain most, and then those that lose most.
	Jobs []JobChange `json:"jobs"`
}

// Comparison is the cluster, a ClusterQueue or a flavor. Work whose LocalQueue leads nowhere has a ClusterQueue with no name.
type Comparison struct {
	Name    string `json:"name"`
	Differs bool   `json:"differs"`
	// Recorded is what happened. It shows how true a rerun is.
	Recorded Figures `json:"recorded"`
	Before   Figures `json:"before"`
	After    Figures `json:"after"`
}

// JobChange is a job whose wait differs between the reruns.
type JobChange struct {
	query.Ref
	User   string  `json:"user,omitzero"`
	Before JobWait `json:"before"`
	After  JobWait `json:"after"`
}

// JobWait is a job's wait in one rerun.
type JobWait struct {
	ClusterQueue string  `json:"clusterQueue"`
	Started      bool    `json:"started"`
	WaitSeconds  float64 `json:"waitSeconds"`
}

// mostChanged jobs are listed in each direction, so that those who gain cannot hide those who pay.
const mostChanged = 5

// Empty reports whether the log had no whole state to begin from.
func (t *Tape) Empty() bool { return t.begin == 0 }

// Report compares the rerun without changes to that with them.
func (t *Tape) Report(c Changes, before, after Run) Report {
	recorded := t.figures(t.recorded)
	r := Report{
		From:          t.begin.Add(t.stepped),
		To:            t.end.Add(t.stepped),
		Workloads:     len(t.jobs),
		Changes:       slices.Concat(t.describe(c), newTroubles(c, before, after)),
		Assumptions:   slices.Concat(t.assumptions(), t.policyAssumptions(c)),
		Total:         compare("", recorded.total, before.total, after.total),
		ClusterQueues: compareAll(recorded.queues, before.queues, after.queues),
		Flavors:       compareAll(recorded.flavors, before.flavors, after.flavors),
	}
	sooner, later := t.changedJobs(before, after)
	r.Sooner, r.Later = len(sooner), len(later)
	r.Jobs = append(append([]JobChange{}, sooner[:min(r.Sooner, mostChanged)]...), later[:min(r.Later, mostChanged)]...)
	r.Differs = r.Total.Differs || len(r.Jobs) > 0 || slices.ContainsFunc(r.ClusterQueues, func(q Comparison) bool { return q.Differs })
	return r
}

// newTroubles tells of the policies and Reservations that are not in force, if they are in the files or the changes did that.
func newTroubles(c Changes, before, after Run) []string {
	named, troubles := c.byName(), maps.Clone(after.troubles)
	maps.DeleteFunc(troubles, func(ref query.Ref, trouble string) bool { return named[ref] == nil && before.troubles[ref] == trouble })
	return troubleNotes(troubles)
}

func compare(name string, recorded, before, after Figures) Comparison {
	c := Comparison{Name: name, Recorded: recorded, Before: before, After: after}
	for _, f := range []*Figures{&c.Recorded, &c.Before, &c.After} {
		f.Usage, f.UsageByFlavor = append([]Usage{}, f.Usage...), append([]Usage{}, f.UsageByFlavor...)
	}
	c.Differs = !reflect.DeepEqual(c.Before, c.After)
	return c
}

func compareAll(recorded, before, after map[string]Figures) []Comparison {
	names := slices.Concat(slices.Collect(maps.Keys(recorded)), slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(names)
	list := []Comparison{}
	for _, name := range slices.Compact(names) {
		list = append(list, compare(name, recorded[name], before[name], after[name]))
	}
	return list
}

// changedJobs returns each list with the largest change first.
func (t *Tape) changedJobs(before, after Run) (sooner, later []JobChange) {
	waitIn := func(run Run, j *job) JobWait {
		if j.index >= len(run.outcomes) {
			return JobWait{}
		}
		o := &run.outcomes[j.index]
		if o.running || o.arrived == 0 {
			return JobWait{}
		}
		return JobWait{o.queue, o.started, seconds(o.waitUntil(t.end))}
	}
	for _, j := range t.jobs {
		c := JobChange{j.ref, j.user, waitIn(before, j), waitIn(after, j)}
		switch {
		case c.by() < 0 || (c.by() == 0 && c.After.Started && !c.Before.Started):
			sooner = append(sooner, c)
		case c.by() > 0 || c.After.Started != c.Before.Started:
			later = append(later, c)
		}
	}
	slices.SortStableFunc(sooner, func(a, b JobChange) int { return cmp.Compare(a.by(), b.by()) })
	slices.SortStableFunc(later, func(a, b JobChange) int { return cmp.Compare(b.by(), a.by()) })
	return sooner, later
}

// by returns how many seconds longer the job waits.
func (c JobChange) by() float64 { return c.After.WaitSeconds - c.Before.WaitSeconds }

func (t *Tape) assumptions() []string {
	var count [stillRuns + 1]int
	for _, j := range t.jobs {
		count[j.ending]++
	}
	return []string{
		fmt.Sprintf(
			"Work that ran to its end (%d) holds quota for as long as in its last run, on any flavor, and starts afresh after a preemption",
			count[ranToEnd],
		),
		fmt.Sprintf(
			"Work that was still running when the log ended (%d) runs until then, or until its maximum execution time",
			count[stillRuns],
		),
		fmt.Sprintf(
			"Work that never ran, or never to its end (%d), runs for its maximum execution time, or else for the median of its queue, "+
				"or else of all queues (on top of a longer run that was cut short), or else until the log ends; if it was deleted, it goes when it did",
			count[neverRan],
		),
		"Everything arrives, and is edited, when it did: nobody submits earlier because a job ended sooner",
		fmt.Sprintf(
			"Evicted work takes %s to stop, the recorded median; admission checks pass, and their time counts as run time",
			terminal.Span(t.stopTime()),
		),
	}
}

// policyAssumptions are those that matter only to some changes.
func (t *Tape) policyAssumptions(c Changes) (lines []string) {
	var timedOut, anonymous int
	for _, j := range t.jobs {
		if j.timedOut {
			timedOut++
		}
		if j.user == "" {
			anonymous++
		}
	}
	if timedOut > 0 {
		lines = append(lines, fmt.Sprintf("Work that was stopped at a time limit (%d) runs no longer under a longer one", timedOut))
	}
	backfills := func(o *events.Object) bool { return o.QueuePolicy != nil && o.QueuePolicy.Backfill != nil }
	if anonymous > 0 && slices.ContainsFunc(c.Objects, backfills) {
		lines = append(
			lines,
			fmt.Sprintf("For work whose user the log does not have (%d), backfill learns run times by namespace", anonymous),
		)
	}
	caps := func(o *events.Object) bool {
		return o.QueuePolicy != nil && o.QueuePolicy.PerUser != nil && len(o.QueuePolicy.PerUser.Resources) > 0
	}
	if anonymous > 0 && slices.ContainsFunc(c.Objects, caps) {
		lines = append(lines, fmt.Sprintf("For work whose user the log does not have (%d), each namespace counts as one user", anonymous))
	}
	lines = append(lines, waitingNotes(c.Objects)...)
	return lines
}

// WriteText prints the report.
func WriteText(w io.Writer, r Report) error {
	var p terminal.Page
	p.Line(
		"Reran %d Workloads over %s, from %s to %s.",
		r.Workloads,
		terminal.Span(events.Duration(r.To-r.From)),
		terminal.Time(r.From),
		terminal.Time(r.To),
	)
	p.List("Changes", r.Changes)
	r.Total.write(&p, "Cluster")
	unchanged := r.writeEach(&p, r.ClusterQueues, queueTitle)
	if len(r.Flavors) > 1 { // or its figures are the cluster's
		unchanged = append(unchanged, r.writeEach(&p, r.Flavors, func(name string) string { return "Flavor " + name })...)
	}
	r.writeJobs(&p)
	p.Row()
	if !r.Differs {
		p.Line("No difference.")
	} else if unchanged != nil {
		p.Line("No difference in: %s.", strings.Join(unchanged, ", "))
	}
	p.Line("BEFORE and AFTER are both reruns, so only the changes set them apart. RECORDED shows how true a rerun is.")
	p.List("Assumptions", r.Assumptions)
	return p.Print(w)
}

func (c *Comparison) write(p *terminal.Page, title string) {
	writeFigures(p, []string{title, "RECORDED", "BEFORE", "AFTER"}, c.Recorded, c.Before, c.After)
}

// writeEach returns the titles of those that it leaves out, as only others differ.
func (r *Report) writeEach(p *terminal.Page, list []Comparison, title func(name string) string) (unchanged []string) {
	for _, c := range list {
		if c.Differs || !r.Differs {
			c.write(p, title(c.Name))
		} else {
			unchanged = append(unchanged, title(c.Name))
		}
	}
	return unchanged
}

func (r *Report) writeJobs(p *terminal.Page) {
	if len(r.Jobs) == 0 {
		return
	}
	p.Heading(fmt.Sprintf("Waits are shorter for %s, and longer for %d. These change most:", Count(r.Sooner, "job"), r.Later))
	p.Row("  NAMESPACE", "JOB", "CLUSTERQUEUE", "BEFORE", "AFTER")
	for _, j := range r.Jobs {
		p.Row("  "+j.Namespace, j.String(), j.After.ClusterQueue, j.Before.text(), j.After.text())
	}
}

func (w JobWait) text() string {
	if !w.Started {
		return span(w.WaitSeconds) + ", never started"
	}
	return span(w.WaitSeconds)
}
