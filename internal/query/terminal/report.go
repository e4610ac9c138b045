package terminal

import (
	"cmp"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
)

// absent is for a key or a figure that there is none of.
const absent = "-"

// Report prints a report's period, its rows and its notes.
func Report(w io.Writer, r query.Report) error {
	var p Page
	if r.Until != 0 {
		zone, err := query.ReportOptions{TimeZone: r.TimeZone}.Zone()
		if err != nil { // the server knows more zones
			zone = time.UTC
		}
		since, until := r.Since.Std().In(zone), r.Until.Std().In(zone)
		p.Line("Resource-hours from %s until %s (%s)", since.Format(time.DateTime), until.Format(time.DateTime), zone)
		p.Row()
	}
	if len(r.Rows) == 0 {
		p.Line("Nothing held quota or waited in this period.")
	} else {
		reportRows(&p, &r)
	}
	p.List("Notes:", r.Notes)
	return p.Print(w)
}

func reportRows(p *Page, r *query.Report) {
	var header []string
	for _, column := range r.By {
		if key, isLabel := column.LabelKey(); isLabel {
			header = append(header, strings.ToUpper(query.LabelColumn)+key)
		} else {
			header = append(header, strings.ToUpper(string(column)))
		}
	}
	p.Row(append(header,
		"RESOURCE", "HOURS", "BORROWED", "LENT", "PREEMPTED", "IDLE", "OF NOMINAL", "JOBS", "WAITING", "MEDIAN WAIT", "P95", "LONGEST")...)
	for i := range r.Rows {
		row := &r.Rows[i]
		var cells []string
		for _, key := range row.Keys {
			cells = append(cells, cmp.Or(key, absent))
		}
		resource, share := row.Resource, absent
		if row.Unit != "" {
			resource += " (" + row.Unit + ")"
		}
		if row.ShareOfNominal != nil {
			share = strconv.FormatFloat(100**row.ShareOfNominal, 'f', 1, 64) + "%"
		}
		p.Row(append(cells, resource,
			hours(&row.Hours), hours(row.BorrowedHours), hours(row.LentHours), hours(&row.PreemptedHours), hours(&row.IdleHours), share,
			strconv.FormatInt(row.Jobs, 10), strconv.FormatInt(row.Waiting, 10),
			waitOf(row.MedianWaitSeconds), waitOf(row.P95WaitSeconds), waitOf(row.LongestWaitSeconds))...)
	}
}

// hours never shows some as none.
func hours(h *float64) string {
	switch {
	case h == nil:
		return absent
	case *h == 0:
		return "0"
	case *h < 0.005:
		return "<0.01"
	}
	return strconv.FormatFloat(*h, 'f', 2, 64)
}

func waitOf(seconds *int64) string {
	if seconds == nil {
		return absent
	}
	return Span(events.Duration(*seconds) * events.Second)
}
