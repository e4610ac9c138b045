package totals

import (
	"cmp"
	"maps"
	"slices"

	"github.com/docket-queue/docket/events"
)

const (
	dayLength = 24 * events.Hour
	// keptDays is 13 of the longest months, and a few days for time zones and for whoever asks late.
	keptDays = 410
	// grain is the finest step of any time zone's offset. A busy day is rounded to it.
	grain = 15 * events.Minute
	// oneJob is a job's weight. It is the grain, so that a job that holds quota for a part of one has a whole number.
	oneJob = int64(grain)
)

// dayNumber counts days since the epoch.
type dayNumber int64

func dayOf(t events.Time) dayNumber { return dayNumber(max(t, 0) / events.Time(dayLength)) }

func (n dayNumber) start() events.Time { return events.Time(n) * events.Time(dayLength) }

// weights count jobs: all that hold quota, those of them that are admitted, and those that do not run.
type weights struct{ held, admitted, idle int64 }

func (w weights) times(n int64) weights { return weights{w.held * n, w.admitted * n, w.idle * n} }

// subject is an owner and a shape, by their places in a day's lists.
type subject struct{ owner, shape uint32 }

func (s subject) compare(other subject) int {
	return cmp.Or(cmp.Compare(s.owner, other.owner), cmp.Compare(s.shape, other.shape))
}

// change says that from a time of the day on there are more or fewer jobs of a subject. A day's changes add up to none.
type change struct {
	at events.Duration
	subject
	weights
}

// markKind is stored.
type markKind uint8

const (
	waited    markKind = iota // for length, until at
	preempted                 // a run lost length of time at this shape
	ranFirst                  // for length, until at
	ranAgain                  // the same, for a job that had run until pause before that
)

// mark is something that has ended at a time of the day, count times.
type mark struct {
	at events.Duration
	subject
	kind          markKind
	moved         columns // in which a run differs from the one before
	length, pause events.Duration
	count         int64
}

// nodeName names a ClusterQueue or a cohort.
type nodeName struct {
	name    string
	isQueue bool
}

// nodeQuota is a node's place in its tree, and its own quota.
type nodeQuota struct {
	parent                 string
	nominal, lendingLimits shape
}

type quotaSpan struct {
	from, to events.Duration
	nodeName
	nodeQuota
}

// dictionary numbers its items in the order in which they come.
type dictionary[T comparable] struct {
	items []T
	index map[T]uint32 // nil until it is needed
}

func (d *dictionary[T]) number(item T) uint32 {
	if d.index == nil {
		d.index = make(map[T]uint32, len(d.items))
		for i, known := range d.items {
			d.index[known] = uint32(i)
		}
	}
	n, found := d.index[item]
	if !found {
		n = uint32(len(d.items))
		d.items, d.index[item] = append(d.items, item), n
	}
	return n
}

// day is what was noted for one day of UTC. What is noted after the day was sealed goes into another of the same number.
type day struct {
	number  dayNumber
	owners  dictionary[owner]
	shapes  dictionary[shape]
	changes []change
	marks   []mark
	quotas  []quotaSpan
	// rounded is up to which time of the day only the grain is known.
	rounded events.Duration
	// shrunkTo is how many entries it had after it was last made smaller.
	shrunkTo int
}

func (d *day) entries() int { return len(d.changes) + len(d.marks) + len(d.quotas) }

func (d *day) subject(o *owner, s shape) subject {
	return subject{d.owners.number(*o), d.shapes.number(s)}
}

func (d *day) clone() *day {
	c := *d
	c.owners = dictionary[owner]{items: slices.Clip(d.owners.items)}
	c.shapes = dictionary[shape]{items: slices.Clip(d.shapes.items)}
	c.changes, c.marks, c.quotas = slices.Clone(d.changes), slices.Clone(d.marks), slices.Clone(d.quotas)
	return &c
}

// earliest returns the first time that any of the day's entries tells of.
func (d *day) earliest() events.Time {
	var first events.Duration
	for i := range d.marks {
		if m := &d.marks[i]; m.kind != preempted {
			first = min(first, m.at-m.length)
		}
	}
	return d.number.start().Add(first)
}

// sort puts changes and marks in order of time, and merges those that are alike.
func (d *day) sort() {
	slices.SortFunc(d.changes, func(a, b change) int {
		if a.at != b.at {
			return cmp.Compare(a.at, b.at)
		}
		return a.compare(b.subject)
	})
	changes := d.changes[:0]
	for _, c := range d.changes {
		if last := len(changes) - 1; last >= 0 && changes[last].at == c.at && changes[last].subject == c.subject {
			sum := changes[last].weights
			changes[last].weights = weights{sum.held + c.held, sum.admitted + c.admitted, sum.idle + c.idle}
		} else {
			changes = append(changes, c)
		}
	}
	d.changes = slices.DeleteFunc(changes, func(c change) bool { return c.weights == weights{} })

	slices.SortFunc(d.marks, markOrder)
	marks := d.marks[:0]
	for _, m := range d.marks {
		if last := len(marks) - 1; last >= 0 && markOrder(marks[last], m) == 0 {
			marks[last].count += m.count
		} else {
			marks = append(marks, m)
		}
	}
	d.marks = marks
}

func markOrder(a, b mark) int {
	if a.at != b.at {
		return cmp.Compare(a.at, b.at)
	}
	return cmp.Or(a.compare(b.subject), cmp.Compare(a.kind, b.kind), cmp.Compare(a.moved, b.moved),
		cmp.Compare(a.length, b.length), cmp.Compare(a.pause, b.pause))
}

// days are those that are not sealed.
type days map[dayNumber]*day

func (ds days) at(t events.Time) (*day, events.Duration) {
	n := dayOf(t)
	if ds[n] == nil {
		ds[n] = &day{number: n}
	}
	return ds[n], max(t.Sub(n.start()), 0)
}

func (ds days) inOrder() []*day {
	return slices.SortedFunc(maps.Values(ds), func(a, b *day) int { return cmp.Compare(a.number, b.number) })
}

// split visits the part that a span has in each day that is kept.
func (ds days) split(from, to events.Time, visit func(d *day, from, to events.Duration)) {
	for from = max(from, (dayOf(to) - keptDays).start(), 0); from < to; {
		d, at := ds.at(from)
		end := min(to.Sub(d.number.start()), dayLength)
		visit(d, at, end)
		from = d.number.start().Add(end)
	}
}

func (ds days) addHolding(o *owner, s shape, w weights, from, to events.Time) {
	ds.split(from, to, func(d *day, from, to events.Duration) {
		of := d.subject(o, s)
		d.changes = append(d.changes, change{from, of, w}, change{to, of, w.times(-1)})
	})
}

// addMark fills in the mark's time, subject and count.
func (ds days) addMark(o *owner, s shape, at events.Time, m mark) {
	var d *day
	d, m.at = ds.at(at)
	m.subject, m.count = d.subject(o, s), 1
	d.marks = append(d.marks, m)
}
