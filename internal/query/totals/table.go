package totals

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger/quota"
	"github.com/docket-queue/docket/internal/query"
)

const (
	// maxGroups bounds a report's memory, and its answer to some 100 MB.
	maxGroups = 200_000
	// maxParsed bounds the memory of the shapes that have been read.
	maxParsed = 1 << 16
)

// table sums days up into the cells of a report.
type table struct {
	*reporter
	by        columns
	labelKeys []string
	// ofQueues means that the rows are all that some queues hold, so that what those lend belongs to them.
	ofQueues bool

	pairs    dictionary[quota.FlavorResource] // numbers the accounts
	slots    dictionary[quota.FlavorResource] // numbers a group's cells; the flavor is empty unless the report is by it
	slotOf   []int                            // for each of pairs, or -1 for a resource that is not asked for
	parsed   map[shape][]portion
	groups   map[groupKey]*group
	overflow bool
}

type groupKey struct {
	owner  // only the fields that the report is by; labels has just the values
	period int
}

// group is the rows that differ only in flavor and resource.
type group struct {
	cells []cell
	// quota has the nominal quota that its share is of. It may be the group itself.
	quota *group
	shown bool
}

// cell is in the log's units and milliseconds.
type cell struct {
	admitted, idle, borrowed, preempted float64
	// measured is the part of admitted at whose time the queue's quota is known.
	measured      float64
	nominal, lent float64
	shared        bool
	jobs, waiting int64
	waits         []wait
}

func (g *group) cell(slot int) *cell {
	for len(g.cells) <= slot {
		g.cells = append(g.cells, cell{})
	}
	return &g.cells[slot]
}

func newTable(r *reporter) *table {
	t := &table{reporter: r, parsed: map[shape][]portion{}, groups: map[groupKey]*group{}}
	sets := map[query.Column]columns{
		query.ByCohort: ofCohort, query.ByClusterQueue: ofClusterQueue, query.ByNamespace: ofNamespace,
		query.ByLocalQueue: ofNamespace | ofLocalQueue, query.ByUser: ofUser, query.ByFlavor: ofFlavor,
	}
	for _, column := range r.result.By {
		t.by |= sets[column]
		if key, isLabel := column.LabelKey(); isLabel {
			t.by |= ofLabels
			t.labelKeys = append(t.labelKeys, key)
		}
	}
	t.ofQueues = t.by&^(ofCohort|ofClusterQueue|ofFlavor) == 0 && r.viewer.All && r.asked.Namespace == ""
	return t
}

func (t *table) portions(s shape) []portion {
	portions, found := t.parsed[s]
	if found {
		return portions
	}
	for _, a := range s.amounts() {
		number := int(t.pairs.number(a.FlavorResource))
		if number == len(t.slotOf) {
			t.slotOf = append(t.slotOf, t.slot(a.FlavorResource))
		}
		if t.slotOf[number] >= 0 {
			portions = append(portions, portion{number, float64(a.value)})
		}
	}
	if len(t.parsed) >= maxParsed {
		clear(t.parsed)
	}
	t.parsed[s] = portions
	return portions
}

func (t *table) slot(of quota.FlavorResource) int {
	if wanted := t.asked.Report.Resource; wanted != "" && wanted != of.Resource {
		return -1
	}
	if t.by&ofFlavor == 0 {
		of.Flavor = ""
	}
	return int(t.slots.number(of))
}

func (t *table) group(o *owner, by columns, period int) *group {
	key := groupKey{owner: *o, period: period}
	for i, field := range key.fields() {
		if by&(1<<i) == 0 {
			*field = ""
		}
	}
	if by&ofLabels != 0 {
		values := make([]string, len(t.labelKeys))
		for i, label := range t.labelKeys {
			values[i] = o.label(label)
		}
		key.labels = strings.Join(values, ",")
	}
	g := t.groups[key]
	if g == nil {
		if len(t.groups) >= maxGroups {
			t.overflow = true
			return nil
		}
		g = &group{}
		t.groups[key] = g
	}
	return g
}

