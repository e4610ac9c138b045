package totals

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/docket-queue/docket/events"
)

// A day is exact to the millisecond until it has maxEntries. Beyond that it is cut down to a size that depends on the
// numbers of namespaces, queues and resources, and no longer on that of jobs.
const (
	// maxEntries are some 20,000 jobs, and about a megabyte.
	maxEntries = 100_000
	// maxValues is how many values of a label a namespace keeps. The rarer ones become other.
	maxValues = 100
	// maxOwners is how many keep their labels, and then how many keep their user and LocalQueue.
	maxOwners = 8192
	// maxShapes is how many are kept whole. Beyond that, each is split into powers of digitBase.
	maxShapes = 1024
	digitBase = 1024
	// waitBits keeps a rounded wait within about 3%.
	waitBits = 6
)

// other stands for the values that a busy day has no room for. No label or LocalQueue can have that name.
const other = "(other)"

func (d *day) tooLarge() bool { return d.entries() > max(maxEntries, 2*d.shrunkTo) }

// shrunk returns the day with its rarest owners merged. If that saves space, it is also rounded, up to a multiple of the grain.
func (d *day) shrunk(through events.Duration) *day {
	exact := d.withFewerOwners()
	exact.sort()
	result := exact
	if through > 0 && (d.rounded > 0 || exact.entries() > maxEntries) {
		if rounded := exact.roundedThrough(through); d.rounded > 0 || rounded.entries() < exact.entries()*3/4 {
			result = rounded
		}
	}
	result.shrunkTo = result.entries()
	return result
}

func (d *day) withFewerOwners() *day {
	busy := make([]int, len(d.owners.items))
	for i := range d.changes {
		busy[d.changes[i].owner]++
	}
	for i := range d.marks {
		busy[d.marks[i].owner] += int(d.marks[i].count)
	}
	owners := slices.Clone(d.owners.items)
	dropRareValues(owners, busy)
	allOther := func(key, _ string) (string, string) { return key, other }
	foldRarest(owners, busy, func(o *owner) { o.labels = o.withLabels(allOther) })
	foldRarest(owners, busy, func(o *owner) { o.labels, o.user, o.localQueue = o.withLabels(allOther), other, other })

	c := d.clone()
	c.owners = dictionary[owner]{}
	numbers := make([]uint32, len(owners))
	for i := range owners {
		numbers[i] = c.owners.number(owners[i])
	}
	for i := range c.changes {
		c.changes[i].owner = numbers[c.changes[i].owner]
	}
	for i := range c.marks {
		c.marks[i].owner = numbers[c.marks[i].owner]
	}
	return c
}

// dropRareValues goes by namespace and key, so that a label with a value for each job costs no other label anything.
func dropRareValues(owners []owner, busy []int) {
	type scope struct{ namespace, key string }
	counts := map[scope]map[string]int{}
	for i := range owners {
		owners[i].withLabels(func(key, value string) (string, string) {
			in := scope{owners[i].namespace, key}
			if counts[in] == nil {
				counts[in] = map[string]int{}
			}
			counts[in][value] += busy[i]
			return key, value
		})
	}
	for _, values := range counts {
		ranked := slices.SortedFunc(maps.Keys(values), func(a, b string) int {
			return cmp.Or(cmp.Compare(values[b], values[a]), strings.Compare(a, b))
		})
		for _, value := range ranked[min(maxValues, len(ranked)):] {
			delete(values, value)
		}
	}
	for i := range owners {
		owners[i].labels = owners[i].withLabels(func(key, value string) (string, string) {
			if _, kept := counts[scope{owners[i].namespace, key}][value]; !kept {
				value = other
			}
			return key, value
		})
	}
}

// foldRarest changes all but the maxOwners busiest of the owners that differ.
func foldRarest(owners []owner, busy []int, fold func(*owner)) {
	var distinct dictionary[owner]
	counts := map[owner]int{}
	for i, o := range owners {
		distinct.number(o)
		counts[o] += busy[i]
	}
	if len(counts) <= maxOwners {
		return
	}
	slices.SortStableFunc(distinct.items, func(a, b owner) int { return cmp.Compare(counts[b], counts[a]) })
	for _, o := range distinct.items[maxOwners:] {
		delete(counts, o)
	}
	for i := range owners {
		if _, kept := counts[owners[i]]; !kept {
			fold(&owners[i])
		}
	}
}

