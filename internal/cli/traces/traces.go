// Package traces reads a history of jobs: Docket's CSV, the Standard Workload
// Format, or the output of Slurm's sacct.
//
// What it cannot read is an error that names the line. What it reads and does
// not use is a note.
package traces

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/cli/textfile"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/observe"
	"github.com/docket-queue/docket/internal/query/whatif"
)

const (
	// maxJobs take about a minute to play, and 1 GB.
	maxJobs = 1_000_000
	// maxBytes and maxLines hold that many jobs of sacct, with their steps.
	maxBytes, maxLines = 256 << 20, 5 * maxJobs
	// maxLineBytes bounds the memory that one row's cells take.
	maxLineBytes = 64 << 10
	// The header, or the first job of an SWF file, is within maxPreamble lines.
	maxPreamble = 10_000
	// After maxMistakes the rest of the file is not read. Most repeat in every row.
	maxMistakes = 10
	maxNotes    = 100
	maxMessage  = 600
)

const useAPart = "try a part of it, such as a month"

// Options are what a trace does not say by itself.
type Options struct {
	// Namespace is for jobs that name none. Empty means default.
	Namespace string
	// Resources gives Kubernetes' names for a Slurm TRES, or for SWF's "processors".
	Resources map[string]string
	// Start, unless it is 0, is when the trace's second 0 is.
	Start events.Time
}

// reader turns one file into a trace.
type reader struct {
	Options
	queues   queues
	observer observe.Observer

	file     string
	line     int
	mistakes []error
	marks    decimalMarks
	// Whether the times are dates is settled by the first, in line timesFrom.
	dated     bool
	timesFrom int
	serials   serials

	trace     whatif.Trace
	notes     map[string]int // with the number of jobs, or 0
	routes    map[queueName]*route
	workloads map[shape]*events.Workload
}

// Read reads a file, or stdin for the path "-". The objects are the queues that its jobs go to.
// An error has a line for each mistake, and is fit for a terminal.
func Read(path string, stdin io.Reader, config *events.Config, objects []*events.Object, options Options) (*whatif.Trace, error) {
	options.Namespace = cmp.Or(options.Namespace, defaultName)
	r := &reader{
		Options: options, queues: queuesOf(config, objects), observer: observe.For(config, events.NewestFormat), file: path,
		notes: map[string]int{}, routes: map[queueName]*route{}, workloads: map[shape]*events.Workload{},
	}
	r.checkResources()
	if text := r.load(stdin); r.mistakes == nil {
		r.parse(text)
	}
	r.checkMarks()
	r.checkSerials()
	r.trace.Notes = r.allNotes()
	if r.mistakes == nil && len(r.trace.Jobs) == 0 {
		r.line = 0
		r.fail("the trace has no job to run")
		for _, note := range r.trace.Notes {
			r.mistakes = append(r.mistakes, errors.New("  "+note))
		}
	}
	if r.mistakes != nil {
		return nil, errors.Join(r.mistakes...)
	}
	r.arrange()
	return &r.trace, nil
}

// load returns the text, with LF as its line end.
func (r *reader) load(in io.Reader) string {
	if r.file == "-" {
		r.file = "stdin"
	} else {
		file, err := os.Open(r.file)
		if err != nil {
			r.unreadable(err)
			return ""
		}
		defer func() { _ = file.Close() }()
		in = file
	}
	data, err := textfile.Read(in, maxBytes)
	if err != nil {
		r.unreadable(err)
		return ""
	}
	text := strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
	if strings.Count(text, "\n") > maxLines {
		r.fail("the trace has more than %d million lines; %s", maxLines/1_000_000, useAPart)
		return ""
	}
	for line := range r.lines(text, 1) {
		if len(line) > maxLineBytes {
			r.fail("the line is longer than %d KiB; give a text file with one job in each line", maxLineBytes>>10)
			break
		}
	}
	return text
}

func (r *reader) unreadable(err error) {
	if errors.Is(err, textfile.ErrTooLarge) {
		r.fail("the trace unpacks to more than %d MiB; %s", maxBytes>>20, useAPart)
	} else {
		r.fail("cannot be read: %v; check the path and the file", cmp.Or(errors.Unwrap(err), err))
	}
}

