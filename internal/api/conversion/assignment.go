package conversion

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/utils/ptr"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/v1beta2"
)

const (
	// maxSlices is the schema's limit.
	maxSlices = 1000
	// sliceBytes is about what one more slice costs, as JSON, for each level.
	sliceBytes = 128
)

// TopologyAssignment returns a topology assignment as a status shows it, or nil for nil.
// Domains without pods are left out. Equal topology assignments give equal results.
func TopologyAssignment(l *events.TopologyAssignment) *v1beta2.TopologyAssignment {
	if l == nil || len(l.Levels) == 0 {
		return nil
	}
	var rows []row
	for _, d := range l.Domains {
		if d.Count > 0 {
			values := strings.SplitN(d.Path, "/", len(l.Levels))
			rows = append(rows, row{append(values, make([]string, len(l.Levels)-len(values))...), d.Count})
		}
	}
	runs := kindred(rows)
	for price := sliceBytes * len(l.Levels); ; price *= 2 {
		runs = joined(runs, price)
		if len(runs) <= maxSlices {
			break
		}
	}
	a := &v1beta2.TopologyAssignment{Levels: slices.Clone(l.Levels), Slices: make([]v1beta2.TopologyAssignmentSlice, len(runs))}
	for i, r := range runs {
		a.Slices[i], rows = r.slice(rows[:r.rows]), rows[r.rows:]
	}
	return a
}

// ReadTopologyAssignment returns what a status says of a topology assignment, or nil for nil.
func ReadTopologyAssignment(a *v1beta2.TopologyAssignment) *events.TopologyAssignment {
	if a == nil {
		return nil
	}
	l := &events.TopologyAssignment{Levels: slices.Clone(a.Levels)}
	for _, slice := range a.Slices {
		rows, repeats := len(slice.PodCounts.Individual), int64(1)
		for _, level := range slice.ValuesPerLevel {
			if level.Individual != nil {
				rows = max(rows, len(level.Individual.Roots))
			}
		}
		if rows == 0 { // it names one domain, however many times
			rows, repeats = 1, int64(slice.DomainCount)
		}
		for i := range rows {
			pods := ptr.Deref(slice.PodCounts.Universal, 0)
			if i < len(slice.PodCounts.Individual) {
				pods = slice.PodCounts.Individual[i]
			}
			if pods > 0 && repeats > 0 {
				l.Domains = append(
					l.Domains,
					events.Domain{Path: pathOf(slice.ValuesPerLevel, i), Count: int32(min(int64(pods)*repeats, math.MaxInt32))},
				)
			}
		}
	}
	return l
}

func pathOf(levels []v1beta2.TopologyLevelValues, domain int) string {
	values := make([]string, len(levels))
	for i, level := range levels {
		values[i] = ptr.Deref(level.Universal, "")
		if each := level.Individual; each != nil && domain < len(each.Roots) {
			values[i] = each.Prefix + each.Roots[domain] + each.Suffix
		}
	}
	return strings.Join(values, "/")
}

type row struct {
	values []string
	pods   int32
}

// run is some consecutive rows, which may become a slice.
type run struct {
	rows    int
	columns []column
}

// column is what a run's values of one level have in common.
type column struct {
	prefix, suffix  string // these may overlap
	shortest, bytes int
	varies          bool
}

func (c column) with(other column) column {
	head, tail := 0, 0
	for head < min(len(c.prefix), len(other.prefix)) && c.prefix[head] == other.prefix[head] && c.prefix[head] < utf8.RuneSelf {
		head++
	}
	for a, b := len(c.suffix)-1, len(other.suffix)-1; tail <= min(a, b) && c.suffix[a-tail] == other.suffix[b-tail] && c.suffix[a-tail] < utf8.RuneSelf; {
		tail++
	}
	c.varies = c.varies || other.varies || c.prefix != other.prefix
	if c.varies {
		c.prefix, c.suffix = c.prefix[:head], c.suffix[len(c.suffix)-tail:]
	}
	c.shortest, c.bytes = min(c.shortest, other.shortest), c.bytes+other.bytes
	return c
}

// ending is the part of the suffix that no value needs for the prefix.
func (c column) ending() string {
	return c.suffix[max(len(c.prefix)+len(c.suffix)-c.shortest, 0):]
}

func (r run) with(other run) run {
	sum := run{r.rows + other.rows, make([]column, len(r.columns))}
	for i, c := range r.columns {
		sum.columns[i] = c.with(other.columns[i])
	}
	return sum
}

// bytes is the size of the roots as JSON.
func (r run) bytes() (n int) {
	for _, c := range r.columns {
		if c.varies {
			n += c.bytes + r.rows*(len(`"",`)-len(c.prefix)-len(c.ending()))
		}
	}
	return n
}

// kindred groups rows that differ only after the last hyphen, as the nodes of a pool do.
func kindred(rows []row) (runs []run) {
	stem := func(r row) string {
		name := r.values[len(r.values)-1]
		return name[:strings.LastIndexByte(name, '-')+1]
	}
	for i, r := range rows {
		one := run{1, make([]column, len(r.values))}
		for level, value := range r.values {
			one.columns[level] = column{prefix: value, suffix: value, shortest: len(value), bytes: len(value)}
		}
		above, last := len(r.values)-1, len(runs)-1
		if i > 0 && runs[last].rows < maxSliceDomains && stem(r) == stem(rows[i-1]) &&
			slices.Equal(r.values[:above], rows[i-1].values[:above]) {
			runs[last] = runs[last].with(one)
		} else {
			runs = append(runs, one)
		}
	}
	return runs
}

// joined merges neighbours where that adds fewer bytes than a slice's price.
func joined(runs []run, price int) (out []run) {
	for _, r := range runs {
		for len(out) > 0 {
			last := out[len(out)-1]
			both := last.with(r)
			if both.rows > maxSliceDomains || both.bytes() > last.bytes()+r.bytes()+price {
				break
			}
			out, r = out[:len(out)-1], both
		}
		out = append(out, r)
	}
	return out
}

func (r run) slice(rows []row) v1beta2.TopologyAssignmentSlice {
	slice := v1beta2.TopologyAssignmentSlice{
		DomainCount:    int32(len(rows)),
		ValuesPerLevel: make([]v1beta2.TopologyLevelValues, len(r.columns)),
	}
	for level, c := range r.columns {
		if !c.varies {
			slice.ValuesPerLevel[level].Universal = new(c.prefix)
			continue
		}
		each := &v1beta2.TopologyIndividualValues{Prefix: c.prefix, Suffix: c.ending(), Roots: make([]string, len(rows))}
		for i, row := range rows {
			each.Roots[i] = row.values[level][len(each.Prefix) : len(row.values[level])-len(each.Suffix)]
		}
		slice.ValuesPerLevel[level].Individual = each
	}
	counts := make([]int32, len(rows))
	for i, row := range rows {
		counts[i] = row.pods
	}
	if allEqual(counts) {
		slice.PodCounts.Universal = new(counts[0])
	} else {
		slice.PodCounts.Individual = counts
	}
	return slice
}
