package replay

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/query"
)

const (
	// page is how many lines are measured before they are printed. Columns
	// only ever widen, so a long log needs neither memory nor a second pass.
	page = 4096
	// widestSubject keeps one long name from pushing every line off the screen.
	widestSubject = 48
	timeLayout    = "2006-01-02T15:04:05.000Z"
)

// WriteText prints entries as aligned lines, and returns their number. What
// came before an error is printed too.
func WriteText(w io.Writer, entries iter.Seq2[Entry, error]) (n int, err error) {
	t := table{out: bufio.NewWriterSize(w, 64<<10)}
	for entry, err := range entries {
		if err != nil {
			return n, cmp.Or(t.flush(), err)
		}
		if entry.Decision != nil {
			n++
			if n == 1 {
				t.add(row{"TIME", "CYCLE", "ACTION", "SUBJECT", "MESSAGE"})
			}
			t.add(t.rowOf(&entry))
			if len(t.rows) < page {
				continue
			}
		}
		if err := t.flush(); err != nil {
			return n, err
		}
	}
	return n, t.flush()
}

var spaces = strings.Repeat(" ", widestSubject)

type row [5]string

type table struct {
	out    *bufio.Writer
	rows   []row
	widths [4]int
	// The entries of a cycle share the first two cells.
	cycle uint64
	last  row
}

func (t *table) rowOf(e *Entry) row {
	if e.Cycle != t.cycle || e.Cycle == 0 {
		t.cycle = e.Cycle
		t.last = row{e.Time.Std().Format(timeLayout), strconv.FormatUint(e.Cycle, 10)}
	}
	return row{t.last[0], t.last[1], e.Action, e.Subject, e.Detail}
}

func (t *table) add(r row) {
	t.rows = append(t.rows, r)
	for i := range t.widths {
		t.widths[i] = max(t.widths[i], min(len(r[i]), widestSubject))
	}
}

func (t *table) flush() error {
	for _, r := range t.rows {
		line := t.out.AvailableBuffer()
		for i, width := range t.widths {
			padding := spaces[:max(width-utf8.RuneCountInString(r[i]), 0)]
			if i == 1 { // the cycle is aligned to the right
				line = append(line, padding...)
				padding = ""
			}
			line = append(line, r[i]...)
			line = append(line, padding...)
			line = append(line, "  "...)
		}
		_, _ = t.out.Write(append(bytes.TrimRight(append(line, r[4]...), " "), '\n')) // Flush has the error
	}
	t.rows = t.rows[:0]
	return t.out.Flush()
}

func lineOf(e Entry) query.Decision {
	line := query.Decision{
		Time: e.Time, Cycle: e.Cycle, Record: e.Sequence, Action: e.Action,
		Workload: e.Decision.Workload, Message: e.Detail, Decision: *e.Decision,
	}
	line.Decision.Workload = 0 // which leaves one key, the kind of decision
	if namespace, name, ok := strings.Cut(e.Subject, "/"); ok {
		line.Namespace, line.Name = namespace, name
	}
	return line
}

// WriteJSON prints entries as one JSON object a line, and returns their number.
// What came before an error is printed too.
func WriteJSON(w io.Writer, entries iter.Seq2[Entry, error]) (n int, err error) {
	out := bufio.NewWriter(w)
	for entry, err := range entries {
		if err != nil {
			return n, cmp.Or(out.Flush(), err)
		}
		switch {
		case entry.Decision != nil:
			_, err = fmt.Fprintln(out, printableJSON(lineOf(entry)))
			n++
		case out.Buffered() > 0:
			err = out.Flush()
		case n == 0:
			_, err = w.Write(nil) // an HTTP client waits for the header
		}
		if err != nil {
			return n, err
		}
	}
	return n, out.Flush()
}

// ReadJSON yields what WriteJSON wrote, and a zero Entry whenever it has to wait for more.
func ReadJSON(r io.Reader) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		const limit = 2000
		in := bufio.NewReaderSize(r, 64<<10)
		for {
			if in.Buffered() == 0 && !yield(Entry{}, nil) {
				return
			}
			var line query.Decision
			text, err := in.ReadBytes('\n')
			if errors.Is(err, io.EOF) && len(text) == 0 {
				return
			}
			if err == nil {
				err = json.Unmarshal(text, &line)
			}
			line.Decision.Workload = line.Workload
			entry := Entry{
				line.Record, line.Cycle, line.Time, explain.Clean(line.Action, limit),
				explain.Clean(line.Namespace+"/"+line.Name, limit), explain.Clean(line.Message, limit), &line.Decision,
			}
			if !yield(entry, err) || err != nil {
				return
			}
		}
	}
}

func printableJSON[T query.Decision | events.Decision](v T) string {
	data, _ := json.Marshal(v) // both hold only strings, integers and structs of those
	return explain.CleanJSON(data)
}
