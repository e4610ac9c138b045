package compare

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query/terminal"
)

// maxPrinted fills a screen. JSON has more.
const maxPrinted = 20

// WriteText prints a report.
func WriteText(w io.Writer, r Report) error {
	var p terminal.Page
	p.Line("Observed from %s to %s. Admissions compared: %d. Preemptions compared: %d. Too close to other changes to tell: %d.",
		terminal.Time(r.From), terminal.Time(r.Until), r.Admissions, r.Preemptions, r.TooClose)
	writeCosts(&p, &r.Costs)
	writeDifferences(&p, &r)
	return p.Print(w)
}

func inSeconds(n float64) string { return terminal.Span(events.Duration(n * float64(events.Second))) }

func hoursText(hours []Hours) string {
	var words []string
	for _, h := range hours {
		words = append(words, strings.Join(strings.Fields(fmt.Sprintf("%.2f %s %s", h.Hours, h.Unit, h.Resource)), " "))
	}
	return strings.Join(words, ", ")
}

func writeCosts(p *terminal.Page, costs *Costs) {
	p.Heading("Quota that did no work")
	p.Row("  CAUSE", "JOBS", "HOURS", "LONGEST")
	for _, row := range []struct {
		cause string
		Cost
	}{
		{"A waiting job fitted", costs.Unused}, {"Held after the job's end", costs.HeldAfterEnd},
		{"Admitted, and not started", costs.NeverStarted}, {"A preemption hung", costs.HungPreemptions},
	} {
		var longest string
		if len(row.Worst) > 0 {
			worst := row.Worst[0]
			longest = fmt.Sprintf("%s, %s of %s from %s", inSeconds(worst.Seconds),
				worst.Job, worst.Job.Namespace, terminal.Time(worst.From))
			if worst.Lasts {
				longest += ", not over"
			}
		}
		p.Row("  "+row.cause, strconv.Itoa(row.Count), hoursText(row.Hours), longest)
	}
	if gaps := costs.BetweenJobs; gaps.Count > 0 {
		p.Heading(fmt.Sprintf("From one job's end to the start of the next: count %d, median %s, p95 %s, longest %s. In hours: %s.",
			gaps.Count, inSeconds(gaps.MedianSeconds), inSeconds(gaps.P95Seconds), inSeconds(gaps.LongestSeconds), hoursText(gaps.Hours)))
	}
}

func writeDifferences(p *terminal.Page, r *Report) {
	if len(r.Differences) == 0 {
		p.Heading("Docket would have decided the same.")
		return
	}
	var counts []string
	total := 0
	for _, kind := range slices.Sorted(maps.Keys(r.DifferenceCounts)) {
		counts, total = append(counts, fmt.Sprintf("%d %s", r.DifferenceCounts[kind], kind)), total+r.DifferenceCounts[kind]
	}
	p.Heading("Where Docket would have decided otherwise: " + strings.Join(counts, ", "))
	p.Row("  TIME", "RECORD", "KIND", "INTENDED", "NAMESPACE", "JOB", "WHAT")
	shown := slices.Concat(
		slices.DeleteFunc(slices.Clone(r.Differences), func(d Difference) bool { return d.Intended != "" }),
		slices.DeleteFunc(slices.Clone(r.Differences), func(d Difference) bool { return d.Intended == "" }))
	for _, d := range shown[:min(len(shown), maxPrinted)] {
		p.Row("  "+terminal.Time(d.Time), strconv.FormatUint(d.Record, 10), string(d.Kind), string(d.Intended),
			d.Job.Namespace, d.Job.String(), "Kueue "+d.Kueue+". Docket "+d.Docket)
	}
	if total > maxPrinted {
		p.Heading(fmt.Sprintf("There are %d more; see -o json, or give a later --since.", total-maxPrinted))
	}
	if len(r.IntendedCounts) > 0 {
		p.Heading("Intended differences")
	}
	for _, intent := range slices.Sorted(maps.Keys(r.IntendedCounts)) {
		p.Row("  "+string(intent), strconv.Itoa(r.IntendedCounts[intent]), intentWords[intent])
	}
}
