package totals

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
)

// maxListed is how many times a note names.
const maxListed = 3

// period is a part of the report's time that has rows of its own: all of it, or a local day.
type period struct {
	interval
	date string
}

// reporter makes one report.
type reporter struct {
	*View
	viewer query.Viewer
	asked  query.Request
	zone   *time.Location
	result *query.Report

	sealed  []storedDay
	lost    []string // dates
	periods []period
}

// Report answers a question with the topic query.AboutReport. Ages in it are before the View's end.
func (v *View) Report(viewer query.Viewer, q query.Request, load Loader) (*query.Report, error) {
	r := &reporter{View: v, viewer: viewer, asked: q, result: &query.Report{LabelKeys: v.labelKeys, Rows: []query.ReportRow{}}}
	bounds, err := r.readRequest()
	if err != nil {
		return nil, err
	}
	if v.book.Empty() {
		r.note("The log has no cycle yet, so nothing has been counted.")
		return r.result, nil
	}
	v.close()
	bounds = r.clamp(bounds)
	if err := r.loadVolumes(bounds, load); err != nil {
		return nil, err
	}
	bounds = r.snap(bounds)
	r.result.Since, r.result.Until = r.shown(min(bounds.from, v.end)), r.shown(min(bounds.to, v.end))
	r.split(bounds)
	t := newTable(r)
	if err := r.fill(t); err != nil {
		return nil, err
	}
	r.result.Rows = t.rows()
	r.addNotes(bounds, t)
	return r.result, nil
}

func (r *reporter) note(format string, args ...any) {
	r.result.Notes = append(r.result.Notes, fmt.Sprintf(format, args...))
}

func (r *reporter) shown(t events.Time) events.Time { return t.Add(r.book.shift) }

func (r *reporter) words(t events.Time) string {
	return r.shown(t).Std().In(r.zone).Format(time.RFC3339)
}

// readRequest returns the bounds in the Book's time. One that was not given is 0.
func (r *reporter) readRequest() (bounds interval, err error) {
	o := r.asked.Report
	if err := r.viewer.MayAskAbout(r.asked.Namespace); err != nil {
		return bounds, err
	}
	if o.Format != "" && o.Format != "json" && !o.CSV() {
		return bounds, query.BadRequest("a report has no format %q; use json or csv", o.Format)
	}
	if r.result.By, err = o.Columns(); err != nil {
		return bounds, err
	}
	if r.zone, err = o.Zone(); err != nil {
		return bounds, err
	}
	r.result.TimeZone = r.zone.String()
	bounds.from, bounds.to, err = o.Period(r.End().Std())
	for _, t := range []*events.Time{&bounds.from, &bounds.to} {
		if *t != 0 {
			*t = max(t.Add(-r.book.shift), 1)
		}
	}
	return bounds, err
}

// clamp fills in the bounds, and keeps them to what there are totals of.
func (r *reporter) clamp(asked interval) interval {
	b := r.book
	oldest := (dayOf(b.through) - keptDays).start()
	begins := max(b.began, oldest)
	r.result.Begins = r.shown(begins)
	// What has ended in the last cycle belongs to the report.
	bounds := interval{max(asked.from, b.first, oldest), r.end + 1}
	if asked.to != 0 {
		bounds.to = min(bounds.to, asked.to)
	}
	if asked.from != 0 && asked.from < begins {
		r.note("The totals begin at %s, which is later than was asked for.", r.words(begins))
	}
	if asked.from > r.end {
		r.note("The totals end at %s, before the period that was asked for.", r.words(r.end))
	} else if asked.to > r.end+1 {
		r.note("The totals end at %s, which is earlier than was asked for.", r.words(r.end))
	}
	bounds.from = min(bounds.from, bounds.to)
	return bounds
}

func (r *reporter) loadVolumes(bounds interval, load Loader) error {
	for _, v := range r.book.volumes {
		if v.to <= bounds.from.Add(-grain) || v.from >= bounds.to {
			continue
		}
		if v.Data == nil {
			var err error
			if v.Data, err = load(v.Name); err != nil {
				return err
			}
		}
		for d, err := range storedDays(v.Data) {
			switch {
			case errors.Is(err, ErrNewerFormat):
				return err
			case err != nil:
				r.noteLost(dayOf(v.to) - 1)
			default:
				r.sealed = append(r.sealed, d)
			}
		}
	}
	return nil
}

func (r *reporter) noteLost(n dayNumber) {
	r.lost = append(r.lost, n.start().Std().Format(time.DateOnly))
}

