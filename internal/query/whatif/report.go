package whatif

import (
	"fmt"
	"io"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query/terminal"
)

// Report sets two reruns side by side. Its JSON names are a promise to users.
type Report struct {
	From      events.Time `json:"from"`
	To        events.Time `json:"to"`
	Workloads int         `json:"workloads"`
	// Differs reports whether any queue's Before and After do.
	Differs       bool         `json:"differs"`
	Changes       []string     `json:"changes"`
	Assumptions   []string     `json:"assumptions"`
	ClusterQueues []Comparison `json:"clusterQueues"`
}

// Comparison is one ClusterQueue. Work whose LocalQueue leads nowhere has one with no name.
type Comparison struct {
	Name    string `json:"name"`
	Differs bool   `json:"differs"`
	// Recorded is what happened. It shows how true a rerun is.
	Recorded Figures `json:"recorded"`
	Before   Figures `json:"before"`
	After    Figures `json:"after"`
}

// Empty reports whether the log had no whole state to begin from.
func (t *Tape) Empty() bool { return t.begin == 0 }

// Report compares the rerun without changes to that with them.
func (t *Tape) Report(c Changes, before, after Run) Report {
	r := Report{
		From:          t.begin.Add(t.stepped),
		To:            t.end.Add(t.stepped),
		Workloads:     len(t.jobs),
		Changes:       t.describe(c),
		Assumptions:   t.assumptions(),
		ClusterQueues: []Comparison{},
	}
	recorded := t.recorded.figures(t.begin, t.end)
	names := slices.Concat(slices.Collect(maps.Keys(recorded)), slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		q := Comparison{Name: name, Recorded: recorded[name], Before: before[name], After: after[name]}
		empty := true
		for _, f := range []*Figures{&q.Recorded, &q.Before, &q.After} {
			f.Usage = append([]Usage{}, f.Usage...)
			empty = empty && f.Started+f.NeverStarted+len(f.Usage) == 0
		}
		q.Differs = !reflect.DeepEqual(q.Before, q.After)
		if !empty {
			r.Differs, r.ClusterQueues = r.Differs || q.Differs, append(r.ClusterQueues, q)
		}
	}
	return r
}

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
	var unchanged []string
	for _, q := range r.ClusterQueues {
		if q.Name == "" {
			q.Name = "(none)"
		}
		if q.Differs || !r.Differs {
			q.write(&p)
		} else {
			unchanged = append(unchanged, q.Name)
		}
	}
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

func (q *Comparison) write(p *terminal.Page) {
	p.Row()
	p.Row("ClusterQueue "+q.Name, "RECORDED", "BEFORE", "AFTER")
	row := func(name string, cell func(Figures) string) {
		p.Row("  "+name, cell(q.Recorded), cell(q.Before), cell(q.After))
	}
	span := func(seconds float64) string { return terminal.Span(events.Duration(math.Round(seconds * 1000))) }
	row("Started", func(f Figures) string { return strconv.Itoa(f.Started) })
	row("Never started", func(f Figures) string { return strconv.Itoa(f.NeverStarted) })
	row("Wait, median", func(f Figures) string { return span(f.MedianWaitSeconds) })
	row("Wait, p95", func(f Figures) string { return span(f.P95WaitSeconds) })
	var resources []string
	for _, u := range slices.Concat(q.Recorded.Usage, q.Before.Usage, q.After.Usage) {
		resources = append(resources, u.Resource)
	}
	slices.Sort(resources)
	for _, name := range slices.Compact(resources) {
		row("Use of "+name, func(f Figures) string { return f.use(name) })
	}
	row("Preempted", func(f Figures) string { return strconv.Itoa(f.Preemptions) })
	row("Run time lost", func(f Figures) string { return span(f.LostSeconds) })
}

func (f Figures) use(resource string) string {
	i := slices.IndexFunc(f.Usage, func(u Usage) bool { return u.Resource == resource })
	if i < 0 {
		return "-"
	}
	u, scale, unit := f.Usage[i], 1.0, ""
	if quota.InBytes(resource) {
		scale, unit = 1<<30, "Gi"
	}
	number := func(x float64) string {
		return strings.TrimSuffix(strconv.FormatFloat(x/scale, 'f', 1, 64), ".0") + unit
	}
	if u.Nominal == 0 {
		return number(u.Used) + " of 0"
	}
	return fmt.Sprintf("%.0f%% (%s of %s)", 100*u.Utilization, number(u.Used), number(u.Nominal))
}
