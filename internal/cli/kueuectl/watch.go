package kueuectl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/docket-queue/docket/internal/query"
)

// Watch is kubectl's flags for following a listing.
type Watch struct {
	// Only leaves out the first listing, and Events says of each row whether it was added, modified or deleted.
	Only, Events bool
}

const (
	// poll is how often what no watch announces is asked for: the scheduler's statuses, and all of a listing from the log.
	poll = 2 * time.Second
	// After a listing, a watch rests for restFactor times as long as that took, so that a long one does not keep the scheduler busy.
	restFactor = 9
	leastRest  = 50 * time.Millisecond
)

// Watch prints a listing, and then each row that changes, until ctx ends. It compares
// whole listings, so nothing stays unreported after a gap, however long.
func (s *Session) Watch(ctx context.Context, n *Noun, f Filter, o Output, w Watch) error {
	if s.Direct || f.At != (query.Moment{}) {
		return errors.New("--watch follows a cluster, so leave out --log, --data-dir, --nats-url and --at; or use replay --follow")
	}
	p, err := o.printer()
	if err != nil {
		return err
	}
	s.Notes = &onceEach{to: s.Notes}
	l, err := s.find(ctx, n, f, p)
	if err != nil {
		return err
	}
	out := &changes{Session: s, Watch: w, noun: n, withNamespace: n.Namespaced && f.AllNamespaces}
	if err := out.print(l, w.Only); err != nil {
		return err
	}
	var changed <-chan struct{}
	if l.answer == nil {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		if s.mirror, err = s.follow(ctx, n, f); err != nil {
			return err
		}
		changed = s.mirror.changed
	}
	for again := true; ; { // the first listing may have objects that the mirror never sees
		var tick <-chan time.Time
		if again || n == Workload || !s.mirror.holds(n) {
			tick = time.After(poll)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		case <-tick:
		}
		began := time.Now()
		l, err := s.find(ctx, n, f, p)
		again = err != nil
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil:
			s.note("The listing failed, and will be tried again: %v", err)
		default:
			if err := out.print(l, false); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
		case <-time.After(max(leastRest, restFactor*time.Since(began))):
		}
	}
}

// changes prints the rows in which a listing differs from the one before.
type changes struct {
	*Session
	Watch
	noun          *Noun
	withNamespace bool

	last   map[rowKey]shownRow
	widths []int // of the columns, once a row has been printed
}

type rowKey struct {
	namespace, name string
	job             query.Ref // only of a row with no name
}

type shownRow struct {
	row
	state string
}

// spans are the figures and times in a cell that is a sentence.
var spans = regexp.MustCompile(`[0-9][0-9.dhms]*`)

// state leaves out what changes with time alone, and the position, which changes for a whole queue at each start.
func (l *listing) state(r row) string {
	if (l.encoder != nil || l.names()) && r.version != "" {
		return r.version
	}
	var cells []string
	for i, cell := range r.cells {
		switch l.header[i] {
		case "AGE", "EXEC TIME", "POSITION IN QUEUE":
		case "MESSAGE":
			cells = append(cells, spans.ReplaceAllString(cell, ""))
		case "RESTARTS":
			count, _, _ := strings.Cut(cell, " (")
			cells = append(cells, count)
		default:
			cells = append(cells, cell)
		}
	}
	return strings.Join(cells, "\x00")
}

type change struct {
	event watch.EventType
	row
}

func (c *changes) print(l *listing, silently bool) error {
	var found []change
	var fresh []row
	now, jobs := make(map[rowKey]shownRow, len(l.rows)), map[query.Ref]bool{}
	for _, r := range l.rows {
		key, state := rowKey{namespace: r.namespace, name: r.name}, l.state(r)
		if r.name == "" {
			key.job = r.job
		}
		now[key], jobs[r.job] = shownRow{r, state}, true
		if old, known := c.last[key]; !known {
			found, fresh = append(found, change{watch.Added, r}), append(fresh, r)
		} else if old.state != state {
			found, fresh = append(found, change{watch.Modified, r}), append(fresh, r)
		}
	}
	var gone []change
	for key, old := range c.last {
		if _, stays := now[key]; !stays && (key.name != "" || !jobs[key.job]) { // a job that gets its Workload has not gone
			gone = append(gone, change{watch.Deleted, old.row})
		}
	}
	slices.SortFunc(gone, func(a, b change) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name), slices.Compare(a.cells, b.cells))
	})
	c.last = now
	if silently {
		return nil
	}
	if err := c.write(l, append(gone, found...)); err != nil {
		return err
	}
	c.noteWithoutWorkload(l, fresh)
	return nil
}

func (c *changes) write(l *listing, list []change) error {
	var table [][]string
	for _, ch := range list {
		cells := l.line(c.noun, ch.row, c.withNamespace)
		switch {
		case l.encoder != nil:
			value := ch.value
			if c.Events {
				value = map[string]any{"type": ch.event, "object": value}
			}
			if err := l.encode(c.Out, value); err != nil {
				return err
			}
		case cells == nil:
		case c.Events:
			table = append(table, slices.Concat([]string{string(ch.event)}, cells))
		default:
			table = append(table, cells)
		}
	}
	if c.widths == nil && len(table) > 0 && !l.NoHeaders && !l.names() {
		header := l.heading(c.withNamespace)
		if c.Events {
			header = slices.Concat([]string{"EVENT"}, header)
		}
		table = slices.Insert(table, 0, header)
	}
	_, err := io.WriteString(c.Out, c.align(table))
	return err
}

// align keeps the columns where earlier rows had them, unless a cell needs more room.
func (c *changes) align(table [][]string) string {
	const gap = 3
	for _, cells := range table {
		c.widths = append(c.widths, make([]int, max(len(cells)-len(c.widths), 0))...)
		for i, cell := range cells {
			c.widths[i] = max(c.widths[i], utf8.RuneCountInString(clean(cell)))
		}
	}
	var text strings.Builder
	for _, cells := range table {
		var line string
		for i, cell := range cells {
			line += fmt.Sprintf("%-*s", c.widths[i]+gap, clean(cell))
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return text.String()
}
