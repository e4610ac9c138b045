package replay

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/docket-queue/docket/events"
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
	t := table{out: bufio.NewWriter(w)}
	for entry, err := range entries {
		if err != nil {
			return n, cmp.Or(t.flush(), err)
		}
		if n++; n == 1 {
			t.add(row{"TIME", "CYCLE", "ACTION", "SUBJECT", "MESSAGE"})
		}
		t.add(row{entry.Time.Std().Format(timeLayout), strconv.FormatUint(entry.Cycle, 10), entry.Action, entry.Subject, entry.Detail})
		if len(t.rows) < page {
			continue
		}
		if err := t.flush(); err != nil {
			return n, err
		}
	}
	return n, t.flush()
}

type row [5]string

type table struct {
	out    *bufio.Writer
	rows   []row
	widths [4]int
}

func (t *table) add(r row) {
	t.rows = append(t.rows, r)
	for i := range t.widths {
		t.widths[i] = max(t.widths[i], min(len(r[i]), widestSubject))
	}
}

func (t *table) flush() error {
	for _, r := range t.rows {
		line := fmt.Sprintf("%-*s  %*s  %-*s  %-*s  %s", t.widths[0], r[0], t.widths[1], r[1], t.widths[2], r[2], t.widths[3], r[3], r[4])
		_, _ = fmt.Fprintln(t.out, strings.TrimRight(line, " ")) // Flush has the error
	}
	t.rows = t.rows[:0]
	return t.out.Flush()
}

// jsonLine is a promise to users: fields may be added, but none renamed.
type jsonLine struct {
	Time      events.Time       `json:"time"`
	Cycle     uint64            `json:"cycle"`
	Record    uint64            `json:"record"`
	Action    string            `json:"action"`
	Namespace string            `json:"namespace"`
	Name      string            `json:"name"`
	Workload  events.WorkloadID `json:"workloadID,omitzero"`
	Message   string            `json:"message"`
	Decision  events.Decision   `json:"decision"`
}

func lineOf(e Entry) jsonLine {
	line := jsonLine{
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
		if _, err := fmt.Fprintln(out, printableJSON(lineOf(entry))); err != nil {
			return n, err
		}
		n++
	}
	return n, out.Flush()
}

// printableJSON also escapes the control characters that JSON allows, since
// terminals act on some of them.
func printableJSON[T jsonLine | events.Decision](v T) string {
	data, _ := json.Marshal(v) // both hold only strings, integers and structs of those
	var text strings.Builder
	for _, r := range string(data) {
		if unicode.IsPrint(r) {
			text.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&text, `\u%04x`, unit)
		}
	}
	return text.String()
}