// roundedParts returns the times of which only the grain is known.
func (r *reporter) roundedParts() (parts []interval) {
	add := func(n dayNumber, rounded events.Duration) {
		if rounded > 0 {
			parts = append(parts, interval{n.start(), n.start().Add(rounded)})
		}
	}
	for _, d := range r.sealed {
		add(d.number, d.rounded)
	}
	for _, d := range r.book.days {
		add(d.number, d.rounded)
	}
	return parts
}

// snapped moves a time back to the grain, if that is all that is known of it.
func snapped(t events.Time, rounded []interval) events.Time {
	if slices.ContainsFunc(rounded, func(part interval) bool { return part.from < t && t < part.to }) {
		return events.Time(floorToGrain(events.Duration(t)))
	}
	return t
}

func (r *reporter) snap(bounds interval) interval {
	rounded := r.roundedParts()
	used := interval{snapped(bounds.from, rounded), snapped(bounds.to, rounded)}
	if used != bounds {
		r.note(
			"A busy day is kept only by quarter hours, so the report is from %s until %s.",
			r.words(used.from),
			r.words(min(used.to, r.end)),
		)
	}
	if slices.ContainsFunc(rounded, func(part interval) bool { return part.from < used.to && used.from < part.to }) {
		r.note(
			"On the busiest days of the period, borrowing and lending are by each quarter hour's average, and waits are rounded by up to 3%%.",
		)
	}
	return used
}

// split makes the periods. A local day may have 23 or 25 hours, and may not begin at 0:00.
func (r *reporter) split(bounds interval) {
	if !slices.Contains(r.result.By, query.ByDay) {
		if bounds.from < bounds.to {
			r.periods = []period{{interval: bounds}}
		}
		return
	}
	rounded := r.roundedParts()
	for from := bounds.from; from < bounds.to; {
		local := r.shown(from).Std().In(r.zone)
		next := time.Date(local.Year(), local.Month(), local.Day()+1, 0, 0, 0, 0, r.zone)
		for next.Day() == local.Day() { // that midnight was skipped
			next = next.Add(grain.Std())
		}
		midnight := events.TimeOf(next).Add(-r.book.shift)
		if to := min(snapped(midnight, rounded), bounds.to); len(r.periods) > 0 || to > from {
			begin := bounds.from
			if n := len(r.periods); n > 0 {
				begin = r.periods[n-1].to
			}
			r.periods = append(r.periods, period{interval{begin, to}, local.Format(time.DateOnly)})
		}
		from = midnight
	}
	if n := len(r.periods); n > 0 {
		r.periods[n-1].to = bounds.to
	}
}

func (r *reporter) fill(t *table) error {
	var d day
	for _, stored := range r.sealed {
		if stored.decode(&d) != nil {
			r.noteLost(stored.number)
		} else if err := t.addDay(&d, false); err != nil {
			return err
		}
	}
	for _, open := range r.book.days.inOrder() {
		if err := t.addDay(open, false); err != nil {
			return err
		}
	}
	return t.addDay(r.waiting, true)
}

func (r *reporter) addNotes(bounds interval, t *table) {
	if begins := r.result.Begins.Add(-r.book.shift); bounds.from < min(begins, bounds.to) {
		r.note("Before %s, only the work that still ran then is counted.", r.words(begins))
	}
	for _, gap := range r.book.gaps {
		if gap.from < bounds.to && bounds.from < gap.to {
			r.note("The log is lost from %s until %s. Only the work that still ran at the end of that time is counted for it.",
				r.words(gap.from), r.words(gap.to))
		}
	}
	if n := len(r.lost); n > maxListed {
		r.note("The totals of %d days are lost or damaged, from %s to %s in UTC.", n, slices.Min(r.lost), slices.Max(r.lost))
	} else if n > 0 {
		r.note("The totals of %s in UTC are lost or damaged.", strings.Join(r.lost, ", "))
	}
	if r.format1 && t.by&(ofUser|ofLabels) != 0 {
		r.note("A log of format level 1 holds neither users nor labels. They are counted from when the level is raised.")
	}
	for _, key := range t.labelKeys {
		if !slices.Contains(r.labelKeys, key) {
			r.note("The label %q is not in integrations.labelKeysToCopy. Jobs are counted by a label only while it is.", key)
		}
	}
	if slices.ContainsFunc(r.result.Rows, func(row query.ReportRow) bool { return slices.Contains(row.Keys, other) }) {
		r.note("%s stands for the rarest values of days that had too many to keep.", other)
	}
	if !r.viewer.All {
		r.note("Only the namespaces in which you may read Workloads are counted.")
	}
}
