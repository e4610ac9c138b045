package whatif

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query/terminal"
)

// Count returns a number with its noun.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func span(seconds float64) string { return terminal.Span(events.Duration(math.Round(seconds * 1000))) }

// amount prints cores, bytes or units to one decimal.
func amount(resource string, x float64) string {
	unit := ""
	if quota.InBytes(resource) {
		x, unit = x/(1<<30), "Gi"
		if size := math.Abs(x); size >= 10_000 {
			x, unit = x/1024, "Ti"
		} else if size > 0 && size < 1 {
			x, unit = x*1024, "Mi"
		}
	}
	return strings.TrimSuffix(strconv.FormatFloat(x, 'f', 1, 64), ".0") + unit
}

func queueTitle(name string) string { return "ClusterQueue " + cmp.Or(name, "(none)") }

// writeFigures prints a table with a column for each of some Figures.
func writeFigures(p *terminal.Page, heading []string, columns ...Figures) {
	p.Row()
	p.Row(heading...)
	row := func(name string, cell func(Figures) string) {
		cells := []string{"  " + name}
		for _, f := range columns {
			cells = append(cells, cell(f))
		}
		p.Row(cells...)
	}
	row("Started", func(f Figures) string { return strconv.Itoa(f.Started) })
	if slices.ContainsFunc(columns, func(f Figures) bool { return f.NeverStarted > 0 }) {
		row("Never started", func(f Figures) string { return strconv.Itoa(f.NeverStarted) })
	}
	row("Wait, mean", func(f Figures) string { return span(f.MeanWaitSeconds) })
	row("Wait, median", func(f Figures) string { return span(f.MedianWaitSeconds) })
	row("Wait, p95", func(f Figures) string { return span(f.P95WaitSeconds) })
	row("Wait, longest", func(f Figures) string { return span(f.LongestWaitSeconds) })
	var resources []string
	for _, f := range columns {
		for _, u := range f.Usage {
			resources = append(resources, u.Resource)
		}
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
	u := f.Usage[i]
	if u.Nominal == 0 {
		return amount(resource, u.Used) + " of 0"
	}
	return fmt.Sprintf("%.0f%% (%s of %s)", 100*u.Utilization, amount(resource, u.Used), amount(resource, u.Nominal))
}
