// Package lint finds what a cluster would accept in some manifests, and yet would not work: names and selectors
// that match nothing, and quota that the nodes do not have. It takes the files to be the whole set-up.
package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/api/config"
	"github.com/docket-queue/docket/internal/cli/manifests"
	"github.com/docket-queue/docket/internal/decide"
	"github.com/docket-queue/docket/internal/ledger"
	"github.com/docket-queue/docket/internal/query"
	"github.com/docket-queue/docket/internal/query/whatif"
)

// maxSuggestions bounds the comparisons of names, which are quadratic.
const maxSuggestions = 200

// linter is one look at some files.
type linter struct {
	set *manifests.Set
	// s has everything but the work.
	s      *ledger.State
	byKind map[events.Kind][]*events.Object
	work   []*events.Object

	problems  []manifests.Problem
	byMessage map[string]int // an index into problems
}

// Problems returns those of the files at a time, by file and line. The jobs are as a simulation has left them, or nil.
func Problems(set *manifests.Set, jobs []whatif.Simulated, now events.Time) []manifests.Problem {
	l := &linter{
		set: set, s: stateOf(set, now), byKind: map[events.Kind][]*events.Object{},
		problems: slices.Clone(set.Problems), byMessage: map[string]int{},
	}
	for _, o := range set.Objects {
		if isWork(o) {
			l.work = append(l.work, o)
		} else {
			l.byKind[o.Kind] = append(l.byKind[o.Kind], o)
		}
	}
	l.checkReferences()
	l.checkCohorts()
	l.checkNamespaces()
	l.checkNodes()
	l.checkNeverFits(jobs)
	slices.SortStableFunc(l.problems, func(a, b manifests.Problem) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return l.problems
}

func isWork(o *events.Object) bool { return o.Job != nil || o.Workload != nil }

// stateOf returns the state of a cluster that has the files' objects, other than work.
func stateOf(set *manifests.Set, now events.Time) *ledger.State {
	s := ledger.New()
	s.Observe(&events.Fact{IngestStarted: &events.IngestStarted{Log: "checked"}})
	s.Observe(&events.Fact{Config: set.ConfigOrDefault()})
	for _, o := range set.Objects {
		if !isWork(o) {
			s.Observe(&events.Fact{Object: o})
		}
	}
	for decider := decide.New(s); decider.Cycle(now, 0).More; {
		continue
	}
	return s
}

// report gives each object a problem of its own.
func (l *linter) report(o *events.Object, path, format string, args ...any) {
	l.problems = append(l.problems, l.set.ProblemAt(o, path, fmt.Sprintf(format, args...)))
}

// reportWork counts jobs that share a problem.
func (l *linter) reportWork(o *events.Object, message string) {
	if i, seen := l.byMessage[message]; seen {
		l.problems[i].Others++
		return
	}
	l.byMessage[message] = len(l.problems)
	l.report(o, "", "%s", message)
}

// missing words a name that no object of a kind has.
func (l *linter) missing(kind events.Kind, namespace, name string) string {
	text := fmt.Sprintf("%s %s is not in the files; ", kind, name)
	if namespace != "" {
		text = fmt.Sprintf("%s %s of namespace %s is not in the files; ", kind, name, namespace)
	}
	var names []string
	if len(l.problems) < maxSuggestions {
		for _, o := range filter(l.byKind[kind], func(o *events.Object) bool { return o.Namespace == namespace }) {
			names = append(names, o.Name)
		}
	}
	if near := config.Nearest(name, names); near != "" {
		return text + "did you mean " + near + "? If not, add it"
	}
	return text + "add it, or name another"
}

func (l *linter) checkNeverFits(jobs []whatif.Simulated) {
	messages := map[query.Ref]string{}
	for _, j := range jobs {
		if j.Status == query.NeverFits {
			messages[j.Ref] = j.Message
		}
	}
	for _, o := range l.work {
		if message := messages[query.Ref{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}]; message != "" {
			l.reportWork(o, message)
		}
	}
}
