package traces

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query/whatif"
)

const neverRan = "Left out, as they never ran"

// sacctFields is a --format that gives all that is used.
const sacctFields = "JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed,Timelimit,ReqTRES,AllocTRES"

type sacctColumns struct {
	id, user, account, partition, qos, state column
	submit, eligible, start, end             column
	elapsed, limit                           column
	allocated, requested, cpus, nodes        column
}

// sacctRun is what tells apart the runs of a job that was requeued, or jobs whose number came round again.
type sacctRun struct{ id, submit, start string }

// sacctFile is what has been read of a file.
type sacctFile struct {
	*sacctColumns
	jobs map[sacctRun]int // with its index in the trace
	runs map[string]int   // by JobID
	tres map[string]bool
}

func (r *reader) readSacct(t *table) {
	r.trace.Format, r.marks.point.proven = whatif.FormatSacct, true
	c := &sacctColumns{
		id: t.column("jobid", "jobidraw"), user: t.column("user", "uid"), account: t.column("account"), partition: t.column("partition"),
		qos: t.column("qos"), state: t.column("state"),
		submit: t.column("submit"), eligible: t.column("eligible"), start: t.column("start"), end: t.column("end"),
		elapsed: t.column("elapsedraw", "elapsed"), limit: t.column("timelimit", "timelimitraw"),
		allocated: t.column("alloctres"), requested: t.column("reqtres"),
		cpus: t.column("alloccpus", "ncpus", "reqcpus"), nodes: t.column("allocnodes", "nnodes", "reqnodes"),
	}
	need := func(what string, has bool) {
		if !has {
			r.fail("there is no column %s; run sacct with --parsable2 --format=%s", what, sacctFields)
		}
	}
	need("Submit", c.submit.exists())
	need("Elapsed, nor Start and End", c.elapsed.exists() || (c.start.exists() && c.end.exists()))
	need("AllocTRES, ReqTRES or AllocCPUS", c.allocated.exists() || c.requested.exists() || c.cpus.exists())
	if !c.limit.exists() {
		r.note("There is no column Timelimit, so no job has a limit")
	}
	if !r.checkHeader(t) {
		return
	}
	file := &sacctFile{sacctColumns: c, jobs: map[sacctRun]int{}, runs: map[string]int{}, tres: map[string]bool{}}
	for row := range r.rows(t) {
		switch id := c.id.of(row); {
		case id.text == "":
			r.bad(id, "give each job its number")
		case strings.Contains(id.text, "."):
			r.note("Job steps are part of their jobs, and are not run by themselves")
		default:
			r.sacctRow(file, row)
		}
	}
	r.checkMapped(func(from string) bool { return file.tres[from] })
}

// unset reports whether sacct has no time for something that has not happened.
func unset(c cell) bool {
	return c.text == "" || strings.EqualFold(c.text, "Unknown") || strings.EqualFold(c.text, "None")
}

func (r *reader) sacctRow(f *sacctFile, row []string) {
	j := &job{name: f.id.of(row).text, user: f.user.of(row).text, waited: whatif.Unknown}
	if why := r.sacctTimes(f.sacctColumns, row, j); why != "" {
		r.noteJob(why)
		return
	}
	run := sacctRun{j.name, f.submit.of(row).text, f.start.of(row).text}
	if at, seen := f.jobs[run]; seen { // the earlier of two exports may have found it still running
		r.trace.Jobs[at].Duration = max(r.trace.Jobs[at].Duration, j.duration)
		r.noteJob("Run once, though the trace has them again")
		return
	}
	if !r.route(j, f.account.of(row).text, strings.Split(f.partition.of(row).text, ",")...) {
		return
	}
	f.runs[run.id]++
	if nth := f.runs[run.id]; nth > 1 {
		j.name += "#" + itoa(nth)
		r.noteJob("Run as jobs of their own, though an earlier row has their JobID")
	}
	at := len(r.trace.Jobs)
	r.sacctJob(f.sacctColumns, row, j, f.tres)
	if len(r.trace.Jobs) > at {
		f.jobs[run] = at
	}
}

// sacctJob adds a routed job to the trace, and its TRES to names.
func (r *reader) sacctJob(c *sacctColumns, row []string, j *job, names map[string]bool) {
	if strings.Contains(j.name, "+") {
		r.noteJob("The components of heterogeneous jobs start independently")
	}
	j.limit = r.timelimit(c.limit.of(row))
	if qos := c.qos.of(row).text; qos != "" {
		priority, found := r.queues.classes[objectName(qos)]
		j.priority = priority
		if !found {
			r.noteJob(fmt.Sprintf("QOS %.60s has priority 0, as there is no WorkloadPriorityClass of its name", qos))
		}
	}
	requested, held := r.tres(c.requested.of(row)), r.tres(c.allocated.of(row))
	if !c.requested.exists() {
		requested = held
	} else if len(held) == 0 {
		held = requested
	}
	for name, column := range map[string]column{cpu: c.cpus, "node": c.nodes} {
		if count := column.of(row); count.text != "" && held[name] == 0 {
			held[name] = r.slurmAmount(count, count.text, 1)
		}
	}
	for name := range held {
		names[name] = true
	}
	j.pods = int32(min(max(held["node"], 1), math.MaxInt32))
	r.requestTRES(j, held)
	r.requestType(j, requested)
	r.addRouted(j)
}

