// Package terminal lays answers out for a terminal. Whatever it is given stays text.
package terminal

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/query"
)

// longestCell is beyond any message of Docket's own.
const longestCell = 4000

const defaultGap = 2

// Page is lines and tables.
type Page struct {
	// Gap is the number of spaces between columns, if not defaultGap.
	Gap int

	text  bytes.Buffer
	table *tabwriter.Writer
}

// Row adds a line whose cells align with those of the lines next to it.
func (p *Page) Row(cells ...string) {
	if p.table == nil {
		p.table = tabwriter.NewWriter(&p.text, 0, 0, cmp.Or(p.Gap, defaultGap), ' ', 0)
	}
	clean := make([]string, len(cells))
	for i, cell := range cells {
		clean[i] = explain.Clean(cell, longestCell)
	}
	_, _ = fmt.Fprintln(p.table, strings.Join(clean, "\t")) // a buffer takes everything
}

// Line adds a line by itself.
func (p *Page) Line(format string, args ...any) { p.Row(fmt.Sprintf(format, args...)) }

// List adds some lines under a heading, if there are any.
func (p *Page) List(heading string, lines []string) {
	if len(lines) > 0 {
		p.Heading(heading)
	}
	for _, line := range lines {
		p.Row("  " + line)
	}
}

// Heading begins a section.
func (p *Page) Heading(text string) {
	p.Row()
	p.Row(text)
}

// Print writes the page.
func (p *Page) Print(w io.Writer) error {
	if p.table != nil {
		_ = p.table.Flush()
	}
	var out strings.Builder
	for line := range strings.Lines(p.text.String()) {
		out.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Time is to the second, in UTC.
func Time(t events.Time) string { return t.Std().Format(time.RFC3339) }

// Span is a length of time in its two largest units.
func Span(d events.Duration) string {
	const second, minute, hour, day = events.Second, events.Minute, events.Hour, 24 * events.Hour
	switch {
	case d <= 0:
		return "0s"
	case d < second:
		return fmt.Sprintf("%dms", d)
	case d < minute:
		return fmt.Sprintf("%ds", d/second)
	case d < hour:
		return strings.TrimSuffix(fmt.Sprintf("%dm%02ds", d/minute, d%minute/second), "00s")
	case d < 2*day:
		return strings.TrimSuffix(fmt.Sprintf("%dh%02dm", d/hour, d%hour/minute), "00m")
	}
	return strings.TrimSuffix(fmt.Sprintf("%dd%02dh", d/day, d%day/hour), "00h")
}

// Quantities are cells with some amounts of one resource.
func Quantities(name string, amounts ...resource.Quantity) (cells []string) {
	for _, amount := range amounts {
		cells = append(cells, explain.Readable(name, amount))
	}
	return cells
}

// Amounts lists amounts, each run of them with its flavor.
func Amounts(amounts []query.Amount) string {
	var words []string
	for i, a := range amounts {
		words = append(words, a.Resource+"="+explain.Readable(a.Resource, a.Quantity))
		if a.Flavor != "" && (i+1 == len(amounts) || amounts[i+1].Flavor != a.Flavor) {
			words = append(words, "("+a.Flavor+")")
		}
	}
	return strings.Join(words, " ")
}