// parse tells the format by the first line that is a header, or a job of an SWF file.
func (r *reader) parse(text string) {
	rest, title := text, 0
	for line := range r.lines(text, 1) {
		_, rest, _ = strings.Cut(rest, "\n")
		if r.line > maxPreamble {
			break
		}
		if t := tableOf(line, rest); t != nil {
			if title != 0 {
				r.note("What is above the header, from line %d, is not used", title)
			}
			r.readTable(t)
			return
		}
		line = strings.TrimSpace(line)
		switch {
		case title != 0 || line == "" || line[0] == ';' || line[0] == '#' || strings.HasPrefix(line, "sep="):
		case looksLikeSWF(line):
			r.readSWF(text)
			return
		default:
			title = r.line
		}
	}
	r.line = title
	r.fail("found no header; begin with a line such as name,submit,duration,limit,user,nvidia.com/gpu, " +
		"or give an SWF file, or the output of sacct --parsable2 with its header")
}

func (r *reader) readTable(t *table) {
	if t.has("jobid") || t.has("jobidraw") {
		r.readSacct(t)
	} else {
		r.readCSV(t)
	}
}

// fail records a mistake in the present line.
func (r *reader) fail(format string, args ...any) {
	where := r.file
	if r.line > 0 {
		where = fmt.Sprintf("%s:%d", r.file, r.line)
	}
	if !r.givenUp() {
		r.mistakes = append(r.mistakes, errors.New(explain.Clean(where+": "+fmt.Sprintf(format, args...), len(where)+maxMessage)))
	}
}

func (r *reader) givenUp() bool { return len(r.mistakes) >= maxMistakes || len(r.trace.Jobs) > maxJobs }

func (r *reader) note(format string, args ...any) { r.notes[fmt.Sprintf(format, args...)] += 0 }

// noteJob counts a job among those that a note is about.
func (r *reader) noteJob(note string) { r.notes[note]++ }

// allNotes are sorted, so that the order of the rows does not show.
func (r *reader) allNotes() []string {
	var notes []string
	for _, text := range slices.Sorted(maps.Keys(r.notes)) {
		if n := r.notes[text]; n > 0 {
			text += " (" + whatif.Count(n, "job") + ")"
		}
		notes = append(notes, text)
	}
	notes = slices.Concat(atMost(notes, maxNotes), atMost(r.routeNotes(), maxNotes))
	for i := range notes {
		notes[i] = explain.Clean(notes[i], maxMessage)
	}
	return notes
}

func atMost(list []string, n int) []string {
	if len(list) <= n {
		return list
	}
	return append(list[:n:n], fmt.Sprintf("and %d more", len(list)-n))
}

// arrange puts the jobs in order of arrival, and places the trace in time.
func (r *reader) arrange() {
	jobs := r.trace.Jobs
	bySubmit := func(a, b whatif.TraceJob) int { return cmp.Compare(a.Submit, b.Submit) }
	// The order of the rows breaks ties only in a file that is in order. In any other it means nothing.
	if !slices.IsSortedFunc(jobs, bySubmit) {
		slices.SortFunc(jobs, func(a, b whatif.TraceJob) int {
			if a.Submit != b.Submit {
				return bySubmit(a, b)
			}
			return byNumbers(a.Name, b.Name)
		})
	}
	if r.dated {
		first := jobs[0].Submit
		r.trace.Origin = events.Time(first)
		for i := range jobs {
			jobs[i].Submit -= first
		}
	}
	r.trace.Origin = cmp.Or(r.Start, r.trace.Origin)
}

// byNumbers compares names so that j9 comes before j10.
func byNumbers(a, b string) int {
	const digits = "0123456789"
	for a != "" && b != "" {
		x, y := len(a)-len(strings.TrimLeft(a, digits)), len(b)-len(strings.TrimLeft(b, digits))
		if x == 0 || y == 0 {
			x, y = 1, 1
		}
		if order := cmp.Or(cmp.Compare(x, y), cmp.Compare(a[:x], b[:y])); order != 0 {
			return order
		}
		a, b = a[x:], b[y:]
	}
	return cmp.Compare(a, b)
}