// sacctTimes returns why the job is left out, or "".
func (r *reader) sacctTimes(c *sacctColumns, row []string, j *job) string {
	start, end, elapsed, state := c.start.of(row), c.end.of(row), c.elapsed.of(row), strings.ToUpper(c.state.of(row).text)
	if (c.start.exists() && unset(start)) || strings.HasPrefix(state, "PENDING") || strings.Contains(j.name, "[") {
		return neverRan
	}
	j.submit = r.moment(c.submit.of(row))
	if eligible := c.eligible.of(row); !unset(eligible) { // it was held, or waited for another job
		j.submit = max(j.submit, r.moment(eligible))
	}
	if c.start.exists() {
		j.waited = max(r.moment(start)-j.submit, 0)
	}
	running := (c.end.exists() && unset(end)) || strings.HasPrefix(state, "RUNNING")
	switch {
	case keyOf(elapsed.title) == "elapsedraw" && c.elapsed.exists():
		j.duration = r.span(elapsed)
	case c.elapsed.exists():
		j.duration = r.slurmSpan(elapsed)
	case unset(end):
		return "Left out, as they are still running and there is no column Elapsed"
	default:
		j.duration = r.moment(end) - r.moment(start)
		if j.duration < 0 {
			r.bad(end, "that is before the start; run sacct with TZ=UTC, or add the field Elapsed")
		}
	}
	// For a job that was cancelled while it waited, older releases give the time of that as its start.
	if j.duration == 0 && (strings.HasPrefix(state, "CANCELLED") || (c.allocated.exists() && c.allocated.of(row).text == "")) {
		return neverRan
	}
	if running {
		r.noteJob("Still running when the trace was made, so they run for as long as they had by then")
	}
	return ""
}

func (r *reader) slurmSpan(c cell) events.Duration {
	seconds, ok := clock(c.text)
	if !ok || seconds > math.MaxInt32 {
		r.bad(c, "write a time as sacct does, such as 01:30:00 or 2-00:00:00")
		return 0
	}
	return ofSeconds(seconds)
}

func (r *reader) timelimit(c cell) int32 {
	switch text := strings.ToLower(c.text); {
	case text == "" || text == "unlimited":
		return 0
	case text == "partition_limit" || text == "invalid":
		r.noteJob("With the Timelimit " + c.text + ", they have only the limit that a QueuePolicy gives them")
		return 0
	case keyOf(c.title) == "timelimitraw":
		return int32(min(60*int64(r.whole(c, 0)), math.MaxInt32))
	}
	return wholeSeconds(r.slurmSpan(c))
}

// tres reads a list such as cpu=8,gres/gpu=2,mem=1.50G,node=1.
func (r *reader) tres(c cell) map[string]float64 {
	amounts := map[string]float64{}
	for item := range strings.SplitSeq(c.text, ",") {
		name, amount, _ := strings.Cut(strings.TrimSpace(item), "=")
		switch name = strings.ToLower(name); name {
		case "":
		case "mem":
			amounts[name] = r.slurmAmount(c, amount, 1<<20)
		default:
			amounts[name] = r.slurmAmount(c, amount, 1)
		}
	}
	return amounts
}

// slurmAmount reads a number that has a binary suffix, or else is in some unit.
func (r *reader) slurmAmount(in cell, text string, unit float64) float64 {
	if last := len(text) - 1; last > 0 {
		if power := strings.Index("KMGTP", strings.ToUpper(text[last:])); power >= 0 {
			text, unit = text[:last], math.Pow(1024, float64(power+1))
		}
	}
	n, ok := r.number(cell{in.title, text})
	if !ok || n < 0 {
		r.bad(in, "write amounts as sacct does, such as cpu=8,gres/gpu=2,mem=64G")
		return 0
	}
	return math.Round(n * unit)
}

const gpuTRES = "gres/gpu"

// requestTRES counts each device once. Slurm lists it under its type, as gres/gpu:a100, and in the sum, as gres/gpu.
func (r *reader) requestTRES(j *job, held map[string]float64) {
	sums, typed := map[string]float64{}, map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(held)) {
		base, _, hasType := strings.Cut(name, ":")
		switch {
		case !hasType:
			sums[base] += held[name]
		case r.mapped(name) != "":
			r.request(j, name, "", held[name])
			sums[base] -= held[name]
		default:
			typed[base] += held[name]
			sums[base] += 0
		}
	}
	resources := map[string]string{cpu: cpu, "mem": memory, gpuTRES: gpuOf(r.coveredFor(j))}
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		if !slices.Contains([]string{"billing", "energy", "node"}, name) || r.mapped(name) != "" {
			r.request(j, name, resources[name], max(sums[name], typed[name]))
		}
	}
}

// requestType keeps a job that asked for a type of GPU to the flavor of that name.
func (r *reader) requestType(j *job, requested map[string]float64) {
	var types []string
	for name := range requested {
		if kind, found := strings.CutPrefix(name, gpuTRES+":"); found && r.mapped(name) == "" {
			types = append(types, kind)
		}
	}
	if len(types) > 1 {
		r.noteJob("They had GPUs of several types, and may get any flavor")
	}
	if len(types) != 1 {
		return
	}
	name := objectName(types[0])
	if flavor := cmp.Or(r.queues.flavors[name], &events.Flavor{}); flavor.NodeLabels != nil {
		j.flavor = name
	} else {
		r.noteJob(fmt.Sprintf("GPUs of type %.60s may be of any flavor, as no ResourceFlavor of that name has nodeLabels", name))
	}
}
