package traces

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query/whatif"
)

// The fields of the Standard Workload Format, version 2.2. In each, -1 means that it is not known.
const (
	swfNumber = iota
	swfSubmit
	swfWait
	swfRunTime
	swfAllocated
	swfCPUTime
	swfUsedMemory
	swfProcessors
	swfLimit
	swfMemory // in kilobytes for each processor
	swfStatus
	swfUser
	swfGroup
	swfExecutable
	swfQueue
	swfPartition
	swfPreceding
	swfThinkTime
	swfFields
)

var swfTitles = [swfFields]string{
	"job number", "submit time", "wait time", "run time", "allocated processors", "average CPU time", "used memory",
	"requested processors", "requested time", "requested memory", "status", "user", "group", "executable", "queue", "partition",
	"preceding job", "think time",
}

// A line with one of these statuses is a part of a job, which has a line for the whole as well.
const swfFirstPart, swfLastPart = 2, 4

const processors = "processors"

type swfJob [swfFields]float64

// name returns "" for what is not known.
func (f *swfJob) name(prefix string, field int) string {
	if f[field] < 0 {
		return ""
	}
	return prefix + strconv.FormatFloat(f[field], 'f', -1, 64)
}

func looksLikeSWF(line string) bool {
	fields := strings.Fields(line)
	return len(fields) > swfAllocated && numberForm.MatchString(fields[swfNumber]) && numberForm.MatchString(fields[swfSubmit])
}

func (r *reader) readSWF(text string) {
	r.trace.Format, r.marks.point.proven = whatif.FormatSWF, true
	r.checkMapped(func(from string) bool { return from == processors || from == memory })
	lineOf := map[float64]int{}
	for line := range r.lines(text, 1) {
		line, comment, _ := strings.Cut(line, ";")
		if start, found := strings.CutPrefix(strings.TrimSpace(comment), "UnixStartTime:"); found {
			if seconds, ok := r.number(cell{text: strings.TrimSpace(start)}); ok && seconds > 0 && seconds < latestSecond {
				r.trace.Origin = events.Time(ofSeconds(seconds))
			}
		}
		f := r.swfLine(strings.Fields(line))
		switch {
		case f == nil:
		case f[swfStatus] >= swfFirstPart && f[swfStatus] <= swfLastPart:
			r.note("The lines for parts of jobs (status 2 to 4) are not used, only those for whole jobs")
		case lineOf[f[swfNumber]] != 0:
			r.fail("give each job its own number, as line %d has this one", lineOf[f[swfNumber]])
		default:
			lineOf[f[swfNumber]] = r.line
			r.swfJob(f)
		}
	}
}

// swfLine returns nil for a line that is empty or wrong.
func (r *reader) swfLine(fields []string) *swfJob {
	if len(fields) != swfFields {
		if len(fields) > 0 {
			r.fail(
				"the line has %d fields, and the Standard Workload Format has %d; write -1 for one that is not known",
				len(fields),
				swfFields,
			)
		}
		return nil
	}
	var f swfJob
	for i, text := range fields {
		c := cell{"the " + swfTitles[i], text}
		most := float64(latestSecond)
		if slices.Contains([]int{swfRunTime, swfAllocated, swfProcessors, swfLimit}, i) {
			most = math.MaxInt32
		}
		n, ok := r.number(c)
		if !ok || n > most || (n < 0 && i <= swfSubmit) {
			r.bad(c, "write a number from 0 to "+strconv.FormatFloat(most, 'f', 0, 64))
			return nil
		}
		f[i] = n
	}
	return &f
}

func (r *reader) swfJob(f *swfJob) {
	j := &job{
		name: f.name("", swfNumber), submit: ofSeconds(f[swfSubmit]), duration: ofSeconds(f[swfRunTime]), waited: whatif.Unknown,
		user: f.name("user-", swfUser), limit: wholeSeconds(ofSeconds(max(f[swfLimit], 0))), pods: int32(math.Ceil(f[swfAllocated])),
	}
	if j.pods <= 0 {
		j.pods = int32(math.Ceil(f[swfProcessors]))
	}
	if f[swfWait] >= 0 {
		j.waited = ofSeconds(f[swfWait])
	}
	const cancelled = 5
	switch {
	case f[swfRunTime] < 0 || (f[swfRunTime] == 0 && f[swfStatus] == cancelled):
		r.noteJob(neverRan)
		return
	case j.pods <= 0:
		r.noteJob("Left out, as their number of processors is not known")
		return
	case !r.route(j, f.name("group-", swfGroup), f.name("queue-", swfQueue), f.name("partition-", swfPartition)):
		return
	case f[swfPreceding] > 0:
		r.noteJob("Submitted at their own times, and not after their preceding jobs")
	}
	resource := cpu
	covered := r.coveredFor(j)
	if !slices.Contains(covered, cpu) && slices.Contains(covered, gpuOf(covered)) && r.mapped(processors) == "" {
		resource = gpuOf(covered)
		r.noteJob("A processor counts as one " + resource)
	}
	r.request(j, processors, resource, float64(j.pods))
	r.request(j, memory, memory, f[swfMemory]*1024*float64(j.pods))
	r.addRouted(j)
}
