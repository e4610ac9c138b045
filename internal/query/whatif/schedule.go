package whatif

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query/terminal"
)

// Schedule is what becomes of a trace. Its JSON names are a promise to users.
//
// Times are in the trace's seconds. Waits are those of the jobs that started.
type Schedule struct {
	Format Format `json:"format"`
	// The run lasts from the first arrival until the last job has arrived and stopped.
	From  float64      `json:"from"`
	To    float64      `json:"to"`
	Total TraceFigures `json:"total"`
	// SizeBy is the resource that Sizes go by.
	SizeBy        string         `json:"sizeBy"`
	Sizes         []Size         `json:"sizes"`
	ClusterQueues []NamedFigures `json:"clusterQueues"`
	Flavors       []NamedFigures `json:"flavors"`
	Notes         []string       `json:"notes,omitempty"`
	Jobs          []TraceResult  `json:"jobs"` // in order of arrival
}

// TraceFigures are those of the whole cluster.
type TraceFigures struct {
	Figures
	TraceWaits
	// LongestWaitOf is the job that waited longest, if any started.
	LongestWaitOf string `json:"longestWaitOf,omitzero"`
	// Stopped counts the jobs that reached their limit and would have run on.
	Stopped int `json:"stopped"`
}

// TraceWaits is what a trace tells about some jobs beside their Waits.
type TraceWaits struct {
	// MeanSlowdown is the mean of (wait + duration) / duration, where a duration counts as a minute at least.
	MeanSlowdown float64 `json:"meanSlowdown"`
	// Recorded has the waits of the same jobs where the trace comes from, if it tells them.
	Recorded *Waits `json:"recorded,omitempty"`
}

// Size is the jobs that ask for more than Above and at most UpTo, in cores, bytes or units. Both are 0 for those that ask for none.
type Size struct {
	Above float64 `json:"above"`
	UpTo  float64 `json:"upTo"`
	Waits
	TraceWaits
}

// NamedFigures are those of a ClusterQueue or a flavor.
type NamedFigures struct {
	Name string `json:"name"`
	Figures
}

// TraceResult is what becomes of one job.
type TraceResult struct {
	Name         string     `json:"name"`
	Submit       float64    `json:"submit"`
	ClusterQueue string     `json:"clusterQueue,omitzero"`
	Outcome      Outcome    `json:"outcome"`
	Reason       string     `json:"reason,omitzero"` // for NeverStarted and Unfinished
	Runs         []TraceRun `json:"runs"`            // all but the last were preempted
}

// TraceRun is the time from one admission until the job ended or was stopped.
type TraceRun struct {
	Start   float64  `json:"start"`
	End     float64  `json:"end"`
	Flavors []string `json:"flavors,omitempty"`
}

// Outcome is how a job of a trace ends.
type Outcome string

// The outcomes.
const (
	Finished     Outcome = "Finished"
	Stopped      Outcome = "Stopped" // at its limit
	NeverStarted Outcome = "NeverStarted"
	Unfinished   Outcome = "Unfinished" // it was preempted, and never got to its end
)

// IsGPU reports whether a resource is some vendor's GPU.
func IsGPU(resource string) bool { return strings.HasSuffix(resource, "/gpu") }

// sizeBy returns the resource that tells most about a job's size.
func (t *Trace) sizeBy() string {
	rank := func(name string) int {
		return slices.Index([]bool{IsGPU(name), strings.Contains(name, "/"), name == "cpu", name != "pods", true}, true)
	}
	best := "pods"
	for _, j := range t.Jobs {
		for _, q := range j.Workload.Spec.PodSets[0].Pod.Containers[0].Requests {
			if q.Resource != best && cmp.Or(cmp.Compare(rank(q.Resource), rank(best)), cmp.Compare(q.Resource, best)) < 0 {
				best = q.Resource
			}
		}
	}
	return best
}