func floorToGrain(t events.Duration) events.Duration { return t - t%grain }

func ceilToGrain(t events.Duration) events.Duration { return floorToGrain(t + grain - 1) }

// part is a shape, and how many of it go into another.
type part struct {
	shape uint32
	times int64
}

// roundedThrough keeps the hours and the number of jobs of each grain exact.
func (d *day) roundedThrough(through events.Duration) *day {
	c := &day{number: d.number, owners: d.owners, rounded: max(through, d.rounded)}
	parts, kinds := c.takeShapes(d.shapes.items)
	for _, old := range d.changes {
		for _, p := range parts[old.shape] {
			of := subject{old.owner, p.shape}
			if old.at >= c.rounded || old.at%grain == 0 {
				c.changes = append(c.changes, change{old.at, of, old.times(p.times)})
				continue
			}
			// Between two grains, only whole jobs come and go.
			jobs := weights{old.held / oneJob, old.admitted / oneJob, old.idle / oneJob}.times(p.times)
			start, into := floorToGrain(old.at), int64(old.at%grain)
			c.changes = append(c.changes, change{start, of, jobs.times(oneJob - into)}, change{start + grain, of, jobs.times(into)})
		}
	}
	lost := map[mark]int{} // where in c.marks the sum is
	for _, m := range d.marks {
		if m.kind != preempted {
			m.shape = kinds[m.shape]
			c.marks = append(c.marks, m.roundedThrough(c.rounded))
			continue
		}
		for _, p := range parts[m.shape] {
			sum := m.roundedThrough(c.rounded)
			sum.shape, sum.length, sum.count = p.shape, 0, 1
			if _, found := lost[sum]; !found {
				lost[sum], c.marks = len(c.marks), append(c.marks, sum)
			}
			c.marks[lost[sum]].length += m.length * events.Duration(m.count*p.times)
		}
	}
	c.quotas = roundedQuotas(d.quotas, c.rounded)
	c.sort()
	return c
}

// takeShapes enters shapes in the day's list. For each it returns its parts, and one that has the same resources.
func (d *day) takeShapes(shapes []shape) (parts [][]part, kinds []uint32) {
	parts, kinds = make([][]part, len(shapes)), make([]uint32, len(shapes))
	for i, s := range shapes {
		if len(shapes) <= maxShapes {
			kinds[i] = d.shapes.number(s)
			parts[i] = []part{{kinds[i], 1}}
			continue
		}
		amounts := s.amounts()
		for j, a := range amounts {
			for rest, power := a.value, int64(1); rest > 0; rest, power = rest/digitBase, power*digitBase {
				if digit := rest % digitBase; digit > 0 {
					parts[i] = append(parts[i], part{d.shapes.number(shapeOf(amount{a.FlavorResource, power})), digit})
				}
			}
			amounts[j].value = 1
		}
		kinds[i] = d.shapes.number(shapeOf(amounts...))
	}
	return parts, kinds
}

// roundedThrough moves none of a run's times past a grain, nor any that lies in another day.
func (m mark) roundedThrough(through events.Duration) mark {
	if m.at >= through {
		return m
	}
	switch m.kind {
	case preempted:
		m.at = floorToGrain(m.at)
	case waited:
		seconds := uint64(m.length / events.Second)
		spare := max(bits.Len64(seconds)-waitBits, 0)
		m.at, m.length = floorToGrain(m.at)+grain-1, events.Duration(seconds>>spare<<spare)*events.Second
	case ranFirst, ranAgain:
		start := m.at - m.length
		before := start - m.pause
		m.at = ceilToGrain(max(m.at, start+1))
		if start > 0 {
			start = floorToGrain(start)
		}
		if before > 0 {
			before = ceilToGrain(before)
		}
		m.length = m.at - start
		if m.kind == ranAgain {
			m.pause = start - before
		}
	}
	return m
}

// roundedQuotas leaves the spans alone unless quotas change so often that they fill the day.
func roundedQuotas(spans []quotaSpan, through events.Duration) []quotaSpan {
	if len(spans) <= maxEntries/4 {
		return spans
	}
	var kept []quotaSpan
	for _, span := range spans {
		for _, t := range []*events.Duration{&span.from, &span.to} {
			if *t < through {
				*t = floorToGrain(*t)
			}
		}
		if span.from < span.to {
			kept = append(kept, span)
		}
	}
	return kept
}
