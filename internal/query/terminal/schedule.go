package terminal

import (
	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query"
)

// ScheduleHeader names the cells of ScheduleRows.
var ScheduleHeader = []string{"KEPT FOR", "IN", "QUOTA", "FROM", "UNTIL", "NOTE"}

// ScheduleRows has a row for each booking and Reservation.
func ScheduleRows(s query.Schedule) (rows [][]string) {
	at := func(t events.Time) string {
		if t == 0 {
			return "-"
		}
		return Time(t)
	}
	for _, b := range s.Bookings {
		name, note := "(a job that you may not see)", "booked to start by then"
		if b.Job != nil {
			name = b.Job.String() + " in namespace " + b.Job.Namespace
		}
		if b.Start == 0 {
			note = "booked, and waits for work with no time limit"
		}
		rows = append(rows, []string{name, b.ClusterQueue, Amounts(b.Quota), at(b.Start), at(b.End), note})
	}
	for _, r := range s.Reservations {
		in, note := r.ClusterQueue, ""
		if r.Cohort != "" {
			in, note = r.Cohort+" (cohort)", "kept empty"
		}
		switch {
		case !r.InForce:
			note = "not in force: " + r.Message
		case r.Shortfall != nil:
			note = "short of " + Amounts(r.Shortfall)
		}
		rows = append(rows, []string{"reservation/" + r.Name, in, Amounts(r.Quota), at(r.Start), at(r.End), note})
	}
	return rows
}

func keptForOthers(p *Page, s query.Schedule) {
	rows := ScheduleRows(s)
	if rows == nil {
		return
	}
	p.Heading("The bookings and Reservations that it waits for")
	for _, row := range append([][]string{ScheduleHeader}, rows...) {
		p.Row(append([]string{"  " + row[0]}, row[1:]...)...)
	}
}
