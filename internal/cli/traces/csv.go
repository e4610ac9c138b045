package traces

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/query/whatif"
)

// csvColumns are those of Docket's own format.
type csvColumns struct {
	name, submit, duration, limit, user, namespace, queue, priority, pods column
	resources                                                             []resourceColumn
}

type resourceColumn struct {
	column
	resource string
}

func (r *reader) readCSV(t *table) {
	r.trace.Format = whatif.FormatCSV
	r.marks.point.proven = t.separator != ";" // where that separates cells, a point may separate thousands
	c := csvColumns{
		name: t.column("name"), submit: t.column("submit"), duration: t.column("duration"), limit: t.column("limit"),
		user: t.column("user"), namespace: t.column("namespace"), queue: t.column("queue"), priority: t.column("priority"),
		pods: t.column("pods"),
	}
	for _, needed := range []column{c.name, c.submit, c.duration} {
		if !needed.exists() {
			r.fail("there is no column %s; a trace needs name, submit and duration", needed.title)
		}
	}
	c.resources = r.resourceColumns(t)
	if c.resources == nil && !slices.Contains(r.queues.resources, "pods") {
		r.fail("no column is a resource; name one as the queues do: %s", r.queues.allResources())
	}
	if !r.checkHeader(t) {
		return
	}
	lineOf := map[string]int{}
	for row := range r.rows(t) {
		j := r.csvJob(&c, row)
		if first := lineOf[j.name]; first != 0 && j.name != "" {
			r.bad(c.name.of(row), "give each job its own name, as line "+itoa(first)+" has this one")
		}
		lineOf[j.name] = r.line
		r.add(j)
	}
}

// resourceColumns keeps a resource that no queue covers, so that the scheduler says what becomes of its jobs.
func (r *reader) resourceColumns(t *table) (columns []resourceColumn) {
	for i, key := range t.keys {
		name := r.mapped(key)
		if known := slices.IndexFunc(r.queues.resources, func(s string) bool { return strings.EqualFold(s, key) }); known >= 0 {
			name = cmp.Or(name, r.queues.resources[known])
		} else if isResource(key) {
			name = cmp.Or(name, key)
		}
		if name == "" || t.used[i] {
			continue
		}
		if slices.ContainsFunc(columns, func(c resourceColumn) bool { return c.resource == name }) {
			r.fail("two columns stand for %s; remove one", name)
		}
		columns = append(columns, resourceColumn{t.column(key), name})
	}
	slices.SortFunc(columns, func(a, b resourceColumn) int { return cmp.Compare(a.resource, b.resource) })
	r.checkMapped(t.has)
	return columns
}

func isResource(name string) bool {
	domain, _, extended := strings.Cut(name, "/")
	if extended {
		return strings.Contains(domain, ".") && validation.IsQualifiedName(name) == nil
	}
	return name == cpu || name == memory || name == "ephemeral-storage" || strings.HasPrefix(name, "hugepages-")
}

func (r *reader) csvJob(c *csvColumns, row []string) *job {
	j := &job{name: c.name.of(row).text, submit: r.moment(c.submit.of(row)), duration: r.span(c.duration.of(row)), waited: whatif.Unknown}
	if j.name == "" {
		r.bad(c.name.of(row), "give each job a name")
	}
	j.user, j.pods = c.user.of(row).text, 1
	j.queue = queueName{ // Kubernetes' names have no capitals
		cmp.Or(strings.ToLower(c.namespace.of(row).text), r.Namespace), cmp.Or(strings.ToLower(c.queue.of(row).text), defaultName),
	}
	if limit := c.limit.of(row); limit.text != "" {
		j.limit = wholeSeconds(r.span(limit))
	}
	if priority := c.priority.of(row); priority.text != "" {
		j.priority = r.whole(priority, math.MinInt32)
	}
	if pods := c.pods.of(row); pods.text != "" {
		j.pods = r.whole(pods, 1)
	}
	if j.pods > 1 {
		r.noteJob("Where a job has several pods, each pod asks for the row's resources")
	}
	for _, column := range c.resources {
		if n := r.amount(column.of(row), column.resource); n > 0 {
			j.requests = append(j.requests, events.Quantity{Resource: column.resource, Value: n})
		}
	}
	return j
}

// wholeSeconds rounds up, so that no job is stopped before its limit.
func wholeSeconds(d events.Duration) int32 { return int32((d + events.Second - 1) / events.Second) }