// sizeOf returns the least power of two that covers what a job asks for, or 0.
func sizeOf(spec *events.Spec, resource string) float64 {
	var size float64
	for _, podSet := range spec.PodSets {
		if resource == "pods" {
			size += float64(podSet.Count)
		}
		for _, q := range podSet.Pod.Containers[0].Requests {
			if q.Resource == resource {
				size += float64(float64(podSet.Count) * float64(q.Value))
			}
		}
	}
	if size == 0 {
		return 0
	}
	return max(math.Exp2(math.Ceil(math.Log2(quota.Units(resource, size)))), smallestSize(resource))
}

func smallestSize(resource string) float64 {
	if quota.InBytes(resource) {
		return 1 << 30
	}
	return 1
}

// traceTally gathers the waits of some of a trace's jobs.
type traceTally struct {
	waitList
	recorded waitList
	slowdown float64
}

func (t *traceTally) addJob(j *TraceJob, o *outcome) {
	t.add(o.started, o.wait())
	if o.started {
		t.slowdown += max(1, float64(o.wait()+j.Duration)/float64(max(j.Duration, events.Minute)))
	}
	if o.started && j.Waited != Unknown {
		t.recorded.add(true, j.Waited)
	}
}

func (t *traceTally) traceWaits() TraceWaits {
	w := TraceWaits{MeanSlowdown: round(t.slowdown / float64(max(t.Started, 1)))}
	if t.recorded.Started > 0 {
		w.Recorded = new(t.recorded.waits())
	}
	return w
}

func (p *player) schedule(begin events.Time) Schedule {
	run := p.meter.run(begin, p.last, (*outcome).wait)
	s := Schedule{
		Format: p.trace.Format, From: seconds(begin.Sub(p.zero)), To: seconds(p.last.Sub(p.zero)), Total: TraceFigures{Figures: run.total},
		SizeBy: p.trace.sizeBy(), ClusterQueues: named(run.queues), Flavors: named(run.flavors), Jobs: p.results,
	}
	var all traceTally
	sizes, longest := map[float64]*traceTally{}, Unknown
	for i := range p.trace.Jobs {
		j, o := &p.trace.Jobs[i], &run.outcomes[i]
		size := sizeOf(j.Workload.Spec, s.SizeBy)
		if sizes[size] == nil {
			sizes[size] = &traceTally{}
		}
		sizes[size].addJob(j, o)
		all.addJob(j, o)
		if o.wait() > longest {
			longest, s.Total.LongestWaitOf = o.wait(), j.Name
		}
		if p.results[i].Outcome == Stopped {
			s.Total.Stopped++
		}
	}
	s.Total.TraceWaits = all.traceWaits()
	for _, upTo := range slices.Sorted(maps.Keys(sizes)) {
		size := Size{UpTo: upTo, Waits: sizes[upTo].waits(), TraceWaits: sizes[upTo].traceWaits()}
		if upTo > smallestSize(s.SizeBy) {
			size.Above = upTo / 2
		}
		s.Sizes = append(s.Sizes, size)
	}
	return s
}

func named(figures map[string]Figures) []NamedFigures {
	list := []NamedFigures{}
	for _, name := range slices.Sorted(maps.Keys(figures)) {
		list = append(list, NamedFigures{name, figures[name]})
	}
	return list
}

// WriteSchedule prints a schedule's figures.
func WriteSchedule(w io.Writer, s Schedule) error {
	var p terminal.Page
	total := s.Total
	p.Line("Ran %d of %s over %s.", total.Started, Count(len(s.Jobs), "job"), span(s.To-s.From))
	p.List("Notes", s.Notes)
	s.writeRest(&p)
	if total.Started == 0 {
		return p.Print(w)
	}
	s.writeSizes(&p)
	p.Row()
	p.Row("Longest wait:", fmt.Sprintf("%s, of job %.100s", span(total.LongestWaitSeconds), total.LongestWaitOf))
	lost := []string{Count(total.Preemptions, "preemption")}
	for _, u := range total.Usage {
		p.Row("Utilization:", total.use(u.Resource)+" "+u.Resource)
		if u.LostHours > 0 {
			lost = append(lost, fmt.Sprintf("%s %s hours", amount(u.Resource, u.LostHours), u.Resource))
		}
	}
	p.Row("Work lost:", strings.Join(lost, ", "))
	p.Row("Stopped at their limit:", Count(total.Stopped, "job"))
	s.writeParts(&p, "CLUSTERQUEUE", s.ClusterQueues)
	s.writeParts(&p, "FLAVOR", s.Flavors)
	return p.Print(w)
}