// quotaGroup returns the group that counts the quota of an owner's queue, or nil if that is not asked for.
func (t *table) quotaGroup(o *owner, period int) *group {
	if t.asked.ClusterQueue != "" && t.asked.ClusterQueue != o.clusterQueue {
		return nil
	}
	return t.group(o, t.by&(ofCohort|ofClusterQueue), period)
}

// rowGroup returns the group that counts an owner's jobs, or nil if those are hidden or not asked for.
func (t *table) rowGroup(o *owner, period int) *group {
	q := &t.asked
	askedFor := cmp.Or(q.Namespace, o.namespace) == o.namespace && cmp.Or(q.ClusterQueue, o.clusterQueue) == o.clusterQueue
	if !askedFor || !t.viewer.Sees(o.namespace) {
		return nil
	}
	g := t.group(o, t.by, period)
	if g != nil && g.quota == nil {
		g.quota, g.shown = t.quotaGroup(o, period), true
	}
	return g
}

// sheet is one day, and what has been looked up for its owners and shapes.
type sheet struct {
	*table
	day    *day
	shapes [][]portion
	// owners has each one's group in the period that it was last needed for.
	owners []lookedUp
}

type lookedUp struct {
	group  *group
	period int // from 1
}

func (s *sheet) groupOf(owner uint32, period int) *group {
	known := &s.owners[owner]
	if known.period != period+1 {
		*known = lookedUp{s.rowGroup(&s.day.owners.items[owner], period), period + 1}
	}
	return known.group
}

// firstPeriod returns the first that ends after a time.
func (t *table) firstPeriod(after events.Time) int {
	if len(t.periods) == 1 && t.periods[0].to > after {
		return 0
	}
	return sort.Search(len(t.periods), func(i int) bool { return t.periods[i].to > after })
}

// addDay takes a sorted day. With unfinished, its marks are of waits that go on.
func (t *table) addDay(d *day, unfinished bool) error {
	s := &sheet{table: t, day: d, shapes: make([][]portion, len(d.shapes.items)), owners: make([]lookedUp, len(d.owners.items))}
	for i, shape := range d.shapes.items {
		s.shapes[i] = t.portions(shape)
	}
	start := d.number.start()
	for i := t.firstPeriod(start); i < len(t.periods) && t.periods[i].from < start.Add(dayLength); i++ {
		s.addHoldings(i)
	}
	for i := range d.marks {
		s.addMark(&d.marks[i], unfinished)
	}
	if t.overflow {
		return query.BadRequest(
			"the report would have over %d rows; choose fewer columns, a shorter period, or one namespace or ClusterQueue",
			maxGroups,
		)
	}
	return nil
}

// quotaEvent is the beginning or the end of a quotaSpan.
type quotaEvent struct {
	at     events.Duration
	begins bool
	span   *quotaSpan
}

// addHoldings goes through the day's changes of holdings and quotas in order, for its part in one period.
func (s *sheet) addHoldings(period int) {
	d, start := s.day, s.day.number.start()
	from, to := max(s.periods[period].from.Sub(start), 0), min(s.periods[period].to.Sub(start), dayLength)
	within := func(at events.Duration) float64 { return float64(min(max(at, from), to) - from) }
	trees := tree{}
	queues := make([]*node, len(d.owners.items))
	for i := range d.changes {
		if n := d.changes[i].owner; queues[n] == nil {
			o := &d.owners.items[n]
			queues[n] = trees.node(nodeName{o.clusterQueue, true})
			queues[n].shared = queues[n].shared || !s.viewer.Sees(o.namespace)
		}
	}
	quotas := quotaEvents(d.quotas)
	followQuotas := func(through events.Duration) {
		for ; len(quotas) > 0 && quotas[0].at <= through; quotas = quotas[1:] {
			s.followQuota(trees, quotas[0], within, period)
		}
	}
	for i := range d.changes {
		c := &d.changes[i]
		if len(quotas) > 0 && quotas[0].at <= c.at {
			followQuotas(c.at)
		}
		s.addChange(c, queues[c.owner], within(c.at), s.groupOf(c.owner, period))
	}
	followQuotas(dayLength)
}

