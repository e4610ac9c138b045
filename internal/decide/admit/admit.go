// Package admit chooses which Workloads get quota, and in which flavors.
//
// It reads the state and changes it only through its Cycle, so a follower that
// applies the same decisions reaches the same state.
package admit

import (
	"container/heap"
	"reflect"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/ledger"
)

// Cycle takes decisions, and evolves the state by each at once.
type Cycle interface {
	Decide(events.Decision)
	Full() bool
}

// Run admits what fits in a ClusterQueue. If nothing does, it records why.
//
// An admission touches the queue, so Run is called again. Reasons are thus
// recorded only for the usage that remains, and a line that failed early gets
// another try, which may succeed: with less quota free, its first pod set may
// take another flavor and leave room for the second.
func Run(s *ledger.State, cq *ledger.ClusterQueue, c Cycle) {
	p := pass{s: s, cq: cq, cycle: c}
	for line := range cq.Lines {
		p.heads = append(p.heads, line)
	}
	heap.Init(&p.heads)
	for len(p.heads) > 0 && !c.Full() {
		p.try(heap.Pop(&p.heads).(*ledger.Line))
	}
	if !p.admitted {
		p.record()
	}
	if c.Full() {
		s.Todo.Queues.Add(cq.Name, cq)
	}
}

// pass goes once through a queue's lines, in the order of their heads.
type pass struct {
	s        *ledger.State
	cq       *ledger.ClusterQueue
	cycle    Cycle
	heads    lines
	admitted bool
	blocker  *ledger.Workload
	waits    []wait
}

type wait struct {
	line   *ledger.Line
	reason *events.Reason
}

func (p *pass) try(line *ledger.Line) {
	w := line.Head()
	reason := aside(p.s, w)
	if reason == nil && p.blocker != nil {
		reason = &events.Reason{Cause: events.WaitBehindHead, ClusterQueue: p.cq.Name}
	}
	if reason != nil {
		p.waits = append(p.waits, wait{line, reason})
		return
	}
	reserve, reason := assign(p.s, p.cq, w)
	if reason != nil {
		p.waits = append(p.waits, wait{line, reason})
		if p.cq.Spec.Strict {
			p.blocker = w
		}
		return
	}
	p.admitted = true
	p.cycle.Decide(events.Decision{Workload: w.ID, Reserve: reserve})
	p.cycle.Decide(events.Decision{Workload: w.ID, Admit: &events.Step{}})
	if len(line.Members) > 0 {
		heap.Push(&p.heads, line)
	}
}

func (p *pass) record() {
	if p.blocker != nil && p.cq.Head != p.blocker.ID && !p.cycle.Full() {
		p.cycle.Decide(events.Decision{Workload: p.blocker.ID, Block: &events.Block{ClusterQueue: p.cq.Name}})
	}
	for _, w := range p.waits {
		if !p.cycle.Full() && !reflect.DeepEqual(w.line.Wait, w.reason) {
			p.cycle.Decide(events.Decision{Workload: w.line.Head().ID, Wait: w.reason})
		}
	}
}

// aside returns why a Workload waits without blocking anyone, or nil.
func aside(s *ledger.State, w *ledger.Workload) *events.Reason {
	cq := w.Queue.ClusterQueue
	problem := s.Demand(w).Problem
	switch {
	case problem != nil && problem.Cause != events.WaitOverMax && problem.Cause != events.WaitUnderMin:
		return problem
	case w.Queue.Object == nil:
		return &events.Reason{Cause: events.WaitLocalQueueNotFound}
	case w.Queue.Stop() != "":
		return &events.Reason{Cause: events.WaitLocalQueueStopped}
	case cq.Object == nil:
		return &events.Reason{Cause: events.WaitClusterQueueNotFound, ClusterQueue: cq.Name}
	case !cq.Active():
		return &events.Reason{Cause: events.WaitQueueInactive, ClusterQueue: cq.Name, Faults: cq.Faults}
	case !s.Selects(cq.Spec.Namespaces, w.Namespace):
		return &events.Reason{Cause: events.WaitNamespace, ClusterQueue: cq.Name}
	}
	return nil
}

// lines is a heap by the queue order of their heads.
type lines []*ledger.Line

func (l lines) Len() int           { return len(l) }
func (l lines) Less(i, j int) bool { return ledger.QueueOrder(l[i].Head(), l[j].Head()) < 0 }
func (l lines) Swap(i, j int)      { l[i], l[j] = l[j], l[i] }
func (l *lines) Push(line any)     { *l = append(*l, line.(*ledger.Line)) }
func (l *lines) Pop() any {
	last := (*l)[len(*l)-1]
	*l = (*l)[:len(*l)-1]
	return last
}
