package kueuectl

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/docket-queue/docket/internal/explain"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/terminal"
)

// node is a cohort, a ClusterQueue or a LocalQueue.
type node struct {
	label, note string
	quotas      []query.Quota
	query.Counts
	children []*node
}

// Tree prints the cohorts and their queues, with what each uses.
func (s *Session) Tree(ctx context.Context, f TreeFilter, o Output) error {
	p, err := o.printer()
	if err != nil {
		return err
	}
	if p.names() {
		return errors.New("a tree has no -o name; use docket list")
	}
	queues, err := ask[query.Queues](ctx, s, query.Request{Topic: query.AboutQueues, At: f.At})
	if err == nil {
		err = f.narrow(&queues, s.Namespace)
	}
	if err != nil {
		return err
	}
	if p.encoder != nil {
		return p.encode(s.Out, queues)
	}
	var rows [][]string
	for _, root := range forest(queues, p.wide()) {
		rows = root.draw(rows, "", "", p.wide())
	}
	if len(rows) == 0 {
		s.note("No ClusterQueues found.")
		return nil
	}
	header := widened(
		p.wide(),
		[]string{"NAME", "PENDING", "ADMITTED", "FLAVOR", "RESOURCE", "USAGE", "USED", "NOMINAL", "BORROWED"},
		"MOST",
	)
	if slices.ContainsFunc(rows, func(row []string) bool { return len(row) > len(header) }) {
		header = append(header, "NOTE")
	}
	if err := p.table(s.Out, header, rows); err != nil {
		return err
	}
	// Without headers, a script could not tell the second table's rows from the first's.
	if kept := terminal.ScheduleRows(queues.Schedule); kept != nil && !p.NoHeaders {
		if _, err := fmt.Fprintln(s.Out); err != nil {
			return err
		}
		if err := p.table(s.Out, terminal.ScheduleHeader, kept); err != nil {
			return err
		}
	}
	if budgets := terminal.BudgetRows(queues.ClusterQueues); budgets != nil && !p.NoHeaders {
		if _, err := fmt.Fprintln(s.Out); err != nil {
			return err
		}
		if err := p.table(s.Out, terminal.BudgetHeader, budgets); err != nil {
			return err
		}
	}
	if !p.NoHeaders {
		s.note("%s own quota in use   %s borrowed   %s lent   %s unused", ownMark, borrowedMark, lentMark, freeMark)
	}
	if p.wide() {
		s.noteHidden(LocalQueue, queues.HiddenLocalQueues)
	}
	return nil
}

// forest returns the roots: cohorts, then the ClusterQueues that have none.
func forest(queues query.Queues, withLocal bool) (roots []*node) {
	cohorts, clusterQueues := map[string]*node{}, map[string]*node{}
	attach := func(n *node, parent string) {
		if p := cohorts[parent]; p != nil {
			p.children = append(p.children, n)
		} else {
			roots = append(roots, n)
		}
	}
	for _, c := range queues.Cohorts {
		cohorts[c.Name] = &node{label: c.Name + " (cohort)", quotas: c.Quotas, Counts: c.Counts}
	}
	for _, c := range queues.Cohorts {
		attach(cohorts[c.Name], c.Parent)
	}
	for _, q := range queues.ClusterQueues {
		clusterQueues[q.Name] = &node{label: q.Name, note: q.Message, quotas: q.Quotas, Counts: q.Counts}
		attach(clusterQueues[q.Name], q.Cohort)
	}
	for _, q := range queues.LocalQueues {
		if parent := clusterQueues[q.ClusterQueue]; parent != nil && withLocal {
			n := &node{label: q.Namespace + "/" + q.Name, Counts: q.Counts}
			if q.Stopped {
				n.note = "stopped"
			}
			parent.children = append(parent.children, n)
		}
	}
	return roots
}

// draw adds a row for each quota, and then the children. first stands before
// the node's name, and rest before all that is below.
func (n *node) draw(rows [][]string, first, rest string, wide bool) [][]string {
	lead := []string{first + n.label, strconv.Itoa(n.Pending), strconv.Itoa(n.Admitted)}
	for i := range max(1, len(n.quotas)) {
		usage := widened(wide, make([]string, 6), "")
		if i < len(n.quotas) {
			usage = quotaCells(n.quotas[i], wide)
		}
		row := slices.Concat(lead, usage)
		if note := n.noteOf(i); note != "" {
			row = append(row, note)
		}
		rows, lead = append(rows, row), []string{rest, "", ""}
		if len(n.children) > 0 {
			lead[0] += "│"
		}
	}
	for i, child := range n.children {
		if i < len(n.children)-1 {
			rows = child.draw(rows, rest+"├─ ", rest+"│  ", wide)
		} else {
			rows = child.draw(rows, rest+"└─ ", rest+"   ", wide)
		}
	}
	return rows
}

// noteOf says what the figures in a node's row do not.
func (n *node) noteOf(row int) string {
	var notes []string
	if row < len(n.quotas) {
		q := n.quotas[row]
		if !q.Lent.IsZero() {
			notes = append(notes, explain.Readable(q.Resource, q.Lent)+" lent")
		}
		if !q.Idle.IsZero() {
			notes = append(notes, explain.Readable(q.Resource, q.Idle)+" not running")
		}
	}
	if row == 0 && n.Blocked > 0 {
		notes = append(notes, fmt.Sprint(n.Blocked, " pending in a stopped LocalQueue"))
	}
	if row == 0 && n.note != "" {
		notes = append(notes, n.note)
	}
	return strings.Join(notes, "; ")
}

func quotaCells(q query.Quota, wide bool) []string {
	text := func(amount resource.Quantity) string { return explain.Readable(q.Resource, amount) }
	borrowed := ""
	if !q.Borrowed.IsZero() {
		borrowed = text(q.Borrowed)
	}
	return widened(wide, []string{q.Flavor, q.Resource, bar(q), text(q.Used), text(q.Nominal), borrowed}, text(q.Most))
}

const (
	barWidth                                  = 20
	ownMark, borrowedMark, lentMark, freeMark = "#", "+", "-", "."
)

// bar spans the nominal quota, or the use if that is more.
func bar(q query.Quota) string {
	nominal, used := q.Nominal.AsApproximateFloat64(), q.Used.AsApproximateFloat64()
	borrowed, lent := q.Borrowed.AsApproximateFloat64(), q.Lent.AsApproximateFloat64()
	if borrowed > 0 {
		own := cellsOf(barWidth, used-borrowed, borrowed)
		return "[" + strings.Repeat(ownMark, own) + strings.Repeat(borrowedMark, barWidth-own) + "]"
	}
	own := cellsOf(barWidth, used, nominal-used)
	away := cellsOf(barWidth-own, lent, nominal-used-lent)
	return "[" + strings.Repeat(ownMark, own) + strings.Repeat(lentMark, away) + strings.Repeat(freeMark, barWidth-own-away) + "]"
}

// cellsOf returns the first of two parts' share of some cells. Where there is room, no part that
// exists is rounded away, so a bar is full or empty only if the quota is.
func cellsOf(width int, first, second float64) int {
	switch share := first / (first + second); {
	case width > 0 && first > 0 && second > 0 && !math.IsNaN(share):
		return min(max(int(math.Round(share*float64(width))), 1), width-1)
	case first > 0:
		return width
	}
	return 0
}
