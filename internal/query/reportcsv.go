package query

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"unicode"
)

var figureColumns = []string{
	"resource", "hours", "borrowed_hours", "lent_hours", "preempted_hours", "idle_hours", "nominal_hours", "share_of_nominal",
	"jobs", "waiting", "median_wait_seconds", "p95_wait_seconds", "longest_wait_seconds", "unit",
}

// WriteCSV writes a header and the rows. Each row ends with the period, so that a file tells which one it covers.
func (r *Report) WriteCSV(w io.Writer) error {
	var header []string
	for _, column := range r.By {
		header = append(header, textCell(string(column)))
	}
	out := csv.NewWriter(w)
	_ = out.Write(append(append(header, figureColumns...), "since", "until")) // Error has the first failure
	since, until := (&Moment{Time: r.Since}).String(), (&Moment{Time: r.Until}).String()
	var cells []string
	for i := range r.Rows {
		row := &r.Rows[i]
		cells = cells[:0]
		for _, key := range row.Keys {
			cells = append(cells, textCell(key))
		}
		cells = append(cells, textCell(row.Resource),
			decimalCell(&row.Hours), decimalCell(row.BorrowedHours), decimalCell(row.LentHours), decimalCell(&row.PreemptedHours),
			decimalCell(&row.IdleHours), decimalCell(&row.NominalHours), decimalCell(row.ShareOfNominal),
			wholeCell(&row.Jobs), wholeCell(&row.Waiting),
			wholeCell(row.MedianWaitSeconds), wholeCell(row.P95WaitSeconds), wholeCell(row.LongestWaitSeconds),
			textCell(row.Unit), since, until)
		_ = out.Write(cells)
	}
	out.Flush()
	return out.Error()
}

// formulaStarts has the wide forms too, which some spreadsheets take for the plain ones.
const formulaStarts = "=+-@＝＋－＠"

// textCell escapes control characters, and puts an apostrophe before whatever could begin a formula. That is also after
// a semicolon or a comma: where lists are separated by semicolons, a spreadsheet splits there and ignores our quotes.
func textCell(text string) string {
	var cell strings.Builder
	atStart := true
	for _, r := range text {
		if atStart && strings.ContainsRune(formulaStarts, r) {
			cell.WriteByte('\'')
		}
		if unicode.IsPrint(r) {
			cell.WriteRune(r)
		} else {
			cell.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
		atStart = r == ';' || r == ',' || (atStart && (r == ' ' || r == '"'))
	}
	return cell.String()
}

func decimalCell(v *float64) string {
	if v == nil {
		return ""
	}
	return strconv.FormatFloat(*v, 'f', -1, 64)
}

func wholeCell(v *int64) string {
	if v == nil {
		return ""
	}
	return strconv.FormatInt(*v, 10)
}
