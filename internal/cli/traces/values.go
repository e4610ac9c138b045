package traces

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/events"
)

const (
	// latestSecond is in the year 5138. Milliseconds since 1970 are beyond it.
	latestSecond = 1e11
	// maxAmount is exact as a float, and fits an int64 in thousandths.
	maxAmount = 1 << 53
)

var (
	// The exponent is short, since a quantity's is written out.
	numberForm   = regexp.MustCompile(`^[+-]?(\d{1,30}([.,]\d{0,30})?|[.,]\d{1,30})([eE][+-]?\d{1,2}|[A-Za-z]{1,2})?$`)
	thousandsToo = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}[A-Za-z]{0,2}$`)
	clockForm    = regexp.MustCompile(`^(?:(\d{1,5})-)?(?:(\d{1,6}):)?(\d{1,2}):([0-5]\d(?:\.\d{1,9})?)$`)
)

// bad records that a cell cannot be read.
func (r *reader) bad(c cell, cure string) {
	if c.text == "" {
		r.fail("%s is empty; %s", c.title, cure)
	} else {
		r.fail("%s is %.60q; %s", c.title, c.text, cure)
	}
}

// decimalMarks settles what 1,234 and 1.234 mean in a file: a fraction only if the
// mark is decimal in some number where it can be nothing else.
type decimalMarks struct{ comma, point decimalMark }

type decimalMark struct {
	proven bool
	// The first number in which it may separate thousands:
	doubt cell
	line  int
}

// decimal returns a number, with or without a suffix, as Go writes it. It returns "" for anything else.
func (r *reader) decimal(c cell) string {
	if !numberForm.MatchString(c.text) {
		return ""
	}
	mark := &r.marks.point
	if strings.Contains(c.text, ",") {
		mark = &r.marks.comma
	}
	switch {
	case !strings.ContainsAny(c.text, ".,"):
	case !thousandsToo.MatchString(c.text):
		mark.proven = true
	case mark.line == 0:
		mark.doubt, mark.line = c, r.line
	}
	return strings.Replace(c.text, ",", ".", 1)
}

func (r *reader) checkMarks() {
	for _, mark := range []decimalMark{r.marks.comma, r.marks.point} {
		if mark.line != 0 && !mark.proven {
			r.line = mark.line
			r.bad(
				mark.doubt,
				"that may be a fraction or have a thousands separator; write it without the separator, or with a fourth decimal",
			)
		}
	}
}

func (r *reader) number(c cell) (float64, bool) {
	n, err := strconv.ParseFloat(r.decimal(c), 64)
	return n, err == nil
}

func (r *reader) whole(c cell, least int32) int32 {
	n, ok := r.number(c)
	if !ok || n != math.Trunc(n) || n < float64(least) || n > math.MaxInt32 {
		r.bad(c, "write a whole number from "+strconv.Itoa(int(least))+" to "+strconv.Itoa(math.MaxInt32))
		return max(least, 0)
	}
	return int32(n)
}

func ofSeconds(seconds float64) events.Duration { return events.Duration(math.Round(seconds * 1000)) }

// span reads seconds, [days-]hours:minutes:seconds, or a form such as 1h30m.
func (r *reader) span(c cell) events.Duration {
	seconds, ok := r.number(c)
	if !ok && strings.Count(c.text, ":") == 2 { // 10:30 may be hours or minutes
		seconds, ok = clock(c.text)
	}
	if !ok {
		d, err := time.ParseDuration(c.text)
		seconds, ok = d.Seconds(), err == nil
	}
	if !ok || seconds < 0 || seconds > math.MaxInt32 {
		r.bad(c, "write seconds, from 0 to "+strconv.Itoa(math.MaxInt32)+", or a time such as 1:30:00")
		return 0
	}
	return ofSeconds(seconds)
}

// clock reads [days-][hours:]minutes:seconds.
func clock(text string) (seconds float64, ok bool) {
	parts := clockForm.FindStringSubmatch(text)
	if parts == nil || (parts[1] != "" && parts[2] == "") {
		return 0, false
	}
	for i, unit := range []float64{24 * 3600, 3600, 60, 1} {
		n, _ := strconv.ParseFloat(parts[i+1], 64) // a part that is left out is 0
		seconds += n * unit
	}
	return seconds, true
}

// A fraction of a second may follow the seconds of any of these.
var dateLayouts = []string{
	"2006-01-02T15:04:05", time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05 Z0700",
	"2006-01-02T15:04:05 Z07:00", "2006-01-02T15:04:05 UTC", "2006-01-02T15:04", "2006-01-02T15:04Z07:00", time.DateOnly,
}

// date reads only forms that begin with the year, as the others do not say which is the month.
func date(text string) (events.Time, bool) {
	text = strings.ReplaceAll(strings.ToUpper(text), "/", "-")
	if day := len(time.DateOnly); len(text) > day && text[day] == ' ' {
		text = text[:day] + "T" + text[day+1:]
	}
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return events.Time(t.UnixMilli()), true
		}
	}
	return 0, false
}

// serials finds out whether a spreadsheet has turned dates into days since 1900. Those of
// the years 1970 to 2100 lie in a narrow range, and have more decimals than a clock gives.
type serials struct {
	ruledOut bool
	example  cell
	line     int
}

func (s *serials) see(c cell, n float64, line int) {
	s.ruledOut = s.ruledOut || n < 25_569 || n > 73_051
	if mark := strings.IndexAny(c.text, ".,"); s.line == 0 && mark >= 0 && len(c.text)-mark > 4 {
		s.example, s.line = c, line
	}
}

func (r *reader) checkSerials() {
	if s := r.serials; s.line != 0 && !s.ruledOut {
		r.line = s.line
		r.bad(s.example, "that looks like a spreadsheet's count of days; write dates such as 2026-03-01 09:30:00, "+
			"or seconds with three decimals at most")
	}
}

// moment reads seconds, or a date as the time since 1970.
func (r *reader) moment(c cell) events.Duration {
	seconds, isNumber := r.number(c)
	at, ok := ofSeconds(min(seconds, latestSecond)), seconds >= 0
	if !isNumber {
		t, isDate := date(c.text)
		at, ok = events.Duration(t), isDate && t >= 0
	}
	if isNumber {
		r.serials.see(c, seconds, r.line)
	}
	if ok && r.timesFrom == 0 {
		r.dated, r.timesFrom = !isNumber, r.line
	}
	switch {
	case !ok:
		r.bad(c, "write seconds from 0, or a date from 1970 on, such as 2026-03-01T09:30:00Z")
	case seconds >= latestSecond:
		r.bad(c, "that is thousands of years; write seconds, not milliseconds")
	case r.dated == isNumber:
		r.bad(c, "write all times as seconds or all as dates, as in line "+strconv.Itoa(r.timesFrom))
	}
	return at
}

// amount reads a Kubernetes quantity, into the units of events.Quantity.
func (r *reader) amount(c cell, name string) int64 {
	if c.text == "" {
		return 0
	}
	q, err := resource.ParseQuantity(r.decimal(c))
	switch {
	case err != nil || q.Sign() < 0 || q.CmpInt64(maxAmount) > 0:
		r.bad(c, "write an amount as in a pod's requests, such as 4, 500m or 16Gi")
	case name == cpu:
		return q.MilliValue()
	case !divisible(name) && q.CmpInt64(q.Value()) != 0:
		r.bad(c, "a pod can ask only for a whole number of those")
	default:
		return q.Value()
	}
	return 0
}
