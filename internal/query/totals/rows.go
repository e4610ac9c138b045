package totals

import (
	"math"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
)

// wait has whole seconds in its upper half, and how many jobs waited that long in its lower, so that it sorts as a number.
type wait uint64

func appendWait(waits []wait, length events.Duration, count int64) []wait {
	return append(waits, wait(min(max(length/events.Second, 0), math.MaxUint32))<<32|wait(uint32(count)))
}

func (w wait) seconds() int64 { return int64(w >> 32) }

func (w wait) count() int64 { return int64(uint32(w)) }

// percentile returns the shortest wait that so many hundredths of all are no longer than. It reorders the waits, but
// sorts only as far as it must.
func percentile(waits []wait, hundredths int64) int64 {
	var all int64
	for _, w := range waits {
		all += w.count()
	}
	rank := (all*hundredths + 99) / 100
	for {
		pivot := waits[len(waits)/2].seconds()
		shorter, longer := 0, len(waits)
		var below, equal int64
		for i := 0; i < longer; {
			switch w := waits[i]; {
			case w.seconds() < pivot:
				waits[i], waits[shorter] = waits[shorter], w
				below += w.count()
				shorter++
				i++
			case w.seconds() > pivot:
				longer--
				waits[i], waits[longer] = waits[longer], w
			default:
				equal += w.count()
				i++
			}
		}
		switch {
		case rank <= below && shorter > 0:
			waits = waits[:shorter]
		case rank > below+equal && longer < len(waits):
			waits, rank = waits[longer:], rank-below-equal
		default:
			return pivot
		}
	}
}

// Seconds converts a row's hours to seconds of a core, a byte, or one of its resource.
func Seconds(row *query.ReportRow, hours float64) float64 {
	_, size := quota.ShownUnit(row.Resource)
	return quota.Units(row.Resource, hours*size) * float64(events.Hour/events.Second)
}

// rounded drops what is left of sums that cancel.
func rounded(x float64) float64 { return positive(math.Round(x*1e6) / 1e6) }

func (t *table) rows() []query.ReportRow {
	rows := []query.ReportRow{}
	for key, g := range t.groups {
		if !g.shown {
			continue
		}
		for slot := range g.cells {
			if row, worthShowing := t.row(g, slot); worthShowing {
				row.Keys = t.keys(&key, t.slots.items[slot].Flavor)
				rows = append(rows, row)
			}
		}
	}
	slices.SortFunc(rows, func(a, b query.ReportRow) int {
		if order := slices.Compare(a.Keys, b.Keys); order != 0 {
			return order
		}
		return strings.Compare(a.Resource, b.Resource)
	})
	return rows
}

func (t *table) row(g *group, slot int) (row query.ReportRow, worthShowing bool) {
	c := &g.cells[slot]
	row.Resource = t.slots.items[slot].Resource
	var size float64
	row.Unit, size = quota.ShownUnit(row.Resource)
	hours := func(sum float64) float64 { return rounded(sum / size / float64(events.Hour)) }
	row.Hours, row.PreemptedHours, row.IdleHours = hours(c.admitted), hours(c.preempted), hours(c.idle)
	row.Jobs, row.Waiting = c.jobs, c.waiting
	if !c.shared { // or else it would tell how much the others hold
		row.BorrowedHours = new(hours(c.borrowed))
	}
	if t.ofQueues {
		row.LentHours = new(hours(c.lent))
	}
	if g.quota != nil && slot < len(g.quota.cells) && g.quota.cells[slot].nominal > 0 {
		nominal := g.quota.cells[slot].nominal
		row.NominalHours, row.ShareOfNominal = hours(nominal), new(rounded(c.measured/nominal))
	}
	if len(c.waits) > 0 {
		row.MedianWaitSeconds, row.P95WaitSeconds = new(percentile(c.waits, 50)), new(percentile(c.waits, 95))
		row.LongestWaitSeconds = new(slices.Max(c.waits).seconds())
	}
	used := row.Hours+row.PreemptedHours+row.IdleHours > 0 || row.Jobs > 0 || len(c.waits) > 0
	return row, used || (t.ofQueues && c.nominal > 0)
}

func (t *table) keys(key *groupKey, flavor string) []string {
	keys := make([]string, len(t.result.By))
	labels := key.labels
	for i, column := range t.result.By {
		switch column {
		case query.ByCohort:
			keys[i] = key.cohort
		case query.ByClusterQueue:
			keys[i] = key.clusterQueue
		case query.ByLocalQueue:
			keys[i] = key.namespace + "/" + key.localQueue
		case query.ByNamespace:
			keys[i] = key.namespace
		case query.ByUser:
			keys[i] = key.user
		case query.ByFlavor:
			keys[i] = flavor
		case query.ByDay:
			keys[i] = t.periods[key.period].date
		default:
			keys[i], labels, _ = strings.Cut(labels, ",")
		}
	}
	return keys
}