func quotaEvents(spans []quotaSpan) []quotaEvent {
	all := make([]quotaEvent, 0, 2*len(spans))
	for i := range spans {
		if span := &spans[i]; span.from < span.to {
			all = append(all, quotaEvent{span.from, true, span}, quotaEvent{span.to, false, span})
		}
	}
	slices.SortStableFunc(all, func(a, b quotaEvent) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(bit(a.begins), bit(b.begins)))
	})
	return all
}

// addChange counts each span as its end less its beginning, so that it need not pair them.
func (s *sheet) addChange(c *change, queue *node, at float64, g *group) {
	const job = float64(oneJob)
	held, admitted, idle := float64(c.held)/job, float64(c.admitted)/job, float64(c.idle)/job
	for _, p := range s.shapes[c.shape] {
		a := queue.account(p.number, at)
		if c.held != 0 || c.admitted != 0 {
			a.advance(at, true)
			a.add(held*p.value, 0)
		}
		if g == nil {
			continue
		}
		sum := g.cell(s.slotOf[p.number])
		sum.admitted -= admitted * p.value * at
		sum.idle -= idle * p.value * at
		sum.borrowed -= held * p.value * a.served
		sum.measured -= admitted * p.value * a.known
		sum.shared = sum.shared || queue.shared
	}
}

func (s *sheet) followQuota(trees tree, e quotaEvent, within func(events.Duration) float64, period int) {
	span, at := e.span, within(e.at)
	n, nominal := trees.node(span.nodeName), s.portions(span.nominal)
	if e.begins {
		var parent *node
		if span.parent != "" {
			parent = trees.node(nodeName{name: span.parent})
		}
		n.place(at, span.isQueue, true, parent, nominal, s.portions(span.lendingLimits))
		return
	}
	n.place(at, span.isQueue, false, nil, nil, nil)
	o := owner{cohort: span.name}
	if span.isQueue {
		o = owner{cohort: span.parent, clusterQueue: span.name}
	}
	g := s.quotaGroup(&o, period)
	if g == nil {
		return
	}
	if s.ofQueues {
		g.quota, g.shown = g, true
	}
	for _, p := range nominal {
		a, sum := n.accounts[p.number], g.cell(s.slotOf[p.number])
		sum.nominal += p.value * (at - within(span.from))
		sum.lent += a.lent
		a.lent = 0
	}
}

// addMark counts a mark in each period that it bears on.
func (s *sheet) addMark(m *mark, unfinished bool) {
	end := s.day.number.start().Add(m.at)
	start := end.Add(-m.length)
	if m.kind == preempted {
		start = end
	}
	for i := s.firstPeriod(start); i < len(s.periods) && s.periods[i].from <= end; i++ {
		p := s.periods[i].interval
		if m.kind >= ranFirst && !m.isFirstRunIn(p, start, end, s.by) {
			continue
		}
		g := s.groupOf(m.owner, i)
		if g == nil {
			continue
		}
		portions := s.shapes[m.shape]
		for j, part := range portions {
			slot := s.slotOf[part.number]
			// A job may have one resource in two flavors. A shape is sorted by resource.
			again := j > 0 && slot == s.slotOf[portions[j-1].number]
			switch sum := g.cell(slot); {
			case m.kind == preempted:
				sum.preempted += part.value * float64(m.length) * float64(m.count)
			case again:
			case m.kind == waited:
				sum.waits = appendWait(sum.waits, min(end, p.to).Sub(start), m.count)
				if unfinished || end >= p.to {
					sum.waiting += m.count
				}
			default:
				sum.jobs += m.count
			}
		}
	}
}
