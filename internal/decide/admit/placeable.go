package admit

import (
	"reflect"
	"slices"

	"github.com/docket-queue/docket/events"
	"github.com/docket-queue/docket/internal/decide/topology"
	"github.com/docket-queue/docket/internal/ledger"
)

// bareWatches follow the tasks of one assignment. They are good while specVersion is the state's.
type bareWatches struct {
	specVersion uint64
	podSets     []events.PodSetAssignment
	watches     []*topology.BareWatch
}

// placeable reports whether each task of the assignment would have room if nothing ran.
func (a *assigner) placeable() bool {
	if len(a.placing.tasks) == 0 {
		return true
	}
	bucket := a.request.Bucket
	known := a.cache.bare[bucket]
	// A growth's tasks also depend on where its pods run.
	if known == nil || known.specVersion != a.s.SpecVersion || a.w.Replaced() != nil || !reflect.DeepEqual(known.podSets, a.podSets) {
		known = &bareWatches{specVersion: a.s.SpecVersion, podSets: a.podSets}
		for i := range a.placing.tasks {
			known.watches = append(known.watches, topology.NewBareWatch(&a.placing.tasks[i]))
		}
		if a.cache.bare == nil {
			a.cache.bare = map[*ledger.Bucket]*bareWatches{}
		}
		a.cache.bare[bucket] = known
	}
	return !slices.ContainsFunc(known.watches, func(w *topology.BareWatch) bool { return !w.Fits() })
}
