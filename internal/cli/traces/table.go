package traces

import (
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/docket-queue/docket/internal/query/whatif"
)

// table is a header and the text below it.
type table struct {
	separator string
	titles    []string // as written
	keys      []string // see keyOf
	used      []bool
	body      string
	// unquoted means that a quote is a character like any other, as in sacct's output.
	unquoted bool
}

// tableOf returns nil unless a line is a header.
func tableOf(header, body string) *table {
	keys := keyOf(header)
	if !strings.Contains(keys, "name") && !strings.Contains(keys, "submit") && !strings.Contains(keys, "jobid") {
		return nil
	}
	for _, separator := range []string{",", ";", "\t", "|"} {
		t := &table{separator: separator, body: body}
		for title := range strings.SplitSeq(header, separator) {
			title = strings.TrimSpace(strings.Trim(strings.TrimSpace(title), `"`))
			t.titles, t.keys, t.used = append(t.titles, title), append(t.keys, keyOf(title)), append(t.used, false)
		}
		slurm := t.has("jobid") || t.has("jobidraw")
		if len(t.keys) > 1 && (slurm || t.has("submit") || (t.has("name") && t.has("duration"))) {
			t.unquoted = slurm && separator == "|" && !strings.Contains(header, `"`)
			return t
		}
	}
	return nil
}

// keyOf returns a column's name in lower case, and without spaces.
func keyOf(title string) string { return strings.ReplaceAll(strings.ToLower(title), " ", "") }

func (t *table) has(key string) bool { return slices.Contains(t.keys, key) }

// column is a place in each row. One that the table lacks has only empty cells.
type column struct {
	title string
	index int
}

func (c column) exists() bool { return c.index >= 0 }

// column takes the first of some columns that the table has. The others count as used, as they say the same.
func (t *table) column(keys ...string) column {
	found := column{keys[0], -1}
	for _, key := range slices.Backward(keys) {
		if i := slices.Index(t.keys, key); i >= 0 {
			found, t.used[i] = column{t.titles[i], i}, true
		}
	}
	return found
}

// cell is a value, and the name of its column.
type cell struct{ title, text string }

func (c column) of(row []string) cell {
	if !c.exists() {
		return cell{c.title, ""}
	}
	return cell{c.title, row[c.index]}
}

// checkHeader follows the last call of column, and reports whether the rows can be read.
func (r *reader) checkHeader(t *table) bool {
	for i, key := range t.keys {
		switch {
		case key == "":
		case slices.Index(t.keys, key) < i:
			r.fail("there are two columns %.60q; remove one", t.titles[i])
		case !t.used[i]:
			r.note("The column %.60q is not used", key)
		}
	}
	return r.mistakes == nil
}

// lines keeps r.line up to date, given the number of the first.
func (r *reader) lines(text string, first int) iter.Seq[string] {
	return func(yield func(string) bool) {
		r.line = first - 1
		for line := range strings.Lines(text) {
			r.line++
			if r.givenUp() || !yield(strings.TrimSuffix(line, "\n")) {
				return
			}
		}
	}
}

// rows yields the rows that hold something, with as many cells as the header, and no spaces around them.
func (r *reader) rows(t *table) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for row := range r.records(t) {
			for i := range row {
				row[i] = strings.TrimSpace(row[i])
			}
			if !slices.ContainsFunc(row, filled) || slices.EqualFunc(row, t.titles, strings.EqualFold) {
				continue // joined files repeat their header
			}
			if row = r.fit(t, row); row != nil && !yield(row) {
				return
			}
		}
	}
}

func filled(text string) bool { return text != "" }

// fit returns nil for a row whose cells cannot be matched with the columns.
func (r *reader) fit(t *table, row []string) []string {
	n := min(len(row), len(t.keys))
	if slices.ContainsFunc(row[n:], filled) || slices.ContainsFunc(t.keys[n:], filled) {
		cure := "give each column a value or leave it empty, and put quotes around a value that has a " + t.separator
		if t.unquoted {
			cure = "leave out of sacct's --format the fields that may hold a | or a line break, such as JobName"
		}
		r.fail("the row has %s, and the header %d; %s", whatif.Count(len(row), "value"), len(t.keys), cure)
		return nil
	}
	for i, text := range row[:n] {
		if text != "" && t.keys[i] == "" {
			r.note("Column %d has no name, and is not used", i+1)
		}
	}
	return row
}

// withoutComments empties the lines that begin with #, so that the others keep their numbers.
func (r *reader) withoutComments(t *table) string {
	if !strings.Contains(t.body, "#") {
		return t.body
	}
	var body strings.Builder
	for line := range strings.Lines(t.body) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			padded := !strings.Contains(strings.TrimRight(line, t.separator+"\n"), t.separator) // as a spreadsheet saves a comment
			if strings.Count(line, t.separator) >= len(t.keys)-1 && !padded {
				r.noteJob("Left out, as their rows begin with #; put quotes around a name that does")
			}
			line = "\n"
		}
		body.WriteString(line)
	}
	return body.String()
}

func (r *reader) records(t *table) iter.Seq[[]string] {
	header := r.line
	return func(yield func([]string) bool) {
		body := r.withoutComments(t)
		if t.unquoted {
			for line := range r.lines(body, header+1) {
				if !yield(strings.Split(line, t.separator)) {
					return
				}
			}
			return
		}
		in := csv.NewReader(strings.NewReader(body))
		in.Comma, in.FieldsPerRecord, in.ReuseRecord = rune(t.separator[0]), -1, true
		in.TrimLeadingSpace = t.separator != "\t" // or it would swallow empty cells
		for !r.givenUp() {
			row, err := in.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			if bad, ok := errors.AsType[*csv.ParseError](err); ok {
				r.line = header + bad.StartLine
				r.fail(`%v; put quotes around the whole value, and write a quote within it as ""`, bad.Err)
				continue
			}
			line, _ := in.FieldPos(0)
			r.line = header + line
			if !yield(row) {
				return
			}
		}
	}
}