func waitCells(w Waits) []string {
	if w.Started == 0 {
		return []string{"0", "-", "-", "-", "-"}
	}
	return []string{
		strconv.Itoa(w.Started), span(w.MeanWaitSeconds), span(w.MedianWaitSeconds), span(w.P95WaitSeconds), span(w.LongestWaitSeconds),
	}
}

var waitTitles = []string{"STARTED", "MEAN WAIT", "MEDIAN", "P95", "LONGEST"}

func (s *Schedule) writeSizes(p *terminal.Page) {
	p.Heading("Waits by size, in " + s.SizeBy)
	titles := slices.Concat([]string{"  SIZE"}, waitTitles, []string{"SLOWDOWN"})
	if s.Total.Recorded != nil {
		titles = append(titles, "RECORDED MEAN", "RECORDED LONGEST")
	}
	p.Row(titles...)
	row := func(name string, w Waits, t TraceWaits) {
		cells := slices.Concat([]string{"  " + name}, waitCells(w), []string{strconv.FormatFloat(t.MeanSlowdown, 'f', 1, 64)})
		if t.Recorded != nil {
			cells = append(cells, span(t.Recorded.MeanWaitSeconds), span(t.Recorded.LongestWaitSeconds))
		}
		p.Row(cells...)
	}
	for _, size := range s.Sizes {
		name := amount(s.SizeBy, size.UpTo)
		if quota.InBytes(s.SizeBy) {
			name = "up to " + name
		} else if size.UpTo-size.Above > 1 {
			name = amount(s.SizeBy, size.Above+1) + "-" + name
		}
		if size.Started > 0 {
			row(name, size.Waits, size.TraceWaits)
		}
	}
	row("all", s.Total.Waits, s.Total.TraceWaits)
}

// writeParts prints nothing for a single part, which is the whole.
func (s *Schedule) writeParts(p *terminal.Page, title string, parts []NamedFigures) {
	parts = slices.DeleteFunc(slices.Clone(parts), func(f NamedFigures) bool { return len(f.Usage)+f.Started == 0 })
	if len(parts) < 2 {
		return
	}
	p.Row()
	p.Row(slices.Concat([]string{title}, waitTitles, []string{"PREEMPTED", "UTILIZATION"})...)
	for _, f := range parts {
		var uses []string
		for _, u := range f.Usage {
			uses = append(uses, f.use(u.Resource)+" "+u.Resource)
		}
		p.Row(slices.Concat([]string{f.Name}, waitCells(f.Waits), []string{strconv.Itoa(f.Preemptions), strings.Join(uses, ", ")})...)
	}
}

// writeRest prints the commonest reasons why jobs did not get to their end.
func (s *Schedule) writeRest(p *terminal.Page) {
	const shown = 10
	type cause struct {
		outcome Outcome
		reason  string
	}
	var causes []cause
	jobs := map[cause][]string{}
	for _, j := range s.Jobs {
		if c := (cause{j.Outcome, j.Reason}); c.outcome == NeverStarted || c.outcome == Unfinished {
			if jobs[c] == nil {
				causes = append(causes, c)
			}
			jobs[c] = append(jobs[c], j.Name)
		}
	}
	if causes == nil {
		return
	}
	slices.SortStableFunc(causes, func(a, b cause) int { return cmp.Compare(len(jobs[b]), len(jobs[a])) })
	p.Heading("Jobs that never get to their end")
	p.Row("  JOBS", "FIRST", "OUTCOME", "WHY")
	for _, c := range causes[:min(len(causes), shown)] {
		p.Row("  "+strconv.Itoa(len(jobs[c])), fmt.Sprintf("%.40s", jobs[c][0]), string(c.outcome), c.reason)
	}
	if len(causes) > shown {
		p.Line("  There are %d more reasons, which -o json shows.", len(causes)-shown)
	}
}
