package query

import (
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // an image may have no zones

	"github.com/docket-queue/docket/events"
)

// Column is something that a report's rows can be told apart by.
type Column string

// The columns. LabelColumn is followed by a key.
const (
	ByCohort       Column = "cohort"
	ByClusterQueue Column = "clusterqueue"
	ByLocalQueue   Column = "localqueue"
	ByNamespace    Column = "namespace"
	ByUser         Column = "user"
	ByFlavor       Column = "flavor"
	ByDay          Column = "day"

	LabelColumn = "label:"
)

// Columns are all but those of labels.
var Columns = []Column{ByCohort, ByClusterQueue, ByLocalQueue, ByNamespace, ByUser, ByFlavor, ByDay}

// LabelKey returns the key of a label's column.
func (c Column) LabelKey() (key string, isLabel bool) {
	return strings.CutPrefix(string(c), LabelColumn)
}

// ReportOptions are the parameters that only a report takes, as they were written.
type ReportOptions struct {
	// By is a list of Columns, with commas.
	By string `json:"by,omitzero"`
	// Since and Until are times, dates in the TimeZone, or ages.
	Since    string `json:"since,omitzero"`
	Until    string `json:"until,omitzero"`
	TimeZone string `json:"timeZone,omitzero"`
	Resource string `json:"resource,omitzero"`
	// Format is json, which is the default, or csv.
	Format string `json:"format,omitzero"`
}

// CSV reports whether the answer is to be what [Report.WriteCSV] writes.
func (o ReportOptions) CSV() bool { return o.Format == "csv" }

// Columns reads By.
func (o ReportOptions) Columns() ([]Column, error) {
	columns := []Column{}
	if o.By == "" {
		return columns, nil
	}
	for word := range strings.SplitSeq(o.By, ",") {
		column := Column(strings.TrimSpace(word))
		key, isLabel := column.LabelKey()
		if !isLabel {
			column = Column(strings.ToLower(string(column)))
		}
		switch {
		case (isLabel && key == "") || (!isLabel && !slices.Contains(Columns, column)):
			return nil, BadRequest("a report cannot be by %q; choose from %v and %sKEY", word, Columns, LabelColumn)
		case slices.Contains(columns, column):
			return nil, BadRequest("the report is by %s twice; name it once", column)
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// Zone reads TimeZone.
func (o ReportOptions) Zone() (*time.Location, error) {
	zone, err := time.LoadLocation(o.TimeZone)
	if err != nil || o.TimeZone == "Local" { // that would be the server's
		return nil, BadRequest("there is no time zone %q; give a name such as Europe/Berlin or UTC", o.TimeZone)
	}
	return zone, nil
}

// Period reads Since and Until. One that is not given is 0.
func (o ReportOptions) Period(now time.Time) (since, until events.Time, err error) {
	zone, err := o.Zone()
	if err != nil {
		return 0, 0, err
	}
	if o.Since != "" {
		if since, err = ParseTime(o.Since, now.In(zone)); err != nil {
			return 0, 0, BadRequest("since is %q; %v", o.Since, err)
		}
	}
	if o.Until != "" {
		if until, err = ParseTime(o.Until, now.In(zone)); err != nil {
			return 0, 0, BadRequest("until is %q; %v", o.Until, err)
		}
	}
	if until != 0 && until <= since {
		return 0, 0, BadRequest("the period from %s until %s is empty; until is not part of it, so give a later one", o.Since, o.Until)
	}
	return since, until, nil
}

// Report is who has used, lent, wasted and waited for quota in a period.
type Report struct {
	// Since and Until are the bounds that were used. Notes says why, if they are not those asked for.
	Since    events.Time `json:"since,omitzero"`
	Until    events.Time `json:"until,omitzero"`
	TimeZone string      `json:"timeZone"`
	// Begins is from when on there are totals.
	Begins events.Time `json:"begins,omitzero"`
	By     []Column    `json:"by"`
	// LabelKeys are those of labelKeysToCopy.
	LabelKeys []string    `json:"labelKeys,omitempty"`
	Notes     []string    `json:"notes,omitempty"`
	Rows      []ReportRow `json:"rows"`
}

// ReportRow has the figures of one resource. Hours are those of a core, a Unit, or else one of the resource.
// A figure that does not apply, or that would tell of hidden namespaces, is nil.
type ReportRow struct {
	// Keys has a value for each of the report's columns, or "" if there is none.
	Keys     []string `json:"keys"`
	Resource string   `json:"resource"`
	Unit     string   `json:"unit,omitzero"`

	Hours          float64  `json:"hours"`
	BorrowedHours  *float64 `json:"borrowedHours,omitzero"`
	LentHours      *float64 `json:"lentHours,omitzero"`
	PreemptedHours float64  `json:"preemptedHours"`
	IdleHours      float64  `json:"idleHours"`
	NominalHours   float64  `json:"nominalHours"`
	ShareOfNominal *float64 `json:"shareOfNominal,omitzero"`

	Jobs int64 `json:"jobs"`
	// Waiting is how many still waited at the period's end.
	Waiting            int64  `json:"waiting"`
	MedianWaitSeconds  *int64 `json:"medianWaitSeconds,omitzero"`
	P95WaitSeconds     *int64 `json:"p95WaitSeconds,omitzero"`
	LongestWaitSeconds *int64 `json:"longestWaitSeconds,omitzero"`
}
