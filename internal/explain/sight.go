package explain

import (
	"slices"

	"github.com/docket-queue/docket/internal/ledger"
)

// Sight reports whether a reader may see the names in a namespace. Nil sees all.
type Sight func(namespace string) bool

func (sight Sight) hides(namespace string) bool { return sight != nil && !sight(namespace) }

// Veil returns a Workload, or a copy that is good only for wording, in which the
// other sides of its preemptions have names only where they may be seen.
func (sight Sight) Veil(w *ledger.Workload) *ledger.Workload {
	hidden := func(p ledger.Party) bool { return p.Name != "" && sight.hides(p.Namespace) }
	if !hidden(w.Preemptor) && !slices.ContainsFunc(w.Victims, hidden) {
		return w
	}
	veiled := w.Clone()
	veiled.Victims = slices.Clone(w.Victims)
	veil := func(p *ledger.Party) {
		if hidden(*p) {
			p.Namespace, p.Name = "", ""
		}
	}
	veil(&veiled.Preemptor)
	for i := range veiled.Victims {
		veil(&veiled.Victims[i])
	}
	return veiled
}
