package admit

import (
	"cmp"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// wait is a line's new reason.
type wait struct {
	line    *ledger.Line
	reason  *events.Reason
	verdict ledger.Verdict
}

func (p *pass) note(w wait) {
	if sameReason(w.line.Wait, w.reason) && !p.s.NotesAwaiting(w.line.Head(), w.reason) {
		w.line.Verdict = w.verdict
	} else if !p.acted {
		p.waits = append(p.waits, w)
	}
}

func (p *pass) record() {
	for _, seat := range p.seats {
		if w := seat.blocker; w != nil && seat.cq.Head != w.ID && !p.cycle.Full() {
			p.cycle.Decide(events.Decision{Workload: w.ID, Block: &events.Block{ClusterQueue: seat.cq.Name}})
		}
	}
	slices.SortFunc(p.waits, func(a, b wait) int { return cmp.Compare(a.line.Head().ID, b.line.Head().ID) })
	for _, w := range p.waits {
		if p.cycle.Full() {
			return
		}
		p.cycle.Consider(w.line.Head())
		p.cycle.Decide(events.Decision{Workload: w.line.Head().ID, Wait: w.reason})
		w.line.Verdict = w.verdict
	}
}

// stillHolds reports whether trying a line would only give its recorded reason.
func (p *pass) stillHolds(line *ledger.Line) bool {
	verdict := &line.Verdict
	if verdict.Terms == 0 || verdict.Terms != p.s.Terms || len(p.holds.list) > 0 || line.Head().Claim != nil {
		return false
	}
	for _, probe := range verdict.Probes {
		if shortage(&p.present, &p.promised, probe.Account, probe.Amount) != probe.Shortage {
			return false
		}
	}
	if verdict.Nodes != nil {
		cleared := verdict.Stakes != 0 && verdict.Stakes == p.s.Stakes && verdict.Priority == line.Head().Priority
		// A view without some Workloads is of no use once they may have moved.
		return (cleared || (verdict.Stakes == 0 && p.finder.Helpless(line.Head()))) &&
			!slices.ContainsFunc(verdict.Nodes, func(stands func() bool) bool { return !stands() })
	}
	return p.finder.Hopeless(line.Head(), verdict.Probes)
}

func sameReason(a, b *events.Reason) bool {
	return a != nil && a.Cause == b.Cause && a.ClusterQueue == b.ClusterQueue && a.PodSet == b.PodSet &&
		a.Resource == b.Resource && a.Limit == b.Limit && slices.Equal(a.Misfits, b.Misfits) &&
		slices.EqualFunc(a.Faults, b.Faults, func(a, b events.Fault) bool { return a.Reason == b.Reason && slices.Equal(a.Names, b.Names) })
}
